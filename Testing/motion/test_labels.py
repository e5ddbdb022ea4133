import numpy as np
import pytest

from cardiacmotion.anatomy.masks import InterpolatedMask
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion

CUT_LPS = np.array([[31.0, 20, 20], [0.8, 0.6, 0]])


@pytest.mark.parametrize(("slices", "step_mm", "cut_lps"), [(21, 2, None), (6, 8, None), (6, 8, CUT_LPS), (1, 1, None)])
def test_whole_cells_give_the_labels_that_interpolating_everywhere_would(slices, step_mm, cut_lps):
    grid = Grid((slices, 21, 21), np.diag([step_mm, 2.0, 2.0]), np.array([20.0 * (slices == 1), 0, 0]))
    radii = np.linalg.norm(grid.points_lps() - 20, axis=-1)
    voxels = np.select([radii < 13, radii < 21], [CAVITY, WALL]).astype(np.uint8)
    outline = Outline(Volume(voxels, grid), cut_lps=cut_lps)
    still = Motion(Grid((2, 2, 2), 40 * np.eye(3), np.zeros(3)), np.zeros((1, 3, 2, 2, 2), np.float32), 0)
    points = grid.flattened(np.random.default_rng(0).uniform(-20, 60, (100_000, 3)))
    index = grid.to_index(points).astype(np.float32)
    cavity, heart = (InterpolatedMask(Volume(mask, grid)) for mask in outline.masks)
    inside = (heart.depth(index) > 0) & (outline.share_below_cut(points, 1) > 0.5)
    expected = inside * np.where(cavity.depth(index, heart) > 0, CAVITY, WALL)
    assert np.bincount(expected).min() > 1000
    assert np.array_equal(MovingOutline(outline, still).at(points, 0), expected)
