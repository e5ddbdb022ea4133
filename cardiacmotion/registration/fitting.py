"""The fit. It is one objective function, minimised in three stages: a prediction, the tracks, and everything."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import FEWEST_FRAMES, Cycle
from cardiacmotion.imaging.grid import is_short_axis
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import together
from cardiacmotion.registration.basis import WallBasis, WallMotion, displace
from cardiacmotion.registration.beam_width import speckle_depths
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.energies.blood_hull import BloodHull
from cardiacmotion.registration.energies.energy import Term
from cardiacmotion.registration.energies.ring_rotation import RingRotation
from cardiacmotion.registration.energies.similarity import Similarity
from cardiacmotion.registration.energies.sparsity import Sparsity
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.extension import extend, motion_grid
from cardiacmotion.registration.objective import (
    contour_terms,
    landmark_terms,
    priors,
    search_terms,
    smoothness,
    track_terms,
)
from cardiacmotion.registration.parameters import PyramidLevel, Weights, parameters_for
from cardiacmotion.registration.samples import MovingSamples
from cardiacmotion.registration.search import search_contractions
from cardiacmotion.registration.solver import minimise
from cardiacmotion.registration.tracks import Tracks

STEPS_IN_ITERATION = 5
PLANE_NEIGHBOURS = 2.0
"""The weight of neighbouring frames in a plane, against that of each frame with the outlined one."""
STEPS_TO_TRACKS, STEPS_TO_EXACT_TRACKS = 20, 6
"""Tracks with no noise, which have no prediction before them, are met sooner."""


class Fit:
    """Fits the wall's motion to every view of an exam. The first view, the outlined one, chooses the parameters."""

    def __init__(
        self,
        wall: Wall,
        views: Sequence[ScaleSpace],
        cycle: Cycle,
        hinges: Tracks | None = None,
        contours: ContourPoints | None = None,
    ) -> None:
        """`contours` are what the user drew on other frames."""
        self.wall, self.views, self.cycle, self.hinges, self.contours = wall, views, cycle, hinges, contours
        self.parameters = parameters_for(views[0].modality, [view.kind for view in views])
        self._turning: RingRotation | None = None

    @cached_property
    def basis(self) -> WallBasis:
        return WallBasis.with_nodes(self.wall, self.parameters.node_spacing_mm)

    @cached_property
    def searched(self) -> WallMotion:
        """Where the prediction starts."""
        basis, level = WallBasis(self.wall), self.parameters.search
        if level is None:
            return WallMotion.still(basis, self.cycle.frames)
        return search_contractions(basis, MovingSamples(basis, self.views[0], level), self.cycle.reference)

    def predict(self) -> WallMotion:
        """The whole ventricle's contraction, by the global functions. Segmentation and matching search around it."""
        weights, basis = self.parameters.prediction_weights, self.searched.basis
        if weights.speckle and self.cycle.frames < FEWEST_FRAMES:  # with no speckle, what is bright and still wins
            return self.searched
        others = self._beside_images(basis, weights)
        return self._coarse_to_fine(self.searched, self.parameters.prediction, others, weights, self.cycle.neighbours())

    def follow(self, tracks: Tracks, start: WallMotion | None = None) -> WallMotion:
        """The dense field through the tracks (Parajuli et al., section 3.3)."""
        across, along = self.parameters.tracks_alone
        weights = replace(self.parameters.weights, tracks_across=across, tracks_along=along)
        terms = [*track_terms(self.basis, tracks, self.cycle, weights), *self._priors]
        terms += [Sparsity(self.basis, self.cycle.frames, weights.sparsity)] if weights.sparsity else []
        if start is None:
            return self._minimise(
                terms, WallMotion.still(self.basis, self.cycle.frames), weights, 1, STEPS_TO_EXACT_TRACKS
            )
        return self._minimise(terms, start.on(self.basis), weights, 1, STEPS_TO_TRACKS)

    def refine(self, start: WallMotion, tracks: Tracks | None = None, clarity: Array | None = None) -> WallMotion:
        """The images and the tracks together, on all frames at once. `clarity` is that of `MovingSamples`."""
        weights, first, start = self.parameters.weights, self.views[0], start.on(self.basis)
        others = [*track_terms(self.basis, tracks, self.cycle, weights), *self._priors]
        if weights.rotation and self.cycle.frames >= FEWEST_FRAMES:
            self._turning = RingRotation(self.basis, first, self.cycle, weights.rotation)
            others.append(self._turning)
        sliced = weights.blood_hull and is_short_axis(first.grid, self.wall.axes.directions_lps[2])
        hull = [BloodHull(start, first, weights.blood_hull)] if sliced else []
        levels, pairs = self.parameters.refinement, self.cycle.spokes()
        fitted = self._coarse_to_fine(start, levels, others + hull, weights, pairs, clarity)
        return self._through_contours(fitted, self.contours, others, pairs, clarity) if self.contours else fitted

    def _through_contours(
        self, fitted: WallMotion, contours: ContourPoints, others: list[Term], pairs: Array, clarity: Array | None
    ) -> WallMotion:
        """The last level again, with the contours.

        A reader who differs from the images would on the next frame too, so the change fades and leaves no spike.
        """
        weights, drawn = self.parameters.weights, np.unique(contours.frames)
        others = [*others, *contour_terms(fitted, contours, self.views[0].grid, self.cycle.reference, weights)]
        again = self._coarse_to_fine(fitted, self.parameters.refinement[-1:], others, weights, pairs, clarity)
        change = self.cycle.spread(drawn, (again.coefficients - fitted.coefficients)[drawn])
        return WallMotion(self.basis, fitted.coefficients + change)

    def estimate(self, fitted: WallMotion, clarity: Array | None = None) -> Estimate:
        grid = motion_grid(self.wall)
        motion = unfold(Motion(grid, extend(fitted, grid), self.cycle.reference))
        return Estimate(motion, clarity, twist_error_degrees=self._turning.error_degrees if self._turning else np.inf)

    def _coarse_to_fine(
        self,
        fitted: WallMotion,
        levels: Sequence[PyramidLevel],
        others: Sequence[Term],
        weights: Weights,
        pairs: Array,
        clarity: Array | None = None,
    ) -> WallMotion:
        """At each level, minimise the `others` and each view's similarity over some `pairs` of frames."""
        if self.views[0].grid.is_plane:  # speckle leaves a plane as the heart turns, so the edges must stop drift
            pairs = self.cycle.spokes() + PLANE_NEIGHBOURS * self.cycle.neighbours()
        elif weights.speckle:
            pairs = self.cycle.chords()
        shares = [weights.similarity, *[weights.long_axis_similarity] * len(self.views)]
        others = [*others, *search_terms(fitted.basis, self.searched, self.views[0].grid, self.cycle, weights)]
        for level in levels:
            compared = [
                partial(_similarity, fitted, view, level, clarity, share, pairs)
                for view, share in zip(self.views, shares, strict=False)
                if share
            ]
            if level.speckle and self.cycle.frames >= FEWEST_FRAMES:
                compared.insert(0, partial(_similarity, fitted, self.views[0], level.speckle, clarity, weights.speckle))
            fitted = self._minimise(
                [*together(*compared), *others], fitted, weights, level.iterations, settled_mm=level.settled_mm
            )
        return fitted

    def _beside_images(self, basis: WallBasis, weights: Weights) -> list[Term]:
        return priors(basis, self.cycle, weights) + landmark_terms(basis, self.hinges, self.cycle, weights)

    @cached_property
    def _priors(self) -> list[Term]:
        return self._beside_images(self.basis, self.parameters.weights)

    def _minimise(
        self,
        terms: Sequence[Term],
        start: WallMotion,
        weights: Weights,
        iterations: int,
        steps: int = STEPS_IN_ITERATION,
        settled_mm: float = 0,
    ) -> WallMotion:
        terms = [*terms, smoothness(start, self.cycle, weights)]
        design = start.basis(self.wall.points_lps(*self.wall.ellipsoid.scatter(100), np.array([0.0, 1.0])))

        def unsettled(change: Array) -> float:
            moved_mm = np.sqrt(np.square(displace(change, design)).sum(axis=1).mean(axis=1)).max() / self.wall.size
            return float(np.interp(moved_mm, [settled_mm, 1.1 * settled_mm], [0, 1]))

        found = minimise(
            terms, start.coefficients, self.cycle.reference, iterations=iterations, steps=steps, unsettled=unsettled
        )
        return WallMotion(start.basis, found)


def _similarity(
    fitted: WallMotion,
    images: ScaleSpace,
    level: PyramidLevel,
    clarity: Array | None,
    weight: float,
    pairs: Array | None = None,
) -> Similarity:
    """With no `pairs` it is the speckle's, which learns them, and its weight at each place."""
    depths = speckle_depths(images, fitted) if level.beam_width else None
    samples = MovingSamples(fitted.basis, images, level, clarity, depths)
    return Similarity(samples, fitted.coefficients, weight, pairs, local=pairs is None)
