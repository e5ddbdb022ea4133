"""Slices that were skipped while drawing."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.masks import signed_distance
from cardiacmotion.anatomy.outline import numbered
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume

WIDEST_GAP_MM = 36.0
"""Between the drawn slices either side."""


def fill_skipped_slices(drawn: Volume) -> tuple[Volume, int]:
    """The labels with each structure's contour interpolated across such slices, and how many there were."""
    labels, filled = numbered(drawn), 0
    for axis, spacing in enumerate(labels.grid.spacing_mm):
        slices, numbers = np.moveaxis(labels.voxels, axis, 0), range(1, int(labels.voxels.max()) + 1)
        present = np.array([np.bincount(plane.ravel(), minlength=len(numbers) + 1)[1:] > 0 for plane in slices])
        gaps: dict[tuple[int, int], list[int]] = {}
        for number, has in zip(numbers, present.T, strict=True):
            for low, high in pairwise(np.flatnonzero(has).tolist()):
                if high > low + 1 and (high - low) * spacing <= WIDEST_GAP_MM:
                    gaps.setdefault((low, high), []).append(number)
        for (low, high), absent in gaps.items():
            if len(absent) >= min(2, len(numbers)):  # one label alone is a stray stroke, or a wall that is fitted later
                filled += _interpolate(slices[low : high + 1], absent, np.delete(labels.grid.spacing_mm, axis))
    return labels, filled


def _interpolate(slices: Array, numbers: list[int], spacing_mm: Array) -> int:
    """Between the first and the last slice, in place, through the signed distance of what each label encloses."""
    ends = {number: [ndimage.binary_fill_holes(slices[end] == number) for end in (0, -1)] for number in numbers}
    if any(4 * (first & last).sum() < max(first.sum(), last.sum()) for first, last in ends.values()):
        return 0  # an island, and not the same structure
    ways = np.linspace(0, 1, len(slices))[1:-1, None, None]
    for number in sorted(ends, key=lambda number: np.sum(ends[number])):  # the cavity before the wall around it
        first, last = (signed_distance(np.pad(mask, 1), spacing_mm)[1:-1, 1:-1] for mask in ends[number])
        slices[1:-1][(first + ways * (last - first) > 0) & (slices[1:-1] == 0)] = number
    return len(ways)
