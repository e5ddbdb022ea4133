"""The logics, on real MRML."""

import re
from pathlib import Path

import numpy as np
import pytest
import slicer
import vtk
from scipy.spatial.transform import Rotation

import cardiacmotion
from cardiacmotion.imaging.view import View
from cardiacmotion.io.writing import write_sequence
from cardiacmotion.mrml.geometry import flip, vtk_matrix
from cardiacmotion.mrml.nodes import browser_of, table_rows
from cardiacmotion.mrml.outline_nodes import add_outline
from cardiacmotion.mrml.reading import read_labels_node, read_sequence_node
from cardiacmotion.mrml.result_nodes import add_images
from Testing import studies
from Testing.scene.driving import add_study
from Testing.studies import figures

ROOT = Path(__file__).parents[2]


def shows_the_motion(group, result, frame):
    group["browser"].SetSelectedItemNumber(frame)
    points = result.ventricle.mesh.nodes_lps[[0, 2]].reshape(-1, 3)
    moved = result.motion.move(points, frame)
    assert flip(slicer.util.arrayFromModelPoints(group["wall"])) == pytest.approx(moved, abs=0.01)
    carried = group["transform"].GetTransformToParent().TransformPoint(flip(points[900]))
    assert flip(np.array(carried)) == pytest.approx(moved[900], abs=0.05)
    labels = read_labels_node(group["segmentation"], "it").at(result.labels.grid.points_lps())
    assert np.array_equal(labels, result.labels.voxels[frame])


def test_nodes_give_the_engines_figures_and_show_its_motion(logic, nodes, fitted):
    group = logic.fit(*nodes)
    result = logic.getResult(group)
    assert figures(result) == pytest.approx(figures(fitted), abs=0.05)
    shows_the_motion(group, result, 6)
    assert len(table_rows(group["strain"])) == 16 * 18
    assert group["longitudinal strain plot"].GetNumberOfPlotSeriesNodes() >= 17
    assert group["browser"] is browser_of(nodes[0])


def test_a_parent_transform_changes_no_figure(logic, nodes, fitted, scene):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([Rotation.from_rotvec([0.4, 1, -0.3]).as_matrix(), [40, -9, 12]])
    transform = scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    transform.SetMatrixTransformToParent(vtk_matrix(matrix))
    for node in (browser_of(nodes[0]).GetProxyNode(nodes[0]), *nodes[1:]):
        node.SetAndObserveTransformNodeID(transform.GetID())
    result = logic.getResult(logic.fit(*nodes))
    assert figures(result) == pytest.approx(figures(fitted), abs=0.1)
    assert flip(result.ventricle.axes.apex_lps) == pytest.approx(
        matrix[:3] @ [*flip(fitted.ventricle.axes.apex_lps), 1]
    )


def test_a_drawn_outline_gives_what_its_landmarks_do_and_follows_its_handles(logic, nodes, scene, tmp_path):
    sequence, _, landmarks = nodes
    outline = logic.drawOutline(sequence, landmarks)
    clicked, drawn = (logic.getResult(logic.fit(sequence, each, landmarks, refine=False)) for each in (None, outline))
    assert figures(drawn) == pytest.approx(figures(clicked))
    assert drawn.intervals.figures == clicked.intervals.figures

    storage = outline.CreateDefaultStorageNode()
    storage.SetFileName(str(tmp_path / "outline.seg.nrrd"))
    assert storage.WriteData(outline) and storage.ReadData(outline)
    handles = logic.addHandles(outline, sequence)
    handles.SetNthControlPointPosition(8, *np.add(handles.GetNthControlPointPosition(8), 4))
    logic.dragOutline(outline, handles, sequence)
    dragged = logic.getResult(logic.fit(sequence, outline, refine=False))
    assert (dragged.outline_source, dragged.ventricle.axes.oriented) == ("landmarks", True)
    assert 0.1 < abs(dragged.summary["edv_ml"] - drawn.summary["edv_ml"]) < 3


def test_applying_again_replaces_only_that_studys_outputs(logic, nodes, scene):
    other = logic.fit(*add_study(scene, studies.cine(), "second"), refine=False)
    name, count = logic.fit(*nodes, refine=False).name, scene.GetNumberOfNodes()
    group = logic.fit(*nodes, refine=False)
    assert (group.name, len(logic.results())) == (name, 2)
    assert scene.GetNumberOfNodes() <= count
    tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(scene)
    for result in (group, other):
        assert tree.GetItemName(tree.GetItemParent(tree.GetItemByDataNode(result["wall"]))) == result.name


def test_a_saved_scene_reopens_and_exports(logic, nodes, scene, tmp_path):
    result = logic.getResult(logic.fit(*nodes))
    assert scene.WriteToMRB(str(tmp_path / "a.mrb"))
    scene.Clear()
    assert scene.ReadFromMRB(str(tmp_path / "a.mrb"), True)
    (group,) = logic.results()
    shows_the_motion(group, result, 5)
    logic.exportResult(group, tmp_path / "out")
    assert cardiacmotion.load(tmp_path / "out").summary == result.summary


def test_the_commands_scene_and_labels_open_in_slicer(logic, fitted, scene, tmp_path):
    fitted.save(tmp_path / "out", scene=True)
    assert scene.ReadFromMRB(str(tmp_path / "out/scene.mrb"), True)
    (group,) = logic.results()
    shows_the_motion(group, fitted, 6)
    assert np.array_equal(read_sequence_node(group["images"]).voxels, fitted.sequence.voxels)
    labels, storage = (
        scene.AddNewNodeByClass("vtkMRMLSequenceNode"),
        scene.AddNewNodeByClass("vtkMRMLVolumeSequenceStorageNode"),
    )
    storage.SetFileName(str(tmp_path / "out/labels.seq.nrrd"))
    assert storage.ReadData(labels)
    found = read_sequence_node(labels)
    assert np.array_equal(found.voxels, fitted.labels.voxels)
    assert found.grid.matches(fitted.labels.grid)
    assert found.times_ms == pytest.approx(fitted.evidence.times_ms)


def test_files_that_slicer_writes(nodes, scene, fitted, tmp_path):
    paths = [tmp_path / name for name in ("a.seq.nrrd", "a.seg.nrrd", "a.mrk.json")]
    for node, path in zip(nodes, paths, strict=True):
        node.AddDefaultStorageNode(str(path))
        node.GetStorageNode().SetFileName(str(path))
        assert node.GetStorageNode().WriteData(node)
    result = cardiacmotion.fit(*paths)
    assert figures(result) == pytest.approx(figures(fitted), abs=0.05)
    assert result.evidence.times_ms == pytest.approx(fitted.evidence.times_ms)


def test_the_outline_follows_a_dragged_handle(logic, nodes):
    sequence, outline, _ = nodes
    handles, before = logic.addHandles(outline, sequence), read_labels_node(outline, "it")
    centre, position = before.nonzero_lps().mean(axis=0), vtk.vtkVector3d()
    handles.GetNthControlPointPosition(12, position)
    start = flip(np.array(position))
    inwards = (centre - start) / np.linalg.norm(centre - start)
    handles.SetNthControlPointPosition(12, *flip(start + 5 * inwards))
    logic.dragOutline(outline, handles, sequence)
    after = read_labels_node(outline, "it")
    assert [before.at(start + 2.5 * inwards), after.at(start + 2.5 * inwards), after.at(start + 8 * inwards)] == [
        1,
        2,
        1,
    ]


def test_the_manuals_recipes_run(scene, tmp_path, monkeypatch):
    from cardiacmotion.simulation import samples

    small = {
        "echo": lambda family: studies.echo(),
        "cine": lambda family: studies.cine(territory="rca" if family == "rca" else None),
    }
    monkeypatch.setattr(samples, "sample_study", lambda modality, family: small[modality](family))
    monkeypatch.chdir(tmp_path)
    recipes, names = re.findall(r"```python\n(.*?)```", (ROOT / "docs/console.md").read_text(), re.DOTALL), {}
    for recipe in recipes:
        exec(recipe, names)
    assert names["comparison"].abnormal_segments["normal"][0] == 10
    assert cardiacmotion.load(tmp_path / "atlas").groups == ("normal",)


def test_an_apical_clip(logic, scene, echo, tmp_path):
    clip, labels = studies.plane(echo)
    write_sequence(tmp_path / "clip.seq.nrrd", clip)
    sequence = logic.openSequence(tmp_path / "clip.seq.nrrd", view="2ch")
    group = logic.analyse(sequence, add_outline(scene, labels()), view="2ch")
    result = logic.getResult(group)
    direct = cardiacmotion.track(clip, labels(), view="2ch")
    assert result.summary["gls_percent"] == pytest.approx(direct.summary["gls_percent"], abs=0.1)
    shows_the_motion(group, result, 6)


def test_a_headers_modality_stays_with_its_sequence(scene, pair):
    view = View(pair[0].voxels, pair[0].grid, header_modality="ct", slice_thickness_mm=6.0)
    found = read_sequence_node(add_images(scene, view, "CT"))
    assert (found.header_modality, found.slice_thickness_mm) == ("ct", 6.0)


def test_long_axis_views_from_nodes(logic, scene, exam, whole):
    sequence = add_images(scene, studies.stack_of(exam), "Stack")
    views = [add_images(scene, plane, "Plane") for plane in exam.sequence.long_axes]
    logic.setLongAxes(sequence, views)
    group = logic.analyse(sequence, add_outline(scene, exam.labels()))
    assert logic.getResult(group).summary["mapse_mm"] == pytest.approx(whole.summary["mapse_mm"], abs=0.7)
    scene.RemoveNode(views[0])
    assert logic.longAxes(sequence) == views[1:]
