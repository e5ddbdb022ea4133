"""Short-axis planes through a ventricle, on which its first outline is drawn ray by ray."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.arrays import Array, perpendicular, unit
from cardiacmotion.imaging.grid import Grid, Volume, is_short_axis, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear

RAYS = 60
ANGLES = 2 * np.pi * np.arange(RAYS) / RAYS
FAN = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)
PLANES_IN_VOLUME = 22
FADE = 0.4
"""Of the slices' spacing, over which an end slice comes to count in full."""


@dataclass(frozen=True, eq=False)
class Planes:
    """From the apex to the base. They are the acquired slices where those are thick, so each keeps its own position."""

    origins_lps: Array
    """(planes, 3): where the long axis crosses each."""
    directions_lps: Array
    """(3, 3): two rows in the planes, the first towards the anterior insertion, then their normal towards the base."""
    levels: Array
    """(planes,): 0 at the cavity's tip, and 1 at the base."""
    acquired: bool

    @classmethod
    def through(cls, axes: Axes, grid: Grid, excluded: tuple[int, ...] = ()) -> "Planes":
        thick, (x, y, z) = thick_axes(grid), axes.directions_lps
        normal = unit(grid.lps_to_index[:, thick.argmax()])
        if not is_short_axis(grid, z):
            levels = (np.arange(PLANES_IN_VOLUME) + 0.5) / PLANES_IN_VOLUME
            return cls(axes.to_lps(np.outer(levels * axes.length_mm, [0, 0, 1])), axes.directions_lps, levels, False)
        tip, base = grid.to_index(axes.to_lps(np.outer([0, axes.length_mm], [0, 0, 1])))[:, thick.argmax()]
        levels = np.sort((np.delete(np.arange(grid.shape[thick.argmax()]), excluded) - tip) / (base - tip))
        levels, normal = levels[(levels > 0) & (levels < 1)], normal * np.sign(normal @ z)
        first = unit(perpendicular(x, normal))
        second = np.cross(normal, first) * np.sign(np.cross(normal, first) @ y)
        return cls(
            axes.to_lps(np.outer(levels * axes.length_mm, [0, 0, 1])), np.stack([first, second, normal]), levels, True
        )

    def choices(self) -> list[tuple[float, "Planes"]]:
        """With and without each end slice that the apex or the base has only just passed, and the weight of each.

        Blending their outlines keeps a slice from arriving all at once as a click moves.
        """
        if not self.acquired or len(self.levels) < 4:
            return [(1.0, self)]
        first, last = np.minimum(
            np.array([self.levels[0], 1 - self.levels[-1]]) / (FADE * np.diff(self.levels).min()), 1
        )
        return [
            (a * b, replace(self, origins_lps=self.origins_lps[start:stop], levels=self.levels[start:stop]))
            for (a, start), (b, stop) in product(((first, 0), (1 - first, 1)), ((last, None), (1 - last, -1)))
            if a * b > 0
        ]

    def to_lps(self, points: Array) -> Array:
        """From (planes, ..., 2) in mm."""
        return np.expand_dims(self.origins_lps, tuple(range(1, points.ndim - 1))) + points @ self.directions_lps[:2]

    def rays(self, centres: Array, radii: Array) -> Array:
        """(planes, rays, steps, 3), from centres (planes, 2) to radii that broadcast to (planes, rays, steps)."""
        return self.to_lps(centres[:, None, None] + radii[..., None] * FAN[:, None])

    def blurred(self, image: Volume, blur_mm: float, reach_mm: float) -> "Sampler":
        box = image.grid.box_around(self.origins_lps, reach_mm)
        sigmas = blur_mm / image.grid.spacing_mm * ~thick_axes(image.grid)
        return Sampler(
            ndimage.gaussian_filter(image.voxels[box].astype(np.float32), sigmas, mode="nearest"), image.grid.crop(box)
        )


@dataclass(frozen=True, eq=False)
class Sampler:
    voxels: Array
    grid: Grid

    def __call__(self, points_lps: Array) -> Array:
        return sample_linear(self.voxels, self.grid.to_index(points_lps))
