"""Slices that a different breath-hold has moved out of line."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, Outline, open_slices
from cardiacmotion.arrays import length
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.imaging.shifts import SliceShifts

FEWEST_SLICES, WIDEST_SPACING_MM = 6, 13.0
"""With fewer slices, or farther apart, a shift cannot be told from the ventricle's own shape."""
SMALLEST_MM = 2.0
SMALLEST_AT_ENDS_MM = 5.0
"""The outflow tract and the tip put the end slices' centres off the line in any heart."""


def find_slice_shifts(outline: Outline, grid: Grid) -> SliceShifts:
    """From how far each slice's centre lies off a parabola through the others."""
    shifts, axis = SliceShifts.none(grid), grid.slice_axis
    if not thick_axes(grid).any():
        return shifts
    cavity, heart = (grid.to_index(p) for p in (outline.points_lps(CAVITY), outline.labels.nonzero_lps()))
    slices = np.intersect1d(np.rint(cavity[:, axis]), np.arange(grid.shape[axis])).astype(int)
    slices = np.setdiff1d(slices, open_slices(outline, grid))  # the centre of part of a ring is not the slice's
    if len(slices) < FEWEST_SLICES or grid.spacing_mm[axis] > WIDEST_SPACING_MM:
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


def align_outline(outline: Outline, shifts: SliceShifts) -> Outline:
    if not shifts.count:
        return outline
    own_steps = shifts.steps @ shifts.grid.steps_lps @ outline.labels.grid.lps_to_index
    grid = outline.labels.grid.padded(np.ceil(np.abs(own_steps).max(axis=0) - 0.01).astype(int))
    points, touching = grid.points_lps(), outline.neighbour_lps
    moved = Volume(outline.labels.at(points - shifts.at(points)), grid)
    return replace(outline, labels=moved, neighbour_lps=None if touching is None else touching + shifts.at(touching))


def align_landmarks(landmarks: Landmarks, shifts: SliceShifts) -> Landmarks:
    """Each moves with the slice that it lies in."""
    return Landmarks(*(point + shifts.at(point) for point in landmarks.named().values()))
