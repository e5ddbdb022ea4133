"""A few planes through the heart at end-diastole and end-systole, with its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.view import View
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map

PIXELS, PLANE_PIXELS = 144, 320
SHORT_AXES, CUT_PLANES = ("Basal", "Mid", "Apical"), ("Septal to lateral", "Inferior to anterior")
VIEWS = {"2ch": "Two-chamber", "3ch": "Three-chamber", "4ch": "Four-chamber"}


@dataclass(frozen=True, eq=False)
class Snapshots:
    """Images and labels are (2 frames, planes, rows, columns): those that `plane_names` names."""

    frames: tuple[int, int]
    """End-diastole and end-systole, as first found."""
    corners_lps: Array
    """(planes, 3, 3): each plane's first pixel, and the last of its first column and of its first row."""
    images: Array
    labels: Array


def take_snapshots(views: Sequence[View], ventricle: Ventricle, motion: Motion, frames: tuple[int, int]) -> Snapshots:
    """`views` are in line. Acquired long-axis planes take the place of those that are cut from the first view."""
    corners, (first, *planes) = _planes(ventricle, [view.grid for view in views[1:]]), views
    points, own = snapshot_points(corners, first.grid), len(corners) - len(planes)
    images = [snapshot_images(first, points[:own], frames)]
    images += [snapshot_images(plane, at[None], frames) for plane, at in zip(planes, points[own:], strict=True)]
    return Snapshots(
        frames, corners, np.concatenate(images, axis=1), snapshot_labels(frames, corners, ventricle, motion)
    )


def snapshot_images(view: View, points: Array, frames: Sequence[int]) -> Array:
    """(frames, planes, rows, columns), at some of the `snapshot_points`."""
    grid, corners = view.grid, points[:, [0, -1]][:, :, [0, -1]]
    index, inside, box = grid.to_index(points), grid.contains(points), grid.box_around(corners)
    index = (index - [part.start for part in box]).astype(np.float32)

    def sampled(frame: int) -> Array:
        return sample_linear(view.voxels[frame][box], index)

    if not inside.any():
        return np.zeros((len(frames), *inside.shape), np.uint8)
    low, high = np.percentile([sampled(frames[n])[inside] for n in (0, len(frames) // 2)], [1, 99.5]).tolist()
    gain = np.float32(255 / max(high - low, 1e-9)) * inside
    return np.stack(threaded_map(lambda t: np.clip((sampled(t) - low) * gain, 0, 255).astype(np.uint8), frames))


def plane_names(views: Sequence[dict[str, Any]], oriented: bool) -> list[str]:
    """Of the snapshots of a result with these views."""
    acquired = [VIEWS.get(view["name"], "Long axis") for view in views if view["kind"] == "plane"]
    cut = CUT_PLANES if oriented else ["Long axis"] * len(CUT_PLANES)
    return acquired if views[0]["kind"] == "plane" else [*SHORT_AXES, *(acquired or cut)]


def snapshot_labels(frames: tuple[int, int], corners_lps: Array, ventricle: Ventricle, motion: Motion) -> Array:
    points, outline = snapshot_points(corners_lps, ventricle.grid), MovingOutline(ventricle.outline, motion)
    return np.stack(threaded_map(lambda plane: [outline.at(plane, frame) for frame in frames], points), axis=1)


def snapshot_points(corners_lps: Array, grid: Grid) -> Array:
    first, down, right = np.moveaxis(grid.to_index(corners_lps), 1, 0)[:, :, None, None]
    steps = np.linspace(0, 1, PLANE_PIXELS if grid.is_plane else PIXELS)
    index = first + steps[:, None, None] * (down - first) + steps[:, None] * (right - first)
    if (thick := thick_axes(grid)).any():  # show acquired slices, not blends of two
        index[:3, ..., thick] = np.rint(index[:3, ..., thick].mean(axis=(1, 2), keepdims=True))
    return grid.to_lps(index)


def septal_and_anterior(axes: Axes) -> tuple[Array, Array]:
    """Unit vectors in heart coordinates."""
    turn = (axes.septum_rad or 0) / 2
    septal = np.array([np.cos(turn), np.sin(turn), 0])
    return septal, np.cross(septal, [0, 0, 1])


def square_corners(centre: Array, down: Array, right: Array, half_mm: float) -> Array:
    return centre + half_mm * np.stack([-down - right, down - right, right - down])


def _planes(ventricle: Ventricle, acquired: Sequence[Grid]) -> Array:
    """Their corners. Short axes have anterior on top and the septum on the left, like a bull's-eye."""
    axes: Axes = ventricle.axes
    nodes = axes.to_heart(ventricle.mesh.nodes_lps[2])
    (septal, anterior), z = septal_and_anterior(axes), np.array([0, 0, 1])

    def plane(level: float, down: Array, right: Array, half_mm: float) -> Array:
        return square_corners(level * axes.length_mm * z, down, right, half_mm)

    across, along = np.hypot(nodes[..., 0], nodes[..., 1]).max() + 8, 0.55 * axes.length_mm + 14
    if ventricle.grid.is_plane:  # apex up, and seen from the side that the clip is
        right = axes.directions_lps @ np.cross(axes.directions_lps[2], ventricle.grid.steps_lps[0])
        return axes.to_lps(plane(0.5, z, right, max(along, across) + 4)[None])
    short = [plane(level, -anterior, -septal, across) for level in (0.72, 0.48, 0.22)]
    long = [plane(0.45, z, right, max(along, across)) for right in (-septal, anterior)]
    in_planes = []
    for grid in acquired:
        right = unit(axes.directions_lps @ np.cross(axes.directions_lps[2], grid.steps_lps[0]))
        right *= -1 if right @ (anterior / 2 - septal) < 0 else 1
        in_planes.append(grid.flattened(axes.to_lps(plane(0.5, z, right, max(along, across) + 4))))
    return np.stack([*axes.to_lps(np.stack(short)), *(in_planes or axes.to_lps(np.stack(long)))])
