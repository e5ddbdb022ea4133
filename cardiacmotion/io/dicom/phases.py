"""Brings slices onto the same frames. One may have another number of phases, or have lost some of its files."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.dicom.cines import Cine

SAME_STEP = 0.01
"""Prospective gating keeps the time between frames, and fits as many as it can into each slice's beat."""
LONGEST_BEAT = 1.6
"""Of one breath-hold, over the usual one of the exam."""


@dataclass(frozen=True, eq=False)
class Timing:
    places: Array | None = None
    """Where each of the stack's frames falls among the slice's own, which go round. None if they are the same."""
    flaw: str = ""


def usual_moments(cines: list[Cine]) -> Array:
    """Those of the slices with the commonest number of frames."""
    counts = Counter(map(len, cines))
    frames = max(counts, key=lambda count: (counts[count], count))
    usual = [cine for cine in cines if len(cine) == frames]
    return np.median([cine.moments for cine in [cine for cine in usual if cine.timed] or usual], axis=0)


def is_even(moments: Array) -> bool:
    steps = np.diff(moments)
    return len(steps) < 2 or bool(np.abs(steps / np.median(steps) - 1).max() < 0.5)


def without_gaps(moments: Array) -> Array:
    """With the moments of frames that were lost between the others."""
    frames = min(round(np.ptp(moments) / _step(moments)) + 1, 2 * len(moments))
    return moments if is_even(moments) else np.linspace(moments[0], moments[-1], frames)


def timing_of(cine: Cine, usual: Array) -> Timing:
    """The heart rate differs between breath-holds, but each slice's frames divide its own beat alike."""
    own, count, frames = cine.moments, len(cine), len(usual)
    if count == frames and (count < 3 or not cine.timed or np.abs(_in_frames(own) - _in_frames(usual)).max() < 0.6):
        return Timing()
    flaw = (
        f"has {count} frames and the others {frames}: files are missing or extra"
        if count != frames
        else "has its frames at other phases than the others: files are missing or extra"
    )
    if min(count, frames) == 1:
        return Timing(np.zeros(frames), flaw)
    pace = _step(own) / _step(usual)
    if not _is_whole(cine, usual):
        return Timing(_places(own, usual[0] + (usual - usual[0]) * pace, frames), flaw)
    if cine.timed and abs(pace - 1) < SAME_STEP:
        return Timing(_places(own, usual, frames))
    return Timing(_places(own, usual * pace * count / frames, count))


def _is_whole(cine: Cine, usual: Array) -> bool:
    """Whether it was made with its number of frames. Losing the last files leaves the others evenly spaced."""
    own, count, first = cine.moments, len(cine), cine.first
    if not cine.timed:
        return first.stated_frames == count
    step, pace = _step(own), _step(own) / _step(usual)
    beat = pace * count / len(usual)
    if not is_even(own) or abs(own[0] - usual[0]) > 0.75 * max(step, _step(usual)):
        return False
    if count > len(usual):
        return 1 / LONGEST_BEAT < beat < LONGEST_BEAT or abs(pace - 1) < SAME_STEP
    if first.stated_frames == count:
        return True
    if first.beat_ms and cine.unit == "ms":
        return abs(count * step - first.beat_ms) < step / 2
    return count <= 0.9 * len(usual) and abs(beat - 1) < min(0.1, (pace - 1) / 2)


def _step(moments: Array) -> float:
    return float(np.quantile(np.diff(moments), 0.5, method="lower"))


def _in_frames(moments: Array) -> Array:
    return (moments - moments[0]) / np.ptp(moments) * (len(moments) - 1)


def _places(own: Array, wanted: Array, steps_in_beat: int) -> Array:
    beat = max(steps_in_beat * _step(own), np.ptp(own) + _step(own))
    return np.interp(wanted, [own[-1] - beat, *own, own[0] + beat], np.arange(-1, len(own) + 1)) % len(own)
