"""Brings a plane onto a stack's frames. It has its own frame count, its own heart rate, and maybe its own start."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.crossings import Crossing
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.resampling import linear_rows
from cardiacmotion.imaging.view import View

SYSTOLE = 0.38
"""Its usual share of the beat."""
SYSTOLE_RATIOS = np.geomspace(0.75, 1 / 0.75, 25)
"""The plane's share over the stack's. At a slower rate it is mostly diastole that lengthens."""
SPANS = np.append(2 ** (np.arange(-24, 25) / 14), -1)
"""The stack's length over the plane's, where either holds more or less than one beat, or runs backwards."""
RATIO_PRIOR, UNUSUAL_PRIOR = 0.5, 0.03
"""The correlation that must be gained for a squared log ratio of 1, and for another start or another length."""
MOST_COMPARED = 32
"""Of the stack's frames, and of starts."""
BLUR_MM = 3.0
"""Along the crossings, which are not yet aligned."""


def matching_frames(stack: View, plane: View, crossings: Sequence[Crossing]) -> tuple[Array, float]:
    """The plane's frame at the moment of each of the stack's, which may lie between two, and how well they keep step.

    The crossings change alike in both. Their correlation chooses where the beat starts, and how long systole is.
    """

    def changes(view: View) -> Array:
        lines = np.stack([crossing.strip(view, range(len(view)))[0] for crossing in crossings], axis=1)
        lines = ndimage.gaussian_filter1d(lines - lines.mean(axis=2, keepdims=True), BLUR_MM, mode="nearest")
        return (lines / (lines.std(axis=(0, 2), keepdims=True) + 1e-9)).reshape(len(lines), -1)

    own, theirs = changes(stack), changes(plane)
    if len(stack) == 1:
        return np.array([(unit(theirs) @ own[0]).argmax()], float), 1.0
    places, priors = (
        _beats(len(stack), len(plane)) if len(stack) >= FEWEST_FRAMES else (_moments(own, theirs), np.zeros(1))
    )
    few = slice(None, None, -(-len(stack) // MOST_COMPARED))
    own, theirs = own[few] - own[few].mean(axis=0), theirs - theirs.mean(axis=0)
    blends = linear_rows(places[:, few].ravel(), len(plane) + 1).reshape(len(places), len(own), -1)
    blends = blends[..., :-1] + blends[..., -1:] * (np.arange(len(plane)) == 0)
    blends -= blends.mean(axis=1, keepdims=True)
    power = ((blends @ (theirs @ theirs.T)) * blends).sum(axis=(1, 2))
    correlations = (blends * (own @ theirs.T)).sum(axis=(1, 2)) / np.sqrt(power * np.square(own).sum() + 1e-6)
    best = (correlations - priors).argmax()
    return places[best], float(correlations[best])


def _beats(frames: int, count: int) -> tuple[Array, Array]:
    """The ways (ways, frames) in which a stack's frames may fall among a plane's `count`, and what each must gain."""
    phases = np.arange(frames) / frames
    warps = [np.interp(phases, [0, SYSTOLE, 1], [0, SYSTOLE * ratio, 1]) for ratio in SYSTOLE_RATIOS]
    starts = np.linspace(0, 1, min(count, MOST_COMPARED), endpoint=False)[:, None]
    places = (starts[..., None] + np.vstack([warps, np.outer(SPANS, phases)])) % 1 * count
    priors = np.append(RATIO_PRIOR * np.log(SYSTOLE_RATIOS) ** 2, np.full(len(SPANS), UNUSUAL_PRIOR))
    return places.reshape(-1, frames), (priors + UNUSUAL_PRIOR * (starts > 0)).ravel()


def _moments(own: Array, theirs: Array) -> Array:
    """(1, frames). The frame that differs most from the plane's first is end-systole, and the others lie on the way."""
    systole = int(np.square(theirs - theirs[0]).sum(axis=1).argmax())
    levels = own @ (theirs[systole] - theirs[0])
    return np.interp(levels, [levels.min(), levels.max()], [0, systole])[None]


def on_frames(plane: View, places: Array, stack: View) -> View:
    """Between two frames it is their blend."""
    before, way = places.astype(int), (places % 1).astype(np.float32)[:, None, None, None]
    voxels = (1 - way) * plane.voxels[before] + way * plane.voxels[(before + 1) % len(plane)]
    return replace(plane, voxels=voxels, times_ms=stack.times_ms)
