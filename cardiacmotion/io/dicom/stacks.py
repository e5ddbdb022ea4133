"""Picks the short-axis cine, and the long-axis ones, out of whatever images a folder holds."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.grid import USUAL_APEX_LPS
from cardiacmotion.imaging.view import USUAL_THICKNESS_MM
from cardiacmotion.io.dicom.cines import Cine, grouped, series_name
from cardiacmotion.io.dicom.kinds import CINE, DERIVED, PHASE, STRESS, TAGGED
from cardiacmotion.io.dicom.levels import distinct_levels
from cardiacmotion.io.dicom.planes import Plane

PARALLEL = np.cos(np.radians(2))
"""A repeat may be planned anew. At this tilt the wall lies about 1 mm out of its plane."""
ACROSS = np.cos(np.radians(55))
FEWEST_TO_RIVAL = 5
"""A stack with this many slices could cover the ventricle, unlike a few long-axis views."""
PREFERRED_KINDS = ({CINE}, {CINE, DERIVED}, {STRESS}, {TAGGED})
CHOOSE = "'cardiacmotion series' lists them, and --series chooses"


@dataclass(frozen=True, eq=False)
class Parallel:
    """Cines that may be the slices of one stack, with their repeats."""

    cines: list[Cine]

    @property
    def usual(self) -> Plane:
        """One with the commonest matrix."""
        counts = Counter(cine.matrix for cine in self.cines)
        return max(self.cines, key=lambda cine: counts[cine.matrix]).first

    @property
    def levels_mm(self) -> Array:
        return self.levels_along(self.usual.normal)

    def levels_along(self, normal: Array) -> Array:
        return np.array([cine.first.centre_lps for cine in self.cines]) @ normal

    def __len__(self) -> int:
        return len(distinct_levels(self.levels_mm, self.usual.thickness_mm))

    @property
    def short_axis(self) -> bool:
        return bool(abs(self.usual.normal @ USUAL_APEX_LPS) > 0.8)


def choose_stack(cines: list[Cine], chosen: bool) -> Parallel:
    """Series that the user has `chosen` are taken whatever their kind."""
    moving = _moving(cines)
    tiers = [[cine for cine in moving if cine.kind in kinds] for kinds in PREFERRED_KINDS]
    rivals = [_rivals(tier) for tier in (tiers if moving and not chosen else [moving or cines])]
    if not any(rivals):
        if others := _rivals(moving):
            raise InputError(
                f"the images hold no cine stack: {series_name(others[0].cines)} is {others[0].cines[0].kind}. "
                f"If that is wrong, {CHOOSE}"
            )
        raise InputError("the images hold no stack of three or more parallel slices; export the short-axis cine")

    def merit(stacks: list[Parallel]) -> tuple[int, bool]:
        return min(len(stacks[0]), FEWEST_TO_RIVAL), any(stack.short_axis for stack in stacks)

    stacks = max(filter(None, rivals), key=merit)
    tests: list[Callable[[Parallel], bool]] = [
        lambda stack: any(cine.timed for cine in stack.cines),
        lambda stack: stack.short_axis,
        lambda stack: max(map(len, stack.cines)) >= FEWEST_FRAMES,
    ]
    for test in tests:
        stacks = list(filter(test, stacks)) or stacks
    if len(stacks) > 1:
        if len({stack.usual.study for stack in stacks}) > 1:
            raise InputError("the images hold several cine stacks, from different studies; give those of one study")
        listed = "; ".join(series_name(stack.cines) for stack in stacks)
        raise InputError(f"the images hold several cine stacks ({listed}); {CHOOSE}")
    return stacks[0]


def cines_across(cines: list[Cine], stack: list[Cine], chosen: bool) -> list[Cine]:
    """The cines of a stack's study and kind that cut across its slices, in the order of their series."""
    usual = stack[len(stack) // 2]
    across = [
        cine
        for cine in cines
        if cine.first.study == usual.first.study and abs(cine.first.normal @ usual.first.normal) < ACROSS
        if len(cine) >= FEWEST_FRAMES and cine.ordered and cine.kind != PHASE and cine.first.modality != "ct"
        if chosen or (cine.kind == usual.kind != TAGGED or (cine.kind, usual.kind) == (CINE, DERIVED))
        if chosen or not unlike(cine.first, usual.first, by_name=False)
    ]
    return sorted(across, key=lambda cine: cine.acquired)


def choose_plane(cines: list[Cine]) -> Cine:
    cines = _moving(cines) or cines
    cines = [cine for cine in cines if cine.kind == CINE] or cines
    if len(cines) > 1:
        raise InputError(f"the images hold {len(cines)} cine planes ({series_name(cines)}); give one, or {CHOOSE}")
    return cines[0]


def unlike(one: Plane, other: Plane, by_name: bool = True) -> bool:
    """Whether the flip angle, the echo time or its name marks another sequence. Slices of one stack differ a little."""
    renamed = by_name and one.method and other.method and one.method != other.method
    pairs = zip(one.contrast, other.contrast, strict=True)
    return bool(renamed) or any(0 < min(pair) < 0.65 * max(pair) for pair in pairs)


def _moving(cines: list[Cine]) -> list[Cine]:
    """With the lone frames that are left of a moving series' other slices."""
    series = {plane.series for cine in cines if len(cine) > 1 for plane in cine.planes}
    return [cine for cine in cines if cine.first.series in series and cine.kind != PHASE]


def _rivals(cines: list[Cine]) -> list[Parallel]:
    """The stacks that could be the one, the largest first."""
    stacks: list[Parallel] = []
    for group in map(Parallel, sorted(grouped(cines, lambda cine: cine.matrix), key=len, reverse=True)):
        if (stack := next((other for other in stacks if _belongs(group, other)), None)) is not None:
            stack.cines.extend(group.cines)
        else:
            stacks.append(group)
    stacks.sort(key=len, reverse=True)
    return [stack for stack in stacks if len(stack) >= max(3, min(FEWEST_TO_RIVAL, len(stacks[0])))]


def _belongs(group: Parallel, stack: Parallel) -> bool:
    """Slices of another matrix join a stack, unless they are a second stack through the same place."""
    own, usual = group.cines[0].first, stack.cines[0].first
    if own.study != usual.study or abs(own.normal @ usual.normal) < PARALLEL:
        return False
    levels, others = (distinct_levels(part.levels_along(usual.normal), usual.thickness_mm) for part in (group, stack))
    thickness = max(own.thickness_mm or 0, usual.thickness_mm or 0) or USUAL_THICKNESS_MM
    overlapping = (np.abs(levels[:, None] - others).min(axis=1) < 0.75 * thickness).sum()
    return bool(overlapping < min(FEWEST_TO_RIVAL, max(len(others) - 1, 2)))
