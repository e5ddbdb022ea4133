"""One cine for each slice of a stack, and what is amiss with any."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.io.dicom.cines import Cine, grouped, series_name
from cardiacmotion.io.dicom.kinds import CINE, DERIVED
from cardiacmotion.io.dicom.levels import MOST_SLICES, NEAR, Levels, even_levels
from cardiacmotion.io.dicom.phases import Timing, timing_of, usual_moments
from cardiacmotion.io.dicom.planes import LISTED, Plane
from cardiacmotion.io.dicom.stacks import FEWEST_TO_RIVAL, Parallel, unlike

WIDEST_HOLE_MM = 60.0
"""A cine farther than this from the rest shows something else."""
CROWDED = "has another slice of the same series beside it, so that the slices are not evenly spaced"
MISSING = "is missing or not parallel, so that the slices are not evenly spaced"


@dataclass(frozen=True, eq=False)
class Slice:
    cine: Cine
    timing: Timing
    off_mm: float = 0.0
    """From its place in the even stack."""
    flaw: str = ""
    """Why it cannot be trusted within the ventricle."""
    repeated: bool = False


@dataclass(frozen=True, eq=False)
class Stack:
    slices: list[Slice | None]
    """In order along `usual.normal`. A missing one is None."""
    usual: Plane
    """One whose matrix they are all to have."""
    levels: Levels
    frames: int

    @property
    def present(self) -> dict[int, Slice]:
        return {number: one for number, one in enumerate(self.slices) if one}

    @property
    def cines(self) -> list[Cine]:
        return [one.cine for one in self.present.values()]

    @property
    def flaws(self) -> dict[int, str]:
        return {n: one.flaw if one else MISSING for n, one in enumerate(self.slices) if not one or one.flaw}


def stack_of(parallel: Parallel, chosen: bool) -> Stack:
    """Of a slice's acquisitions, the last that is whole, in its place, and like the rest."""
    normal, thickness_mm, like = parallel.usual.normal, parallel.usual.thickness_mm, _usual_sequence(parallel)

    def level(cines: list[Cine]) -> Array:
        return Parallel(cines).levels_along(normal)

    alike = Parallel([cine for cine in parallel.cines if not unlike(cine.first, like)])
    levels = even_levels(level((alike if len(alike) >= FEWEST_TO_RIVAL else parallel).cines), thickness_mm)
    number = dict(zip(parallel.cines, levels.numbers(level(parallel.cines)).tolist(), strict=True))
    near = dict(zip(parallel.cines, levels.near(level(parallel.cines)).tolist(), strict=True))

    def standing(cine: Cine) -> tuple[bool, ...]:
        return near[cine], cine.kind == CINE, cine.kind == DERIVED, not unlike(cine.first, like), cine.timed

    places = _together(grouped(sorted(parallel.cines, key=number.__getitem__), number.__getitem__), number, levels)
    best = [[cine for cine in cines if standing(cine) == max(map(standing, cines))] for cines in places]
    moments = usual_moments([max(cines, key=len) for cines in best])
    timings = {cine: timing_of(cine, moments) for cines in best for cine in cines}
    used = [
        max(cines, key=lambda cine: (not timings[cine].flaw, len(cine) == len(moments), cine.acquired))
        for cines in best
    ]
    _check_order(used, best)
    first, last = number[used[0]], number[used[-1]]
    if not 3 <= last - first + 1 <= MOST_SLICES:
        raise InputError(f"the slices of {series_name(parallel.cines)} are not evenly spaced, and make no stack")
    usual = Parallel(used).usual
    levels = levels.refitted(level(used))
    slices: list[Slice | None] = [None] * (last - first + 1)
    for cine, cines, off_mm in zip(used, best, levels.off_mm(level(used)).tolist(), strict=True):
        flaw = timings[cine].flaw
        if off_mm > NEAR * levels.step_mm:
            flaw = f"lies {off_mm:.1f} mm out of place, so that the slices are not evenly spaced"
        elif not chosen and unlike(cine.first, like, by_name=False):
            flaw = f"has no cine like the others: {series_name([cine])} has another flip angle or echo time"
        slices[number[cine] - first] = Slice(cine, timings[cine], off_mm, flaw, sum(len(c) > 1 for c in cines) > 1)
    own = {cine.first.series for cine in used}
    for cine in (cine for cines in places for cine in cines if not near[cine] and cine.first.series in own):
        if (one := slices[number[cine] - first]) and not one.flaw and one.cine is not cine:
            slices[number[cine] - first] = replace(one, flaw=CROWDED)
    first_mm = levels.first_mm + first * levels.step_mm
    if usual.normal @ normal < 0:
        slices, first_mm = slices[::-1], -first_mm - (last - first) * levels.step_mm
    # The levels were measured along another slice's normal, which may be tilted a little.
    first_mm += usual.centre_lps @ (usual.normal - np.sign(usual.normal @ normal) * normal)
    return Stack(slices, usual, Levels(first_mm, levels.step_mm), len(moments))


def _usual_sequence(parallel: Parallel) -> Plane:
    """That which covers the most slices. Of equals, balanced cine has a larger flip angle than spoiled sequences."""
    firsts = [
        group[0].first for group in grouped(parallel.cines, lambda cine: (cine.first.contrast, cine.first.method))
    ]

    def merit(plane: Plane) -> tuple[int, float, int]:
        covered = Parallel([cine for cine in parallel.cines if not unlike(cine.first, plane)])
        return len(covered), float(np.median([cine.first.contrast[0] for cine in covered.cines])), -plane.series[0]

    return max(firsts, key=merit)


def _together(places: list[list[Cine]], number: dict[Cine, int], levels: Levels) -> list[list[Cine]]:
    gaps_mm = np.diff([number[cines[0]] for cines in places]) * levels.step_mm
    runs = np.split(np.arange(len(places)), np.flatnonzero(gaps_mm > WIDEST_HOLE_MM) + 1)
    return [places[n] for n in max(runs, key=len)]


def _check_order(used: list[Cine], acquisitions: list[list[Cine]]) -> None:
    for cine, cines in zip(used, acquisitions, strict=True):
        check_ordered(cine)
        if len(cines) > 1 and cine.first.origin == LISTED:
            raise InputError(f"{series_name(cines)} of the sequence lie in one plane; give only one of them")


def check_ordered(cine: Cine) -> None:
    if not cine.ordered:
        raise InputError(
            f"nothing tells the order of the frames of {series_name([cine])}: they have no trigger times, "
            "percentages of the cycle or instance numbers"
        )
