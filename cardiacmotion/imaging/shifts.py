"""The breath-hold offsets of a stack's slices."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid


@dataclass(frozen=True, eq=False)
class SliceShifts:
    """The whole voxels (slices, 3) by which each slice of `grid` moves to come into line.

    Wall that passes from one slice to the next would otherwise seem to jump sideways.
    """

    grid: Grid
    steps: Array
    exact_lps: Array | None = None
    """(slices, 3): the shifts in mm, with their parts of a voxel and through the slices, where planes showed them."""

    @classmethod
    def rounded(cls, grid: Grid, exact_lps: Array) -> "SliceShifts":
        steps = np.rint(exact_lps @ grid.lps_to_index).astype(int) * (np.arange(3) != grid.slice_axis)
        return cls(grid, steps, exact_lps)

    @classmethod
    def none(cls, grid: Grid) -> "SliceShifts":
        return cls(grid, np.zeros((grid.shape[grid.slice_axis], 3), int))

    @property
    def count(self) -> int:
        return int(self.steps.any(axis=1).sum())

    @property
    def shifts_lps(self) -> Array:
        return self.steps @ self.grid.steps_lps if self.exact_lps is None else self.exact_lps

    @property
    def rest(self) -> "SliceShifts":
        """What is left once the slices have moved by whole voxels."""
        return SliceShifts(self.grid, 0 * self.steps, self.shifts_lps - self.steps @ self.grid.steps_lps)

    def scaled(self, factor: float) -> "SliceShifts":
        exact_lps = None if self.exact_lps is None else self.exact_lps * factor
        return SliceShifts(self.grid.scaled(factor), self.steps, exact_lps)

    def at(self, points_lps: Array) -> Array:
        """(..., 3): the shift in mm of the slice that holds each point."""
        slices = np.rint(self.grid.to_index(points_lps)[..., self.grid.slice_axis]).astype(int)
        return self.steps.take(slices, axis=0, mode="clip") @ self.grid.steps_lps

    def align(self, frames: Array, sign: int = 1) -> Array:
        """Frames on `grid` with their slices in line, or with a `sign` of -1, back where they were acquired."""
        if not self.count:
            return frames
        aligned, axis = frames.copy(), self.grid.slice_axis
        for number in np.flatnonzero(self.steps.any(axis=1)):
            planes = np.moveaxis(aligned, axis + 1, 0)[number]
            steps = sign * np.delete(self.steps[number], axis)
            before, after = np.maximum([steps, -steps], 0)
            padded = np.pad(planes, [(0, 0), *zip(before, after, strict=True)])
            planes[:] = padded[:, after[0] :, after[1] :][:, : planes.shape[1], : planes.shape[2]]
        return aligned
