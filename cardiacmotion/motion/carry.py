"""Carries the outline with a motion."""

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.arrays import Array
from cardiacmotion.images.grid import Grid, Volume
from cardiacmotion.images.interpolation import sample_linear
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map


def carry_outline(outline: Outline, motion: Motion, grid: Grid) -> Array:
    """(frames, k, j, i): the outline's labels on `grid` at every frame."""
    drawn = outline.labels
    padded = np.pad(drawn.voxels, 1)
    cavity, heart = (padded == CAVITY).astype(np.float32), (padded > 0).astype(np.float32)
    points = drawn.nonzero_lps()
    extent = points[:: max(1, len(points) // 5000)]
    labels = np.zeros((len(motion), *grid.shape), np.uint8)

    def carry(frame: int) -> None:
        box = grid.box_around(motion.move(extent, frame), 4 + drawn.grid.spacing_mm.max() / 2)
        origins = motion.move(grid.crop(box).points_lps(), motion.reference_frame, frame)
        index = drawn.grid.to_index(origins) + 1
        in_heart = sample_linear(heart, index) > 0.5
        labels[frame][box][in_heart] = np.where(
            2 * sample_linear(cavity, index[in_heart]) > sample_linear(heart, index[in_heart]), CAVITY, WALL
        )

    threaded_map(carry, range(len(motion)))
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
    return np.array(threaded_map(lambda frame: content @ motion.volume_ratios(frame).ravel(), range(len(motion))))
