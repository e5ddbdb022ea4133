"""Whether the two insertions are named the right way round. A header can be mirrored, so only the chest can tell."""

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.mesh import LEVELS
from cardiacmotion.anatomy.outline import WALL
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume

SECTOR_DEGREES, BEYOND_RADII, LEVELS_READ = (40, 100), (0.45, 1.6), (0.3, 0.9)
"""What is read on either side: from the middle of the septum, from the epicardium, and from the apex to the base."""
DARKEST_PERCENTILE = 15
MOST_VOXELS = 2_000_000
"""From which black is read."""
LUNG_BELOW = 0.6
"""From 0 for black to 1 for muscle. In 44 real exams the lung was 0.41 at the most."""
SWAPPED_BELOW = -0.12
"""Of `inferior_brightness`, which swapping negates."""


def check_insertions(image: Volume, ventricle: Ventricle) -> None:
    if not ventricle.axes.oriented:
        return
    axes, muscle_lps = ventricle.axes, ventricle.outline.points_lps(WALL)
    radius_mm = np.hypot(*axes.to_heart(ventricle.mesh.nodes_lps[2, 2 * LEVELS // 3])[:, :2].T).mean()
    if inferior_brightness(image, axes, radius_mm, muscle_lps) < SWAPPED_BELOW:
        raise InputError(
            "the landmarks 'anterior insertion' and 'inferior insertion' seem swapped: the lung lies beyond the "
            "inferior one, and the liver beyond the anterior one"
        )


def inferior_brightness(image: Volume, axes: Axes, radius_mm: float, muscle_lps: Array) -> float:
    """(inferior - anterior) / their sum, of the darkest tissue there: the liver below, and lung or air in front.

    It is 0 if a side is out of the image, or if neither is as dark as lung.
    """
    black = np.percentile(image.voxels.ravel()[:: 1 + image.voxels.size // MOST_VOXELS], 1)
    radii = radius_mm * (1 + np.linspace(*BEYOND_RADII, 12)[:, None])
    heights, darkest = np.linspace(*LEVELS_READ, 8) * axes.length_mm, []
    for side in (1, -1):
        angles = (axes.septum_rad or 0) / 2 + side * np.radians(np.linspace(*SECTOR_DEGREES, 12))[:, None, None]
        points = axes.to_lps(np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), -1))
        if (inside := image.grid.contains(points)).mean() < 0.6:
            return 0.0
        darkest.append(np.percentile(image.at(points[inside]), DARKEST_PERCENTILE) - black)
    inferior, anterior = np.array(darkest) / (np.median(image.at(muscle_lps)) - black + 1e-9)
    return float((inferior - anterior) / (inferior + anterior + 0.25)) if min(inferior, anterior) < LUNG_BELOW else 0.0
