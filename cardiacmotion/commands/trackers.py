"""`track` and `fit`, which differ only in how they find the motion."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array
from cardiacmotion.commands.inputs import (
    LabelsInput,
    LandmarksInput,
    PointsInput,
    SequenceInput,
    as_labels_on,
    as_named_points,
)
from cardiacmotion.commands.subject import Subject, read_subject
from cardiacmotion.errors import InputError
from cardiacmotion.images.beats import find_beats
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.scales import ScaleSpace
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.motion.cycle import find_cycle
from cardiacmotion.motion.extension import motion_grid
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.polyaffine.pipeline import fit_regions
from cardiacmotion.polyaffine.projection import project
from cardiacmotion.progress import Progress, part, silent
from cardiacmotion.results.result import Result
from cardiacmotion.results.views import take_views
from cardiacmotion.settings import FitSettings, Settings, TrackSettings
from cardiacmotion.strain.curves import drawn_shares
from cardiacmotion.strain.measures import Evidence, measure
from cardiacmotion.strain.quality import tracking_quality
from cardiacmotion.strain.timing import FEWEST_FRAMES

MOST_REGIONS = 255
POINTS_BEYOND_MM = 15.0
"""Past the motion's grid, points move as its edge does."""
MOST_FRAMES_IN_BEAT = 250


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
    points_lps = (
        None if points is None else np.reshape([at for _, at in as_named_points(points, "the points file")], (-1, 3))
    )
    subject = read_subject(sequence, labels, landmarks, settings.reference_frame, 2)
    settings, clip = replace(settings, reference_frame=subject.reference_frame), subject.sequence
    if settings.frame_time_ms is not None:
        clip = replace(clip, times_ms=settings.frame_time_ms * np.arange(len(clip)))
    shares = {} if regions is None else _region_shares(regions, subject)
    _check_points(points_lps, motion_grid(subject.wall))
    beats = find_beats(clip, subject.ventricle.mesh.nodes_lps, settings.reference_frame)
    own, notes = beats[0][0], subject.notes
    _check_beat(own, settings)
    if len(own) < len(clip):
        notes += (f"The clip holds {len(beats)} whole beats. This is the outlined one, frames {own[0]} to {own[-1]}.",)

    chosen, figures = beats if settings.beats == "each" else beats[:1], []
    for number, (frames, like) in enumerate(chosen[::-1]):  # the outlined beat comes last, and only it is kept
        local = settings if frames is own else replace(settings, reference_frame=like, ed_frame=None, es_frame=None)
        share = part(progress, number / len(chosen), (number + 1) / len(chosen))
        result = _analyse_beat(clip.part(frames), subject, local.counted_from(frames.start), shares, share)
        figures.append({"first_frame": frames[0], "last_frame": frames[-1], **result.measures.figures})
    each = tuple(sorted(figures, key=itemgetter("first_frame"))) if len(figures) > 1 else ()
    return replace(
        result, settings=settings, points_lps=points_lps, notes=notes + result.notes, first_frame=own.start, beats=each
    )


def _analyse_beat(
    acquired: ImageSequence, subject: Subject, settings: Settings, shares: dict[str, Array], progress: Progress
) -> Result:
    ventricle, wall = subject.ventricle, subject.wall
    aligned = replace(acquired, voxels=ventricle.shifts.align(acquired.voxels))
    cavity, muscle = map(ventricle.outline.points_lps, (CAVITY, WALL))
    images = ScaleSpace(aligned, settings.reference_frame, cavity, muscle, echo=isinstance(settings, TrackSettings))
    cycle = find_cycle(images.outlines().frames, settings.reference_frame)
    partial = cycle.frames >= FEWEST_FRAMES and not cycle.closed
    notes = ("The last frame does not lead back to the first, so the clip was tracked as part of a beat.",) * partial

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
    evidence = Evidence(quality.astype(np.float32), acquired.times_ms, cycle.closed, images.textured, shares)
    measures = measure(motion, ventricle, evidence, settings)
    if polyaffine is None or measures.ed_frame != cycle.reference:
        polyaffine = project(motion, ventricle.axes, ventricle.mesh, measures.ed_frame)
    views = take_views(aligned, ventricle, motion, (measures.ed_frame, measures.es_frame))
    return Result(method, settings, ventricle, motion, polyaffine, evidence, measures, views, None, notes, acquired)


def _check_beat(frames: range, settings: Settings) -> None:
    if len(frames) > MOST_FRAMES_IN_BEAT:
        raise InputError(f"the beat has {len(frames)} frames; the limit is {MOST_FRAMES_IN_BEAT}")
    for name, frame in (("end-diastolic", settings.ed_frame), ("end-systolic", settings.es_frame)):
        if frame is not None and frame not in frames:
            raise InputError(
                f"the {name} frame {frame} is out of range: the beat's frames are {frames[0]} to {frames[-1]}"
            )


def _region_shares(regions: LabelsInput, subject: Subject) -> dict[str, Array]:
    labels = as_labels_on(regions, "the regions file", subject.sequence.grid, subject.reference_frame)
    if len(np.unique(labels.voxels)) > MOST_REGIONS:
        raise InputError(f"the regions file has more than {MOST_REGIONS} values; it looks like an image, not labels")
    shares = drawn_shares(subject.ventricle, labels)
    if not any(share.any() for share in shares.values()):
        raise InputError("none of the regions lies in the wall; draw them on the reference frame")
    return shares


def _check_points(points_lps: Array | None, reach: Grid) -> None:
    if points_lps is not None and len(far := np.flatnonzero(reach.beyond_mm(points_lps) > POINTS_BEYOND_MM)):
        raise InputError(
            f"{len(far)} of the points, from point {far[0]}, are too far from the ventricle for its motion to be "
            "known there; check that they are in LPS millimetres"
        )
