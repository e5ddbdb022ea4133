"""The ventricle in bright blood: in a stack's own slices, or in cuts across a volume."""

from collections.abc import Iterator

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array, perpendicular, unit
from cardiacmotion.imaging.grid import USUAL_APEX_LPS, Grid, Volume
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.cuts import RADIUS_PIXELS, Labelled, cut, cut_grid, is_stack
from cardiacmotion.segmentation.finding.beating import end_diastole
from cardiacmotion.segmentation.finding.column import Column
from cardiacmotion.segmentation.finding.ends import ends_of
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.septum import insertions_in_column
from cardiacmotion.segmentation.network import SIDE, STRIDE

SURVEY_SIDES = (144, 224, 80)
"""Pixels across the field of view, as they are tried: for a usual field, a small heart in it, and a tight crop."""
SURVEY_CUTS, SURVEYED = 14, 0.8
"""At the most, and the share of a volume's depth that they span."""
GOLDEN = (1 + 5**0.5) / 2
OTHER_AXES = unit(np.array([np.roll([0, 1, sign * GOLDEN], turn) for sign in (1, -1) for turn in range(3)]))
"""An icosahedron's. Any long axis is within 38 degrees of one."""
CUTS_PER_RADIUS, REACH_RADII = 5, 2.8
"""In a volume: how close the cuts are, and how far they go either way from the ventricle's middle."""
LEAST_SURENESS = 0.85
"""Of the middle rings."""
MOST_SLANT = np.cos(np.radians(35))


def surveys(grid: Grid) -> Iterator[Grid]:
    """Coarse cuts through the whole field, with the likeliest first."""
    axis, middle, extents = grid.slice_axis, grid.corners_lps().mean(axis=0), grid.spacing_mm * grid.shape
    if is_stack(grid):
        slices, step = grid.shape[axis], grid.steps_lps[axis]
        stride, axes = -(-slices // SURVEY_CUTS), _axes(grid.slice_normal, grid.steps_lps[axis - 1])
        for side in SURVEY_SIDES:
            pixel_mm = np.delete(extents, axis).max() / side
            yield cut_grid(middle - (slices - 1) / 2 * step, stride * step, -(-slices // stride), axes, pixel_mm, side)
        return
    for normal in (USUAL_APEX_LPS, *OTHER_AXES):
        step, side = SURVEYED * np.ptp(grid.corners_lps() @ normal) / SURVEY_CUTS * normal, SURVEY_SIDES[0]
        first = middle - (SURVEY_CUTS - 1) / 2 * step
        yield cut_grid(first, step, SURVEY_CUTS, _axes(normal, np.eye(3)[0]), extents.max() / side, side)


def find_in_cuts(view: View, named: int | None, survey: Grid) -> Found:
    image = view.frame(named or 0)
    column = Column.strongest(Labelled.of(image, survey))
    for _ in range(1 if is_stack(view.grid) else 2):  # in a volume, each pass also squares the cuts
        column = _closer(image, column)
    _check_sure(column)
    middle = _middle_cuts(column)
    fullest = end_diastole("bright-blood", len(view), lambda frame: cut(view.frame(frame), middle))
    frame = fullest if named is None else named
    column = _closer(view.frame(frame), column, mirrored=(0, 1))
    _check_sure(column)
    apex, base, notes = ends_of(column, view.frame(frame))
    insertions = insertions_in_column(view.frame(frame), column, apex, base)
    return Found(frame, Landmarks(apex, base, *insertions), notes)


def _axes(normal: Array, first: Array) -> Array:
    down = unit(perpendicular(first + 1e-6 * np.roll(normal, 1) * [1, 2, 3], normal))
    return np.stack([down, np.cross(normal, down)])


def _closer(image: Volume, column: Column, mirrored: tuple[int, ...] = ()) -> Column:
    """From cuts that are centred on a column, and sized and turned by it, so that no file's layout matters."""
    grid, (start, step), radius_mm = image.grid, column.line, column.radius_mm
    if is_stack(grid):
        normal, count = grid.slice_normal, grid.shape[grid.slice_axis]
        if abs(unit(step) @ normal) < MOST_SLANT:
            raise Unsure("the slices do not lie across its long axis", progress=2)
        step = step / (step @ grid.lps_to_index[:, grid.slice_axis])
        first = start - grid.to_index(start)[grid.slice_axis] * step
    else:
        normal, half = unit(step), round(CUTS_PER_RADIUS * REACH_RADII)
        step, count = normal * radius_mm / CUTS_PER_RADIUS, 2 * half + 1
        first = column.at(float(column.rings.mean())) - half * step
    cuts = cut_grid(first, step, count, _axes(normal, column.towards_right), radius_mm / RADIUS_PIXELS)
    labelled = Labelled.of(image, cuts, mirrored)
    labelled.chances[~grid.contains(first + np.outer(np.arange(count), step))] = 0
    return Column.strongest(labelled)


def _check_sure(column: Column) -> None:
    if np.median(column.sureness[column.rings]) < LEAST_SURENESS:
        raise Unsure("nothing in the images looks clearly like one", progress=1)


def _middle_cuts(column: Column) -> Grid:
    """Two about mid level, which stay below the valve as it descends."""
    first, second = np.rint(np.quantile(column.rings, [0.38, 0.62]))
    grid = column.cuts.grid
    axes = unit(grid.steps_lps[1:])
    return cut_grid(
        column.at(first), max(second - first, 1) * column.line[1], 2, axes, column.cuts.pixel_mm, SIDE - STRIDE
    )
