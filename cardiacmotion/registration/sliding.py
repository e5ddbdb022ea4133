"""Lets the epicardium slide under what surrounds it."""

import numpy as np

from cardiacmotion.arrays import Array, dot
from cardiacmotion.imaging.grid import Grid

FREED = 0.6
"""The share of the pull along the surface that is dropped. Fat and the right ventricle do move with the heart."""


class Sliding:
    """Samples outside the heart show where its surface is, but they do not move along with it.

    Left alone, the still chest and liver would hold the epicardium back and hide long-axis shortening.
    """

    def __init__(self, grid: Grid, normals_lps: Array, beyond_mm: Array) -> None:
        """For samples at some distances beyond the epicardium, along its normals."""
        self._outside = np.nonzero(beyond_mm > 0)
        normals = np.broadcast_to(normals_lps, (*beyond_mm.shape, 3))[self._outside]
        self._across, self._back = ((normals @ matrix).astype("f4") for matrix in (grid.lps_to_index, grid.steps_lps.T))

    def free(self, gradients: Array) -> None:
        """Weaken the part along the surface of those samples' gradients by index (..., 3), in place."""
        outside = gradients[self._outside]
        gradients[self._outside] = outside + FREED * (dot(outside, self._across)[:, None] * self._back - outside)
