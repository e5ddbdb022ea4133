"""Fits a finished result again, to its images and to what the user has drawn since."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.apical import revolved_wall
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.anatomy.wall import fit_wall
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.hounsfield import working_view
from cardiacmotion.imaging.magnification import scaled_view
from cardiacmotion.imaging.modality import decide_modality
from cardiacmotion.imaging.overlays import without_overlays
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.progress import silent
from cardiacmotion.registration.constraints import ContourPoints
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


def refit(found: Result, ventricle: Ventricle, contours: ContourPoints) -> Result:
    """As the first run would have been with this outline and these contours. `found` is magnified, with images."""
    assert found.sequence is not None
    view = as_fitted(found, replace(found.sequence, shifts=ventricle.shifts))
    outline, axes = ventricle.outline, ventricle.axes
    wall = (revolved_wall if view.kind == "plane" else fit_wall)(outline, axes)
    modality = decide_modality(
        view.frame(found.motion.reference_frame), [*map(outline.points_lps, (CAVITY, WALL))], found.modality
    )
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
        contours=contours,
        thickness_assumed=found.evidence.thickness_assumed,
        magnification=found.magnification,
    )
    again = analyse_beat(subject, found.beat_settings, found.evidence.drawn_regions, silent)
    fitted = ("ventricle", "motion", "polyaffine", "evidence", "measures", "snapshots", "loops")
    return replace(found, **{name: getattr(again, name) for name in fitted})
