"""The insertions in 3D echo, which shows no lung or liver. The aorta leaves beside the anterior one."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.segmentation.cuts import Labelled
from cardiacmotion.segmentation.finding.septum import ANGLES, NONE, septum_ends
from cardiacmotion.segmentation.network import CAVITY, RIGHT_VENTRICLE, WALL

POOL, BESIDE, ROOT = ((0.5, 0.8), (0.0, 0.4)), ((0.55, 0.9), (1.05, 1.4)), ((1.0, 1.2), (0.5, 0.9))
"""Levels, and radii over the epicardium's: of the left ventricle's blood, the right's, and the aortic root."""
ROOT_DEGREES = (25, 60)
"""From the middle of the septum."""
PLAINLY_AORTA = 0.25
"""How much more like blood one side must be than the other, where 1 is the contrast between blood and tissue."""
RIGHT_WALL_DEGREES = 6.0
"""An insertion lies this far beyond the right ventricle's blood."""


def insertions_in_echo(image: Volume, cuts: list[Labelled], axes: Axes) -> Array:
    """(2, 3), the anterior first, or `NONE`. The `cuts` all pass through the long axis."""
    angles, rims_mm, right = np.array([_half(cut, axes, side) for cut in cuts for side in (1, -1)]).T
    seen, spokes = Volume(imaged(image.voxels[None]), image.grid), np.exp(1j * ANGLES)

    def around(levels: tuple[float, float], radii: tuple[float, float]) -> Array:
        """The mean grey at each of `ANGLES`, and NaN where that is out of the sector."""
        flat = spokes[:, None, None] * np.median(rims_mm) * np.linspace(*radii, 10)[:, None]
        points = np.stack(np.broadcast_arrays(flat.real, flat.imag, axes.length_mm * np.linspace(*levels, 16)), -1)
        weights = seen.at(points := axes.to_lps(points))
        sums, counts = (
            ndimage.gaussian_filter1d(part.mean(axis=(1, 2)), 1.5, mode="wrap")
            for part in (image.at(points) * weights, weights)
        )
        return sums / np.where(counts > 0.2, counts, np.nan)

    beside, blood = around(*BESIDE), around(*POOL).mean()
    tissue = np.median(np.nan_to_num(beside[np.cos(ANGLES - np.angle(right @ np.exp(1j * angles))) < 0], nan=np.inf))
    if not np.isfinite(contrast := blood - tissue) or not contrast:
        return NONE
    ends = septum_ends(np.nan_to_num((beside - tissue) / contrast).clip(0, 1), RIGHT_WALL_DEGREES)
    if ends is None or np.interp(ends.mean(), angles, right, period=2 * np.pi) < 0.5:  # a shadow, and no chamber
        return NONE
    root, window = around(*ROOT) / contrast, np.radians(np.linspace(*ROOT_DEGREES, 12))
    first, second = (np.interp(ends.mean() + sign * window, ANGLES, root, period=2 * np.pi).mean() for sign in (-1, 1))
    if not abs(first - second) > PLAINLY_AORTA:
        return NONE
    flat = np.exp(1j * ends) * np.interp(ends, angles, rims_mm, period=2 * np.pi)
    insertions = axes.to_lps(np.column_stack([flat.real, flat.imag, np.full(2, 0.55 * axes.length_mm)]))
    return insertions[:: 1 if first > second else -1]


def _half(cut: Labelled, axes: Axes, side: int) -> tuple[float, float, float]:
    """On one side of the axis: the angle, the epicardium's radius at mid level, and how likely a right ventricle is."""
    x, y, _ = axes.directions_lps @ cut.grid.steps_lps[2] * side
    radii = np.arange(0, axes.length_mm, cut.pixel_mm / 4)
    spoke = np.outer(radii, [x, y, 0]) / np.hypot(x, y)
    mid, high = (axes.to_lps(spoke + [0, 0, level * axes.length_mm]) for level in (0.55, 0.75))
    rim_mm = radii[np.cumsum(2 * cut.at(mid, CAVITY, WALL) - 1).argmax()]
    return float(np.arctan2(y, x)), float(rim_mm), float(cut.at(high, RIGHT_VENTRICLE).max())
