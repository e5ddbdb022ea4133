"""Puts the objective function together from its energies."""

import numpy as np

from cardiacmotion.imaging.cycle import FEWEST_FRAMES, Cycle
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.deformation import MaterialPoints, Tissue
from cardiacmotion.registration.energies.contour_distance import ContourDistance
from cardiacmotion.registration.energies.energy import Term
from cardiacmotion.registration.energies.evenness import Evenness
from cardiacmotion.registration.energies.incompressibility import Incompressibility
from cardiacmotion.registration.energies.shear import Shear
from cardiacmotion.registration.energies.smoothness import Smoothness
from cardiacmotion.registration.energies.track_distance import TrackDistance
from cardiacmotion.registration.parameters import Weights
from cardiacmotion.registration.sampling import NODES, WallLines
from cardiacmotion.registration.tracks import Tracks

KEPT = 0.1
"""The weight of the motion through a stack's slices, against that of contours that are drawn on them."""


def priors(basis: WallBasis, cycle: Cycle, weights: Weights) -> list[Term]:
    """What a wall does whatever the images say, but for its `smoothness`."""
    points = MaterialPoints(basis, cycle.frames)
    tissue = (
        (Incompressibility, weights.incompressibility),
        (Shear, weights.shear),
        (Evenness, weights.evenness),
    )
    return [Tissue(points, [energy(points, weight) for energy, weight in tissue if weight])]


def smoothness(start: WallMotion, cycle: Cycle, weights: Weights) -> Term:
    known = weights.speckle and cycle.frames >= FEWEST_FRAMES and start.coefficients.any()
    return Smoothness(
        start.basis,
        cycle,
        whole=weights.global_smoothness,
        local=weights.local_smoothness,
        acceleration=weights.acceleration,
        course=start.course() if known else None,
    )


def track_terms(basis: WallBasis, tracks: Tracks | None, cycle: Cycle, weights: Weights) -> list[Term]:
    if tracks is None:
        return []
    return [TrackDistance(basis, tracks, cycle.reference, across=weights.tracks_across, along=weights.tracks_along)]


def contour_terms(
    fitted: WallMotion, contours: ContourPoints, images: Grid, reference: int, weights: Weights
) -> list[Term]:
    """Contours on slices say little of the motion through them, which is therefore kept as it was `fitted`."""
    basis, wall = fitted.basis, fitted.basis.wall
    terms: list[Term] = [ContourDistance(basis, contours, weights.contours)]
    if thick_axes(images).any():
        points = fitted.move(wall.points_lps(*wall.ellipsoid.scatter(100), np.array(0.5)))
        kept = Tracks.along_one(points, images.slice_normal)
        terms.append(TrackDistance(basis, kept, reference, across=KEPT * weights.contours, along=0))
    return terms


def landmark_terms(basis: WallBasis, hinges: Tracks | None, cycle: Cycle, weights: Weights) -> list[Term]:
    """The hinges where planes show them. Otherwise the tip of the epicardium is held along the axis, since it hardly
    moves (J Cardiovasc Magn Reson 12:48, 2010) and slices cannot tell a wall that tapers from one that descends.
    """
    if hinges:
        return [TrackDistance(basis, hinges, cycle.reference, across=0, along=weights.hinges)]
    if not weights.apex:
        return []
    wall = basis.wall
    tip = wall.points_lps(*wall.ellipsoid.place(np.zeros(1), np.zeros(1)), np.ones(cycle.frames))
    still = Tracks.along_one(tip, wall.axes.directions_lps[2])
    return [TrackDistance(basis, still, cycle.reference, across=weights.apex, along=0)]


def search_terms(basis: WallBasis, searched: WallMotion, grid: Grid, cycle: Cycle, weights: Weights) -> list[Term]:
    """The search's contraction holds the wall where a view shows little, or where what is bright and still draws it."""
    if not weights.searched:
        return []
    lines = WallLines.in_view(basis.wall, grid, basis.wall.size * (2 if grid.is_plane else 8), 3.5)
    tracks = Tracks.certain(searched.move(lines.points_lps(lines.heights_mm[1] * NODES).reshape(-1, 3)))
    return [TrackDistance(basis, tracks, cycle.reference, across=weights.searched, along=weights.searched)]
