"""The even spacing that most of a stack's slices keep, among repeats, gaps and strays."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.view import USUAL_THICKNESS_MM

MOST_SLICES = 4000
NEAR = 0.25
"""Of the spacing: a slice this near its place is taken to lie there. Breath-holds move the heart as far."""
ROUNDING_MM = 0.11
"""Some writers keep one decimal of a position."""


@dataclass(frozen=True)
class Levels:
    """Slice n lies at `first_mm + n * step_mm` along the normal."""

    first_mm: float
    step_mm: float

    def numbers(self, levels_mm: Array) -> Array:
        return np.rint((levels_mm - self.first_mm) / self.step_mm).astype(int)

    def off_mm(self, levels_mm: Array) -> Array:
        return np.abs(levels_mm - self.first_mm - self.numbers(levels_mm) * self.step_mm)

    def near(self, levels_mm: Array) -> Array:
        return self.off_mm(levels_mm) <= NEAR * self.step_mm

    def refitted(self, levels_mm: Array) -> "Levels":
        """Theil and Sen's line, which a few slices out of place do not move, unless it leaves fewer in place."""
        numbers = self.numbers(levels_mm)
        low, high = np.nonzero(numbers[:, None] < numbers)
        if not len(low):
            return self
        step = float(np.median((levels_mm[high] - levels_mm[low]) / (numbers[high] - numbers[low])))
        line = Levels(float(np.median(levels_mm - step * numbers)), step)
        better = (
            np.array_equal(line.numbers(levels_mm), numbers)
            and line.near(levels_mm).sum() >= self.near(levels_mm).sum()
        )
        return line if better else self


def distinct_levels(levels_mm: Array, thickness_mm: float | None) -> Array:
    """Rising, with one for each slice and its repeats."""
    levels = np.unique(levels_mm.round(4))
    gaps = np.diff(levels)
    if not (gaps > 0.01).any():
        return levels[:1]
    usual = min(np.percentile(gaps[gaps > 0.01], 75), thickness_mm or USUAL_THICKNESS_MM)
    return levels[np.append(True, gaps > 0.3 * usual)]


def even_levels(levels_mm: Array, thickness_mm: float | None) -> Levels:
    """Of two or more distinct slices."""
    levels = distinct_levels(levels_mm, thickness_mm)
    if len(levels) > MOST_SLICES:
        raise InputError(f"the images hold {len(levels):,} slices; the limit is {MOST_SLICES:,}")
    gaps = np.diff(levels)
    alike = np.abs(gaps - gaps[:, None]) <= np.clip(ROUNDING_MM, 0.1 * gaps, NEAR * gaps)[:, None]
    # A gap so narrow that the slices overlap is more likely a stray's than the stack's.
    support = alike @ np.minimum(gaps / (thickness_mm or np.percentile(gaps, 75)), 1) ** 3
    usual = alike[np.lexsort((gaps, -support.round(3)))[0]]
    run = max(np.split(np.arange(len(levels)), np.flatnonzero(~usual) + 1), key=len)
    line = Levels(levels[run[0]], np.ptp(levels[run]) / (len(run) - 1)).refitted(levels[run])
    return line.refitted(levels[line.near(levels)])
