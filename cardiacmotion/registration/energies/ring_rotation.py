"""Each ring of the wall turns as far as what is attached to it is seen to."""

import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.registration.basis import WallBasis, displace
from cardiacmotion.registration.energies.energy import Energy, Hessian
from cardiacmotion.registration.turning import measure_turning, ring_points


class RingRotation(Energy):
    """E = weight / 2 * mean over frames and rings of (the mean of u . t around the ring - what was seen)^2.

    u is the displacement, and t the tangent at rest. Only the mean is held, so points may still gather or spread. Each
    iteration looks again, since a better wall shows its trabeculae better.
    """

    def __init__(self, basis: WallBasis, images: ScaleSpace, cycle: Cycle, weight: float) -> None:
        self._rest = ring_points(basis.wall)
        axes, rings = basis.wall.axes, self._rest[1]
        spokes = axes.to_heart(rings) - axes.to_heart(rings).mean(axis=1, keepdims=True)
        tangents = unit(np.cross([0, 0, 1], spokes)) @ axes.directions_lps
        tangents -= tangents.mean(axis=1, keepdims=True)
        self._basis, self._images, self._cycle = basis, images, cycle
        self._design = basis(self._rest)
        middle = self._design.reshape(2, *rings.shape[:2], -1)[1]
        self._rows = (tangents.swapaxes(1, 2) @ middle).reshape(len(rings), -1) / rings.shape[1]
        self._weight = weight / cycle.frames / len(rings)
        self.hessian = Hessian(np.eye(cycle.frames), self._weight * self._rows.T @ self._rows)

    def linearise(self, coefficients: Array) -> "RingRotation":
        moved = self._rest + displace(coefficients, self._design).swapaxes(1, 2).reshape(-1, *self._rest.shape)
        self._seen, self.error_degrees = measure_turning(moved, self._basis.wall, self._images, self._cycle)
        return self

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        miss = coefficients.reshape(len(coefficients), -1) @ self._rows.T - self._seen
        miss *= np.isfinite(self.error_degrees)  # a smooth cavity shows only noise
        gradient = self._weight * (miss @ self._rows).reshape(coefficients.shape)
        return self._weight / 2 * float(np.square(miss).sum()), gradient
