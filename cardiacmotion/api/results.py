"""`track`, `fit` and `correct`."""

from typing import Any

import numpy as np

from cardiacmotion.api.inputs import (
    ByFrame,
    LabelsInput,
    LandmarksInput,
    LongAxesInput,
    PointsInput,
    ResultInput,
    SequenceInput,
    SeriesInput,
    as_labels_on,
    as_named_points,
    as_outlines,
    as_result,
    as_series,
    as_view,
    by_frame,
    read_subject,
)
from cardiacmotion.api.outputs import ResultOutput
from cardiacmotion.errors import InputError
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.progress import Progress, silent
from cardiacmotion.settings import FitSettings, Settings, TrackSettings
from cardiacmotion.study.corrections import correct_result
from cardiacmotion.study.pipeline import analyse
from cardiacmotion.study.refitting import with_images


def track(
    sequence: SequenceInput,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    long_axis: LongAxesInput = (),
    series: SeriesInput = (),
    labels_at: ByFrame[LabelsInput] = (),
    points: PointsInput | None = None,
    regions: LabelsInput | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> ResultOutput:
    """Track 4D echo with the flow network, or an apical `view`. `settings` are the fields of `TrackSettings`.

    `labels`, `landmarks`, `points` and `regions` all belong to the reference frame. `labels_at` are outlines of
    other frames, and `long_axis` the cine planes that go with a stack. `series` are the DICOM series to read.
    """
    return _analyse(
        TrackSettings(**settings),
        sequence,
        labels,
        landmarks,
        long_axis=long_axis,
        series=series,
        labels_at=labels_at,
        points=points,
        regions=regions,
        progress=progress,
    )


def fit(
    sequence: SequenceInput,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    long_axis: LongAxesInput = (),
    series: SeriesInput = (),
    labels_at: ByFrame[LabelsInput] = (),
    points: PointsInput | None = None,
    regions: LabelsInput | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> ResultOutput:
    """Fit polyaffine motion to cine MR. It takes what `track` takes, with the fields of `FitSettings`."""
    return _analyse(
        FitSettings(**settings),
        sequence,
        labels,
        landmarks,
        long_axis=long_axis,
        series=series,
        labels_at=labels_at,
        points=points,
        regions=regions,
        progress=progress,
    )


@one_blas_thread()
def _analyse(
    settings: Settings,
    sequence: SequenceInput,
    labels: LabelsInput | None,
    landmarks: LandmarksInput | None,
    *,
    long_axis: LongAxesInput,
    series: SeriesInput,
    labels_at: ByFrame[LabelsInput],
    points: PointsInput | None,
    regions: LabelsInput | None,
    progress: Progress,
) -> ResultOutput:
    progress("Reading the study", 0.0)
    named = None if points is None else as_named_points(points, "the points file")
    subject = read_subject(sequence, labels, landmarks, settings, long_axis, labels_at, series=series)
    grid, frame = subject.exam.outlined.grid, subject.reference_frame
    points_lps = None if named is None else np.reshape([at for _, at in named], (-1, 3))
    drawn = None if regions is None else as_labels_on(regions, "the regions file", grid, frame, ventricle=False)
    return ResultOutput.of(analyse(subject, settings, points_lps, drawn, progress))


@one_blas_thread()
def correct(
    result: ResultInput,
    labels_at: ByFrame[LabelsInput] = (),
    through: ByFrame[PointsInput] = (),
    *,
    images: SequenceInput | None = None,
    long_axis: LongAxesInput = (),
    series: SeriesInput = (),
) -> ResultOutput:
    """Both are by frame. A point is on the surface that its name begins with, "endo" or "epi", or else the nearer.

    Earlier corrections still hold. On the outlined frame it is the outline that changes, and elsewhere the motion.
    With `images`, or with a result that still holds its own, the wall is fitted again to them and the corrections.
    """
    found = as_result(result)
    outlines = as_outlines(labels_at, found.ventricle.grid)
    points = [(t, as_named_points(given, f"the points of frame {t}")) for t, given in by_frame(through)]
    if images is not None:
        found = with_images(found, as_view(images, found.settings.view, long_axis, series))
    elif long_axis or as_series(series):
        raise InputError("the long-axis views and the series go with the images; give those too")
    return ResultOutput.of(correct_result(found, outlines, points))
