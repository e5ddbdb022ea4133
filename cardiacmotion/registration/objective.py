"""Puts the objective function together from its energies."""

from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.registration.basis import WallBasis
from cardiacmotion.registration.deformation import MaterialPoints, Tissue
from cardiacmotion.registration.energies.energy import Term
from cardiacmotion.registration.energies.incompressibility import Incompressibility
from cardiacmotion.registration.energies.ring_shear import THICKENING_CENTRE, RingShear
from cardiacmotion.registration.energies.shear import Shear
from cardiacmotion.registration.energies.shortening_ratio import ShorteningRatio
from cardiacmotion.registration.energies.smoothness import Smoothness
from cardiacmotion.registration.energies.sparsity import Sparsity
from cardiacmotion.registration.energies.track_distance import TrackDistance
from cardiacmotion.registration.parameters import Weights
from cardiacmotion.registration.tracks import Tracks


def priors(basis: WallBasis, cycle: Cycle, weights: Weights) -> list[Term]:
    """What a wall does whatever the images say."""
    points = MaterialPoints(basis, cycle.frames, THICKENING_CENTRE if weights.ring_shear else None)
    tissue = (
        (Incompressibility, weights.incompressibility),
        (Shear, weights.shear),
        (RingShear, weights.ring_shear),
        (ShorteningRatio, weights.shortening_ratio),
    )
    return [
        Tissue(points, [energy(points, weight) for energy, weight in tissue]),
        Smoothness(
            basis,
            cycle,
            whole=weights.global_smoothness,
            local=weights.local_smoothness,
            acceleration=weights.acceleration,
        ),
        *([Sparsity(basis, cycle.frames, weights.sparsity)] if weights.sparsity else []),
    ]


def track_terms(basis: WallBasis, tracks: Tracks | None, cycle: Cycle, weights: Weights) -> list[Term]:
    if tracks is None:
        return []
    return [TrackDistance(basis, tracks, cycle.reference, across=weights.tracks_across, along=weights.tracks_along)]
