import logging
import subprocess
import sys
from dataclasses import replace

import nibabel  # noqa: F401
import numpy as np
import pytest

from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.writing import write_volume
from Testing.io.dicom_files import write_cine


@pytest.mark.parametrize("command", ["track", "fit"])
def test_each_fault_is_one_line(command, pair, files, refused, tmp_path):
    sequence, labels, landmarks = files
    grid, marks = pair[0].grid, pair[2]
    far = Grid(grid.shape, grid.steps_lps, grid.origin_lps + 200)
    volumes = {
        "one": pair[0].frame(0),
        "moved": Volume(pair[0].voxels[1], far),
        "empty": Volume(0 * pair[1].voxels, grid),
    }
    volumes |= {"astray": Volume(pair[1].voxels, far), "wall": Volume(pair[1].voxels // 2, grid)}
    for name, volume in volumes.items():
        write_volume(tmp_path / f"{name}.nii", volume)
    write_point_list(tmp_path / "off.mrk.json", replace(marks, apex=marks.apex + 60).named())
    write_point_list(tmp_path / "swapped.mrk.json", replace(marks, apex=marks.base, base=marks.apex).named())
    (tmp_path / "cut.nrrd").write_bytes(sequence.read_bytes()[:-500])
    (tmp_path / "text.nii.gz").write_text("hello")
    (tmp_path / "far.csv").write_text("l,p,s\n900,0,0")

    for cause, given in {
        "does not exist": [tmp_path / "none.nii"],
        "truncated": [tmp_path / "cut.nrrd"],
        "unreadable": [tmp_path / "text.nii.gz"],
        "only one frame": [tmp_path / "one.nii"],
        "different grids": [tmp_path / "one.nii", tmp_path / "moved.nii"],
        "reference frame 2 is out of range": [sequence, "--reference-frame", 2],
        "end-systolic frame -1 is out of range": [sequence, "--es-frame", -1],
        "'apex' is off the heart": [sequence, "--landmarks", tmp_path / "off.mrk.json"],
        "landmark": [sequence, "--landmarks", tmp_path / "swapped.mrk.json"],
        "too far from the ventricle": [sequence, "--points", tmp_path / "far.csv"],
        "frame time ms must be from": [sequence, "--frame-time-ms", "nan"],
        "invalid choice": [sequence, "--layer", "inner"],
    }.items():
        refused(cause, command, *given, "--labels", labels)
    for cause, name in {
        "is empty": "empty",
        "looks like an image": "one",
        "misses the image": "astray",
        "one label": "wall",
    }.items():
        refused(cause, command, sequence, "--labels", tmp_path / f"{name}.nii", "--landmarks", landmarks)


def test_help_imports_nothing_heavy():
    code = "import sys, cardiacmotion.cli.main as m; m.build_parser().format_help(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_strain_rates_need_a_frame_time(cine, tmp_path, run):
    import cardiacmotion
    from Testing.studies import write

    sequence, labels, _ = write(replace(cine.sequence, times_ms=None), cine.labels(), cine.landmarks(), tmp_path / "in")
    for options, known in (([], False), (["--frame-time-ms", 50], True)):
        assert run("fit", sequence, "--labels", labels, "--no-refine", *options, "--out", tmp_path / "out")[0] == 0
        assert np.isfinite(cardiacmotion.load(tmp_path / "out").peaks()["peak_systolic_rate_per_s"]).all() == known


def test_a_bug_is_one_line_and_its_traceback_names_no_patient(files, run, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise KeyError(files[0])

    monkeypatch.setattr("cardiacmotion.api.results.analyse", fail)
    command = ("fit", files[0], "--labels", files[1], "--out", tmp_path / "out")
    (status, message), (_, verbose) = run(*command), run(*command, "--verbose")
    assert (status, message.count("\n")) == (1, 1)
    assert "Traceback" in verbose
    assert "in _analyse" in verbose
    assert "Zoë" not in message + verbose


@pytest.mark.usefixtures("no_page")
def test_other_libraries_loggers_are_left_as_they_were(pair, files, run, tmp_path):
    def states():
        return [
            (logger.level, list(logger.filters)) for logger in map(logging.getLogger, ("", "pydicom", "nibabel.global"))
        ]

    write_cine(tmp_path / "dicom", pair[0].voxels.astype("u2"), pair[0].grid, lambda k: 1)
    before = states()
    assert run("fit", tmp_path / "dicom", "--labels", files[1], "--no-refine", "--out", tmp_path / "out")[0] == 0
    assert states() == before
    assert all(level < logging.CRITICAL for level, _ in before)
