"""The kernels and the threads, against plain numpy and scipy."""

import numpy as np
import pytest
from scipy import ndimage

from cardiacmotion.arrays import unit
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_gradients
from cardiacmotion.imaging.resampling import gaussian_kernels, separable
from cardiacmotion.parallel import threaded_map
from cardiacmotion.segmentation.dictionary import sparse_code

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(9, 8, 7), (1, 8, 7)])
def test_smooth_samples_are_a_quadratic_spline(shape):
    voxels, index = RANDOM.random(shape, np.float32), RANDOM.uniform(-0.4, np.array(shape) - 0.6, (700, 3))

    def spline(at):
        return ndimage.map_coordinates(np.pad(voxels, 2, "edge"), at.T + 2, float, order=2, prefilter=False)

    gradients = [(spline(index + step) - spline(index - step)) / 2e-4 for step in 1e-4 * np.eye(3)]
    assert pytest.approx(np.array([spline(index), *gradients]), abs=2e-4) == sample_gradients(voxels, index).T


def test_a_large_blur_in_bands_is_the_whole_product():
    grid = Grid((70, 60, 55), np.eye(3), np.zeros(3))
    voxels, kernels = RANDOM.random(grid.shape, np.float32), gaussian_kernels(grid, 2.0)
    kernels[1] = kernels[1][::2]
    whole = np.einsum("ak,bj,ci,kji->abc", *kernels, voxels, optimize=True)
    assert np.abs(separable(voxels, kernels) - whole).max() < 1e-5


def test_sparse_codes_are_the_least_squares_fit_of_their_atoms():
    atoms, patches = unit(RANDOM.standard_normal((24, 13), np.float32)), RANDOM.standard_normal((300, 13), np.float32)
    for patch, (first, second), weights, error in zip(patches, *sparse_code(patches, atoms), strict=True):
        assert first == np.abs(atoms @ patch).argmax()
        assert second == np.abs(atoms @ (patch - atoms[first] @ patch * atoms[first])).argmax()
        best, (left,), *_ = np.linalg.lstsq(atoms[[first, second]].T, patch)
        assert [*weights, error] == pytest.approx([*best, left], abs=1e-3)


def test_threads_nest_keep_the_order_and_pass_a_failure_on():
    assert (
        threaded_map(lambda a: threaded_map(lambda b: a * b, range(5)), range(40))
        == np.outer(range(40), range(5)).tolist()
    )
    with pytest.raises(ZeroDivisionError):
        threaded_map(lambda number: 1 / (number - 7), range(50))
