"""Takes what a scanner burns into a 2D clip out of it: names, scales and the ECG."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.view import View

CHANGING, STILL, BRIGHT, WHITE = 0.02, 0.2, 0.6, 0.9
"""Shares of the range of greys. Speckle changes by more than the first, and compressed text by less than the second."""
STROKE_MM, LETTER_MM = 2.0, 4.0
"""Text and traces are thinner than the first. What is left of them is blurred over the second."""


def without_overlays(view: View, marks: Array | None = None) -> View:
    """Of a plane of echo, only the sector, with any text on it and any `marks` (rows, columns) smeared out."""
    frames, pixel_mm = view.voxels[:, 0], float(view.grid.spacing_mm[1:].mean())
    darkest, brightest = frames.min(axis=0).astype(np.float32), frames.max(axis=0).astype(np.float32)
    black, span, stroke = darkest.min(), brightest.max() - darkest.min(), round(STROKE_MM / pixel_mm) | 1
    change = (brightest - darkest) / (span + 1e-12)
    sector = _largest_patch(change > CHANGING if change.any() else darkest > black, stroke)
    text = (change < STILL) & (darkest - black > BRIGHT * span) & change.any()
    text &= darkest - ndimage.grey_opening(brightest, stroke) > STILL * span
    if len(frames) >= FEWEST_FRAMES:  # white on bright tissue shows only where the tissue has at some time been darker
        text |= (darkest - black > WHITE * span) & (darkest - ndimage.grey_opening(darkest, stroke) > STILL / 4 * span)
    hidden = sector & ndimage.maximum_filter(text if marks is None else text | marks, stroke)
    cleaned = np.where(sector, frames, frames.min())
    if hidden.any():
        known = (sector & ~hidden).astype(np.float32)
        coverage = ndimage.uniform_filter(known, window := round(3 * LETTER_MM / pixel_mm))[hidden] + 1e-6
        for frame in cleaned:
            frame[hidden] = ndimage.uniform_filter(frame * known, window)[hidden] / coverage
    return replace(view, voxels=cleaned[:, None])


def _largest_patch(mask: Array, stroke: int) -> Array:
    """Its convex hull, once lines thinner than a stroke are gone. Blood may be black, and so cut a sector in parts."""
    solid = ndimage.uniform_filter(mask.astype(np.float32), 2 * stroke + 1) > 0.6
    patches, count = ndimage.label(solid)
    if count == 0:
        return np.ones_like(mask)
    areas = np.bincount(patches.ravel())[1:]
    kept = mask & ndimage.maximum_filter(np.isin(patches, 1 + np.flatnonzero(areas > areas.max() / 5)), stroke)
    corners = np.argwhere(kept & ~ndimage.binary_erosion(kept))[:, ::-1]
    picture = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(picture).polygon(corners[ConvexHull(corners, qhull_options="QJ").vertices].ravel().tolist(), 1, 1)
    return np.asarray(picture)
