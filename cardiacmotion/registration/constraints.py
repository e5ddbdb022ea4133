"""Places that a user says a surface passes through."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array

ENDOCARDIUM, EPICARDIUM = 0, 1
MOST_CLICKS = 100


@dataclass(frozen=True, eq=False)
class ContourPoints:
    """Arrays with a row for each point."""

    frames: Array
    surfaces: Array
    points_lps: Array

    @classmethod
    def at(cls, frame: int, surfaces: Array | int, points_lps: Array) -> "ContourPoints":
        count = len(points_lps)
        return cls(np.full(count, frame), np.full(count, surfaces), points_lps)

    @classmethod
    def none(cls) -> "ContourPoints":
        return cls.at(0, 0, np.zeros((0, 3)))

    @property
    def outlined(self) -> Array:
        """True for the points of a frame that has so many that they are an outline's, and not clicks."""
        return np.bincount(self.frames)[self.frames] > MOST_CLICKS

    def within(self, frames: range) -> "ContourPoints":
        """Those of some frames, counted from the first of them."""
        chosen = self[np.isin(self.frames, frames)]
        return ContourPoints(chosen.frames - frames.start, chosen.surfaces, chosen.points_lps)

    def scaled(self, factor: float) -> "ContourPoints":
        return ContourPoints(self.frames, self.surfaces, self.points_lps * factor)

    def __len__(self) -> int:
        return len(self.frames)

    def __add__(self, other: "ContourPoints") -> "ContourPoints":
        return ContourPoints(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def __getitem__(self, chosen: Array) -> "ContourPoints":
        return ContourPoints(*(values[chosen] for values in vars(self).values()))


def farthest_points(points: Array, count: int) -> Array:
    """The places of up to `count` of the points, each the farthest from those before it."""
    chosen, apart = [0], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        apart = np.minimum(apart, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(apart.argmax()))
    return np.array(chosen)
