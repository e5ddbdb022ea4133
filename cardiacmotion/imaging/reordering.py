"""The same voxels in another order of axes, as converters and viewers store them."""

import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Grid


def reordered(frames: Array, grid: Grid, like: Grid) -> tuple[Array, Grid]:
    """Frames (n, *grid.shape) and their grid, with the axes swapped and reversed to run as another grid's do.

    >>> grid = Grid((1, 2, 3), np.eye(3), np.zeros(3))
    >>> like = Grid((1, 3, 2), np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.array([0, 0, 2.0]))
    >>> frames, turned = reordered(np.arange(6).reshape(1, 1, 2, 3), grid, like)
    >>> frames[0, 0].tolist(), turned.matches(like)
    ([[2, 5], [1, 4], [0, 3]], True)
    """
    cosines = unit(like.steps_lps) @ unit(grid.steps_lps).T
    order = np.abs(cosines).argmax(axis=1)
    if len(set(order)) < 3:
        return frames, grid
    backwards = cosines[np.arange(3), order] < 0
    shape, steps = np.array(grid.shape)[order], grid.steps_lps[order]
    origin = grid.origin_lps + (backwards * (shape - 1)) @ steps
    turned = Grid(tuple(shape.tolist()), np.where(backwards[:, None], -steps, steps), origin)
    return np.flip(frames.transpose(0, *order + 1), tuple(np.flatnonzero(backwards) + 1)), turned
