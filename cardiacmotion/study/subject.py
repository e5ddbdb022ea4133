"""One exam with its ventricle, from inputs that are checked against each other."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.apical import long_axis, revolved_wall
from cardiacmotion.anatomy.axes import cavity_radius_mm, find_axes
from cardiacmotion.anatomy.breath_holds import find_slice_shifts
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle, lone_cavity
from cardiacmotion.anatomy.skipped_slices import fill_skipped_slices
from cardiacmotion.anatomy.ventricle import Ventricle, model_ventricle
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.modality import Modality, decide_modality
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.segmentation.extent import extent_of_cavity, extent_of_landmarks, layers_within
from cardiacmotion.segmentation.first_outline import outline_from_landmarks, wall_around
from cardiacmotion.segmentation.insertions import check_insertions
from cardiacmotion.segmentation.sides import orient_plane
from cardiacmotion.segmentation.whole_outline import outline_from_views
from cardiacmotion.settings import Settings
from cardiacmotion.study.outline_checks import check_round, outlined_frame
from cardiacmotion.study.whole_exam import describe_views, join_planes


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    exam: Exam
    reference_frame: int
    ventricle: Ventricle
    wall: Wall
    notes: tuple[str, ...]


def model_subject(
    view: View, named: int | None, drawn: Volume | None, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    """The outline is drawn if there is none, and completed if it is only a cavity. Its frame need not be `named`."""
    view, missing_lps = (view if drawn is None else view.placed_like(drawn)).finite()
    stated, frame, notes = settings.modality or view.header_modality, named or 0, list(view.notes)
    if drawn is None:
        assert landmarks is not None
        view, modality, outline = draw_outline(view, frame, landmarks, stated)
        notes.append("The outline was drawn from the landmarks; check its contours.")
    else:
        drawn, skipped = (drawn, 0) if view.kind == "plane" else fill_skipped_slices(drawn)
        notes += [f"Nothing is drawn on {skipped} of the inner slices, so they were interpolated."] * bool(skipped)
        cavity = None if view.kind == "plane" else lone_cavity(drawn)
        outline = find_ventricle(drawn, view.grid) if cavity is None else Outline.of_cavity(cavity)
        layers = (
            [outline.points_lps(label) for label in (CAVITY, WALL)]
            if cavity is None
            else layers_within(*extent_of_cavity(cavity, view.grid))
        )
        if settings.check and (frame := outlined_frame(view, outline.labels, named)) != (named or 0):
            notes.append(f"No frame was named, and the outline fits frame {frame}, so it is taken to be of that one.")
        modality = decide_modality(view.frame(frame), layers, stated)
        if cavity is not None:
            if settings.check:
                check_round(cavity)
            outline = find_ventricle(wall_around(view.frame(frame), cavity, landmarks, modality), view.grid)
            notes.append("The wall was found around the given cavity; check its contours.")
    if outline.labels.at(missing_lps).any():
        raise InputError("the sequence holds values that are not numbers (NaN or infinity) within the ventricle")
    planes: tuple[View, ...] = ()
    if view.kind == "plane":
        ventricle, wall, mended = _in_plane(view, frame, modality, outline, landmarks, settings.display)
    else:
        shifts, unused = find_slice_shifts(outline, view.grid), dict[str, str]()
        if view.long_axes:
            axes = find_axes(outline, landmarks)
            shifts, planes, unused = join_planes(view, axes, cavity_radius_mm(outline, axes), shifts)
        notes += describe_views(replace(view, shifts=shifts), planes, unused)
        ventricle, wall, mended = model_ventricle(outline, landmarks, shifts)
        if planes and drawn is None:
            assert landmarks is not None
            images = [other.frame(frame) for other in (replace(view, shifts=shifts).aligned(), *planes)]
            outline, marks = outline_from_views(images, wall, landmarks.moved(shifts), modality)
            ventricle, wall, mended = model_ventricle(outline, marks, SliceShifts.none(view.grid))
            ventricle = replace(ventricle, shifts=shifts)
    if settings.check and landmarks is not None and modality.name == "cine" and view.kind != "plane":
        check_insertions(view.frame(frame), ventricle)
    exam = Exam((replace(view, shifts=ventricle.shifts, long_axes=()), *planes), modality)
    return Subject(exam=exam, reference_frame=frame, ventricle=ventricle, wall=wall, notes=(*notes, *mended))


def _in_plane(
    view: View, frame: int, modality: Modality, outline: Outline, landmarks: Landmarks | None, display: str | None
) -> tuple[Ventricle, Wall, list[str]]:
    axes, note = orient_plane(view, frame, modality, outline, long_axis(outline, landmarks), display)
    wall = revolved_wall(outline, axes)
    return Ventricle(outline, axes, build_mesh(wall), SliceShifts.none(view.grid)), wall, [note]


def draw_outline(
    view: View, frame: int, landmarks: Landmarks, modality_name: str | None
) -> tuple[View, Modality, Outline]:
    """The view as the landmarks place it, its modality, and the outline of one frame."""
    view = view.placed_at(np.array(list(landmarks.named().values())))
    layers = layers_within(*extent_of_landmarks(landmarks, view.grid))
    modality = decide_modality(view.frame(frame), layers, modality_name or view.header_modality)
    return view, modality, outline_from_landmarks(view.frame(frame), landmarks, modality)
