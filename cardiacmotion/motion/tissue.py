"""What muscle does whatever the images say."""

import numpy as np

from cardiacmotion.arrays import Array, perpendicular, unit
from cardiacmotion.motion.basis import WallBasis, displace, gather
from cardiacmotion.motion.cycle import USUAL_FRAMES
from cardiacmotion.motion.solver import Curvature


class Tissue:
    """Holds det F at 1, the large-strain form of the paper's zero divergence, and resists shear.

    `lean` resists only the mean, around each of `RINGS` rings, of the shear between the layers along the
    long axis. An untextured wall does not show that shear, so the wall is taken to thicken towards a
    centre below the base. The same weight at every point would stiffen the whole wall.

    `even` draws each ring's mean longitudinal stretch towards `SHORTENING` times its circumferential.
    Thick slices say little about the base's descent where the stack stops short of the atrium, and
    near the apex they cannot tell a wall that narrows from one that shortens.
    """

    RINGS = 5
    SHORTENING = 0.85
    CENTRE = 0.8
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
        self._volume, self._shear, self._lean, self._even = (weight * share for weight in (volume, shear, lean, even))

        slopes = self._slopes.reshape(3, len(points), -1)
        duals = np.linalg.inv(directions.swapaxes(0, 1)).transpose(2, 0, 1) * self._rest[:, None]

        def linearised(along: Array, edge: int) -> Array:
            return (along[:, :, None] * slopes[edge][:, None]).reshape(len(points), -1).astype(np.float32)

        growth = np.sum([linearised(duals[a], a) for a in range(3)], axis=0)
        shears = [
            np.add(*(linearised(perpendicular(directions[p], directions[q]), q) for p, q in ((a, a - 2), (a - 2, a))))
            for a in range(3)
        ]
        uneven = linearised(directions[2], 2) - self.SHORTENING * linearised(directions[1], 1)
        terms = [(growth, self._volume), *((rows, self._shear) for rows in shears)]
        for rows, weight in ((shears[2], self._lean), (uneven, self._even)):
            terms.append((rows.reshape(self.RINGS, -1, rows.shape[1]).mean(axis=1), weight * len(points) / self.RINGS))
        design = np.concatenate([rows * np.float32(np.sqrt(weight)) for rows, weight in terms])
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
        stress[:, :, 2] += self._lean * self._around(shear[:, :, 2])
        value = self._volume * np.square(growth).sum(dtype=float) + (stress * shear).sum(dtype=float)
        by_edge = self._volume * growth * cofactors + stress * (following - self._cosines * ratio * edges)
        by_edge += np.roll(stress * (edges - self._cosines / ratio * following), 1, axis=2)
        shares = np.array([[0], [-self.SHORTENING], [1]], np.float32)
        uneven = self._around((shares * (lengths - 1)).sum(axis=2, keepdims=True))
        value += self._even * np.square(uneven).sum(dtype=float)
        by_edge += self._even * uneven * shares / lengths * edges
        return value / 2, gather(by_edge, self._slopes)

    def _around(self, values: Array) -> Array:
        """Each point's ring's mean. The points run from the apex to the base, along the last axis."""
        rings = values.reshape(*values.shape[:-1], self.RINGS, -1)
        return np.repeat(rings.mean(axis=-1), rings.shape[-1], axis=-1)
