"""Extends the wall's motion over one plane."""

import numpy as np

from cardiacmotion.arrays import perpendicular
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion, quantise
from cardiacmotion.registration.basis import WallMotion, displace
from cardiacmotion.registration.extension import MARGIN_MM, SKIN_MM, motion_grid, polyharmonic_spline
from cardiacmotion.registration.sampling import WallLines


def extend_in_plane(fitted: WallMotion, reference: int) -> Motion:
    """A plane shows no motion through itself, and nothing of the wall off it, so neither is kept.

    The wall's own field holds in and around it. The cavity is a membrane between the walls.
    """
    wall = fitted.basis.wall
    grid, plane = motion_grid(wall), wall.outline.labels.grid
    nodes = plane.flattened(grid.points_lps()[0].reshape(-1, 3))
    projections, normals, heights = wall.ellipsoid.project(wall.axes.to_heart(nodes))
    inner, thickness = wall.heights(projections)
    hollow, held = heights < inner - SKIN_MM, np.minimum(heights, inner + thickness + SKIN_MM)
    shifts = displace(fitted.coefficients, fitted.basis.above(projections, normals, held))
    lining = WallLines.in_view(wall, plane, 3 * wall.size, MARGIN_MM).points_lps(np.array(-SKIN_MM))[:, 0]
    membrane = polyharmonic_spline(grid.to_index(lining)[:, 1:], displace(fitted.coefficients, fitted.basis(lining)))
    shifts[..., hollow] = membrane(grid.to_index(nodes[hollow])[:, 1:])
    within = quantise(perpendicular(shifts.swapaxes(1, 2), plane.steps_lps[0]).swapaxes(1, 2))
    return unfold(Motion(grid, within.reshape(-1, 3, 1, *grid.shape[1:]).repeat(2, axis=2), reference))
