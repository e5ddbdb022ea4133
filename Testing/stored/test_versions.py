"""What each release stored must reopen with the figures that it had. Each archive is of simulated hearts."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.io.markups import read_point_list
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.reports.contours import drawn_loops
from cardiacmotion.reports.methods_paragraph import methods_paragraph
from cardiacmotion.study.migrations import migrated
from cardiacmotion.study.storage import RESULT, result_arrays
from Testing.reports.pictures import enclosed
from Testing.studies import dice


def unpack(version, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"version-{version}.zip"), folder)
    return folder


@pytest.fixture
def stored(tmp_path):
    """Version 1 of every format."""
    return unpack(1, tmp_path)


@pytest.mark.parametrize("version", range(1, RESULT.version + 1))
def test_a_result(tmp_path, version):
    stored = unpack(version, tmp_path)
    result, summary = cardiacmotion.load(stored / "result"), json.loads((stored / "result/summary.json").read_text())
    assert result.measures.figures.items() <= summary.items()
    assert result.modality == "cine"
    assert len(result.corrections.frames) == 1
    points = np.loadtxt(stored / "result/points.csv", delimiter=",", skiprows=1)[:, 2:]
    assert result.trajectories(result.points_lps).reshape(-1, 3) == pytest.approx(points, abs=1e-3)
    assert np.array_equal(result.labels.voxels, read_sequence([stored / "result/labels.seq.nrrd"]).voxels)


@pytest.mark.parametrize(("version", "name"), [(1, "result"), (2, "plane"), (5, "mouse")])
def test_snapshots_stand_in_for_the_loops(tmp_path, version, name):
    result = cardiacmotion.load(unpack(version, tmp_path) / name)
    result.save(tmp_path / "again")
    kept, loops = result.snapshots, drawn_loops(cardiacmotion.load(tmp_path / "again"))
    assert len(loops) == kept.images.shape[1]
    for plane, drawn in enumerate(loops):
        assert drawn.loop.frames == kept.frames
        assert np.abs(drawn.loop.images() - kept.images[:, plane].astype(int)).mean() < 4
        assert dice(enclosed(drawn, kept.frames[0], 1), kept.labels[0, plane] > 0) > 0.93
    assert set(result.needs_attention) < set(result.warnings)


def test_intervals_are_read_as_they_were_stored_and_an_earlier_result_has_none(tmp_path):
    earlier, folder = cardiacmotion.load(unpack(5, tmp_path / "5") / "mouse"), unpack(6, tmp_path / "6") / "result"
    stored, result = json.loads((folder / "summary.json").read_text()), cardiacmotion.load(folder)
    assert stored["intervals"]
    assert result.intervals.summary.items() <= stored.items()
    assert (earlier.intervals.figures, earlier.outline_source, earlier.analysed_with) == ({}, "nothing", "0.5.0")
    assert "CardiacMotion 0.5.0" in methods_paragraph(earlier)
    compared = cardiacmotion.compare([earlier, result])
    assert compared.changes["Result 2"]["ef_percent"]["real"] is None
    assert "Result 1 has no intervals" in " ".join(compared.describe())


@pytest.mark.parametrize(("name", "index"), [("side-by-side", "side-by-side.json"), ("comparison", "comparison.json")])
def test_comparisons_with_intervals(tmp_path, name, index):
    folder = unpack(6, tmp_path) / name
    assert cardiacmotion.load(folder).summary.items() <= json.loads((folder / index).read_text()).items()


def test_a_mouse_that_was_found(tmp_path):
    folder = unpack(5, tmp_path) / "mouse"
    result = cardiacmotion.load(folder)
    assert result.measures.figures.items() <= json.loads((folder / "summary.json").read_text()).items()
    assert np.array_equal(result.labels.voxels, read_sequence([folder / "labels.seq.nrrd"]).voxels)
    assert result.landmarks.apex == pytest.approx(dict(read_point_list(folder / "landmarks.mrk.json"))["apex"])


def test_a_plane(tmp_path):
    folder = unpack(2, tmp_path) / "plane"
    result = cardiacmotion.load(folder)
    stored = json.loads((folder / "summary.json").read_text())
    stored["views"][0] |= {"source": None, "shifts_lps_mm": None}
    stored["settings"]["exclude_slices"] = None
    kept = {name: value for name, value in result.summary.items() if name in stored and name != "warnings"}
    assert kept == {name: stored[name] for name in kept}
    assert kept.keys() > {"gls_percent", "views", "left_out", "notes", "settings"}
    assert len(result.warnings) == len(stored["warnings"])
    assert np.array_equal(result.labels.voxels, read_sequence([folder / "labels.seq.nrrd"]).voxels)


def test_a_combination(tmp_path):
    folder = unpack(4, tmp_path) / "combination"
    found = cardiacmotion.load(folder)
    assert found.summary.items() <= json.loads((folder / "summary.json").read_text()).items()
    found.save(tmp_path / "again")
    assert (tmp_path / "again/strain.csv").read_text() == (folder / "strain.csv").read_text()


def test_echo_that_version_1_fitted_as_cine_is_known_by_its_pixels(tracked):
    arrays = result_arrays(tracked) | {"textured": False, "image_shape": np.array(tracked.ventricle.grid.shape)}
    assert migrated({"format_version": 1}, arrays)["modality"] == "echo"


@pytest.mark.parametrize("version", [1, 3])
def test_an_atlas_still_gives_its_comparison(tmp_path, version):
    stored = unpack(version, tmp_path)
    then, now = (
        cardiacmotion.load(stored / "comparison"),
        cardiacmotion.compare_to_atlas(stored / "atlas", stored / "result"),
    )
    assert now.scores == pytest.approx(then.scores, abs=0.01, nan_ok=True)
    assert now.distances["distance"] == pytest.approx(then.distances["distance"], rel=0.01)
    assert now.distances["residual_mm"] == pytest.approx(then.distances["residual_mm"], abs=0.01)


@pytest.mark.parametrize("name", ["result", "atlas", "comparison", "side-by-side", "markers", "simulation"])
def test_each_folder_saves_again(stored, name):
    found = cardiacmotion.load(stored / name)
    found.save(stored / "again")
    assert cardiacmotion.load(stored / "again").describe() == found.describe()


def test_a_scene(stored):
    pytest.importorskip("slicer")
    from cardiacmotion.mrml.headless import headless_scene
    from cardiacmotion.mrml.nodes import groups_of
    from cardiacmotion.scene.atlas_logic import AtlasLogic

    with headless_scene() as (scene, _):
        assert scene.ReadFromMRB(str(stored / "scene.mrb"), True)
        logic, (atlas,) = AtlasLogic(scene), groups_of(scene, "atlas")
        assert logic.getResult(logic.results()[0]).summary == cardiacmotion.load(stored / "result").summary
        assert logic.compareToAtlas(atlas, logic.results()[0]).predicted_group == "normal"
