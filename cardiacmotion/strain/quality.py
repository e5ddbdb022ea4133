"""How well the images bear a motion out."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.mesh import cell_centres
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.imaging.view import Exam, View
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map, together
from cardiacmotion.strain.agreement import BorderPairs
from cardiacmotion.strain.deformation import mid_wall_strain

MARGINS_MM = (1.5, 3.0)
DEPTHS = np.linspace(0, 1, 7)
WINDOW_CELLS = 5
CLEAR_EDGES, FAINT_EDGES = (0.15, 0.75), (-0.1, 0.2)
"""The agreement with the image at which contours count for nothing, and in full: of bright blood, and of dark."""
GREATEST_STRETCHES = (3.0, 2.0, 2.0)
"""Radial, circumferential and longitudinal, either way. A healthy wall's are about 1.5, 1.25 and 1.2."""
CHANCE_IN_PLANE = 0.3
"""A plane has so few samples that a fit to noise reaches this correlation, which therefore counts as 0."""


def wall_quality(
    motion: Motion, ventricle: Ventricle, exam: Exam, images: ScaleSpace, cycle: Cycle, speckled: bool
) -> Array:
    """(frames, levels, angles), from 0 to 1. `images` are those of the exam's outlined view, which is in line."""
    within, on_borders = together(
        lambda: tracking_quality(motion.trajectories(ventricle.mesh.nodes_lps), images, cycle, speckled),
        lambda: border_quality(ventricle.outline, motion, exam.outlined, exam.modality),
    )
    return (within * on_borders).astype(np.float32)


def tracking_quality(nodes_lps: Array, images: ScaleSpace, cycle: Cycle, speckled: bool) -> Array:
    """(frames, levels, angles), from 0 to 1, for the mesh's nodes (frames, 3 layers, levels, angles, 3).

    It is the local correlation between the wall, with its borders, on one frame and where the motion
    puts it on others: speckle on the frames before and after, and edges on the outlined frame. It is 0 outside the
    image or its sector, and where the strain is impossible.
    """
    scale, chance = (
        images.speckle() if speckled and not images.grid.is_plane else images.edges(),
        CHANCE_IN_PLANE * images.grid.is_plane,
    )

    def read(frame: int) -> tuple[Array, Array]:
        inner, middle, outer = cell_centres(nodes_lps[frame])
        beyond = np.multiply.outer(MARGINS_MM, unit(outer - inner))
        points = np.concatenate([inner - beyond, inner + np.multiply.outer(DEPTHS, outer - inner), outer + beyond])
        values = scale.sample(frame, points)
        return values - _local_mean(values), scale.visibility(middle)

    values, seen = zip(*threaded_map(read, range(cycle.frames)), strict=True)
    powers = [_local_mean(np.square(frame)) for frame in values]
    total = np.zeros((cycle.frames, *seen[0].shape), np.float32)
    compared = cycle.neighbours() if speckled else np.sign(cycle.spokes())
    for a, b in np.argwhere(np.triu(compared)):
        total[[a, b]] += _local_mean(values[a] * values[b]) / np.sqrt(np.maximum(powers[a] * powers[b], 1e-12))
    correlation = total / compared.sum(axis=1)[:, None, None]
    return np.clip((correlation - chance) / (1 - chance), 0, 1) * seen * _possible(nodes_lps, cycle.reference)


def border_quality(outline: Outline, motion: Motion, view: View, modality: Modality) -> Array:
    """(frames, 1, 1): 1 while the carried contours lie on an edge, falling to 0 where there is none."""
    pairs = BorderPairs.of(outline.labels)
    found = (pairs.moved(motion, t).agreements(view.frame(t)) for t in range(len(view)))
    edges = [(bright if modality.bright_blood else dark).edge for bright, dark in found]
    return np.interp(edges, CLEAR_EDGES if modality.bright_blood else FAINT_EDGES, [0, 1])[:, None, None]


def _possible(nodes_lps: Array, reference: int) -> Array:
    """(levels, angles): false where, on any frame, a patch of wall has stretched or shrunk as no muscle can."""
    stretches = 1 + mid_wall_strain(nodes_lps, reference)[..., :3] / 100
    patches = ndimage.uniform_filter(stretches, WINDOW_CELLS, mode=("nearest", "wrap"), axes=(1, 2))
    return ((patches < GREATEST_STRETCHES) & (patches * GREATEST_STRETCHES > 1)).all(axis=(0, 3))


def _local_mean(values: Array) -> Array:
    return ndimage.uniform_filter(values.mean(axis=0), WINDOW_CELLS, mode=("nearest", "wrap"))
