"""The wall's surfaces pass through the contours that the user drew."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.mesh import cell_centres, cell_edges, wall_nodes
from cardiacmotion.arrays import Array, dot, unit
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.constraints import MOST_CLICKS, ContourPoints
from cardiacmotion.registration.energies.along_normals import AlongNormals
from cardiacmotion.registration.energies.track_distance import TOLERANCE_MM

CUT_MM = 2.0
"""An outline's points this near the wall's rim lie on the cut at the valve, and on no surface."""


class ContourDistance:
    """E = weight * mean over frames of the mean over their points of rho(d), with `TrackDistance`'s rho.

    d is a point's distance from the moved surface, along its normal, so the wall may slide along a contour. Each
    iteration finds the nearest material points again.
    """

    def __init__(self, basis: WallBasis, contours: ContourPoints, weight: float) -> None:
        self._basis, self._contours, self._weight = basis, contours, weight
        self._nodes = wall_nodes(basis.wall)[[0, 2]]

    def linearise(self, coefficients: Array) -> AlongNormals:
        contours, drawn = self._contours, np.unique(self._contours.frames)
        rest, normals = np.zeros((2, len(contours.frames), 3))
        misses = np.zeros(len(rest))
        for frame, nodes in zip(drawn, WallMotion(self._basis, coefficients[drawn]).move(self._nodes), strict=True):
            for surface, moved in enumerate(nodes):
                own, centres = (
                    (contours.frames == frame) & (contours.surfaces == surface),
                    cell_centres(moved).reshape(-1, 3),
                )
                cells = KDTree(centres).query(contours.points_lps[own])[1]
                rest[own] = cell_centres(self._nodes[surface]).reshape(-1, 3)[cells]
                normals[own] = unit(np.cross(*cell_edges(moved))).reshape(-1, 3)[cells]
                misses[own] = dot(contours.points_lps[own] - centres[cells], normals[own])
        on_frame = contours.frames == np.arange(len(coefficients))[:, None]
        shares = on_frame / np.maximum(on_frame.sum(axis=1, keepdims=True), MOST_CLICKS) / len(coefficients)
        shifts = WallMotion(self._basis, coefficients).move(rest) - rest
        shares *= self._basis.wall.axes.to_heart(rest)[:, 2] < self._basis.wall.ellipsoid.base_mm - CUT_MM
        weights = self._weight * shares / np.hypot(1, misses / TOLERANCE_MM)
        return AlongNormals(
            self._basis(rest), np.broadcast_to(normals, shifts.shape), dot(shifts, normals) + misses, weights
        )
