"""The fit. It is one objective function, minimised in three stages: a prediction, the tracks, and everything."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.anatomy.wendland import Wendland
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.energies.energy import Term
from cardiacmotion.registration.energies.similarity import Similarity
from cardiacmotion.registration.extension import extend
from cardiacmotion.registration.objective import priors, track_terms
from cardiacmotion.registration.parameters import TRACKS_ALONE, PyramidLevel, parameters_for
from cardiacmotion.registration.plane_extension import extend_in_plane
from cardiacmotion.registration.samples import MovingSamples
from cardiacmotion.registration.solver import minimise
from cardiacmotion.registration.tracks import Tracks

STEPS_IN_ITERATION = 5
PLANE_NEIGHBOURS = 2.0
"""The weight of neighbouring frames in a plane, against that of each frame with the outlined one."""
STEPS_TO_TRACKS, STEPS_TO_EXACT_TRACKS = 20, 6
"""Tracks with no noise, which have no prediction before them, are met sooner."""


class Fit:
    """Fits the wall's motion to every view of an exam. The first view, the outlined one, chooses the parameters."""

    def __init__(self, wall: Wall, views: Sequence[ScaleSpace], cycle: Cycle) -> None:
        self.wall, self.views, self.cycle = wall, views, cycle
        self.parameters = parameters_for(views[0])

    @cached_property
    def basis(self) -> WallBasis:
        spacing_mm = self.parameters.node_spacing_mm * self.wall.size
        return WallBasis(self.wall, Wendland.covering(self.wall.ellipsoid, spacing_mm))

    def predict(self, start: WallMotion | None = None, tracks: Tracks | None = None) -> WallMotion:
        """The whole ventricle's contraction, from blurred frames. Segmentation and matching search around it."""
        weights = self.parameters.prediction_weights
        fitted = start or WallMotion.still(WallBasis(self.wall), self.cycle.frames)
        others = [*track_terms(fitted.basis, tracks, self.cycle, weights), *priors(fitted.basis, self.cycle, weights)]
        pairs = [self._pairs(view, self.cycle.neighbours()) for view in self.views]
        return self._coarse_to_fine(fitted, self.parameters.prediction, others, weights.similarity, pairs)

    def follow(self, tracks: Tracks, start: WallMotion | None = None) -> WallMotion:
        """The dense field through the tracks (Parajuli et al., section 3.3)."""
        weights = replace(self.parameters.weights, **TRACKS_ALONE)  # type: ignore[arg-type]
        terms = [*track_terms(self.basis, tracks, self.cycle, weights), *self._priors]
        if start is None:
            return self._minimise(terms, WallMotion.still(self.basis, self.cycle.frames), 1, STEPS_TO_EXACT_TRACKS)
        return self._minimise(terms, start.on(self.basis), 1, STEPS_TO_TRACKS)

    def refine(self, start: WallMotion, tracks: Tracks, clarity: Array | None = None) -> WallMotion:
        """The images and the tracks together, on all frames at once. `clarity` is that of `MovingSamples`."""
        weights, levels = self.parameters.weights, self.parameters.refinement
        others = [*track_terms(self.basis, tracks, self.cycle, weights), *self._priors]
        pairs = [self._pairs(view, None if view.textured else self.cycle.spokes()) for view in self.views]
        return self._coarse_to_fine(start.on(self.basis), levels, others, weights.similarity, pairs, clarity)

    def motion(self, fitted: WallMotion) -> Motion:
        if self.views[0].grid.is_plane:
            return extend_in_plane(fitted, self.cycle.reference)
        return extend(fitted, self.cycle.reference, self.views[0].textured)

    def _coarse_to_fine(
        self,
        fitted: WallMotion,
        levels: Sequence[PyramidLevel],
        others: Sequence[Term],
        weight: float,
        pairs: Sequence[Array | None],
        clarity: Array | None = None,
    ) -> WallMotion:
        """At each level, minimise the `others` and each view's similarity over its `pairs` of frames."""
        for level in levels:
            images = [
                Similarity(MovingSamples(fitted.basis, view, level, clarity), fitted.coefficients, weight, compared)
                for view, compared in zip(self.views, pairs, strict=True)
            ]
            fitted = self._minimise([*images, *others], fitted, level.iterations)
        return fitted

    def _pairs(self, view: ScaleSpace, usual: Array | None) -> Array | None:
        """Which frames are compared. Speckle leaves a plane as the heart turns, so there the edges must stop drift."""
        return self.cycle.spokes() + PLANE_NEIGHBOURS * self.cycle.neighbours() if view.grid.is_plane else usual

    @cached_property
    def _priors(self) -> list[Term]:
        return priors(self.basis, self.cycle, self.parameters.weights)

    def _minimise(
        self, terms: Sequence[Term], start: WallMotion, iterations: int, steps: int = STEPS_IN_ITERATION
    ) -> WallMotion:
        found = minimise(terms, start.coefficients, self.cycle.reference, iterations=iterations, steps=steps)
        return WallMotion(start.basis, found)
