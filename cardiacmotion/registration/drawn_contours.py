"""The points that a corrected outline asks the surfaces to pass through."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.outline import WALL, Outline, open_slices
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.constraints import ENDOCARDIUM, EPICARDIUM, ContourPoints, farthest_points
from cardiacmotion.registration.correction import MET_MM, Surfaces

POINTS_ON_SURFACE = 300


def contour_points(drawn: Outline, frame: int) -> ContourPoints:
    """`drawn` is of `frame`, with its slices in line.

    Which thick slices are drawn says little about how far the base came down, so only contours within slices count.
    """
    found, walled = ContourPoints.none(), (drawn.labels.voxels == WALL).any()
    for surface in (ENDOCARDIUM, EPICARDIUM)[: 1 + walled]:
        if len(wanted := _contour(drawn, surface, walled)):
            found += ContourPoints.at(frame, surface, wanted[farthest_points(wanted, POINTS_ON_SURFACE)])
    return found


def corrected_points(drawn: Outline, frame: int, ventricle: Ventricle, motion: Motion) -> ContourPoints:
    """Voxels round a contour, so where `drawn` has the voxels that the motion already gives, it asks for no change."""
    grid, outline = ventricle.grid, ventricle.outline
    carried = Outline(Volume(MovingOutline(outline, motion).on_grid(grid, [frame])[0], grid))
    surfaces, points, walled = Surfaces(outline), contour_points(drawn, frame), (drawn.labels.voxels == WALL).any()
    agreed = np.zeros(len(points), bool)
    for surface in np.unique(points.surfaces):
        present, own = KDTree(_contour(carried, surface, walled).reshape(-1, 3)), points.surfaces == surface
        agreed[own] = present.query(points.points_lps[own])[0] < 0.1 * grid.spacing_mm.min()
    for _ in range(4):
        points.points_lps[agreed] -= surfaces.misses(motion, frame, points[agreed])[1]
    return points[~agreed | (length(surfaces.misses(motion, frame, points)[1]) < MET_MM)]


def _contour(outline: Outline, surface: int, walled: bool) -> Array:
    """(n, 3). In a stack, an open end is where the base passes through a slice, and no surface."""
    grid, thick = outline.labels.grid, thick_axes(outline.labels.grid)
    faces = outline.boundary(surface)
    if not thick.any():
        return faces.centres_lps
    faces = faces.select(np.abs(faces.steps_lps @ grid.lps_to_index) @ thick < 0.5)
    if not walled:
        return faces.centres_lps
    return faces.centres_lps[~np.isin(np.rint(grid.to_index(faces.centres_lps) @ thick), open_slices(outline, grid))]
