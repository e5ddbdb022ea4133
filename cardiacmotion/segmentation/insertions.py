"""Whether the two insertions are named the right way round. A header can be mirrored, so only the chest can tell."""

import numpy as np

from cardiacmotion.anatomy.mesh import LEVELS
from cardiacmotion.anatomy.outline import WALL
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume

SECTOR_DEGREES, BEYOND_MM, LEVELS_READ = (40, 100), (15, 55), (0.3, 0.9)
"""What is read on either side: from the middle of the septum, from the epicardium, and from the apex to the base."""
DARKEST_PERCENTILE = 15
SWAPPED_BELOW = -0.12
"""In 44 real exams whose insertions were right, `inferior_brightness` was 0.18 at the least. Swapping negates it."""


def check_insertions(image: Volume, ventricle: Ventricle) -> None:
    if ventricle.axes.oriented and inferior_brightness(image, ventricle) < SWAPPED_BELOW:
        raise InputError(
            "the landmarks 'anterior insertion' and 'inferior insertion' seem swapped: the lung lies beyond the "
            "inferior one, and the liver beyond the anterior one"
        )


def inferior_brightness(image: Volume, ventricle: Ventricle) -> float:
    """(inferior - anterior) / their sum, of the darkest tissue there: the liver below, and lung or air in front."""
    axes, black = ventricle.axes, np.percentile(image.voxels, 1)
    radius = np.hypot(*axes.to_heart(ventricle.mesh.nodes_lps[2, 2 * LEVELS // 3])[:, :2].T).mean()
    radii, heights = radius + np.linspace(*BEYOND_MM, 12)[:, None], np.linspace(*LEVELS_READ, 8) * axes.length_mm
    darkest = []
    for side in (1, -1):
        angles = (axes.septum_rad or 0) / 2 + side * np.radians(np.linspace(*SECTOR_DEGREES, 12))[:, None, None]
        points = axes.to_lps(np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), -1))
        if (inside := image.grid.contains(points)).mean() < 0.6:
            return 0.0
        darkest.append(np.percentile(image.at(points[inside]), DARKEST_PERCENTILE) - black)
    muscle = np.median(image.at(ventricle.outline.points_lps(WALL))) - black
    return float((darkest[0] - darkest[1]) / (sum(darkest) + muscle / 4 + 1e-9))
