"""The wall as a lattice of material points, on which strain is measured and shown."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.apical import meridian_rad
from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.segments import APEX, segments_at
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_linear

LAYERS = ("endocardial", "mid-wall", "epicardial")
LEVELS, ANGLES = 36, 48


@dataclass(frozen=True, eq=False)
class WallMesh:
    """Nodes (3 layers, LEVELS + 1, ANGLES, 3) from the tip to the base; cells (LEVELS, ANGLES) lie between."""

    nodes_lps: Array
    segments: Array
    """Each cell's AHA segment."""
    drawn: Array
    """Whether the outline has wall at each cell."""

    @property
    def centres_lps(self) -> Array:
        """(3 layers, LEVELS, ANGLES, 3)"""
        return cell_centres(self.nodes_lps)

    @property
    def areas_mm2(self) -> Array:
        """Each cell's area at mid-wall."""
        return length(np.cross(*cell_edges(self.nodes_lps[1])))


def wall_nodes(wall: Wall) -> Array:
    arcs = np.linspace(0, wall.ellipsoid.meridian_mm, LEVELS + 1)[:, None]
    return wall.points_lps(*wall.ellipsoid.place(arcs, 2 * np.pi * np.arange(ANGLES) / ANGLES), np.array([0, 0.5, 1]))


def build_mesh(wall: Wall) -> WallMesh:
    nodes = wall_nodes(wall)
    middle = cell_centres(nodes[1])
    segments = segments_at(wall.axes, middle)
    segments[0] = APEX  # even where the fitted wall ends short of the cavity's tip
    grid = wall.outline.labels.grid
    if grid.is_plane:
        return WallMesh(
            nodes, segments, cells_in_view(wall.axes, grid) & wall.near_outline(grid.flattened(middle), 1.0)
        )
    return WallMesh(nodes, segments, wall.near_outline(middle, 3.0))


def cells_in_view(axes: Axes, grid: Grid) -> Array:
    """(ANGLES,): all for a volume or a stack, and for a plane, the cells on either side of its two meridians."""
    if not grid.is_plane:
        return np.ones(ANGLES, bool)
    step = 2 * np.pi / ANGLES
    return np.abs(np.sin((np.arange(ANGLES) + 0.5) * step - meridian_rad(axes, grid))) < step


def between_cells(values: Array, wall: Wall, arc: Array, angle: Array, channels: Array | None = None) -> Array:
    """Interpolate values on the cells (LEVELS, ANGLES, channels) at places on the ellipsoid; gives (..., channels).

    Those are all the channels, unless some are named, which may lie between others.
    """
    wrapped = np.concatenate([values, values[:, :1]], axis=1)
    level, around = arc / wall.ellipsoid.meridian_mm * LEVELS - 0.5, (angle / (2 * np.pi) * ANGLES - 0.5) % ANGLES
    if channels is None:
        at = np.stack(np.broadcast_arrays(np.float32(0), level, around), axis=-1, dtype=np.float32)
        return np.stack([sample_linear(plane[None], at) for plane in np.moveaxis(wrapped, 2, 0)], axis=-1)
    index = np.broadcast_arrays(level[..., None], around[..., None], channels)
    return sample_linear(wrapped, np.stack(index, axis=-1))


def cell_centres(nodes: Array) -> Array:
    between = (nodes[..., 1:, :, :] + nodes[..., :-1, :, :]) / 2
    return (between + np.roll(between, -1, axis=-2)) / 2


def cell_edges(nodes: Array) -> tuple[Array, Array]:
    """The vectors across each cell: around the axis, and towards the base."""
    around, along = np.roll(nodes, -1, axis=-2) - nodes, np.diff(nodes, axis=-3)
    return (around[..., 1:, :, :] + around[..., :-1, :, :]) / 2, (along + np.roll(along, -1, axis=-2)) / 2


def local_directions(nodes: Array) -> Array:
    """(..., LEVELS, ANGLES, 3, 3): unit radial, circumferential and longitudinal directions, as rows.

    Radial is the outward normal of the surface. Longitudinal follows its meridians towards the base.
    """
    around, along = cell_edges(nodes)
    longitudinal = unit(along)
    circumferential = unit(perpendicular(around, longitudinal))
    radial = np.cross(circumferential, longitudinal)
    centres = cell_centres(nodes)
    outward = np.sign((radial * (centres - centres.mean(axis=(-3, -2), keepdims=True))).sum())
    return np.stack([outward * radial, circumferential, longitudinal], axis=-2)


def smooth_along(values: Array, cells: float) -> Array:
    """Blur values (levels, angles, ...) over the cells."""
    return ndimage.gaussian_filter(values, cells, mode=("nearest", "wrap"), axes=(0, 1), truncate=3)
