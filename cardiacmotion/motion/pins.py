"""Places that a user says a surface passes through."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.faces import faces_between
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.arrays import Array
from cardiacmotion.images.grid import Volume, thick_axes
from cardiacmotion.motion.carry import outline_masks

ENDOCARDIUM, EPICARDIUM = 0, 1
PINS_ON_SURFACE = 300


@dataclass(frozen=True, eq=False)
class Pins:
    """Arrays with a row for each pin."""

    frames: Array
    surfaces: Array
    points_lps: Array
    steps_lps: Array
    """Zero, except where an outline ends between two thick slices. There it is the step to the empty slice."""

    @classmethod
    def at(cls, frame: int, surfaces: Array | int, points_lps: Array, steps_lps: Array | float = 0.0) -> "Pins":
        count = len(points_lps)
        return cls(np.full(count, frame), np.full(count, surfaces), points_lps, np.full((count, 3), steps_lps))

    @classmethod
    def none(cls) -> "Pins":
        return cls.at(0, 0, np.zeros((0, 3)))

    @classmethod
    def of_outline(cls, frame: int, outline: Outline, cavity_only: bool = False) -> "Pins":
        grid, pins = outline.labels.grid, cls.none()
        thick = thick_axes(grid)
        for surface, mask in enumerate(outline_masks(outline)[: 1 if cavity_only else 2]):
            faces = faces_between(Volume(mask.view(np.uint8), grid), 1, 0)
            between = np.abs(faces.steps_lps @ grid.lps_to_index) @ thick > 0.5
            contour = faces.centres_lps[~between]
            pins += cls.at(frame, surface, _spread(contour, PINS_ON_SURFACE))
            if thick.any():
                levels = grid.to_index(faces.centres_lps) @ thick
                for end in (faces.select(np.isclose(levels, level)) for level in (levels.min(), levels.max())):
                    pins += cls.at(frame, surface, _spread(end.centres_lps, 30), end.steps_lps[0])
        return pins

    def __add__(self, other: "Pins") -> "Pins":
        return Pins(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def __getitem__(self, chosen: Array) -> "Pins":
        return Pins(*(values[chosen] for values in vars(self).values()))


def _spread(points: Array, count: int) -> Array:
    """Up to `count` of the points, each the farthest from those before it."""
    chosen, apart = [0], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        apart = np.minimum(apart, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(apart.argmax()))
    return points[chosen]
