"""Finds the beats in a clip that holds more than one."""

import numpy as np
from scipy.spatial.distance import cdist

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.sequence import ImageSequence

SHORTEST = 8
BLOCK_MM = 5.0
OVERLAP = 0.4
"""The share of a beat that must come twice for it to count as repeating. Less could be the pause in diastole."""
REPEATED = 0.02
"""A last frame is a copy of the first if their squared difference is under this share of any two neighbours'."""


def find_beats(sequence: ImageSequence, heart_lps: Array, reference: int) -> list[tuple[range, int]]:
    """Each whole beat's frames, and its frame most like the reference. The reference's own beat is first.

    A clip that does not repeat is one beat, or part of one.
    """
    frames = len(sequence)
    alone = range(frames)
    if _ends_with_its_start(sequence, heart_lps):
        alone = alone[1:] if reference == frames - 1 else alone[:-1]
    if frames < (1 + OVERLAP) * SHORTEST:
        return [(alone, reference)]
    blocks = _block_means(sequence, heart_lps)
    apart = np.nan_to_num(cdist(blocks, blocks, "correlation"))  # blood that brightens is no beat
    lags = np.array([np.diagonal(apart, lag).mean() for lag in range(frames)])

    def repeats(lag: int) -> bool:
        """Frames this far apart are as alike as near neighbours, and what comes twice includes the contraction."""
        alike = lags[lag] == lags[lag - 2 : lag + 3].min() and lags[lag] < min(
            0.35 * lags[:lag].max(), lags[max(2, lag // 8)]
        )
        return bool(alike and min(apart[:-lag, :-lag].max(), apart[lag:, lag:].max()) > 0.5 * apart.max())

    period = next(filter(repeats, range(SHORTEST, int(frames / (1 + OVERLAP)) + 1)), None)
    if period is None:
        return [(alone, reference)]

    def next_like(frame: int, direction: int) -> int:
        """The same moment of the next beat, which may be a quarter longer or shorter, or lie beyond the clip."""
        expected = frame + direction * period
        if not 0 <= expected < frames:
            return expected
        near = np.arange(max(expected - period // 4, 0), min(expected + period // 4 + 1, frames))
        # A few frames together, because one alone looks the same on the way in and on the way out.
        steps = np.arange(-2, 3)
        here, there = np.clip(frame + steps, 0, frames - 1), np.clip(near[:, None] + steps, 0, frames - 1)
        inside = (here == frame + steps) & (there == near[:, None] + steps)
        return int(near[np.mean(apart[here, there], axis=1, where=inside).argmin()])

    likes = [reference]
    while likes[-1] < frames:
        likes.append(next_like(likes[-1], 1))
    while likes[0] > 0:
        likes.insert(0, next_like(likes[0], -1))
    lead = min(like for like in likes if like >= 0)  # beats are cut where the clip starts, so that most are whole
    beats = [(range(max(a - lead, 0), b - lead), a) for a, b in zip(likes, likes[1:], strict=False) if a >= 0]
    own = next(beat for beat, like in beats if like == reference)
    whole = [(beat, like) for beat, like in beats if beat.stop <= frames and like != reference and like in beat]
    start = int(np.clip(own.start, reference - len(own) + 1, frames - len(own)))
    return [(range(start, start + len(own)), reference), *whole]


def _ends_with_its_start(sequence: ImageSequence, heart_lps: Array) -> bool:
    """Some exports close the loop so. The copy would lengthen the beat by a frame."""
    if len(sequence) <= SHORTEST:
        return False
    near = sequence.voxels[:, *sequence.grid.box_around(heart_lps)]

    def apart(first: int, second: int) -> float:
        return float(np.square(np.subtract(near[first], near[second], dtype=np.float32)).mean())

    closing = apart(-1, 0)
    return all(closing < REPEATED * apart(t, t + 1) for t in range(len(near) - 1))


def _block_means(sequence: ImageSequence, heart_lps: Array) -> Array:
    """(frames, blocks): the heart's neighbourhood, so coarse that speckle averages out."""
    box = sequence.grid.box_around(heart_lps, 2.0)
    sides = np.maximum(np.rint(BLOCK_MM / sequence.grid.spacing_mm).astype(int), 1)
    rows = []
    for frame in sequence.voxels:
        sums = frame[box]
        for axis, side in enumerate(sides):
            sums = np.add.reduceat(sums, np.arange(0, sums.shape[axis], side), axis, np.float32)
        rows.append(sums)
    # Whole blocks only: the last along each axis holds fewer voxels.
    return np.array(rows)[:, : None if sequence.grid.is_plane else -1, :-1, :-1].reshape(len(rows), -1)
