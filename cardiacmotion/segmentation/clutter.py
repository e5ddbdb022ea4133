"""Finds where an echo shows still clutter instead of the wall."""

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.scales import Scale
from cardiacmotion.segmentation.level_set import smooth_along


def wall_clarity(speckle: Scale, mid_wall_lps: Array, border_confidence: Array) -> Array:
    """(levels, angles): 1 where the wall can be tracked, falling to 0 in clutter.

    Behind a rib the speckle stands still, and would be tracked as an infarct. A real infarct also
    stands still, but it keeps its border with the blood. `border_confidence` is (frames, levels, angles).
    """
    frames = len(speckle.frames)
    window = np.maximum(np.rint(5 / speckle.grid.spacing_mm).astype(int), 1) | 1
    still, total = (
        sample_linear(ndimage.uniform_filter(power, window), speckle.grid.to_index(mid_wall_lps))
        for power in (
            np.square(speckle.frames.mean(axis=0)),
            np.einsum("t...,t...->...", *[speckle.frames] * 2) / frames,
        )
    )
    share = (frames * still / (total + 1e-9) - 1) / (frames - 1)  # 0 for frames that have nothing in common
    borderless = 1 - border_confidence.mean(axis=0)
    clutter = np.clip((smooth_along(share, 1.0) - 0.3) / 0.3, 0, 1) * np.clip(2 * borderless - 0.3, 0, 1)
    return 1 - np.clip(1.5 * smooth_along(clutter, 1.0), 0, 1)
