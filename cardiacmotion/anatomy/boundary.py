"""The voxel faces between labels, which stand for the outline's surfaces."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Grid, Volume


@dataclass(frozen=True, eq=False)
class VoxelBoundary:
    """Face centres (n, 3), the steps (n, 3) that cross them outwards, and their areas (n,)."""

    centres_lps: Array
    steps_lps: Array
    areas_mm2: Array

    @property
    def normals(self) -> Array:
        return self.steps_lps / length(self.steps_lps)[:, None]

    @property
    def area_vector(self) -> Array:
        """Zero for a closed surface. For a cup, as long as its opening is large, and pointing away from it."""
        return self.areas_mm2 @ self.normals

    def __add__(self, other: "VoxelBoundary") -> "VoxelBoundary":
        return VoxelBoundary(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def within_slices(self, grid: Grid) -> Array:
        """Which faces lie between two voxels of one slice."""
        return np.abs(self.steps_lps @ grid.lps_to_index)[:, grid.slice_axis] < 0.01

    def select(self, chosen: Array) -> "VoxelBoundary":
        return VoxelBoundary(self.centres_lps[chosen], self.steps_lps[chosen], self.areas_mm2[chosen])


def boundary_between(labels: Volume, inner: int, outer: int) -> VoxelBoundary:
    """From voxels of one label to those of another. Beyond the grid lies label 0; a plane has no top or bottom."""
    padded = np.pad(labels.voxels, 1)
    is_inner, is_outer = padded == inner, padded == outer
    centres, steps = [], []
    for axis in range(labels.grid.is_plane, 3):
        for sign in (1, -1):
            index = np.argwhere(is_inner & np.roll(is_outer, -sign, axis)) - 1
            step = sign * labels.grid.steps_lps[axis]
            centres.append(labels.grid.to_lps(index) + step / 2)
            steps.append(np.tile(step, (len(index), 1)))
    crossing = np.concatenate(steps)
    return VoxelBoundary(np.concatenate(centres), crossing, 1000 * labels.grid.voxel_ml / length(crossing))
