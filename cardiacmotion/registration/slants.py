"""How the wall's layers run through a stack's slices as it moves."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.registration.basis import WallBasis, displace
from cardiacmotion.registration.sampling import WallLines

STEEPEST = 1.5
"""In mm within a slice for each mm through it. A flatter wall, as at the tip, is read straight through."""


class Slants:
    """At the nodes of some lines, for a grid with its slices along the first axis."""

    def __init__(self, basis: WallBasis, lines: WallLines, grid: Grid, shifts_lps: dict[int, Array]) -> None:
        """`shifts_lps` are what would bring each slice that is to be read into line, by its number."""
        wall, (arcs, angles) = basis.wall, basis.wall.ellipsoid.coordinates(lines.projections)
        (below, low), (above, high) = (
            WallLines(wall, *wall.ellipsoid.place(np.maximum(arcs + step_mm, 0), angles)).nodes(basis)
            for step_mm in (-1.5, 1.5)
        )
        self._at_rest = np.moveaxis((above - below) @ grid.lps_to_index, -1, 0).astype(np.float32)
        self._design, self._spacing = high - low, grid.spacing_mm.astype(np.float32)[:, None, None]
        self.places = np.array([[*(shift @ grid.lps_to_index + [k, 0, 0]), k] for k, shift in shifts_lps.items()], "f4")
        """(slices, 4): the indices at which each one's first voxel lies, and its number."""

    def __call__(self, by_index: Array) -> Array:
        """(frames, 2 axes, lines, nodes) in voxels for each slice, from coefficients in voxels."""
        meridians = self._at_rest + displace(by_index, self._design).reshape(-1, *self._at_rest.shape)
        squares, through = np.square(meridians * self._spacing), meridians[:, :1]
        flatness = (squares[:, 1:2] + squares[:, 2:]) / (STEEPEST**2 * squares[:, :1] + 1e-9)
        return meridians[:, 1:] * (through / (np.square(through) + 1e-9) / np.sqrt(1 + np.square(flatness)))
