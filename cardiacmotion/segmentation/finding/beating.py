"""End-diastole, and whether what was found beats at all."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.finding.found import Unsure
from cardiacmotion.segmentation.network import CAVITY, Network, label_planes

MOST_FRAMES = 24
"""That are looked at. Of more, the fullest of these is then compared with its neighbours."""
AS_FULL = 0.97
"""Of the largest area. A gated clip starts at end-diastole, so its first frame is taken if it comes this near."""
LEAST_EMPTYING = 0.02
"""Of the cavity's area."""
LEAST_CHANGE = 0.15
"""Of `_change`. It was 0.23 at the least in 80 real hearts, and 0.1 in a still image with noise."""


def end_diastole(network: Network, frames: int, cuts_of: Callable[[int], Array], mirrored: tuple[int, ...] = ()) -> int:
    """The frame with the largest cavity, in the cuts (n, rows, columns) that `cuts_of` gives of a frame."""

    def labelled(numbers: range) -> tuple[Array, Array, Array]:
        images = np.stack([cuts_of(number) for number in numbers])
        cavity = label_planes(network, np.concatenate(images), mirrored)[..., CAVITY].reshape(images.shape)
        return images, cavity, cavity.sum(axis=(1, 2, 3))

    if frames == 1:
        return 0
    stride = -(-frames // MOST_FRAMES)
    images, cavity, areas = labelled(range(0, frames, stride))
    full, empty = int(areas.argmax()), int(areas.argmin())
    if areas[empty] > (1 - LEAST_EMPTYING) * areas[full] or _change(images[[full, empty]], cavity[full]) < LEAST_CHANGE:
        raise Unsure("what looks like one does not beat", progress=3)
    if areas[0] > AS_FULL * areas[full]:
        return 0
    near = range(max((full - 1) * stride + 1, 0), min((full + 1) * stride, frames), -(-2 * stride // MOST_FRAMES))
    return near[labelled(near)[2].argmax()] if stride > 1 else full


def _change(pair: Array, cavity: Array) -> float:
    """Between two frames, in and about the cavity, against the contrast there. A blur leaves motion and takes noise."""
    near = ndimage.maximum_filter(cavity > cavity.max() / 2, (1, 7, 7))
    first, second = ndimage.gaussian_filter(pair, (0, 0, 1.5, 1.5))[:, near]
    return float(np.std(first - second) / (first.std() + 1e-30))
