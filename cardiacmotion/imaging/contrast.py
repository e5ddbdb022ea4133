"""Puts cine or CT on one scale: 0 for muscle, and 1 for blood."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError

RANGE = (-0.4, 1.0)
"""Brighter blood and fat are clipped, so that inflow, which brightens blood from frame to frame, moves nothing."""
MUSCLE_PERCENTILE, BLOOD_PERCENTILE = 40, 70
"""Of the outline's wall, and of its cavity."""


def normalise_slices(frames: Array, reference: int, cavity: Array, wall: Array, axis: int) -> Array:
    """Each slice along `axis` gets its own scale, from the masks on the reference frame and from its neighbours."""
    stack = np.moveaxis(frames, axis + 1, 1).astype(np.float32)
    muscle = _level(stack[reference], np.moveaxis(wall, axis, 0), MUSCLE_PERCENTILE)
    blood = _level(stack[reference], np.moveaxis(cavity, axis, 0), BLOOD_PERCENTILE)
    return np.moveaxis(_between(stack, muscle, blood), 1, axis + 1)


def normalise_volume(frames: Array, reference: int, cavity: Array, wall: Array) -> Array:
    """One scale for all of it. No coil shades a CT."""
    image = frames[reference].astype(np.float32)
    muscle, blood = np.percentile(image[wall], MUSCLE_PERCENTILE), np.percentile(image[cavity], BLOOD_PERCENTILE)
    return _between(frames.astype(np.float32), np.asarray(muscle), np.asarray(blood))


def _between(values: Array, muscle: Array, blood: Array) -> Array:
    if not (blood != muscle).all():
        raise InputError("the image shows no contrast between the outline's cavity and its wall")
    return np.clip((values - muscle) / (blood - muscle), *RANGE)


def _level(slices: Array, masks: Array, percentile: float) -> Array:
    found = [
        np.percentile(image[mask], percentile) if mask.any() else 0 for image, mask in zip(slices, masks, strict=True)
    ]
    order = np.arange(len(slices))
    weights = masks.sum(axis=(1, 2)) * 0.5 ** np.abs(order - order[:, None])
    return (weights @ found / weights.sum(axis=1))[:, None, None].astype(np.float32)
