"""A ventricle's size against an adult's, known roughly before anything else is, and whatever the header's unit."""

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import numbered, ventricle_mask
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import Grid, Volume

ADULT_LENGTH_MM, ADULT_WIDTH_MM, ADULT_CAP_MM = 85.0, 66.0, 9.0
"""The cavity's length, the epicardium's width, and the wall beyond the cavity's tip."""
SPREAD_OF_LENGTH, SPREAD_OF_WIDTH = 0.244, 0.224
"""The standard deviations of a half ellipsoid's points. Unlike its volume, they hardly change if slices are skipped."""
STRAY = 3.0
"""In median distances from the middle: what lies farther is a stray stroke."""
MAGNIFIED_BELOW = 0.6
"""At end-systole, the smallest of 80 adults' ventricles has a size of 0.74, and the smallest cavity alone 0.63."""
SMALLEST = 0.025
"""A cavity 2 mm long. Anything smaller is taken for a header in metres."""
COARSEST_PIXEL_MM = 5.0
"""Once magnified. Coarser pixels show no heart, so the outline or the landmarks are in another unit than the image."""
MOST_VOXELS = 100
"""Along each axis of the labels that are measured."""


def magnification_for(size: float, image: Grid) -> float:
    """What brings a ventricle of this size to an adult's. It is 1 for any adult, and where the size is not credible."""
    pixel_mm = image.spacing_mm[int(image.is_plane) :].min()
    return 1 / size if max(SMALLEST, pixel_mm / COARSEST_PIXEL_MM) < size < MAGNIFIED_BELOW else 1.0


def size_of_landmarks(landmarks: Landmarks) -> float:
    axis = landmarks.base - landmarks.apex
    along = float(length(axis)) / ADULT_LENGTH_MM
    if not (along and len(landmarks.insertions)):
        return along
    radius_mm = length(perpendicular(landmarks.insertions - landmarks.apex, unit(axis))).mean()
    # A misplaced insertion is refused later, by name, and must not make an adult small.
    return float(np.sqrt(along * np.clip(2 * radius_mm / ADULT_WIDTH_MM, 0.7 * along, 2 * along)))


def ventricle_points(drawn: Volume) -> Array:
    """(n, 3): some voxels all through the cavity and the wall, or through all that is drawn if those cannot be told."""
    return _points_of(numbered(drawn))


def size_of_labels(drawn: Volume) -> float:
    """A cavity that has no wall is judged by its length, since its width halves in systole."""
    labels = numbered(drawn)
    spreads = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(_points_of(labels).T, bias=True))))
    length_mm, width_mm = spreads[2] / SPREAD_OF_LENGTH, spreads[1] / SPREAD_OF_WIDTH
    if labels.voxels.max() == 1:
        return float(length_mm / ADULT_LENGTH_MM)
    return float(np.sqrt(length_mm / (ADULT_LENGTH_MM + ADULT_CAP_MM) * width_mm / ADULT_WIDTH_MM))


def _points_of(labels: Volume) -> Array:
    some = labels.every(np.ceil(np.array(labels.grid.shape) / MOST_VOXELS).astype(int))
    some = some if some.voxels.any() else labels
    points = some.grid.to_lps(np.argwhere(ventricle_mask(some)))
    apart = length(points - np.median(points, axis=0))
    return points[apart <= STRAY * np.median(apart)]
