"""Carries the outline with a motion."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.arrays import Array
from cardiacmotion.images.grid import Grid, Volume, thick_axes
from cardiacmotion.images.interpolation import sample_linear
from cardiacmotion.images.resampling import linear_rows, separable
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map


def outline_masks(outline: Outline) -> tuple[Array, Array]:
    """What the endocardium encloses, and what the epicardium does."""
    return outline.labels.voxels == CAVITY, outline.labels.voxels > 0


class MovingOutline:
    """The outline's labels at any point of any frame."""

    def __init__(self, outline: Outline, motion: Motion) -> None:
        self._drawn, self._motion = outline.labels, motion
        self._cavity, self._heart = (Shape(Volume(mask, self._drawn.grid)) for mask in outline_masks(outline))

    def at(self, points_lps: Array, frame: int) -> Array:
        return self._labels(self._origins(points_lps, frame))

    def on_grid(self, grid: Grid) -> Array:
        """(frames, k, j, i). The motion is inverted only as finely as it is known, and interpolated between."""
        points = self._drawn.nonzero_lps()
        extent = points[:: max(1, len(points) // 5000)]
        labels = np.zeros((len(self._motion), *grid.shape), np.uint8)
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
            labels[frame][box] = self._labels(
                np.stack([separable(origins[..., n].copy(), kernels) for n in range(3)], axis=-1)
            )

        self._labels(np.zeros((1, 3)))  # the shapes' tables are made once, before the threads need them
        threaded_map(carry, range(len(labels)))
        return labels

    def _origins(self, points_lps: Array, frame: int) -> Array:
        home = self._motion.move(points_lps, self._motion.reference_frame, frame)
        return self._drawn.grid.to_index(home).astype(np.float32)

    def _labels(self, index: Array) -> Array:
        in_heart = self._heart.depth(index) > 0
        labels = np.zeros(in_heart.shape, np.uint8)
        inside = np.compress(in_heart.ravel(), index.reshape(-1, 3), axis=0)
        labels[in_heart] = np.where(self._cavity.depth(inside, self._heart) > 0, CAVITY, WALL)
        return labels


def carry_volumes(labels: Volume, motion: Motion) -> Array:
    """(frames, 2): the cavity's and the wall's volumes in ml. They come from det F, so voxels do not round them."""
    cells = np.array(motion.grid.shape) - 1
    parts = np.ceil(labels.grid.spacing_mm / motion.grid.spacing_mm.min()).astype(int)
    inside = (np.indices(parts).reshape(3, -1).T + 0.5) / parts - 0.5
    content = []
    for label in (CAVITY, WALL):
        points = labels.grid.to_lps(np.argwhere(labels.voxels == label)[:, None] + inside)
        cell = np.ravel_multi_index(tuple(motion.grid.to_index(points).reshape(-1, 3).astype(int).T), cells, "clip")
        content.append(np.bincount(cell, minlength=cells.prod()) * labels.grid.voxel_ml / len(inside))
    contents = np.array(content)
    return np.array(threaded_map(lambda frame: contents @ motion.volume_ratios(frame).ravel(), range(len(motion))))


class Shape:
    """A mask that can be read between its voxels.

    Between thick slices it is the contours that are interpolated, through their signed distances.
    Blending the masks would make a contour jump from one slice's to the next's.
    """

    def __init__(self, mask: Volume) -> None:
        thick = thick_axes(mask.grid)
        self._axis = int(thick.argmax()) if thick.any() else None
        self._spacing = mask.grid.spacing_mm
        self._pad = np.where(thick, 1, 6).astype(np.int8)
        self._mask = np.pad(mask.voxels, self._pad[:, None]).astype(np.float32)
        self._drawn = np.moveaxis(self._mask, self._axis or 0, 0).any(axis=(1, 2))

    @property
    def ends(self) -> Array:
        """The indices at which a stack of thick slices begins and ends."""
        return np.flatnonzero(self._drawn)[[0, -1]] + np.array([-1.5, -0.5])

    def distance(self, index: Array) -> Array:
        """In mm, positive inside. In a stack it is measured within the slices, and carries on past the ends."""
        return sample_linear(self._distances, index + self._pad)

    def depth(self, index: Array, within: "Shape | None" = None) -> Array:
        """Positive inside. A mask that fills most of what is left of `within` counts as inside too."""
        if self._axis is not None:
            return self.distance(index) * self._drawn.take(np.rint(index[..., self._axis] + 1).astype(int), mode="clip")
        index = index + self._pad
        return 2 * sample_linear(self._mask, index) - (sample_linear(within._mask, index) if within else 1)

    @cached_property
    def _distances(self) -> Array:
        if self._axis is None:
            return _signed_distance(self._mask > 0, self._spacing)
        slices, drawn = np.moveaxis(self._mask > 0, self._axis, 0), np.flatnonzero(self._drawn)
        nearest = (slices[drawn[np.abs(drawn - number).argmin()]] for number in range(len(slices)))
        return np.stack([_signed_distance(mask, np.delete(self._spacing, self._axis)) for mask in nearest], self._axis)


def _signed_distance(mask: Array, spacing: Array) -> Array:
    """To the faces between the voxels, not to their centres."""
    inside, outside = (ndimage.distance_transform_edt(side, spacing) for side in (mask, ~mask))
    return (inside - outside - (mask - 0.5) * spacing.min()).astype(np.float32)
