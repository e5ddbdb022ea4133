"""The log-Euclidean polyaffine transformation."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import follow_velocity
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.regions import REGIONS, Regions

STEPS = 6
"""Of the midpoint rule, in the exponential."""
FRAMES_AT_ONCE = 8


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
        moved = threaded_map(lambda frames: field.move_each(frames, points), in_batches(self.coefficients))
        return np.concatenate(moved).reshape(-1, *points_lps.shape)

    def motion(self, grid: Grid) -> Motion:
        field, nodes = VelocityField(self.regions), grid.points_lps().reshape(-1, 3)
        shifts = threaded_map(lambda frame: (field.move(frame, nodes) - nodes).T, self.coefficients)
        motion = Motion(grid, np.array(shifts, np.float32, order="C").reshape(-1, 3, *grid.shape), self.reference_frame)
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

    def move(self, coefficients: Array, points_lps: Array, steps: int = STEPS) -> Array:
        """Points (n, 3) under one frame's coefficients (68, 3)."""
        return self.move_each(coefficients[None], points_lps, steps)[0]

    def move_each(self, coefficients: Array, points_lps: Array, steps: int = STEPS) -> Array:
        """(frames, n, 3), under a few frames' coefficients, for which the lattice is read only once."""
        by_index = (coefficients @ self._to_index).swapaxes(1, 2).reshape(-1, self.design.shape[1]).astype(np.float32)
        velocities = (by_index @ self.design.T).reshape(-1, 3, *self.grid.shape)
        starts = self.grid.to_index(points_lps).astype(np.float32)
        ends = np.array([follow_velocity(velocity, starts, steps) for velocity in velocities])
        return points_lps + (ends - starts) @ self.grid.steps_lps


def in_batches(frames: Array) -> list[Array]:
    """For `move_each`."""
    return np.array_split(frames, -(-len(frames) // FRAMES_AT_ONCE))


def _units(regions: Regions) -> Array:
    return np.array([regions.size_mm] * 3 + [1])
