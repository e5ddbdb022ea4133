"""Where an ultrasound image has data."""

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array


def imaged(frames: Array) -> Array:
    """1 where there is image, and 0 in the constant fill around an ultrasound sector."""
    brightest = frames.max(axis=0)
    regions, _ = ndimage.label(brightest == frames.min())
    rim = np.concatenate([regions.take([0, -1], axis).ravel() for axis in range(3) if regions.shape[axis] > 1])
    fill = np.bincount(rim, minlength=regions.max() + 1) > 20
    fill[0] = False
    return (~fill[regions]).astype(np.float32)
