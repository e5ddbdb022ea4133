"""Takes labels on thick slices into an outline that knows more than such labels can show."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.masks import InterpolatedMask, signed_distance
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.correction import ROOM_MM

STILL = Motion(Grid((2, 2, 2), np.eye(3), np.zeros(3)), np.zeros((1, 3, 2, 2, 2), np.float32), 0)


def on_grid(outline: Outline, grid: Grid) -> Array:
    """Its labels, as a result has them on the outlined frame."""
    return MovingOutline(outline, STILL).on_grid(grid)[0]


def edited(ventricle: Ventricle, new: Outline) -> Outline:
    """Its outline, changed to `new`, whose slices are in line."""
    old = ventricle.outline
    if thick_axes(new.labels.grid).any() > thick_axes(old.labels.grid).any():
        return _moved_alike(old, new, ventricle.grid)
    return new if old.cut_lps is None else _cut_alike(old, new, *old.cut_lps)


def _moved_alike(fine: Outline, new: Outline, slices: Grid) -> Outline:
    """Each surface of a `fine` outline moves by as much as its contours have on the slices either side:

        d' = d + (the new contours' d - the old contours' d)

    d is the signed distance to a surface, across the long axis. A slice that only one of them has moves nothing.
    """
    grid = _with_room(fine)
    slices = slices.crop(slices.box_around(grid.corners_lps()))
    points, others = grid.points_lps(), tuple(axis for axis in range(3) if axis != slices.slice_axis)
    index = slices.to_index(points)
    shown, given = (
        Outline(Volume(voxels, slices)) for voxels in (on_grid(fine, slices), new.labels.at(slices.points_lps()))
    )
    inside = []
    for own, before, after in zip(
        Outline(Volume(fine.labels.at(points), grid)).masks, shown.masks, given.masks, strict=True
    ):
        after = np.where(before.any(others, keepdims=True) & after.any(others, keepdims=True), after, before)
        earlier, later = (InterpolatedMask(Volume(mask, slices)).distance(index) for mask in (before, after))
        distances = np.full(grid.shape, -np.inf)
        for level in np.flatnonzero(own.any(axis=(1, 2))):  # such an outline's grid has the long axis first
            distances[level] = signed_distance(own[level], grid.spacing_mm[1:])
        inside.append(distances + later - earlier > 0)
    cavity, heart = inside
    return replace(fine, labels=Volume(np.where(cavity, CAVITY, WALL * heart).astype(np.uint8), grid))


def _cut_alike(old: Outline, new: Outline, point: Array, normal: Array) -> Outline:
    """Labels cannot show that the base cuts a slice. If they end on the slice that they did, it still does."""
    top_mm, spacing = ((new.labels.nonzero_lps() - point) @ normal).max(), old.labels.grid.spacing_mm.max()
    if not -spacing - 1e-3 < top_mm < 1e-3:
        return new
    points = (grid := _with_room(old)).points_lps()
    voxels = np.where((points - point) @ normal > top_mm + spacing / 2, old.labels.at(points), new.labels.at(points))
    return replace(old, labels=Volume(voxels, grid))


def _with_room(outline: Outline) -> Grid:
    grid = outline.labels.grid
    return grid.padded(np.ceil(ROOM_MM / grid.spacing_mm).astype(int))
