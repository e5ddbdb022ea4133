"""The worker: its progress, its ending, and what it leaves when it fails."""

import importlib.util
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.scene import jobs, requirements
from cardiacmotion.scene.failures import Failure, ending, harmless_lines
from cardiacmotion.scene.jobs import Job
from Testing.host import desktop, pythonqt
from Testing.scene import misbehaving

PATIENT = "Zoë Quigley"


def call(function, **arguments):
    return Job(function, arguments, lambda value: value).wait()


def test_a_job_reports_progress_and_cancel_leaves_nothing(logic, nodes, scene):
    before = scene.GetNumberOfNodes()
    job = logic.fit(*nodes, wait=False)
    worker = job._worker
    while job.done == 0:
        assert not job.poll()
        time.sleep(0.02)
    job.cancel()
    assert job.poll()
    assert (job.output, scene.GetNumberOfNodes(), worker.folder.exists()) == (None, before, False)
    assert worker.process.poll() is not None
    with pytest.raises(InputError, match="out of range"):
        logic.fit(*nodes, es_frame=99, wait=False).wait()


def test_one_worker_serves_each_job_in_the_callers_folder_and_keeps_no_data(tmp_path, monkeypatch):
    first, _ = call(misbehaving.whereabouts)
    (tmp_path / PATIENT).mkdir()
    monkeypatch.chdir(tmp_path / PATIENT)
    assert call(misbehaving.whereabouts) == (first, tmp_path / PATIENT)
    assert [file.name for file in jobs._idle[0].folder.iterdir()] == ["stderr"]
    jobs._idle[0].process.kill()
    jobs._idle[0].process.wait()
    assert call(misbehaving.whereabouts)[0] != first


@pytest.mark.parametrize(
    ("function", "cause", "logged"),
    [
        (misbehaving.raises, "failed with KeyError", ["misbehaving.py, line", "in raises", "UserWarning"]),
        (misbehaving.crashes, "crashed: Aborted", ["Fatal Python error: Aborted", "in crashes", "LLVM ERROR"]),
        (misbehaving.exits, "ended with status 3", ["called exits"]),
        (misbehaving.imports, "failed with ModuleNotFoundError", ["No module named 'absent'"]),
    ],
)
def test_a_failure_leaves_a_log_with_no_identifier(function, cause, logged, tmp_path):
    with pytest.raises(Failure, match=cause) as failure:
        call(function, path=tmp_path / PATIENT / "exam")
    text = failure.value.log.read_text(encoding="utf-8")
    failure.value.log.unlink()
    assert str(failure.value.log) in str(failure.value)
    assert "memory" not in str(failure.value)
    assert all(part in text for part in [f"CardiacMotion {cardiacmotion.__version__}", "numba", *logged])
    assert not any(part in text for part in ("Quigley", str(tmp_path), str(Path(__file__).parents[2])))


def test_only_a_kill_is_put_down_to_memory():
    launcher = "error: [/Slicer/bin/python-real] exit abnormally - Report the problem."
    endings = [(-9, ""), (1, launcher), (1, f"Fatal Python error: Segmentation fault\n{launcher}"), (1, "")]
    blamed = ["memory" in ending(status, harmless_lines(output)) for status, output in endings]
    assert blamed == [True, True, False, False]


@pytest.mark.parametrize("error", [KeyError(PATIENT), PermissionError(13, "Permission denied", PATIENT)])
def test_a_fault_in_the_panel_reaches_slicers_log_without_its_text(panel, error):
    def fail():
        raise error

    with pytest.raises(Failure if isinstance(error, KeyError) else InputError) as shown:
        panel("CardiacFlowTracking").widget.view.act(fail)
    assert "Quigley" not in desktop.errors_shown[0]
    if isinstance(error, KeyError):
        assert "in fail" in shown.value.log.read_text(encoding="utf-8")
        shown.value.log.unlink()


def test_the_panel_does_not_speak_of_options(panel, files):
    flow = panel("CardiacFlowTracking")
    flow.ui.view.setCurrentText("4ch")
    flow.click("openFiles", files[0], wait=False)
    flow.settle()
    assert "“View” is for one plane" in str(pythonqt.slot_errors.pop())


def test_a_blocking_batch_starts_no_process_from_slicers_own(logic, files, tmp_path, monkeypatch):
    import loky

    monkeypatch.setattr(loky, "ProcessPoolExecutor", None)
    manifest, cohort = tmp_path / "m.csv", logic.createCohort()
    manifest.write_text(f"subject,method,sequence,labels\np,fit,{files[0]},{files[1]}", encoding="utf-8")
    assert not logic.runBatch(cohort, manifest, tmp_path / "batch", workers=1).failed
    assert cohort.GetCellText(0, 0) == "p"


def test_the_workers_own_packages_come_before_slicers(tmp_path, monkeypatch):
    (tmp_path / PATIENT).mkdir()
    (tmp_path / PATIENT / "numpy.py").touch()
    monkeypatch.setattr(requirements, "WORKER_PACKAGES", tmp_path / PATIENT)
    monkeypatch.setattr(requirements, "requirements", lambda: ([], ["numba"]))
    monkeypatch.setattr(jobs, "_idle", [])
    assert call(importlib.util.find_spec, name="numpy").origin == str(tmp_path / PATIENT / "numpy.py")
    jobs.stop_idle_workers()


def test_the_logics_need_no_numba_in_slicers_own_process(files, saved, tmp_path):
    """As on a Mac."""
    tour, root = Path(__file__).with_name("without_numba.py"), str(Path(__file__).parents[2])
    environment = os.environ | {"PYTHONPATH": root}
    found = subprocess.check_output([sys.executable, tour, *files, saved], cwd=tmp_path, env=environment, text=True)
    assert float(found.split()[-1]) == pytest.approx(cardiacmotion.load(tmp_path / "result").summary["ef_percent"])
