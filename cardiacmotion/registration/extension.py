"""Extends the wall's motion over the cavity and the surroundings."""

import numpy as np
from scipy.interpolate import RBFInterpolator

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, perpendicular
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallMotion
from cardiacmotion.registration.sampling import WallLines

SPACING_MM, STACK_SPACING_MM, PLANE_SPACING_MM = 2.0, 2.5, 1.5
MARGIN_MM = 10.0
NODES_AT_ONCE = 3000
SKIN_MM = 1.5
"""The wall's own field holds this far beyond its surfaces, so that the grid's cells do not blur its strain."""


def motion_grid(wall: Wall) -> Grid:
    """A grid along the heart's axes, so that the motion does not depend on how the file was laid out."""
    if wall.outline.labels.grid.is_plane:
        return _slab(wall)
    ends = wall.points_lps(*wall.ellipsoid.scatter(500), np.array(1.0))
    points = wall.axes.to_heart(np.concatenate([wall.outline.labels.nonzero_lps(), ends]))
    spacing = (STACK_SPACING_MM if thick_axes(wall.outline.labels.grid).any() else SPACING_MM) * min(wall.size, 1.25)
    low, high = np.floor((points.min(0) - MARGIN_MM) / spacing), np.ceil((points.max(0) + MARGIN_MM) / spacing)
    shape = tuple(int(n) for n in (high - low + 1)[::-1])
    return Grid(shape, spacing * wall.axes.directions_lps[::-1], wall.axes.to_lps(low * spacing))


def extend(fitted: WallMotion, grid: Grid) -> Array:
    """The displacements (frames, 3, k, j, i) on the wall's `motion_grid`. They are linear in the coefficients."""
    return (_in_plane if fitted.basis.wall.outline.labels.grid.is_plane else _in_space)(fitted, grid)


def _in_space(fitted: WallMotion, grid: Grid) -> Array:
    """Outside the wall, space follows the nearest wall. The cavity is a membrane across its lining and its open end."""
    basis, wall = fitted.basis, fitted.basis.wall
    coefficients = fitted.coefficients.reshape(-1, len(basis)).T.astype(np.float32)
    projections, normals = wall.ellipsoid.scatter(400)
    projections, normals = (
        np.concatenate([projections, projections[-30:] + [0, 0, 3 * SKIN_MM]]),
        np.concatenate([normals, normals[-30:]]),
    )
    inner, thickness = wall.heights(projections)
    heights = np.stack([inner - SKIN_MM, inner + thickness / 4])
    shells = projections + heights[..., None] * normals
    known = basis.above(projections, normals, heights) @ coefficients
    membrane = _membrane(shells[0], known[0])
    gradients = np.linalg.lstsq(np.column_stack([shells[1], np.ones(len(projections))]), known[1])[0][:3].astype("f4")

    def at(points: Array) -> Array:
        held = np.minimum(points, [np.inf, np.inf, wall.ellipsoid.base_mm + 2 * SKIN_MM])
        projections, normals, heights = wall.ellipsoid.project(held)
        inner, thickness = wall.heights(projections)
        hollow = heights < inner - SKIN_MM
        heights = np.minimum(heights, inner + thickness + SKIN_MM)
        shifts = (points - projections - heights[:, None] * normals).astype(np.float32) @ gradients
        shifts[~hollow] += basis.above(projections[~hollow], normals[~hollow], heights[~hollow]) @ coefficients
        shifts[hollow] += membrane(held[hollow])
        return shifts.T

    nodes = wall.axes.to_heart(grid.points_lps().reshape(-1, 3))
    shifts = np.empty((coefficients.shape[1], len(nodes)), np.float32)
    parts = (slice(first, first + NODES_AT_ONCE) for first in range(0, len(nodes), NODES_AT_ONCE))
    threaded_map(lambda part: np.copyto(shifts[:, part], at(nodes[part])), parts)
    return shifts.reshape(-1, 3, *grid.shape)


def _in_plane(fitted: WallMotion, grid: Grid) -> Array:
    """A plane shows no motion through itself, and nothing of the wall off it, so neither is kept.

    The wall's own field holds in and around it. The cavity is a membrane between the walls.
    """
    basis, wall = fitted.basis, fitted.basis.wall
    coefficients, plane = fitted.coefficients.reshape(-1, len(basis)).T, wall.outline.labels.grid
    nodes = plane.flattened(grid.points_lps()[0].reshape(-1, 3))
    projections, normals, heights = wall.ellipsoid.project(wall.axes.to_heart(nodes))
    inner, thickness = wall.heights(projections)
    hollow, held = heights < inner - SKIN_MM, np.minimum(heights, inner + thickness + SKIN_MM)
    shifts = basis.above(projections, normals, held) @ coefficients
    lining = WallLines.in_view(wall, plane, 3 * wall.size, MARGIN_MM).points_lps(np.array(-SKIN_MM))[:, 0]
    membrane = _membrane(grid.to_index(lining)[:, 1:], basis(lining) @ coefficients)
    shifts[hollow] = membrane(grid.to_index(nodes[hollow])[:, 1:])
    within = perpendicular(shifts.reshape(len(nodes), -1, 3), plane.steps_lps[0]).astype(np.float32)
    return np.moveaxis(within, 0, -1).reshape(-1, 3, 1, *grid.shape[1:]).repeat(2, axis=2)


def _slab(wall: Wall) -> Grid:
    """Two planes of nodes, either side of the outline's."""
    plane, z = wall.outline.labels.grid, wall.axes.directions_lps[2]
    directions = np.stack([plane.steps_lps[0], z, np.cross(plane.steps_lps[0], z)])
    spacing = PLANE_SPACING_MM * min(wall.size, 1.25)
    points = (wall.outline.labels.nonzero_lps() - wall.axes.apex_lps) @ directions[1:].T
    reach = np.ceil((np.abs(points).max(axis=0) + MARGIN_MM) / spacing)
    low = np.array([-0.5, np.floor((points[:, 0].min() - MARGIN_MM) / spacing), -reach[1]])
    shape = (2, *(reach - low[1:] + 1).astype(int).tolist())
    return Grid(shape, spacing * directions, wall.axes.apex_lps + spacing * low @ directions)


def _membrane(points: Array, values: Array) -> RBFInterpolator:
    """The polyharmonic spline through values (points, any)."""
    return RBFInterpolator(points, values, kernel="linear", degree=1)
