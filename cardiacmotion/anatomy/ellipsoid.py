"""Coordinates that follow the wall: a point's orthogonal projection on a half ellipsoid, and its height above that."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array, unit

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ETA = np.linspace(0, np.pi / 2, 257)


@dataclass(frozen=True)
class Ellipsoid:
    """A prolate half ellipsoid in heart coordinates, continued as a cylinder past the base.

    A point on it has the coordinates `arc`, its distance from the tip along a meridian, and `angle`
    around the axis. The normals are straight, never cross off the axis, and lie flat in the base plane.
    """

    base_mm: float
    long_mm: float
    short_mm: float

    @property
    def meridian_mm(self) -> float:
        return float(self._arcs()[-1])

    @property
    def area_mm2(self) -> float:
        return float(self._areas()[-1])

    def place(self, arc: Array, angle: Array) -> tuple[Array, Array]:
        """Projections (..., 3) and their outward normals (..., 3)."""
        arc, angle = np.broadcast_arrays(arc, angle)
        return self._place(np.interp(arc, self._arcs(), _ETA), angle, np.maximum(arc - self.meridian_mm, 0))

    def project(self, points: Array) -> tuple[Array, Array, Array]:
        """For points in heart coordinates: their projections, the normals there, and their heights above them."""
        radius, below = np.hypot(points[..., 0], points[..., 1]), self.base_mm - points[..., 2]
        a, b = self.long_mm, self.short_mm
        eta, step = np.full(radius.shape, np.pi / 4, np.float32), np.float32(np.pi / 8)
        along, across, gap = (np.asarray(part, np.float32) for part in (a * below, b * radius, a * a - b * b))
        for _ in range(17):  # bisect for the normal that passes through the point
            sin, cos = np.sin(eta), np.cos(eta)
            eta += np.where((along - gap * cos) * sin < across * cos, step, -step)
            step /= 2
        projections, normals = self._place(
            eta.astype(float), np.arctan2(points[..., 1], points[..., 0]), np.maximum(-below, 0)
        )
        return projections, normals, ((points - projections) * normals).sum(axis=-1)

    def spiral(self, count: int) -> tuple[Array, Array]:
        """Arcs and angles that cover the ellipsoid evenly, on a Fibonacci spiral."""
        order = np.arange(count)
        return np.interp((order + 0.5) / count * self.area_mm2, self._areas(), self._arcs()), GOLDEN_ANGLE * order

    def scatter(self, count: int) -> tuple[Array, Array]:
        """Projections and normals spread evenly."""
        return self.place(*self.spiral(count))

    def coordinates(self, projections: Array) -> tuple[Array, Array]:
        """The arcs and angles of projections between the tip and the rim."""
        eta = np.arctan2(
            np.hypot(projections[..., 0], projections[..., 1]) / self.short_mm,
            (self.base_mm - projections[..., 2]) / self.long_mm,
        )
        return np.interp(eta, _ETA, self._arcs()), np.arctan2(projections[..., 1], projections[..., 0])

    def rings(self, spacing_mm: float) -> Array:
        """(n, 3): projections about `spacing_mm` apart, from the tip to the rim, with sixfold symmetry."""
        projections: list[Array] = []
        for arc in np.linspace(0, self.meridian_mm, round(self.meridian_mm / spacing_mm) + 1):
            radius = self.place(arc, np.zeros(1))[0][0, 0]
            count = max(1, 6 * int(np.ceil(radius / spacing_mm - 0.3)))
            projections.append(self.place(arc, 2 * np.pi * (np.arange(count) + len(projections) % 2 / 2) / count)[0])
        return np.concatenate(projections)

    def _place(self, eta: Array, angle: Array, beyond: Array) -> tuple[Array, Array]:
        x, y, down = np.sin(eta) * np.cos(angle), np.sin(eta) * np.sin(angle), np.cos(eta)
        projections = np.stack([self.short_mm * x, self.short_mm * y, self.base_mm - self.long_mm * down + beyond], -1)
        return projections, unit(np.stack([self.long_mm * x, self.long_mm * y, -self.short_mm * down], -1))

    def _arcs(self) -> Array:
        steps = np.hypot(np.diff(self.short_mm * np.sin(_ETA)), np.diff(self.long_mm * np.cos(_ETA)))
        return np.concatenate([[0], steps.cumsum()])

    def _areas(self) -> Array:
        girth = 2 * np.pi * self.short_mm * np.sin((_ETA[1:] + _ETA[:-1]) / 2)
        return np.concatenate([[0], (girth * np.diff(self._arcs())).cumsum()])
