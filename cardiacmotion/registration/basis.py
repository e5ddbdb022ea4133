"""The displacements that the wall may make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.anatomy.wendland import Wendland
from cardiacmotion.arrays import Array
from cardiacmotion.parallel import threaded_product

GLOBAL_COUNT = 17
POWERS = 3
RIDGE = 1e-6
"""Just enough to choose among functions that are alike."""


@dataclass(frozen=True, eq=False)
class WallBasis:
    """Scalar functions of position; a motion gives each a vector on each frame, (frames, 3, functions).

    The first `GLOBAL_COUNT` move the whole ventricle: they turn, shorten, twist and thicken it. The
    rest are Wendland functions, broad along the wall, times 1, depth and depth squared, so that they
    stay fine across it. Along any normal of the ellipsoid, every function is a parabola.
    """

    wall: Wall
    local: Wendland | None = None

    @classmethod
    def with_nodes(cls, wall: Wall, spacing_mm: float) -> "WallBasis":
        """The spacing is an adult's."""
        return cls(wall, Wendland.covering(wall.ellipsoid, spacing_mm * wall.size))

    def __len__(self) -> int:
        return GLOBAL_COUNT + (POWERS * len(self.local) if self.local else 0)

    def __call__(self, points_lps: Array) -> Array:
        """(points, functions)"""
        return self.above(*self.wall.ellipsoid.project(self.wall.axes.to_heart(points_lps.reshape(-1, 3))))

    def roughness(self, whole: float, local: Sequence[float]) -> Array:
        """(functions, functions): the norm of `Smoothness`, with a `local` weight for each power of depth."""
        blocks = [whole * np.diag(np.arange(GLOBAL_COUNT) > 0)]
        if self.local:
            blocks += [weight * self.local(self.local.centres) for weight in local]
        return block_diag(*blocks) / self.wall.size**2

    def above(self, projections: Array, normals: Array, heights: Array) -> Array:
        """(..., functions) at heights (...) above projections that broadcast with them."""
        inner, thickness = self.wall.heights(projections)
        depth = (2 * (heights - inner) - thickness)[..., None] / self.wall.usual_thickness_mm
        length = self.wall.axes.length_mm
        position = (projections + heights[..., None] * normals) * (2 / length) - [0, 0, 1]
        first, second = np.triu_indices(3)
        one = np.ones_like(depth)
        parts = [one, position, position[..., first] * position[..., second], one * normals, depth, depth * normals]
        if self.local:
            local, depth = self.local(projections).astype(np.float32), depth.astype(np.float32)
            parts += [local * depth**power for power in range(POWERS)]
        return np.concatenate(parts, axis=-1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class WallMotion:
    """The motion of points in and next to the wall, from the outlined frame."""

    basis: WallBasis
    coefficients: Array

    @classmethod
    def still(cls, basis: WallBasis, frames: int) -> "WallMotion":
        return cls(basis, np.zeros((frames, 3, len(basis))))

    @classmethod
    def through(cls, basis: WallBasis, trajectories: Callable[[Array], Array]) -> "WallMotion":
        """The least-squares fit of a known motion, which takes points (n, 3) through its frames."""
        wall = basis.wall
        points = wall.points_lps(*wall.ellipsoid.scatter(len(basis)), np.array([0, 0.5, 1])).reshape(-1, 3)
        design, shifts = basis(points).astype(float), trajectories(points) - points
        normal = design.T @ design / len(design) + RIDGE * basis.roughness(0.01, (1,) * POWERS)
        return cls(basis, np.linalg.solve(normal, design.T @ shifts / len(design)).swapaxes(1, 2))

    def on(self, basis: WallBasis) -> "WallMotion":
        """The same motion, on a basis that has this one's functions first."""
        return WallMotion(basis, np.pad(self.coefficients, ((0, 0), (0, 0), (0, len(basis) - len(self.basis)))))

    def move(self, points_lps: Array) -> Array:
        """(frames, ..., 3)"""
        shift = displace(self.coefficients, self.basis(points_lps))
        return points_lps + shift.transpose(0, 2, 1).reshape(len(shift), *points_lps.shape)

    def course(self) -> Array:
        """(frames,): the wall's first principal component in time, which is its contraction."""
        wall = self.basis.wall
        places = self.move(wall.points_lps(*wall.ellipsoid.scatter(100), np.array(0.3))).reshape(
            len(self.coefficients), -1
        )
        return np.linalg.svd(places - places.mean(axis=0), full_matrices=False)[0][:, 0]


def displace(coefficients: Array, design: Array) -> Array:
    """(frames, 3, points), given the functions' values (..., functions)."""
    flat = coefficients.reshape(-1, design.shape[-1]).astype(np.float32)
    return threaded_product(flat, design.reshape(-1, design.shape[-1]).T).reshape(
        len(coefficients), 3, design[..., 0].size
    )


def gather(by_point: Array, design: Array) -> Array:
    """The adjoint of `displace`."""
    flat = by_point.reshape(3 * len(by_point), -1).astype(np.float32, copy=False)
    return threaded_product(flat, design.reshape(-1, design.shape[-1])).reshape(len(by_point), 3, -1)
