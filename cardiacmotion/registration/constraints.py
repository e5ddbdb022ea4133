"""Places that a user says a surface passes through."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.boundary import boundary_between
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume, thick_axes

ENDOCARDIUM, EPICARDIUM = 0, 1
POINTS_ON_SURFACE = 300


@dataclass(frozen=True, eq=False)
class ContourPoints:
    """Arrays with a row for each point."""

    frames: Array
    surfaces: Array
    points_lps: Array
    steps_lps: Array
    """Zero, except where an outline ends between two thick slices. There it is the step to the empty slice."""

    @classmethod
    def at(
        cls, frame: int, surfaces: Array | int, points_lps: Array, steps_lps: Array | float = 0.0
    ) -> "ContourPoints":
        count = len(points_lps)
        return cls(np.full(count, frame), np.full(count, surfaces), points_lps, np.full((count, 3), steps_lps))

    @classmethod
    def none(cls) -> "ContourPoints":
        return cls.at(0, 0, np.zeros((0, 3)))

    @classmethod
    def of_outline(cls, frame: int, outline: Outline, cavity_only: bool = False) -> "ContourPoints":
        grid, contours = outline.labels.grid, cls.none()
        thick = thick_axes(grid)
        for surface, mask in enumerate(outline.masks[: 1 if cavity_only else 2]):
            faces = boundary_between(Volume(mask.view(np.uint8), grid), 1, 0)
            between = np.abs(faces.steps_lps @ grid.lps_to_index) @ thick > 0.5
            contour = faces.centres_lps[~between]
            contours += cls.at(frame, surface, _spread(contour, POINTS_ON_SURFACE))
            if thick.any():
                levels = grid.to_index(faces.centres_lps) @ thick
                for end in (faces.select(np.isclose(levels, level)) for level in (levels.min(), levels.max())):
                    contours += cls.at(frame, surface, _spread(end.centres_lps, 30), end.steps_lps[0])
        return contours

    def __add__(self, other: "ContourPoints") -> "ContourPoints":
        return ContourPoints(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def __getitem__(self, chosen: Array) -> "ContourPoints":
        return ContourPoints(*(values[chosen] for values in vars(self).values()))


def _spread(points: Array, count: int) -> Array:
    """Up to `count` of the points, each the farthest from those before it."""
    chosen, apart = [0], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        apart = np.minimum(apart, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(apart.argmax()))
    return points[chosen]
