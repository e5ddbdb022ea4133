"""Apical views of one heart, joined."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.reports.methods_paragraph import combination_paragraph
from cardiacmotion.strain.measures import measure
from cardiacmotion.strain.volumes import DISCS, simpson_ml
from Testing import studies
from Testing.studies import ECHO_SYSTOLE

DEGREES = {"4ch": 120, "2ch": 180, "3ch": 240}


def view_of(study, name, frames=slice(None), **settings):
    clip, labels = studies.plane(study, DEGREES[name])
    clip = ImageSequence(clip.voxels[frames], clip.grid)
    return cardiacmotion.track(clip, labels(), view=name, **{"display": "usual"} | settings)


@pytest.fixture(scope="module")
def views(echo):
    return [view_of(echo, name) for name in DEGREES]


def test_the_discs_of_an_ellipsoid():
    profile = np.sqrt(1 - np.square((np.arange(DISCS) + 0.5) / DISCS * 2 - 1))
    first, second = (np.append(width * profile, long)[None] for width, long in ((50, 80), (30, 76)))
    assert simpson_ml(first, second) == pytest.approx(np.pi / 6 * 50 * 30 * 80 / 1000, rel=0.002)


def test_three_views_against_the_heart(echo, views):
    found = cardiacmotion.combine(views)
    summary, strain = found.summary, found.at_end_systole[:17, 2]
    assert summary["ef_percent"] == pytest.approx(studies.true_ef(echo, ECHO_SYSTOLE), abs=6)
    assert summary["edv_ml"] == pytest.approx((echo.labels().voxels == 1).sum() * echo.grid.voxel_ml, rel=0.08)
    assert summary["gls_percent"] == pytest.approx(np.mean([view.summary["gls_percent"] for view in views]), abs=0.02)
    assert np.isfinite(strain).all()
    assert strain[[3, 9]].mean() > strain[[0, 6]].mean() + 3
    assert strain[9] == pytest.approx(views[1].measures.segments[10][views[1].measures.es_frame, 2])
    assert cardiacmotion.combine(views[::-1]).summary == summary


def test_the_intervals_are_the_views_on_average(echo, views):
    found = cardiacmotion.combine(views).summary
    low, high = found["intervals"]["ef_percent"]
    assert low < studies.true_ef(echo, ECHO_SYSTOLE) < high
    for name, among in (("ef_percent", views[:2]), ("gls_percent", views)):
        widths = [np.ptp(view.intervals.figures[name]) for view in among]
        assert np.ptp(found["intervals"][name]) == pytest.approx(np.mean(widths), abs=0.02)
    assert all(low < found[name] < high for name, (low, high) in found["intervals"].items())
    assert found["segment_intervals"]["10"] == views[1].summary["segment_intervals"]["10"]


def timed(view, step_ms, by=1):
    """With a frame time, and every length times `by`."""
    evidence = replace(view.evidence, times_ms=step_ms * np.arange(len(view.motion)))
    measures = measure(view.motion, view.ventricle, evidence, view.settings)
    return replace(view, evidence=evidence, measures=measures, magnification=1 / by).scaled(by)


def test_the_derived_measures(echo, views):
    each = [timed(view, step) for view, step in zip(views, (50, 60, 55), strict=True)]
    found = cardiacmotion.combine(each)
    summary, strain = found.summary, found.at_end_systole[:16, 2]
    stroke = summary["edv_ml"] - summary["esv_ml"]
    assert summary["cardiac_output_l_per_min"] == pytest.approx(stroke * (75 + 62.5) / 2 / 1000, abs=0.01)
    # The simulated cavity empties along half a cosine.
    assert summary["peak_ejection_rate_ml_per_s"] == pytest.approx(stroke * np.pi / 2 / (0.375 * 0.88), rel=0.15)
    assert summary["ls_mid_percent"] == pytest.approx(strain[6:12].mean(), abs=0.01)
    assert summary["sphericity_index"] == pytest.approx((2 * 19 / 60) ** 2, rel=0.15)
    assert summary["gls_endocardial_percent"] < summary["gls_percent"]
    assert summary["mechanical_dispersion_ms"] > 0
    mouse = cardiacmotion.combine([timed(view, step, 0.08) for view, step in zip(views, (50, 60, 55), strict=True)])
    for name, power in (("sv_ml", 3), ("cardiac_output_l_per_min", 3), ("sphericity_index", 0)):
        assert mouse.summary[name] == pytest.approx(summary[name] * 0.08**power, rel=0.005)
    assert "four-chamber, two-chamber and three-chamber views" in combination_paragraph(found)


def test_what_two_untimed_or_earlier_views_cannot_give(views):
    earlier = {name: views[1].measures.figures[name] for name in ("gls_percent", "edv_ml")}
    summary = cardiacmotion.combine([views[0], replace(views[1], measures=replace(views[1].measures, figures=earlier))])
    summary = summary.summary
    assert summary["sv_ml"] == pytest.approx(summary["edv_ml"] - summary["esv_ml"], abs=0.02)
    for name, why in (
        ("ls_basal_percent", "segments"),
        ("heart_rate_per_min", "time"),
        ("gls_peak_percent", "release"),
    ):
        assert summary[name] is None
        assert why in summary["left_out"][name]


def test_views_with_other_frames(echo, views):
    whole = cardiacmotion.combine(views[:2])
    assert np.isnan(whole.at_end_systole[[1, 4, 7, 10]]).all()
    assert "segment 2, 5, 8, 11" in " ".join(whole.describe())
    for frames, known in ((slice(None, None, 2), 16), ([0, ECHO_SYSTOLE], 2)):
        found = cardiacmotion.combine([views[0], view_of(echo, "2ch", frames)])
        assert np.isfinite(found.cavity_ml).sum() == known
        assert found.summary["ef_percent"] == pytest.approx(whole.summary["ef_percent"], abs=5)


def test_a_view_of_another_heart_gives_no_volumes(echo, views):
    clip, labels = studies.plane(echo, 180)
    grid = replace(clip.grid, steps_lps=clip.grid.steps_lps * [[1], [1.45], [1.45]])
    larger = cardiacmotion.track(
        ImageSequence(clip.voxels[[0, ECHO_SYSTOLE]], grid), replace(labels(), grid=grid), view="2ch"
    )
    found = cardiacmotion.combine([views[0], larger])
    assert found.summary["ef_percent"] is found.summary["edv_ml"] is None
    assert "lengths differ" in " ".join(found.describe())


def test_what_cannot_be_combined(views, tracked):
    other = replace(views[1], settings=replace(views[1].settings, layer="endocardial"))
    for cause, results in (
        ("two or three", views[:1]),
        ("another view", [views[0], views[0]]),
        ("--view", [views[0], tracked]),
        ("same settings", [views[0], other]),
    ):
        with pytest.raises(InputError, match=cause):
            cardiacmotion.combine(results)


@pytest.mark.usefixtures("no_page")
def test_the_command_writes_a_folder_that_reopens(views, run, tmp_path):
    for name, view in zip("ab", views, strict=False):
        view.save(tmp_path / name)
    assert run("combine", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "out")[0] == 0
    found = cardiacmotion.load(tmp_path / "out")
    assert found.summary["ef_percent"] == pytest.approx(
        cardiacmotion.combine(views[:2]).summary["ef_percent"], abs=0.02
    )
    rows = list(csv.DictReader((tmp_path / "out/strain.csv").open()))
    (row,) = (row for row in rows if (row["frame"], row["segment"]) == (str(found.summary["es_frame"]), "global"))
    assert float(row["longitudinal_percent"]) == pytest.approx(found.summary["gls_percent"], abs=0.01)
    assert run("combine", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "a")[0] == 2


@pytest.mark.usefixtures("no_workers", "no_page")
def test_a_manifest(echo, tmp_path):
    lines = ["subject,method,sequence,labels,view", "both,combine,2CH; 4ch,,", "lost,combine,4ch;other,,"]
    for name in ("4ch", "2ch"):
        clip, labels = studies.plane(echo, DEGREES[name])
        write_sequence(tmp_path / f"{name}.seq.nrrd", ImageSequence(clip.voxels[[0, ECHO_SYSTOLE]], clip.grid))
        write_volume(tmp_path / f"{name}.nrrd", labels())
        lines.append(f"{name},track,{name}.seq.nrrd,{name}.nrrd,{name}")
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    both, lost, *each = cardiacmotion.batch(tmp_path / "manifest.csv", tmp_path / "out", workers=1).rows
    assert both["gls_percent"] == pytest.approx(np.mean([row["gls_percent"] for row in each]), abs=0.02)
    assert "two or three subjects" in lost["status"]
