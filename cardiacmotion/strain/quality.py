"""How well the images bear a motion out."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.mesh import cell_centres
from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map

MARGINS_MM = (1.5, 3.0)
DEPTHS = np.linspace(0, 1, 7)
WINDOW_CELLS = 5
CHANCE_IN_PLANE = 0.3
"""A plane has so few samples that a fit to noise reaches this correlation, which therefore counts as 0."""


def tracking_quality(nodes_lps: Array, images: ScaleSpace, cycle: Cycle) -> Array:
    """(frames, levels, angles), from 0 to 1, for the mesh's nodes (frames, 3 layers, levels, angles, 3).

    It is the local correlation between the wall, with its borders, on one frame and where the motion
    puts it on the frames before and after. Outside the image or its sector it is 0.
    """
    scale, chance = (images.edges(), CHANCE_IN_PLANE) if images.grid.is_plane else (images.speckle(), 0.0)

    def read(frame: int) -> tuple[Array, Array]:
        inner, middle, outer = cell_centres(nodes_lps[frame])
        beyond = np.multiply.outer(MARGINS_MM, unit(outer - inner))
        points = np.concatenate([inner - beyond, inner + np.multiply.outer(DEPTHS, outer - inner), outer + beyond])
        values = scale.sample(frame, points)
        return values - _local_mean(values), scale.visibility(middle)

    values, seen = zip(*threaded_map(read, range(cycle.frames)), strict=True)
    powers = [_local_mean(np.square(frame)) for frame in values]
    total = np.zeros((cycle.frames, *seen[0].shape), np.float32)
    for a, b in cycle.steps:
        total[[a, b]] += _local_mean(values[a] * values[b]) / np.sqrt(np.maximum(powers[a] * powers[b], 1e-12))
    correlation = total / cycle.neighbours().sum(axis=1)[:, None, None]
    return np.clip((correlation - chance) / (1 - chance), 0, 1) * seen


def _local_mean(values: Array) -> Array:
    return ndimage.uniform_filter(values.mean(axis=0), WINDOW_CELLS, mode=("nearest", "wrap"))
