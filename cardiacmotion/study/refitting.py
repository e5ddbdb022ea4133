"""Gives a finished result its images again, to judge a corrected motion by, or to fit a new outline to."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.hounsfield import working_view
from cardiacmotion.imaging.magnification import scaled_view
from cardiacmotion.imaging.modality import Modality, decide_modality
from cardiacmotion.imaging.overlays import without_overlays
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.progress import silent
from cardiacmotion.strain.quality import wall_quality
from cardiacmotion.study.pipeline import analyse_beat
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import snapshot_images, snapshot_points
from cardiacmotion.study.subject import Subject
from cardiacmotion.study.whole_exam import join_planes

LEAST_LIKENESS = 0.95
"""The correlation between the pictures that a result keeps, and the same planes of the images that are given."""


def with_images(found: Result, view: View) -> Result:
    """The result holding its images again, if these are they."""
    factor = found.magnification
    return replace(found, sequence=scaled_view(_own_beat(found.scaled(factor), scaled_view(view, factor)), 1 / factor))


def _own_beat(found: Result, view: View) -> View:
    view = view.placed_at(found.ventricle.outline.labels.nonzero_lps())
    if len(view) < found.frames.stop or not view.grid.matches(found.ventricle.grid):
        raise InputError("the images are not this result's: their size, position or number of frames is another")
    view = replace(view.finite()[0].without(found.settings.excluded), shifts=found.ventricle.shifts).part(found.frames)
    kept, view = found.snapshots, without_overlays(view) if view.kind == "plane" and found.modality == "echo" else view
    again = snapshot_images(
        as_fitted(found, view).aligned(), snapshot_points(kept.corners_lps, view.grid)[:3], kept.frames
    )
    if not np.corrcoef(again.ravel(), kept.images[:, :3].ravel())[0, 1] > LEAST_LIKENESS:
        raise InputError("the images are not this result's: they show something else")
    return view


def as_fitted(found: Result, view: View) -> View:
    if found.modality != "ct" or view.kind != "volume":
        return view
    return working_view(view, found.ventricle.outline.labels.nonzero_lps())


def requalified(found: Result) -> Result:
    """With the tracking quality of its present motion. `found` is magnified, with images and their clarity."""
    evidence, outline, motion = found.evidence, found.ventricle.outline, found.motion
    view, modality = _fitted_view(found)
    exam, cycle = Exam((view.aligned(),), modality), Cycle(len(motion), motion.reference_frame, evidence.closed)
    images = ScaleSpace(exam.outlined, modality, cycle.reference, *map(outline.points_lps, (CAVITY, WALL)))
    quality = wall_quality(motion, found.ventricle, exam, images, cycle, evidence.textured)
    return replace(found, evidence=replace(evidence, quality=quality * evidence.clarity))


def _fitted_view(found: Result) -> tuple[View, Modality]:
    assert found.sequence is not None
    view = as_fitted(found, replace(found.sequence, shifts=found.ventricle.shifts))
    layers = [*map(found.ventricle.outline.points_lps, (CAVITY, WALL))]
    return view, decide_modality(view.frame(found.motion.reference_frame), layers, found.modality)


def refit(found: Result) -> Result:
    """As the first run would have been with its present outline and corrections. `found` is magnified, with images."""
    (view, modality), ventricle = _fitted_view(found), found.ventricle
    outline, axes, wall = ventricle.outline, ventricle.axes, ventricle.wall()
    view = replace(view, long_axes=view.long_axes if len(found.views) > 1 else ())
    shifts, planes, _ = join_planes(view, modality, outline, axes, ventricle.shifts)
    if len(planes) < len(found.views) - 1:
        raise InputError(
            f"the result was fitted with {len(found.views) - 1} long-axis views; give them with the images"
        )
    shifted = view.shifts and replace(view.shifts, exact_lps=shifts.exact_lps)
    exam = Exam((replace(view, shifts=shifted), *planes), modality)
    ventricle = replace(ventricle, mesh=build_mesh(wall))
    subject = Subject(
        exam=exam,
        reference_frame=found.motion.reference_frame,
        ventricle=ventricle,
        wall=wall,
        notes=(),
        contours=found.corrections,
        thickness_assumed=found.evidence.thickness_assumed,
        magnification=found.magnification,
    )
    again = analyse_beat(subject, found.beat_settings, found.evidence.drawn_regions, silent)
    fitted = ("ventricle", "motion", "polyaffine", "evidence", "measures", "snapshots", "loops")
    return replace(found, **{name: getattr(again, name) for name in fitted})
