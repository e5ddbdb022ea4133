"""`correct`: a finished result, changed to honour the user's points and outlines."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle, lone_cavity
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.anatomy.wall import fit_wall
from cardiacmotion.arrays import Array, length
from cardiacmotion.commands.inputs import (
    LabelsInput,
    PointsInput,
    ResultInput,
    as_labels_on,
    as_named_points,
    as_result,
)
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Volume
from cardiacmotion.motion.correction import drag, honour
from cardiacmotion.motion.motion import Motion
from cardiacmotion.motion.pins import ENDOCARDIUM, EPICARDIUM, Pins
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.polyaffine.projection import project
from cardiacmotion.results.result import Result
from cardiacmotion.results.views import outline_views
from cardiacmotion.strain.measures import measure

FARTHEST_MM = 15.0
MOST_POINTS = 500
Given = TypeVar("Given")
ByFrame = Mapping[int, Given] | Iterable[tuple[int, Given]]


@one_blas_thread()
def correct(result: ResultInput, labels_at: ByFrame[LabelsInput] = (), through: ByFrame[PointsInput] = ()) -> Result:
    """Both are by frame. A point is on the surface that its name begins with, "endo" or "epi", or else the nearer.

    Earlier corrections still hold. On the outlined frame it is the outline that changes, and elsewhere the motion.
    """
    found = as_result(result)
    ventricle, motion, reference = found.ventricle, found.motion, found.motion.reference_frame
    outlines, points = _listed(labels_at), _listed(through)
    if not outlines and not points:
        raise InputError("there is nothing to correct: give an outline or some points on a frame")
    if len({frame for frame, _ in outlines}) < len(outlines):
        raise InputError("a frame is given two outlines")

    pins = found.pins
    for frame, labels in sorted(outlines, key=lambda item: found.place_of(item[0]) != reference):
        place, role = found.place_of(frame), f"the outline of frame {frame}"
        outline, cavity_only = _outline(as_labels_on(labels, role, ventricle.shifts.grid, frame), ventricle)
        new = Pins.of_outline(place, outline, cavity_only)
        if np.median(_misses_mm(new, ventricle, motion)) > FARTHEST_MM or (cavity_only and place == reference):
            raise InputError(f"{role} is not near the tracked wall, or lacks a wall that the outlined frame needs")
        if place == reference:
            ventricle = _with_outline(ventricle, outline)
        else:
            pins = pins[pins.frames != place] + new
    for frame, given in points:
        new = _pinned(given, frame, found.place_of(frame), ventricle, motion)
        if found.place_of(frame) == reference:
            ventricle = _with_outline(ventricle, drag(ventricle.outline, new))
        else:
            pins = pins[~_superseded(pins, new)] + new
    if len(pins.frames):
        motion = honour(motion, ventricle.outline, pins, found.evidence.closed)

    measures = measure(motion, ventricle, found.evidence, found.beat_settings)
    views = replace(found.views, labels=outline_views(found.views.frames, found.views.corners_lps, ventricle, motion))
    frames = ", ".join(map(str, sorted({frame for frame, _ in outlines + points})))
    note = f"The user corrected frame {frames}. The tracking quality is still that of the first run."
    polyaffine = project(motion, ventricle.axes, ventricle.mesh, measures.ed_frame)
    changed = {"ventricle": ventricle, "motion": motion, "measures": measures, "polyaffine": polyaffine, "views": views}
    return replace(found, **changed, pins=pins, notes=(*found.notes, note), beats=())  # type: ignore[arg-type]


def _listed(given: ByFrame[Any]) -> list[tuple[int, Any]]:
    return list(given.items() if isinstance(given, Mapping) else given)


def _outline(drawn: Volume, ventricle: Ventricle) -> tuple[Outline, bool]:
    cavity = lone_cavity(drawn)
    outline = (
        Outline(Volume(CAVITY * cavity.voxels.astype(np.uint8), cavity.grid))
        if cavity
        else find_ventricle(drawn, ventricle.shifts.grid)
    )
    return ventricle.shifts.align_outline(outline), not (outline.labels.voxels == WALL).any()


def _with_outline(ventricle: Ventricle, outline: Outline) -> Ventricle:
    return replace(ventricle, outline=outline, mesh=build_mesh(fit_wall(outline, ventricle.axes)))


def _pinned(given: PointsInput, frame: int, place: int, ventricle: Ventricle, motion: Motion) -> Pins:
    named = as_named_points(given, f"the points of frame {frame}")
    if not 0 < len(named) <= MOST_POINTS:
        raise InputError(f"frame {frame} has {len(named)} points to pass through; give 1 to {MOST_POINTS}")
    points = np.array([point + ventricle.shifts.at(point) for _, point in named])
    apart = np.array(
        [_misses_mm(Pins.at(place, surface, points), ventricle, motion) for surface in (ENDOCARDIUM, EPICARDIUM)]
    )
    stated = [{"end": ENDOCARDIUM, "epi": EPICARDIUM}.get(name.strip().lower()[:3]) for name, _ in named]
    surfaces = np.array(
        [nearer if said is None else said for said, nearer in zip(stated, apart.argmin(axis=0), strict=True)]
    )
    for number in np.flatnonzero(apart[surfaces, np.arange(len(points))] > FARTHEST_MM):
        raise InputError(f"point {number} of frame {frame} is more than {FARTHEST_MM:g} mm from the wall")
    return Pins.at(place, surfaces, points)


def _misses_mm(pins: Pins, ventricle: Ventricle, motion: Motion) -> Array:
    """How far each pin of one frame is from its surface there."""
    surfaces = motion.move(ventricle.mesh.nodes_lps[[0, 2]].reshape(2, -1, 3), int(pins.frames[0]))
    return length(surfaces[pins.surfaces] - pins.points_lps[:, None]).min(axis=1)


def _superseded(old: Pins, new: Pins) -> Array:
    near = (length(old.points_lps[:, None] - new.points_lps) < 6) & (old.surfaces[:, None] == new.surfaces)
    return near.any(axis=1) & (old.frames == new.frames[0])
