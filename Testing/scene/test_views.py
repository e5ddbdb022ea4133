"""What the views show, and what clicks in them do."""

from unittest.mock import Mock, call

import numpy as np
import pytest
import slicer

from cardiacmotion.mrml.building import fill_points
from cardiacmotion.mrml.geometry import flip, matrix_of
from cardiacmotion.mrml.nodes import browser_of, proxy_of
from cardiacmotion.mrml.outline_nodes import add_outline
from cardiacmotion.mrml.reading import read_labels_node
from cardiacmotion.mrml.result_nodes import add_images
from cardiacmotion.mrml.views import LAYOUTS, SLICES
from cardiacmotion.scene import tasks
from cardiacmotion.study.storage import result_text
from Testing import chests, studies
from Testing.scene.driving import add_study


def shown(scene, count):
    """Each view's background, and its right, up, normal and centre in LPS."""
    for name in list(SLICES)[:count]:
        view, layers = (scene.GetSingletonNode(name, f"vtkMRMLSlice{kind}Node") for kind in ("", "Composite"))
        matrix = matrix_of(lambda into, view=view: into.DeepCopy(view.GetSliceToRAS()))
        yield scene.GetNodeByID(layers.GetBackgroundVolumeID()), *flip(matrix[:3].T)


def is_placing(scene):
    interaction = scene.GetNodeByID("vtkMRMLInteractionNodeSingleton")
    return interaction.GetCurrentInteractionMode() == interaction.Place, interaction.GetPlaceModePersistence()


def test_an_exams_views_stand_beside_the_stack_and_beat_with_it(panel, scene, exam):
    atlas, planes = panel("PolyaffineAtlas"), exam.sequence.long_axes
    sequence = add_images(scene, exam.sequence, "Exam")
    atlas.pick("sequence", sequence)
    atlas.settle()
    assert scene.GetFirstNodeByClass("vtkMRMLLayoutNode").GetViewArrangement() == LAYOUTS[3]
    (stack, _, _, across, centre), *long = shown(scene, 4)
    assert stack is proxy_of(sequence)
    assert abs(across @ exam.sequence.grid.slice_normal) == pytest.approx(1)
    assert exam.sequence.grid.to_index(centre)[0] == pytest.approx(
        round(exam.sequence.grid.to_index(centre)[0]), abs=1e-3
    )
    browser_of(sequence).SetSelectedItemNumber(len(exam.sequence) // 2)
    for node, plane, (volume, _, _, normal, centre) in zip(atlas.presenter.long_axes, planes, long, strict=True):
        assert volume is proxy_of(node)
        assert abs(normal @ plane.grid.steps_lps[0]) == pytest.approx(np.linalg.norm(plane.grid.steps_lps[0]))
        assert plane.grid.to_index(centre)[0] == pytest.approx(0, abs=1e-3)
        assert browser_of(node).GetSelectedItemNumber() == pytest.approx(len(plane) / 2, abs=0.5)


def test_each_fitted_view_has_its_own_moving_contours(panel, scene, exam_nodes, whole):
    atlas, (sequence, result) = panel("PolyaffineAtlas"), exam_nodes
    atlas.pick("sequence", sequence)
    atlas.settle()
    assert atlas.ui.frameSlider.value == whole.summary["es_frame"]
    apex_wards = -whole.ventricle.axes.directions_lps[2]
    for number, (volume, _, up, normal, centre) in enumerate(list(shown(scene, 4))[1:], 1):
        contours, view = (
            result[f"long axis {number} contours"],
            scene.GetSingletonNode(list(SLICES)[number], "vtkMRMLSliceNode"),
        )
        assert volume is result[f"long axis {number}"]
        assert up @ apex_wards > 0.95
        assert contours.GetDisplayNode().GetVisibility(view.GetID())
        assert not result["segmentation"].GetDisplayNode().GetVisibility(view.GetID())
        assert not atlas.selector("sequence").offers(result[f"long axis {number} frames"])
        areas = []
        for frame in (whole.summary["ed_frame"], whole.summary["es_frame"]):
            atlas.ui.frameSlider.setValue(frame)
            labels = read_labels_node(contours, "it")
            assert (labels.nonzero_lps() - centre) @ normal == pytest.approx(0, abs=0.01)
            pixels = slicer.util.arrayFromVolume(volume)
            at = whole.loops[number - 4].grid.points_lps()
            assert pixels[labels.at(at) == 1].mean() > 1.5 * pixels[labels.at(at) == 2].mean()
            areas.append(np.count_nonzero(labels.voxels == 1))
        assert areas[1] < 0.75 * areas[0]


def test_a_click_on_a_fitted_view_does_not_move_with_a_slice(whole, monkeypatch):
    shifts, given = whole.ventricle.shifts, {}
    monkeypatch.setattr(tasks.cardiacmotion, "correct", lambda result, through: given.update(through), raising=False)
    monkeypatch.setattr(tasks, "content_of", str)
    grid = whole.loops[-1].grid
    points = grid.points_lps().reshape(-1, 3)
    on_view = points[np.abs(shifts.at(points)).sum(axis=1).argmax()]
    assert np.abs(shifts.at(on_view)).max() > 1
    on_slice, corners = on_view + 0.5 * grid.steps_lps[0], grid.to_lps(np.array([[0, 0, 0], [0, 9, 0], [0, 0, 9]]))
    tasks.corrected(result_text(whole), {3: [("", on_view), ("", on_slice)]}, [corners])
    (_, first), (_, second) = given[3]
    assert first + shifts.at(first) == pytest.approx(on_view)
    assert second == pytest.approx(on_slice)


def test_echo_is_cut_along_its_landmarks(panel, scene, echo):
    flow = panel("CardiacFlowTracking")
    flow.widget.view.act(flow.presenter.choose_sequence, *add_study(scene, echo))
    marks = echo.landmarks()
    axis = (marks.apex - marks.base) / np.linalg.norm(marks.apex - marks.base)
    (_, right, _, across, _), *long = shown(scene, 4)
    assert abs(across @ axis) == pytest.approx(1)
    assert right @ (marks.insertions.mean(axis=0) - marks.base) < 0
    for _, _, up, normal, centre in long:
        assert (up @ axis, (centre - marks.apex) @ normal) == pytest.approx((1, 0), abs=1e-3)


def test_the_views_turn_to_a_heart_that_nobody_has_marked(panel, scene):
    flow, (view, *_) = panel("PolyaffineAtlas"), chests.stack()
    flow.pick("sequence", add_images(scene, view, "Chest"))
    assert flow.ui.applyButton.enabled
    assert flow.presenter.is_working
    flow.settle()
    assert flow.presenter.node("landmarks") is None
    marks = tasks.cardiacmotion.find_landmarks(view).landmarks
    for _, _, _, normal, centre in list(shown(scene, 4))[1:]:
        assert (np.array([marks.apex, marks.base]) - centre) @ normal == pytest.approx([0, 0], abs=0.1)


def test_corrections_on_two_frames_and_placing_ends_with_them(panel, scene, saved):
    flow = panel("CardiacFlowTracking")
    ui, presenter = flow.ui, flow.presenter
    flow.click("openResult", saved)
    before = presenter.logic.getResult(presenter.node("result"))
    for ending in ("discard", "update"):
        for frame in (4, 9):
            ui.frameSlider.setValue(frame)
            assert is_placing(scene) == (False, 0)
            flow.click("fixPoints")
            assert is_placing(scene) == (True, 1)
            inner, middle, _ = before.motion.move(before.ventricle.mesh.nodes_lps[:, 24, 5], frame)
            presenter.group("result")[f"fix points {frame}"].AddControlPoint(flip(1.5 * inner - 0.5 * middle).tolist())
        assert ui.waitingLabel.text.endswith("4, 9")
        assert not presenter.group("result")["fix points 4"].GetDisplayVisibility()
        flow.click(ending)
        assert is_placing(scene) == (False, 0)
        assert not scene.GetNumberOfNodesByClass("vtkMRMLMarkupsFiducialNode")
    assert presenter.logic.getResult(presenter.node("result")).corrected_frames == (4, 9)


def test_a_correction_that_an_earlier_release_left_waiting_is_kept(panel, scene, saved):
    flow = panel("CardiacFlowTracking")
    flow.click("openResult", saved)
    flow.presenter.set_value("fix_frame", 5)
    flow.presenter.choose("fix points", scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode"))
    flow.settle()
    assert (flow.ui.waitingLabel.text[-2:], flow.ui.updateButton.enabled) == (" 5", True)


def test_segment_editor_is_given_the_contours_before_it_opens(panel, scene, exam_nodes, whole, monkeypatch):
    atlas, (sequence, _), calls = panel("PolyaffineAtlas"), exam_nodes, Mock()
    monkeypatch.setattr(slicer.util, "getModuleWidget", {"SegmentEditor": calls}.get)
    monkeypatch.setattr(slicer.util, "selectModule", calls.selectModule)
    atlas.pick("sequence", sequence)
    atlas.ui.frameSlider.setValue(3)
    shows, calls.editor.autoShowSourceVolumeNode = [], True
    calls.editor.setSourceVolumeNode.side_effect = lambda _: shows.append(calls.editor.autoShowSourceVolumeNode)
    atlas.click("fixOutline")
    contours = atlas.presenter.group("result")["fix outline 3"]
    assert (shows, calls.editor.autoShowSourceVolumeNode) == ([False], True)
    assert calls.mock_calls == [
        call.selectParameterNode(),
        call.editor.setSegmentationNode(contours),
        call.editor.setSourceVolumeNode(proxy_of(sequence)),
        call.selectModule("SegmentEditor"),
    ]
    assert np.array_equal(read_labels_node(contours, "it").at(whole.labels.grid.points_lps()), whole.labels.voxels[3])


def test_outlines_of_other_frames_and_points_to_follow(panel, scene, pair, cine):
    atlas = panel("PolyaffineAtlas")
    sequence, outline = add_images(scene, pair[0], "Pair"), add_outline(scene, pair[1])
    points = fill_points(scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode"), {"a": pair[2].apex})
    for role, node in (("sequence", sequence), ("outline", outline), ("points", points)):
        atlas.pick(role, node)
    browser_of(sequence).SetSelectedItemNumber(1)
    atlas.pick("otherOutline", add_outline(scene, systole := cine.labels(studies.CINE_SYSTOLE), "Systole"))
    assert atlas.ui.otherOutlinesLabel.text == "1: Systole"
    atlas.click("apply")
    result = atlas.presenter.logic.getResult(atlas.presenter.node("result"))
    assert result.points_lps == pytest.approx(pair[2].apex[None], abs=1e-3)
    assert set(result.corrections.frames) == {1}
    assert studies.dice(result.labels.voxels[1] == 1, systole.voxels == 1) > 0.9


def test_the_curves_have_axes_and_the_legends_title_is_narrow(panel, saved, fitted):
    flow = panel("CardiacFlowTracking")
    flow.click("openResult", saved)
    curves = flow.widget.study._curves
    xs, ys = ([text for label in labels if (text := label.text())] for labels in (curves._x_labels, curves._y_labels))
    assert (curves._x_title.text(), xs[:2]) == ("time, ms", ["0", "200"])
    levels = [float(text.removesuffix("%")) for text in ys]
    assert levels[0] <= np.nanmin(fitted.measures.segments.strain[..., 2]) < levels[1]
    assert 0 in levels
    legend = slicer.vtkSlicerColorLogic.GetColorLegendDisplayNode(flow.presenter.group("result")["wall"])
    assert legend.GetTitleText() == "Longitudinal\nstrain, %"
