"""`track` and `fit`, which differ only in how they find the motion."""

from dataclasses import replace
from typing import Any

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.anatomy.ventricle import Ventricle, model_ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.commands.inputs import (
    LabelsInput,
    LandmarksInput,
    PointsInput,
    SequenceInput,
    as_labels,
    as_landmarks,
    as_points,
    as_sequence,
)
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.scales import ScaleSpace
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.motion.cycle import find_cycle
from cardiacmotion.motion.extension import motion_grid
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.polyaffine.pipeline import fit_regions
from cardiacmotion.polyaffine.projection import project
from cardiacmotion.progress import Progress, silent
from cardiacmotion.results.result import Result
from cardiacmotion.results.views import take_views
from cardiacmotion.settings import FitSettings, Settings, TrackSettings
from cardiacmotion.strain.curves import drawn_shares
from cardiacmotion.strain.measures import Evidence, measure
from cardiacmotion.strain.quality import tracking_quality
from cardiacmotion.strain.timing import FEWEST_FRAMES

MOST_REGIONS = 255


def track(
    sequence: SequenceInput,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    points: PointsInput | None = None,
    regions: LabelsInput | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Track 4D echo with the flow network. `settings` are the fields of `TrackSettings`.

    `labels`, `landmarks`, `points` and `regions` all belong to the reference frame.
    """
    return analyse(TrackSettings(**settings), sequence, labels, landmarks, points, regions, progress)


def fit(
    sequence: SequenceInput,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    points: PointsInput | None = None,
    regions: LabelsInput | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Fit polyaffine motion to cine MR. It takes what `track` takes, with the fields of `FitSettings`."""
    return analyse(FitSettings(**settings), sequence, labels, landmarks, points, regions, progress)


@one_blas_thread()
def analyse(
    settings: TrackSettings | FitSettings,
    sequence: SequenceInput,
    labels: LabelsInput | None,
    landmarks: LandmarksInput | None,
    points: PointsInput | None,
    regions: LabelsInput | None,
    progress: Progress,
) -> Result:
    progress("Reading the study", 0.0)
    if labels is None:
        raise InputError("an outline of the reference frame is needed: give its labels")
    marks = None if landmarks is None else as_landmarks(landmarks)
    points_lps = None if points is None else as_points(points)
    drawn, acquired = as_labels(labels, "the outline")[0], _timed(as_sequence(sequence), settings)
    ventricle, wall, notes = model_ventricle(drawn, marks, acquired.grid)
    shares = {} if regions is None else _region_shares(regions, ventricle)
    _check_points(points_lps, motion_grid(wall))
    aligned = replace(acquired, voxels=ventricle.shifts.align(acquired.voxels))
    images = ScaleSpace(aligned, settings.reference_frame, *map(ventricle.outline.points_lps, (CAVITY, WALL)))
    cycle = find_cycle(images.at(2.0).frames, settings.reference_frame)
    if cycle.frames >= FEWEST_FRAMES and not cycle.closed:
        notes.append("The last frame does not lead back to the first, so the clip was tracked as part of a beat.")

    if isinstance(settings, TrackSettings):
        from cardiacmotion.flow.pipeline import track_wall

        method, polyaffine = "track", None
        estimate = track_wall(wall, ventricle.mesh, images, cycle, settings, progress)
    else:
        method = "fit"
        estimate, polyaffine = fit_regions(wall, ventricle.mesh, images, cycle, settings, progress)

    progress("Measuring strain", 0.85)
    motion = estimate.motion
    quality = tracking_quality(motion.trajectories(ventricle.mesh.nodes_lps), images.speckle(), cycle)
    if estimate.clarity is not None:
        quality *= estimate.clarity
    evidence = Evidence(quality.astype(np.float32), acquired.times_ms, cycle.closed, estimate.textured, shares)
    measures = measure(motion, ventricle, evidence, settings)
    if polyaffine is None or measures.ed_frame != cycle.reference:
        polyaffine = project(motion, ventricle.axes, ventricle.mesh, measures.ed_frame)
    views = take_views(aligned, ventricle, motion, (measures.ed_frame, measures.es_frame))
    return Result(
        method, settings, ventricle, motion, polyaffine, evidence, measures, views, points_lps, tuple(notes), acquired
    )


def _timed(sequence: ImageSequence, settings: Settings) -> ImageSequence:
    if len(sequence) < 2:
        raise InputError("the sequence has only one frame; motion needs at least two")
    sequence.check_frame(settings.reference_frame, "the reference frame")
    sequence.check_frame(settings.ed_frame, "the end-diastolic frame")
    sequence.check_frame(settings.es_frame, "the end-systolic frame")
    if settings.frame_time_ms is None:
        return sequence
    return replace(sequence, times_ms=settings.frame_time_ms * np.arange(len(sequence)))


def _region_shares(regions: LabelsInput, ventricle: Ventricle) -> dict[str, Array]:
    labels, names = as_labels(regions, "the regions file")
    if len(np.unique(labels.voxels)) > MOST_REGIONS:
        raise InputError(f"the regions file has more than {MOST_REGIONS} values; it looks like an image, not labels")
    shares = drawn_shares(ventricle.mesh, labels, names)
    if not any(share.any() for share in shares.values()):
        raise InputError("none of the regions lies in the wall; draw them on the reference frame")
    return shares


def _check_points(points_lps: Array | None, reach: Grid) -> None:
    if points_lps is not None and len(far := np.flatnonzero(~reach.contains(points_lps))):
        raise InputError(
            f"{len(far)} of the points, from point {far[0]}, are too far from the ventricle for its motion to be "
            "known there; check that they are in LPS millimetres"
        )
