"""End-diastole, and whether what was found beats at all."""

from collections.abc import Callable

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.finding.found import Unsure

MOST_FRAMES = 24
"""That are looked at. Of more, the fullest of these is then compared with its neighbours."""
AS_FULL = 0.97
"""Of the largest area. A gated clip starts at end-diastole, so its first frame is taken if it comes this near."""
LEAST_EMPTYING = 0.04
"""Of the cavity's area. The weakest of 40 real hearts, with an EF of 13, loses 0.1."""


def end_diastole(frames: int, areas_of: Callable[[Array], Array]) -> int:
    """The frame with the largest cavity. `areas_of` gives the cavity's area on some frames."""
    if frames == 1:
        return 0
    stride = -(-frames // MOST_FRAMES)
    numbers = np.arange(0, frames, stride)
    areas = areas_of(numbers)
    if areas.min() > (1 - LEAST_EMPTYING) * areas.max():
        raise Unsure("what looks like one does not beat", progress=3)
    if areas[0] > AS_FULL * areas.max():
        return 0
    fullest = int(numbers[areas.argmax()])
    near = np.arange(max(fullest - stride + 1, 0), min(fullest + stride, frames))[:: -(-2 * stride // MOST_FRAMES)]
    return int(near[areas_of(near).argmax()]) if stride > 1 else fullest
