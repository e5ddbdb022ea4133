"""The tables of figures, intervals, strain rates and thickness."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

import cardiacmotion
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.subject import FROM_LANDMARKS
from cardiacmotion.study.tables import result_tables
from Testing.stored.test_versions import unpack


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_figures_with_their_intervals_and_reasons(fitted, saved):
    found = {row["figure"]: row for row in rows(saved / "figures.csv")}
    assert set(found) == set(fitted.measures.figures)
    ef = [float(found["ef_percent"][name]) for name in ("value", "low", "high")]
    assert ef == pytest.approx([fitted.summary["ef_percent"], *fitted.intervals.figures["ef_percent"]])
    assert all(bool(row["value"]) != bool(row["left_out"]) for row in found.values())
    assert "long-axis" in found["mapse_mm"]["left_out"]


def test_each_interval_is_on_its_own_row(fitted):
    peaks = result_tables(replace(fitted, intervals=Intervals(segments={"2": np.arange(8.0).reshape(4, 2)})))["peaks"]
    assert list(peaks).index("quality") == 10
    assert peaks["end_systolic_low_percent"][4:8].tolist() == [0, 2, 4, 6]
    assert np.nansum(peaks["end_systolic_high_percent"]) == 1 + 3 + 5 + 7


def test_rates_add_up_to_strain_and_peak_as_the_figures_do(fitted, saved):
    whole = [row for row in rows(saved / "strain-rates.csv") if row["segment"] == "global"]
    times, rates = (np.array([float(row[name]) for row in whole]) for name in ("time_ms", "circumferential_per_s"))
    systole = slice(fitted.measures.es_frame + 1)
    gained = np.diff(times[systole]) @ (rates[systole][1:] + rates[systole][:-1]) / 20
    assert gained == pytest.approx(fitted.summary["gcs_percent"], rel=0.1)
    (row,) = (row for row in rows(saved / "peaks.csv") if (row["segment"], row["component"]) == ("global", "radial"))
    for phase in ("systolic", "early_diastolic", "late_diastolic"):
        assert float(row[f"peak_{phase}_rate_per_s"]) == pytest.approx(
            fitted.summary[f"rs_rate_{phase}_per_s"], abs=1e-3
        )


def test_thickness_is_the_distance_between_the_true_surfaces(echo, tracked):
    table, mesh = result_tables(tracked)["thickness"], tracked.ventricle.mesh
    angle, z = np.meshgrid(np.linspace(0, 2 * np.pi, 200), np.arange(0.1, 70, 0.25))
    middle, true_mm = echo.pose.to_heart(mesh.centres_lps[1]), 0
    for depth in (0, 1):
        radius = np.sqrt(echo.heart.radius_squared(angle, z, depth))
        surface = np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=-1)
        true_mm += KDTree(surface.reshape(-1, 3)).query(middle)[0]
    expected = [np.average(true_mm, weights=mesh.areas_mm2 * (mesh.segments == n)) for n in range(1, 17)]
    assert table["thickness_ed_mm"][:16] == pytest.approx(expected, abs=0.2)
    assert table["segment"][table["thickening_percent"][:16].argmin()] == "10"
    assert table["thickness_es_mm"][-1] == pytest.approx(tracked.summary["wall_thickness_es_mm"], abs=0.01)
    small = result_tables(tracked.scaled(0.08))["thickness"]
    assert small["thickness_es_mm"] == pytest.approx(0.08 * table["thickness_es_mm"], rel=1e-4, nan_ok=True)
    assumed = replace(tracked, evidence=replace(tracked.evidence, thickness_assumed=True))
    assert np.isnan(result_tables(assumed)["thickness"]["thickness_ed_mm"]).all()


def test_two_frames_have_no_rates(pair_result):
    assert "strain-rates" not in result_tables(pair_result)


@pytest.mark.parametrize("version", range(1, 6))
def test_an_earlier_result(tmp_path, version):
    tables = result_tables(cardiacmotion.load(unpack(version, tmp_path) / "result"))
    assert "ef_percent" in tables["figures"]["figure"]
    assert "sv_ml" not in tables["figures"]["figure"]
    assert np.isnan([*tables["figures"]["low"], *tables["peaks"]["end_systolic_low_percent"]]).all()
    assert 5 < tables["thickness"]["thickness_ed_mm"][-1] < tables["thickness"]["thickness_es_mm"][-1]


@pytest.mark.parametrize(("notes", "assumed"), [([], False), ([FROM_LANDMARKS], True)])
def test_an_earlier_plane_has_a_thickness_only_if_the_user_drew_it(tmp_path, notes, assumed):
    index = unpack(2, tmp_path) / "plane/summary.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"notes": notes, "modality": "echo"}))
    result = cardiacmotion.load(index.parent)
    assert result.evidence.thickness_assumed == assumed
    assert np.isnan(result_tables(result)["thickness"]["thickness_ed_mm"]).all() == assumed


def test_the_tables_leave_out_the_rates_that_the_summary_does(fitted):
    peaks = fitted.peaks()
    assert fitted.summary["ls_rate_early_diastolic_per_s"] is None
    assert np.isnan(peaks["peak_early_diastolic_rate_per_s"][:, 2]).all()
    assert np.isfinite(
        [peaks["peak_early_diastolic_rate_per_s"][-1, 1], peaks["peak_systolic_rate_per_s"][-1, 2]]
    ).all()
    stitched = replace(fitted, evidence=replace(fitted.evidence, timing_hidden=True))
    tables = result_tables(stitched)
    assert "strain-rates" not in tables
    assert np.isnan([tables["peaks"][name] for name in ("time_to_peak_ms", "peak_systolic_rate_per_s")]).all()
    assert np.isfinite(tables["peaks"]["peak_percent"]).any()


def test_a_stack_alone_has_longitudinal_rates_only_in_systole(fitted, whole):
    known = np.isfinite(fitted.strain_rates[:, -1])
    assert np.flatnonzero(known[:, 2]).tolist() == list(range(fitted.measures.es_frame + 1))
    assert known[:, :2].all()
    assert np.isfinite(whole.strain_rates[:, -1]).all()
