"""The heart's neighbourhood in a sequence, blurred to any scale."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.images.contrast import even_contrast
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.interpolation import sample_linear
from cardiacmotion.images.sequence import ImageSequence

MARGIN_MM = 18.0
CINE_BACKGROUND = 0.8
"""The share of the background that is taken from cine. What is left still tells blood from muscle."""
FINEST_MM = 0.7
THICK_SLICE_MM = 3.0


@dataclass(frozen=True, eq=False)
class Scale:
    """Frames (t, k, j, i) at one blur, and how much of each voxel's blur saw real image (k, j, i)."""

    frames: Array
    visible: Array
    grid: Grid
    blur_mm: float

    def sample(self, frame: int, points_lps: Array) -> Array:
        return sample_linear(self.frames[frame], self.grid.to_index(points_lps))

    def visibility(self, points_lps: Array) -> Array:
        """1 well inside the image and its sector, falling to 0 at their edges."""
        seen = sample_linear(self.visible, self.grid.to_index(points_lps))
        return np.clip(4 * seen - 3, 0, 1) * self.grid.contains(points_lps)


class ScaleSpace:
    """A crop of the sequence with unit variance, from which blurred copies are made on demand."""

    def __init__(self, sequence: ImageSequence, reference: int, cavity_lps: Array, wall_lps: Array) -> None:
        box = sequence.grid.box_around(wall_lps, MARGIN_MM)
        self.grid = sequence.grid.crop(box)
        self._voxels = sequence.voxels[(slice(None), *box)]
        self._visible = _imaged(self._voxels)
        for number, frame in enumerate(self._voxels):
            if frame.min() == frame.max():
                raise InputError(f"frame {number} is blank around the outline")
        cavity, wall = (self.grid.voxels_at(points) for points in (cavity_lps, wall_lps))
        if self.thick_slices:
            self._voxels = even_contrast(self._voxels, reference, cavity, wall, int(self.grid.spacing_mm.argmax()))
        heart = self._voxels[reference][cavity | wall].astype(float)
        self._mean, self._spread = float(heart.mean()), float(heart.std())
        if self._spread == 0:
            raise InputError("the image is blank inside the outline")
        self._made: dict[tuple[float, float | None], Scale] = {}

    def __len__(self) -> int:
        return len(self._voxels)

    @property
    def thick_slices(self) -> bool:
        return bool(thick_axes(self.grid).any())

    def at(self, blur_mm: float, background_mm: float | None = None) -> Scale:
        """The frames under a Gaussian blur, less a wider one if `background_mm` is given."""
        if (blur_mm, background_mm) not in self._made:
            self._made[blur_mm, background_mm] = self._make(blur_mm, background_mm)
        return self._made[blur_mm, background_mm]

    def outlines(self) -> Scale:
        """The wall's shape, without its speckle."""
        return self.at(3.0)

    def speckle(self) -> Scale:
        """The fine texture and the edges, without the brightness around them."""
        return self.at(0.7, 3.0)

    def _make(self, blur_mm: float, background_mm: float | None) -> Scale:
        size, spacing = np.array(self.grid.shape), self.grid.spacing_mm
        stride = np.maximum(1.0, max(FINEST_MM, 1.2 * blur_mm) / spacing)
        stride[stride < 1.25] = 1.0
        thick = thick_axes(self.grid)
        stride[thick] = 1 / 3  # sampling blurs by most of a voxel, which must not be most of a slice
        shape = np.maximum(np.ceil(size / stride).astype(int), 2)
        start = (size - 1 - (shape - 1) * stride) / 2  # centred, so that a flipped file gives the same voxels
        grid = Grid(tuple(shape.tolist()), self.grid.steps_lps * stride[:, None], self.grid.to_lps(start))
        centres = [start[n] + stride[n] * np.arange(shape[n]) for n in range(3)]

        frames = np.zeros((len(self), *shape), np.float32)
        coverage = []
        for sign, sigma_mm in ((1, blur_mm), (-CINE_BACKGROUND if thick.any() else -1, background_mm)):
            if sigma_mm is None:
                continue
            sigmas = np.maximum(sigma_mm / spacing, np.where(stride > 1, 0.45 * stride, 0.05))
            kernels = [
                _linear_rows(centres[n], size[n]) if thick[n] else _gaussian_rows(centres[n], size[n], sigmas[n])
                for n in range(3)
            ]
            coverage.append(_separable(self._visible, kernels))
            # Dividing by the coverage keeps the sector's still edge out of the blurred frames.
            gain = sign / (self._spread * np.maximum(coverage[-1], 1e-3))
            for frame, voxels in zip(frames, self._voxels, strict=True):
                frame += gain * _separable((voxels.astype(np.float32) - self._mean) * self._visible, kernels)
        return Scale(frames, ndimage.uniform_filter(coverage[0], 3, mode="nearest"), grid, blur_mm)


def thick_axes(grid: Grid) -> Array:
    """(3,): true for the axis along which a stack of slices was acquired, if there is one."""
    spacing = grid.spacing_mm
    return (spacing > THICK_SLICE_MM) & (spacing > 1.5 * np.median(spacing))


def _imaged(frames: Array) -> Array:
    """1 where there is image, and 0 in the constant fill around an ultrasound sector."""
    brightest = frames.max(axis=0)
    regions, _ = ndimage.label(brightest == frames.min())
    rim = np.concatenate([regions.take([0, -1], axis).ravel() for axis in range(3)])
    fill = np.bincount(rim, minlength=regions.max() + 1) > 20
    fill[0] = False
    return (~fill[regions]).astype(np.float32)


def _gaussian_rows(centres: Array, size: int, sigma: float) -> Array:
    weights = np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / sigma) ** 2)
    weights[weights < 1e-5] = 0  # denormal numbers are slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _linear_rows(centres: Array, size: int) -> Array:
    return np.maximum(1 - np.abs(np.arange(size) - np.clip(centres, 0, size - 1)[:, None]), 0).astype(np.float32)


def _separable(voxels: Array, kernels: list[Array]) -> Array:
    """Blur and resample by one matrix for each axis, which is faster than convolving."""
    first = (kernels[0] @ voxels.reshape(len(voxels), -1)).reshape(-1, *voxels.shape[1:])
    return kernels[1] @ first @ kernels[2].T
