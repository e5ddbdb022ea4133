"""Finds where an echo shows still clutter instead of the wall."""

import numpy as np

from cardiacmotion.anatomy.mesh import smooth_along
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.scales import ScaleSpace

ONLY_CLUTTER = (0.55, 0.75)
"""Its shares at which a wall with no border begins to be hidden, and is lost."""


def wall_clarity(images: ScaleSpace, mid_wall_lps: Array, border_confidence: Array) -> Array:
    """(levels, angles): 1 where the wall can be tracked, falling to 0 where there is only clutter.

    Behind a rib the speckle stands still, and would be tracked as an infarct. A real infarct also
    stands still, but it keeps its border with the blood. `border_confidence` is (frames, levels, angles).
    """
    if images.clutter is None:
        return np.ones(border_confidence.shape[1:])
    share = smooth_along(sample_linear(images.clutter.share, images.grid.to_index(mid_wall_lps)), 1.0)
    borderless = 1 - border_confidence.mean(axis=0)
    hidden = np.interp(share, ONLY_CLUTTER, [0, 1]) * np.clip(2 * borderless - 0.3, 0, 1)
    return 1 - np.clip(1.5 * smooth_along(hidden, 1.0), 0, 1)
