"""Compactly supported radial basis functions over the wall."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.ellipsoid import Ellipsoid
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.kernels import compiled


@dataclass(frozen=True, eq=False)
class Wendland:
    """Wendland's C2 function, (1 - r)^4 (4r + 1), around each of some projections on an ellipsoid."""

    centres: Array
    support_mm: float

    @classmethod
    def covering(cls, ellipsoid: Ellipsoid, spacing_mm: float) -> "Wendland":
        return cls(ellipsoid.rings(spacing_mm), 4 * spacing_mm)

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, projections: Array) -> Array:
        """(..., centres): each function's value at each projection."""
        values = _values(
            np.ascontiguousarray(projections, float).reshape(-1, 3), self.centres.T.copy(), float(self.support_mm)
        )
        return values.reshape(*projections.shape[:-1], len(self))

    def smooth(self, projections: Array, values: Array, weights: Array, stiffness: float) -> Array:
        """Coefficients of the kernel ridge regression of `values`; far from any projection it returns to zero."""
        design = self(projections)
        pull = design.T @ (weights * values)
        design *= np.sqrt(weights)[:, None]  # a matrix times its own transpose takes half the time
        return np.linalg.solve(design.T @ design + stiffness * self(self.centres), pull)


@compiled
def _values(points: Array, centres: Array, support_mm: float) -> Array:
    """(points, centres), for centres (3, n)."""
    values = np.empty((len(points), centres.shape[1]))
    for m in range(len(points)):
        x, y, z = points[m, 0], points[m, 1], points[m, 2]
        for n in range(centres.shape[1]):
            r = np.sqrt((x - centres[0, n]) ** 2 + (y - centres[1, n]) ** 2 + (z - centres[2, n]) ** 2) / support_mm
            values[m, n] = max(1 - r, 0.0) ** 4 * (4 * r + 1)
    return values
