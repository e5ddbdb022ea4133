"""Roughly where the ventricle lies before its wall is drawn: its axes, and its epicardium's radius at mid level."""

import numpy as np

from cardiacmotion.anatomy.axes import Axes, axes_from_landmarks, axes_of_cavity
from cardiacmotion.anatomy.landmarks import NAMES, Landmarks
from cardiacmotion.arrays import Array, length, perpendicular
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.segmentation.border_parameters import FULL_WIDTH_LEVEL
from cardiacmotion.segmentation.planes import FAN

LENGTH_RANGE_MM = (15.0, 160.0)
USUAL_RADIUS = 0.4
"""Of the epicardium, over the cavity's length."""
NO_WALL = "no wall could be found around a cavity: check that 'apex' and 'base' lie on the left ventricle"


def extent_of_landmarks(landmarks: Landmarks, grid: Grid) -> tuple[Axes, float]:
    axes = _checked_axes(landmarks, grid)
    radii_mm = np.hypot(*axes.to_heart(landmarks.insertions)[:, :2].T)
    return axes, float(radii_mm.mean()) if len(radii_mm) else USUAL_RADIUS * axes.length_mm


def extent_of_cavity(cavity: Volume, grid: Grid) -> tuple[Axes, float]:
    points = cavity.nonzero_lps()
    if grid.contains(points).mean() < 0.7:
        raise InputError("the outline misses the image")
    axes = axes_of_cavity(cavity)
    return axes, 1.5 * float(np.percentile(length(perpendicular(points - axes.apex_lps, axes.directions_lps[2])), 75))


def layers_within(axes: Axes, radius_mm: float) -> list[Array]:
    """Points (n, 3) on nested cups around the long axis, from the middle of the cavity to the epicardium."""
    levels = np.linspace(0.05, 0.95, 19)
    spokes = radius_mm * taper(levels)[:, None, None] * np.pad(FAN, ((0, 0), (0, 1)))
    axis = np.multiply.outer(levels * axes.length_mm, [[0, 0, 1]])
    return [axes.to_lps(axis + way * spokes).reshape(-1, 3) for way in np.linspace(0.1, 1, 13)]


def taper(levels: Array) -> Array:
    """A usual ventricle's radius against its widest, from level 0 at the cavity's tip to 1 at the base."""
    return np.sqrt(1 - np.square(1 - np.minimum(levels / FULL_WIDTH_LEVEL, 1)))


def check_ends(landmarks: Landmarks, grid: Grid) -> None:
    for name, point in landmarks.named().items():
        if grid.beyond_mm(point) > 8:
            raise InputError(f"the landmark '{name}' is outside the image")
    apart = float(length(landmarks.base - landmarks.apex))
    if not LENGTH_RANGE_MM[0] < apart < LENGTH_RANGE_MM[1]:
        raise InputError(f"the landmarks 'apex' and 'base' are {apart:.0f} mm apart, which no ventricle's are")


def check_on_epicardium(insertions_lps: Array, epicardium_lps: Array, within_mm: float) -> None:
    for name, point in zip(NAMES[2:], insertions_lps, strict=False):
        if (apart := length(epicardium_lps - point).min()) > within_mm:
            raise InputError(f"the landmark '{name}' is {apart:.0f} mm from the epicardium that the image shows")


def _checked_axes(landmarks: Landmarks, grid: Grid) -> Axes:
    check_ends(landmarks, grid)
    axes = axes_from_landmarks(landmarks)
    for name, point in list(landmarks.named().items())[2:]:
        x, y, z = axes.to_heart(point) / axes.length_mm
        if not (0.1 < z < 0.9 and 0.12 < np.hypot(x, y) < 0.95):
            raise InputError(f"the landmark '{name}' is not beside the middle of the line from 'apex' to 'base'")
    return axes
