"""Where the images are read: on short lines across the wall. Both the fit and PolyLogDemons sample it here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.registration.basis import WallBasis

NODES = np.array([0, 0.5, 1])
"""Of a line, from the endocardium to the epicardium."""


def node_weights(depths: Array) -> Array:
    """(..., 3): what each of the `NODES` adds to the parabola through them, at some depths."""
    return np.stack(
        [(1 - depths) * (1 - 2 * depths), 4 * depths * (1 - depths), depths * (2 * depths - 1)], -1, dtype="f4"
    )


@dataclass(frozen=True, eq=False)
class WallLines:
    """Lines along the normals (lines, 3) at some points (lines, 3) of the wall's ellipsoid."""

    wall: Wall
    projections: Array
    normals: Array

    @classmethod
    def spread(cls, wall: Wall, count: int) -> "WallLines":
        """Evenly over the wall, less those where the outline has none."""
        projections, normals = wall.ellipsoid.scatter(count)
        return cls(wall, projections, normals)[wall.near_outline(wall.points_lps(projections, normals, np.array(0.5)))]

    @classmethod
    def in_view(cls, wall: Wall, grid: Grid, spacing_mm: float, basal_margin_mm: float) -> "WallLines":
        """Where a view shows the wall. Except in a stack, they go on past its base, over the mitral annulus."""
        if not grid.is_plane:
            lines = cls.spread(wall, round(wall.ellipsoid.area_mm2 / spacing_mm**2))
            arcs = wall.ellipsoid.meridian_mm + np.arange(
                spacing_mm / 2, basal_margin_mm * ~thick_axes(grid).any(), spacing_mm
            )
            angles = np.arange(0, 2 * np.pi, spacing_mm / wall.ellipsoid.short_mm)
            above = (part.reshape(-1, 3) for part in wall.ellipsoid.place(arcs[:, None], angles))
            return cls(wall, *map(np.concatenate, zip((lines.projections, lines.normals), above, strict=True)))
        lines = cls.in_plane(wall, grid, spacing_mm, basal_margin_mm)
        if not wall.outline.labels.grid.is_plane:  # the plane shows the tip and the base, where slices may not
            return lines
        return lines[
            wall.near_outline(wall.points_lps(lines.projections, lines.normals, np.array(0.5)), basal_margin_mm + 1)
        ]

    @classmethod
    def in_plane(cls, wall: Wall, grid: Grid, spacing_mm: float, basal_margin_mm: float) -> "WallLines":
        """Wherever a plane cuts the smooth wall, from the tip."""
        arcs = np.arange(spacing_mm / 2, wall.ellipsoid.meridian_mm + basal_margin_mm, spacing_mm)
        angles = np.linspace(0, 2 * np.pi, 25) + 0.01
        off_plane = grid.to_index(wall.points_lps(*wall.ellipsoid.place(arcs[:, None], angles), np.array(0.5)))[..., 0]
        ring, before = np.nonzero(np.diff(off_plane > 0))
        way = off_plane[ring, before] / (off_plane[ring, before] - off_plane[ring, before + 1])
        return cls(wall, *wall.ellipsoid.place(arcs[ring], angles[before] + way * (angles[1] - angles[0])))

    def __getitem__(self, chosen: Array) -> "WallLines":
        return WallLines(self.wall, self.projections[chosen], self.normals[chosen])

    @cached_property
    def heights_mm(self) -> tuple[Array, Array]:
        """The endocardium's height above the ellipsoid, and the wall's thickness, each (lines, 1)."""
        return self.wall.heights(self.projections[:, None])

    def points_lps(self, depths_mm: Array) -> Array:
        """(lines, samples, 3), at depths (lines, samples) outwards from the endocardium."""
        heights = (self.heights_mm[0] + depths_mm)[..., None]
        return self.wall.axes.to_lps(self.projections[:, None] + heights * self.normals[:, None])

    def nodes(self, basis: WallBasis) -> tuple[Array, Array]:
        """Their places (lines, nodes, 3), and the basis functions there (lines, nodes, functions)."""
        inner, thickness = self.heights_mm
        design = basis.above(self.projections[:, None], self.normals[:, None], inner + thickness * NODES)
        return self.points_lps(thickness * NODES), design

    def sample_depths_mm(self, count: int, inner_margin_mm: float, outer_margin_mm: float) -> Array:
        """(lines, count), from within the cavity to beyond the epicardium. Each line is staggered by chance."""
        stagger = np.random.default_rng(0).random((len(self.normals), 1))
        span = self.heights_mm[1] + inner_margin_mm + outer_margin_mm
        return span * (np.arange(count) + stagger) / count - inner_margin_mm

    @property
    def normals_lps(self) -> Array:
        """(lines, 1, 3)"""
        return self.normals[:, None] @ self.wall.axes.directions_lps
