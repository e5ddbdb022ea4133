"""The volumes of the cavity and the wall."""

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map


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
