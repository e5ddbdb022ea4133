"""Carries the outline with a motion."""

from collections.abc import Sequence

import numpy as np

from cardiacmotion.anatomy.masks import InterpolatedMask
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.resampling import linear_rows, separable
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map


class MovingOutline:
    """The outline's labels at any point of any frame."""

    def __init__(self, outline: Outline, motion: Motion) -> None:
        self._outline, self._drawn, self._motion = outline, outline.labels, motion
        self._cavity, self._heart = (InterpolatedMask(Volume(mask, self._drawn.grid)) for mask in outline.masks)

    def at(self, points_lps: Array, frame: int) -> Array:
        return self._labels(self._origins(points_lps, frame))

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
            labels[frames.index(frame)][box] = self._labels(
                np.stack([separable(origins[..., n].copy(), kernels) for n in range(3)], axis=-1)
            )

        self._labels(np.zeros((1, 3)))  # the shapes' tables are made once, before the threads need them
        threaded_map(carry, frames)
        return labels

    def _origins(self, points_lps: Array, frame: int) -> Array:
        home = self._motion.move(points_lps, self._motion.reference_frame, frame)
        return self._drawn.grid.to_index(home).astype(np.float32)

    def _labels(self, index: Array) -> Array:
        in_heart = self._heart.depth(index) > 0
        if self._outline.cut_lps is not None:
            in_heart &= self._outline.share_below_cut(self._drawn.grid.to_lps(index), 1) > 0.5
        labels = np.zeros(in_heart.shape, np.uint8)
        inside = np.compress(in_heart.ravel(), index.reshape(-1, 3), axis=0)
        labels[in_heart] = np.where(self._cavity.depth(inside, self._heart) > 0, CAVITY, WALL)
        return labels
