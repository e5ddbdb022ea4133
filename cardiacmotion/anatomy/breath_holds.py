"""Slices that a different breath-hold has moved out of line."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY, Outline
from cardiacmotion.arrays import Array, length
from cardiacmotion.images.grid import Grid, Volume, thick_axes

SMALLEST_MM = 2.0
SMALLEST_AT_ENDS_MM = 5.0
"""The outflow tract and the tip put the end slices' centres off the line in any heart."""


@dataclass(frozen=True, eq=False)
class SliceShifts:
    """The whole voxels (slices, 3) by which each slice of `grid` moves to come into line.

    Wall that passes from one slice to the next would otherwise seem to jump sideways.
    """

    grid: Grid
    steps: Array

    @classmethod
    def none(cls, grid: Grid) -> "SliceShifts":
        return cls(grid, np.zeros((grid.shape[_axis(grid)], 3), int))

    @property
    def count(self) -> int:
        return int(self.steps.any(axis=1).sum())

    def at(self, points_lps: Array) -> Array:
        """(..., 3): the shift in mm of the slice that holds each point."""
        slices = np.rint(self.grid.to_index(points_lps)[..., _axis(self.grid)]).astype(int)
        return self.steps.take(slices, axis=0, mode="clip") @ self.grid.steps_lps

    def align(self, frames: Array, sign: int = 1) -> Array:
        """Frames on `grid` with their slices in line, or with a `sign` of -1, back where they were acquired."""
        if not self.count:
            return frames
        aligned, axis = frames.copy(), _axis(self.grid)
        for number in np.flatnonzero(self.steps.any(axis=1)):
            planes = np.moveaxis(aligned, axis + 1, 0)[number]
            planes[:] = ndimage.shift(planes, [0, *sign * np.delete(self.steps[number], axis)], order=0)
        return aligned

    def align_outline(self, outline: Outline) -> Outline:
        if not self.count:
            return outline
        labels, margin = outline.labels, np.abs(self.steps).max(axis=0)
        grid = Grid(
            tuple((labels.grid.shape + 2 * margin).tolist()), labels.grid.steps_lps, labels.grid.to_lps(-margin)
        )
        points, touching = grid.points_lps(), outline.neighbour_lps
        moved = Volume(labels.at(points - self.at(points)), grid)
        return Outline(moved, None if touching is None else touching + self.at(touching))


def find_slice_shifts(outline: Outline, grid: Grid) -> SliceShifts:
    """From how far each slice's centre lies off a parabola through the others."""
    shifts, axis = SliceShifts.none(grid), _axis(grid)
    if not thick_axes(grid).any() or not np.allclose(outline.labels.grid.steps_lps, grid.steps_lps, atol=0.01):
        return shifts
    cavity, heart = (grid.to_index(p) for p in (outline.points_lps(CAVITY), outline.labels.nonzero_lps()))
    slices = np.intersect1d(np.rint(cavity[:, axis]), np.arange(grid.shape[axis])).astype(int)
    if len(slices) < 6:
        return shifts
    centres = np.array(
        [sum(part[np.rint(part[:, axis]) == k].mean(axis=0) for part in (cavity, heart)) / 2 for k in slices]
    )
    weights = np.ones(len(slices))
    for _ in range(10):
        off = np.vander(slices, 3) @ np.polyfit(slices, centres, 2, w=weights) - centres
        off_mm = length(off @ grid.steps_lps)
        weights = 1 / np.sqrt(1 + np.square(off_mm))
    far = off_mm > np.where((slices == slices[0]) | (slices == slices[-1]), SMALLEST_AT_ENDS_MM, SMALLEST_MM)
    shifts.steps[slices[far]] = np.rint(off[far]) * (np.arange(3) != axis)
    return shifts


def _axis(grid: Grid) -> int:
    return int(grid.spacing_mm.argmax())
