import csv
import errno
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import vtk

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.reports import result_folder


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix not in (".npz", ".nrrd")
    }


def test_the_promised_files_and_columns(saved, fitted, cine):
    headers = {
        "strain": "frame,time_ms,segment,radial_percent,"
        "circumferential_percent,longitudinal_percent,area_percent,quality",
        "volumes": "frame,time_ms,cavity_ml,myocardium_ml",
        "points": "frame,point,l,p,s",
    }
    assert {name: (saved / f"{name}.csv").read_text().splitlines()[0] for name in headers} == headers
    summary, rows = (
        json.loads((saved / "summary.json").read_text()),
        list(csv.DictReader((saved / "strain.csv").open())),
    )
    assert (summary["format_version"], summary["frames"], len(rows)) == (6, 16, 16 * 18)
    at_systole = rows[18 * summary["es_frame"] + 17]
    assert (at_systole["segment"], float(at_systole["time_ms"])) == ("global", 337.5)
    assert float(at_systole["longitudinal_percent"]) == pytest.approx(summary["gls_percent"], abs=0.01)
    points = np.loadtxt(saved / "points.csv", delimiter=",", skiprows=1)[:, 2:].reshape(16, -1, 3)
    assert points == pytest.approx(fitted.trajectories(fitted.points_lps), abs=1e-3)
    labels = read_sequence([saved / "labels.seq.nrrd"])
    assert labels.grid.matches(cine.grid)
    assert np.array_equal(labels.voxels, fitted.labels.voxels)
    assert not re.search(r'(src|href)="(?!data:|#)', (saved / "report.html").read_text())


def test_vtk_reads_the_wall_as_a_closed_surface(saved, fitted):
    wall = vtk.vtkXMLPolyDataReader(file_name=str(saved / "wall/frame-006.vtp"))()
    volume_ml = vtk.vtkMassProperties(input_data=vtk.vtkTriangleFilter()(wall)).GetVolume() / 1000
    assert volume_ml == pytest.approx(fitted.measures.volumes_ml[6, 1], rel=0.06)
    assert wall.GetCellData().GetArray("longitudinal_percent").GetRange()[0] == pytest.approx(
        np.nanmin(fitted.measures.cells[6, ..., 2])
    )


def test_a_result_reopens_whole(saved, fitted, tmp_path):
    reopened = cardiacmotion.load(saved)
    assert np.array_equal(reopened.motion.displacements, fitted.motion.displacements)
    assert np.array_equal(reopened.labels.voxels, fitted.labels.voxels)
    reopened.save(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(saved)


def test_the_same_input_twice_gives_the_same_figures(pair, pair_result):
    assert cardiacmotion.fit(*pair).summary == pair_result.summary


@pytest.mark.usefixtures("no_page")
def test_only_an_earlier_result_is_replaced_and_the_users_files_stay(saved, pair_result, tmp_path):
    out = Path(shutil.copytree(saved, tmp_path / "out"))
    (out / "wall/notes.txt").write_text("mine")
    pair_result.save(out)
    assert (out / "wall/notes.txt").read_text() == "mine"
    assert not (out / "points.csv").exists()
    assert cardiacmotion.load(out).summary["frames"] == 2
    (tmp_path / "summary.json").write_text("{}")
    for taken in (tmp_path, tmp_path / "summary.json", tmp_path / "summary.json/below"):
        with pytest.raises(InputError):
            pair_result.save(taken)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "summary.json"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("stage", ["_write_report", "write_table", "rename"])
@pytest.mark.usefixtures("no_page")
def test_a_failed_save_leaves_the_earlier_result(saved, pair_result, tmp_path, monkeypatch, failure, stage):
    out, rename = Path(shutil.copytree(saved, tmp_path / "out")), Path.rename

    def fail(*arguments):
        if stage == "rename" and "draft" not in arguments[0].name:
            return rename(*arguments)
        raise failure

    monkeypatch.setattr(Path if stage == "rename" else result_folder, stage, fail)
    with pytest.raises(type(failure)):
        pair_result.save(out)
    assert list(tmp_path.iterdir()) == [out]
    assert contents(out) == contents(saved)


def test_a_later_format_asks_for_an_update(saved, tmp_path):
    summary = json.loads((saved / "summary.json").read_text())
    (tmp_path / "summary.json").write_text(json.dumps(summary | {"format_version": 99}))
    with pytest.raises(InputError, match="update CardiacMotion"):
        cardiacmotion.load(tmp_path)


@pytest.mark.usefixtures("no_page")
def test_a_file_managers_files_and_the_users_links_and_folders_stay(pair_result, tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in (".DS_Store", "Thumbs.db"):
        (out / name).touch()
    pair_result.save(out)
    (out / "to do/later").mkdir(parents=True)
    links = {"images": tmp_path, "broken": tmp_path / "gone", "report": Path("report.html")}
    for name, target in links.items():
        (out / name).symlink_to(target)
    pair_result.save(out)
    assert {name: (out / name).readlink() for name in links} == links
    assert (out / "to do/later").is_dir()
