"""The first outline of a whole cine exam: the slices give its middle, and the long-axis planes its tip and its base."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.axes import Axes, axes_from_landmarks
from cardiacmotion.anatomy.boundary import VoxelBoundary, boundary_between
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.anatomy.wall import Wall, ellipsoid_within, fit_wall, wall_through
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.segmentation.first_outline import outline_from_landmarks
from cardiacmotion.segmentation.meridians import SPACING_MM, find_meridians, wall_ends

PASSES, SETTLED_MM = 3, 2.5
"""It is drawn again from the ends that were found, until neither moves by more than this."""
VOXEL_MM = 1.25
CLEAR_OF_VALVE_MM = 4.0
"""A slice counts where it lies this far below the end of the wall, since it is a slab."""
STRIP_MM = 25.0
"""The width of wall that a plane's contour stands for: a sixth of the girth."""
THICKEST_RATIO = 1.3
"""A plane's wall that seems thicker than this, against the slices', has lung or liver behind it."""
TILT_PRIOR_MM = 12.0
"""Keeps the valve plane square to the long axis in a direction that no view shows."""


def outline_from_views(
    images: Sequence[Volume], wall: Wall, landmarks: Landmarks, modality: Modality, excluded: tuple[int, ...]
) -> tuple[Outline, Landmarks]:
    """`images` are the stack and then the planes, all in line, and `wall` is from the stack alone.

    Gives the outline on a fine grid, which ends at the valve plane, and the landmarks with the ends that were found.
    """
    stack, *planes = images
    slices = wall.outline
    for left in range(PASSES)[::-1]:
        wall, rim_lps = _through_all(wall, slices, planes)
        before, landmarks = landmarks, replace(landmarks, apex=_tip(wall), base=_valve_centre(wall, rim_lps))
        outline = _drawn(wall, rim_lps)
        moves = np.stack([landmarks.apex - before.apex, landmarks.base - before.base]) @ wall.axes.directions_lps[2]
        if not left or np.abs(moves).max() < SETTLED_MM:
            break
        with suppress(InputError):  # a slice that the new ends take in may show no wall
            slices = outline_from_landmarks(stack, landmarks, modality, excluded)
        wall = fit_wall(outline, axes_from_landmarks(landmarks))
    return outline, landmarks


def _through_all(wall: Wall, slices: Outline, planes: Sequence[Volume]) -> tuple[Wall, Array]:
    """The wall through the slices' and the planes' contours, and where each of the planes' walls ends (n, 3)."""
    axes, grid = wall.axes, slices.labels.grid
    meridians = [meridian for plane in planes for meridian in find_meridians(wall, plane)]
    ends = wall_ends(wall, meridians)
    rim_lps = np.array([meridian.endocardium_lps[end] for meridian, end in zip(meridians, ends, strict=True)])
    surfaces = []
    for pair in ((CAVITY, WALL), (WALL, 0)):
        faces = boundary_between(slices.labels, *pair)
        within = faces.within_slices(grid)
        points = axes.to_heart(faces.centres_lps)
        surfaces.append(faces.select(within & (points[:, 2] < _rim_mm(axes, rim_lps, points) - CLEAR_OF_VALVE_MM)))
    sliced = axes.to_heart(surfaces[0].centres_lps)
    for meridian, end in zip(meridians, ends, strict=True):
        points, outwards = meridian.endocardium_lps[: end + 1], meridian.outwards_lps[: end + 1]
        local = axes.to_heart(points)
        areas = np.full(len(points), SPACING_MM * STRIP_MM * wall.size**2)
        thickness = meridian.thickness_mm[: end + 1]
        seen = thickness < THICKEST_RATIO * wall.heights(wall.ellipsoid.project(local)[0])[1]
        surfaces[0] += VoxelBoundary(points, outwards, areas)
        surfaces[1] += VoxelBoundary(points + thickness[:, None] * outwards, outwards, areas).select(seen)
    inner = axes.to_heart(surfaces[0].centres_lps)
    top_mm = axes.to_heart(rim_lps)[:, 2].mean()
    ellipsoid = ellipsoid_within(sliced, surfaces[1], top_mm, top_mm - inner[:, 2].min())
    return wall_through(surfaces[0], surfaces[1], axes, ellipsoid, slices), rim_lps


def _valve_plane(axes: Axes, rim_lps: Array) -> Array:
    """(a, b, c) of z = a x + b y + c, in heart coordinates."""
    rim = axes.to_heart(rim_lps)
    rows = np.vstack([np.column_stack([rim[:, :2], np.ones(len(rim))]), TILT_PRIOR_MM * np.eye(2, 3)])
    return np.linalg.lstsq(rows, np.append(rim[:, 2], [0, 0]))[0]


def _rim_mm(axes: Axes, rim_lps: Array, points: Array) -> Array:
    """The level at which the wall ends, beside each point in heart coordinates. It dips under the outflow tract."""
    rim = axes.to_heart(rim_lps)
    angles, known = (np.arctan2(part[..., 1], part[..., 0]) for part in (points, rim))
    return np.interp(angles, known, rim[:, 2], period=2 * np.pi)


def _tip(wall: Wall) -> Array:
    cap = wall.points_lps(*wall.ellipsoid.scatter(3000), np.array(0.0))
    levels = wall.axes.to_heart(cap)[:, 2]
    return np.average(cap, axis=0, weights=np.exp(levels.min() - levels))


def _valve_centre(wall: Wall, rim_lps: Array) -> Array:
    around = wall.ellipsoid.place(np.array(wall.ellipsoid.meridian_mm), np.linspace(0, 2 * np.pi, 24, endpoint=False))
    x, y, _ = wall.axes.to_heart(wall.points_lps(*around, np.array(0.0))).mean(axis=0)
    return wall.axes.to_lps(np.array([x, y, _valve_plane(wall.axes, rim_lps) @ [x, y, 1]]))


def _drawn(wall: Wall, rim_lps: Array) -> Outline:
    """The cavity ends at the valve plane. The wall ends there too, or lower where the planes show that it does."""
    axes, step = wall.axes, VOXEL_MM * min(wall.size, 1.25)
    outside = axes.to_heart(wall.points_lps(*wall.ellipsoid.scatter(500), np.array(1.0)))
    low, high = np.floor(outside.min(axis=0) / step) - 2, np.ceil(outside.max(axis=0) / step) + [2, 2, 12]
    grid = Grid(
        tuple((high - low).astype(int)[::-1].tolist()), step * axes.directions_lps[::-1], axes.to_lps(low * step)
    )
    points = axes.to_heart(grid.points_lps())
    depths_mm, thickness = wall.depths_mm(points)
    below = points[..., 2] < points[..., :2] @ (plane := _valve_plane(axes, rim_lps))[:2] + plane[2]
    muscle = (depths_mm < thickness) & (points[..., 2] < _rim_mm(axes, rim_lps, points) + CLEAR_OF_VALVE_MM / 2)
    return Outline(Volume((np.where(depths_mm < 0, CAVITY, WALL * muscle) * below).astype(np.uint8), grid))
