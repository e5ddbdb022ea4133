"""A deleted result stays deleted."""

import shutil
from pathlib import Path

import pytest
import slicer

from cardiacmotion.mrml.nodes import OWNED, browser_of, nodes_of, references


def data_nodes(scene):
    """The desktop also removes a removed node's display and storage nodes, which this host does not."""
    kinds = ("Model", "Segmentation", "Transform", "Sequence", "Volume", "Table", "PlotChart", "PlotSeries", "Text")
    found = [node for kind in (*kinds, "ProceduralColor") for node in nodes_of(scene, f"vtkMRML{kind}Node")]
    return {node.GetID() for node in found}


def owned_ids(group):
    return [node.GetID() for node in references(group.record, OWNED)]


def delete_folder(scene, group):
    tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(scene)
    tree.RemoveItem(tree.GetItemParent(tree.GetItemByDataNode(group.record)))


def play(browser):
    for frame in (1, 0):
        browser.SetSelectedItemNumber(frame)


@pytest.mark.parametrize("way", ["data module", "panel"])
def test_nothing_is_left(panel, scene, exam_nodes, way, capfd):
    atlas, (sequence, result) = panel("PolyaffineAtlas"), exam_nodes
    inputs = data_nodes(scene) - {result.record.GetID(), *owned_ids(result)}
    atlas.pick("sequence", sequence)
    capfd.readouterr()
    delete_folder(scene, result) if way == "data module" else atlas.click("deleteResult")
    play(browser_of(sequence))
    atlas.settle()
    assert data_nodes(scene) == inputs
    assert (atlas.ui.resultWidget.visible, atlas.ui.applyButton.enabled) == (False, True)
    assert "ERR" not in capfd.readouterr().err


def test_a_deleted_wall_does_not_come_back_and_the_figures_stay(logic, scene, saved, fitted):
    result = logic.openResult(saved)
    models = len(nodes_of(scene, "vtkMRMLModelNode"))
    scene.RemoveNode(result["wall"])
    play(result["browser"])
    assert len(nodes_of(scene, "vtkMRMLModelNode")) == models - 1
    assert logic.getResult(result).summary["ef_percent"] == fitted.summary["ef_percent"]


def test_the_first_releases_scene_plays_in_the_panel_and_can_be_deleted(panel, scene, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/version-1.zip", tmp_path)
    atlas = panel("PolyaffineAtlas")
    assert scene.ReadFromMRB(str(tmp_path / "scene.mrb"), True)
    result = atlas.widget.logic.results()[0]
    atlas.pick("result", result.record)
    atlas.settle()
    walls = []
    for frame in (0, 1):
        atlas.ui.frameSlider.setValue(frame)
        walls.append(slicer.util.arrayFromModelPoints(result["wall"]).copy())
    assert abs(walls[1] - walls[0]).max() > 1
    assert "EF" in atlas.ui.figuresLabel.text
    browser, kept = result["browser"], data_nodes(scene) - {result.record.GetID(), *owned_ids(result)}
    delete_folder(scene, result)
    play(browser)
    assert data_nodes(scene) == kept
