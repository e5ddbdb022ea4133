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
    """Track the wall in 4D echo with the flow network, or in an apical 2D clip if `view` is set.

    - `sequence`: the images, as a path or a list of paths. See docs/inputs.md#sequences.
    - `labels`: the outline, as a path, a list of masks or surfaces, or what `outline` returns. If it is only a cavity,
      the wall is found. If there is none, it is drawn from the landmarks. See docs/inputs.md#outlines.
    - `landmarks`: the points that orient the segments, as a path, a dict from name to position, or those of
      `find_landmarks`. With no labels either, they are found. See docs/inputs.md#landmarks.
    - `long_axis`: a path for each long-axis view of a cine stack. See docs/inputs.md#long-axis-views.
    - `series`: the numbers of the DICOM series to read, in place of our choice. See docs/inputs.md#exported-exams.
    - `labels_at`: outlines of other frames, as `{frame: labels}`.
    - `points`: points to follow, as a path or an (n, 3) array. They should lie in or next to the wall. Others move with
      the nearest wall, and any over 25 mm from the ventricle's bounding box are refused.
    - `regions`: labels or a segmentation of your own regions, to get strain in.
    - `settings`: any of `Settings` and `TrackSettings`.

    `labels`, `landmarks`, `points` and `regions` all belong to the reference frame.

    ```python
    result = cardiacmotion.track(sorted(Path("echo").glob("*.mhd")), "ed.nii.gz", "points.mrk.json", layer="mid-wall")
    ```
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
    """Fit polyaffine motion to cine MR or gated CT. The arguments are those of `track`, with any of `Settings`.

    ```python
    result = cardiacmotion.fit("stack.nii.gz", "ed.nii.gz", long_axis=["4ch.nii.gz"], labels_at={9: "es.nii.gz"})
    ```
    """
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
    """Make a result follow outlines or points that you have drawn. See docs/commands.md#correct.

    - `labels_at`: outlines, as `{frame: labels}`. Each may be a cavity alone.
    - `through`: points on the wall's surfaces, as `{frame: points}`. The points are a path, an (n, 3) array, or pairs
      of a name and a position. A point whose name begins with `endo` or `epi` is on that surface. Any other is on the
      nearer one, which must be within 15 mm.
    - `images`: the result's sequence, to judge the corrected tracking by, and to fit a changed reference outline to. A
      result that has just been made still holds its images.
    - `long_axis`, `series`: as in the first run. They go with `images`.
    """
    found = as_result(result)
    outlines = as_outlines(labels_at, found.ventricle.grid)
    points = [(t, as_named_points(given, f"the points of frame {t}")) for t, given in by_frame(through)]
    if images is not None:
        found = with_images(found, as_view(images, found.settings.view, long_axis, series))
    elif long_axis or as_series(series):
        raise InputError("the long-axis views and the series go with the images; give those too")
    return ResultOutput.of(correct_result(found, outlines, points))
