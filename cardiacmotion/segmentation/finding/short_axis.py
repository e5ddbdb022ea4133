"""The ventricle in bright blood: in a stack's own slices, or in cuts across a volume."""

from collections.abc import Iterator

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import USUAL_APEX_LPS, Grid, Volume, sparse_axes
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.cuts import RADIUS_PIXELS, Labelled, cut, cut_grid
from cardiacmotion.segmentation.finding.beating import end_diastole
from cardiacmotion.segmentation.finding.column import Column
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.septum import insertions_in_column
from cardiacmotion.segmentation.network import CAVITY, SIDE, label_planes

SURVEY_SIDES = (144, 224, 80)
"""Pixels across the field of view, as they are tried: for a usual field, a small heart in it, and a tight crop."""
SURVEY_CUTS = 14
GOLDEN = (1 + 5**0.5) / 2
OTHER_AXES = unit(np.array([np.roll([0, 1, sign * GOLDEN], turn) for sign in (1, -1) for turn in range(3)]))
"""An icosahedron's. Any long axis is within 38 degrees of one."""
CUTS_PER_RADIUS, REACH_RADII = 5, 2.8
"""In a volume: how close the cuts are, and how far they go either way from the ventricle's middle."""
LEAST_SURENESS = 0.85
"""Of the middle rings."""
WIDEST_TIP, SHORTEST, LONGEST = 0.6, 0.7, 2.4
"""The last ring's area over the largest, and the cavity's length over the epicardium's width."""
MOST_SLANT = np.cos(np.radians(35))
ENDS_AT_BASE = "No slice shows the atrium, so the base is taken to be at the stack's end. If it is not, EDV is too low."


def surveys(grid: Grid) -> Iterator[Grid]:
    """Coarse cuts through the whole field, with the likeliest first."""
    stack = sparse_axes(grid).any()
    normals = [unit(grid.lps_to_index[:, grid.slice_axis])] if stack else [USUAL_APEX_LPS, *OTHER_AXES]
    middle = grid.corners_lps().mean(axis=0)
    extents = np.array(grid.shape) * grid.spacing_mm
    field_mm = np.delete(extents, grid.slice_axis).max() if stack else extents.max()
    for side in SURVEY_SIDES if stack else SURVEY_SIDES[:1]:
        for normal in normals:
            slices = grid.shape[grid.slice_axis]
            stride = -(-slices // SURVEY_CUTS)
            step, count = (stride * grid.steps_lps[grid.slice_axis], -(-slices // stride))
            first = middle - (slices - 1) / 2 * grid.steps_lps[grid.slice_axis]
            if not stack:
                step, count = 0.8 * np.ptp(grid.corners_lps() @ normal) / SURVEY_CUTS * normal, SURVEY_CUTS
                first = middle - (count - 1) / 2 * step
            yield cut_grid(
                first, step, count, _axes(normal, grid.steps_lps[grid.slice_axis - 1]), field_mm / side, side
            )


def find_in_cuts(view: View, named: int | None, survey: Grid) -> Found:
    image = view.frame(named or 0)
    column = Column.strongest(Labelled.of("bright-blood", image, survey))
    for _ in range(1 if sparse_axes(view.grid).any() else 2):  # in a volume, each pass also squares the cuts
        column = _closer(image, column)
    _check_sure(column)
    fullest = end_diastole(len(view), lambda frames: _areas(view, column, frames))
    frame = fullest if named is None else named
    column = _closer(view.frame(frame), column, mirrored=(0, 1))
    _check_sure(column)
    apex, base, notes = _ends(column)
    insertions = insertions_in_column(view.frame(frame), column, apex, base)
    return Found(frame, Landmarks(apex, base, *insertions), notes)


def _axes(normal: Array, first: Array) -> Array:
    down = unit(perpendicular(first + 1e-6 * np.roll(normal, 1) * [1, 2, 3], normal))
    return np.stack([down, np.cross(normal, down)])


def _closer(image: Volume, column: Column, mirrored: tuple[int, ...] = ()) -> Column:
    """From cuts that are centred on a column, and sized and turned by it, so that no file's layout matters."""
    grid, (start, step), radius_mm = image.grid, column.line, column.radius_mm
    if sparse_axes(grid).any():
        normal, count = unit(grid.lps_to_index[:, grid.slice_axis]), grid.shape[grid.slice_axis]
        if abs(unit(step) @ normal) < MOST_SLANT:
            raise Unsure("the slices do not lie across its long axis", progress=2)
        step = step / (step @ grid.lps_to_index[:, grid.slice_axis])
        first = start - grid.to_index(start)[grid.slice_axis] * step
    else:
        normal, half = unit(step), round(CUTS_PER_RADIUS * REACH_RADII)
        step, count = normal * radius_mm / CUTS_PER_RADIUS, 2 * half + 1
        first = column.at(float(column.rings.mean())) - half * step
    cuts = cut_grid(first, step, count, _axes(normal, column.towards_right), radius_mm / RADIUS_PIXELS)
    labelled = Labelled.of("bright-blood", image, cuts, mirrored)
    labelled.chances[~grid.contains(first + np.outer(np.arange(count), step))] = 0
    return Column.strongest(labelled)


def _check_sure(column: Column) -> None:
    if np.median(column.sureness[column.rings]) < LEAST_SURENESS:
        raise Unsure("nothing in the images looks clearly like one", progress=1)


def _areas(view: View, column: Column, frames: Array) -> Array:
    """Of the cavity in two cuts about mid level, which stay below the valve as it descends."""
    numbers = np.unique(np.rint(np.quantile(column.rings, 0.5 + column.upwards * np.array([-0.12, 0.12]))).astype(int))
    areas = np.zeros(len(frames))
    for number in numbers:
        grid = column.cuts.grid.crop((slice(number, number + 1), *[slice(8, SIDE - 8)] * 2))
        images = np.concatenate([cut(view.frame(frame), grid, not sparse_axes(view.grid).any()) for frame in frames])
        areas += label_planes("bright-blood", images)[..., CAVITY].sum(axis=(1, 2))
    return areas


def _ends(column: Column) -> tuple[Array, Array, tuple[str, ...]]:
    """The cavity's tip and the valve's centre."""
    up, areas, last = column.upwards, column.areas_mm2, len(column.cavity) - 1
    low, *inner, top = column.rings[::up]
    if areas[low] > WIDEST_TIP * areas.max():
        raise Unsure("what looks like one does not narrow to a tip, so the slices may stop short of it", progress=4)
    # Near the tip the area falls in proportion to the distance left.
    beyond = np.clip(areas[low] / max(areas[low + up] - areas[low], 1e-6), 0.4, 0.9) if 0 < low < last else 0.5
    shares = [column.basal_share(number) for number in (*inner[len(inner) // 2 :], top, top + up)]
    counted = np.minimum.accumulate(shares).sum()
    apex, base = column.at(low - up * beyond), column.at(inner[len(inner) // 2] + up * (counted - 0.5))
    if not SHORTEST < length(base - apex) / (2 * column.radius_mm) < LONGEST:
        raise Unsure("what looks like one is too short or too long for its width", progress=4)
    return apex, base, (ENDS_AT_BASE,) * bool(top in (0, last) and shares[-2] == 1)
