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

    What is given for each sample is (samples, lines), so that the long axis of each array is its last.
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
        seen = np.where(lining, level.plane_endocardium, 1)
        self.clarity = _by_sample(seen if clarity is None else seen * between_cells(clarity[..., None], wall, *places))
        self.scale, (self.nodes_lps, self.design) = scale, lines.nodes(basis)
        self.blend = _by_sample(node_weights(way))
        self._hats = np.maximum(self.blend, 0) / np.maximum(self.blend, 0).sum(axis=0)
        self._wedges = images.stitching and Wedges(images.stitching, self.nodes_lps, scale.grid, len(images))
        self._starts = _by_sample(scale.grid.to_index(lines.points_lps(depths_mm)))
        self._at_rest = _by_sample(scale.grid.to_index(self.nodes_lps))
        self._sliding = Sliding(scale.grid, lines.normals_lps, depths_mm - thickness)
        self._found = np.empty((len(scale.frames), 4, *self.clarity.shape), np.float32)
        self._read_at: Array | None = None

    def read(self, coefficients: Array) -> Array:
        """(frames, 4, samples, lines): the image and its gradients by index, valid until the next call."""
        if coefficients is self._read_at:
            return self._found
        by_index = self.scale.grid.lps_to_index.T @ coefficients
        nodes = displace(by_index, self.design).reshape(len(by_index), 3, -1, len(NODES))
        nodes = self._wedges.shown(nodes) if self._wedges else nodes
        slants = self._slants(by_index) if self._slants else np.zeros(0)

        def read_frame(t: int) -> None:
            arguments = self.scale.frames[t], self._starts, _by_node(nodes[t]), self.blend, self._found[t]
            if self._slants:
                sample_slabs(*arguments, self._slants.places, _by_node(slants[t]))
            else:
                sample_curves(*arguments)
            self._sliding.free(self._found[t, 1:])

        threaded_map(read_frame, range(len(nodes)))
        self._read_at = coefficients
        return self._found

    def gather(self, by_node: Array) -> Array:
        """A derivative by the coefficients, from that by the nodes' indices (frames, 3, nodes, lines) in `read`."""
        by_node = by_node.swapaxes(2, 3)
        by_node = self._wedges.adjoint(by_node) if self._wedges else by_node
        return self.scale.grid.lps_to_index @ gather(by_node, self.design)

    def read_on(self, frame: int, coefficients: Array) -> Array:
        """(motions, samples, lines): one frame under many motions."""
        index = np.einsum("tanl,nsl->atsl", self._shifts(coefficients), self.blend) + self._starts[:, None]
        return sample_linear(self.scale.frames[frame], np.moveaxis(index, 0, -1))

    def visibility(self, coefficients: Array) -> Array:
        """(frames, samples, lines): 0 outside the image or its sector, and where the wall is not clear."""
        at_nodes = self.scale.visibility_at(np.moveaxis(self._at_rest + self._shifts(coefficients), 1, -1))
        return np.einsum("tnl,nsl->tsl", at_nodes, self._hats) * self.clarity

    def _shifts(self, coefficients: Array) -> Array:
        """(frames, 3 axes, nodes, lines), by index."""
        shifts = displace(self.scale.grid.lps_to_index.T @ coefficients, self.design)
        return _by_node(shifts.reshape(len(shifts), 3, -1, len(NODES)))


def _by_sample(values: Array) -> Array:
    return np.ascontiguousarray(values.T, np.float32)


def _by_node(values: Array) -> Array:
    """(..., nodes, lines) from (..., lines, nodes)."""
    return np.ascontiguousarray(values.swapaxes(-1, -2), np.float32)
