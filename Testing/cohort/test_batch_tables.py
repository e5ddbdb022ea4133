"""A batch's tables and contact sheet, and how they follow its results."""

import csv
import json
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.cohort.covariates import why_withheld
from cardiacmotion.cohort.manifest import read_manifest
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.study.intervals import Intervals
from Testing.study.test_combination import view_of

FIRST = (
    "subject,group,result,status,edv_ml,esv_ml,ef_percent,mass_g,gls_percent,gcs_percent,grs_percent,twist_degrees,"
    "dyssynchrony_percent,ed_frame,es_frame,quality,mapse_mm,modality"
)


def read(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def finished(manifest, results, tell=str):
    """Runs a batch whose results are there already, so that no worker starts."""
    out = manifest.parent / "out"
    for entry in (entry for entry in read_manifest(manifest) if entry.subject in results):
        replace(results[entry.subject], fingerprint=entry.fingerprint()).save(out / entry.folder_name)
    (out / "batch.json").write_text(json.dumps({"format": "CardiacMotion batch", "format_version": 1, "files": []}))
    cardiacmotion.batch(manifest, out, tell=tell)
    return out


@pytest.fixture(scope="module")
def made(pair_result, tmp_path_factory):
    manifest, told = tmp_path_factory.mktemp("batch") / "manifest.csv", []
    manifest.with_name("x.nii").touch()
    manifest.write_text(
        "subject,method,sequence,group,Age (y),sex,z score,quality,Patient name,seen\n"
        "narrow,fit,x.nii,g,61,F,-0.00002,3,Jane Doe,2020-01-02\n"
        "wide,fit,x.nii,g,47,M,1.5,4,John Roe,2020-01-03\n"
        "lost,fit,none.nii,g,50,M,0,4,Ann Poe,2020-01-04\n"
    )
    widths = {"narrow": (50.0, 52.0), "wide": (30.0, 70.0)}
    results = {
        name: replace(pair_result, intervals=replace(pair_result.intervals, figures={"ef_percent": ends}))
        for name, ends in widths.items()
    }
    finished(manifest, results, told.append)
    return manifest.parent, told


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "copy") / "out"


def test_the_tables_hold_everything_but_identifiers(out, made, pair_result):
    narrow, _, lost = read(out / "cohort.csv")
    assert ",".join(narrow).startswith(FIRST)
    for name in FIGURES:
        assert (float(narrow[name]) if narrow[name] else None) == pair_result.summary.get(name)
    assert (narrow["ef_percent_low"], narrow["ef_percent_high"]) == ("50", "52")
    assert pair_result.warnings[0] in narrow["warnings"]
    own = [("Age (y)", "61"), ("sex", "F"), ("z score", "-0.00002"), ("manifest_quality", "3")]
    assert list(narrow.items())[-4:] == own
    assert (lost["Age (y)"], lost["ef_percent"]) == ("50", "")
    assert [line.split("'")[1] for line in made[1][:2]] == ["Patient name", "seen"]
    assert not any(b"Jane Doe" in path.read_bytes() for path in out.rglob("*.*"))

    (row,) = (row for row in read(out / "cohort-segments.csv") if (row["subject"], row["segment"]) == ("wide", "10"))
    expected = [pair_result.measures.segments[10][1, 1], *pair_result.intervals.segments["10"][1]]
    found = [float(row[f"circumferential_percent{end}"]) for end in ("", "_low", "_high")]
    assert found == pytest.approx(expected, abs=0.01)
    page = (out / "contact-sheet.html").read_text(encoding="utf-8")
    assert page.index(">lost<") < page.index(">wide<") < page.index("30.0 to 70.0") < page.index(">narrow<")


def test_the_open_base_has_the_endocardiums_colour(out, pair_result):
    jpeg = re.search('jpeg;base64,([^"]+)', (out / "contact-sheet.html").read_text(encoding="utf-8"))[1]
    labels = pair_result.snapshots.labels[0, 3]
    picture = np.array(Image.open(BytesIO(b64decode(jpeg))), int)[:, 2 * labels.shape[1] : 3 * labels.shape[1]]
    orange, edge = picture[..., 0] > picture[..., 2], ndimage.binary_dilation(labels == 0)
    assert orange[edge & (labels == 1)].mean() > 0.9
    assert orange[edge & (labels == 2)].mean() < 0.1


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        ("height", ["1,75", "1.8", "n/a"], True),
        ("birth_weight", ["3100", "2900"], True),
        ("site", ["Oslo", "Lyon"], True),
        ("smoking", ["never"] * 4 + ["former"] * 2, True),
        ("x", ["Müller", "Okafor", "Müller", "Okafor"], False),
        ("x", ["3 Feb 1961"] * 5, False),
        ("x", ["19610203", "19700101"], False),
        ("x", ["C:\\scans\\doe"] * 5, False),
        ("dob", ["22315", "25569"], False),
        ("mrn", ["1234", "1235"], False),
    ],
)
def test_which_columns_could_identify_someone(name, cells, kept):
    assert (not why_withheld(name, cells)) == kept


@pytest.mark.usefixtures("no_page")
def test_everything_follows_a_correction(out, cine):
    table, before = out / "cohort.csv", (out / "cohort-segments.csv").read_text()
    table.write_text(stale := table.read_text(encoding="utf-8").replace("wide,g,", "wide,typed,"), encoding="utf-8")
    corrected = cardiacmotion.correct(out / "wide", {1: cine.labels(3)})
    corrected.save(out / "wide")
    narrow, wide, lost = read(table)
    ef = corrected.summary["ef_percent"]
    assert float(wide["ef_percent"]) == ef != float(narrow["ef_percent"])
    assert (wide["group"], wide["Age (y)"], wide["corrected_frames"]) == ("typed", "47", "1")
    assert lost["status"].startswith("failed: no file")
    assert (out / "cohort-segments.csv").read_text().replace("typed", "g") != before
    assert f"EF <b>{ef:.1f}%" in (out / "contact-sheet.html").read_text(encoding="utf-8")

    table.write_text(stale, encoding="utf-8")
    found = cardiacmotion.stats(table)
    assert found.rows("subjects", subject="wide")[0]["ef_percent"] == ef
    assert any("differ from the results' for wide" in line for line in found.warnings)
    assert any("made from the same files" in line for line in found.warnings)
    assert cardiacmotion.batch(out.parent / "manifest.csv", out).rows[1]["ef_percent"] == ef


@pytest.mark.usefixtures("no_page")
def test_a_batch_from_before_the_intervals_is_brought_up_to_date(out, pair_result):
    (out / "cohort.csv").write_text(f"{FIRST}\nwide,g,wide,ok,1,1,1\nnarrow,g,narrow,ok,1,1,1\n")
    replace(pair_result, intervals=Intervals()).save(out / "narrow")
    assert [row["ef_percent_low"] for row in read(out / "cohort.csv")] == ["30", ""]
    (out / "cohort.csv").write_text("damaged")
    with pytest.raises(InputError, match="the result is saved, but"):
        pair_result.save(out / "narrow")


@pytest.mark.usefixtures("no_page")
def test_a_combination_follows_its_views_and_stands_for_them(echo, tmp_path):
    (tmp_path / "x.nii").touch()
    lines = ["subject,method,sequence,view", "both,combine,2ch;4CH,", "2ch,track,x.nii,2ch", "4ch,track,x.nii,4ch"]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    views = {name: view_of(echo, name, [0, 6]) for name in ("2ch", "4ch")}
    out = finished(tmp_path / "manifest.csv", views)
    assert [row["subject"] for row in cardiacmotion.stats(out).rows("subjects")] == ["both"]
    assert [row["subject"] for row in cardiacmotion.stats(out, only="view=4ch").rows("subjects")] == ["4ch"]

    shutil.copytree(out / "2ch", tmp_path / "earlier")
    view_of(echo, "2ch", [0, 4]).save(out / "2ch")
    both, *each = (float(row["gls_percent"]) for row in read(out / "cohort.csv"))
    assert each[0] != views["2ch"].summary["gls_percent"]
    assert both == pytest.approx(sum(each) / 2, abs=0.02)
    shutil.copytree(tmp_path / "earlier", out / "2ch", dirs_exist_ok=True)
    with pytest.raises(InputError, match="a view of subject 'both' has changed"):
        cardiacmotion.stats(out)
