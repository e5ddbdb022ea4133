"""The part that both panels share: one study, from its images to its exported result."""

from functools import partial
from pathlib import Path
from typing import Any

import qt
import slicer

from cardiacmotion.formatting import figure_text, interval_text
from cardiacmotion.mrml import display, views
from cardiacmotion.mrml.nodes import Group, Node, browser_of, is_a, proxy_of
from cardiacmotion.mrml.placing import stop_placing
from cardiacmotion.reports.bullseye import PALETTES, measure_title
from cardiacmotion.scene.panels.charts import Bullseye, Curves
from cardiacmotion.scene.panels.corrections import OUTLINE, POINTS
from cardiacmotion.scene.panels.dicom_view import DicomView
from cardiacmotion.scene.panels.shown import Shown
from cardiacmotion.scene.panels.study_presenter import OTHER_OUTLINE, Arrangement, Source, StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_files, ask_folder, if_given

SETTLE_MS = 50


class StudyView:
    def __init__(self, view: View, presenter: StudyPresenter, layout: Any, status_layout: Any) -> None:
        """The progress bar goes in `status_layout`, where it shows for the whole panel's work."""
        self.view, self.presenter, self.logic = view, presenter, presenter.logic
        self.ui = view.load(str(Path(__file__).with_name("Study.ui")), layout)
        self.status = view.load(str(Path(__file__).with_name("Progress.ui")), status_layout)
        self._shown: Shown | None = None
        self._playing: Node | None = None
        self._bullseye = Bullseye(self.ui.bullseyeView, partial(view.act, self._highlight))
        self._curves = Curves(self.ui.curvesView)
        views.register_layouts(self.logic.scene)  # for a module that was added after Slicer started
        self._dicom = DicomView(view, presenter, self.ui)
        self._wire_inputs()
        self._wire_result()
        view.painters += [self._paint_inputs, self._paint_progress, self._paint_result, self._paint_views]

    def enter(self) -> None:
        self._playing = None
        self.presenter.take_views()
        self.view.refresh()

    def exit(self) -> None:
        stop_placing(self.logic.scene)

    def _wire_inputs(self) -> None:
        ui, view, presenter = self.ui, self.view, self.presenter
        view.bind_node(ui.sequenceSelector, "sequence", presenter.choose_sequence)
        ui.sequenceSelector.addAttribute("vtkMRMLSequenceNode", "DataNodeClassName", "vtkMRMLScalarVolumeNode")
        for role in ("landmarks", "outline", "regions", "points"):
            view.bind_node(getattr(ui, f"{role}Selector"), role)
        view.on(ui.otherOutlineSelector, "nodeActivated(vtkMRMLNode*)", presenter.add_other_outline)
        view.on_click(ui.clearOtherOutlinesButton, presenter.clear_other_outlines, engine=False)
        view.bind_settings(ui.settingsWidget.layout(), presenter.kind, ("reference_frame",))
        view.on_click(
            ui.openFilesButton,
            if_given(partial(ask_files, _("A 4D file, a zip, or a file for each frame")), presenter.open_files),
        )
        view.on_click(
            ui.openFolderButton,
            if_given(partial(ask_folder, _("A DICOM folder")), lambda folder: presenter.open(Source(folder))),
        )
        ui.longAxisSelector.addAttribute("vtkMRMLSequenceNode", "DataNodeClassName", "vtkMRMLScalarVolumeNode")
        view.on(
            ui.longAxisSelector,
            "nodeActivated(vtkMRMLNode*)",
            lambda plane: presenter.set_long_axes([*presenter.long_axes, plane]),
        )
        view.on_click(
            ui.openLongAxesButton, if_given(partial(ask_files, _("A file for each view")), presenter.open_long_axes)
        )
        view.on_click(ui.clearLongAxesButton, partial(presenter.set_long_axes, []), engine=False)
        view.on_click(ui.sampleButton, presenter.make_sample)
        view.on(ui.referenceSpinBox, "valueChanged(int)", self._set_reference)
        view.on_click(ui.shownFrameButton, presenter.use_shown_frame, engine=False)
        view.on_click(ui.placeButton, presenter.place_landmarks, engine=False)
        view.on_click(ui.findButton, presenter.find_landmarks)
        view.on_click(ui.drawButton, presenter.draw_outline)
        view.on(ui.dragButton, "toggled(bool)", presenter.show_handles, engine=True)
        view.on_click(ui.editButton, self._edit_outline, engine=False)
        view.on_click(ui.applyButton, presenter.apply)
        view.on_click(self.status.cancelButton, presenter.cancel, engine=False)

    def _wire_result(self) -> None:
        ui, view, presenter, logic = self.ui, self.view, self.presenter, self.logic
        result = partial(presenter.node, "result")
        view.bind_node(
            ui.resultSelector, "result", lambda record: presenter.choose_result(record and Group(record)), "result"
        )
        view.on_click(ui.deleteResultButton, self._delete_result, engine=False)
        view.on_click(
            ui.openResultButton,
            if_given(
                partial(ask_folder, _("A result folder")),
                lambda folder: presenter.start(logic.openResult(folder, wait=False), presenter.choose_result),
            ),
        )
        view.on(
            ui.measureComboBox,
            "activated(int)",
            lambda n: logic.showMeasure(result(), display.measures_of(Group(result()))[n]),
        )
        view.on(ui.trajectoriesCheckBox, "toggled(bool)", lambda shown: logic.showTrajectories(result(), shown))
        view.on(ui.playButton, "toggled(bool)", lambda playing: presenter.browser.SetPlaybackActive(playing))  # type: ignore[union-attr]
        ui.frameSlider.connect("valueChanged(int)", self._slide)
        view.on_click(
            ui.exportButton,
            if_given(
                partial(ask_folder, _("An empty folder, or an earlier result")),
                lambda folder: presenter.start(logic.exportResult(result(), folder, wait=False)),
            ),
        )
        view.on_click(
            ui.exportFiguresButton,
            if_given(
                partial(ask_folder, _("An empty folder, or earlier figures")),
                lambda folder: presenter.start(logic.exportFigures(result(), folder, wait=False)),
            ),
        )
        view.on_click(ui.worstButton, lambda: logic.showWorstFrame(result()), engine=False)
        view.on_click(ui.fixPointsButton, partial(presenter.begin_correction, POINTS), engine=False)
        view.on_click(
            ui.fixOutlineButton, lambda: self._edit(presenter.begin_correction(OUTLINE), Group(result())["images"])
        )
        view.on_click(ui.updateButton, presenter.update)
        view.on_click(ui.discardButton, presenter.corrections.discard, engine=False)

    def _paint_inputs(self) -> None:
        ui, presenter = self.ui, self.presenter
        sequence, landmarks, outline, handles = map(presenter.node, ("sequence", "landmarks", "outline", "handles"))
        markups = slicer.vtkMRMLMarkupsNode
        self.view.watch(
            "landmarks", landmarks, [markups.PointPositionDefinedEvent, markups.PointPositionUndefinedEvent]
        )
        self.view.watch("handles", handles, [markups.PointEndInteractionEvent], partial(self.view.act, presenter.drag))
        presenter.end_placing_if_done()
        problem, idle = presenter.why_not_apply(), presenter.job is None
        ui.applyButton.setEnabled(not problem)
        ui.applyButton.setToolTip(problem or _("Track the wall through the cycle, and measure it."))
        ui.whyLabel.setText(problem)
        ui.whyLabel.setVisible(bool(problem) and idle)
        ui.guidanceLabel.setText(presenter.guidance())
        ui.referenceSpinBox.setValue(presenter.value("reference_frame", 0))
        ui.inputsCollapsibleButton.setEnabled(idle)
        for widget in (ui.longAxisLabel, ui.longAxisWidget):
            widget.setVisible(self.logic.sample == "cine" or bool(presenter.long_axes))
            widget.setEnabled(sequence is not None)
        ui.longAxisSelector.setCurrentNode(None)
        ui.longAxesLabel.setText(
            "\n".join(view.GetName() for view in presenter.long_axes) or _("None: GLS is then less certain.")
        )
        others = presenter.by_frame(OTHER_OUTLINE)
        ui.otherOutlineSelector.setCurrentNode(None)
        ui.otherOutlinesWidget.setEnabled(sequence is not None)
        ui.otherOutlinesLabel.setText("\n".join(f"{frame}: {node.GetName()}" for frame, node in others.items()))
        ui.otherOutlinesLabel.setVisible(bool(others))
        own = [result[f"long axis {n} frames"] for result in self.logic.results() for n in range(1, len(views.SLICES))]
        for selector in (ui.sequenceSelector, ui.longAxisSelector):
            selector.sortFilterProxyModel().hiddenNodeIDs = [node.GetID() for node in own if node]
        for button in (ui.findButton, ui.placeButton):
            button.setEnabled(sequence is not None)
        ui.drawButton.setEnabled(presenter.can_draw)
        for button in (ui.dragButton, ui.editButton):
            button.setEnabled(sequence is not None and is_a(outline, "vtkMRMLSegmentationNode"))
        ui.dragButton.setChecked(handles is not None)

    def _paint_progress(self) -> None:
        job = self.presenter.job
        self.status.progressWidget.setVisible(job is not None)
        self.status.stageLabel.setText(_(job.stage) if job else "")
        self.status.progressBar.setValue(round(100 * job.done) if job else 0)

    def _paint_result(self) -> None:
        ui, presenter, result = self.ui, self.presenter, self.presenter.group("result")
        self._shown = shown = presenter.shown
        self.view.watch("browser", result and result["browser"], ["ModifiedEvent"], self._paint_frame)
        ui.resultWidget.setVisible(result is not None)
        idle, frames = presenter.job is None, presenter.corrections.frames
        for widget in (ui.resultSelector, ui.openResultButton):
            widget.setEnabled(idle)
        for widget in (ui.deleteResultButton, ui.exportWidget):
            widget.setEnabled(idle and presenter.node("result") is not None)
        ui.exportWidget.setVisible(presenter.node("result") is not None)
        ui.correctCollapsibleButton.setEnabled(idle and result is not None)
        for widget in (ui.updateButton, ui.discardButton):
            widget.setEnabled(bool(frames))
        ui.waitingLabel.setText(_("Frames to update: {frames}").format(frames=", ".join(map(str, frames))))
        ui.waitingLabel.setVisible(bool(frames))
        if result is None or shown is None:
            return
        measures = display.measures_of(result)
        if ui.measureComboBox.count != len(measures):
            ui.measureComboBox.clear()
            ui.measureComboBox.addItems([_(measure_title(name)) for name in measures])
        ui.measureComboBox.setCurrentIndex(measures.index(shown.measure) if shown.measure in measures else -1)
        ui.trajectoriesCheckBox.setChecked(
            bool(result["trajectories"] and result["trajectories"].GetDisplayVisibility())
        )
        self._paint_text(result)
        self._curves.show(shown, result.note("segment"))
        self._paint_frame()

    def _paint_text(self, result: Group) -> None:
        """An earlier release's scene does not say which warnings are routine, so there all need attention."""
        ui, (headline, *warnings) = self.ui, result.note("description")
        attention = warnings if result.note("attention") is None else result.note("attention")
        ui.figuresLabel.setText(headline.replace("   ", "\n"))
        ui.warningsLabel.setText("\n".join(attention))
        ui.warningsLabel.setVisible(bool(attention))
        ui.allFiguresLabel.setText("\n".join(result.note("figures") or []))
        ui.routineLabel.setText("\n".join(text for text in warnings if text not in attention))
        ui.methodsLabel.setText(result.note("methods") or "")

    def _paint_frame(self) -> None:
        result, shown, ui = self.presenter.group("result"), self._shown, self.ui
        if result is None or shown is None:
            return
        frame, chosen, browser = display.shown_frame(result), result.note("segment"), result["browser"]
        self.presenter.follow_frame(result)
        palette, values = PALETTES.get(shown.measure, PALETTES["quality"]), shown.at(frame)
        self._bullseye.show(values, palette, shown.poor, chosen)
        caption = _("Frame {frame}, segment {segment}: {value}") if chosen else _("Frame {frame}, whole wall: {value}")
        value = figure_text(values[(chosen or 18) - 1], palette.digits + 1)
        if frame == shown.es_frame and (ends := shown.intervals.get(str(chosen or "global"))):
            value += f" ({interval_text(ends)})"
        self._curves.point_at(frame - shown.first_frame)
        ui.captionLabel.setText(caption.format(frame=frame, segment=chosen, value=value))
        for widget in (ui.frameSlider, ui.playButton):
            widget.blockSignals(True)
        ui.frameSlider.setRange(shown.first_frame, shown.first_frame + len(shown.values) - 1)
        ui.frameSlider.setValue(frame)
        ui.playButton.setChecked(browser.GetPlaybackActive())
        for widget in (ui.frameSlider, ui.playButton):
            widget.blockSignals(False)

    def _paint_views(self) -> None:
        presenter, sequence = self.presenter, self.presenter.node("sequence")
        self.view.watch("beat", sequence and browser_of(sequence), ["ModifiedEvent"], self._follow_beat)
        if (browser := presenter.browser) and browser is not self._playing:
            slicer.modules.sequences.showSequenceBrowser(browser)
        self._playing = browser
        if (arrangement := presenter.arrangement) is None:
            return
        presenter.arrangement = None
        views.show_study(*arrangement)
        self._follow_beat()
        if arrangement.moved:
            qt.QTimer.singleShot(SETTLE_MS, partial(self._fit_views, arrangement))

    def _fit_views(self, arrangement: Arrangement) -> None:
        """Again, now that the new layout's views have their sizes."""
        if arrangement.sequence and not (arrangement.sequence.GetScene() and views.is_showing(arrangement.sequence)):
            return
        views.show_study(*arrangement)
        if not arrangement.result and is_a(outline := self.presenter.node("outline"), "vtkMRMLLabelMapVolumeNode"):
            views.show_label_map(outline)
        if (result := arrangement.result) and result.scene and result["wall"]:
            views.face_heart(result)

    def _follow_beat(self) -> None:
        if sequence := self.presenter.node("sequence"):
            views.follow_beat(sequence)

    def _slide(self, frame: int) -> None:
        if result := self.presenter.group("result"):
            self.logic.showFrame(result, frame)

    def _highlight(self, segment: int | None) -> None:
        result = self.presenter.group("result")
        if result and "segment" in display.measures_of(result):
            self.logic.highlightSegment(result, segment)

    def _delete_result(self) -> None:
        if slicer.util.confirmOkCancelDisplay(_("Delete this result, with its corrections? Its images stay.")):
            self.presenter.delete_result()

    def _set_reference(self, frame: int) -> None:
        self.presenter.set_value("reference_frame", frame)
        self.presenter.show_reference()

    def _edit_outline(self) -> None:
        self.presenter.show_handles(False)
        self.presenter.take_views(for_inputs=True)
        self.presenter.show_reference()
        self._edit(self.presenter.node("outline"), self.presenter.node("sequence"))

    def _edit(self, outline: Node, sequence: Node | None) -> None:
        """The editor is given its nodes before it is entered, or it would take the scene's first segmentation."""
        stop_placing(outline.GetScene())
        outline.SetDisplayVisibility(True)
        widget = slicer.util.getModuleWidget("SegmentEditor")
        widget.selectParameterNode()  # closing a scene leaves it without one
        editor, usual = widget.editor, widget.editor.autoShowSourceVolumeNode
        editor.autoShowSourceVolumeNode = False  # it would put the stack in the long-axis views
        editor.setSegmentationNode(outline)
        editor.setSourceVolumeNode(sequence and proxy_of(sequence))
        editor.autoShowSourceVolumeNode = usual
        slicer.util.selectModule("SegmentEditor")
