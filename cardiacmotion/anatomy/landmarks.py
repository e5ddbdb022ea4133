"""The four named points that orient a ventricle."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError

NAMES = ("apex", "base", "anterior insertion", "inferior insertion")


def needed_names(planar: bool) -> tuple[str, ...]:
    return NAMES[:2] if planar else NAMES


@dataclass(frozen=True, eq=False)
class Landmarks:
    """LPS positions on the outlined frame, in the order of `NAMES`. The insertions can be absent."""

    apex: Array
    base: Array
    anterior_insertion: Array | None = None
    inferior_insertion: Array | None = None
    frame: int | None = field(default=None, kw_only=True)
    """That they were placed on, where that is known."""

    @classmethod
    def from_named(cls, points: Iterable[tuple[str, ArrayLike]], planar: bool = False) -> "Landmarks":
        """Pick them from a point list. Case, separators, an "RV" and the order do not matter.

        A list of only two points has no insertions, and gives global values alone.
        """
        named = [(set(re.findall("[a-z]+", label.lower())) - {"rv", "lv", "point"}, at) for label, at in points]
        found, needed = [], needed_names(planar or len(named) == 2)
        for name in needed:
            spellings = (set(name.split()), {name.replace(" ", "")})
            matches = [np.asarray(at, float) for words, at in named if words in spellings]
            if len(matches) != 1:
                problem = "more than one point" if matches else "no point"
                raise InputError(f"the landmarks have {problem} named '{name}'; they need: {', '.join(needed)}")
            if matches[0].shape != (3,) or not np.isfinite(matches[0]).all():
                raise InputError(f"the landmark '{name}' has no valid position")
            found.append(matches[0])
        return cls(*found)

    def named(self) -> dict[str, Array]:
        points = self.apex, self.base, self.anterior_insertion, self.inferior_insertion
        return {name: point for name, point in zip(NAMES, points, strict=True) if point is not None}

    def scaled(self, factor: float) -> "Landmarks":
        return Landmarks(*(point * factor for point in self.named().values()), frame=self.frame)

    @property
    def insertions(self) -> Array:
        """(2, 3), or (0, 3) where there are none."""
        return np.reshape([*self.named().values()][2:], (-1, 3))
