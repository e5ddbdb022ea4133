"""Keeps a motion invertible."""

import numpy as np
from scipy import ndimage

from cardiacmotion.motion.motion import Motion, quantise, volume_ratios
from cardiacmotion.parallel import threaded_map

LEAST_RATIO = 0.005


def unfold(motion: Motion) -> Motion:
    """Round the displacements, in place, and smooth them wherever det F is not positive.

    That happens where a cavity closes and its walls meet, and in the blood between them.
    """

    def mend(frame: int) -> None:
        shifts = motion.displacements[frame]
        shifts[:] = quantise(shifts)
        for attempt in range(400):
            folded = np.argwhere(volume_ratios(shifts, motion.grid) < LEAST_RATIO)
            if not len(folded):
                return
            reach = 1 + attempt // 8
            low = np.maximum(folded.min(axis=0) - reach - 1, 0)
            box = tuple(slice(*ends) for ends in zip(low, folded.max(axis=0) + reach + 3, strict=True))
            near = shifts[(slice(None), *box)]
            marked = np.zeros(near.shape[1:], bool)
            marked[tuple((folded - low).T)] = True
            marked = ndimage.maximum_filter(marked, 2 * reach + 2)
            near[:, marked] = quantise(ndimage.uniform_filter(near, (1, 3, 3, 3), mode="nearest")[:, marked])
        raise RuntimeError("the motion folds, and smoothing did not undo it")

    threaded_map(mend, range(len(motion)))
    return motion
