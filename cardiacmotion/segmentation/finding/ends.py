"""A column's tip and valve, and whether the images reach both."""

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.segmentation.cuts import cut
from cardiacmotion.segmentation.finding.column import Column
from cardiacmotion.segmentation.finding.found import Unsure

WIDEST_TIP = 0.55
"""The last ring's area over the largest. In 44 real stacks it was 0.48 at the most."""
TIP_BEYOND = (0.4, 0.9)
"""How far past the last ring the tip can lie, in cuts."""
SHORTEST, LONGEST = 0.6, 2.4
"""The cavity's length over the epicardium's width."""
LEAST_REACH = 0.5
"""Of the length over the width, less the signs of a mid level. In 48 whole stacks it was 0.56 at the least."""
MOST_GROWTH, WIDENING_RADII = 0.2, 0.3
"""Of the last ring's area, and the distance over which that is taken. In those stacks it was 0.11 at the most."""
ENDS_AT_BASE = "No slice shows the atrium, so the base is taken to be at the stack's end. If it is not, EDV is too low."


def ends_of(column: Column, image: Volume) -> tuple[Array, Array, tuple[str, ...]]:
    """The cavity's tip, the valve's centre, and any note on them."""
    up, areas, last = column.upwards, column.areas_mm2, len(column.cavity) - 1
    rings = column.rings[::up].tolist()
    low, top = rings[0], rings[len(rings) // 2]
    if areas[low] > WIDEST_TIP * areas.max():
        raise Unsure("the slices that show one stop short of its apex", progress=4)
    while column.basal_share(top) == 1 and column.basal_share(top + up) > 0:
        top += up
    _check_reach(column, image, low, top)
    # Near the tip the area falls in proportion to the distance left.
    beyond = np.clip(areas[low] / max(areas[low + up] - areas[low], 1e-6), *TIP_BEYOND) if 0 < low < last else 0.5
    share = column.basal_share(top)
    apex, base = column.at(low - up * beyond), column.at(top + up * (share - 0.5))
    if not SHORTEST < length(base - apex) / (2 * column.radius_mm) < LONGEST:
        raise Unsure("what looks like one is too short or too long for its width", progress=4)
    return apex, base, (ENDS_AT_BASE,) * bool(top in (0, last) and share == 1)


def _check_reach(column: Column, image: Volume, low: int, top: int) -> None:
    """Below the base the rings still widen, and hold papillary muscles."""
    step, (own, below) = column.step_mm / column.radius_mm, column.heart[[top, top - column.upwards]].sum(axis=(1, 2))
    growth = (own / max(below, 1)) ** (WIDENING_RADII / step) - 1
    reach = (abs(top - low) + 1) * step / 2 - 2 * _dark_share(column, image, top) - growth
    if reach < LEAST_REACH or growth > MOST_GROWTH:
        raise Unsure("the slices that show one stop short of its base", progress=4)


def _dark_share(column: Column, image: Volume, number: int) -> float:
    """Of a cut's cavity, what is more like muscle than blood."""
    grid, cavity = column.cuts.grid, column.cavity[number]
    greys = cut(image, grid.crop((slice(number, number + 1), *(slice(0, size) for size in grid.shape[1:]))))[0]
    inner, wall = greys[ndimage.binary_erosion(cavity, iterations=2)], greys[column.heart[number] & ~cavity]
    return float(np.mean(inner < (np.percentile(inner, 70) + np.median(wall)) / 2)) if inner.size and wall.size else 0
