"""Blurring and resampling as one matrix for each axis."""

import math
from collections.abc import Iterator

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid

BAND, LARGE = 24, 200_000
"""A kernel is applied this many rows at a time, to more than this many voxels."""


def gaussian_rows(centres: Array, size: int, sigma: float) -> Array:
    weights = np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / sigma) ** 2)
    weights[weights < 1e-5] = 0  # denormal numbers are slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def gaussian_kernels(grid: Grid, sigma_mm: float) -> list[Array]:
    """A blur for `separable` that keeps the grid."""
    sigmas = sigma_mm / grid.spacing_mm
    return [gaussian_rows(np.arange(size), size, sigma) for size, sigma in zip(grid.shape, sigmas, strict=True)]


def linear_rows(centres: Array, size: int) -> Array:
    return np.maximum(1 - np.abs(np.arange(size) - np.clip(centres, 0, size - 1)[:, None]), 0).astype(np.float32)


def separable(voxels: Array, kernels: list[Array]) -> Array:
    """Blur and resample by one matrix for each axis, which is faster than convolving."""
    for axis in np.argsort([len(kernel) / kernel.shape[1] for kernel in kernels], kind="stable"):  # shrink first
        kernel, before, after = kernels[axis], math.prod(voxels.shape[:axis]), math.prod(voxels.shape[axis + 1 :])
        shape = (*voxels.shape[:axis], len(kernel), *voxels.shape[axis + 1 :])
        given = voxels.reshape(before, -1, after)
        voxels = np.empty((before, len(kernel), after), np.result_type(kernel, given))
        for rows, columns in _bands(kernel) if given.size > LARGE else [(slice(None), slice(None))]:
            if after == 1:
                np.matmul(given[:, columns, 0], kernel[rows, columns].T, out=voxels[:, rows, 0])
            else:
                np.matmul(kernel[rows, columns], given[:, columns], out=voxels[:, rows])
        voxels = voxels.reshape(shape)
    return voxels


def _bands(kernel: Array) -> Iterator[tuple[slice, slice]]:
    """Blocks that hold all of a kernel but its zeros."""
    for first in range(0, len(kernel), BAND):
        used = np.flatnonzero(kernel[first : first + BAND].any(axis=0))
        yield slice(first, first + BAND), slice(used[0], used[-1] + 1) if len(used) else slice(0, 1)


def lattice(grid: Grid, stride: Array) -> tuple[Grid, list[Array]]:
    """A grid with another spacing, and its indices in the first along each axis."""
    size = np.array(grid.shape)
    shape = np.maximum(np.ceil(size / stride).astype(int), np.minimum(size, 2))
    start = (size - 1 - (shape - 1) * stride) / 2  # centred, so that a flipped file gives the same voxels
    spaced = Grid(tuple(shape.tolist()), grid.steps_lps * stride[:, None], grid.to_lps(start))
    return spaced, [start[n] + stride[n] * np.arange(shape[n]) for n in range(3)]
