"""One exam with its ventricle, from inputs that are checked against each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from cardiacmotion.anatomy.apical import long_axis, revolved_wall
from cardiacmotion.anatomy.axes import find_axes
from cardiacmotion.anatomy.breath_holds import align_landmarks, align_outline, find_slice_shifts
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle, lone_cavity
from cardiacmotion.anatomy.size import magnification_for, size_of_labels, size_of_landmarks
from cardiacmotion.anatomy.skipped_slices import fill_skipped_slices
from cardiacmotion.anatomy.ventricle import Ventricle, model_ventricle
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.errors import InputError, about
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.hounsfield import working_labels, working_view
from cardiacmotion.imaging.magnification import at_true_size, refusing_at_true_size, scaled_view
from cardiacmotion.imaging.modality import Modality, decide_modality
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.drawn_contours import contour_points
from cardiacmotion.segmentation.extent import extent_of_cavity, extent_of_landmarks, layers_within
from cardiacmotion.segmentation.first_outline import outline_from_landmarks, wall_around
from cardiacmotion.segmentation.insertions import check_insertions
from cardiacmotion.segmentation.plane_outline import outline_in_plane
from cardiacmotion.segmentation.sides import orient_plane
from cardiacmotion.segmentation.whole_outline import outline_from_views
from cardiacmotion.settings import Settings
from cardiacmotion.study.gated_ct import heart_in_ct
from cardiacmotion.study.outline_checks import check_round, outlined_frame
from cardiacmotion.study.search import find_in_exam
from cardiacmotion.study.units import small_heart_note
from cardiacmotion.study.whole_exam import describe_views, join_planes

FROM_LANDMARKS = "The outline was drawn from the landmarks; check its contours."
AROUND_CAVITY = "The wall was found around the given cavity; check its contours."


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    exam: Exam
    reference_frame: int
    ventricle: Ventricle
    wall: Wall
    notes: tuple[str, ...]
    landmarks: Landmarks | None = None
    """As they were given or found."""
    outline_source: str = "labels"
    """As in `Result`."""
    thickness_assumed: bool = False
    """As in `Evidence`."""
    contours: ContourPoints = field(default_factory=ContourPoints.none)
    """What the user drew on other frames."""
    magnification: float = 1.0
    """What brings the heart from its true size to an adult's, at which it is modelled and fitted."""
    acquired: View | None = None
    """The outlined view as it was given, where the exam holds only the `working_view` of a CT."""

    def scaled(self, factor: float) -> "Subject":
        """With every length times `factor`."""
        if factor == 1:
            return self
        return replace(
            self,
            exam=replace(self.exam, views=tuple(scaled_view(view, factor) for view in self.exam.views)),
            ventricle=self.ventricle.scaled(factor),
            wall=self.wall.scaled(factor),
            landmarks=self.landmarks and self.landmarks.scaled(factor),
            contours=self.contours.scaled(factor),
            acquired=self.acquired and scaled_view(self.acquired, factor),
        )


def model_subject(
    view: View, named: int | None, drawn: Volume | None, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    """The outline is drawn if there is none, and completed if it is only a cavity. Its frame need not be `named`.

    With no landmarks either, the heart is found. What is given, and what is returned, is at the heart's true size.
    """
    if drawn or landmarks:
        return replace(_model_marked(view, named, drawn, landmarks, settings), landmarks=landmarks)
    found = find_in_exam(view, named, settings)
    with about("the left ventricle was not found for sure, so give its landmarks or an outline. With those found"):
        subject = _model_marked(replace(view, other_grid=None), found.frame, None, found.landmarks, settings)
    notes = (note for note in subject.notes if note != FROM_LANDMARKS)
    return replace(subject, landmarks=found.landmarks, outline_source="nothing", notes=(*found.notes, *notes))


def _model_marked(
    view: View, named: int | None, drawn: Volume | None, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    if drawn:
        size = size_of_labels(drawn)
    else:
        assert landmarks is not None
        size = size_of_landmarks(landmarks)
    factor = magnification_for(size, view.grid)
    view, drawn, landmarks = (
        scaled_view(view, factor),
        drawn and drawn.scaled(factor),
        landmarks and landmarks.scaled(factor),
    )
    with refusing_at_true_size(factor):
        subject = _model_adult(view, named, drawn, landmarks, settings).scaled(1 / factor)
    notes = [*view.notes, *(at_true_size(note, factor) for note in subject.notes)]
    notes += [small_heart_note(subject.ventricle.axes.length_mm, factor)] * (factor != 1)
    return replace(subject, notes=tuple(notes), magnification=factor)


def _model_adult(
    view: View, named: int | None, drawn: Volume | None, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    view, missing_lps = (view if drawn is None else view.placed_like(drawn)).finite()
    view = view.without(settings.excluded)
    stated, frame, notes = settings.modality or view.header_modality, named or 0, list[str]()
    view = view.placed_at(np.array(list(landmarks.named().values()))) if landmarks and drawn is None else view
    acquired = None
    if (heart_lps := heart_in_ct(view, frame, drawn, landmarks, stated)) is not None:
        acquired, stated, view = view, "ct", replace(working_view(view, heart_lps), header_modality="ct")
    if drawn is None:
        assert landmarks is not None
        source, (modality, outline) = "landmarks", _draw_outline(view, frame, landmarks, stated)
        notes.append(FROM_LANDMARKS)
    else:
        source, frame, modality, outline = _take_outline(view, named, view.erased(drawn), landmarks, settings, notes)
    if outline.labels.at(missing_lps).any():
        raise InputError("the sequence holds values that are not numbers (NaN or infinity) within the ventricle")
    if view.kind == "plane":
        axes, note = orient_plane(view, frame, modality, outline, long_axis(outline, landmarks), settings.display)
        wall, planes, notes = revolved_wall(outline, axes), tuple[View, ...](), [*notes, note]
        ventricle = Ventricle(outline, axes, build_mesh(wall), SliceShifts.none(view.grid))
    else:
        ventricle, wall, planes = _in_space(view, frame, modality, outline, landmarks, drawn is None, notes)
        if settings.check and landmarks is not None and modality.name == "cine":
            check_insertions(view.frame(frame), ventricle)
    exam = Exam((replace(view, shifts=ventricle.shifts), *planes), modality)
    if acquired:  # results lie on the grid that was given
        ventricle = replace(ventricle, shifts=SliceShifts.none(acquired.grid))
    with_insertions = view.kind != "plane" and landmarks is not None and len(landmarks.insertions) > 0
    return Subject(
        exam=exam,
        reference_frame=frame,
        ventricle=ventricle,
        wall=wall,
        notes=tuple(notes),
        acquired=acquired,
        outline_source=source,
        thickness_assumed=modality.speckle and drawn is None and not with_insertions,
    )


def with_outlines(subject: Subject, outlines: Mapping[int, Volume], settings: Settings) -> Subject:
    """With the contours of other frames than the reference."""
    factor, adult = subject.magnification, subject.scaled(subject.magnification)
    view, ventricle, contours = adult.exam.outlined, adult.ventricle, ContourPoints.none()
    for frame, drawn in sorted(outlines.items()):
        view.check_frame(frame, "an outline's frame")
        if frame == subject.reference_frame:
            raise InputError(f"frame {frame} is the reference frame, and is given a second outline")
        with about(f"frame {frame}"), refusing_at_true_size(factor):
            outline = later_outline(view.erased(drawn.scaled(factor)), ventricle.grid, adult.exam.modality.name)
            if settings.check:
                outlined_frame(view, outline.labels, frame)
        contours += contour_points(align_outline(outline, ventricle.shifts), frame)
    note = f"The outlines of frame {', '.join(map(str, sorted(outlines)))} were fitted with the images."
    return replace(subject, contours=contours.scaled(1 / factor), notes=subject.notes + (note,) * bool(outlines))


def later_outline(drawn: Volume, image: Grid, modality: str) -> Outline:
    """Of a frame that is not the reference, which may have a cavity alone."""
    drawn, _ = _mended(drawn, image, modality)
    cavity = lone_cavity(drawn)
    return Outline.of_cavity(cavity) if cavity else find_ventricle(drawn, image)


def _mended(drawn: Volume, image: Grid, modality: str | None) -> tuple[Volume, int]:
    """The labels with no slice skipped, and how many were. A CT's are made no finer than the fit needs."""
    if image.is_plane:
        return drawn, 0
    drawn, skipped = fill_skipped_slices(drawn)
    return working_labels(drawn) if modality == "ct" else drawn, skipped


def _take_outline(
    view: View, named: int | None, drawn: Volume, landmarks: Landmarks | None, settings: Settings, notes: list[str]
) -> tuple[str, int, Modality, Outline]:
    """With what the user gave of it, as `Subject.outline_source` names that, and its frame."""
    stated = settings.modality or view.header_modality
    drawn, skipped = _mended(drawn, view.grid, stated)
    notes += [f"Nothing is drawn on {skipped} of the inner slices, so they were interpolated."] * bool(skipped)
    cavity, frame = None if view.kind == "plane" else lone_cavity(drawn), named or 0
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
        notes.append(AROUND_CAVITY)
    return "labels" if cavity is None else "cavity", frame, modality, outline


def _draw_outline(view: View, frame: int, landmarks: Landmarks, stated: str | None) -> tuple[Modality, Outline]:
    if view.kind == "plane":
        return outline_in_plane(view.frame(frame), landmarks, stated)
    modality = decide_modality(view.frame(frame), layers_within(*extent_of_landmarks(landmarks, view.grid)), stated)
    return modality, outline_from_landmarks(view.frame(frame), landmarks, modality, view.excluded)


def _in_space(
    view: View,
    frame: int,
    modality: Modality,
    outline: Outline,
    landmarks: Landmarks | None,
    redraw: bool,
    notes: list[str],
) -> tuple[Ventricle, Wall, tuple[View, ...]]:
    """The ventricle of a volume or a stack, and the long-axis planes. With those, our own outline is drawn again."""
    shifts, planes, unused = find_slice_shifts(outline, view.grid), tuple[View, ...](), dict[str, str]()
    if view.long_axes:
        shifts, planes, unused = join_planes(view, modality, outline, find_axes(outline, landmarks), shifts)
    view = replace(view, shifts=shifts)
    ventricle, wall, mended = model_ventricle(outline, landmarks, shifts)
    if planes and redraw and landmarks:
        stack = replace(view.part(range(frame, frame + 1)), shifts=shifts).aligned().frame(0)
        images = [stack, *(plane.frame(frame) for plane in planes)]
        outline, landmarks = outline_from_views(
            images, wall, align_landmarks(landmarks, shifts), modality, view.excluded
        )
        ventricle, wall, mended = model_ventricle(outline, landmarks, SliceShifts.none(view.grid))
    notes += describe_views(view, planes, unused) + mended
    return replace(ventricle, shifts=shifts), wall, planes
