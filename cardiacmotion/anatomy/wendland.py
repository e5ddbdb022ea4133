"""Compactly supported radial basis functions over the wall."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from cardiacmotion.anatomy.ellipsoid import Ellipsoid
from cardiacmotion.arrays import Array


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
        r = np.minimum(cdist(projections.reshape(-1, 3), self.centres) / self.support_mm, 1)
        return (np.square(np.square(1 - r)) * (4 * r + 1)).reshape(*projections.shape[:-1], len(self))

    def smooth(self, projections: Array, values: Array, weights: Array, stiffness: float) -> Array:
        """Coefficients of the kernel ridge regression of `values`; far from any projection it returns to zero."""
        design = self(projections)
        normal = design.T @ (weights[:, None] * design) + stiffness * self(self.centres)
        return np.linalg.solve(normal, design.T @ (weights * values))
