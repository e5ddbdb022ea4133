"""Puts a stack of cine slices on one scale: 0 for muscle, and near 1 for blood."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.sequence import ImageSequence

P = dict(sat=0.8, low=-0.4, q=70, pool=0.5, frame=1.0)


def even_contrast(sequence: ImageSequence, reference: int, cavity: Array, wall: Array, axis: int) -> ImageSequence:
    voxels = np.moveaxis(sequence.voxels, axis + 1, 1).astype(np.float32)
    levels = []
    for mask, share in ((np.moveaxis(wall, axis, 0), 40), (np.moveaxis(cavity, axis, 0), P["q"])):
        counts = mask.sum(axis=(1, 2))
        found = np.array(
            [np.percentile(image[m], share) if m.any() else 0 for image, m in zip(voxels[reference], mask)]
        )
        apart = np.abs(np.arange(len(mask)) - np.arange(len(mask))[:, None])
        weights = counts * P["pool"] ** apart
        levels.append((weights @ found / weights.sum(axis=1))[:, None, None].astype(np.float32))
    muscle, blood = levels
    scaled = (voxels - muscle) / (blood - muscle)
    bright = np.percentile(scaled[:, np.moveaxis(cavity, axis, 0)], 95, axis=1)
    scaled /= ((bright / bright[reference]) ** P["frame"])[:, None, None, None].astype(np.float32)
    scaled = np.clip(scaled, P["low"], P["sat"])
    return ImageSequence(np.moveaxis(scaled, 1, axis + 1), sequence.grid, sequence.times_ms)
