"""What the study part of both panels shows and does."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cardiacmotion.anatomy.landmarks import NAMES as LANDMARKS
from cardiacmotion.anatomy.landmarks import needed_names
from cardiacmotion.errors import InputError
from cardiacmotion.mrml import database, display, views
from cardiacmotion.mrml.nodes import VIEW, Group, Node, browser_of, groups_of, is_a, proxy_of
from cardiacmotion.mrml.placing import place_points, stop_placing
from cardiacmotion.scene.panels.corrections import OUTLINE, POINTS, Corrections
from cardiacmotion.scene.panels.packages import missing_packages
from cardiacmotion.scene.panels.presenter import Presenter
from cardiacmotion.scene.panels.shown import Shown
from cardiacmotion.scene.panels.text import _
from cardiacmotion.settings import SETTINGS

OTHER_OUTLINE = "outline of frame"
ONE_STUDYS_SETTINGS = (
    "reference_frame",
    "modality",
    "view",
    "exclude_slices",
    "display",
    "ed_frame",
    "es_frame",
    "frame_time_ms",
    "body_surface_m2",
)


class Source(NamedTuple):
    """Where an exam was read from. A path can name a patient, so it is not kept in the scene."""

    paths: Any
    series: Sequence[int] = ()
    in_database: bool = False


class Arrangement(NamedTuple):
    """What the views are to show next, as `views.show_study` takes it."""

    sequence: Node | None
    result: Group | None = None
    cuts: Sequence[Any] = ()
    moved: bool = True


class StudyPresenter(Presenter):
    def __init__(self, logic: Any) -> None:
        super().__init__(logic)
        self.corrections = Corrections(self)
        self.arrangement: Arrangement | None = None
        self.source: Source | None = None
        """Of the chosen exam, or of the last that could not be opened."""
        self._sources: dict[Node, Source] = {}
        self._cuts: Sequence[Any] = ()

    @property
    def kind(self) -> type[Any]:
        return SETTINGS[self.logic.method]

    @property
    def browser(self) -> Node | None:
        result, sequence = self.group("result"), self.node("sequence")
        return result["browser"] if result else sequence and browser_of(sequence)

    @property
    def shown(self) -> Shown | None:
        result = self.group("result")
        return Shown.of(result, result["wall"].GetDisplayNode().GetActiveScalarName()) if result else None

    def why_not_apply(self) -> str:
        """Empty if Apply can run."""
        sequence = self.node("sequence")
        if self.job:
            return _("Wait for the work that is running, or cancel it.")
        if sequence is None:
            return _("Choose or open a sequence.")
        if sequence.GetNumberOfDataNodes() < 2 or not is_a(sequence.GetNthDataNode(0), "vtkMRMLScalarVolumeNode"):
            return _("The sequence must hold two or more volumes.")
        if (
            not self.value("view")
            and (image := sequence.GetNthDataNode(0).GetImageData())
            and 1 in image.GetDimensions()
        ):
            if database.study_of(sequence) and not database.clip_of(sequence):
                return _(
                    "This is one slice of an exam. Press DICOM database… to open it whole, or set View to use it alone."
                )
            return _("This is one plane. Set View, under Advanced, to the view that it shows.")
        if self.value("reference_frame", 0) >= sequence.GetNumberOfDataNodes():
            return _("The outlined frame is past the end of the sequence.")
        if self._landmarks and (missing := self._unplaced()):
            return _("Place the landmark '{name}'.").format(name=missing[0])
        return self.settings_problem(self.kind)

    @property
    def can_draw(self) -> bool:
        return bool(self.node("sequence") and self.node("landmarks") and not self._unplaced())

    @property
    def _landmarks(self) -> Node | None:
        """A list on which nothing is placed counts as none."""
        points = self.node("landmarks")
        return points if points and points.GetNumberOfDefinedControlPoints() else None

    @property
    def _image_settings(self) -> dict[str, Any]:
        """Those that finding and drawing need."""
        return {name: self.value(name) for name in ("modality", "view", "exclude_slices")}

    def guidance(self) -> str:
        if not self.node("landmarks") and not self.node("outline"):
            return _("Apply finds the landmarks by itself. To check them first, press Find.")
        if not self.node("landmarks") and self.value("view"):
            return _("One view needs no landmarks beside its outline.")
        if not self.node("landmarks"):
            return _("Without landmarks there are only global values, unless the outline has the right ventricle.")
        hints = (
            _("Click the tip of the cavity."),
            _("Click the centre of the mitral valve's plane."),
            _("At mid level, click where the right ventricle meets the front of the epicardium."),
            _("At mid level, click where the right ventricle meets the underside of the epicardium."),
        )
        missing = self._unplaced()
        if not (missing or self.value("view") or self.node("landmarks").GetNumberOfControlPoints() > 2):
            return _("Without the insertions there are only global values. Press Place to click all four points.")
        return (
            dict(zip(LANDMARKS, hints, strict=True)).get(missing[0], "")
            if missing
            else _("All the landmarks are placed. Drag any that is wrong, then Apply.")
        )

    def choose_sequence(
        self, sequence: Node | None, outline: Node | None = None, landmarks: Node | None = None
    ) -> None:
        """What was drawn on one study is never left chosen, or shown, for another."""
        before = self.node("sequence")
        if before is sequence:
            return
        self.choose("sequence", sequence)
        self.source, self._cuts = self._sources.get(sequence), ()
        if before is not None or self.value("had_sequence"):  # it may have been deleted
            self._hide_inputs()
            for role in ("outline", "landmarks", "regions", "points"):
                self.choose(role, None)
            self.clear_other_outlines()
            for name in ONE_STUDYS_SETTINGS:
                self.parameters.UnsetParameter(name)
        self.set_value("had_sequence", sequence is not None)
        if view := sequence and sequence.GetAttribute(VIEW):
            self.set_value("view", view)
        if outline or landmarks:
            self.choose("outline", outline)
            self.choose("landmarks", landmarks)
        self.choose_result(self._own_result())

    def _own_result(self) -> Group | None:
        sequence = self.node("sequence")
        return next((found for found in self.logic.results() if sequence and found["images"] is sequence), None)

    def leave_scene(self) -> None:
        super().leave_scene()
        self.source, self.arrangement, self._cuts = None, None, ()
        if self.logic.scene.IsClosing():
            self._sources.clear()

    def take_views(self, for_inputs: bool = False) -> None:
        """Before the user clicks in them: they must show this panel's result, or `for_inputs` its sequence."""
        result, sequence = self.group("result"), self.node("sequence")
        if for_inputs and result and result["images"] is not sequence:
            self.choose_result(self._own_result())
        elif (images := result["images"] if result else sequence) and not views.is_showing(images):
            self._show_only(result)
            self.arrangement = Arrangement(images, result, self._cuts)

    def choose_result(self, result: Group | None) -> None:
        if result and result["browser"]:
            self.present(result)
            self.logic.showFrame(result, result.note("summary")["es_frame"])
        else:
            self._show_only(result)
            self._look_at_heart()

    def delete_result(self) -> None:
        self.logic.deleteResult(self.node("result"))
        for role in ("outline", "landmarks"):
            if node := self.node(role):
                node.SetDisplayVisibility(True)
        self.choose_result(None)

    def _look_at_heart(self) -> None:
        """The views turn to the heart's axes: at once by its landmarks, or else as soon as the heart is found."""
        sequence = self.node("sequence")
        image = sequence and proxy_of(sequence)

        def turn(cuts: Sequence[Any]) -> None:
            self._cuts, self.arrangement = cuts, Arrangement(sequence, cuts=cuts)

        def found(cuts: Sequence[Any]) -> None:
            if cuts and self.node("sequence") is sequence and not (self.node("result") or self.node("landmarks")):
                turn(cuts)

        turn(())
        if not is_a(image, "vtkMRMLScalarVolumeNode") or self.value("view") or any(missing_packages()):
            return
        with contextlib.suppress(InputError):  # Apply says what is wrong
            if self.can_draw:
                turn(self.logic.findCuts(sequence, self.node("landmarks")))
            elif not self.job:
                self.start(self.logic.findCuts(sequence, wait=False), found, aside=True)

    def open(self, source: Source, has_series: bool = True) -> None:
        def opened(sequence: Node) -> None:
            if has_series:
                self._sources[sequence] = source
            self.choose_sequence(sequence)

        self.source = source if has_series else self.source
        job = self.logic.openSequence(source.paths, wait=False, view=self.value("view"), series=source.series)
        self.start(job, opened)

    def open_files(self, paths: Sequence[str]) -> None:
        from cardiacmotion.io.containers import is_export

        self.open(Source(paths), is_export(Path(paths[0])))

    def source_of(self, sequence: Node | None) -> Source | None:
        """Of one that was opened here, or by Slicer's DICOM browser."""
        if sequence not in self._sources and (study := sequence and database.study_of(sequence)):
            return Source(database.clip_of(sequence) or self.logic.studyFiles(study), in_database=True)
        return self._sources.get(sequence)

    @property
    def long_axes(self) -> list[Node]:
        return self.logic.longAxes(self.node("sequence")) if self.node("sequence") else []

    def set_long_axes(self, planes: Sequence[Node | None]) -> None:
        self.logic.setLongAxes(self.node("sequence"), [plane for plane in planes if plane])
        self.arrangement = Arrangement(self.node("sequence"), cuts=self._cuts)

    def begin_correction(self, role: str) -> Node:
        self.take_views()
        return self.corrections.begin(role)

    def open_long_axes(self, paths: Any) -> None:
        job = self.logic.openLongAxes(self.node("sequence"), paths, wait=False)
        self.start(job, lambda _: self.set_long_axes(self.long_axes))

    def add_other_outline(self, outline: Node | None) -> None:
        """It is that of the shown frame."""
        if outline and (browser := browser_of(self.node("sequence"))):
            self.choose(f"{OTHER_OUTLINE} {max(browser.GetSelectedItemNumber(), 0)}", outline)

    def clear_other_outlines(self) -> None:
        for frame in self.by_frame(OTHER_OUTLINE):
            self.choose(f"{OTHER_OUTLINE} {frame}", None)

    def make_sample(self) -> None:
        self.start(self.logic.createSample(wait=False), lambda nodes: self.choose_sequence(*nodes))

    def use_shown_frame(self) -> None:
        if browser := self.node("sequence") and browser_of(self.node("sequence")):
            browser.SetPlaybackActive(False)
            self.set_value("reference_frame", max(browser.GetSelectedItemNumber(), 0))

    def show_reference(self) -> None:
        if browser := self.node("sequence") and browser_of(self.node("sequence")):
            browser.SetPlaybackActive(False)
            browser.SetSelectedItemNumber(min(self.value("reference_frame", 0), browser.GetNumberOfItems() - 1))

    def place_landmarks(self) -> None:
        self.take_views(for_inputs=True)
        if self.node("outline") or self._landmarks:
            self.show_reference()
        else:
            self.use_shown_frame()
        if not (self.node("landmarks") and self._unplaced()):
            self.choose("landmarks", self.logic.createLandmarks(self.value("view")))
        place_points(self.node("landmarks"))

    def end_placing_if_done(self) -> None:
        if self.can_draw:
            stop_placing(self.logic.scene, self.node("landmarks"))

    def find_landmarks(self) -> None:
        """On end-diastole, unless an outline or the user has already chosen the frame."""
        frame = self.value("reference_frame", 0 if self.node("outline") else None)
        job = self.logic.findLandmarks(self.node("sequence"), wait=False, reference_frame=frame, **self._image_settings)

        def found(landmarks_and_frame: tuple[Node, int]) -> None:
            self._review(*landmarks_and_frame)
            if not self.node("result"):
                self._look_at_heart()

        self.start(job, found)

    def _review(self, landmarks: Node, frame: int) -> None:
        if before := self.node("landmarks"):
            stop_placing(self.logic.scene, before)
            before.SetDisplayVisibility(False)
        self.choose("landmarks", landmarks)
        self.set_value("reference_frame", frame)
        self.show_reference()

    def draw_outline(self) -> None:
        self.show_reference()
        job = self.logic.drawOutline(
            self.node("sequence"),
            self.node("landmarks"),
            self.value("reference_frame", 0),
            wait=False,
            **self._image_settings,
        )
        self.start(job, self._use_outline)

    def _use_outline(self, outline: Node) -> None:
        self.remove("handles")
        if before := self.node("outline"):
            before.SetDisplayVisibility(False)
        self.choose("outline", outline)

    def show_handles(self, shown: bool) -> None:
        self.remove("handles")
        if shown:
            self.take_views(for_inputs=True)
            self.show_reference()
            self.node("outline").SetDisplayVisibility(True)
            self.choose("handles", self.logic.addHandles(self.node("outline"), self.node("sequence")))

    def drag(self) -> None:
        self.logic.dragOutline(self.node("outline"), self.node("handles"), self.node("sequence"))

    def apply(self) -> None:
        if problem := self.why_not_apply():
            raise InputError(problem)
        stop_placing(self.logic.scene)
        self.node("sequence").SetAttribute(VIEW, self.value("view") or "")
        inputs = {role: self.node(role) for role in ("sequence", "outline", "points", "regions")}
        inputs |= {"landmarks": self._landmarks, "labels_at": self.by_frame(OTHER_OUTLINE)}

        def analysed(result: Group) -> None:
            if frame := result.note("reference_frame"):  # it may have been found, not named
                self.set_value("reference_frame", frame)
            if not (inputs["outline"] or inputs["landmarks"]):
                self._review(self.logic.copyLandmarks(result), frame)
            self.choose_result(result)

        self.start(self.logic.analyse(**inputs, **self.settings(self.kind), wait=False), analysed)

    def present(self, result: Group, moved: bool = True) -> None:
        """The still outline is hidden, since it would hide the moving one."""
        self._hide_inputs()
        self._show_only(result)
        if shown := self.shown:
            display.place_legend(result, shown.measure)  # an earlier release's scene has a larger one
        self.arrangement = Arrangement(result["images"], result, moved=moved)

    def follow_frame(self, result: Group) -> None:
        """What belongs to one frame shows only when the result stands on it."""
        frame = display.shown_frame(result)
        self.corrections.show(frame)
        if (landmarks := self.node("landmarks")) and result["images"] is self.node("sequence"):
            still = not result["browser"].GetPlaybackActive()
            landmarks.SetDisplayVisibility(still and frame == self.value("reference_frame", 0))

    def _hide_inputs(self) -> None:
        stop_placing(self.logic.scene)
        self.remove("handles")
        for node in filter(
            None, (self.node("outline"), self.node("landmarks"), *self.by_frame(OTHER_OUTLINE).values())
        ):
            node.SetDisplayVisibility(False)

    def _show_only(self, result: Group | None) -> None:
        self.corrections.show(None)
        self.choose("result", result)
        for other in self.logic.results() + groups_of(self.logic.scene, "atlas"):
            chosen = result is not None and other.record is result.record
            for node in filter(None, (other["wall"], other["segmentation"])):
                node.SetDisplayVisibility(chosen)
            for _image, contours in views.fitted_views(other):
                contours.SetDisplayVisibility(False)  # arranging shows each in its own view

    def update(self) -> None:
        def corrected(result: Group) -> None:
            self.present(result, moved=False)

        self.corrections.show(None)
        fixes = {"through": self.corrections.waiting(POINTS), "labels_at": self.corrections.waiting(OUTLINE)}
        self.start(self.logic.correct(self.node("result"), wait=False, **fixes), corrected)

    def _unplaced(self) -> list[str]:
        points: Any = self.node("landmarks")
        numbers = range(points.GetNumberOfControlPoints())
        waiting = [
            points.GetNthControlPointLabel(n)
            for n in numbers
            if points.GetNthControlPointPositionStatus(n) != points.PositionDefined
        ]
        ends_alone = sorted(map(points.GetNthControlPointLabel, numbers)) == list(LANDMARKS[:2])
        needed = needed_names(
            bool(self.value("view")) or (ends_alone and points.GetNumberOfDefinedControlPoints() == 2)
        )
        waiting = [name for name in waiting if name in needed or name not in LANDMARKS]
        return waiting if len(numbers) >= len(needed) else list(needed[len(numbers) :])
