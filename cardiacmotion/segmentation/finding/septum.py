"""The two insertions: where the right ventricle's touch ends, and which of those ends is in front."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.axes import OPPOSITE_DEGREES, axes_from_landmarks
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.segmentation.finding.column import Column
from cardiacmotion.segmentation.insertions import inferior_brightness
from cardiacmotion.segmentation.network import CAVITY, RIGHT_VENTRICLE, WALL

NONE = np.zeros((0, 3))
ANGLES = np.radians(np.arange(-180, 180, 3))
MID_LEVELS = (0.5, 0.62, 0.74)
TOUCHING_RADII = 0.25
"""How far beyond the epicardium the right ventricle is sought, in radii of the left."""
SEPTUM_DEGREES = (60.0, OPPOSITE_DEGREES - 10)
"""Narrower is no septum. A wider one is drawn in, so that two points still say which side it is on."""
PLAINLY_INFERIOR = 0.2
"""Of `inferior_brightness`. One of 44 real exams is under it."""


def septum_ends(touching: Array, margin_degrees: float = 0.0) -> Array | None:
    """The two angles between which the right ventricle lies, from its probability at each of `ANGLES`."""
    middle = np.angle(touching @ np.exp(1j * ANGLES))
    offsets = np.angle(np.exp(1j * (ANGLES - middle)))
    order = np.argsort(offsets)
    gains = np.cumsum(touching[order] - 0.5)
    start, end = offsets[order][
        [gains[: len(gains) // 2].argmin(), len(gains) // 2 + gains[len(gains) // 2 :].argmax()]
    ]
    if np.degrees(end - start) < SEPTUM_DEGREES[0]:
        return None
    width = np.radians(min(np.degrees(end - start) + 2 * margin_degrees, SEPTUM_DEGREES[1]))
    return middle + (start + end) / 2 + np.array([-0.5, 0.5]) * width


def insertions_in_column(image: Volume, column: Column, apex: Array, base: Array) -> Array:
    """(2, 3), the anterior first, or `NONE`. The lung lies in front, and the liver below."""
    cuts, radius_mm = column.cuts, column.radius_mm
    places = [np.rint(cuts.grid.to_index(apex + level * (base - apex))[0]) for level in MID_LEVELS]
    centres, radii = np.array([column.at(place) for place in places]), np.arange(0, 1.8, 0.02) * radius_mm
    spokes = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1) @ unit(cuts.grid.steps_lps[1:])
    points = centres[:, None, None] + spokes[:, None] * radii[:, None]
    rims = np.logical_and.accumulate(cuts.at(points, CAVITY, WALL) > 0.5, axis=-1).sum(axis=-1) * radii[1]
    beyond = (radii > rims[..., None]) & (radii < rims[..., None] + TOUCHING_RADII * radius_mm)
    touching = (cuts.at(points, RIGHT_VENTRICLE) * beyond).max(axis=-1).mean(axis=0)
    if (ends := septum_ends(touching)) is None:
        return NONE
    rim = ndimage.median_filter(rims[1], 5, mode="wrap")
    directions = np.stack([np.cos(ends), np.sin(ends)], axis=1) @ unit(cuts.grid.steps_lps[1:])
    insertions = centres[1] + np.interp(ends, ANGLES, rim, period=2 * np.pi)[:, None] * directions
    muscle_lps = cuts.grid.to_lps(np.argwhere(column.heart & (cuts.share(WALL) > 0.5)))
    lead = inferior_brightness(image, axes_from_landmarks(Landmarks(apex, base, *insertions)), radius_mm, muscle_lps)
    return NONE if abs(lead) < PLAINLY_INFERIOR else insertions[:: 1 if lead > 0 else -1]
