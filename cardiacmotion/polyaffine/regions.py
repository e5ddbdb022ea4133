"""The 17 regions: their weights, in prolate spheroidal coordinates, and their local frames."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.mesh import cell_centres, cell_edges
from cardiacmotion.arrays import Array, dot, length, perpendicular, unit

REGIONS = 17
RINGS = (slice(0, 6), slice(6, 12), slice(12, 16), slice(16, 17))
RING_WIDTH_RAD = 0.22
CONCENTRATION = (4.5, 4.5, 2.7, 0.0)
"""Of each ring's von Mises weights: the Gaussian's counterpart for an angle."""


@dataclass(frozen=True, eq=False)
class Regions:
    """Where each affine transformation acts."""

    axes: Axes
    centres_lps: Array
    """(17, 3): the barycentres."""
    size_mm: float
    """The square root of the mid-wall's area over 4 pi: about 33 mm for an adult."""

    @classmethod
    def of(cls, axes: Axes, mid_wall_lps: Array, segments: Array) -> "Regions":
        """From the mid-wall's nodes (levels + 1, angles, 3), and the segment of each cell between them."""
        centres, areas = cell_centres(mid_wall_lps), length(np.cross(*cell_edges(mid_wall_lps)))
        inside = [segments == number for number in range(1, REGIONS + 1)]
        barycentres = [areas[cells] @ centres[cells] / areas[cells].sum() for cells in inside]
        return cls(axes, np.array(barycentres), float(np.sqrt(areas.sum() / (4 * np.pi))))

    def weights(self, points_lps: Array) -> Array:
        """(..., 17), the omega of Eq. 1. They sum to 1, and are smooth across the axis too."""
        points, centres = self.axes.to_heart(points_lps.reshape(-1, 3)), self.axes.to_heart(self.centres_lps)
        latitudes = np.array([[self._latitude(centres[ring]).mean()] for ring in RINGS])
        by_ring = softmax(-0.5 * np.square((self._latitude(points) - latitudes) / RING_WIDTH_RAD, dtype="f4"), axis=0)
        spokes = points[:, :2].T / np.sqrt(dot(points[:, :2], points[:, :2]) + (0.3 * self.size_mm) ** 2)
        rows = [
            share * softmax((concentration * unit(centres[ring, :2]) @ spokes).astype(np.float32), axis=0)
            for share, concentration, ring in zip(by_ring, CONCENTRATION, RINGS, strict=True)
        ]
        return np.concatenate(rows).T.reshape(*points_lps.shape[:-1], REGIONS)

    def design(self, points_lps: Array) -> Array:
        """(..., 68): each region's weight times the homogeneous offset from its barycentre, in units of `size_mm`."""
        here, centres = (
            np.divide(points - self.axes.apex_lps, self.size_mm, dtype="f4")
            for points in (points_lps, self.centres_lps)
        )
        rows = np.ones((*points_lps.shape[:-1], REGIONS, 4), np.float32)
        for axis in range(3):
            rows[..., axis] = here[..., axis, None] - centres[:, axis]
        return rows.reshape(*rows.shape[:-2], -1) * np.repeat(self.weights(points_lps), 4, axis=-1)

    @property
    def frames(self) -> Array:
        """(17, 3, 3): rows that point outwards, towards the next segment in number, and towards the base.

        They are the prolate coordinates' directions, made unit. The paper's Jacobian mixes units and is
        singular at the apex, where these are the heart's own axes instead.
        """
        centres = self.axes.to_heart(self.centres_lps)
        outwards = unit(unit(centres[:, None] - self._foci).sum(axis=1))
        outwards[-1] = 0, 0, -1
        around = np.cross([0, 0, 1], centres)
        around[-1] = 0, 1, 0
        around = unit(perpendicular(around, outwards))
        return np.stack([outwards, around, np.cross(outwards, around)], axis=1) @ self.axes.directions_lps

    @property
    def _foci(self) -> Array:
        return np.outer([0.15, 1.85], [0, 0, self.axes.length_mm])

    def _latitude(self, points: Array) -> Array:
        """The prolate angle, 0 at the apex and a right angle at the base. Softened, so that the focus is smooth."""
        near, far = (np.hypot(length(points - focus), 0.1 * self.size_mm) for focus in self._foci)
        return np.arccos((far - near) / length(self._foci[1] - self._foci[0]))
