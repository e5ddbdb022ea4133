"""Which planes are long-axis views of the ventricle, and which views. Only their geometry says: series names lie."""

import numpy as np

from cardiacmotion.anatomy.apical import meridian_rad
from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.imaging.grid import Grid

FROM_MID_SEPTUM_DEGREES = {"4ch": 30.0, "2ch": 90.0, "3ch": 150.0}
"""To each view's meridian, towards the inferior wall. Each passes through the middle of two opposite segments."""
MOST_TILT_DEGREES = 20.0
FARTHEST_OFF_AXIS = 0.5
"""Of the cavity's radius, near the apex and at the base."""
SAME_VIEW_DEGREES = 10.0


def off_axis(axes: Axes, plane: Grid, radius_mm: float) -> str | None:
    """Why a plane is no long-axis view of a cavity of this radius, or None if it is one."""
    tilt = np.degrees(np.arcsin(min(abs(plane.steps_lps[0] @ axes.directions_lps[2]), 1)))
    ends = axes.to_lps(np.outer([0.15, 0.9], [0, 0, axes.length_mm]))
    if (apart := plane.beyond_mm(ends).max()) > FARTHEST_OFF_AXIS * radius_mm:
        return f"misses the ventricle's long axis by {apart:.0f} mm"
    if not plane.contains(plane.flattened(axes.to_lps(np.outer([0, 1.1], [0, 0, axes.length_mm])))).all():
        return "does not reach from the apex to beyond the valve"
    return f"is tilted {tilt:.0f} degrees from the ventricle's long axis" if tilt > MOST_TILT_DEGREES else None


def view_name(axes: Axes, plane: Grid) -> str | None:
    """The nearest of the three views, or None if the septum is unknown."""
    if axes.septum_rad is None:
        return None
    turn = meridian_rad(axes, plane) - axes.septum_rad / 2
    return max(FROM_MID_SEPTUM_DEGREES, key=lambda name: abs(np.cos(turn - np.radians(FROM_MID_SEPTUM_DEGREES[name]))))


def same_view(first: Grid, second: Grid) -> bool:
    return bool(abs(first.steps_lps[0] @ second.steps_lps[0]) > np.cos(np.radians(SAME_VIEW_DEGREES)))
