"""The motion that every tracker ends in, and that every measure is taken from."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import invert_displacement, sample_linear
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.parallel import threaded_map

QUANTUM_MM = 2.0**-9
"""Displacements are multiples of this, which is far below their error and lets them be stored in 16 bits.

A small heart's are so once it is magnified.
"""


@dataclass(frozen=True, eq=False)
class Motion:
    """Displacements from the reference frame, (frames, 3, k, j, i) in LPS mm, trilinear between nodes.

    >>> grid = Grid((2, 2, 2), np.eye(3), np.zeros(3))
    >>> shifts = np.zeros((2, 3, 2, 2, 2), np.float32)
    >>> shifts[1, 0] = 5
    >>> Motion(grid, shifts, 0).move(np.zeros(3), to_frame=0, from_frame=1).tolist()
    [-5.0, 0.0, 0.0]
    """

    grid: Grid
    displacements: Array
    reference_frame: int

    def __len__(self) -> int:
        return len(self.displacements)

    def move(self, points_lps: Array, to_frame: int, from_frame: int | None = None) -> Array:
        """Where points (..., 3) on `from_frame`, by default the reference, are on `to_frame`."""
        points_lps = np.asarray(points_lps, float)
        index = self.grid.to_index(points_lps)
        if from_frame not in (None, self.reference_frame):
            shift = np.tensordot(self.grid.lps_to_index.T.astype(np.float32), self.displacements[from_frame], 1)
            index = invert_displacement(shift, index.reshape(-1, 3)).reshape(index.shape)
            points_lps = self.grid.to_lps(index)
        if to_frame == self.reference_frame:
            return points_lps
        return points_lps + np.stack([sample_linear(part, index) for part in self.displacements[to_frame]], axis=-1)

    def trajectories(self, points_lps: Array) -> Array:
        """(frames, ..., 3): points on the reference frame, through every frame."""
        return np.stack(threaded_map(lambda frame: self.move(points_lps, frame), range(len(self))))

    def referred_to(self, frame: int, grid: Grid) -> "Motion":
        """The same motion from another reference frame, on a grid around the heart there."""
        nodes = grid.points_lps()
        shifts = self.trajectories(self.move(nodes, self.reference_frame, frame)) - nodes
        shifts[frame] = 0
        return Motion(grid, quantise(np.ascontiguousarray(np.moveaxis(shifts, -1, 1))), frame)

    def scaled(self, factor: float) -> "Motion":
        return Motion(self.grid.scaled(factor), self.displacements * np.float32(factor), self.reference_frame)

    def volume_ratios(self, frame: int) -> Array:
        """det F in each cell between the grid's nodes, (k - 1, j - 1, i - 1). It is negative where space folds."""
        return volume_ratios(self.displacements[frame], self.grid)


def volume_ratios(shifts_mm: Array, grid: Grid) -> Array:
    steps = grid.steps_lps.astype(np.float32)
    return _cell_volumes(shifts_mm, steps) / np.linalg.det(steps)


def quantise(shifts_mm: Array) -> Array:
    quanta = np.multiply(shifts_mm, 1 / QUANTUM_MM, dtype=np.float32)
    return np.multiply(np.rint(quanta.clip(-32767, 32767, quanta), quanta), QUANTUM_MM, quanta)


@compiled
def _cell_volumes(shifts: Array, steps: Array) -> Array:
    volumes = np.empty((shifts.shape[1] - 1, shifts.shape[2] - 1, shifts.shape[3] - 1), np.float32)
    edges = np.empty((3, 3, volumes.shape[2]), np.float32)
    for k in range(volumes.shape[0]):
        for j in range(volumes.shape[1]):
            for n in range(len(shifts)):
                p, q, r, s = shifts[n, k, j], shifts[n, k, j + 1], shifts[n, k + 1, j], shifts[n, k + 1, j + 1]
                for i in range(volumes.shape[2]):
                    a, b, c, d = p[i] + p[i + 1], q[i] + q[i + 1], r[i] + r[i + 1], s[i] + s[i + 1]
                    edges[0, n, i] = steps[0, n] + (c + d - a - b) / 4
                    edges[1, n, i] = steps[1, n] + (b + d - a - c) / 4
                    edges[2, n, i] = steps[2, n] + (a + b + c + d) / 4 - (p[i] + q[i] + r[i] + s[i]) / 2
            for i in range(volumes.shape[2]):
                volumes[k, j, i] = (
                    edges[0, 0, i] * (edges[1, 1, i] * edges[2, 2, i] - edges[1, 2, i] * edges[2, 1, i])
                    - edges[0, 1, i] * (edges[1, 0, i] * edges[2, 2, i] - edges[1, 2, i] * edges[2, 0, i])
                    + edges[0, 2, i] * (edges[1, 0, i] * edges[2, 1, i] - edges[1, 1, i] * edges[2, 0, i])
                )
    return volumes
