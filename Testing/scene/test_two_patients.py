"""Nothing of one patient is shown, used or lost for another."""

import pytest

from cardiacmotion import InputError
from cardiacmotion.io.writing import write_sequence
from cardiacmotion.mrml.nodes import proxy_of
from cardiacmotion.mrml.outline_nodes import add_outline
from cardiacmotion.mrml.result_nodes import add_images
from Testing import studies


@pytest.fixture
def patients(scene, pair, monkeypatch):
    """No worker looks for their hearts."""
    monkeypatch.setattr("cardiacmotion.scene.panels.study_presenter.missing_packages", lambda: [["no search"]])
    return [add_images(scene, pair[0], name) for name in "AB"]


def red(scene):
    return scene.GetSingletonNode("Red", "vtkMRMLSliceCompositeNode")


@pytest.mark.parametrize("action", ["enter", "place"])
def test_a_panel_takes_the_views_back_before_any_click(panel, scene, patients, action):
    flow, atlas = panel("CardiacFlowTracking"), panel("PolyaffineAtlas")
    for each, sequence in zip((flow, atlas), patients, strict=True):
        each.pick("sequence", sequence)
    assert red(scene).GetBackgroundVolumeID() == proxy_of(patients[1]).GetID()
    flow.widget.enter() if action == "enter" else flow.click("place")
    assert red(scene).GetBackgroundVolumeID() == proxy_of(patients[0]).GetID()
    flow.widget.exit()


def test_the_next_exam_inherits_nothing_from_a_deleted_one(panel, scene, patients, pair):
    atlas = panel("PolyaffineAtlas")
    atlas.pick("sequence", patients[0])
    atlas.pick("outline", add_outline(scene, pair[1]))
    atlas.ui.body_surface_m2.setValue(1.2)
    red(scene).SetLabelVolumeID(scene.AddNewNodeByClass("vtkMRMLLabelMapVolumeNode").GetID())
    scene.RemoveNode(patients[0])
    atlas.pick("sequence", patients[1])
    assert (atlas.presenter.node("outline"), atlas.presenter.value("body_surface_m2")) == (None, None)
    assert red(scene).GetLabelVolumeID() is None


def test_each_clip_keeps_its_view(panel, echo, patients, tmp_path):
    flow, clips = panel("CardiacFlowTracking"), {}
    write_sequence(tmp_path / "clip.seq.nrrd", studies.plane(echo)[0])
    for view in ("4ch", "2ch"):
        flow.ui.view.setCurrentText(view)
        flow.click("openFiles", tmp_path / "clip.seq.nrrd")
        clips[view] = flow.presenter.node("sequence")
    for view, sequence in (*clips.items(), (None, patients[0])):
        flow.pick("sequence", sequence)
        assert flow.presenter.value("view") == view


def test_waiting_corrections_stay_with_their_result(panel, scene, patients, pair):
    atlas, outline = panel("PolyaffineAtlas"), add_outline(scene, pair[1])
    logic = atlas.widget.logic
    first = logic.fit(patients[0], outline, refine=False)
    atlas.pick("sequence", patients[0])
    atlas.click("fixOutline")
    atlas.pick("sequence", patients[1])
    assert not atlas.ui.updateButton.enabled
    assert not first["fix outline 1"].GetDisplayVisibility()
    logic.fit(patients[0], outline, refine=False)
    atlas.pick("result", first.record)
    assert atlas.ui.waitingLabel.text.endswith(": 1")


def test_work_is_not_ended_by_a_button_but_is_by_another_scene(panel, scene, patients, tmp_path):
    atlas = panel("PolyaffineAtlas")
    assert scene.WriteToMRB(str(tmp_path / "other.mrb"))
    atlas.pick("sequence", patients[0])
    atlas.presenter.source = "an exam's folder"
    atlas.click("apply", wait=False)
    with pytest.raises(InputError, match="Wait for the work"):
        atlas.widget.view.act(atlas.presenter.make_sample, engine=True)
    assert atlas.presenter.job
    assert scene.ReadFromMRB(str(tmp_path / "other.mrb"), False)
    assert (atlas.presenter.job, atlas.presenter.source) == (None, None)
