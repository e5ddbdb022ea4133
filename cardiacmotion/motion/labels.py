"""Carries the outline with a motion."""

from collections.abc import Sequence

import numpy as np

from cardiacmotion.anatomy.masks import InterpolatedMask, whole_cells
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.imaging.resampling import linear_rows, separable
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map

CROSSED = 255
"""In place of a label, for a cell that a surface may cross."""


class MovingOutline:
    """The outline's labels at any point of any frame."""

    def __init__(self, outline: Outline, motion: Motion) -> None:
        self._outline, self._drawn, self._motion = outline, outline.labels, motion
        self._cavity, self._heart = (InterpolatedMask(Volume(mask, self._drawn.grid)) for mask in outline.masks)
        self._cells = self._cell_labels()

    def at(self, points_lps: Array, frame: int) -> Array:
        return self._labels(*self._origins(points_lps, frame))

    def on_grid(self, grid: Grid, frames: Sequence[int] | None = None) -> Array:
        """(frames, k, j, i). The motion is inverted only as finely as it is known, and interpolated between."""
        points, frames = self._drawn.nonzero_lps(), frames or range(len(self._motion))
        extent = points[:: max(1, len(points) // 5000)]
        labels = np.zeros((len(frames), *grid.shape), np.uint8)
        stride = np.maximum(np.floor(1.4 * self._motion.grid.spacing_mm.min() / grid.spacing_mm), 1)

        def carry(frame: int) -> None:
            box = grid.box_around(self._motion.move(extent, frame), 3 + self._drawn.grid.spacing_mm.max() / 2)
            fine = grid.crop(box)
            shape = tuple(np.ceil((np.array(fine.shape) - 1) / stride).astype(int) + 1)
            origins = self._origins(Grid(shape, fine.steps_lps * stride[:, None], fine.origin_lps).points_lps(), frame)
            kernels = [
                linear_rows(np.arange(size) / step, few)
                for size, step, few in zip(fine.shape, stride, shape, strict=True)
            ]
            labels[frames.index(frame)][box] = self._labels(*(separable(part, kernels) for part in origins))

        threaded_map(carry, frames)
        return labels

    def _origins(self, points_lps: Array, frame: int) -> Array:
        """(3, ...): indices into the outline."""
        home = self._motion.move(points_lps, self._motion.reference_frame, frame)
        return np.ascontiguousarray(np.moveaxis(self._drawn.grid.to_index(home), -1, 0), np.float32)

    def _cell_labels(self) -> Array:
        """Of the cells between the padded outline's voxels."""
        (in_heart, outside), (in_cavity, off_cavity) = self._heart.whole_cells(), self._cavity.whole_cells()
        if self._outline.cut_lps is not None:
            corners_lps = self._drawn.grid.padded(self._heart.padding).points_lps()
            in_heart &= whole_cells(self._outline.share_below_cut(corners_lps, 1) == 1)
        labels = np.full(outside.shape, CROSSED, np.uint8)
        labels[outside], labels[in_heart & in_cavity], labels[in_heart & off_cavity] = 0, CAVITY, WALL
        return labels

    def _labels(self, k: Array, j: Array, i: Array) -> Array:
        """At indices into the outline. Most take their cell's, and only those near a surface are interpolated."""
        parts = k.ravel(), j.ravel(), i.ravel()
        labels = _cell_values(self._cells, self._heart.padding, *parts)
        near = np.flatnonzero(labels == CROSSED)
        index = np.stack([part[near] for part in parts], axis=-1)
        in_heart = self._heart.depth(index) > 0
        if self._outline.cut_lps is not None:
            in_heart &= self._outline.share_below_cut(self._drawn.grid.to_lps(index), 1) > 0.5
        labels[near] = in_heart * np.where(self._cavity.depth(index, self._heart) > 0, CAVITY, WALL)
        return labels.reshape(k.shape)


@compiled
def _cell_values(cells: Array, offset: Array, k: Array, j: Array, i: Array) -> Array:
    """Of the cell that holds each index plus `offset`, or of the nearest."""
    values = np.empty(len(k), np.uint8)
    for n in range(len(k)):
        values[n] = cells[
            np.uint64(min(max(int(k[n] + offset[0]), 0), cells.shape[0] - 1)),
            np.uint64(min(max(int(j[n] + offset[1]), 0), cells.shape[1] - 1)),
            np.uint64(min(max(int(i[n] + offset[2]), 0), cells.shape[2] - 1)),
        ]
    return values
