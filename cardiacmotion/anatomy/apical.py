"""The ventricle in one apical plane. Its wall is the outline turned about the long axis."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from cardiacmotion.anatomy.axes import Axes, check_landmarks
from cardiacmotion.anatomy.boundary import boundary_between
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.anatomy.wall import Wall, ellipsoid_within, wall_through
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid

MERIDIAN_DEGREES = {"4ch": 90.0, "2ch": 150.0, "3ch": 210.0}
"""From the anterior insertion to the wall on the left of each view's usual display, which the next names."""
LEFT_WALLS = {"4ch": "septum", "2ch": "inferior wall", "3ch": "inferolateral wall"}
NARROWEST_VALVE = 0.25
"""Of the cavity's width."""
TIP_MM = 2.0
"""The apex is the middle of this much of the cavity's far end."""
BASAL_CUT_MM = 3.0
"""Wall within this of the valve's line ends in a cut, and not in epicardium."""
STRIP_MM = 10.0
"""The width of wall that a contour stands for."""


def mitral_hinges(outline: Outline) -> Array:
    """(2, 3): the ends of the cavity's opening. Where a sector cuts the wall off too, it is the one across the axis."""
    labels, points = outline.labels, outline.points_lps(CAVITY)
    variances, directions = np.linalg.eigh(np.cov(points.T))
    opening = boundary_between(labels, CAVITY, 0)
    inside = opening.centres_lps - opening.steps_lps / 2
    pieces = labels.grid.nearest(ndimage.label(labels.grid.voxels_at(inside), np.ones((3, 3, 3)))[0], inside)
    widths = np.abs(np.bincount(pieces, opening.areas_mm2 * (opening.normals @ directions[:, 2]), 1))
    if widths.max() < NARROWEST_VALVE * 4 * np.sqrt(variances[1]):  # an ellipse is four deviations wide
        raise InputError("the outline's wall is closed; in an apical view it must be open at the mitral valve")
    valve = opening.centres_lps[pieces == widths.argmax()]
    return valve[list(np.unravel_index(cdist(valve, valve).argmax(), (len(valve),) * 2))]


def long_axis(outline: Outline, landmarks: Landmarks | None) -> tuple[Array, Array]:
    """The apex and the base: the landmarks, or the middle of the valve and the cavity's farthest point from it."""
    base, cavity = mitral_hinges(outline).mean(axis=0), outline.points_lps(CAVITY)
    reach = length(cavity - base)
    apex = base + reach.max() * unit(cavity[reach > reach.max() - TIP_MM].mean(axis=0) - base)
    if landmarks is None:
        return apex, base
    marks = Landmarks(*map(outline.labels.grid.flattened, (landmarks.apex, landmarks.base)))
    check_landmarks(marks, outline, apex, base)
    return marks.apex, marks.base


def usual_left(plane: Grid, apex: Array, base: Array) -> Array:
    """The unit vector within a plane that points left when the apex is up, as seen along its normal."""
    return unit(np.cross(plane.steps_lps[0], base - apex))


def apical_axes(apex: Array, base: Array, left_lps: Array, view: str | None) -> Axes:
    """`left_lps` points across the plane to the wall of `LEFT_WALLS`. With no `view`, the sides are unknown."""
    z, angle = unit(base - apex), np.radians(MERIDIAN_DEGREES.get(view or "", 0))
    normal = np.cross(z, left_lps)
    x, y = np.cos(angle) * left_lps - np.sin(angle) * normal, np.sin(angle) * left_lps + np.cos(angle) * normal
    return Axes(apex, np.stack([x, y, z]), float(length(base - apex)), np.radians(120) if view else None)


def meridian_rad(axes: Axes, plane: Grid) -> float:
    """The angle around the axis of one of the two meridians in the plane. The other is opposite."""
    x, y, _ = axes.directions_lps @ plane.steps_lps[0]
    return float(np.arctan2(-x, y))


def revolved_wall(outline: Outline, axes: Axes) -> Wall:
    """Both surfaces are fitted in the plane, and pass from one side's shape to the other's around the axis."""
    hinges = mitral_hinges(outline)
    to_base = unit(perpendicular(axes.directions_lps[2], unit(hinges[1] - hinges[0])))
    endocardium, epicardium = (boundary_between(outline.labels, *pair) for pair in ((CAVITY, WALL), (WALL, 0)))
    epicardium = epicardium.select((epicardium.centres_lps - hinges[0]) @ to_base < -BASAL_CUT_MM)
    points, top_mm = axes.to_heart(endocardium.centres_lps), float(axes.to_heart(hinges)[:, 2].max())
    ellipsoid = ellipsoid_within(points, epicardium, top_mm, top_mm)
    strips = (replace(faces, areas_mm2=STRIP_MM * faces.areas_mm2) for faces in (endocardium, epicardium))
    wall = wall_through(next(strips), next(strips), axes, ellipsoid, outline)

    arcs, angles = ellipsoid.spiral(4 * len(wall.basis))
    meridian = meridian_rad(axes, outline.labels.grid)
    near = (1 + np.cos(angles - meridian)[:, None]) / 2
    first, second = (wall.basis(ellipsoid.place(arcs, np.array(meridian + turn))[0]) for turn in (0, np.pi))
    revolve = np.linalg.lstsq(wall.basis(ellipsoid.place(arcs, angles)[0]), near * first + (1 - near) * second)[0]
    return replace(wall, endocardium=revolve @ wall.endocardium, thickness=revolve @ wall.thickness)
