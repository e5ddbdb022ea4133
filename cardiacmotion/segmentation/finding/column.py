"""A ventricle as a column of rings, followed from one short-axis cut to the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, unit
from cardiacmotion.segmentation.cuts import Labelled
from cardiacmotion.segmentation.finding.found import Unsure
from cardiacmotion.segmentation.network import CAVITY, RIGHT_VENTRICLE, WALL

FAINTEST = 0.25
"""The cavity's probability, above which a pixel is followed."""
FEWEST_RINGS = 3
WALLED = (0.15, 0.5)
"""A cut's wall over that of the cut below, between which it goes from not counting to counting in full."""
BELOW_RADII = 0.35
"""Where cuts are thin, that is the thickest within this distance."""


@dataclass(frozen=True, eq=False)
class Column:
    cuts: Labelled
    cavity: Array
    """(cuts, rows, columns): its mask, which is empty beyond both ends."""

    @classmethod
    def strongest(cls, cuts: Labelled) -> Self:
        """The piece of cavity whose rings are the most, the widest and the surest."""
        chances = cuts.share(CAVITY)
        pieces, count = ndimage.label(chances > 0.5)
        if not count:
            raise Unsure()
        sums = [np.bincount(p.ravel(), c.ravel() ** 4, count + 1)[1:] for p, c in zip(pieces, chances, strict=True)]
        piece = pieces == 1 + np.sqrt(sums).sum(axis=0).argmax()
        middle = int((piece * chances).sum(axis=(1, 2)).argmax())
        cavity = np.zeros_like(piece)
        for numbers in (range(middle, len(piece)), range(middle, -1, -1)):
            before = piece[middle]
            for number in numbers:
                cavity[number] = before = _next_ring(chances[number], before)
        return cls(cuts, cavity)

    @cached_property
    def sureness(self) -> Array:
        """(cuts,): of the cavity, in the surer half of its mask."""
        pairs = zip(self.cuts.share(CAVITY), self.cavity, strict=True)
        return np.array([np.percentile(chances[mask], 75) if mask.any() else 0.0 for chances, mask in pairs])

    @cached_property
    def rings(self) -> Array:
        """The numbers of the cuts that more likely show it than not."""
        sure = np.flatnonzero(self.sureness > 0.5)
        if len(sure) < FEWEST_RINGS:
            raise Unsure("fewer than three slices show a ring of wall around a pool of blood", progress=1)
        return np.arange(sure[0], sure[-1] + 1)

    @cached_property
    def heart(self) -> Array:
        """The mask of the cavity with its wall."""
        likely = (self.cuts.share(CAVITY, WALL) > 0.5) | self.cavity
        pieces = ndimage.label(likely, np.pad(np.ones((1, 3, 3)), ((1, 1), (0, 0), (0, 0))))[0]
        return np.isin(pieces, pieces[self.cavity])

    @cached_property
    def areas_mm2(self) -> Array:
        """(cuts,): of the cavity."""
        return (self.cavity * (self.cuts.share(CAVITY) > 0.5)).sum(axis=(1, 2)) * self.cuts.pixel_mm**2

    @property
    def step_mm(self) -> float:
        return float(self.cuts.grid.spacing_mm[0])

    @cached_property
    def radius_mm(self) -> float:
        """Of the epicardium, where it is nearly widest."""
        return self.cuts.pixel_mm * float(np.sqrt(np.percentile(self.heart[self.rings].sum(axis=(1, 2)), 85) / np.pi))

    @cached_property
    def line(self) -> tuple[Array, Array]:
        """Through the rings' centres: its point on the first cut, and its step from each to the next."""
        centres = [ndimage.center_of_mass(self.heart[number]) for number in self.rings]
        weights = np.sqrt(self.areas_mm2[self.rings] + 1e-9) * self.sureness[self.rings] ** 4
        slope, start = np.polyfit(self.rings, centres, 1, w=weights)
        return self.cuts.grid.to_lps(np.append(0, start)), np.append(1, slope) @ self.cuts.grid.steps_lps

    def at(self, place: float) -> Array:
        return self.line[0] + place * self.line[1]

    @cached_property
    def upwards(self) -> int:
        """1 if the base is on the later cuts, and else -1. The rings widen towards it."""
        return 1 if np.polyfit(self.rings, np.sqrt(self.areas_mm2[self.rings]), 1)[0] > 0 else -1

    @property
    def towards_right(self) -> Array:
        """A unit vector within the cuts, to the right ventricle."""
        near = np.zeros(self.cavity.shape)
        near[self.rings] = ndimage.maximum_filter(self.heart[self.rings], (1, 13, 13))
        index = self.cuts.grid.to_index(self.cuts.centre_lps(near * self.cuts.share(RIGHT_VENTRICLE)))
        way = self.cuts.grid.to_lps(index) - self.at(index[0])
        return unit(way + 1e-6 * self.cuts.grid.steps_lps[1])

    def basal_share(self, number: int) -> float:
        """How much of a cut counts as ventricle. As experts judge the base, that is all of it if half has a wall."""
        if not 0 <= number < len(self.cavity):
            return 0.0
        lower = number - self.upwards * np.arange(1 + max(round(BELOW_RADII * self.radius_mm / self.step_mm), 1))
        wall, *below = (
            (self.cuts.chances[n, ..., WALL] * self.heart[n]).sum() for n in lower.clip(0, len(self.heart) - 1)
        )
        return float(np.interp(wall / (max(below) + 1e-6), WALLED, [0, 1]))


def _next_ring(chances: Array, before: Array) -> Array:
    """The piece of a cut that overlaps the ring before it most, if either has its middle within the other."""
    pieces = ndimage.label(chances > FAINTEST)[0]
    overlaps = np.bincount(pieces[before], minlength=2)[1:]
    piece = ndimage.binary_fill_holes(pieces == 1 + overlaps.argmax())
    return piece & (overlaps.max() > 0.3 * min(piece.sum(), before.sum()))
