"""How a sequence's frames follow one another."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array

FADE_WITHIN = 0.16
"""The share of the beat over which a change that the user makes fades."""
FEWEST_FRAMES = 8
"""A clip with fewer is taken for some chosen moments, and not for a beat that is evenly divided."""
USUAL_FRAMES = 24
"""Weights are for a clip of this length, and are scaled for others."""


@dataclass(frozen=True)
class Cycle:
    """`closed` says that the first frame follows the last, as it does in a clip of one whole beat."""

    frames: int
    reference: int
    closed: bool

    @property
    def steps(self) -> list[tuple[int, int]]:
        """Each frame with the one after it."""
        return [(t, (t + 1) % self.frames) for t in range(self.frames if self.closed else self.frames - 1)]

    def outwards(self) -> tuple[list[int], list[int]]:
        """The other frames in two runs that leave the reference, forwards and backwards."""
        ahead = self.frames // 2 if self.closed else self.frames - 1 - self.reference
        order = [(self.reference + step) % self.frames for step in range(1, self.frames)]
        return order[:ahead], order[ahead:][::-1]

    def neighbours(self) -> Array:
        """(frames, frames): 1 between frames that follow one another."""
        linked = np.zeros((self.frames, self.frames))
        for before, after in self.steps:
            linked[before, after] = linked[after, before] = 1
        return linked

    def spokes(self) -> Array:
        """(frames, frames): 1 between the reference and each other frame, scaled to a usual clip's total."""
        linked = np.zeros((self.frames, self.frames))
        linked[self.reference] = linked[:, self.reference] = (USUAL_FRAMES - 1) / (self.frames - 1)
        linked[self.reference, self.reference] = 0
        return linked

    def chords(self) -> Array:
        """(frames, frames): 1 between distant frames, scaled like `spokes`. No frame counts more than another."""
        linked, frames = np.zeros((self.frames, self.frames)), np.arange(self.frames)
        for lag in (self.frames // 2, max(round(0.3 * self.frames), 1)):
            linked[frames, np.roll(frames, lag)] = linked[np.roll(frames, lag), frames] = 1
        return linked * self.spokes().sum() / linked.sum()

    def spread(self, known: Array, changes: Array) -> Array:
        """(frames, ...): changes (known, ...) at some frames, fading over their neighbours and sparing the reference.

        A Matern process gives the weights.
        """
        known = np.append(known, self.reference)
        apart = np.abs(np.arange(self.frames)[:, None] - known) / self.frames
        apart = np.sqrt(3) * (np.sin(np.pi * apart) / np.pi if self.closed else apart) / FADE_WITHIN
        covariance = (1 + apart) * np.exp(-apart)
        shares = np.linalg.solve(covariance[known], covariance.T).T[:, :-1]
        shares[self.reference] = 0
        return np.tensordot(shares.astype(changes.dtype), changes, 1)


def laplacian(links: Array) -> Array:
    return np.diag(links.sum(axis=1)) - links


def find_cycle(blurred: Array, reference: int) -> Cycle:
    """The loop is closed if the last frame is about as like the first as any frame is like the next.

    At high frame rates neighbours also share their speckle, so being far more alike than the ends of the
    contraction is enough too.
    """
    steps = [float(np.square(frame - before).mean()) for frame, before in zip(blurred[1:], blurred, strict=False)]
    from_first = [float(np.square(frame - blurred[0]).mean()) for frame in blurred]
    near = max(2.5 * max(steps), 0.25 * max(from_first))
    return Cycle(len(blurred), reference, closed=len(blurred) > 3 and from_first[-1] < min(near, 0.7 * max(from_first)))
