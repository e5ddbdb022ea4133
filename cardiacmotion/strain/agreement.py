"""Whether an outline lies on an image's edges."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.motion.motion import Motion

PAIRS = 4000
INTO_BLOOD_MM = (1.0, 3.5)
"""How far inside the endocardium the blood is read."""
NEAR_MM = 4.0
"""Between the two points, besides a pixel."""
NOMINAL_WALL_MM = 5.0
"""Around an outline that is a cavity alone."""


class Agreement(NamedTuple):
    """With d the blood less the wall, signed so that it should be positive."""

    edge: float
    """mean(d) / rms(d), over the whole wall or near the endocardium: 1 for a clean edge, and 0 for none."""
    place: float
    """The same near the endocardium, times the share of the whole wall's mean(d) that is already there."""
    step: float
    """mean(d) near the endocardium, in grey values."""


@dataclass(frozen=True, eq=False)
class BorderPairs:
    """Points in the wall (n, 3), each with one in the blood just inside the endocardium beside it."""

    blood_lps: Array
    wall_lps: Array
    near: Array
    """(n,): true where the two lie just either side of the endocardium."""

    @classmethod
    def of(cls, labels: Volume) -> "BorderPairs":
        """Labels are `CAVITY` and `WALL`. In a stack, both points of a pair lie in one slice."""
        grid, voxels = labels.grid, labels.voxels
        if not (voxels == WALL).any():
            grid = grid.padded(np.ceil(NOMINAL_WALL_MM / grid.spacing_mm).astype(int))
            voxels = labels.at(grid.points_lps())
            near = ndimage.distance_transform_edt(voxels != CAVITY, grid.spacing_mm) <= NOMINAL_WALL_MM
            voxels = np.where(voxels == CAVITY, CAVITY, WALL * near)
        random, scale = np.random.default_rng(0), grid.spacing_mm * np.where(thick_axes(grid), 1e3, 1)
        cavity, wall = voxels == CAVITY, np.argwhere(voxels == WALL)
        rim = np.argwhere(cavity & ndimage.binary_dilation(voxels == WALL))
        wall = wall[random.permutation(len(wall))[:PAIRS]]
        apart, nearest = KDTree(rim * scale).query(wall * scale)
        wall_lps, rim_lps = (grid.to_lps(index[apart < 1e3]) for index in (wall, rim[nearest]))
        blood_lps = rim_lps + random.uniform(*INTO_BLOOD_MM, (len(rim_lps), 1)) * unit(rim_lps - wall_lps)
        inside, in_plane_mm = grid.nearest(cavity, blood_lps), max(np.median(grid.spacing_mm), 1.5)
        return cls(blood_lps[inside], wall_lps[inside], length(blood_lps - wall_lps)[inside] < NEAR_MM + in_plane_mm)

    def moved(self, motion: Motion, frame: int) -> "BorderPairs":
        return replace(self, blood_lps=motion.move(self.blood_lps, frame), wall_lps=motion.move(self.wall_lps, frame))

    def agreements(self, image: Volume) -> tuple[Agreement, Agreement]:
        """If the blood is bright, and if it is dark."""
        seen = image.grid.contains(self.blood_lps) & image.grid.contains(self.wall_lps)
        steps = image.at(self.blood_lps).astype(float) - image.at(self.wall_lps)
        near, whole = steps[seen & self.near], steps[seen]
        return _agreement(near, whole), _agreement(-near, -whole)


def _agreement(near: Array, whole: Array) -> Agreement:
    edge = max(_consistency(near), _consistency(whole), 0)
    if not len(near) or min(near.mean(), whole.mean()) <= 0:
        return Agreement(edge, 0.0, 0.0)
    return Agreement(edge, _consistency(near) * min(near.mean() / whole.mean(), 1), near.mean())


def _consistency(steps: Array) -> float:
    return float(steps.sum() / np.sqrt(len(steps) * (steps @ steps) + 1e-12))
