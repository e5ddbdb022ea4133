"""The cavity's two ends in a cut along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.segmentation.network import CAVITY, WALL

TIP_PIXELS = 1.0
"""The tip is the mean of the farthest pixels, whose weights fall by e over this distance."""
FEWEST_PIXELS = 60
BASAL_LEVELS = (0.8, 0.93)
"""Between which the cavity's middle shows where the valve's is."""


@dataclass(frozen=True, eq=False)
class Section:
    apex_lps: Array
    base_lps: Array
    sureness: float
    """The overlap that the cavity can expect with the truth: sum(p^2) / sum(p), over the whole cut."""
    walled: float
    """The share of its border, below the basal levels, that has a wall."""

    @classmethod
    def of(cls, chances: Array, grid: Grid) -> Self | None:
        """From the probabilities (rows, columns, classes) on one cut's grid. The apex is at the top."""
        cavity = chances[..., CAVITY]
        pieces = ndimage.label(ndimage.gaussian_filter(cavity, 1) > 0.5)[0]
        areas = np.bincount(pieces.ravel(), minlength=2)[1:]
        if areas.max() < FEWEST_PIXELS:
            return None
        mask = ndimage.binary_fill_holes(pieces == 1 + areas.argmax())
        pixels, around = np.argwhere(mask), ndimage.binary_dilation(mask, iterations=2) & ~mask
        up = np.array([1.0, 0])
        for _ in range(4):
            heights = pixels @ up
            apex = np.average(pixels, 0, np.exp((heights.min() - heights) / TIP_PIXELS))
            levels = (heights - heights.min()) / np.ptp(heights)
            up = unit(pixels[(levels > BASAL_LEVELS[0]) & (levels < BASAL_LEVELS[1])].mean(axis=0) - apex)
        # The cavity ends where it does on average, over the middle half of its width.
        steps, half = np.arange(-4, 1.3 * np.ptp(heights), 0.25), len(pixels) / np.ptp(heights) / 4
        lines = apex + steps[:, None, None] * up + np.linspace(-half, half, 7)[:, None] * [-up[1], up[0]]
        inside = ndimage.map_coordinates(np.where(around, cavity, mask), np.moveaxis(lines, -1, 0), order=1)
        middle = len(steps) // 3
        ends = steps[middle] + 0.25 * np.array([-inside[:middle, 3].sum(), inside[middle:].mean(axis=1).sum()])
        apex, base = apex + np.outer(ends, up)
        beside = (np.argwhere(around) - apex) @ up < BASAL_LEVELS[0] * length(base - apex)
        wall, blood = (part[around][beside] for part in (chances[..., WALL], cavity))
        return cls(
            grid.to_lps(np.append(0, apex)),
            grid.to_lps(np.append(0, base)),
            float((cavity**2 * mask).sum() / cavity.sum()),
            float(wall.sum() / (1 - blood).sum()),
        )
