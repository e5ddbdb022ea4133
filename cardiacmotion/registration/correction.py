"""Deforms a finished motion until its surfaces pass through the user's contour points."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from cardiacmotion.anatomy.masks import InterpolatedMask
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.arrays import Array, dot, length, unit
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion, quantise
from cardiacmotion.registration.constraints import ContourPoints

KERNELS = ((2.5, 0.25), (6.0, 1.0))
"""The Gaussians of a change: each one's width in cells of the motion's grid, and its weight."""
ALONG_AXIS = (14.0, 3.0)
"""One more for an outline's ends, so that moving the base stretches the whole wall."""
ROUNDS = 3
ROOM_MM = 15.0
"""Around an outline that is dragged."""
DRAG_SPACING_MM = 2.5
CLICK_VARIANCE, OUTLINE_VARIANCE = 0.005, 0.15
"""A point's noise, against the kernels' weights. An outline's voxels are rough."""
MOST_CLICKS = 100
"""More points than this on a frame are taken for an outline's."""
LONGEST_STEP_MM = 5.0
END_SLACK = 0.3
"""How far, in slices, an end may lie from midway between the last drawn slice and the next."""
REACH_IN_CYCLE = 0.16
"""The share of the beat over which a change fades."""


def meet_constraints(motion: Motion, outline: Outline, contours: ContourPoints, closed: bool) -> Motion:
    """The smoothest change that meets the points, which fades over the neighbouring frames and spares the reference."""
    surfaces, frames = Surfaces(outline), np.unique(contours.frames)
    changes = [
        deform(motion.displacements[t], motion.grid, surfaces, contours[contours.frames == t]) - motion.displacements[t]
        for t in frames
    ]
    shares = _shares_in_time(len(motion), np.append(frames, motion.reference_frame), closed)[:, :-1]
    moved = quantise(motion.displacements + np.tensordot(shares.astype(np.float32), np.array(changes), 1))
    return unfold(Motion(motion.grid, moved, motion.reference_frame))


def drag(outline: Outline, contours: ContourPoints) -> Outline:
    """The outline itself, deformed to pass through the points."""
    own = outline.labels.grid
    wider = own.padded(np.ceil(ROOM_MM / own.spacing_mm).astype(int))
    shape = tuple(np.ceil(own.spacing_mm * wider.shape / DRAG_SPACING_MM).astype(int).tolist())
    grid, still = (
        Grid(shape, DRAG_SPACING_MM * unit(own.steps_lps), wider.origin_lps),
        np.zeros((3, *shape), np.float32),
    )
    bent = Motion(grid, np.stack([still, deform(still, grid, Surfaces(outline), contours)]), 0)
    return Outline(Volume(MovingOutline(outline, bent).on_grid(wider)[1], wider))


class Surfaces:
    """The outlined frame's two surfaces."""

    def __init__(self, outline: Outline) -> None:
        self._grid, self._thick = outline.labels.grid, thick_axes(outline.labels.grid)
        self._shapes = [InterpolatedMask(Volume(mask, self._grid)) for mask in outline.masks]

    def offsets(self, points_lps: Array, surfaces: Array) -> Array:
        """From each point to the nearest of its surface; between thick slices, within its own plane."""
        index, found = self._grid.to_index(points_lps), np.zeros_like(points_lps)
        for number, shape in enumerate(self._shapes):
            own, steps = index[surfaces == number], 0.75 * np.eye(3) * ~self._thick
            gradients = (
                shape.distance(own[:, None] + steps) - shape.distance(own[:, None] - steps)
            ) @ self._grid.lps_to_index.T
            found[surfaces == number] = -shape.distance(own)[:, None] * unit(gradients)
        return found

    def to_ends(self, points_lps: Array, surfaces: Array, steps_lps: Array) -> Array:
        """From each point to the end of its surface's stack of slices that its step points at, less the slack."""
        axis = int(self._thick.argmax())
        level, upwards = self._grid.to_index(points_lps)[:, axis], (steps_lps @ self._grid.lps_to_index)[:, axis] > 0
        gaps = np.array([shape.ends for shape in self._shapes])[surfaces, upwards.astype(int)] - level
        return (gaps - np.clip(gaps, -END_SLACK, END_SLACK))[:, None] * self._grid.steps_lps[axis]


def deform(shifts: Array, grid: Grid, surfaces: Surfaces, contours: ContourPoints) -> Array:
    """One frame's displacements (3, k, j, i), changed by Gaussian-process regression of the points' misses."""
    pair = Motion(grid, np.stack([np.zeros_like(shifts), shifts]), 0)
    ends = length(contours.steps_lps) > 0
    for _ in range(ROUNDS):
        homes = pair.move(contours.points_lps, 0, 1)
        offsets = surfaces.offsets(homes, contours.surfaces)
        if ends.any():
            offsets[ends] = surfaces.to_ends(homes[ends], contours.surfaces[ends], contours.steps_lps[ends])
        kept = length(offsets) > 1e-3  # an end within its slack asks for nothing
        if not kept.any():
            break
        misses = (contours.points_lps - pair.move(homes + offsets, 1))[kept]
        # Each point fixes only the direction across its surface, in which material may slide.
        across = unit(np.where(ends[kept, None], contours.steps_lps[kept], misses))
        index = grid.to_index((homes + offsets)[kept])
        squares, alike = cdist(index, index, "sqeuclidean").astype(np.float32), (across @ across.T).astype(np.float32)
        kernels = (*KERNELS, ALONG_AXIS) if ends.any() else KERNELS
        covariance = alike * sum(weight * np.exp(-squares / (2 * width**2)) for width, weight in kernels)
        covariance[np.diag_indices_from(covariance)] += OUTLINE_VARIANCE if len(index) > MOST_CLICKS else CLICK_VARIANCE
        forces = across * linalg.solve(covariance, dot(misses, across), assume_a="pos", check_finite=False)[:, None]
        change = sum(weight * _spread(forces, index, grid.shape, width) for width, weight in kernels)
        pair.displacements[1] += change * min(1, LONGEST_STEP_MM / max(np.abs(change).max(), 1e-9)) ** 0.5
        unfold(pair)
    return pair.displacements[1]


def _spread(forces: Array, index: Array, shape: tuple[int, ...], width: float) -> Array:
    """(3, k, j, i): the sum of a Gaussian around each index, one axis at a time."""
    k, j, i = (
        np.exp(-0.5 * np.square((np.arange(n) - index[:, [a]]) / width), dtype="f4") for a, n in enumerate(shape)
    )
    k, j, i = (np.where(factor > 1e-6, factor, 0) for factor in (k, j, i))  # denormal numbers are slow
    first = (forces.astype(np.float32)[:, :, None] * k[:, None]).reshape(len(index), -1)
    return (first.T @ (j[:, :, None] * i[:, None]).reshape(len(index), -1)).reshape(3, *shape)


def _shares_in_time(frames: int, known: Array, closed: bool) -> Array:
    """(frames, known): how much of each known frame's change every frame takes. A Matern process gives the weights."""
    apart = np.abs(np.arange(frames)[:, None] - known) / frames
    apart = np.sqrt(3) * (np.sin(np.pi * apart) / np.pi if closed else apart) / REACH_IN_CYCLE
    covariance = (1 + apart) * np.exp(-apart)
    return np.linalg.solve(covariance[known], covariance.T).T
