"""Deforms a finished motion until its surfaces pass through the user's contour points."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from cardiacmotion.anatomy.masks import InterpolatedMask
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.arrays import Array, dot, length, perpendicular, unit
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.constraints import ContourPoints


@dataclass(frozen=True, kw_only=True)
class Covariance:
    """Of a change: a sum of Gaussians."""

    gaussians: tuple[tuple[float, float], ...]
    """Each one's width in cells of the motion's grid, and its weight."""
    lengthwise: float
    """How much wider they are along the heart's long axis."""
    noise: float
    """A point's variance, against those weights."""


CLICKS = Covariance(gaussians=((2.5, 0.25), (6.0, 1.0)), lengthwise=1.0, noise=0.005)
OUTLINES = Covariance(gaussians=((2.5, 0.25), (6.0, 1.0), (14.0, 3.0)), lengthwise=2.5, noise=0.3)
"""Voxels are rough, and a wall that followed each slice's contour would ripple, and so seem longer."""
ROUNDS = 3
MET_MM = 0.05
ROOM_MM = 15.0
"""Around an outline that is dragged."""
DRAG_SPACING_MM = 2.5
LONGEST_STEP_MM = 5.0


def meet_constraints(motion: Motion, surfaces: "Surfaces", contours: ContourPoints) -> None:
    """Make the smoothest change that meets the points, in place, on their frames alone."""
    for t in np.unique(contours.frames):
        motion.displacements[t] = deform(motion.displacements[t], motion.grid, surfaces, contours[contours.frames == t])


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
    return Outline(
        Volume(MovingOutline(replace(outline, cut_lps=None), bent).on_grid(wider)[1], wider), cut_lps=outline.cut_lps
    )


class Surfaces:
    """The outlined frame's two surfaces."""

    def __init__(self, outline: Outline) -> None:
        self._grid = outline.labels.grid
        self._thick = thick_axes(self._grid) | [self._grid.is_plane, False, False]
        self._shapes = [InterpolatedMask(Volume(mask, self._grid)) for mask in outline.masks]

    def misses(self, motion: Motion, frame: int, contours: ContourPoints) -> tuple[Array, Array]:
        """For points of one frame: the nearest of their surfaces at rest, and by how much those miss them."""
        homes = motion.move(contours.points_lps, motion.reference_frame, frame)
        nearest = homes + self.offsets(homes, contours.surfaces)
        return nearest, self._in_slice(contours.points_lps - motion.move(nearest, frame))

    def all_misses(self, motion: Motion, contours: ContourPoints) -> tuple[Array, Array]:
        """The same, for points of any frames."""
        nearest, misses = np.zeros((2, len(contours), 3))
        for frame in np.unique(contours.frames):
            own = contours.frames == frame
            nearest[own], misses[own] = self.misses(motion, frame, contours[own])
        return nearest, misses

    def offsets(self, points_lps: Array, surfaces: Array) -> Array:
        """From each point to the nearest of its surface; between thick slices, within its own plane."""
        distances, inwards = self._distances(points_lps, surfaces)
        return -distances[:, None] * inwards

    def normals(self, pair: Motion, points_lps: Array, surfaces: Array) -> Array:
        """Where points of the surfaces have gone on a pair's second frame, the direction across the surface."""
        step = self._distances(points_lps, surfaces)[1]
        return unit(self._in_slice(pair.move(points_lps + step, 1) - pair.move(points_lps - step, 1)))

    def _in_slice(self, vectors_lps: Array) -> Array:
        """A contour on a thick slice, or on a plane, says nothing of motion through it."""
        return perpendicular(vectors_lps, unit(self._grid.lps_to_index @ self._thick))

    def _distances(self, points_lps: Array, surfaces: Array) -> tuple[Array, Array]:
        index, steps = self._grid.to_index(points_lps), 0.75 * np.eye(3) * ~self._thick
        distances, gradients = np.zeros(len(index)), np.zeros_like(index)
        for number, shape in enumerate(self._shapes):
            own = index[surfaces == number]
            distances[surfaces == number] = shape.distance(own)
            gradients[surfaces == number] = shape.distance(own[:, None] + steps) - shape.distance(own[:, None] - steps)
        return distances, unit(gradients @ self._grid.lps_to_index.T)


def deform(shifts: Array, grid: Grid, surfaces: Surfaces, contours: ContourPoints) -> Array:
    """One frame's displacements (3, k, j, i), changed by Gaussian-process regression of the points' misses."""
    pair = Motion(grid, np.stack([np.zeros_like(shifts), shifts]), 0)
    prior = OUTLINES if contours.outlined.any() else CLICKS
    # A motion's grid has the long axis first, unless it is a plane's slab.
    scales = np.where(np.arange(3) == (grid.shape[0] == 2), prior.lengthwise, 1)
    for _ in range(ROUNDS):
        nearest, misses = surfaces.misses(pair, 1, contours)
        if length(misses).max() < MET_MM:
            break
        # Each point fixes only the direction across its surface, in which material may slide.
        across = surfaces.normals(pair, nearest, contours.surfaces)
        index = grid.to_index(nearest) / scales
        squares, alike = cdist(index, index, "sqeuclidean").astype(np.float32), (across @ across.T).astype(np.float32)
        covariance = alike * sum(weight * np.exp(-squares / (2 * width**2)) for width, weight in prior.gaussians)
        covariance[np.diag_indices_from(covariance)] += prior.noise
        forces = across * linalg.solve(covariance, dot(misses, across), assume_a="pos", check_finite=False)[:, None]
        change = sum(weight * _spread(forces, index, grid.shape, scales, width) for width, weight in prior.gaussians)
        pair.displacements[1] += change * min(1, LONGEST_STEP_MM / max(np.abs(change).max(), 1e-9)) ** 0.5
        unfold(pair)
    return pair.displacements[1]


def _spread(forces: Array, index: Array, shape: tuple[int, ...], scales: Array, width: float) -> Array:
    """(3, k, j, i): the sum of a Gaussian around each index, one axis at a time."""
    k, j, i = (
        np.exp(-0.5 * np.square((np.arange(n) / scales[a] - index[:, [a]]) / width), dtype="f4")
        for a, n in enumerate(shape)
    )
    k, j, i = (np.where(factor > 1e-6, factor, 0) for factor in (k, j, i))  # denormal numbers are slow
    first = (forces.astype(np.float32)[:, :, None] * k[:, None]).reshape(len(index), -1)
    return (first.T @ (j[:, :, None] * i[:, None]).reshape(len(index), -1)).reshape(3, *shape)
