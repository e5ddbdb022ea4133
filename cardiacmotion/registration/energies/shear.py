"""The wall slides along itself no more than the images show."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.deformation import CIRCUMFERENTIAL, LONGITUDINAL, RADIAL, StrainEnergy

FIRST, SECOND = [RADIAL, CIRCUMFERENTIAL, LONGITUDINAL], [CIRCUMFERENTIAL, LONGITUDINAL, RADIAL]
"""The directions a and b of each pair."""


class Shear(StrainEnergy):
    """E = weight / 2 * mean(sum of (F a . F b)^2 over the three pairs of directions)."""

    def __call__(self, elements: Array, gradient: Array) -> float:
        first, second = elements[:, :, FIRST], elements[:, :, SECOND]
        shear = (first * second).sum(axis=1, keepdims=True)
        gradient[:, :, FIRST] += self.weight * shear * second
        gradient[:, :, SECOND] += self.weight * shear * first
        return self.weight / 2 * float(np.square(shear).sum(dtype=float))

    def jacobian(self) -> Array:
        points = self.points
        pairs = zip(FIRST, SECOND, strict=True)
        return np.concatenate(
            [points.jacobian(points.directions[b], a) + points.jacobian(points.directions[a], b) for a, b in pairs]
        )
