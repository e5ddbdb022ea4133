"""Clutter and seams, against known answers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from cardiacmotion.imaging.clutter import find_clutter
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.seams import find_stitching
from cardiacmotion.imaging.sector import fans, imaged
from cardiacmotion.simulation.echo import Echo, simulate_echo
from Testing import studies


@pytest.fixture(scope="module")
def stitched():
    scan = Echo(12, voxel_mm=1.4, surroundings=True, beam_width=1.5, beats_late=(-0.05, 0.05), beats_apart_mm=(-1, 1))
    return simulate_echo(studies.SMALL, scan)


def seams_of(voxels, grid):
    return find_stitching(voxels, imaged(voxels), grid)


def test_clutter_is_found_and_moving_speckle_is_not():
    speckle, clutter = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(2, 40, 40, 40)), 0.7, axes=(1, 2, 3)
    )
    frames, grid = np.stack([np.roll(speckle, 2 * t, 0) for t in range(16)]), Grid((40, 40, 40), np.eye(3), np.zeros(3))
    without, found = (find_clutter(frames + share * clutter, np.ones(grid.shape), grid).echoes for share in (0, 1))
    assert without.std() < 0.05 * speckle.std()
    assert np.corrcoef(found.ravel(), clutter.ravel())[0, 1] > 0.9
    assert found.std() == pytest.approx(0.8 * clutter.std(), rel=0.15)


def test_the_probe_is_where_the_sectors_edges_meet(echo):
    for fan in fans(imaged(echo.sequence.voxels), echo.grid):
        assert fan.probe_lps @ fan.directions_lps[:2].T == pytest.approx([0, 0], abs=1)
        assert np.degrees(fan.edges_rad) == pytest.approx([-42, 42], abs=2)
    assert seams_of(echo.sequence.voxels, echo.grid) is None


@pytest.mark.parametrize("turned", [False, True])
def test_a_seam_and_its_step(stitched, turned):
    voxels, grid = stitched.sequence.voxels, stitched.grid
    if turned:
        steps = grid.steps_lps[[1, 2, 0]] * [[1], [1], [-1]]
        voxels = voxels[:, ::-1].transpose(0, 2, 3, 1)
        grid = Grid(voxels.shape[1:], steps, grid.to_lps(np.array([grid.shape[0] - 1, 0, 0])))
    found = seams_of(voxels, grid)
    assert found.normals == pytest.approx(np.array([[0, 1, 0]]), abs=0.03)
    assert found.late_frames == pytest.approx([0, 1.2], abs=0.2)
    assert found.shifts_lps[1] == pytest.approx([0, 0, 2], abs=0.5)
    wall = stitched.true_points()[0].reshape(-1, 3)
    assert replace(found, measured=np.array([False])).hides_timing(wall) > found.hides_timing(wall)


def test_a_seam_is_not_dyssynchrony(stitched, monkeypatch):
    allowed = studies.track(stitched, surface_points=200)
    monkeypatch.setattr("cardiacmotion.imaging.scales.find_stitching", lambda *_: None)
    ignored = studies.track(stitched, surface_points=200)
    assert allowed.summary["dyssynchrony_percent"] < 1.2 < 1.8 < ignored.summary["dyssynchrony_percent"]
    assert allowed.summary["ef_percent"] == pytest.approx(100 * stitched.heart.ejection, abs=5)
    assert "stitched" in allowed.warnings[0]
