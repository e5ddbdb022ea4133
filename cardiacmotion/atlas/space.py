"""The common space, to which parameters travel through each region's barycentre and local frame (Eq. 7)."""

from functools import cache, cached_property

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.ellipsoid import Ellipsoid
from cardiacmotion.anatomy.mesh import ANGLES, LEVELS, WallMesh, cell_centres, local_directions
from cardiacmotion.anatomy.segments import segments_at
from cardiacmotion.arrays import Array
from cardiacmotion.polyaffine.regions import REGIONS, Regions
from cardiacmotion.polyaffine.transform import Polyaffine, VelocityField

SIZE = 12 * REGIONS


def to_common(polyaffine: Polyaffine) -> Array:
    """(frames, 204): each region's 3 x 4 matrix in its own frame, with translations in units of the heart's size."""
    regions = polyaffine.regions
    rows = regions.frames @ polyaffine.parameters
    local = np.concatenate([rows[..., :3] @ regions.frames.swapaxes(1, 2), rows[..., 3:] / regions.size_mm], axis=-1)
    return local.reshape(len(local), SIZE)


def from_common(parameters: Array, regions: Regions) -> Polyaffine:
    """The inverse of `to_common`, onto any heart's regions. Frame 0 is the reference."""
    rows = regions.frames.swapaxes(1, 2) @ parameters.reshape(-1, REGIONS, 3, 4)
    return Polyaffine(regions, np.concatenate([rows[..., :3] @ regions.frames, rows[..., 3:] * regions.size_mm], -1), 0)


class Template:
    """A plain adult ventricle. It is the same for every cohort, so no subject's shape enters a statistic."""

    def __init__(self) -> None:
        ellipsoid = Ellipsoid(base_mm=82, long_mm=82, short_mm=26)
        # The apex points down, with the anterior wall in front and the septum to the patient's right.
        x = np.array([-0.5, -np.sqrt(0.75), 0])
        self.axes = Axes(
            np.array([0, 0, -41.0]), np.stack([x, np.cross(x, [0, 0, 1]), [0, 0, 1]]), 82.0, np.radians(120)
        )
        arcs = np.linspace(0, ellipsoid.meridian_mm, LEVELS + 1)[:, None]
        projections, normals = ellipsoid.place(arcs, 2 * np.pi * np.arange(ANGLES) / ANGLES)
        nodes = self.axes.to_lps(projections + np.multiply.outer([0, 4, 8], normals))
        segments = segments_at(self.axes, cell_centres(nodes[1]))
        self.mesh = WallMesh(nodes, segments, np.ones(segments.shape, bool))
        self.regions = Regions.of(self.axes, nodes[1], segments)
        self._coefficients = from_common(np.eye(SIZE), self.regions).coefficients

    def to_mm(self, parameters: Array) -> Array:
        """Coordinates in which distance is the wall's root mean square difference in velocity, in mm."""
        return parameters @ self._metric[0]

    def from_mm(self, weighted: Array) -> Array:
        return weighted @ self._metric[1]

    def stretches(self, parameters: Array) -> Array:
        """(..., 17, 3): each segment's radial, circumferential and longitudinal log strain, to first order."""
        return (parameters @ self._operators[0]).reshape(*parameters.shape[:-1], REGIONS, 3)

    def travels(self, parameters: Array) -> Array:
        """(..., 17, 3): each segment's mean velocity along those directions, in units of the heart's size."""
        return (parameters @ self._operators[1]).reshape(*parameters.shape[:-1], REGIONS, 3)

    def apart_mm(self, first: Array, second: Array) -> float:
        """The mean distance between where two frames' parameters (204,) carry the wall."""
        points, weights = self.mesh.centres_lps[:, ::3, ::4], self.mesh.areas_mm2[::3, ::4]
        here, there = (
            self.field.move(np.tensordot(p, self._coefficients, 1), points.reshape(-1, 3)) for p in (first, second)
        )
        return float(np.average(np.linalg.norm(here - there, axis=1), weights=np.tile(weights.ravel(), 3)))

    @cached_property
    def field(self) -> VelocityField:
        return VelocityField(self.regions)

    @cached_property
    def _metric(self) -> tuple[Array, Array]:
        """The square root of the wall's Gram matrix, and its inverse. The symmetric root keeps the regions apart."""
        design = self.regions.design(self.mesh.centres_lps).astype(float)
        gram = np.einsum("dlai,la,dlaj->ij", design, self.mesh.areas_mm2, design, optimize=True) / (
            3 * self.mesh.areas_mm2.sum()
        )
        values, vectors = np.linalg.eigh(
            np.einsum("pic,ij,qjc->pq", self._coefficients, gram, self._coefficients, optimize=True)
        )
        roots = np.sqrt(np.maximum(values, 1e-6 * values[-1]))
        return ((vectors * roots) @ vectors.T).astype("f4"), ((vectors / roots) @ vectors.T).astype("f4")

    @cached_property
    def _operators(self) -> tuple[Array, Array]:
        mesh, design = self.mesh, self.regions.design
        points, directions = mesh.centres_lps[1][..., None, :], local_directions(mesh.nodes_lps[1])
        shares = (mesh.segments == np.arange(1, REGIONS + 1)[:, None, None]) * mesh.areas_mm2
        shares /= shares.sum(axis=(1, 2), keepdims=True)

        def averaged(rows: Array) -> Array:
            return np.einsum(
                "rla,ladi,ladc,pic->prd", shares, rows, directions, self._coefficients, optimize=True
            ).reshape(SIZE, -1)

        gradients = design(points + directions / 2) - design(points - directions / 2)
        return averaged(gradients), averaged(np.broadcast_to(design(points), gradients.shape)) / self.regions.size_mm


template = cache(Template)
