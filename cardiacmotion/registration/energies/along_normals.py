"""What a term that holds a surface to something becomes in one iteration."""

from functools import cached_property

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.basis import displace, gather
from cardiacmotion.registration.energies.energy import Energy, Hessian, symmetric_blocks


class AlongNormals(Energy):
    """E = 1/2 * sum over frames and points of w (n . u - target)^2, for the displacements u of some material points.

    If it is `one_sided`, only an excess counts.
    """

    def __init__(self, design: Array, normals: Array, targets: Array, weights: Array, one_sided: bool = False) -> None:
        """`design` is (points, functions), `normals` (frames, points, 3), and the others (frames, points)."""
        self._design, self._normals = design, normals.swapaxes(1, 2).astype(np.float32, "C")
        self._targets, self._weights, self._least = targets, weights, 0 if one_sided else -np.inf

    @cached_property
    def hessian(self) -> Hessian:  # type: ignore[override]
        weights = self._weights * (0.2 if self._least == 0 else 1)  # a bound holds few of the points
        tensors = np.einsum("tan,tbn,tn->abn", self._normals, self._normals, weights).astype(np.float32)
        space = symmetric_blocks(lambda a, b: self._design.T @ (tensors[a, b, :, None] * self._design))
        return Hessian(np.eye(len(weights)), space / max(weights.any(axis=1).sum(), 1))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        along = (displace(coefficients, self._design) * self._normals).sum(axis=1)
        miss = np.maximum(along - self._targets, self._least)
        force = self._weights * miss
        return float((force * miss).sum()) / 2, gather(force[:, None] * self._normals, self._design)
