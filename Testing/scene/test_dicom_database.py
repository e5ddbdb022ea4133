"""Exams that came through Slicer's DICOM browser."""

import sys
import types

import numpy as np
import pytest
import slicer

from cardiacmotion.mrml.outline_nodes import add_outline
from cardiacmotion.mrml.reading import read_sequence_node
from Testing import studies
from Testing.host import dicom
from Testing.io.dicom_files import IDENTIFIERS, screen_of, ultrasound, write_cine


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

    monkeypatch.setitem(sys.modules, "ctk", types.SimpleNamespace(ctkDICOMIndexer=dicom.Database))
    atlas.pick("outline", add_outline(scene, pair[1]))
    atlas.click("apply")
    atlas.click("exportDicom", tmp_path / "archive")
    added = [header for header in database.headers.values() if header.Modality != "MR"]
    assert sorted((h.Modality, h.StudyInstanceUID) for h in added) == [("SEG", "1.2.3")] * 2 + [("SR", "1.2.3")]
    assert "report.dcm" in slicer.util.infoDisplay.call_args[0][0]
    scene.SetSaveToXMLString(True)
    scene.Commit()
    scene.SetSaveToXMLString(False)
    assert not any(text in scene.GetSceneXMLString() for text in (*IDENTIFIERS, str(tmp_path)))


def test_the_loaded_one_of_an_echo_studys_clips_is_opened(panel, scene, echo, tmp_path, monkeypatch):
    flow, clip = panel("CardiacFlowTracking"), studies.plane(echo)[0]
    for frames in (4, 6):
        data = ultrasound(screen_of(clip.voxels[:frames, 0]), 0.6, "rgb")
        data.SeriesInstanceUID = "1.2.3.4"
        data.save_as(tmp_path / str(frames), enforce_file_format=True)
    monkeypatch.setattr(slicer, "dicomDatabase", dicom.Database(tmp_path), raising=False)
    dicom.loaded_as_slice(clip.part(range(6)), [data] * 6)
    flow.ui.view.setCurrentText("4ch")
    flow.click("database")
    assert flow.ui.studyList.item(0).text() == "Loaded clip: Loaded"
    flow.click("openStudy")
    assert flow.presenter.node("sequence").GetNumberOfDataNodes() == 6
