"""Brings a plane onto a stack's frames. It has its own frame count, its own heart rate, and maybe its own start."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.crossings import Crossing
from cardiacmotion.imaging.view import View

FEWEST_IN_BEAT = 8
"""A view with fewer frames is taken for some chosen moments, and not for a beat that is evenly divided."""
SYSTOLE = 0.38
"""Its usual share of the beat."""
SYSTOLE_RATIOS = np.geomspace(0.75, 1 / 0.75, 25)
"""The plane's share over the stack's. At a slower rate it is mostly diastole that lengthens."""
RATIO_PRIOR, START_PRIOR = 0.5, 0.05
"""The correlation that must be gained for a squared log ratio of 1, and for a beat that starts at another moment."""
BLUR_MM = 3.0
"""Along the crossings, which are not yet aligned."""


def matching_frames(stack: View, plane: View, crossings: Sequence[Crossing]) -> Array:
    """(the stack's frames,): the plane's frame at the same moment, which may lie between two.

    The crossings change in step in both. Their correlation chooses where the beat starts, and how long systole is.
    """

    def changes(view: View) -> Array:
        lines = np.stack([crossing.strip(view, range(len(view)))[0] for crossing in crossings], axis=1)
        lines = ndimage.gaussian_filter1d(lines - lines.mean(axis=2, keepdims=True), BLUR_MM, mode="nearest")
        return (lines / (lines.std(axis=(0, 2), keepdims=True) + 1e-9)).reshape(len(lines), -1)

    own, theirs = changes(stack), changes(plane)
    if len(stack) < FEWEST_IN_BEAT:
        return _chosen_moments(own, theirs)
    own, theirs = own - own.mean(axis=0), theirs - theirs.mean(axis=0)
    phases = np.arange(len(stack)) / len(stack)
    warps = np.array([np.interp(phases, [0, SYSTOLE, 1], [0, SYSTOLE * ratio, 1]) for ratio in SYSTOLE_RATIOS])
    places = (np.arange(len(plane))[:, None, None] + len(plane) * warps) % len(plane)
    before, way, after = places.astype(int), places % 1, (places.astype(int) + 1) % len(plane)
    products, powers, frames = own @ theirs.T, np.square(theirs).sum(axis=1), np.arange(len(stack))
    shared = ((1 - way) * products[frames, before] + way * products[frames, after]).sum(axis=2)
    power = ((1 - way) * powers[before] + way * powers[after]).sum(axis=2)
    scores = shared / np.sqrt(power * np.square(own).sum() + 1e-12) - RATIO_PRIOR * np.log(SYSTOLE_RATIOS) ** 2
    scores[1:] -= START_PRIOR
    return places[np.unravel_index(scores.argmax(), scores.shape)]


def _chosen_moments(own: Array, theirs: Array) -> Array:
    """The frame that differs most from the plane's first is end-systole, and the others lie on the way there."""
    way = np.square(theirs - theirs[0]).sum(axis=1)
    systole = int(way.argmax())
    if len(own) == 1:
        return np.array([(unit(theirs) @ own[0]).argmax()], float)
    levels = own @ (theirs[systole] - theirs[0])
    return np.interp(levels, [levels.min(), levels.max()], [0, systole])


def on_frames(plane: View, places: Array, stack: View) -> View:
    """Between two frames it is their blend."""
    before, way = places.astype(int), (places % 1).astype(np.float32)[:, None, None, None]
    voxels = (1 - way) * plane.voxels[before] + way * plane.voxels[(before + 1) % len(plane)]
    return replace(plane, voxels=voxels, times_ms=stack.times_ms)
