"""The fit in one plane, where neither paper's method applies: the flow network needs surfaces, and PolyLogDemons
all 17 regions. It starts from a search, because no gradient leads to a wall that has jumped by its own width.
"""

from itertools import product

import numpy as np

from cardiacmotion.registration.basis import AFFINE_COUNT, WallBasis, WallMotion
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.registration.samples import MovingSamples
from cardiacmotion.registration.tracks import Tracks

RADIAL_STRETCHES = (1.0, 0.9, 0.8, 0.7)
LONGITUDINAL_STRETCHES = (1.0, 0.95, 0.9, 0.85, 0.8)
"""About the apex. Their inverses are tried too, since the outlined frame can be end-systole."""
TILTS_RAD = (-0.06, 0.0, 0.06)
EXPANSION_HANDICAP = 1.1
"""Multiplies an expansion's cost. Most outlines are of end-diastole, and a poor image fits either way about as well."""


def fit_in_plane(fit: Fit) -> Estimate:
    """The contraction that is found also gives the tracks, which hold the wall where the image shows little."""
    basis = WallBasis(fit.wall)
    coarsest = MovingSamples(basis, fit.views[0], fit.parameters.prediction[0])
    start = search_contractions(basis, coarsest, fit.cycle.reference)
    tracks = Tracks.certain(start.move(coarsest.nodes_lps.reshape(-1, 3)))
    return fit.estimate(fit.refine(fit.predict(start, tracks), tracks))


def search_contractions(basis: WallBasis, samples: MovingSamples, reference: int) -> WallMotion:
    """On each frame, the one with the least sum of (I_t - I_ref)^2 / sum of (I_t^2 + I_ref^2).

    I_t is 0 where the wall would leave the sector, so that leaving it earns nothing.
    """
    wall, frames = basis.wall, len(samples.scale.frames)
    points = wall.points_lps(*wall.ellipsoid.scatter(30), np.array(0.5))
    to_affine, local = np.linalg.pinv(basis(points)[:, :AFFINE_COUNT]), wall.axes.to_heart(points)
    sideways = np.cross(samples.scale.grid.steps_lps[0], wall.axes.directions_lps[2])
    best, least = WallMotion.still(basis, frames), np.full(frames, np.inf)
    for radial, longitudinal, tilt, power in product(RADIAL_STRETCHES, LONGITUDINAL_STRETCHES, TILTS_RAD, (1, -1)):
        stretches = np.array([radial, radial, longitudinal]) ** power
        shifts = local * (stretches - 1) @ wall.axes.directions_lps + tilt * local[:, 2:] * sideways
        tried = np.zeros_like(best.coefficients)
        tried[np.arange(frames) != reference, :, :AFFINE_COUNT] = (to_affine @ shifts).T
        values, visible = samples.read(tried)[0], samples.visibility(tried)
        both = visible * visible[reference]
        shared = 2 * (both * values * values[reference]).sum(axis=(1, 2))
        signal = (both * np.square(values) + visible[reference] * np.square(values[reference])).sum(axis=(1, 2))
        cost = (1 - shared / (signal + 1e-6)) * (EXPANSION_HANDICAP if power < 0 else 1)
        best.coefficients[cost < least], least = tried[cost < least], np.minimum(cost, least)
    return best
