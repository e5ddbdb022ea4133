"""The deformation gradient at points in the wall, which the energies of the tissue share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.cycle import USUAL_FRAMES
from cardiacmotion.registration.basis import WallBasis, displace, gather
from cardiacmotion.registration.energies.energy import Energy, Hessian

RADIAL, CIRCUMFERENTIAL, LONGITUDINAL = range(3)
RINGS = 5
"""Equal areas of wall, from the apex to the base."""
DEPTHS = np.array([0.17, 0.83])
"""Of the points in the wall, from 0 on the endocardium to 1 on the epicardium."""


class MaterialPoints:
    """Each point has a radial, a circumferential and a longitudinal unit vector e, which a motion turns into F e.

    Those line elements are arrays (frames, 3 components, 3 directions, points).
    """

    def __init__(self, basis: WallBasis, frames: int) -> None:
        wall = basis.wall
        projections, normals = wall.ellipsoid.scatter(RINGS * max(30, len(basis) // 4))
        points = wall.points_lps(projections, normals, DEPTHS).swapaxes(0, 1).reshape(-1, 3)
        around = unit(np.cross(normals, [0, 0, 1]))
        local = np.stack([normals, around, np.cross(normals, around)]) @ wall.axes.directions_lps
        self.frames, self.count = frames, len(points)
        self.directions = np.repeat(local, len(DEPTHS), axis=1)
        """(3 directions, points, 3)"""
        self.design = basis(points + self.directions / 2) - basis(points - self.directions / 2)
        """The basis functions' derivatives along them."""
        self.at_rest = self.directions.transpose(2, 0, 1).astype(np.float32, "C")

    def elements(self, coefficients: Array) -> Array:
        return self.at_rest + displace(coefficients, self.design).reshape(-1, *self.at_rest.shape)

    def jacobian(self, along: Array, direction: int) -> Array:
        """(points, a frame's coefficients): the derivative of one line element's part along vectors (points, 3)."""
        rows = self.design.reshape(3, self.count, -1)[direction]
        return (along[:, :, None] * rows[:, None]).reshape(self.count, -1).astype(np.float32)


class StrainEnergy(ABC):
    """weight / 2 * mean(residual^2) over the frames and the wall, for a residual of the line elements."""

    def __init__(self, points: MaterialPoints, weight: float) -> None:
        self.points, self.weight = points, weight * (USUAL_FRAMES / points.frames / points.count)

    def prepare(self, elements: Array) -> None:  # noqa: B027 (most need nothing)
        """Take what is held fixed through an iteration from its first line elements."""

    @abstractmethod
    def __call__(self, elements: Array, gradient: Array) -> float:
        """The value. Its derivative by the line elements is added to `gradient`."""

    @abstractmethod
    def jacobian(self) -> Array:
        """(residuals, a frame's coefficients) at rest."""


class Tissue(Energy):
    """A sum of strain energies on the same points, for which the deformation is computed once."""

    def __init__(self, points: MaterialPoints, parts: Sequence[StrainEnergy]) -> None:
        self._points, self._parts = points, [part for part in parts if part.weight]
        rows = np.concatenate([part.jacobian() * np.float32(np.sqrt(part.weight)) for part in parts])
        self.hessian = Hessian(np.eye(points.frames), (rows.T @ rows).astype(float))

    def linearise(self, coefficients: Array) -> "Tissue":
        elements = self._points.elements(coefficients)
        for part in self._parts:
            part.prepare(elements)
        return self

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        elements = self._points.elements(coefficients)
        gradient = np.zeros_like(elements)
        return sum(part(elements, gradient) for part in self._parts), gather(gradient, self._points.design)
