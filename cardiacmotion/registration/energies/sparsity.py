"""Few of the local functions are needed (Parajuli et al., section 3.3)."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import USUAL_FRAMES
from cardiacmotion.registration.basis import GLOBAL_COUNT, WallBasis
from cardiacmotion.registration.energies.energy import Energy, Hessian

ROUNDING_MM = 0.1


class Sparsity(Energy):
    """E = weight * sum of sqrt(|c|^2 + ROUNDING_MM^2) over frames and Wendland functions, scaled to `USUAL_FRAMES`.

    It is the L1 norm of their vectors c, rounded so that it has a gradient at zero.
    """

    def __init__(self, basis: WallBasis, frames: int, weight: float) -> None:
        self._weights = weight * USUAL_FRAMES / frames * (np.arange(len(basis)) >= GLOBAL_COUNT)
        self.hessian = Hessian(np.eye(frames), np.diag(np.tile(self._weights, 3) / (2 * ROUNDING_MM)))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        sizes = np.sqrt(np.square(coefficients).sum(axis=1, keepdims=True) + ROUNDING_MM**2)
        return float((self._weights * sizes).sum()), self._weights * coefficients / sizes
