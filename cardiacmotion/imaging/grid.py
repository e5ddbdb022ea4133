"""Where an array's voxels lie in the patient."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.errors import InputError

RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])
USUAL_APEX_LPS = unit(np.array([0.65, -0.55, -0.5]))
"""From the base to the apex, in a usual chest."""
ROW = 512
THICK_SLICE_MM = 3.0
SPACING_RANGE_MM = (0.005, 30.0)
Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class Grid:
    """A voxel lattice. Indices are in array order, (k, j, i), everywhere in the engine.

    >>> grid = Grid((2, 3, 4), np.diag([8.0, 1.0, 1.0]), np.zeros(3))
    >>> grid.to_lps(np.array([1, 2, 3])).tolist()
    [8.0, 2.0, 3.0]
    """

    shape: tuple[int, ...]
    steps_lps: Array
    """(3, 3): row n is the step from one voxel to the next along array axis n."""
    origin_lps: Array
    """(3,): the centre of the first voxel."""

    @property
    def spacing_mm(self) -> Array:
        return length(self.steps_lps)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.steps_lps))) / 1000

    @property
    def slice_axis(self) -> int:
        """The axis along which slices follow one another."""
        return 0 if self.is_plane else int(self.spacing_mm.argmax())

    @property
    def slice_normal(self) -> Array:
        """A unit vector, towards the later slices."""
        return unit(self.lps_to_index[:, self.slice_axis])

    @property
    def is_plane(self) -> bool:
        """A plane has one voxel along its first axis, whose step is its unit normal."""
        return self.shape[0] == 1

    def flattened(self, points_lps: Array) -> Array:
        """The points, projected on the grid if that is a plane."""
        return points_lps - self.to_index(points_lps)[..., :1] * self.steps_lps[0] if self.is_plane else points_lps

    @cached_property
    def lps_to_index(self) -> Array:
        """(3, 3): multiplies offsets from the origin, on their right."""
        return np.linalg.inv(self.steps_lps)

    def to_lps(self, indices: Array) -> Array:
        return _plus(np.reshape(indices, (-1, 3)) @ self.steps_lps, self.origin_lps).reshape(np.shape(indices))

    def to_index(self, points_lps: Array) -> Array:
        offsets = _plus(np.array(points_lps, float, order="C").reshape(-1, 3), -self.origin_lps)
        return (offsets @ self.lps_to_index).reshape(np.shape(points_lps))  # one product, and not a stack

    def points_lps(self) -> Array:
        """(*shape, 3): every voxel's centre."""
        return self.to_lps(np.moveaxis(np.indices(self.shape, dtype=float), 0, -1))

    def corners_lps(self) -> Array:
        """(8, 3): the centres of the corner voxels."""
        return self.to_lps(np.array(list(product(*((0, n - 1) for n in self.shape)))))

    def contains(self, points_lps: Array) -> Array:
        k, j, i = (
            (at >= -0.5) & (at <= size - 0.5) for at, size in zip(self._by_axis(points_lps), self.shape, strict=True)
        )
        return k & j & i

    def _by_axis(self, points_lps: Array) -> Array:
        return np.moveaxis(self.to_index(points_lps), -1, 0)

    def beyond_mm(self, points_lps: Array) -> Array:
        """How far outside the grid each point lies."""
        index = self.to_index(points_lps)
        return length((index - np.clip(index, -0.5, np.array(self.shape) - 0.5)) @ self.steps_lps)

    def matches(self, other: "Grid") -> bool:
        """Whether both have the same voxels, up to the rounding of a file's header."""
        apart = length(self.corners_lps() - other.corners_lps()).max()
        return self.shape == other.shape and bool(apart < 0.05 * self.spacing_mm.min())

    def box_around(self, points_lps: Array, margin_mm: float = 0.0) -> Box:
        """The slices that hold the points and a margin, as far as the grid reaches."""
        least, most = np.transpose([(at.min(), at.max()) for at in self._by_axis(points_lps)])
        margin = margin_mm / self.spacing_mm
        low = np.clip(np.floor(least - margin + 1e-4), 0, self.shape).astype(int)
        high = np.clip(np.ceil(most + margin - 1e-4) + 1, 0, self.shape).astype(int)
        return tuple(slice(a, b) for a, b in zip(low.tolist(), high.tolist(), strict=True))

    def crop(self, box: Box) -> "Grid":
        start = np.array([part.start for part in box])
        return Grid(tuple(part.stop - part.start for part in box), self.steps_lps, self.to_lps(start))

    def scaled(self, factor: float) -> "Grid":
        """With every length times `factor`, but for a plane's unit normal."""
        factors = np.array([1.0 if self.is_plane else factor, factor, factor])
        return Grid(self.shape, self.steps_lps * factors[:, None], self.origin_lps * factor)

    def padded(self, margin: Array) -> "Grid":
        """With some more voxels (3,) at both ends of each axis."""
        return Grid(tuple((self.shape + 2 * margin).tolist()), self.steps_lps, self.to_lps(-margin))

    def voxels_at(self, points_lps: Array) -> Array:
        """True in each voxel that holds one of the points."""
        index = np.rint(self.to_index(points_lps[self.contains(points_lps)])).astype(int)
        mask = np.zeros(self.shape, bool)
        mask[tuple(np.minimum(index, np.array(self.shape) - 1).T)] = True
        return mask

    def nearest(self, voxels: Array, points_lps: Array) -> Array:
        """The value of the voxel that holds each point, and zero outside the grid."""
        index = np.clip(np.rint(self.to_index(points_lps)).astype(int), 0, np.array(self.shape) - 1)
        return voxels[index[..., 0], index[..., 1], index[..., 2]] * self.contains(points_lps)


def _plus(points: Array, shift: Array) -> Array:
    """In place, for points (n, 3). numpy would start its inner loop anew for each one's three numbers."""
    points = points.astype(float, copy=False)
    whole = len(points) // ROW * ROW
    if whole:
        rows = points[:whole].reshape(-1, 3 * ROW)
        rows += np.tile(shift, ROW)
    points[whole:] += shift
    return points


@dataclass(frozen=True, eq=False)
class Volume:
    """One 3D image."""

    voxels: Array
    grid: Grid
    names: dict[int, str] = field(default_factory=dict)
    """Of the labels, where it holds labels that have names."""
    drawn_from: str | None = field(default=None, kw_only=True)
    """Of an outline that we drew: a note of what from, which its file or its node keeps."""

    def at(self, points_lps: Array) -> Array:
        return self.grid.nearest(self.voxels, points_lps)

    def nonzero_lps(self) -> Array:
        """(n, 3): the centres of the voxels that are not zero."""
        return self.grid.to_lps(np.argwhere(self.voxels))

    def crop(self, box: Box) -> "Volume":
        return Volume(self.voxels[box], self.grid.crop(box))

    def scaled(self, factor: float) -> "Volume":
        return Volume(self.voxels, self.grid.scaled(factor), self.names)

    def every(self, strides: Array) -> "Volume":
        """Every nth voxel along each axis (3,), about the middle."""
        start = (np.array(self.grid.shape) - 1) % strides // 2
        voxels = self.voxels[tuple(slice(first, None, step) for first, step in zip(start, strides, strict=True))]
        grid = Grid(voxels.shape, self.grid.steps_lps * strides[:, None], self.grid.to_lps(start))
        return Volume(voxels, grid, self.names)


def check_geometry(grid: Grid, role: str) -> None:
    spacing, (least, most) = grid.spacing_mm, SPACING_RANGE_MM
    if not (
        0 not in grid.shape and np.abs(grid.origin_lps).max() < 1e5 and abs(np.linalg.det(unit(grid.steps_lps))) > 0.5
    ):
        raise InputError(f"{role} has a damaged header: its size, position or directions are impossible")
    if not least <= spacing.min() <= spacing.max() <= most:
        sizes = " x ".join(f"{size:.3g}" for size in spacing[::-1])
        timed = least <= spacing[1:].min() <= spacing[1:].max() <= most
        advice = "check the units in its header" + ", or give --view if its third axis is time" * bool(timed)
        raise InputError(f"{role} has voxels of {sizes} mm, outside {least:g} to {most:g}; {advice}")


def sparse_axes(grid: Grid) -> Array:
    """(3,): true for an axis whose spacing is far wider than the others', at any size of heart."""
    return grid.spacing_mm > 1.5 * np.median(grid.spacing_mm)


def thick_axes(grid: Grid) -> Array:
    """(3,): true for the axis along which a stack of slices was acquired, if there is one. It is an adult's size."""
    return sparse_axes(grid) & (grid.spacing_mm > THICK_SLICE_MM)


def is_short_axis(grid: Grid, axis_lps: Array) -> bool:
    """Whether it is a stack whose slices lie across a heart's long axis."""
    return bool(not grid.is_plane and thick_axes(grid).any() and abs(grid.slice_normal @ unit(axis_lps)) >= 0.8)
