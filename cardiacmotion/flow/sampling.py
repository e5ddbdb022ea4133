"""The points on each frame's surface that become the network's nodes."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.mesh import between_cells
from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.imaging.scales import Scale
from cardiacmotion.registration.basis import WallMotion
from cardiacmotion.segmentation.propagate import Surface

INSET_MM = 2.5
CANDIDATES = 32


@dataclass(frozen=True, eq=False)
class MovingSurface:
    """A segmented surface, whose points are named by where they project on the ellipsoid at rest."""

    predicted: WallMotion
    nodes: Array
    """(frames, levels, angles, 7): the point, the normal and the confidence, on the mesh's cells."""
    inwards: float
    """The sign of the step along the normal that goes into the wall."""

    @classmethod
    def of(cls, predicted: WallMotion, centres_lps: Array, surface: Surface, inwards: float) -> "MovingSurface":
        points = predicted.move(centres_lps) + surface.offsets_mm[..., None] * surface.normals
        nodes = np.concatenate([points, surface.normals, surface.confidence[..., None]], axis=-1)
        return cls(predicted, nodes, inwards)

    def at(self, frame: int, projections: Array) -> tuple[Array, Array, Array]:
        """The points, normals and confidence above some projections."""
        wall = self.predicted.basis.wall
        values = between_cells(self.nodes[frame], wall, *wall.ellipsoid.coordinates(projections))
        return values[..., :3].astype(float), unit(values[..., 3:6]), values[..., 6]

    def inside_wall(self, frame: int, projections: Array) -> Array:
        """Points just under the surface, where the speckle is muscle's."""
        points, normals, _ = self.at(frame, projections)
        return points + self.inwards * INSET_MM * normals


def sample_nodes(surface: MovingSurface, speckle: Scale, count: int) -> Array:
    """(frames, count, 3): evenly spread projections, each moved to the brightest speckle near it.

    On the paper's fixed lattice a point has no true partner in the next frame, and matches lock to
    the lattice. A speckle's peak is the same piece of muscle for as long as it lasts.
    """
    ellipsoid = surface.predicted.basis.wall.ellipsoid
    projections, normals = ellipsoid.scatter(count)
    reach_mm = 0.7 * np.sqrt(ellipsoid.area_mm2 / count)
    random = np.random.default_rng(0)
    chosen = []
    for frame in range(len(speckle.frames)):
        steps = np.cross(normals, random.standard_normal((CANDIDATES, count, 3)))
        steps *= (reach_mm * np.sqrt(random.random((CANDIDATES, count))) / length(steps))[..., None]
        near = projections + steps
        near[..., 2] = ellipsoid.base_mm - np.abs(ellipsoid.base_mm - near[..., 2])
        brightest = speckle.sample(frame, surface.inside_wall(frame, near)).argmax(axis=0)
        chosen.append(near[brightest, np.arange(count)])
    return np.stack(chosen)
