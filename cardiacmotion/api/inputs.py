"""Takes each input as a path or as the engine's own object."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.api.outputs import File
from cardiacmotion.errors import InputError, about
from cardiacmotion.imaging.grid import Grid, Volume, sparse_axes
from cardiacmotion.imaging.planes import GIVE_VIEW, as_long_axis, as_plane, check_volumes, labels_in_plane
from cardiacmotion.imaging.sequence import Drawn, ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.io.markups import NamedPoints, frame_of_point_list, read_point_list
from cardiacmotion.io.outlines import read_labels
from cardiacmotion.io.reading import NO_SERIES, read_sequence
from cardiacmotion.io.segmenters import ventricles_of
from cardiacmotion.settings import Settings
from cardiacmotion.study.own_outlines import subject_of_own
from cardiacmotion.study.result import Result
from cardiacmotion.study.storage import load_result
from cardiacmotion.study.subject import Subject, model_subject, with_outlines
from cardiacmotion.study.whole_exam import NOT_USED

SequenceInput = File | Iterable[File] | ImageSequence
LabelsInput = File | Iterable[File] | Volume
"""Several files are surfaces, or masks on one grid."""
LandmarksInput = File | Landmarks | Mapping[str, ArrayLike]
PointsInput = File | ArrayLike | Iterable[tuple[str, ArrayLike]]
LongAxesInput = File | ImageSequence | Iterable[SequenceInput]
SeriesInput = int | Iterable[int]
"""The numbers of the DICOM series to read. With none, they are chosen."""
ResultInput = File | Result
type ByFrame[Given] = Mapping[int, Given] | Iterable[tuple[int, Given]]


def as_paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]


def as_series(given: SeriesInput | None) -> frozenset[int]:
    numbers = [] if given is None else list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(number, Integral) for number in numbers):
        raise InputError("the series must be whole numbers, as 'cardiacmotion series' lists them")
    return frozenset(map(int, numbers))


def read_subject(
    sequence: SequenceInput,
    labels: LabelsInput | None,
    landmarks: LandmarksInput | None,
    settings: Settings,
    long_axes: LongAxesInput = (),
    labels_at: ByFrame[LabelsInput] = (),
    moving: bool = True,
    series: SeriesInput = (),
) -> Subject:
    """A single frame will do for a subject that need not be `moving`."""
    long_axes = _listed(long_axes)
    view, drawn, others = as_view(sequence, settings.view, long_axes, series), None, dict[int, Volume]()
    if moving and len(view) < 2:
        advice = "" if settings.view else f". If it is a 2D clip whose third axis is time, {GIVE_VIEW}"
        raise InputError("the sequence has only one frame; motion needs at least two" + advice)
    marks, frame = None if landmarks is None else as_landmarks(landmarks, bool(settings.view)), settings.reference_frame
    if labels is None and frame is None and marks and len(view) > 1:
        view.check_frame(frame := marks.frame, "the landmarks' frame")
    view.check_frame(frame, "the reference frame")
    if labels is not None:
        frame, drawn, others = _reference_outline(as_labels(labels, "the outline", view.grid), frame)
        view.check_frame(frame, "the outline's frame")
    if drawn and drawn.drawn_from is not None:
        subject = subject_of_own(view, frame, drawn, marks, settings)
    else:
        subject = model_subject(view, frame, drawn, marks, settings)
    if view.flaws:
        (subject.acquired or subject.exam.outlined).check_flaws(subject.ventricle.outline.labels.nonzero_lps())
    if long_axes and len(subject.exam.views) == 1:
        unused = (note for note in subject.notes if note.startswith(NOT_USED))
        raise InputError("no long-axis view can be used; check that they are this exam's. " + " ".join(unused))
    return with_outlines(subject, others | as_outlines(labels_at, view.grid), settings) if moving else subject


def _reference_outline(drawn: Drawn, frame: int | None) -> tuple[int | None, Volume, dict[int, Volume]]:
    """Its frame, and the other frames' outlines. Unless it is named, it is frame 0, or else the largest."""
    if None in drawn:
        return frame, drawn[None], {}
    others = {number: labels for number, labels in drawn.items() if number is not None}
    if frame is None or (frame == 0 and len(others) == 1):
        frame = 0 if 0 in others else max(others, key=lambda number: np.count_nonzero(others[number].voxels))
    return frame, others.pop(_on_frame(drawn, "the outline", frame)), others


def _on_frame(drawn: Drawn, role: str, frame: int) -> int:
    if frame not in drawn:
        raise InputError(
            f"{role} is empty on frame {frame}; it is drawn on frame {', '.join(map(str, list(drawn)[:9]))}"
        )
    return frame


def as_view(
    given: SequenceInput, plane: str | None = None, long_axes: LongAxesInput = (), series: SeriesInput = ()
) -> View:
    """Volumes, unless it is named as a `plane`. Any `long_axes` take the place of those in a DICOM folder."""
    view, planes = _read_view(given, bool(plane), as_series(series)), as_long_axes(long_axes)
    if planes and (plane or not sparse_axes(view.grid).any()):
        raise InputError("long-axis views go with a short-axis cine stack; for one such view alone, use --view")
    if plane:
        return as_plane(view, plane)
    check_volumes(view)
    return replace(view, long_axes=planes) if planes else view


def _listed(long_axes: LongAxesInput) -> list[SequenceInput]:
    return [long_axes] if isinstance(long_axes, str | PathLike | ImageSequence) else list(long_axes)


def _read_view(given: SequenceInput, planar: bool, series: frozenset[int] = frozenset()) -> View:
    if isinstance(given, ImageSequence):
        if series:
            raise InputError(NO_SERIES)
        return given if isinstance(given, View) else View(given.voxels, given.grid, given.times_ms)
    return read_sequence(as_paths(given), planar, series)


def as_long_axes(given: LongAxesInput) -> tuple[View, ...]:
    planes = []
    for number, one in enumerate(_listed(given), 1):
        with about(source := f"long-axis view {number}"):
            planes.append(as_long_axis(_read_view(one, planar=True), source))
    return tuple(planes)


def as_labels(given: LabelsInput, role: str, image: Grid, ventricle: bool = True) -> Drawn:
    """Those of a `ventricle` lose the labels that are named for other organs."""
    drawn: Drawn = {None: given} if isinstance(given, Volume) else read_labels(as_paths(given), role, image, ventricle)
    origin = next(iter(drawn.values())).drawn_from
    if ventricle:
        drawn = {frame: ventricles_of(labels, role) for frame, labels in drawn.items()}
    drawn = labels_in_plane(drawn, image, role) if image.is_plane else drawn
    return {frame: Volume(one.voxels, one.grid, one.names, drawn_from=origin) for frame, one in drawn.items()}


def as_labels_on(given: LabelsInput, role: str, image: Grid, frame: int, ventricle: bool = True) -> Volume:
    drawn = as_labels(given, role, image, ventricle)
    return drawn[None if None in drawn else _on_frame(drawn, role, frame)]


def as_outlines(given: ByFrame[LabelsInput], image: Grid) -> dict[int, Volume]:
    pairs = by_frame(given)
    if len(dict(pairs)) < len(pairs):
        raise InputError("a frame is given two outlines")
    return {t: as_labels_on(labels, f"the outline of frame {t}", image, t) for t, labels in pairs}


def by_frame(given: ByFrame[Any]) -> list[tuple[int, Any]]:
    return list(given.items() if isinstance(given, Mapping) else given)


def as_landmarks(given: LandmarksInput, planar: bool = False) -> Landmarks:
    if isinstance(given, Landmarks):
        return given
    if isinstance(given, Mapping):
        return Landmarks.from_named(given.items(), planar)
    return replace(Landmarks.from_named(read_point_list(Path(given)), planar), frame=frame_of_point_list(Path(given)))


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
