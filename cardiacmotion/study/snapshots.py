"""Planes through the heart, with its contours: all that a result keeps of the images."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion

PIXELS, PLANE_PIXELS = 144, 320
PLANES = ("Basal", "Mid", "Apical", "Septal to lateral", "Inferior to anterior")


@dataclass(frozen=True, eq=False)
class Snapshots:
    """Images and labels are (2 frames, planes, rows, columns): those of `PLANES`, or a 2D clip's own."""

    frames: tuple[int, int]
    """End-diastole and end-systole, as first found."""
    corners_lps: Array
    """(planes, 3, 3): each plane's first pixel, and the last of its first column and of its first row."""
    images: Array
    labels: Array


def take_snapshots(sequence: ImageSequence, ventricle: Ventricle, motion: Motion, frames: tuple[int, int]) -> Snapshots:
    """`sequence` has its slices in line."""
    grid, corners = sequence.grid, _planes(ventricle)
    points = _pixels(corners, grid)
    index, inside = grid.to_index(points), grid.contains(points)
    box = grid.box_around(points)
    values = np.stack([sample_linear(sequence.voxels[t][box], index - [part.start for part in box]) for t in frames])
    low, high = np.percentile(values[:, inside], [1, 99.5])
    images = (np.clip((values - low) / max(high - low, 1e-9), 0, 1) * 255 * inside).astype(np.uint8)
    return Snapshots(frames, corners, images, snapshot_labels(frames, corners, ventricle, motion))


def snapshot_labels(frames: tuple[int, int], corners_lps: Array, ventricle: Ventricle, motion: Motion) -> Array:
    points, outline = _pixels(corners_lps, ventricle.grid), MovingOutline(ventricle.outline, motion)
    return np.stack([outline.at(points, frame) for frame in frames])


def _pixels(corners_lps: Array, grid: Grid) -> Array:
    first, down, right = np.moveaxis(grid.to_index(corners_lps), 1, 0)[:, :, None, None]
    steps = np.linspace(0, 1, PLANE_PIXELS if grid.is_plane else PIXELS)
    index = first + steps[:, None, None] * (down - first) + steps[:, None] * (right - first)
    if (thick := thick_axes(grid)).any():  # show acquired slices, not blends of two
        index[:3, ..., thick] = index[:3, ..., thick].mean(axis=(1, 2), keepdims=True)
        index[..., thick] = np.rint(index[..., thick])
    return grid.to_lps(index)


def _planes(ventricle: Ventricle) -> Array:
    """Their corners. Short axes have anterior on top and the septum on the left, like a bull's-eye."""
    axes: Axes = ventricle.axes
    nodes = axes.to_heart(ventricle.mesh.nodes_lps[2])
    turn = (axes.septum_rad or 0) / 2
    septal, z = np.array([np.cos(turn), np.sin(turn), 0]), np.array([0, 0, 1])
    anterior = np.cross(septal, z)

    def plane(level: float, down: Array, right: Array, half_mm: float) -> Array:
        return level * axes.length_mm * z + half_mm * np.stack([-down - right, down - right, right - down])

    across, along = np.hypot(nodes[..., 0], nodes[..., 1]).max() + 8, 0.55 * axes.length_mm + 14
    if ventricle.grid.is_plane:  # apex up, and seen from the side that the clip is
        right = axes.directions_lps @ np.cross(axes.directions_lps[2], ventricle.grid.steps_lps[0])
        return axes.to_lps(plane(0.5, z, right, max(along, across) + 4)[None])
    short = [plane(level, -anterior, -septal, across) for level in (0.72, 0.48, 0.22)]
    long = [plane(0.45, z, right, max(along, across)) for right in (-septal, anterior)]
    return axes.to_lps(np.stack(short + long))
