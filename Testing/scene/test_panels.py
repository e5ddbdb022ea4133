"""Each panel, driven through its widgets from an empty scene to an exported result."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.io.writing import write_sequence
from cardiacmotion.mrml.geometry import flip
from cardiacmotion.mrml.outline_nodes import add_outline
from cardiacmotion.mrml.reading import read_labels_node, read_landmarks_node, read_sequence_node
from cardiacmotion.mrml.result_nodes import add_images
from Testing import chests, studies
from Testing.host import desktop, pythonqt, widgets
from Testing.io.dicom_files import IDENTIFIERS, MARGIN, screen_of, ultrasound, write_cine
from Testing.studies import CINE_SYSTOLE
from Testing.study.test_markers import write_crystals

ROOT = Path(__file__).parents[2]


def test_flow_tracking(panel, echo, tmp_path, scene):
    flow = panel("CardiacFlowTracking")
    ui, presenter = flow.ui, flow.presenter
    assert (ui.applyButton.enabled, ui.whyLabel.text) == (False, "Choose or open a sequence.")
    flow.click("openFiles", studies.write(echo.sequence, echo.labels(), echo.landmarks(), tmp_path / "in")[0])
    flow.click("place")
    for number, (name, point) in enumerate(echo.landmarks().named().items()):
        assert name in ui.whyLabel.text if number else ui.applyButton.enabled
        presenter.node("landmarks").SetNthControlPointPosition(number, *flip(point))
        flow.settle()
    flow.click("draw")
    flow.click("drag")
    assert presenter.node("handles").GetNumberOfControlPoints() == 48
    ui.surface_points.setValue(300)
    flow.click("apply")
    result = presenter.group("result")
    assert presenter.node("handles") is None

    ui.frameSlider.setValue(6)
    assert result["browser"].GetSelectedItemNumber() == 6
    pythonqt.unwrap(ui.measureComboBox).activated.emit(1)
    flow.widget.study._bullseye._segments[9].setSelected(True)
    marked = result["highlight"].GetOutputMeshConnection().GetProducer()
    marked.Update()
    assert marked.GetOutput().GetCellData().GetArray("segment").GetRange() == (10, 10)
    before = flow.widget.logic.getResult(result)
    assert flow.widget.study._bullseye._labels[0].text() == f"{before.measures.segments[1][6, 1]:.0f}"

    flow.click("fixPoints")
    inner, middle, _ = before.motion.move(before.ventricle.mesh.nodes_lps[:, 24, 5], 6)
    result["fix points 6"].AddControlPoint(flip(1.5 * inner - 0.5 * middle).tolist())
    flow.click("update")
    flow.click("export", tmp_path / "out")
    exported = cardiacmotion.load(tmp_path / "out").summary
    assert exported["ef_percent"] == pytest.approx(studies.true_ef(echo, 6), abs=7)
    assert exported["esv_ml"] < before.summary["esv_ml"]
    assert exported["settings"]["surface_points"] == 300
    low, high = exported["intervals"]["ef_percent"]
    assert f"(95%: {low:.1f} to {high:.1f})" in ui.figuresLabel.text
    assert f"Stroke volume, ml: {exported['sv_ml']:.1f} (" in ui.allFiguresLabel.text
    assert ui.methodsLabel.text == (tmp_path / "out/methods.txt").read_text().strip()
    assert "The user corrected" in ui.routineLabel.text
    assert "The user corrected" not in ui.warningsLabel.text
    ui.frameSlider.setValue(exported["es_frame"])
    assert re.search(r"\(\S+ to \S+\)$", ui.captionLabel.text)
    flow.click("exportFigures", tmp_path / "figures")
    assert (tmp_path / "figures/beat.gif").is_file()

    flow.pick("rest", presenter.node("result"))
    flow.click("openResult", tmp_path / "out")
    flow.pick("stress", presenter.node("result"))
    flow.click("exportComparison", tmp_path / "both")
    assert len(cardiacmotion.load(tmp_path / "both").figures) == 2
    assert ui.changesLabel.text.count("within the error") == 4

    headline = ui.figuresLabel.text
    assert scene.WriteToMRB(str(tmp_path / "a.mrb"))
    scene.Clear()
    flow.settle()
    assert (ui.applyButton.enabled, ui.surface_points.value) == (False, 1000)
    assert scene.ReadFromMRB(str(tmp_path / "a.mrb"), True)
    flow.settle()
    assert (ui.applyButton.enabled, ui.surface_points.value, ui.figuresLabel.text) == (True, 300, headline)


def test_polyaffine_atlas(panel, files, tmp_path):
    atlas = panel("PolyaffineAtlas")
    ui, presenter = atlas.ui, atlas.presenter
    atlas.click("sample")
    atlas.click("apply")
    atlas.click("export", tmp_path / "result")
    summary = cardiacmotion.load(tmp_path / "result").summary
    assert (summary["frames"], len(summary["views"]), ui.longAxesLabel.text.count("ch")) == (24, 4, 3)
    assert "three results" in ui.buildLabel.text
    atlas.click("addScene")
    atlas.click("addFolder", tmp_path / "result")
    (tmp_path / "m.csv").write_text(
        f"subject,method,sequence,labels,landmarks\np,fit,{','.join(map(str, files))}", encoding="utf-8"
    )
    atlas.click("batch", tmp_path / "m.csv", tmp_path / "batch")
    assert ui.buildLabel.text.endswith("Give subject 'p' a group.")
    ui.cohortTable.item(2, 1).setText("normal")
    atlas.click("build")
    assert ui.validationLabel.text.startswith("3 subjects")

    atlas.click("playMean")
    model = presenter.group("atlas")["wall frames"]
    mean = np.array(model.GetNthDataNode(1).GetPolyData().GetBounds())
    ui.deviationSlider.setValue(20)
    assert np.abs(model.GetNthDataNode(model.GetNumberOfDataNodes() - 1).GetPolyData().GetBounds() - mean).max() > 1
    atlas.click("compare")
    assert presenter.group("result")["wall"].GetDisplayNode().GetActiveScalarName() == "abnormality"
    assert "Nearest group: normal" in ui.comparisonLabel.text
    atlas.click("exportAtlasComparison", tmp_path / "compared")
    assert cardiacmotion.load(tmp_path / "compared").predicted_group == "normal"
    atlas.click("simulate")
    assert presenter.group("result").note("method") == "simulate"
    atlas.click("saveAtlas", tmp_path / "atlas")
    atlas.click("openAtlas", tmp_path / "atlas")
    assert atlas.widget.logic.getAtlas(presenter.node("atlas")).subjects == ("subject 1", "subject 2", "p")


@pytest.mark.parametrize("ending", ["cancel", "close", "reload"])
def test_a_run_can_be_ended(panel, nodes, scene, ending):
    atlas = panel("PolyaffineAtlas")
    for role, node in zip(("sequence", "outline", "landmarks"), nodes, strict=True):
        atlas.pick(role, node)
    atlas.click("apply", wait=False)
    worker = atlas.presenter.job._worker
    assert atlas.ui.progressBar.visible
    {"cancel": lambda: atlas.click("cancel"), "close": scene.Clear, "reload": atlas.widget.cleanup}[ending]()
    atlas.settle()
    assert worker.process.poll() is not None
    assert atlas.widget.logic.results() == []


def test_the_frame_that_an_outline_fits_is_shown(panel, scene, cine, pair):
    atlas = panel("PolyaffineAtlas")
    atlas.pick("sequence", add_images(scene, pair[0], "cine"))
    atlas.pick("outline", add_outline(scene, cine.labels(CINE_SYSTOLE)))
    atlas.click("apply")
    assert atlas.ui.referenceSpinBox.value == 1


def test_an_error_is_shown_and_the_panel_carries_on(panel, tmp_path):
    flow = panel("CardiacFlowTracking")
    flow.click("openFolder", tmp_path, wait=False)
    flow.settle()
    pythonqt.slot_errors.clear()
    assert "No DICOM slices" in desktop.errors_shown[0]
    assert flow.ui.sampleButton.enabled


def test_only_the_desktops_own_names_are_used(data):
    api = json.loads((data.parent / "slicer/api.json").read_text())
    members = {
        name: {
            *found.get("properties", ()),
            *(
                text
                for kind in ("signals", "slots", "invokables")
                for m in found.get(kind, ())
                for text in (m, m.partition("(")[0])
            ),
        }
        for name, found in api["classes"].items()
    }
    for kind in widgets.CLASSES:
        assert set(kind.exposed) <= members[kind.__name__]
    for path in (path for folder in ("Cardiac*", "Poly*", "cardiacmotion") for path in ROOT.glob(f"{folder}/**/*.ui")):
        for widget in (w for w in ElementTree.parse(path).iter("widget") if not w.get("class").startswith("Q")):
            assert {p.get("name") for p in widget.findall("property")} <= members[widget.get("class")] | {
                "text",
                "toolTip",
            }
    source = "".join(path.read_text() for path in ROOT.glob("cardiacmotion/scene/**/*.py"))
    for module, name in re.findall(r"(slicer\.(?:util|packaging))\.(\w+)", source):
        assert name in api["python"][module]
    assert "showSequenceBrowser" in members["qSlicerSequencesModule"]


def test_long_axis_views_and_excluded_slices_are_chosen(panel, scene, exam, tmp_path):
    atlas, (first, second, _) = panel("PolyaffineAtlas"), exam.sequence.long_axes
    atlas.pick("sequence", add_images(scene, studies.stack_of(exam), "Stack"))
    atlas.pick("outline", add_outline(scene, exam.labels()))
    assert "less certain" in atlas.ui.longAxesLabel.text
    atlas.pick("longAxis", add_images(scene, first, "Plane"))
    write_sequence(tmp_path / "view.seq.nrrd", second)
    atlas.click("openLongAxes", tmp_path / "view.seq.nrrd")
    assert atlas.ui.longAxesLabel.text == "Plane\nLong axis"
    pythonqt.unwrap(atlas.ui.exclude_slices).insert("5")
    atlas.click("apply")
    summary = atlas.widget.logic.getResult(atlas.presenter.group("result")).summary
    assert (len(summary["views"]), summary["settings"]["exclude_slices"]) == (3, "5")
    atlas.click("clearLongAxes")
    assert "less certain" in atlas.ui.longAxesLabel.text


def test_apical_views_from_dicom_and_two_clicks(panel, echo, tmp_path):
    flow = panel("CardiacFlowTracking")
    ui, presenter = flow.ui, flow.presenter
    for view, degrees, role in (("4ch", 120, "firstView"), ("2ch", 180, "secondView")):
        screens = screen_of(studies.plane(echo, degrees)[0].voxels[::2, 0])
        ultrasound(screens, 0.6, "jpeg").save_as(tmp_path / view, enforce_file_format=True)
        ui.view.setCurrentText(view)
        flow.click("openFiles", tmp_path / view)
        flow.click("place")
        assert presenter.node("landmarks").GetNumberOfControlPoints() == 2
        for number, depth in enumerate((20, 80)):
            presenter.node("landmarks").SetNthControlPointPosition(
                number, *flip(0.6 * MARGIN + np.array([42, depth, -18]))
            )
        flow.settle()
        if view == "2ch":
            flow.click("draw")
            flow.click("drag")
            assert presenter.node("handles").GetNumberOfControlPoints() == 16
            area = np.count_nonzero(read_labels_node(presenter.node("outline"), "").voxels == 1)
            presenter.node("handles").SetNthControlPointPosition(
                4, *np.add(presenter.node("handles").GetNthControlPointPosition(4), [2, 0, 0])
            )
            presenter.drag()
            assert 10 < abs(np.count_nonzero(read_labels_node(presenter.node("outline"), "").voxels == 1) - area) < 200
        flow.click("apply")
        flow.pick(role, presenter.node("result"))
    flow.click("combine")
    flow.click("exportCombination", tmp_path / "both")
    ef = cardiacmotion.load(tmp_path / "both").summary["ef_percent"]
    assert ef == pytest.approx(studies.true_ef(echo, 6), abs=8)
    assert f"Biplane EF {ef:.1f}%" in ui.combinedLabel.text


def test_with_nothing_placed(panel, tmp_path):
    atlas = panel("PolyaffineAtlas")
    ui, presenter, view = atlas.ui, atlas.presenter, chests.stack()[0]
    voxels = (300 * view.voxels).astype(np.int16)
    write_cine(tmp_path / "exam", voxels, view.grid, lambda _: 4, SeriesDescription=IDENTIFIERS[0])
    write_cine(tmp_path / "exam/more", voxels[:, :, ::-1], view.grid, lambda _: 9, SeriesDescription="tagging")
    assert not ui.seriesButton.visible
    atlas.click("openFolder", tmp_path / "exam")
    atlas.click("series")
    assert [ui.seriesList.item(row).isSelected() for row in range(ui.seriesList.count)] == [True, False]
    ui.seriesList.item(0).setSelected(False)
    assert not ui.openSeriesButton.enabled
    ui.seriesList.item(1).setSelected(True)
    atlas.click("openSeries")
    assert np.array_equal(
        read_sequence_node(presenter.node("sequence")).voxels.sum(axis=(0, 1, 3)), voxels.sum(axis=(0, 1, 3))[::-1]
    )

    atlas.click("openFolder", tmp_path / "exam")
    atlas.click("find")
    assert (ui.referenceSpinBox.value, presenter.node("landmarks").GetNumberOfDefinedControlPoints()) == (1, 4)
    found = read_landmarks_node(presenter.node("landmarks"))
    atlas.pick("landmarks", None)
    atlas.click("apply")
    points, first = presenter.node("landmarks"), atlas.widget.logic.getResult(presenter.node("result"))
    assert (ui.frameSlider.value, points.GetDisplayVisibility()) == (first.summary["es_frame"], False)
    ui.frameSlider.setValue(1)
    assert points.GetDisplayVisibility()
    assert read_landmarks_node(points).base == pytest.approx(found.base, abs=1)
    points.SetNthControlPointPosition(1, *flip(found.base - [0, 0, 10]))
    atlas.click("apply")
    assert atlas.widget.logic.getResult(presenter.node("result")).summary["edv_ml"] < first.summary["edv_ml"] - 8


def test_crystals_are_compared(panel, echo, tracked, tmp_path, no_page):
    flow = panel("CardiacFlowTracking")
    tracked.save(tmp_path / "result")
    write_crystals(tmp_path / "crystals.csv", echo, (0, 0, 0), 0)
    flow.click("openResult", tmp_path / "result")
    flow.click("markers", tmp_path / "crystals.csv", tmp_path / "out")
    assert flow.ui.markersLabel.text == "\n".join(cardiacmotion.load(tmp_path / "out").describe())
