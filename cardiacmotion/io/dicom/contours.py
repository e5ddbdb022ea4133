"""The pixels within a structure's contours on one slice."""

from itertools import pairwise

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError

WIDEST = 4096
"""In pixels."""
ON_CENTRE = 0.02
"""Of a pixel."""


def filled_contours(contours: list[Array], role: str) -> tuple[Array, Array]:
    """A mask, and the index of its first pixel, from polygons (n, 2) of rows and columns.

    A contour within another is a hole, which is what a keyhole and CLOSEDPLANAR_XOR come to as well.
    """
    from matplotlib.path import Path as Polygon

    points = np.concatenate(contours)
    if not np.abs(points).max() < 1e6 or np.ptp(points, axis=0).max() > WIDEST:
        raise InputError(f"{role} has a contour far larger than the image")
    corner = np.floor(points.min(axis=0)).astype(int)
    mask = np.zeros(np.ceil(points.max(axis=0)).astype(int) - corner + 1, bool)
    centres = np.argwhere(~mask) + corner
    for contour in {contour.tobytes(): contour for contour in contours if len(contour) > 2}.values():
        mask ^= Polygon(contour).contains_points(centres).reshape(mask.shape)
    if np.abs(points - np.rint(points)).max() < ON_CENTRE:
        for contour in contours:
            mask[tuple((_traced(np.rint(contour).astype(int)) - corner).T)] = True
    return mask, corner


def _traced(contour: Array) -> Array:
    """The pixels whose centres are on it. rt-utils, which TotalSegmentator uses, joins a mask's own edge pixels."""
    sides = pairwise([*contour, contour[0]])
    return np.rint(np.vstack([np.linspace(a, b, np.gcd(*(b - a)) + 1) for a, b in sides])).astype(int)
