"""Image samples on short lines across the wall, which move with it."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.mesh import between_cells
from cardiacmotion.arrays import Array
from cardiacmotion.images.interpolation import sample_curves
from cardiacmotion.images.scales import Scale
from cardiacmotion.motion.basis import WallBasis, displace
from cardiacmotion.motion.sliding import Sliding
from cardiacmotion.parallel import threaded_map

CARRIED_ON = 0.4
"""The share of the wall's thickening that the samples beyond its surfaces take part in."""


class WallSamples:
    """A line stays a parabola as it moves, so only three nodes on it go through the basis.

    `margins_mm` is how far the lines reach into the cavity, and outside the epicardium.
    `clarity`, on the mesh's cells, is 0 where the image does not show the wall.
    """

    def __init__(
        self,
        basis: WallBasis,
        scale: Scale,
        spacing_mm: float,
        margins_mm: tuple[float, float],
        clarity: Array | None = None,
    ) -> None:
        wall = basis.wall
        spacing_mm *= wall.size
        feet, normals = wall.chart.scatter(round(wall.chart.area_mm2 / spacing_mm**2))
        kept = np.flatnonzero(wall.near_outline(wall.points_lps(feet, normals, np.array(0.5))))
        kept = kept[KDTree(feet[kept], leafsize=2).indices]  # consecutive lines are neighbours
        feet, normals = feet[kept, None], normals[kept, None]
        inner, thickness = wall.heights(feet)
        heights = inner + thickness * np.array([0, 0.5, 1])
        span = thickness + sum(margins_mm)
        count = max(4, round(span.mean() / (0.8 * spacing_mm)))
        depths_mm = span * (np.arange(count) + np.random.default_rng(0).random((len(feet), 1))) / count - margins_mm[0]
        way = np.clip(depths_mm / thickness, 0, 1)
        way += CARRIED_ON * (depths_mm / thickness - way)
        self.scale = scale
        self.feet = feet[:, 0]
        self.clarity = np.ones((len(feet), 1), np.float32)
        if clarity is not None:
            self.clarity = between_cells(clarity[..., None], wall, *wall.chart.name(self.feet))
        self.design = basis.above(feet, normals, heights)
        self.nodes_lps = wall.axes.to_lps(feet + heights[..., None] * normals)
        self.blend = np.stack([(1 - way) * (1 - 2 * way), 4 * way * (1 - way), way * (2 * way - 1)], -1, dtype="f4")
        starts_lps = wall.axes.to_lps(feet + (inner + depths_mm)[..., None] * normals)
        self._starts = scale.grid.to_index(starts_lps).astype(np.float32)
        self._sliding = Sliding(scale.grid, normals @ wall.axes.directions_lps, depths_mm - thickness)
        self._values = np.empty((len(scale.frames), len(feet), count), np.float32)
        self._slopes = np.empty((*self._values.shape, 3), np.float32)

    def read(self, coefficients: Array) -> tuple[Array, Array]:
        """The image (frames, lines, samples) and its slopes by index (..., 3), valid until the next call."""
        nodes = displace(self.scale.grid.lps_to_index.T @ coefficients, self.design)

        def read_frame(t: int) -> None:
            curves = nodes[t].reshape(3, -1, 3)
            sample_curves(self.scale.frames[t], self._starts, curves, self.blend, self._values[t], self._slopes[t])
            self._sliding.free(self._slopes[t])

        threaded_map(read_frame, range(len(nodes)))
        return self._values, self._slopes

    def visibility(self, coefficients: Array) -> Array:
        """(frames, lines, samples): 0 outside the image or its sector, and where the wall is not clear."""
        hats = np.maximum(self.blend, 0)
        hats /= hats.sum(axis=-1, keepdims=True)

        def seen(shift: Array) -> Array:
            at_nodes = self.scale.visibility(self.nodes_lps + shift.T.reshape(self.nodes_lps.shape))
            return (hats @ at_nodes[..., None])[..., 0] * self.clarity

        return np.stack(threaded_map(seen, displace(coefficients, self.design)))
