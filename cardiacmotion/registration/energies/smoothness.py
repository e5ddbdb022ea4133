"""The motion is smooth over the wall and in time."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import USUAL_FRAMES, Cycle, laplacian
from cardiacmotion.registration.basis import WallBasis
from cardiacmotion.registration.energies.energy import Energy, Hessian

OFF_COURSE, DELAYED = 4.0, 3.0
"""Against the weight of what follows the contraction."""


class Smoothness(Energy):
    """E = 1/2 * sum over frames of (|c_t - mean c|^2 + acceleration * |c_(t-1) - 2 c_t + c_(t+1)|^2).

    |c|^2 is `whole` times the global functions' squared coefficients, except a translation's, plus `local` times the
    Wendland functions' native norm, which bounds the field's derivatives (Parajuli et al., section 3.3). Both sums
    are scaled to `USUAL_FRAMES`. The first is from the cycle's mean, so it does not matter which frame was outlined.

    Acceleration would blunt systole where frames are few. So if the contraction's `course` (frames,) is known, the part
    of c that follows it, or that a delay of it explains, is spared that. The rest counts `OFF_COURSE` times.
    """

    def __init__(
        self,
        basis: WallBasis,
        cycle: Cycle,
        *,
        whole: float,
        local: tuple[float, ...],
        acceleration: float,
        course: Array | None = None,
    ) -> None:
        self._space = basis.roughness(whole, local)
        rate = cycle.frames / USUAL_FRAMES
        second = laplacian(cycle.neighbours())[slice(None) if cycle.closed else slice(1, -1)]
        time = (np.eye(cycle.frames) - 1 / cycle.frames) / rate + acceleration * rate**3 * second.T @ second
        if course is not None:
            spared = np.linalg.qr(np.column_stack([np.ones(cycle.frames), course, np.gradient(course)]))[0]
            rest = np.eye(cycle.frames) - spared @ spared.T
            time = OFF_COURSE * rest @ time @ rest + spared * [0, 1, DELAYED] @ spared.T / rate
        self.hessian = Hessian(time, np.kron(np.eye(3), self._space))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        gradient = np.tensordot(self.hessian.time, coefficients @ self._space, 1)
        return float((gradient * coefficients).sum()) / 2, gradient
