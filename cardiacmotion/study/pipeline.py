"""From a subject to a result. `track` and `fit` differ only in the method that starts the fit."""

import logging
from dataclasses import replace
from operator import itemgetter

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.overlays import without_overlays
from cardiacmotion.imaging.sequence import MOST_FRAMES_IN_BEAT
from cardiacmotion.parallel import together
from cardiacmotion.polyaffine.projection import project
from cardiacmotion.progress import Progress, part
from cardiacmotion.registration.extension import motion_grid
from cardiacmotion.registration.persistence import annulus_hidden, speckle_lasts
from cardiacmotion.settings import Settings, TrackSettings
from cardiacmotion.strain.curves import drawn_shares
from cardiacmotion.strain.measures import Evidence, measure
from cardiacmotion.strain.quality import wall_quality
from cardiacmotion.study.beats import find_beats
from cardiacmotion.study.estimation import estimate_motion, prepare_fit
from cardiacmotion.study.frame_checks import check_frame_order, check_slices_in_step, is_one_beat
from cardiacmotion.study.loop_planes import take_loops
from cardiacmotion.study.loops import Loop
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import Snapshots, take_snapshots
from cardiacmotion.study.subject import Subject
from cardiacmotion.study.uncertainty.estimate import with_intervals
from cardiacmotion.study.units import TOO_FAST, check_unit, is_too_fast

logger = logging.getLogger(__name__)
MOST_REGIONS = 255
POINTS_BEYOND_MM = 15.0
"""Past the motion's grid, points move as its edge does."""
PART_OF_BEAT = "The last frame does not lead back to the first, so the clip was tracked as part of a beat."
NO_SPECKLE = "The speckle does not last from frame to frame, so the motion rests on the borders and the annulus."
STITCHED = "The clip is stitched from several beats. Where a seam shows them out of step or apart, that is allowed for."
STACK_ALONE = (
    "GLS is the least certain figure: with no long-axis view in the fit, it is inferred from the slices, and not seen."
)


def analyse(
    subject: Subject, settings: Settings, points_lps: Array | None, regions: Volume | None, progress: Progress
) -> Result:
    """The outlined beat. `points_lps` are to be followed, and `regions` are labels to give strain in."""
    factor = subject.magnification
    _check_points(None if points_lps is None else points_lps * factor, motion_grid(subject.wall.scaled(factor)))
    result = _analyse_adult(subject.scaled(factor), settings, regions and regions.scaled(factor), progress)
    landmarks = subject.landmarks and replace(subject.landmarks, frame=subject.reference_frame)
    return replace(result.scaled(1 / factor), points_lps=points_lps, landmarks=landmarks)


def _analyse_adult(subject: Subject, settings: Settings, regions: Volume | None, progress: Progress) -> Result:
    settings, exam = replace(settings, reference_frame=subject.reference_frame), subject.exam
    if settings.frame_time_ms is not None:
        times_ms = settings.frame_time_ms * np.arange(len(exam.outlined))
        exam = replace(exam, views=tuple(replace(view, times_ms=times_ms) for view in exam.views))
    shares = {} if regions is None else _region_shares(regions, subject)
    beats = find_beats(exam.outlined, subject.ventricle.mesh.nodes_lps, subject.reference_frame)
    own, notes = beats[0][0], subject.notes
    _check_beat(own, settings)
    if settings.check:
        check_unit(subject.ventricle.axes.length_mm / subject.magnification, exam.outlined.part(own).times_ms)
    if subject.contours and not settings.refine:
        raise InputError("--no-refine runs a paper's method alone, which takes the outline of one frame; give only one")
    if len(beats) == 1 and len(own) == len(exam.outlined) - 1:
        notes += (f"The clip holds its first frame twice. The beat is frames {own[0]} to {own[-1]}.",)
    elif len(own) < len(exam.outlined):
        notes += (f"The clip holds {len(beats)} whole beats. This is the outlined one, frames {own[0]} to {own[-1]}.",)

    chosen, figures = beats if settings.beats == "each" else beats[:1], []
    for number, (frames, like) in enumerate(chosen[::-1]):  # the outlined beat comes last, and only it is kept
        local = settings if frames is own else replace(settings, reference_frame=like, ed_frame=None, es_frame=None)
        share = part(progress, number / len(chosen), (number + 1) / len(chosen))
        beat = replace(subject, exam=exam.part(frames), contours=subject.contours.within(frames))
        result = analyse_beat(beat, local.counted_from(frames.start), shares, share, with_loops=frames is own)
        figures.append({"first_frame": frames[0], "last_frame": frames[-1], **result.measures.figures})
    each = tuple(sorted(figures, key=itemgetter("first_frame"))) if len(figures) > 1 else ()
    if subject.acquired:
        result = replace(result, sequence=replace(subject.acquired.part(own), times_ms=result.evidence.times_ms))
    result = replace(result, settings=settings, notes=notes + result.notes, first_frame=own.start, beats=each)
    return with_intervals(replace(result, outline_source=subject.outline_source))


def analyse_beat(
    subject: Subject, settings: Settings, regions: dict[str, Array], progress: Progress, with_loops: bool = True
) -> Result:
    """The subject's frames are one beat's, and it and the result are magnified. `regions` are those of `Evidence`."""
    exam = subject.exam
    if exam.outlined.kind == "plane" and exam.modality.speckle:
        exam = replace(exam, views=(without_overlays(exam.outlined),))
    ventricle, reference = subject.ventricle, settings.reference_frame or 0
    aligned = replace(exam, views=tuple(view.aligned() for view in exam.views))
    fit = prepare_fit(aligned, subject.wall, reference, subject.contours)
    images, cycle = fit.views[0], fit.cycle
    if settings.check:
        check_frame_order(images.outlines())
        check_slices_in_step(aligned.outlined, ventricle.outline.points_lps(CAVITY))
    logger.info("fitting %s as %s over %s", [view.kind for view in exam.views], exam.modality, cycle)
    estimate, polyaffine = estimate_motion(fit, aligned, ventricle.mesh, settings, progress)

    progress("Measuring strain", 0.85)
    motion, ventricle = estimate.motion, replace(ventricle, mesh=estimate.mesh or ventricle.mesh)
    speckled = speckle_lasts(images, subject.wall)
    clarity = np.full(ventricle.mesh.segments.shape, 1 if estimate.clarity is None else estimate.clarity, np.float32)
    evidence = Evidence(
        quality=wall_quality(motion, ventricle, aligned, images, cycle, speckled) * clarity,
        clarity=clarity,
        times_ms=exam.outlined.times_ms,
        closed=cycle.closed,
        textured=speckled,
        drawn_regions=regions,
        thickness_assumed=subject.thickness_assumed,
        hinges=(fit.hinges is not None and settings.refine) or images.textured,
        twist_error_degrees=estimate.twist_error_degrees,
        annulus_hidden=not speckled and annulus_hidden(images, subject.wall),
        timing_hidden=bool(images.stitching and images.stitching.hides_timing(ventricle.outline.points_lps(WALL))),
    )
    measures = measure(motion, ventricle, evidence, settings, subject.magnification)
    if settings.check and measures.figures["ef_percent"] is not None and not is_one_beat(measures.volumes_ml[:, 0]):
        raise InputError(
            "the cavity empties and fills more than once, in beats that are too unlike to tell apart; cut the clip to "
            "one beat, and check the order of its frames"
        )
    open_clip = cycle.frames >= FEWEST_FRAMES and not cycle.closed

    def pictures() -> tuple[Snapshots, tuple[Loop, ...]]:
        kept = take_snapshots(aligned.views, ventricle, motion, (measures.ed_frame, measures.es_frame))
        return kept, take_loops(aligned.views, ventricle, motion, kept) if with_loops else ()

    own = polyaffine if measures.ed_frame == reference else None
    (snapshots, loops), polyaffine = together(pictures, lambda: own or project(motion, ventricle, measures.ed_frame))
    return Result(
        method="track" if isinstance(settings, TrackSettings) else "fit",
        settings=settings,
        modality=exam.modality.name,
        views=tuple(view.description for view in exam.views),
        ventricle=ventricle,
        motion=motion,
        polyaffine=polyaffine,
        evidence=evidence,
        measures=measures,
        snapshots=snapshots,
        loops=loops,
        notes=(PART_OF_BEAT,) * open_clip
        + (NO_SPECKLE,) * (images.textured and not speckled)
        + (TOO_FAST,) * (cycle.closed and is_too_fast(evidence.times_ms, subject.magnification))
        + (STITCHED,) * bool(images.stitching)
        + (STACK_ALONE,) * (exam.outlined.kind == "stack" and not evidence.hinges),
        corrections=subject.contours,
        sequence=exam.outlined,
        magnification=subject.magnification,
    )


def _check_beat(frames: range, settings: Settings) -> None:
    if len(frames) > MOST_FRAMES_IN_BEAT:
        raise InputError(f"the beat has {len(frames)} frames; the limit is {MOST_FRAMES_IN_BEAT}")
    for name, frame in (("end-diastolic", settings.ed_frame), ("end-systolic", settings.es_frame)):
        if frame is not None and frame not in frames:
            raise InputError(
                f"the {name} frame {frame} is out of range: the beat's frames are {frames[0]} to {frames[-1]}"
            )


def _region_shares(labels: Volume, subject: Subject) -> dict[str, Array]:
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
