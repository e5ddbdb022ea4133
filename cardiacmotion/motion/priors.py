"""Smoothness and sparsity (Parajuli et al., section 3.3)."""

import numpy as np
from scipy.linalg import block_diag

from cardiacmotion.arrays import Array
from cardiacmotion.motion.basis import GLOBAL_COUNT, WallBasis
from cardiacmotion.motion.cycle import USUAL_FRAMES, Cycle, laplacian
from cardiacmotion.motion.solver import Curvature


class Smoothness:
    """Penalises the Wendland functions' native norm, which bounds the field's derivatives, and jerks in time."""

    def __init__(self, basis: WallBasis, cycle: Cycle, by_power: tuple[float, ...], whole: float, jerk: float) -> None:
        blocks = [whole * np.diag(np.arange(GLOBAL_COUNT) > 0)]
        if basis.local:
            blocks += [weight * basis.local(basis.local.centres) for weight in by_power]
        self._space = block_diag(*blocks) / basis.wall.size**2
        rate = cycle.frames / USUAL_FRAMES
        bends = laplacian(cycle.neighbours())[slice(None) if cycle.closed else slice(1, -1)]
        # Measured from the cycle's mean, so that it does not matter which frame was outlined.
        time = (np.eye(cycle.frames) - 1 / cycle.frames) / rate + jerk * rate**3 * bends.T @ bends
        self.curvature = Curvature(time, np.kron(np.eye(3), self._space))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        gradient = np.tensordot(self.curvature.time, coefficients @ self._space, 1)
        return float((gradient * coefficients).sum()) / 2, gradient


class Sparsity:
    """The L1 norm of the Wendland functions' weights, rounded within `ROUNDING_MM` of zero."""

    ROUNDING_MM = 0.1

    def __init__(self, basis: WallBasis, frames: int, weight: float) -> None:
        self._weights = weight * USUAL_FRAMES / frames * (np.arange(len(basis)) >= GLOBAL_COUNT)
        self.curvature = Curvature(np.eye(frames), np.diag(np.tile(self._weights, 3) / (2 * self.ROUNDING_MM)))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        sizes = np.sqrt(np.square(coefficients).sum(axis=1, keepdims=True) + self.ROUNDING_MM**2)
        return float((self._weights * sizes).sum()), self._weights * coefficients / sizes
