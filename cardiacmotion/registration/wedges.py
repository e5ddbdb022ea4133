"""The wedges of a stitched clip each show the wall at their own moment, and in their own place."""

from functools import reduce

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.seams import Stitching


class Wedges:
    """For the nodes (lines, 3, 3) of some lines of samples. A frame of the motion is at the mean of their moments.

    Arrays of them are (frames, 3 axes, lines, nodes), by index.
    """

    def __init__(self, stitching: Stitching, nodes_lps: Array, grid: Grid, frames: int) -> None:
        self._stitching, self._rest, self._grid = stitching, nodes_lps[:, 1], grid
        self._first = stitching.wedges(self._rest)
        self._within: list[Array] = []
        late = stitching.late_frames - stitching.late_frames[self._first].mean()
        self._delays = [ndimage.shift(np.eye(frames, dtype="f4"), (delay, 0), mode="grid-wrap") for delay in late]

    def shown(self, shifts: Array) -> Array:
        """The nodes' shifts as the wedge that each has reached shows them."""
        current = self._stitching.wedges(self._rest + shifts[..., 1].swapaxes(1, 2) @ self._grid.steps_lps)
        offsets = (self._stitching.shifts_lps @ self._grid.lps_to_index).astype(np.float32)
        shown = (offsets[current] - offsets[self._first]).swapaxes(1, 2).repeat(shifts.shape[3], axis=2)
        self._within = [(current == n).repeat(shifts.shape[3], axis=1)[:, None] for n in range(len(self._delays))]
        for delay, within in zip(self._delays, self._within, strict=True):
            np.add(shown, np.tensordot(delay, shifts, 1).reshape(shown.shape), out=shown, where=within)
        return shown.reshape(shifts.shape)

    def adjoint(self, by_node: Array) -> Array:
        """Of the last call of `shown`."""
        flat = by_node.reshape(*by_node.shape[:2], -1)
        parts = (
            np.tensordot(delay.T, within * flat, 1) for delay, within in zip(self._delays, self._within, strict=True)
        )
        return reduce(np.add, parts).reshape(by_node.shape)
