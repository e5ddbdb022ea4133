"""Simulated gated CT, whose low-dose phases are three times as noisy as the others."""

from dataclasses import replace

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.hounsfield import WORKING_MM, working_view
from cardiacmotion.imaging.view import View
from cardiacmotion.simulation.ct import Ct, simulate_ct
from cardiacmotion.simulation.heart import Heart
from Testing import studies

SYSTOLE = 3


@pytest.fixture(scope="module")
def ct():
    return simulate_ct(studies.SMALL, Ct(8, pixel_mm=0.8, slice_mm=1.0, detail_mm=1.7, least_dose=0.11))


@pytest.fixture(scope="module")
def labels(ct):
    return ct.labels(), ct.labels(SYSTOLE)


@pytest.fixture(scope="module")
def from_labels(ct, labels):
    return cardiacmotion.fit(ct.sequence, labels[0], ct.landmarks())


@pytest.mark.parametrize("start", ["labels", "clicks"])
def test_against_the_heart(ct, labels, from_labels, start):
    result = from_labels if start == "labels" else cardiacmotion.fit(ct.sequence, None, ct.landmarks())
    (before, after), summary = ((each.voxels == 1).sum() for each in labels), result.summary
    assert (summary["modality"], summary["es_frame"]) == ("ct", SYSTOLE)
    assert summary["edv_ml"] == pytest.approx(before * ct.grid.voxel_ml, rel=0.05)
    assert summary["ef_percent"] == pytest.approx(100 * (1 - after / before), abs=4)
    assert summary["gls_percent"] == pytest.approx(studies.true_figures(ct, result)[0], abs=1.5)
    assert studies.error_mm(result, ct, SYSTOLE) < 1.2
    assert result.labels.grid.matches(ct.grid)
    assert studies.dice(result.labels.voxels[SYSTOLE] == 2, labels[1].voxels == 2) > 0.88
    assert not result.measures.segments.poor()


def test_reopened_and_corrected_with_its_images(ct, labels, from_labels, tmp_path):
    from_labels.save(tmp_path / "ct")
    corrected = cardiacmotion.correct(tmp_path / "ct", {SYSTOLE: labels[1]}, images=ct.sequence)
    assert corrected.sequence.grid.matches(ct.grid)
    assert studies.dice(corrected.labels.voxels[SYSTOLE] == 1, labels[1].voxels == 1) > 0.96


def test_finer_voxels_and_a_wider_field_give_the_same_working_view():
    def ball(voxel_mm, field_mm):
        count = round(field_mm / voxel_mm)
        grid = Grid((count,) * 3, voxel_mm * np.eye(3), np.full(3, voxel_mm * (1 - count) / 2))
        squares = np.square(voxel_mm * np.arange(count) + grid.origin_lps[0])
        inside = squares[:, None, None] + squares[:, None] + squares < 15**2
        return working_view(View(np.where(inside, 400, -800).astype(np.int16)[None], grid), np.zeros((1, 3)))

    for view in (ball(1.0, 80), ball(0.5, 110)):
        assert view.grid.spacing_mm == pytest.approx(WORKING_MM)
        assert view.grid.shape == (60, 60, 60)
        # Half way from blood to fat, since the lung is raised to that before it is blurred.
        assert (view.voxels > 100).sum() * view.grid.voxel_ml == pytest.approx(4 / 3 * np.pi * 1.5**3, rel=0.03)


def test_a_flawed_slice_is_placed_on_the_grid_that_was_given():
    study = simulate_ct(Heart(), Ct(2, pixel_mm=1.5, slice_mm=0.5))
    labels = study.labels()
    number = int(np.flatnonzero(labels.voxels.any(axis=(1, 2)))[-10])
    with pytest.raises(cardiacmotion.InputError, match=f"slice {number}, within the ventricle, is missing"):
        cardiacmotion.fit(replace(study.sequence, flaws={number: "is missing"}), labels, study.landmarks())
