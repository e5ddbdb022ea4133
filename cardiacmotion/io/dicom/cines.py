"""Sorts images into cines: the frames of one acquisition of one slice, in order of time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.dicom.kinds import CINE, DERIVED, ONE_PHASE, STRESS
from cardiacmotion.io.dicom.planes import INDEX, LISTED, TRIGGER, Clock, Plane

SAME_SLICE_MM = 0.1
FEWEST_UNTIMED_SERIES = 5
"""Fewer stills of one place, with nothing to tell their phases, are more likely scouts or passes of contrast."""
LONGEST_FRAME_MS = 400.0


@dataclass(frozen=True, eq=False)
class Cine:
    planes: tuple[Plane, ...]
    moments: Array
    """Rising, in `unit`."""
    unit: str
    """ms, %, or index where only the order is known."""
    matrix: int
    """The same for cines of one study whose pixels have the same number, size and directions."""

    def __len__(self) -> int:
        return len(self.planes)

    @property
    def first(self) -> Plane:
        return self.planes[0]

    @property
    def timed(self) -> bool:
        return self.unit != "index"

    @property
    def ordered(self) -> bool:
        """False if only the files' names could tell the frames' order."""
        told = {(p.origin != LISTED and p.series[0], p.order, p.clocks.get(INDEX)) for p in self.planes}
        return self.timed or len(told) == len(self)

    @property
    def acquired(self) -> tuple[int, tuple[int, ...]]:
        return self.first.series[0], self.first.order

    @property
    def kind(self) -> str:
        """Perfusion and mapping take an image in each beat, so their trigger times stand still or leap."""
        first, times = self.first, np.array([plane.clocks.get(TRIGGER, np.nan) for plane in self.planes])
        if first.kind not in (CINE, DERIVED, STRESS) or first.modality != "cine" or len(self) < 4:
            return first.kind
        blanked = np.ptp(times) == 0 and (self.timed or first.stated_frames == len(self))
        still = np.ptp(times) < 0.3 * times.min() and not blanked
        return ONE_PHASE if still or np.median(np.diff(times)) > LONGEST_FRAME_MS else first.kind


def grouped[Item](items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def series_name(cines: Iterable[Cine]) -> str:
    planes = [plane for cine in cines for plane in cine.planes]
    return f"{planes[0].origin} " + ", ".join(map(str, sorted({plane.series[0] for plane in planes})))


def cines_of(planes: list[Plane], chosen: bool) -> list[Cine]:
    """Series that the user has `chosen` are taken for phases, however few they are."""
    unique = {(p.instance, p.series, p.order, *p.clocks.values(), *p.position_lps): p for p in planes}  # copies
    cines = []
    for matrix, group in enumerate(_by_matrix(unique.values())):
        levels = np.array([plane.position_lps for plane in group]) @ group[0].normal
        order, apart_mm = levels.argsort(), min(SAME_SLICE_MM, (group[0].thickness_mm or np.inf) / 4)
        for here in np.split(order, np.flatnonzero(np.diff(levels[order]) > apart_mm) + 1):
            cines += _acquisitions([group[n] for n in here], matrix, 2 if chosen else FEWEST_UNTIMED_SERIES)
    return cines


def _by_matrix(planes: Iterable[Plane]) -> list[list[Plane]]:
    groups: list[list[Plane]] = []
    for same in grouped(planes, lambda plane: (plane.study, plane.shape, plane.steps_lps.round(4).tobytes())):
        alike = (group for group in groups if group[0].study == same[0].study and group[0].same_matrix(same[0]))
        if group := next(alike, None):
            group += same
        else:
            groups.append(same)
    return groups


def _acquisitions(planes: list[Plane], matrix: int, fewest_untimed: int) -> list[Cine]:
    """Of images in one place."""
    planes = sorted(planes, key=lambda plane: (plane.series[0], plane.order))
    by_series, runs = grouped(planes, lambda plane: (plane.series, plane.kind)), []
    for found in (found for found in by_series if len(found) > 1):
        clock = _clock(found, len(found))
        runs += [(run, clock) for run in _runs(found, clock, restarting=True)]
    stills = (found[0] for found in by_series if len(found) == 1)
    for found in grouped(stills, lambda plane: (plane.kind, plane.thickness_mm, plane.method)):  # a series a phase
        if clock := _clock(found, 2):
            timed = [plane for plane in found if clock in plane.clocks]
            twice = len({plane.clocks[clock] for plane in timed}) < len(timed)
            runs += [(run, clock) for run in _runs(timed, clock, restarting=twice)]
        elif len(found) >= fewest_untimed:
            runs.append((found, None))
        else:
            runs += [([plane], None) for plane in found]
    return [_cine(run, clock, matrix) for run, clock in runs]


def _clock(planes: list[Plane], fewest: int) -> Clock | None:
    """Of those that enough planes have, the one that tells the most apart. An index is the last resort."""
    values = defaultdict(list)
    for plane in planes:
        for clock, value in plane.clocks.items():
            values[clock].append(value)
    running = [clock for clock, found in values.items() if len(found) >= fewest and len(set(found)) > 1]
    return max(running, key=lambda clock: (clock != INDEX, len(set(values[clock]))), default=None)


def _runs(planes: list[Plane], clock: Clock | None, restarting: bool) -> list[list[Plane]]:
    """A slice can be there twice: its times then run through the whole beat again, or each comes twice."""
    if clock is None:
        return [planes]
    times = np.array([plane.clocks[clock] for plane in planes])
    restarts = np.flatnonzero(np.diff(times) < 0) + 1
    whole = all(len(run) > 3 and np.ptp(run) > 0.7 * np.ptp(times) for run in np.split(times, restarts))
    if restarting and clock == TRIGGER and len(restarts) and whole:
        parts = [planes[start:end] for start, end in pairwise([0, *restarts, len(planes)])]
        return [run for part in parts for run in _runs(part, clock, restarting=False)]
    seen = Counter[float]()

    def turn(plane: Plane) -> int:
        seen[plane.clocks[clock]] += 1
        return seen[plane.clocks[clock]]

    return [sorted(run, key=lambda plane: plane.clocks[clock]) for run in grouped(planes, turn)]


def _cine(planes: list[Plane], clock: Clock | None, matrix: int) -> Cine:
    if clock is None or clock == INDEX:
        return Cine(tuple(planes), np.arange(len(planes), dtype=float), "index", matrix)
    moments, beat_ms = np.array([plane.clocks[clock] for plane in planes]), planes[0].beat_ms
    if clock[0] == "%" and beat_ms:
        return Cine(tuple(planes), moments * beat_ms / 100, "ms", matrix)
    return Cine(tuple(planes), moments, clock[0], matrix)
