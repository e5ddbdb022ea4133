"""One exam with its ventricle, from inputs that are checked against each other."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.apical import long_axis, revolved_wall
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle, lone_cavity
from cardiacmotion.anatomy.ventricle import Ventricle, model_ventricle
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.modality import Modality, decide_modality
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.segmentation.extent import extent_of_cavity, extent_of_landmarks, layers_within
from cardiacmotion.segmentation.first_outline import outline_from_landmarks, wall_around
from cardiacmotion.segmentation.sides import orient_plane
from cardiacmotion.settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    exam: Exam
    reference_frame: int
    ventricle: Ventricle
    wall: Wall
    notes: tuple[str, ...]


def model_subject(
    view: View, frame: int, drawn: Volume | None, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    """The outline is drawn if there is none, and completed if it is only a cavity."""
    stated, modality, notes = settings.modality or view.header_modality, None, list(view.notes)
    if drawn is None:
        assert landmarks is not None
        view, modality, drawn = draw_outline(view, frame, landmarks, stated)
        notes.append("The outline was drawn from the landmarks; check its contours.")
    else:
        view = view.placed_like(drawn)
        if view.kind == "plane":
            return _in_plane(view, frame, find_ventricle(drawn, view.grid), landmarks, settings)
        if (cavity := lone_cavity(drawn)) is not None:
            modality = decide_modality(view.frame(frame), layers_within(*extent_of_cavity(cavity, view.grid)), stated)
            drawn = wall_around(view.frame(frame), cavity, landmarks, modality)
            notes.append("The wall was found around the given cavity; check its contours.")
    ventricle, wall, mended = model_ventricle(drawn, landmarks, view.grid)
    view = replace(view, shifts=ventricle.shifts)
    if modality is None:
        layers = [ventricle.outline.points_lps(label) for label in (CAVITY, WALL)]
        modality = decide_modality(view.part(range(frame, frame + 1)).aligned().frame(0), layers, stated)
    return Subject(
        exam=Exam((view,), modality), reference_frame=frame, ventricle=ventricle, wall=wall, notes=(*notes, *mended)
    )


def _in_plane(view: View, frame: int, outline: Outline, landmarks: Landmarks | None, settings: Settings) -> Subject:
    layers = [outline.points_lps(label) for label in (CAVITY, WALL)]
    modality = decide_modality(view.frame(frame), layers, settings.modality or view.header_modality)
    axes, note = orient_plane(view, frame, modality, outline, long_axis(outline, landmarks), settings.display)
    wall = revolved_wall(outline, axes)
    ventricle = Ventricle(outline, axes, build_mesh(wall), SliceShifts.none(view.grid))
    return Subject(
        exam=Exam((view,), modality), reference_frame=frame, ventricle=ventricle, wall=wall, notes=(*view.notes, note)
    )


def draw_outline(
    view: View, frame: int, landmarks: Landmarks, modality_name: str | None
) -> tuple[View, Modality, Volume]:
    """The view as the landmarks place it, its modality, and the labels of one frame."""
    view = view.placed_at(np.array(list(landmarks.named().values())))
    layers = layers_within(*extent_of_landmarks(landmarks, view.grid))
    modality = decide_modality(view.frame(frame), layers, modality_name or view.header_modality)
    return view, modality, outline_from_landmarks(view.frame(frame), landmarks, modality)
