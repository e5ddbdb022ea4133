"""Muscle keeps its volume."""

from functools import cached_property

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.deformation import StrainEnergy


class Incompressibility(StrainEnergy):
    """E = weight / 2 * mean((det F - 1)^2).

    It is the large-strain form of div u = 0 (Parajuli et al., section 3.3). Where the three directions are not
    orthogonal, the residual is scaled by the volume that they span.
    """

    @cached_property
    def _rest_volumes(self) -> Array:
        return np.linalg.det(self.points.directions.swapaxes(0, 1)).astype(np.float32)

    def __call__(self, elements: Array, gradient: Array) -> float:
        cofactors = np.cross(np.roll(elements, -1, axis=2), np.roll(elements, 1, axis=2), axis=1)
        growth = (elements[:, :, :1] * cofactors[:, :, :1]).sum(axis=1, keepdims=True) - self._rest_volumes
        gradient += self.weight * growth * cofactors
        return self.weight / 2 * float(np.square(growth).sum(dtype=float))

    def jacobian(self) -> Array:
        inverses = np.linalg.inv(self.points.directions.swapaxes(0, 1)).transpose(2, 0, 1)
        return np.sum([self.points.jacobian(inverses[n] * self._rest_volumes[:, None], n) for n in range(3)], axis=0)
