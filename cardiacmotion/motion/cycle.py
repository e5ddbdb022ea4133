"""How a sequence's frames follow one another."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array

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


def laplacian(links: Array) -> Array:
    return np.diag(links.sum(axis=1)) - links


def find_cycle(blurred: Array, reference: int) -> Cycle:
    """The loop is closed unless the last frame is much less like the first than any frame is like the next."""
    frames = len(blurred)
    changes = [float(np.square(blurred[t] - blurred[t - 1]).mean()) for t in range(frames)]
    return Cycle(frames, reference, closed=frames > 3 and changes[0] < 2.5 * max(changes[1:]))
