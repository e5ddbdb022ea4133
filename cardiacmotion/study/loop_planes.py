"""Chooses the planes that a result keeps as loops, and takes them from the images."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cardiacmotion.anatomy.apical import MERIDIAN_DEGREES
from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import is_short_axis
from cardiacmotion.imaging.view import View
from cardiacmotion.motion.motion import Motion
from cardiacmotion.study.loops import Loop, square_grid
from cardiacmotion.study.snapshots import (
    VIEWS,
    Snapshots,
    plane_names,
    septal_and_anterior,
    snapshot_images,
    snapshot_points,
    square_corners,
)

CUT_LEVELS = (1.15, 1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1, -0.05)
"""Of a volume's short-axis cuts, in cavity lengths from the apex. The ends show what lies past the outline."""
MARGIN_MM = 14.0
"""Around the wall: enough to tell the ventricle from the aorta by its neighbours."""
FARTHEST_SLICE_MM = 80.0
"""From the wall. A cine stack ends within it, and the face in a longer stack lies beyond it."""
OVERSAMPLING = 1.25
"""Pixels to a voxel, so that turning the picture upright costs it little sharpness."""
FEWEST_PIXELS, MOST_PIXELS, MOST_PIXELS_ALONE = 48, 160, 384
PIXEL_BUDGET = 24e6
"""Of a view's loops together, which is 4 to 7 MB. Only beats of a hundred frames or more are made coarser to fit it."""


class Plane(NamedTuple):
    name: str
    corners_lps: Array
    excluded: bool = False


def take_loops(views: Sequence[View], ventricle: Ventricle, motion: Motion, kept: Snapshots) -> tuple[Loop, ...]:
    """`views` are in line, at an adult's size, and without burnt-in text. Acquired planes are framed as `kept` are."""
    first, axes = views[0], ventricle.axes
    names = plane_names([view.description for view in views], axes.oriented)
    framed = [Plane(*plane) for plane in zip(names, kept.corners_lps, strict=True)]
    if first.kind == "plane":
        return tuple(_loops(first, framed, MOST_PIXELS_ALONE))
    wall_lps = motion.move(ventricle.mesh.nodes_lps[2], kept.frames[0]).reshape(-1, 3)
    loops = _loops(first, _slices(first, axes, wall_lps) if first.kind == "stack" else _short_cuts(axes, wall_lps))
    for view, plane in zip(views[1:], framed[3:], strict=False):
        loops += _loops(view, [plane])
    if len(views) == 1:  # cuts through thick slices show little but where the outline ends, for which two are enough
        loops += _loops(first, _long_cuts(axes, wall_lps)[: 2 if first.kind == "stack" else None])
    return tuple(loops)


def loops_of_snapshots(
    kept: Snapshots, views: Sequence[dict[str, Any]], ventricle: Ventricle, magnification: float
) -> tuple[Loop, ...]:
    """For a result from before format 6, at its true size."""
    points = snapshot_points(kept.corners_lps * magnification, ventricle.grid.scaled(magnification))
    names, corners = plane_names(views, ventricle.axes.oriented), points[:, [0, -1, 0], [0, 0, -1]] / magnification
    planes = zip(names, corners, kept.images.swapaxes(0, 1), strict=True)
    return tuple(Loop.of(name, at, kept.frames, images) for name, at, images in planes)


def usual_cuts(axes: Axes) -> list[Plane]:
    """A short axis at mid level and the three apical views, of a heart that is known only by its axes."""
    around = axes.to_lps(axes.length_mm * np.array([[0.4, 0.4, -0.1], [-0.4, -0.4, 1.1]]))
    return [_short_cuts(axes, around)[CUT_LEVELS.index(0.55)], *_long_cuts(axes, around)]


def _loops(view: View, planes: Sequence[Plane], most_pixels: int = MOST_PIXELS) -> list[Loop]:
    """They share one window of greys. Their size is whole JPEG blocks, so that no frame bleeds into the next."""
    side_mm = length(planes[0].corners_lps[1] - planes[0].corners_lps[0])
    voxel_mm = view.grid.spacing_mm[int(view.grid.is_plane) :].min()
    pixels = min(OVERSAMPLING * side_mm / voxel_mm, most_pixels, np.sqrt(PIXEL_BUDGET / len(view) / len(planes)))
    pixels, frames = 8 * round(max(pixels, FEWEST_PIXELS) / 8), range(len(view))
    points = np.concatenate([square_grid(plane.corners_lps, pixels).points_lps() for plane in planes])
    images = snapshot_images(view, points, frames).swapaxes(0, 1)
    return [Loop.of(name, at, frames, own, excluded) for (name, at, excluded), own in zip(planes, images, strict=True)]


def _slices(stack: View, axes: Axes, wall_lps: Array) -> list[Plane]:
    """From the base to the apex, and turned like a bull's-eye where the septum is known."""
    grid, axis, normal = stack.grid, stack.grid.slice_axis, stack.grid.slice_normal
    down, right = np.delete(grid.steps_lps, axis, axis=0)
    if axes.oriented and is_short_axis(grid, axes.directions_lps[2]):
        right, down = -np.stack(septal_and_anterior(axes)) @ axes.directions_lps
    down = unit(perpendicular(down, normal))
    right = unit(perpendicular(perpendicular(right, normal), down))
    square = _around(wall_lps, down, right)
    heights = grid.to_lps(np.outer(np.arange(grid.shape[axis]), np.eye(3)[axis])) @ normal
    planes = [
        Plane(f"Slice {number}", square + (height - square[0] @ normal) * normal, number in stack.excluded)
        for number, height in enumerate(heights)
        if np.abs(wall_lps @ normal - height).min() < FARTHEST_SLICE_MM
    ]
    return planes[::-1] if normal @ axes.directions_lps[2] > 0 else planes


def _short_cuts(axes: Axes, wall_lps: Array) -> list[Plane]:
    septal, anterior = septal_and_anterior(axes)
    square = _around(axes.to_heart(wall_lps), -anterior, -septal) * [1, 1, 0]
    return [
        Plane(f"Cut {number}", axes.to_lps(square + [0, 0, level * axes.length_mm]))
        for number, level in enumerate(CUT_LEVELS, 1)
    ]


def _long_cuts(axes: Axes, wall_lps: Array) -> list[Plane]:
    """Through the axis, as echo's apical views lie and are shown."""
    wall, up = axes.to_heart(wall_lps), np.array([0, 0, 1])
    half_mm = max(np.ptp(wall[:, 2]) / 2, length(wall[:, :2]).max()) + MARGIN_MM
    centre, planes = up * (wall[:, 2].min() + wall[:, 2].max()) / 2, []
    for number, (view, degrees) in enumerate(MERIDIAN_DEGREES.items(), 1):
        turn = np.radians(degrees - 60) + (axes.septum_rad or 0) / 2  # the usual septum's middle is at 60 degrees
        corners = square_corners(centre, up, -np.array([np.cos(turn), np.sin(turn), 0]), half_mm)
        planes.append(Plane(f"{VIEWS[view]} cut" if axes.oriented else f"Long-axis cut {number}", axes.to_lps(corners)))
    return planes


def _around(points: Array, down: Array, right: Array) -> Array:
    """The corners of a square that holds the points, as seen across both directions."""
    sides = np.stack([down, right])
    seen = points @ sides.T
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    return square_corners(middle @ sides, down, right, np.ptp(seen, axis=0).max() / 2 + MARGIN_MM)
