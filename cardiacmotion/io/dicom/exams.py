"""An exam's stack and long-axis views from its images, with notes on what was chosen and mended."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.view import View
from cardiacmotion.io.dicom.assembly import Pixels, assemble, lone_slice
from cardiacmotion.io.dicom.cines import Cine, cines_of, grouped, series_name
from cardiacmotion.io.dicom.kinds import CINE, PHASE
from cardiacmotion.io.dicom.phases import is_even, without_gaps
from cardiacmotion.io.dicom.planes import Plane
from cardiacmotion.io.dicom.slices import Stack, check_ordered, stack_of
from cardiacmotion.io.dicom.stacks import PARALLEL, choose_plane, choose_stack, cines_across, unlike

TOLD_OFF = 0.1
"""Of the spacing. A slice that is nearer its place is not mentioned."""
NEARLY_PARALLEL = np.cos(np.radians(15))
ONLY_CHOSEN = "Only the series that were chosen are read."


@dataclass(frozen=True, eq=False)
class Choice:
    stack: Stack
    long_axes: list[Cine]
    others: list[Cine]

    def is_parallel(self, cine: Cine, cosine: float = NEARLY_PARALLEL) -> bool:
        usual = self.stack.usual
        return cine.first.study == usual.study and bool(abs(cine.first.normal @ usual.normal) > cosine)

    def why_not(self, cine: Cine) -> str:
        """Of one of the `others`."""
        if cine.first.study != self.stack.usual.study:
            return "another study"
        if cine.kind != CINE or len(cine) == 1:
            return cine.kind if cine.kind != CINE else "still"
        if unlike(cine.first, self.stack.usual):
            return "another sequence"
        if not self.is_parallel(cine):
            return "neither in the stack nor a long-axis cine"
        if not self.is_parallel(cine, PARALLEL):
            return "tilted against the stack"
        level, levels = cine.first.centre_lps @ self.stack.usual.normal, self.stack.levels
        within = 0 <= levels.numbers(level) < len(self.stack.slices)
        return "another acquisition is used" if within and levels.near(level) else "not on the stack's slices"


def choose(cines: list[Cine], chosen: bool) -> Choice:
    stack = stack_of(choose_stack(cines, chosen), chosen)
    across = cines_across(cines, stack.cines, chosen)
    used = {*stack.cines, *across}
    return Choice(stack, across, [cine for cine in cines if cine not in used])


def read_planes(planes: list[Plane], pixels_of: Pixels, planar: bool, chosen: bool) -> View:
    """One plane if `planar`. `chosen` says that the user has named these series."""
    return read_stack(planes, pixels_of, planar, chosen)[0]


def read_stack(planes: list[Plane], pixels_of: Pixels, planar: bool, chosen: bool) -> tuple[View, Stack]:
    """That view, and the images that it is made of."""
    if not (cines := cines_of([plane for plane in planes if plane.kind != PHASE], chosen)):
        raise InputError("the images are phase images, as of flow; export the cine")
    if planar:
        check_ordered(cine := choose_plane(cines))
        stack = lone_slice(cine, cine.moments)
        return replace(assemble(stack, pixels_of), notes=tuple(_on_frames([cine]))), stack
    choice = choose(cines, chosen)
    view, long_axes = assemble(choice.stack, pixels_of), []
    notes = describe(choice) + [ONLY_CHOSEN] * chosen
    for cine in choice.long_axes:
        try:
            plane = assemble(lone_slice(cine, without_gaps(cine.moments)), pixels_of)
        except InputError as error:
            notes.append(f"Not used: {series_name([cine])}, because {error}.")
            continue
        notes += [f"Files are missing from {series_name([cine])}; those frames are interpolated."] * bool(plane.flaws)
        long_axes.append(replace(plane, source=series_name([cine]), flaws={}))
    return replace(view, notes=tuple(notes), long_axes=tuple(long_axes)), choice.stack


def describe(choice: Choice) -> list[str]:
    """Series are named by their numbers alone, since a description is free text."""
    stack, present = choice.stack, choice.stack.present
    source = "DICOM " * (stack.usual.origin == "series") + series_name(stack.cines)
    notes = [f"The images are {source}: {len(stack.slices)} slices of {stack.frames} frames."]
    if repeats := sum(one.repeated for one in present.values()):
        notes.append(f"Acquired more than once: {repeats} of the slices. The last that is like the rest is used.")
    for cines in grouped((cine for cine in stack.cines if cine.kind != CINE), lambda cine: cine.kind):
        notes.append(f"By its header, {series_name(cines)} is no plain cine, but {cines[0].kind}.")
    used = {plane.series[0] for cine in stack.cines for plane in cine.planes}
    beside = [c for c in choice.others if choice.is_parallel(c) and len(c) > 1 and c.first.series[0] not in used]
    if passed := [f"{series_name(cines)} ({choice.why_not(cines[0])})" for cines in grouped(beside, choice.why_not)]:
        notes.append(f"Passed over, though along the stack: {'; '.join(passed)}.")
    remarks = {}
    for number, one in present.items():
        if one.timing.places is not None:
            remarks[number] = f"has {len(one.cine)} phases, and is interpolated onto the others' {stack.frames}"
        if one.off_mm > TOLD_OFF * stack.levels.step_mm:
            moved = f"lies {one.off_mm:.1f} mm off the even spacing, and is taken to lie on it"
            remarks[number] = "; it ".join(filter(None, [remarks.get(number), moved]))
    remarks |= {n: f"{flaw}; what it lacks is interpolated" for n, flaw in stack.flaws.items()}
    remarks |= {n: one.flaw for n, one in present.items() if one.flaw and one.flaw != one.timing.flaw}
    for numbers in grouped(sorted(remarks), remarks.__getitem__):
        subject = "Each of slices" if len(numbers) > 1 else "Slice"
        notes.append(f"{subject} {', '.join(map(str, numbers))} {remarks[numbers[0]]}.")
    return notes + _on_frames([one.cine for one in present.values() if one.timing.places is None])


def _on_frames(cines: list[Cine]) -> list[str]:
    """Of cines with the same frames."""
    if not cines or len(cines[0]) == 1:
        return []
    if not (timed := [cine.moments for cine in cines if cine.timed]):
        in_one_file = cines[0].planes[0].path == cines[0].planes[1].path
        return [] if in_one_file else ["The frames have no times, so they are in order of series and instance number."]
    uneven = not is_even(np.median(timed, axis=0))
    return ["The frames are unevenly spaced in time; check that no phase is missing."] * uneven
