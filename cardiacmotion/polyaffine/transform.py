"""The log-Euclidean polyaffine transformation."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import follow_velocity
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion, quantise
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.regions import REGIONS, Regions

STEPS = 6


@dataclass(frozen=True, eq=False)
class Polyaffine:
    """`parameters` is (frames, 17, 3, 4): each region's log affine matrix M, in LPS about its barycentre.

    The velocity at x is the weighted sum of M (x - barycentre, 1), which is Eq. 1. A point of
    `reference_frame` follows it for unit time, so the map inverts and cannot fold.
    """

    regions: Regions
    parameters: Array
    reference_frame: int

    @classmethod
    def from_coefficients(cls, regions: Regions, coefficients: Array, reference_frame: int) -> "Polyaffine":
        """From (frames, 68, 3), which multiply `regions.design`."""
        matrices = coefficients.reshape(-1, REGIONS, 4, 3).swapaxes(-1, -2) / _units(regions)
        return cls(regions, matrices, reference_frame)

    @property
    def coefficients(self) -> Array:
        return (self.parameters * _units(self.regions)).swapaxes(-1, -2).reshape(len(self.parameters), -1, 3)

    def scaled(self, factor: float) -> "Polyaffine":
        old = self.regions
        regions = Regions(old.axes.scaled(factor), old.centres_lps * factor, old.size_mm * factor)
        return Polyaffine(regions, self.parameters * [1, 1, 1, factor], self.reference_frame)

    def trajectories(self, points_lps: Array, field: "VelocityField | None" = None) -> Array:
        """(frames, ..., 3). A `field` of the same regions saves making one."""
        field, points = field or VelocityField(self.regions), points_lps.reshape(-1, 3)
        moved = threaded_map(lambda coefficients: field.move(coefficients, points), self.coefficients)
        return np.reshape(moved, (-1, *points_lps.shape))

    def motion(self, grid: Grid) -> Motion:
        field, nodes = VelocityField(self.regions), grid.points_lps().reshape(-1, 3)
        shifts = threaded_map(lambda frame: quantise(field.move(frame, nodes) - nodes).T, self.coefficients)
        motion = Motion(grid, np.ascontiguousarray(shifts).reshape(-1, 3, *grid.shape), self.reference_frame)
        return unfold(motion)  # the exact map cannot fold, but its samples can where a cavity all but closes


class VelocityField:
    """Eq. 1 tabulated on a lattice around the heart, which makes its exponential cheap."""

    def __init__(self, regions: Regions, margin: float = 0.75) -> None:
        """`margin` is how far the lattice reaches past the wall, in units of the heart's size."""
        axes, step = regions.axes, 0.15 * regions.size_mm
        reach = np.hypot(*axes.to_heart(regions.centres_lps)[:, :2].T).max() + margin * regions.size_mm
        across, below = int(np.ceil(reach / step)), round(margin * regions.size_mm / step)
        shape = (int(np.ceil(axes.length_mm / step)) + 2 * below, 2 * across + 1, 2 * across + 1)
        origin = axes.to_lps(-step * np.array([across, across, below]))
        self.grid = Grid(shape, step * axes.directions_lps[::-1], origin)
        self.design = regions.design(self.grid.points_lps()).reshape(np.prod(shape), -1)
        self._to_index = self.grid.lps_to_index

    def move(self, coefficients: Array, points_lps: Array) -> Array:
        """Points (n, 3) under one frame's coefficients (68, 3)."""
        velocity = (self.design @ (coefficients @ self._to_index).astype(np.float32)).reshape(*self.grid.shape, 3)
        starts = self.grid.to_index(points_lps).astype(np.float32)
        return points_lps + (follow_velocity(velocity, starts, STEPS) - starts) @ self.grid.steps_lps


def _units(regions: Regions) -> Array:
    return np.array([regions.size_mm] * 3 + [1])
