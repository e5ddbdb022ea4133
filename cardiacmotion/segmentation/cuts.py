"""Square cuts through an image, as the networks take them, and what they find there."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Grid, Volume, sparse_axes
from cardiacmotion.imaging.hounsfield import BRIGHTEST_HU, DARKEST_HU
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.modality import may_be_ct
from cardiacmotion.segmentation.network import SIDE, WALL, label_planes

RADIUS_PIXELS = 24.0
"""Of the widest epicardium, in a cut that is centred on the ventricle."""
MOST_SLICES = 40
FAT_BELOW_HU = -20
MOST_SUBSAMPLES = 4
"""Along each side of a pixel, so that the cost does not grow with the image's resolution."""


def is_stack(grid: Grid) -> bool:
    """Of a heart of any size. A CT's slices are also thicker than its pixels, but there are many more."""
    return bool(not grid.is_plane and sparse_axes(grid).any() and grid.shape[grid.slice_axis] <= MOST_SLICES)


def cut_grid(first_lps: Array, step_lps: Array, count: int, axes_lps: Array, pixel_mm: float, side: int = SIDE) -> Grid:
    """Parallel cuts whose centres start at `first_lps`. `axes_lps` (2, 3) run down their rows and along them."""
    steps = np.vstack([step_lps, pixel_mm * axes_lps])
    return Grid((count, side, side), steps, first_lps - (side - 1) / 2 * steps[1:].sum(axis=0))


def cut(image: Volume, grid: Grid) -> Array:
    """The image's mean over each pixel, and in a volume over a slab three pixels thick. It is flat beyond its edge."""
    slab = not (image.grid.is_plane or is_stack(image.grid))
    near = image.crop(image.grid.box_around(grid.corners_lps(), 2 * grid.spacing_mm[1] + image.grid.spacing_mm.max()))
    if not near.voxels.size:
        return np.zeros(grid.shape, np.float32)
    within = image.grid.spacing_mm[~sparse_axes(image.grid) & (np.array(image.grid.shape) > 1)]
    count = int(np.clip(np.ceil(grid.spacing_mm[1] / within.mean() - 0.3), 1, MOST_SUBSAMPLES // (1 + slab)))
    across, normal = (np.arange(count) + 0.5) / count - 0.5, unit(np.cross(*grid.steps_lps[1:]))
    offsets = np.array(list(product([-1, 0, 1] if slab else [0], across, across)))
    offsets = offsets @ np.vstack([grid.spacing_mm[1] * normal, grid.steps_lps[1:]]) @ near.grid.lps_to_index
    index, voxels = near.grid.to_index(grid.points_lps()).astype(np.float32), near.voxels.astype(np.float32)
    values = np.mean([sample_linear(voxels, index + offset) for offset in offsets.astype(np.float32)], axis=0)
    return values.clip(DARKEST_HU, BRIGHTEST_HU) if may_be_ct(Volume(values, grid), None) else values


@dataclass(frozen=True, eq=False)
class Labelled:
    grid: Grid
    chances: Array
    """(*grid.shape, ...), as `label_planes` gives them."""

    @classmethod
    def of(cls, image: Volume, grid: Grid, mirrored: tuple[int, ...] = ()) -> Self:
        """Of an image with bright blood."""
        images = cut(image, grid)
        chances = label_planes("bright-blood", images, mirrored)
        if images.min() == DARKEST_HU:  # to the network, which has no units, a ring of fat looks like a wall
            chances[..., WALL] *= ndimage.gaussian_filter(images, (0, 0.7, 0.7)) > FAT_BELOW_HU
        return cls(grid, chances)

    def share(self, *classes: int) -> Array:
        return self.chances[..., classes].sum(axis=-1)

    def at(self, points_lps: Array, *classes: int) -> Array:
        return sample_linear(self.share(*classes), self.grid.to_index(points_lps))

    def centre_lps(self, weights: Array) -> Array:
        return self.grid.to_lps(np.average(np.indices(weights.shape).reshape(3, -1), 1, weights.ravel() + 1e-12))

    @property
    def pixel_mm(self) -> float:
        return float(self.grid.spacing_mm[1])
