"""The endocardium and the epicardium on every frame."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh, cell_centres, local_directions, smooth_along
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallMotion
from cardiacmotion.segmentation.appearance import OFFSETS_MM, BorderClassifier, band_patches, examples_around
from cardiacmotion.segmentation.level_set import evolve

BLURS_MM = (0.0, 1.0, 2.0)


@dataclass(frozen=True, eq=False)
class Surface:
    """One surface through the cycle, on the mesh's cells: arrays are (frames, levels, angles, ...)."""

    offsets_mm: Array
    """How far the surface lies outside the predicted one."""
    normals: Array
    confidence: Array
    """From 0, where the image shows no boundary and the shape is only carried on, to 1."""


def propagate(images: ScaleSpace, mesh: WallMesh, predicted: WallMotion, cycle: Cycle) -> list[Surface]:
    """Segment outwards from the outlined frame, each frame with dictionaries learned on the one before."""
    scales = [images.at(blur) for blur in BLURS_MM]

    def follow(nodes_lps: Array) -> Surface:
        moved = predicted.move(nodes_lps)
        points = cell_centres(moved)
        normals = np.stack([local_directions(nodes)[..., 0, :] for nodes in moved])
        seen = scales[1].visibility(points) * mesh.drawn
        offsets, confidence = np.zeros(seen.shape, np.float32), np.zeros(seen.shape, np.float32)
        reference = cycle.reference
        outlined = band_patches(scales, reference, points[reference], normals[reference])
        known = examples_around(outlined, offsets[reference], seen[reference] > 0.5)
        if min(map(len, known)) < 100:
            return Surface(offsets, normals, confidence)
        first = BorderClassifier.learn(known)
        evidence = first.evidence(outlined)
        confidence[reference] = seen[reference] * _contrast(evidence, offsets[reference])
        # Where the user drew the boundary off the image's edge, as around papillary muscles, it stays so.
        drawn_offset = evolve(evidence, OFFSETS_MM, confidence[reference])

        for frames in cycle.outwards():
            sides = first
            for frame in frames:
                patches = band_patches(scales, frame, points[frame], normals[frame])
                evidence = sides.evidence(patches)
                found = evolve(evidence, OFFSETS_MM, seen[frame] * confidence[reference])
                offsets[frame] = found - drawn_offset
                confidence[frame] = seen[frame] * np.minimum(confidence[reference], _contrast(evidence, found))
                # The outlined frame stays among the examples, so that a mistake cannot teach itself.
                latest = examples_around(patches, offsets[frame], seen[frame] > 0.5)
                sides = BorderClassifier.learn(tuple(map(np.concatenate, zip(known, latest, strict=True))), sides)
        return Surface(offsets, normals, confidence)

    return threaded_map(follow, mesh.nodes_lps[[0, 2]])


def _contrast(evidence: Array, surface_mm: Array) -> Array:
    """How clearly the evidence changes sign across the surface, from 0 to 1."""
    distance = OFFSETS_MM - surface_mm[..., None]
    step = -distance * np.exp(-np.square(distance / 3))
    agreement = (step * evidence).sum(axis=-1) / np.abs(step).sum(axis=-1)
    return np.clip(2 * smooth_along(agreement, 1.5) - 0.2, 0, 1)
