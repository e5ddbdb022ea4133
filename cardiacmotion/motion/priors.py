"""What muscle does whatever the images say (Parajuli et al., section 3.3)."""

import numpy as np
from scipy.linalg import block_diag

from cardiacmotion.arrays import Array, perpendicular, unit
from cardiacmotion.motion.basis import GLOBAL_COUNT, WallBasis, displace, gather
from cardiacmotion.motion.cycle import Cycle, laplacian
from cardiacmotion.motion.solver import Curvature

USUAL_FRAMES = 24


class Tissue:
    """Holds det F at 1, the large-strain form of the paper's zero divergence, and resists shear.

    `lean` resists only the mean, around each of `RINGS` rings, of the shear between the layers along the
    long axis. An untextured wall does not show that shear, so the wall is taken to thicken towards a
    centre below the base. The same weight at every point would stiffen the whole wall.

    `even` draws the mean longitudinal stretch towards `SHORTENING` times the circumferential. It is weak:
    it decides only where a stack stops short of the atrium, and so says little about the base's descent.
    """

    RINGS = 5
    SHORTENING = 0.85
    CENTRE = 0.75
    """The way from the apex to the base."""

    def __init__(
        self, basis: WallBasis, frames: int, volume: float, shear: float, lean: float = 0.0, even: float = 0.0
    ) -> None:
        wall = basis.wall
        feet, normals = wall.chart.scatter(self.RINGS * max(30, len(basis) // 4))
        depths = np.array([0.17, 0.83])
        points = wall.points_lps(feet, normals, depths).swapaxes(0, 1).reshape(-1, 3)
        around = unit(np.cross(normals, [0, 0, 1]))
        across = unit(feet - [0, 0, self.CENTRE * wall.axes.length_mm]) if lean else normals
        local = np.stack([across, around, np.cross(normals, around)]) @ wall.axes.directions_lps
        directions = np.repeat(local, len(depths), axis=1)
        self._slopes = basis(points + directions / 2) - basis(points - directions / 2)
        self._directions = directions.transpose(2, 0, 1).astype(np.float32)  # (3 components, 3 directions, points)
        self._cosines = (self._directions * np.roll(self._directions, -1, axis=1)).sum(axis=0)
        self._rest = np.linalg.det(directions.swapaxes(0, 1)).astype(np.float32)
        share = USUAL_FRAMES / frames / len(points)
        self._volume, self._shear, self._lean = volume * share, shear * share, lean * share

        self._even = even * share
        slopes = self._slopes.reshape(3, len(points), -1)
        duals = np.linalg.inv(directions.swapaxes(0, 1)).transpose(2, 0, 1) * self._rest[:, None]

        def linearised(along: Array, edge: int) -> Array:
            return (along[:, :, None] * slopes[edge][:, None]).reshape(len(points), -1).astype(np.float32)

        growth = sum(linearised(duals[a], a) for a in range(3))
        shears = [
            sum(linearised(perpendicular(directions[p], directions[q]), q) for p, q in ((a, a - 2), (a - 2, a)))
            for a in range(3)
        ]
        rings = shears[2].reshape(self.RINGS, -1, growth.shape[1]).mean(axis=1)
        uneven = (linearised(directions[2], 2) - self.SHORTENING * linearised(directions[1], 1)).mean(axis=0)[None]
        terms = [
            (growth, self._volume),
            (uneven, self._even * len(points)),
            (rings, self._lean * len(points) / self.RINGS),
        ]
        design = np.concatenate(
            [rows * np.float32(np.sqrt(weight)) for rows, weight in terms + [(rows, self._shear) for rows in shears]]
        )
        self.curvature = Curvature(np.eye(frames), (design.T @ design).astype(float))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        edges = self._directions + displace(coefficients, self._slopes).reshape(-1, *self._directions.shape)
        following = np.roll(edges, -1, axis=2)
        cofactors = np.cross(following, np.roll(edges, 1, axis=2), axis=1)
        growth = (edges[:, :, :1] * cofactors[:, :, :1]).sum(axis=1, keepdims=True) - self._rest
        lengths = np.sqrt(np.square(edges).sum(axis=1, keepdims=True))
        ratio = np.roll(lengths, -1, axis=2) / lengths
        shear = (edges * following).sum(axis=1, keepdims=True) - self._cosines * ratio * np.square(lengths)
        stress = self._shear * shear
        rings = shear[:, 0, 2].reshape(len(shear), self.RINGS, -1)
        stress[:, 0, 2] += self._lean * np.repeat(rings.mean(axis=2), rings.shape[2], axis=1)
        value = self._volume * np.square(growth).sum(dtype=float) + (stress * shear).sum(dtype=float)
        by_edge = self._volume * growth * cofactors + stress * (following - self._cosines * ratio * edges)
        by_edge += np.roll(stress * (edges - self._cosines / ratio * following), 1, axis=2)
        shares = np.array([[0], [-self.SHORTENING], [1]], np.float32)
        uneven = (shares * (lengths - 1)).sum(axis=2, keepdims=True).mean(axis=3, keepdims=True)
        value += self._even * lengths.shape[3] * np.square(uneven).sum(dtype=float)
        by_edge += self._even * uneven * shares / lengths * edges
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
