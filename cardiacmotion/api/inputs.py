"""Takes each input as a path or as the engine's own object."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.api.outputs import File
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.planes import GIVE_VIEW, as_long_axis, as_plane, check_volumes, labels_in_plane
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.io.markups import NamedPoints, read_point_list
from cardiacmotion.io.meshes import READERS, fill_meshes
from cardiacmotion.io.reading import flatten_segments, read_labels, read_sequence
from cardiacmotion.settings import Settings
from cardiacmotion.study.result import Result
from cardiacmotion.study.storage import load_result
from cardiacmotion.study.subject import Subject, model_subject

SequenceInput = File | Iterable[File] | ImageSequence
LabelsInput = File | Iterable[File] | Volume
"""Several files are surfaces, or masks on one grid."""
LandmarksInput = File | Landmarks | Mapping[str, ArrayLike]
PointsInput = File | ArrayLike | Iterable[tuple[str, ArrayLike]]
LongAxesInput = File | ImageSequence | Iterable[SequenceInput]
ResultInput = File | Result


def as_paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]


def read_subject(
    sequence: SequenceInput,
    labels: LabelsInput | None,
    landmarks: LandmarksInput | None,
    settings: Settings,
    long_axes: LongAxesInput = (),
    moving: bool = True,
) -> Subject:
    """A single frame will do for a subject that need not be `moving`."""
    view, drawn = as_view(sequence, settings.view, long_axes), None
    if moving and len(view) < 2:
        advice = "" if settings.view else f". If it is a 2D clip whose third axis is time, {GIVE_VIEW}"
        raise InputError("the sequence has only one frame; motion needs at least two" + advice)
    marks, frame = None if landmarks is None else as_landmarks(landmarks, bool(settings.view)), settings.reference_frame
    if labels is None and settings.view:
        raise InputError("give the labels of the reference frame: a plane's outline is not drawn from landmarks")
    if labels is None and marks is None:
        raise InputError("give the labels of the reference frame, or the four landmarks to draw them from")
    view.check_frame(frame, "the reference frame")
    if labels is not None:
        drawn, found = as_labels(labels, "the outline", view.grid, frame)
        if frame not in (None, 0, found):
            raise InputError(f"the outline is drawn on frame {found}, but the reference frame is {frame}")
        view.check_frame(frame := found, "the outline's frame")
    return model_subject(view, frame, drawn, marks, settings)


def as_view(given: SequenceInput, plane: str | None = None, long_axes: LongAxesInput = ()) -> View:
    """Volumes, unless it is named as a `plane`. Any `long_axes` take the place of those in a DICOM folder."""
    view, listed = _read_view(given, bool(plane)), _listed(long_axes)
    if listed and (plane or view.kind != "stack"):
        raise InputError("long-axis views go with a short-axis cine stack; for one such view alone, use --view")
    if plane:
        return as_plane(view, plane)
    check_volumes(view)
    return replace(view, long_axes=tuple(_long_axis(*each) for each in enumerate(listed, 1))) if listed else view


def _listed(long_axes: LongAxesInput) -> list[SequenceInput]:
    return [long_axes] if isinstance(long_axes, str | PathLike | ImageSequence) else list(long_axes)


def _read_view(given: SequenceInput, planar: bool) -> View:
    if isinstance(given, ImageSequence):
        return given if isinstance(given, View) else View(given.voxels, given.grid, given.times_ms)
    return read_sequence(as_paths(given), planar)


def _long_axis(number: int, given: SequenceInput) -> View:
    source = f"long-axis view {number}"
    try:
        return as_long_axis(_read_view(given, planar=True), source)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def as_labels(given: LabelsInput, role: str, image: Grid, frame: int | None) -> tuple[Volume, int | None]:
    """The labels, and their frame: `frame`, unless a file of several frames says otherwise."""
    labels, frame = _read_labels(given, role, image, frame)
    return labels_in_plane(labels, image, role, frame) if image.is_plane else (labels, frame)


def _read_labels(given: LabelsInput, role: str, image: Grid, frame: int | None) -> tuple[Volume, int | None]:
    if isinstance(given, Volume):
        return given, frame
    paths = as_paths(given)
    if all(path.suffix.lower() in READERS for path in paths):
        return Volume(flatten_segments(fill_meshes(paths, image)), image), frame
    parts, frames = zip(*(read_labels(path, role, frame, image.is_plane) for path in paths), strict=True)
    if len(parts) == 1:
        return parts[0], frames[0]
    if len(set(frames)) > 1 or not all(part.grid.matches(parts[0].grid) for part in parts):
        raise InputError(f"the files of {role} are on different grids or frames")
    return Volume(flatten_segments([part.voxels != 0 for part in parts]), parts[0].grid), frames[0]


def as_labels_on(given: LabelsInput, role: str, image: Grid, frame: int) -> Volume:
    labels, drawn = as_labels(given, role, image, frame)
    if drawn != frame:
        raise InputError(f"{role} is drawn on frame {drawn}, not on frame {frame}")
    return labels


def as_landmarks(given: LandmarksInput, planar: bool = False) -> Landmarks:
    if isinstance(given, Landmarks):
        return given
    return Landmarks.from_named(given.items() if isinstance(given, Mapping) else read_point_list(Path(given)), planar)


def as_named_points(given: PointsInput, role: str) -> NamedPoints:
    if isinstance(given, str | PathLike):
        return read_point_list(Path(given), role)
    rows: list[Any] = list(given)  # type: ignore[arg-type]
    named = [row if isinstance(row, tuple | list) and isinstance(row[0], str) else ("", row) for row in rows]
    if not all(np.shape(point) == (3,) and np.isfinite(point).all() for _, point in named):
        raise InputError(f"{role} must be rows of three numbers: l, p and s in mm")
    return [(name, np.array(point, float)) for name, point in named]


def as_result(given: ResultInput, role: str = "the result") -> Result:
    return given if isinstance(given, Result) else load_result(Path(given), role)
