"""Finds the echoes that stand still while the heart moves through them."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.resampling import gaussian_kernels, separable

GRAIN_MM = 3.0
"""Only what is finer than this blur is taken. The rest of the frames' mean is the heart's own shape."""
FINEST_MM = 1.4
"""Its share is judged on what is finer than this, where a wall that hardly moves leaves less of an edge."""
WITHIN_MM = 4.0
"""Over which powers are averaged."""


@dataclass(frozen=True, eq=False)
class Clutter:
    """Both are (k, j, i)."""

    echoes: Array
    share: Array
    """Of the mean's fine texture, from 0 to 1."""


def find_clutter(frames: Array, visible: Array, grid: Grid) -> Clutter:
    """C = (1 - sqrt(P1 / P0)) * m, where m is the fine texture of the frames' mean, and P0 its local power.

    Speckle that moves and fades leaves about as much power in the mean as in the clip's first harmonic, P1. Taking
    the whole mean away would push the motion from zero, as clutter pulls it there. Taking C leaves the mean with P1.
    """
    count = len(frames)
    if count < FEWEST_FRAMES:
        return Clutter(*np.zeros((2, *grid.shape), np.float32))
    phases = 2 * np.pi * np.arange(count) / count
    sums = np.zeros((3, *grid.shape), np.float32)
    for phase, frame in zip(phases, frames, strict=True):
        for total, weight in zip(sums, (1, np.cos(phase), np.sin(phase)), strict=True):
            total += np.float32(weight / count) * frame

    def finer(images: Array, blur_mm: float) -> list[Array]:
        kernels = gaussian_kernels(grid, blur_mm)
        coverage = separable(visible, kernels) + 1e-6
        return [visible * (image - separable(visible * image, kernels) / coverage) for image in images]

    (mean, cosine, sine), near = finer(sums, FINEST_MM), gaussian_kernels(grid, WITHIN_MM)
    still, moving = separable(mean**2, near), separable(cosine**2 + sine**2, near)
    share = 1 - np.sqrt(np.minimum((moving + 1e-12) / (still + 1e-12), 1))
    return Clutter(share * finer(sums[:1], GRAIN_MM)[0], share)
