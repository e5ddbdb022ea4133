"""Fits a finished motion to the user's contours, starting from where it is.

The finished motion stands in for the images, since it is what they showed. So only the corrected frames are solved for:

    E(c) = contours(c) + tracks of the finished motion(c) + P(c) - gradient P(c0) . (c - c0)

P is the sum of the priors. The last term is the pull of the images, which balanced theirs at the finished fit c0.
"""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.constraints import ENDOCARDIUM, ContourPoints
from cardiacmotion.registration.correction import MET_MM, Surfaces
from cardiacmotion.registration.energies.contour_distance import CUT_MM
from cardiacmotion.registration.energies.energy import Energy, Term
from cardiacmotion.registration.energies.smoothness import Smoothness
from cardiacmotion.registration.energies.track_distance import TrackDistance
from cardiacmotion.registration.extension import extend
from cardiacmotion.registration.objective import contour_terms, priors
from cardiacmotion.registration.parameters import FitParameters
from cardiacmotion.registration.solver import minimise
from cardiacmotion.registration.tracks import Tracks

STAYING = 0.04
"""The weight of the finished motion, against the contours'. Chosen on the simulations and ACDC's tuning half."""
SMOOTHER = 4.0
"""The weight of smoothness, against the first fit's, where neighbouring frames also held each other."""
ITERATIONS, STEPS, TRACKS = 4, 5, 200
FEWEST_ON_CUT = 8


def amend(
    motion: Motion, wall: Wall, surfaces: Surfaces, images: Grid, contours: ContourPoints, parameters: FitParameters
) -> Motion:
    """`motion` has only its reference frame, first, and those of the `contours`. `surfaces` are the outline's."""
    basis, weights = WallBasis.with_nodes(wall, parameters.node_spacing_mm), parameters.weights
    start, cycle = WallMotion.through(basis, motion.trajectories), Cycle(len(motion), 0, closed=False)
    nearest, misses = surfaces.all_misses(motion, contours)
    descents = np.zeros(len(motion)) if thick_axes(images).any() else _base_misses_mm(wall, contours, nearest, misses)
    local = tuple(SMOOTHER * weight for weight in weights.local_smoothness)
    smooth = Smoothness(basis, cycle, whole=SMOOTHER * weights.global_smoothness, local=local, acceleration=0)
    terms = [
        *contour_terms(start, _on_smooth_wall(contours, nearest, misses, start), images, 0, weights),
        *_staying(start, descents, weights.contours),
        *(Balanced(prior, start.coefficients) for prior in (*priors(basis, cycle, weights), smooth)),
    ]
    change = minimise(terms, start.coefficients, 0, iterations=ITERATIONS, steps=STEPS) - start.coefficients
    return unfold(replace(motion, displacements=motion.displacements + extend(WallMotion(basis, change), motion.grid)))


class Balanced(Energy):
    """E = term(c) - gradient term(centre) . (c - centre), which resists a change from `centre` and asks for none."""

    def __init__(self, term: Term, centre: Array) -> None:
        self._energy, self._centre = term.linearise(centre), centre
        self._pull, self.hessian = self._energy(centre)[1], self._energy.hessian

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        value, gradient = self._energy(coefficients)
        return value - float((self._pull * (coefficients - self._centre)).sum()), gradient - self._pull


def _staying(start: WallMotion, base_misses_mm: Array, weight: float) -> list[Term]:
    """The wall stays where it was, but for an even stretch that takes its rim to each frame's drawn base."""
    wall, both = start.basis.wall, np.array([0.0, 1.0])
    up, ellipsoid = wall.axes.directions_lps[2], wall.ellipsoid

    def stretched(places: tuple[Array, Array]) -> Array:
        points = wall.points_lps(*places, both).reshape(-1, 3)
        levels = wall.axes.to_heart(points)[:, 2] / ellipsoid.base_mm
        return start.move(points) + np.outer(base_misses_mm, levels)[..., None] * up

    surfaces = Tracks.certain(stretched(ellipsoid.scatter(TRACKS)))
    rim = stretched(ellipsoid.place(np.array(ellipsoid.meridian_mm), np.linspace(0, 2 * np.pi, 24, endpoint=False)))
    return [
        TrackDistance(start.basis, surfaces, 0, across=0, along=STAYING * weight),
        TrackDistance(start.basis, Tracks.along_one(rim, up), 0, across=STAYING * weight, along=0),
    ]


def _base_misses_mm(wall: Wall, contours: ContourPoints, nearest: Array, misses: Array) -> Array:
    """(frames,): how far along the axis each outline's base lies from the result's, past half a voxel."""
    on_cut = wall.axes.to_heart(nearest)[:, 2] > wall.ellipsoid.base_mm - CUT_MM
    on_cut &= contours.outlined & (contours.surfaces == ENDOCARDIUM)
    along = misses @ wall.axes.directions_lps[2]
    found = (along[on_cut & (contours.frames == frame)] for frame in range(contours.frames.max() + 1))
    apart_mm = np.array([np.median(own) if len(own) >= FEWEST_ON_CUT else 0 for own in found])
    rounding_mm = np.abs(wall.outline.labels.grid.steps_lps @ wall.axes.directions_lps[2]).max() / 2
    return apart_mm - apart_mm.clip(-rounding_mm, rounding_mm)


def _on_smooth_wall(contours: ContourPoints, nearest: Array, misses: Array, fitted: WallMotion) -> ContourPoints:
    """A point that the outline meets already asks for no change, so it is put on the smooth wall, which is fitted."""
    wall, each = fitted.basis.wall, np.arange(len(contours))
    layers = wall.points_lps(*wall.ellipsoid.project(wall.axes.to_heart(nearest))[:2], np.array([0.0, 1.0]))
    on_wall = fitted.move(layers[contours.surfaces, each])[contours.frames, each]
    return replace(contours, points_lps=np.where(length(misses)[:, None] < MET_MM, on_wall, contours.points_lps))
