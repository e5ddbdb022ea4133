"""Lets the epicardium slide under what surrounds it."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid

FREED = 0.6
"""The share of the pull along the surface that is dropped. Fat and the right ventricle do move with the heart."""


class Sliding:
    """Samples outside the heart show where its surface is, but they do not move along with it.

    Left alone, the still chest and liver would hold the epicardium back and hide long-axis shortening.
    """

    def __init__(self, grid: Grid, normals_lps: Array, beyond_mm: Array) -> None:
        """For samples at some distances (lines, samples) beyond the epicardium, along its normals (lines, 1, 3)."""
        outside = (beyond_mm > 0).T
        self._first = int(np.append(outside.any(axis=1), True).argmax())
        self._freed = np.ascontiguousarray(FREED * outside[self._first :], np.float32)
        self._across, self._back = (
            np.ascontiguousarray((normals_lps @ matrix).T, np.float32)
            for matrix in (grid.lps_to_index, grid.steps_lps.T)
        )

    def free(self, gradients: Array) -> None:
        """Weaken the part along the surface of those samples' gradients by index (3, samples, lines), in place."""
        outside = gradients[:, self._first :]
        if outside.size:
            outside += self._freed * ((outside * self._across).sum(axis=0) * self._back - outside)
