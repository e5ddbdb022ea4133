"""The three fits of the wall's motion: a prediction, the paper's dense field, and its refinement."""

from collections.abc import Sequence

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.anatomy.wendland import Wendland
from cardiacmotion.arrays import Array
from cardiacmotion.images.scales import ScaleSpace
from cardiacmotion.motion.basis import WallBasis, WallMotion
from cardiacmotion.motion.cycle import Cycle
from cardiacmotion.motion.priors import Smoothness, Sparsity
from cardiacmotion.motion.recipes import Level, Recipe
from cardiacmotion.motion.samples import WallSamples
from cardiacmotion.motion.solver import Energy, Solver
from cardiacmotion.motion.speckle import Appearance
from cardiacmotion.motion.tissue import Tissue
from cardiacmotion.motion.tracks import NearTracks, Tracks

STEPS_IN_ROUND = 5


def predict(wall: Wall, images: ScaleSpace, cycle: Cycle, recipe: Recipe) -> WallMotion:
    """The whole ventricle's contraction, from blurred frames. Segmentation and matching search around it."""
    basis = WallBasis(wall)
    priors: list[Energy] = [Tissue(basis, cycle.frames, 1e4, 1e2), Smoothness(basis, cycle, (), 0.1, 1)]
    coefficients = np.zeros((cycle.frames, 3, len(basis)))
    for level in recipe.coarse:
        appearance = Appearance(_samples(basis, images, level), coefficients, 1e3, cycle.neighbours())
        coefficients = _gauss_newton(appearance, priors, coefficients, cycle, level.rounds)
    return WallMotion(basis, coefficients)


def fit_tracks(wall: Wall, tracks: Tracks, cycle: Cycle, recipe: Recipe, start: WallMotion | None = None) -> WallMotion:
    """The dense field through the tracks (Parajuli et al., section 3.3)."""
    basis = WallBasis(wall, Wendland.covering(wall.chart, recipe.node_mm * wall.size))
    near = NearTracks(basis, tracks, cycle.reference, *recipe.tracks_alone)
    priors = _priors(basis, cycle, recipe)
    solver = Solver(near.curvature, [prior.curvature for prior in priors], cycle.reference)
    coefficients = basis.widen(start.coefficients) if start else np.zeros((cycle.frames, 3, len(basis)))
    steps = 20 if start else 6  # noise-free tracks, which have no prediction before them, are met sooner
    return WallMotion(basis, solver.minimise([near, *priors], coefficients, steps))


def refine(
    start: WallMotion, tracks: Tracks, images: ScaleSpace, cycle: Cycle, recipe: Recipe, clarity: Array | None = None
) -> WallMotion:
    """Fit the tracks and the wall's appearance together, on all frames at once."""
    basis, coefficients = start.basis, start.coefficients
    others = [NearTracks(basis, tracks, cycle.reference, *recipe.tracks_with_image), *_priors(basis, cycle, recipe)]
    for level in recipe.fine:
        samples = _samples(basis, images, level, clarity)
        only = None if images.textured else cycle.spokes()
        appearance = Appearance(samples, coefficients, recipe.appearance, only)
        coefficients = _gauss_newton(appearance, others, coefficients, cycle, level.rounds)
    return WallMotion(basis, coefficients)


def _samples(basis: WallBasis, images: ScaleSpace, level: Level, clarity: Array | None = None) -> WallSamples:
    size = 1.0 if images.textured else basis.wall.size  # speckle has a size of its own, but edges scale with the heart
    scale = images.at(size * level.blur_mm, size * level.background_mm)
    return WallSamples(
        basis, scale, level.spacing_mm, (size * level.margins_mm[0], size * level.margins_mm[1]), clarity
    )


def _priors(basis: WallBasis, cycle: Cycle, recipe: Recipe) -> list[Energy]:
    return [
        Tissue(basis, cycle.frames, recipe.volume, recipe.shear, recipe.lean, recipe.even),
        Smoothness(basis, cycle, recipe.smoothness, recipe.whole, recipe.jerk),
        Sparsity(basis, cycle.frames, recipe.sparsity),
    ]


def _gauss_newton(
    appearance: Appearance, others: Sequence[Energy], coefficients: Array, cycle: Cycle, rounds: int
) -> Array:
    solver = None
    for _ in range(rounds):
        model = appearance.linearise(coefficients)
        solver = solver or Solver(model.curvature, [other.curvature for other in others], cycle.reference)
        coefficients = solver.minimise([model, *others], coefficients, STEPS_IN_ROUND)
    return coefficients
