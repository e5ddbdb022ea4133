"""What muscle does whatever the images say (Parajuli et al., section 3.3)."""

import numpy as np
from scipy.linalg import block_diag

from cardiacmotion.arrays import Array, unit
from cardiacmotion.motion.basis import GLOBAL_COUNT, WallBasis, displace, gather
from cardiacmotion.motion.cycle import Cycle, laplacian
from cardiacmotion.motion.solver import Curvature

USUAL_FRAMES = 24


class Tissue:
    """Holds det F at 1, the large-strain form of the paper's zero divergence, and resists shear."""

    def __init__(self, basis: WallBasis, frames: int, volume: float, shear: float) -> None:
        wall = basis.wall
        feet, normals = wall.chart.scatter(500 if basis.local else 150)
        depths = np.array([0.17, 0.83])
        points = wall.points_lps(feet, normals, depths).reshape(-1, 3)
        around = unit(np.cross(normals, [0, 0, 1]))
        local = np.stack([normals, around, np.cross(normals, around)]) @ wall.axes.directions_lps
        directions = np.tile(local * np.sign(np.linalg.det(wall.axes.directions_lps)), (1, len(depths), 1))
        self._slopes = basis(points + directions / 2) - basis(points - directions / 2)
        self._directions = directions.transpose(2, 0, 1).astype(np.float32)  # (3 components, 3 directions, points)
        share = USUAL_FRAMES / frames / len(points)
        self._volume, self._shear = volume * share, shear * share

        slopes = self._slopes.reshape(3, len(points), -1)

        def linearised(a: int, b: int) -> Array:
            return (self._directions[:, a].T[:, :, None] * slopes[b][:, None]).reshape(len(points), -1)

        rows = [np.float32(np.sqrt(self._volume)) * (linearised(0, 0) + linearised(1, 1) + linearised(2, 2))]
        rows += [np.float32(np.sqrt(self._shear)) * (linearised(a, a - 1) + linearised(a - 1, a)) for a in range(3)]
        design = np.concatenate(rows)
        self.curvature = Curvature(np.eye(frames), (design.T @ design).astype(float))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        edges = self._directions + displace(coefficients, self._slopes).reshape(-1, *self._directions.shape)
        following, preceding = np.roll(edges, -1, axis=2), np.roll(edges, 1, axis=2)
        cofactors = np.cross(following, preceding, axis=1)
        growth = (edges[:, :, :1] * cofactors[:, :, :1]).sum(axis=1, keepdims=True) - 1
        shear = (edges * following).sum(axis=1, keepdims=True)
        value = self._volume * np.square(growth).sum(dtype=float) + self._shear * np.square(shear).sum(dtype=float)
        by_edge = self._volume * growth * cofactors
        by_edge += self._shear * (shear * following + np.roll(shear, 1, axis=2) * preceding)
        return value / 2, gather(by_edge, self._slopes)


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
