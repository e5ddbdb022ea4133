"""Muscle keeps its volume."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.deformation import StrainEnergy


class Incompressibility(StrainEnergy):
    """E = weight / 2 * mean((det F - 1)^2), the large-strain form of div u = 0 (Parajuli et al., section 3.3)."""

    def __call__(self, elements: Array, gradient: Array) -> float:
        cofactors = np.cross(np.roll(elements, -1, axis=2), np.roll(elements, 1, axis=2), axis=1)
        handedness = np.sign(np.linalg.det(self.points.directions[:, 0]), dtype=np.float32, casting="same_kind")
        growth = (elements[:, :, :1] * cofactors[:, :, :1]).sum(axis=1, keepdims=True) - handedness
        gradient += self.weight * growth * cofactors
        return self.weight / 2 * float(np.square(growth).sum(dtype=float))

    def jacobian(self) -> Array:
        return np.sum([self.points.jacobian(along, n) for n, along in enumerate(self.points.directions)], axis=0)
