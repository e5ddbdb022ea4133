"""Puts a stack of cine slices on one scale: 0 for muscle, and 1 for blood."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError

RANGE = (-0.4, 1.0)
"""Brighter blood and fat are clipped, so that inflow, which brightens blood from frame to frame, moves nothing."""


def normalise_slices(frames: Array, reference: int, cavity: Array, wall: Array, axis: int) -> Array:
    """Each slice along `axis` gets its own scale, from the masks on the reference frame and from its neighbours."""
    stack = np.moveaxis(frames, axis + 1, 1).astype(np.float32)
    muscle, blood = (
        _level(stack[reference], np.moveaxis(mask, axis, 0), percentile)
        for mask, percentile in ((wall, 40), (cavity, 70))
    )
    if not (blood != muscle).all():
        raise InputError("the image shows no contrast between the outline's cavity and its wall")
    return np.moveaxis(np.clip((stack - muscle) / (blood - muscle), *RANGE), 1, axis + 1)


def _level(slices: Array, masks: Array, percentile: float) -> Array:
    found = [
        np.percentile(image[mask], percentile) if mask.any() else 0 for image, mask in zip(slices, masks, strict=True)
    ]
    order = np.arange(len(slices))
    weights = masks.sum(axis=(1, 2)) * 0.5 ** np.abs(order - order[:, None])
    return (weights @ found / weights.sum(axis=1))[:, None, None].astype(np.float32)
