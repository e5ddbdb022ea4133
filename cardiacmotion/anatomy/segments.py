"""The American Heart Association's 17 segments."""

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.arrays import Array

_AROUND = ("anterior", "anteroseptal", "inferoseptal", "inferior", "inferolateral", "anterolateral")
NAMES = (
    *(f"basal {name}" for name in _AROUND),
    *(f"mid {name}" for name in _AROUND),
    *(f"apical {name}" for name in ("anterior", "septal", "inferior", "lateral")),
    "apex",
)
APEX = 17


def segments_at(axes: Axes, points_lps: Array) -> Array:
    """Segment numbers, 1 to 17. On axes that are not oriented, only the ring they imply is meaningful.

    The cavity's length is cut into thirds, and the apex is the wall beyond its tip. The septum is
    halved, and the free wall quartered.
    """
    x, y, z = np.moveaxis(axes.to_heart(points_lps), -1, 0)
    septum = axes.septum_rad or np.radians(120)
    # In the standard heart, degrees from mid-anterior: the insertions are at 30 and 150.
    degrees = np.interp(np.arctan2(y, x) % (2 * np.pi), [0, septum, 2 * np.pi], [30, 150, 390])
    sixth, quarter = ((degrees + 30) // 60 % 6).astype(int), ((degrees + 45) // 90 % 4).astype(int)
    level = z / axes.length_mm
    return np.select([level > 2 / 3, level > 1 / 3, level > 0], [1 + sixth, 7 + sixth, 13 + quarter], APEX)
