import numpy as np
import pytest

from cardiacmotion.imaging.grid import Grid
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion

GRID = Grid((12, 13, 14), np.array([[0, 0, 2.0], [0, -2, 0], [2, 0, 0]]), np.array([-13.0, 12, -11]))


def test_any_point_goes_to_any_frame_and_back(fitted):
    points = np.random.default_rng(0).normal(0, 2, (3, 36, 48, 3)) + fitted.ventricle.mesh.centres_lps
    there = fitted.motion.move(points, 6)
    assert fitted.motion.move(there, 0, 6) == pytest.approx(points, abs=0.02)
    assert fitted.motion.move(there, 11, 6) == pytest.approx(fitted.motion.move(points, 11), abs=0.02)


def test_volume_ratios_are_the_determinant():
    matrix = np.eye(3) + np.random.default_rng(0).normal(0, 0.2, (3, 3))
    shifts = np.moveaxis(GRID.points_lps() @ (matrix.T - np.eye(3)), -1, 0).astype("f4")
    assert Motion(GRID, np.stack([0 * shifts, shifts]), 0).volume_ratios(1) == pytest.approx(
        np.linalg.det(matrix), abs=1e-4
    )


def test_a_fold_is_undone_where_it_is():
    shifts = np.zeros((2, 3, *GRID.shape), "f4")
    shifts[1, 0, 5:7, 5:7, 6] = 5
    assert Motion(GRID, shifts, 0).volume_ratios(1).min() < 0
    mended = unfold(Motion(GRID, shifts, 0))
    assert mended.volume_ratios(1).min() > 0
    assert not mended.displacements[1, :, 0].any()
