"""A view's samples, which move with the wall."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.mesh import between_cells
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import sample_curves
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallBasis, displace
from cardiacmotion.registration.parameters import PyramidLevel
from cardiacmotion.registration.sampling import WallLines
from cardiacmotion.registration.sliding import Sliding

CARRIED_ON = 0.4
"""The share of the wall's thickening that the samples beyond its surfaces take part in."""
SPACING_ACROSS = 0.8
"""Between the samples on a line, against that between the lines."""


class MovingSamples:
    """A line stays a parabola as it moves, so only three nodes on it go through the basis.

    `clarity`, on the mesh's cells, is 0 where the image does not show the wall.
    """

    def __init__(self, basis: WallBasis, images: ScaleSpace, level: PyramidLevel, clarity: Array | None = None) -> None:
        wall = basis.wall
        size = 1.0 if images.textured else wall.size  # speckle has a size of its own, but edges scale with the heart
        self.scale = scale = images.at(size * level.blur_mm, size * level.background_mm, level.contrast_mm)
        spacing_mm, margins_mm = (
            wall.size * level.spacing_mm,
            (size * level.inner_margin_mm, size * level.outer_margin_mm),
        )
        lines = WallLines.in_view(wall, scale.grid, spacing_mm, size * level.basal_margin_mm)
        lines = lines[KDTree(lines.projections, leafsize=2).indices]  # consecutive lines are neighbours
        inner, thickness = lines.heights_mm
        count = max(4, round((thickness.mean() + sum(margins_mm)) / (SPACING_ACROSS * spacing_mm)))
        depths_mm, nodes_mm = lines.sample_depths_mm(count, *margins_mm), thickness * np.array([0, 0.5, 1])
        way = np.clip(depths_mm / thickness, 0, 1)
        way += CARRIED_ON * (depths_mm / thickness - way)
        self.clarity = np.ones((len(way), 1), np.float32)
        if clarity is not None:
            self.clarity = between_cells(clarity[..., None], wall, *wall.ellipsoid.coordinates(lines.projections))
        self.design = basis.above(lines.projections[:, None], lines.normals[:, None], inner + nodes_mm)
        self.nodes_lps = lines.points_lps(nodes_mm)
        self.blend = np.stack([(1 - way) * (1 - 2 * way), 4 * way * (1 - way), way * (2 * way - 1)], -1, dtype="f4")
        self._starts = scale.grid.to_index(lines.points_lps(depths_mm)).astype(np.float32)
        self._sliding = Sliding(scale.grid, lines.normals_lps, depths_mm - thickness)
        self._values = np.empty((len(scale.frames), *way.shape), np.float32)
        self._gradients = np.empty((*self._values.shape, 3), np.float32)

    def read(self, coefficients: Array) -> tuple[Array, Array]:
        """The image (frames, lines, samples) and its gradients by index (..., 3), valid until the next call."""
        nodes = displace(self.scale.grid.lps_to_index.T @ coefficients, self.design)

        def read_frame(t: int) -> None:
            curves = nodes[t].reshape(3, -1, 3)
            sample_curves(self.scale.frames[t], self._starts, curves, self.blend, self._values[t], self._gradients[t])
            self._sliding.free(self._gradients[t])

        threaded_map(read_frame, range(len(nodes)))
        return self._values, self._gradients

    def visibility(self, coefficients: Array) -> Array:
        """(frames, lines, samples): 0 outside the image or its sector, and where the wall is not clear."""
        hats = np.maximum(self.blend, 0)
        hats /= hats.sum(axis=-1, keepdims=True)

        def seen(shift: Array) -> Array:
            at_nodes = self.scale.visibility(self.nodes_lps + shift.T.reshape(self.nodes_lps.shape))
            return (hats @ at_nodes[..., None])[..., 0] * self.clarity

        return np.stack(threaded_map(seen, displace(coefficients, self.design)))
