"""Whether a beat's frames are in order, and its slices in step."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.scales import Scale
from cardiacmotion.imaging.view import View

SHUFFLED_ABOVE = 0.7
"""The mean squared difference between neighbouring frames, over that between any two, less noise. By chance it is 1."""
JUMP_ABOVE, FEWEST_TO_SHOW_JUMP = 0.38, 14
"""The largest of those between neighbours, over the largest of all. In 13 sound clips it was at most 0.21."""
OUT_OF_STEP_ABOVE = 0.15
"""Of the beat, between neighbouring slices."""
LEAST_IN_HARMONIC = 0.3
"""The share of a slice's variance through time. A long diastasis brings it down to about 0.4."""
LONGEST_DETOUR = 1.5
"""The cavity's whole change in volume through the clip, over one contraction and filling."""


def check_frame_order(blurred: Scale) -> None:
    frames = blurred.frames.reshape(len(blurred.frames), -1)
    if len(frames) < FEWEST_FRAMES:
        return
    products = (frames @ frames.T).astype(float)
    apart = np.diag(products) + np.diag(products)[:, None] - 2 * products
    steps, usual = np.diagonal(apart, 1), np.median(np.diagonal(apart, 1))
    noise = np.sort(apart, axis=1)[:, 1].mean()  # what even the most alike frames differ by
    if steps.mean() - noise > SHUFFLED_ABOVE * (apart.sum() / (apart.size - len(apart)) - noise):
        raise InputError("the frames are not in order of time: each is no more like the next than like any other")
    if len(frames) >= FEWEST_TO_SHOW_JUMP and steps.max() - usual > JUMP_ABOVE * (apart.max() - usual):
        raise InputError(
            f"the frames are not in order of time: the heart jumps after frame {steps.argmax()} of the beat, as when "
            "files are sorted 1, 10, 11, 2"
        )


def check_slices_in_step(view: View, cavity_lps: Array) -> None:
    """Muscle moves into the outlined cavity in systole, and should do so at about the same time in every slice."""
    if view.kind != "stack" or len(view) < FEWEST_FRAMES:
        return
    index = np.argwhere(view.grid.voxels_at(cavity_lps))
    numbers, areas = np.unique(index[:, view.grid.slice_axis], return_counts=True)
    curves = np.array([view.voxels[:, *index[index[:, view.grid.slice_axis] == k].T].mean(axis=1) for k in numbers])
    # The beat's first harmonic gives each slice a phase. The end slices are left out: the wall passes through them.
    harmonics = np.fft.rfft(curves, axis=1)[:, 1]
    beating = 2 * np.abs(harmonics) ** 2 / len(view) ** 2 > LEAST_IN_HARMONIC * curves.var(axis=1)
    inner = (numbers > numbers[0]) & (numbers < numbers[-1]) & (areas > areas.max() / 3)
    harmonics = harmonics[beating & inner & (np.ptp(curves, axis=1) > 0.1 * np.abs(curves).mean(axis=1))]
    lags = np.abs(np.angle(harmonics[1:] * np.conj(harmonics[:-1]))) / (2 * np.pi)
    if (lags > OUT_OF_STEP_ABOVE).any():
        raise InputError(
            f"the slices are out of step: one contracts {lags.max():.0%} of a beat apart from the next; check that "
            "each slice's frames start at the same moment of the beat"
        )


def is_one_beat(cavity_ml: Array) -> bool:
    """A little of each step is taken for noise."""
    stroke = np.ptp(cavity_ml)
    travelled = np.maximum(np.abs(np.diff(cavity_ml)) - stroke / len(cavity_ml) / 2, 0).sum()
    return bool(travelled <= LONGEST_DETOUR * 2 * stroke)
