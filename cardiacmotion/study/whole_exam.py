"""Joins a stack's long-axis planes to it: chooses them, names them, and brings them into step and into line."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.axes import Axes, cavity_radius_mm
from cardiacmotion.anatomy.long_axes import off_axis, same_view, view_name
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.crossings import Likeness, align_views, find_crossings
from cardiacmotion.imaging.grid import is_short_axis
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.synchrony import matching_frames, on_frames
from cardiacmotion.imaging.view import View

COMPARED_RADII = 1.9
"""Crossings are compared within this many of the cavity's radii. The chest wall beyond does not move with the heart."""
LEAST_LIKENESS = 0.5
"""The mean correlation along a plane's crossings, once aligned."""
NOT_USED = "Not used:"
LEAST_IN_STEP = 0.35
"""The correlation of the crossings' changes through the beat."""
MOVED_MM = 1.5
"""Smaller shifts are made, but not told."""


def join_planes(
    stack: View, modality: Modality, outline: Outline, axes: Axes, shifts: SliceShifts
) -> tuple[SliceShifts, tuple[View, ...], dict[str, str]]:
    """The slices' shifts, the planes on the stack's frames and in their places, and why any others are not used.

    The `shifts` that the outline gave stand unless two planes show better.
    """
    radius_mm, usable = cavity_radius_mm(outline, axes), is_short_axis(stack.grid, axes.directions_lps[2])
    if not (usable and modality.bright_blood):
        return shifts, (), {str(plane.source): "needs a bright-blood short-axis stack" for plane in stack.long_axes}
    unused = {plane: why for plane in stack.long_axes if (why := off_axis(axes, plane.grid, radius_mm))}
    ends, planes, likenesses = axes.to_lps(np.outer([0, 1], [0, 0, axes.length_mm])), list[View](), []
    still = _mean_frame(stack)
    for plane in (plane for plane in stack.long_axes[::-1] if plane not in unused):
        if later := next((other for other in planes if same_view(plane.grid, other.grid)), None):
            unused[plane] = f"shows the same view as {later.source}"
            continue
        crossings = find_crossings(stack, plane, ends, COMPARED_RADII * radius_mm)
        # The mean of a beat needs no timing, so it places the plane well enough to find that.
        rough = [Likeness(crossing, still, _mean_frame(plane)) for crossing in crossings]
        slices, (shift,) = align_views([rough], shifts.shifts_lps, free=False)
        places, together = matching_frames(stack, _moved(plane, shift), crossings)
        if np.mean([likeness(shift - slices[likeness.number]) for likeness in rough]) < LEAST_LIKENESS:
            unused[plane] = "does not show what the slices show where it crosses them"
        elif together < LEAST_IN_STEP:
            unused[plane] = "does not beat as the slices do"
        else:
            planes.append(on_frames(plane, places, stack))
            likenesses.append([Likeness(crossing, stack, planes[-1]) for crossing in crossings])
    reasons = {str(plane.source): unused[plane] for plane in stack.long_axes if plane in unused}
    if not planes:
        return shifts, (), reasons
    slices, moved = align_views(likenesses, shifts.shifts_lps * (len(planes) < 2), free=len(planes) > 1)
    placed = [
        replace(_moved(plane, shift), name=view_name(axes, plane.grid))
        for plane, shift in zip(planes, moved, strict=True)
    ]
    return SliceShifts.rounded(stack.grid, slices), tuple(placed[::-1]), reasons


def _mean_frame(view: View) -> View:
    return replace(view, voxels=view.voxels.mean(axis=0, keepdims=True, dtype=np.float32), times_ms=None)


def _moved(plane: View, shift_lps: Array) -> View:
    return replace(plane, grid=replace(plane.grid, origin_lps=plane.grid.origin_lps + shift_lps), moved_lps=shift_lps)


def describe_views(stack: View, planes: tuple[View, ...], unused: dict[str, str]) -> list[str]:
    """Notes on which planes were used, and on what was moved."""
    used = ", ".join(f"{plane.source} ({plane.name})" if plane.name else str(plane.source) for plane in planes)
    notes = [f"The long-axis views are {used}."] * bool(planes)
    notes += [f"Left out at the user's wish: slice {', '.join(map(str, stack.excluded))}."] * bool(stack.excluded)
    notes += [f"{NOT_USED} {source}, which {why}." for source, why in unused.items()]
    shifts = {f"slice {n}": shift for n, shift in enumerate(stack.shifts.shifts_lps if stack.shifts else [])}
    shifts |= {str(plane.source): plane.moved_lps for plane in planes}
    moved = [f"{name} by {length(shift):.1f} mm" for name, shift in shifts.items() if length(shift) > MOVED_MM]
    return notes + [f"Moved into line, as after different breath-holds: {', '.join(moved)}."] * bool(moved)
