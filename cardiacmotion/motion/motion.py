"""The motion that every tracker ends in, and that every measure is taken from."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.interpolation import sample_linear, undo_shift
from cardiacmotion.parallel import threaded_map

QUANTUM_MM = 2.0**-9
"""Displacements are multiples of this, which is far below their error and lets them be stored compactly."""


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
            index = undo_shift(shift, index.reshape(-1, 3)).reshape(index.shape)
            points_lps = self.grid.to_lps(index)
        if to_frame == self.reference_frame:
            return points_lps
        return points_lps + np.stack([sample_linear(part, index) for part in self.displacements[to_frame]], axis=-1)

    def trajectories(self, points_lps: Array) -> Array:
        """(frames, ..., 3): points on the reference frame, through every frame."""
        return np.stack(threaded_map(lambda frame: self.move(points_lps, frame), range(len(self))))

    def volume_ratios(self, frame: int) -> Array:
        """det F in each cell between the grid's nodes, (k - 1, j - 1, i - 1). It is negative where space folds."""
        columns = []
        for axis in range(3):
            edges = np.diff(self.displacements[frame], axis=axis + 1)
            for other in {1, 2, 3} - {axis + 1}:
                edges = np.moveaxis(edges, other, 0)
                edges = np.moveaxis(edges[1:] + edges[:-1], 0, other)
            columns.append(edges / 4 + self.grid.steps_lps[axis, :, None, None, None].astype(np.float32))
        a, b, c = columns
        return sum(a[n] * (b[n - 2] * c[n - 1] - b[n - 1] * c[n - 2]) for n in range(3)) / np.linalg.det(
            self.grid.steps_lps
        )


def quantise(shifts_mm: Array) -> Array:
    return np.rint(shifts_mm / QUANTUM_MM).astype(np.float32) * np.float32(QUANTUM_MM)
