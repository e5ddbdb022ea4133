"""Picks the short-axis cine out of whatever images a folder holds."""

from collections import Counter, defaultdict
from functools import partial
from itertools import compress, pairwise

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.grid import USUAL_APEX_LPS
from cardiacmotion.io.dicom.planes import Plane

Cine = list[Plane]
"""One slice's frames, in order."""
PARALLEL = np.cos(np.radians(0.2))
ACROSS = np.cos(np.radians(55))
SAME_SLICE_MM = 0.1
FEWEST_TO_RIVAL = 5
"""A stack with this many slices could cover the ventricle, unlike a few long-axis views."""


def choose_stack(planes: list[Plane]) -> tuple[list[Cine], list[str]]:
    """The slices in order along their normal, with notes on the choice."""
    stacks = _stacks(planes)
    moving = [[kept for cines in stack if (kept := [c for c in cines if len(c) > 1])] for stack in stacks]
    stacks = sorted(map(_one_kind, moving if any(moving) else stacks), key=len, reverse=True)
    if len(stacks[0]) < 3:
        raise InputError("the DICOM images hold no stack of three or more parallel slices; export the short-axis cine")
    rivals = [stack for stack in stacks if len(stack) >= min(FEWEST_TO_RIVAL, len(stacks[0]))]
    if len(rivals) > 1:
        across = [stack for stack in rivals if abs(stack[0][0][0].normal @ USUAL_APEX_LPS) > 0.8]
        if len(across) != 1:
            listed = "; ".join(series_name([cines[-1] for cines in stack]) for stack in rivals)
            raise InputError(
                f"the DICOM folder holds several cine stacks ({listed}); keep only the short-axis one in it"
            )
        rivals = across
    frames = Counter(max(map(len, cines)) for cines in rivals[0]).most_common(1)[0][0]
    chosen, usual = [], np.median([cines[0][0].contrast for cines in rivals[0]], axis=0)
    for cines in rivals[0]:
        if not (whole := [cine for cine in cines if len(cine) == frames]):
            raise InputError(
                f"a slice of DICOM {series_name(cines)} has {len(cines[-1])} frames and the others {frames}: "
                "files are missing or extra"
            )
        chosen.append(min(whole[::-1], key=partial(_unlike, usual)))
    repeats = sum(len(cines) > 1 for cines in rivals[0])
    notes = [f"The images are DICOM {series_name(chosen)}: {len(chosen)} slices of {frames} frames."]
    return chosen, notes + [
        f"{repeats} slices were acquired more than once; of each, the last that is like the rest is used."
    ] * bool(repeats)


def cines_across(planes: list[Plane], stack: list[Cine]) -> list[Cine]:
    """The plain cines of the same study that cut across a stack's slices, in the order of their series."""
    first, usual = stack[0][0], np.median([cine[0].contrast for cine in stack], axis=0)
    across = [p for p in planes if p.study == first.study and abs(p.normal @ first.normal) < ACROSS and not p.special]
    cines = [cine for cine in _cines(across) if len(cine) >= FEWEST_FRAMES and not _unlike(usual, cine)]
    return sorted(cines, key=lambda cine: (cine[0].series[0], cine[0].order))


def choose_plane(planes: list[Plane]) -> Cine:
    cines = _cines(planes)
    if len(cines) > 1:
        raise InputError(f"the DICOM files hold {len(cines)} cine planes ({series_name(cines)}); give those of one")
    return cines[0]


def _stacks(planes: list[Plane]) -> list[list[list[Cine]]]:
    unique = {(p.instance, p.order, p.time_ms, *p.position_lps): p for p in planes}.values()  # files copied twice
    return [_slices(group) for group in _parallel(list(unique))]


def _cines(planes: list[Plane]) -> list[Cine]:
    return [cine for stack in _stacks(planes) for cines in stack for cine in cines]


def commonest_matrix(cines: list[Cine]) -> Plane:
    return max((cine[0] for cine in cines), key=lambda plane: sum(plane.same_matrix(other[0]) for other in cines))


def _one_kind(stack: list[list[Cine]]) -> list[list[Cine]]:
    """Without tagged or derived series, if the rest make a stack, or another matrix off its spacing."""
    plain = [rest for cines in stack if (rest := [cine for cine in cines if not cine[0].special])]
    stack = plain if len(plain) >= min(FEWEST_TO_RIVAL, len(stack)) else stack
    if len(stack) < 3:
        return stack
    usual = commonest_matrix([cine for cines in stack for cine in cines])
    levels = np.array([cines[0][0].position_lps @ usual.normal for cines in stack])
    spacing = np.median(np.abs(np.diff(levels)))
    kept = np.array([any(usual.same_matrix(cine[0]) for cine in cines) for cines in stack])
    for _ in stack:
        kept |= (np.abs(np.abs(levels[:, None] - levels[kept]) / spacing - 1) < 0.1).any(axis=1)
    return list(compress(stack, kept))


def _unlike(contrast: Array, cine: Cine) -> bool:
    """Whether its flip angle or echo time marks another kind of sequence. Slices of one stack differ a little."""
    return not np.allclose(cine[0].contrast, contrast, rtol=0.35)


def _parallel(planes: list[Plane]) -> list[list[Plane]]:
    """Slices of another matrix join a stack, unless they are a second stack through the same place."""
    by_matrix: list[list[Plane]] = []
    for plane in planes:
        alike = (group for group in by_matrix if group[0].study == plane.study and group[0].same_matrix(plane))
        if group := next(alike, None):
            group.append(plane)
        else:
            by_matrix.append([plane])
    stacks: list[list[Plane]] = []
    for group in sorted(by_matrix, key=len, reverse=True):
        if stack := next((other for other in stacks if _belongs(group, other)), None):
            stack.extend(group)
        else:
            stacks.append(group)
    return stacks


def _belongs(group: list[Plane], stack: list[Plane]) -> bool:
    normal = stack[0].normal
    if group[0].study != stack[0].study or abs(group[0].normal @ normal) < PARALLEL:
        return False
    own, others = (
        np.unique([np.rint(p.position_lps @ normal) for p in part if not p.special]) for part in (group, stack)
    )
    within = ((own >= others.min(initial=1e9)) & (own <= others.max(initial=-1e9))).sum()
    return bool(within < min(FEWEST_TO_RIVAL, max(len(others) - 1, 1)))


def _slices(planes: list[Plane]) -> list[list[Cine]]:
    """For each position, its acquisitions, earliest first."""
    normal = planes[0].normal
    planes = sorted(planes, key=lambda plane: plane.position_lps @ normal)
    starts = np.flatnonzero(np.diff([plane.position_lps @ normal for plane in planes]) > SAME_SLICE_MM) + 1
    return [_acquisitions(planes[a:b]) for a, b in pairwise([0, *starts, len(planes)])]


def _acquisitions(planes: list[Plane]) -> list[Cine]:
    by_series = defaultdict(list)
    for plane in sorted(planes, key=lambda plane: (plane.series[0], plane.order)):
        by_series[plane.series].append(plane)
    if all(len(found) == 1 for found in by_series.values()) and len({p.time_ms for p in planes}) == len(planes):
        return [sorted(planes, key=lambda plane: plane.time_ms or 0)]  # a series for each frame
    cines = []
    for found in by_series.values():
        times = np.array([plane.time_ms or 0 for plane in found])
        restarts = np.flatnonzero(np.diff(times) < 0) + 1
        # One series can hold a slice twice: its times then run through the whole beat again.
        runs = np.split(times, restarts)
        again = len(runs) > 1 and all(len(run) > 3 and np.ptp(run) > 0.8 * np.ptp(times) for run in runs)
        for start, end in pairwise([0, *(restarts if again else []), len(found)]):
            cines.append(sorted(found[start:end], key=lambda plane: plane.time_ms or 0))
    return cines


def series_name(cines: list[Cine]) -> str:
    return "series " + ", ".join(map(str, sorted({plane.series[0] for cine in cines for plane in cine})))
