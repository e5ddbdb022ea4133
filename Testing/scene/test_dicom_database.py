"""Exams that came through Slicer's DICOM browser."""

import numpy as np
import pytest
import slicer

from cardiacmotion.mrml.reading import read_sequence_node
from Testing.host import dicom
from Testing.io.dicom_files import IDENTIFIERS, write_cine


@pytest.mark.parametrize("tag", ["TriggerTime", "AcquisitionTime", "EchoTime"])
def test_frame_labels_are_times_only_if_they_are_trigger_times(scene, cine, tag):
    labels = 12.5 + 48.0 * np.arange(len(cine.sequence))
    times = read_sequence_node(dicom.loaded_as_volumes(cine.sequence, tag, labels)).times_ms
    assert times == (pytest.approx(labels - 12.5) if tag == "TriggerTime" else None)


def test_labels_that_no_longer_match_the_frames_are_not_used(scene, cine):
    sequence = dicom.loaded_as_volumes(cine.sequence, "TriggerTime", 40 * np.arange(len(cine.sequence)))
    sequence.RemoveDataNodeAtValue("3")
    assert read_sequence_node(sequence).times_ms is None


def test_one_slice_leads_to_its_whole_study(panel, scene, pair, tmp_path, monkeypatch):
    atlas, voxels = panel("PolyaffineAtlas"), (pair[0].voxels / pair[0].voxels.max() * 900).astype(np.int16)
    for name, images in (("other", voxels[:, ::-1]), ("own", voxels)):
        write_cine(
            tmp_path / name,
            images,
            pair[0].grid,
            lambda k, n=name: 20 * len(n) + k,
            StudyInstanceUID=f"1.2.{len(name)}",
            StudyDescription=name,
        )
    database = dicom.Database(tmp_path / "other", tmp_path / "own")
    monkeypatch.setattr(slicer, "dicomDatabase", database, raising=False)
    headers = [h for h in database.headers.values() if (h.StudyDescription, h.SeriesNumber) == ("own", 60)]
    one = dicom.loaded_as_slice(pair[0], sorted(headers, key=lambda header: header.TriggerTime))
    assert read_sequence_node(one).times_ms is not None
    atlas.pick("sequence", one)
    assert "Press DICOM database" in atlas.ui.whyLabel.text
    atlas.click("database")
    assert atlas.ui.studyList.count == 2
    atlas.ui.studyFilterEdit.setText("OTHER")
    assert not atlas.ui.openStudyButton.enabled
    atlas.ui.studyFilterEdit.setText("")
    atlas.click("openStudy")
    opened = read_sequence_node(atlas.presenter.node("sequence"))
    assert np.array_equal(opened.frame(1).at(pair[0].grid.points_lps()), voxels[1])
    scene.SetSaveToXMLString(True)
    scene.Commit()
    scene.SetSaveToXMLString(False)
    assert not any(text in scene.GetSceneXMLString() for text in (*IDENTIFIERS, str(tmp_path)))
