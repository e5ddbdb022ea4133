"""An assumption for thick slices: the wall shortens along its axis in step with its shortening around it."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.deformation import (
    CIRCUMFERENTIAL,
    LONGITUDINAL,
    StrainEnergy,
    ring_jacobian,
    ring_means,
)

RATIO = 0.85
"""Longitudinal over circumferential strain. It was tuned, and has no published source."""


class ShorteningRatio(StrainEnergy):
    """E = weight / 2 * mean((the mean of (|F l| - 1) - RATIO (|F c| - 1) around each ring)^2).

    Thick slices say little about the base's descent where the stack stops short of the atrium, and
    near the apex they cannot tell a wall that narrows from one that shortens.
    """

    def __call__(self, elements: Array, gradient: Array) -> float:
        factors = np.array([[0], [-RATIO], [1]], np.float32)
        lengths = np.sqrt(np.square(elements).sum(axis=1, keepdims=True))
        residual = ring_means((factors * (lengths - 1)).sum(axis=2, keepdims=True))
        gradient += self.weight * residual * factors / lengths * elements
        return self.weight / 2 * float(np.square(residual).sum(dtype=float))

    def jacobian(self) -> Array:
        along, around = (self.points.jacobian(self.points.directions[n], n) for n in (LONGITUDINAL, CIRCUMFERENTIAL))
        return ring_jacobian(along - RATIO * around)
