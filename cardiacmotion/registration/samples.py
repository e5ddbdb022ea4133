"""A view's samples, which move with the wall."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.mesh import between_cells
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import sample_curves, sample_linear
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.imaging.slabs import sample_slabs
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallBasis, displace, gather
from cardiacmotion.registration.parameters import PyramidLevel
from cardiacmotion.registration.sampling import NODES, WallLines, node_weights
from cardiacmotion.registration.slants import Slants
from cardiacmotion.registration.sliding import Sliding
from cardiacmotion.registration.wedges import Wedges

SPACING_ACROSS = 0.8
"""Between the samples on a line, against that between the lines."""
HINGE_LEVEL = 0.92
"""The way from the apex to the base, above which a plane shows no trabeculae."""


class MovingSamples:
    """A line stays a parabola as it moves, so only three nodes on it go through the basis.

    `clarity`, on the mesh's cells, is 0 where the image does not show the wall. `depths` are `speckle_depths`.
    """

    def __init__(
        self,
        basis: WallBasis,
        images: ScaleSpace,
        level: PyramidLevel,
        clarity: Array | None = None,
        depths: Array | None = None,
    ) -> None:
        wall = basis.wall
        size = 1.0 if images.textured else wall.size  # speckle has a size of its own, but edges scale with the heart
        scale = images.at(size * level.blur_mm, size * level.background_mm, level.contrast_mm)
        spacing_mm, margins_mm = (
            wall.size * level.spacing_mm,
            size * np.array([level.inner_margin_mm, level.outer_margin_mm]),
        )
        lines = WallLines.in_view(wall, images.grid, spacing_mm, size * level.basal_margin_mm)
        lines = lines[KDTree(lines.projections, leafsize=2).indices]  # consecutive lines are neighbours
        self._slants = None
        if images.slice_shifts_lps is not None:
            scale = scale.acquired(images.grid.slice_axis)
            self._slants = Slants(basis, lines, scale.grid, images.slice_shifts_lps)
        thickness = lines.heights_mm[1]
        count = max(4, round((thickness.mean() + sum(margins_mm)) / (SPACING_ACROSS * spacing_mm)))
        depths_mm = lines.sample_depths_mm(count, *margins_mm)
        way = np.clip(depths_mm / thickness, 0, 1)
        places = wall.ellipsoid.coordinates(lines.projections)
        if depths is not None:
            way = between_cells(depths, wall, *places, way * (depths.shape[2] - 1))
        else:
            way += level.carried_on * (depths_mm / thickness - way)

        lining = scale.grid.is_plane & (way < 0.5) & (lines.projections[:, 2:] < HINGE_LEVEL * wall.axes.length_mm)
        self.clarity = np.where(lining, level.plane_endocardium, 1).astype(np.float32)
        if clarity is not None:
            self.clarity *= between_cells(clarity[..., None], wall, *places)
        self.scale, (self.nodes_lps, self.design) = scale, lines.nodes(basis)
        self.blend = node_weights(way)
        self._wedges = images.stitching and Wedges(images.stitching, self.nodes_lps, scale.grid, len(images))
        self._starts = scale.grid.to_index(lines.points_lps(depths_mm)).astype(np.float32)
        self._sliding = Sliding(scale.grid, lines.normals_lps, depths_mm - thickness)
        self._values = np.empty((len(scale.frames), *way.shape), np.float32)
        self._gradients = np.empty((*self._values.shape, 3), np.float32)

    def read(self, coefficients: Array) -> tuple[Array, Array]:
        """The image (frames, lines, samples) and its gradients by index (..., 3), valid until the next call."""
        by_index = self.scale.grid.lps_to_index.T @ coefficients
        nodes = displace(by_index, self.design).reshape(len(by_index), 3, -1, len(NODES))
        nodes = np.ascontiguousarray(self._wedges.shown(nodes)) if self._wedges else nodes

        def read_frame(t: int) -> None:
            arguments = self.scale.frames[t], self._starts, nodes[t], self.blend, self._values[t], self._gradients[t]
            if self._slants:
                sample_slabs(*arguments, self._slants.places, self._slants(by_index[t]))
            else:
                sample_curves(*arguments)
            self._sliding.free(self._gradients[t])

        threaded_map(read_frame, range(len(nodes)))
        return self._values, self._gradients

    def gather(self, by_node: Array) -> Array:
        """A derivative by the coefficients, from that by the nodes' indices (frames, 3, lines, nodes) in `read`."""
        by_node = self._wedges.adjoint(by_node) if self._wedges else by_node
        return self.scale.grid.lps_to_index @ gather(by_node, self.design)

    def read_on(self, frame: int, coefficients: Array) -> Array:
        """(motions, lines, samples): one frame under many motions."""
        shifts = displace(self.scale.grid.lps_to_index.T @ coefficients, self.design)
        nodes = np.moveaxis(shifts.reshape(len(shifts), 3, -1, len(NODES)), 1, -1)
        return sample_linear(self.scale.frames[frame], self._starts + self.blend @ nodes)

    def visibility(self, coefficients: Array) -> Array:
        """(frames, lines, samples): 0 outside the image or its sector, and where the wall is not clear."""
        hats = np.maximum(self.blend, 0)
        hats /= hats.sum(axis=-1, keepdims=True)
        shifts = displace(coefficients, self.design).swapaxes(1, 2).reshape(-1, *self.nodes_lps.shape)
        at_nodes = self.scale.visibility(self.nodes_lps + shifts).astype(np.float32)
        return np.ascontiguousarray((hats @ at_nodes.transpose(1, 2, 0)).transpose(2, 0, 1)) * self.clarity
