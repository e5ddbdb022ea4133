"""The wall slides along itself no more than the images show."""

import numpy as np

from cardiacmotion.arrays import Array, perpendicular
from cardiacmotion.registration.deformation import CIRCUMFERENTIAL, LONGITUDINAL, RADIAL, StrainEnergy


class Shear(StrainEnergy):
    """E = weight / 2 * mean(sum of s_ab^2 over the three pairs of directions).

    s_ab = F a . F b - (a . b) |F a| |F b|, which is zero while the angle between a and b stays as it was.
    """

    FIRST, SECOND = [RADIAL, CIRCUMFERENTIAL, LONGITUDINAL], [CIRCUMFERENTIAL, LONGITUDINAL, RADIAL]
    """The directions a and b of each pair."""

    def residual(self, shear: Array) -> Array:
        return shear

    def __call__(self, elements: Array, gradient: Array) -> float:
        first, second = elements[:, :, self.FIRST], elements[:, :, self.SECOND]
        cosines = (self.points.at_rest[:, self.FIRST] * self.points.at_rest[:, self.SECOND]).sum(axis=0)
        lengths, others = (np.sqrt(np.square(lines).sum(axis=1, keepdims=True)) for lines in (first, second))
        ratio = others / lengths
        shear = (first * second).sum(axis=1, keepdims=True) - cosines * ratio * np.square(lengths)
        stress = self.weight * self.residual(shear)
        gradient[:, :, self.FIRST] += stress * (second - cosines * ratio * first)
        gradient[:, :, self.SECOND] += stress * (first - cosines / ratio * second)
        return float((stress * shear).sum(dtype=float)) / 2

    def jacobian(self) -> Array:
        def turning(a: int, towards: int) -> Array:
            return self.points.jacobian(perpendicular(self.points.directions[towards], self.points.directions[a]), a)

        return np.concatenate([turning(a, b) + turning(b, a) for a, b in zip(self.FIRST, self.SECOND, strict=True)])
