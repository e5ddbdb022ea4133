import csv
import threading
import time

import dask
import numpy as np
import psutil
import pytest
import SimpleITK as sitk
from distributed import LocalCluster

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.cohort.manifest import read_manifest

HEAD = "subject,method,sequence,labels,landmarks,reference_frame,group,layer\n"


@pytest.fixture
def manifest(files, tmp_path):
    def write(*subjects, extra=""):
        folder = files[0].parent.name
        rows = (
            f"{name},Fit,{folder}/*.seq.nrrd,{folder}\\labels.nii.gz,{folder}/landmarks.mrk.json,,g,\n"
            for name in subjects
        )
        (tmp_path / "manifest.csv").write_text(HEAD + "".join(rows) + extra, encoding="utf-8")
        return tmp_path / "manifest.csv"

    return write


def stamps(out):
    return {path.parent.name: path.stat().st_mtime_ns for path in out.glob("*/summary.json")}


def test_bad_subjects_do_not_stop_the_rest_and_names_stay_text(manifest, files, pair_result, tmp_path, capfd):
    from cardiacmotion.cli.main import main

    extra = f"lost,fit,none.nii,none.nii,,,g\nodd,guess,,,,,g\nlate,fit,{files[0]},{files[1]},,9,g\n"
    out = tmp_path / "deep/out"
    assert main(["batch", str(manifest("../x", "=1+1", "<script>", "cohort.csv", extra=extra)), "--out", str(out)]) == 1
    log = capfd.readouterr().out
    assert (
        log.index("lost cannot run: no file matches its sequence")
        < log.index("odd cannot run")
        < log.index("Running 5")
    )
    rows = list(csv.DictReader((out / "cohort.csv").open()))
    assert [row["subject"] for row in rows[:3]] == ["../x", "'=1+1", "<script>"]
    assert [row["status"].split(":")[0] for row in rows] == ["ok"] * 4 + ["failed"] * 3
    assert "out of range" in rows[-1]["status"]
    assert float(rows[0]["ef_percent"]) == pytest.approx(pair_result.summary["ef_percent"], abs=0.1)
    assert list(out.parent.iterdir()) == [out]
    page = (out / "contact-sheet.html").read_text()
    assert "&lt;script&gt;</a>" in page
    assert "<script></a>" not in page
    assert page.index("lost") < page.index("=1+1")
    (out / "good.csv").write_text("\n".join((out / "cohort.csv").read_text().splitlines()[:5]))
    assert cardiacmotion.build_atlas(out / "good.csv").subjects[:3] == ("../x", "=1+1", "<script>")


@pytest.mark.usefixtures("no_workers", "no_page")
def test_a_second_run_does_only_what_changed(manifest, files, tmp_path):
    path, out = manifest("same", "changed", "damaged"), tmp_path / "out"
    cardiacmotion.batch(path, out)
    before = stamps(out)
    files[0].touch()
    (out / "damaged/strain.csv").unlink()
    lines = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([*lines[:2], lines[2] + "mid-wall", lines[3]]), encoding="utf-8")
    assert not cardiacmotion.batch(path, out).failed
    assert {name for name, stamp in stamps(out).items() if stamp != before[name]} == {"changed", "damaged"}
    files[2].write_text(files[2].read_text() + "\n")
    cardiacmotion.batch(path, out)
    assert stamps(out)["same"] != before["same"]


@pytest.mark.usefixtures("no_workers", "no_page")
def test_corrections_outlive_another_run(manifest, files, cine, tmp_path):
    path, out = manifest("a"), tmp_path / "out"
    cardiacmotion.batch(path, out)
    corrected = cardiacmotion.correct(out / "a", {1: cine.labels(3)})
    corrected.save(out / "a")
    assert cardiacmotion.batch(path, out).rows[0]["ef_percent"] == corrected.summary["ef_percent"]
    files[2].write_text(files[2].read_text() + "\n")
    assert "has corrections" in cardiacmotion.batch(path, out).failed[0]["status"]
    assert cardiacmotion.load(out / "a").summary == corrected.summary


@pytest.mark.parametrize("column", ["ref_frame", "Reference", "referenceframe", "landmark", "lables"])
def test_a_column_that_is_nearly_ours_is_refused(tmp_path, column):
    (tmp_path / "a.csv").write_text(f"subject,method,sequence,{column}\na,fit,a.nii,1\n")
    with pytest.raises(InputError, match="is nearly"):
        read_manifest(tmp_path / "a.csv")


def test_covariates_are_not_taken_for_our_columns(tmp_path):
    names = "age,sex,site,weight,height,heart_rate,diagnosis,lvef,ef,notes,bmi,scanner,visit,date,id,edv,esv,lv_mass"
    (tmp_path / "a.csv").write_text(f"subject,method,sequence,{names}\na,fit,a.nii\n")
    assert [entry.subject for entry in read_manifest(tmp_path / "a.csv")] == ["a"]


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr"])
def test_a_detached_headers_data_is_in_the_fingerprint(tmp_path, suffix):
    header = tmp_path / f"a{suffix}"
    sitk.WriteImage(sitk.GetImageFromArray(np.zeros((3, 4, 5), np.uint8)), header)
    header.write_text(header.read_text().replace("a.raw", "other.raw"))
    (tmp_path / "a.raw").rename(tmp_path / "other.raw")
    (tmp_path / "a.csv").write_text(f"subject,method,sequence,labels\na,fit,{header.name},{header.name}\n")
    (entry,) = read_manifest(tmp_path / "a.csv")
    before = entry.fingerprint()
    (tmp_path / "other.raw").write_bytes(bytes(range(60)))
    assert entry.fingerprint() != before


def test_a_folder_of_other_files_is_not_used(manifest, tmp_path):
    with pytest.raises(InputError, match="holds files"):
        cardiacmotion.batch(manifest("a"), tmp_path)


def kill_after_the_first(out, victims):
    def kill():
        deadline = time.monotonic() + 120
        while not stamps(out) and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.3)
        victims()[0].kill()

    thread = threading.Thread(target=kill)
    thread.start()
    return thread


@pytest.mark.usefixtures("no_page")
def test_a_killed_worker_fails_one_subject(manifest, tmp_path, request):
    def workers():
        return [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]

    killer = kill_after_the_first(tmp_path / "out", workers)
    cohort = cardiacmotion.batch(manifest(*"abc"), tmp_path / "out", workers=1)
    killer.join()
    assert ["killed" in row["status"] for row in cohort.failed] == [True]
    request.getfixturevalue("no_workers")
    assert not cardiacmotion.batch(manifest(*"abc"), tmp_path / "out").failed


def test_a_cluster_outlives_a_killed_worker(manifest, tmp_path):
    # Dask would have malloc return memory at once, which slows its workers, and every process started after them.
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": {}}),
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        victim = psutil.Process(next(iter(cluster.workers.values())).pid)
        killer = kill_after_the_first(tmp_path / "out", lambda: [victim])
        cohort = cardiacmotion.batch(manifest(*"abcd"), tmp_path / "out", scheduler=cluster.scheduler_address)
        killer.join()
        assert not victim.is_running()
    assert [row["status"] for row in cohort.rows] == ["ok"] * 4


def test_a_cluster_of_another_release_is_refused(manifest, tmp_path, monkeypatch):
    monkeypatch.setattr("cardiacmotion.cohort.workers.__version__", "0.1.0")
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(cardiacmotion.InputError, match=r"need CardiacMotion 0\.1\.0"),
    ):
        cardiacmotion.batch(manifest("a"), tmp_path / "out", scheduler=cluster.scheduler_address)
