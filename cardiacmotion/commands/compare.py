"""`compare`: results of one subject side by side."""

from collections.abc import Sequence

import numpy as np

from cardiacmotion.commands.inputs import ResultInput, as_result
from cardiacmotion.errors import InputError
from cardiacmotion.results.atlas_tables import PEAK_COLUMNS, SEGMENTS
from cardiacmotion.results.side_by_side import SideBySide
from cardiacmotion.strain.curves import GLOBAL


def compare(results: Sequence[ResultInput], names: Sequence[str] | None = None) -> SideBySide:
    """Changes are from the first. The results are numbered unless named: a folder's name can identify a patient."""
    names = names or [f"Result {number}" for number in range(1, len(results) + 1)]
    if len(results) < 2 or len(set(names)) != len(results) or len(names) != len(results):
        raise InputError("a comparison needs two or more results, and if they are named, a different name for each")
    figures, curves, warnings, kinds, methods = {}, [], [], set(), set()
    peaks = np.full((len(results), len(SEGMENTS), 4, len(PEAK_COLUMNS)), np.nan)
    for name, given, rows in zip(names, results, peaks, strict=True):
        result = as_result(given, name)
        measures, found = result.measures, result.peaks()
        rows[-len(measures.segments.names) :] = np.stack([found[column] for column in PEAK_COLUMNS], axis=-1)
        figures[name] = measures.figures
        curves.append(np.roll(measures.segments[GLOBAL], -measures.ed_frame, axis=0))
        kinds.add((result.settings.strain, result.settings.layer))
        methods.add((result.method, result.settings.refine))
        if not result.ventricle.axes.oriented:
            warnings.append(f"{name} has no segment orientation, so only its global values are compared.")
        elif poor := measures.segments.poor():
            warnings.append(f"In {name}, these tracked poorly: {', '.join(poor)}.")
    if len(kinds) > 1:
        raise InputError("the results use different strain definitions or layers; run them with the same settings")
    if len(methods) > 1:
        warnings.append("The results come from different methods, so part of any change is the methods' difference.")
    return SideBySide(figures, peaks, tuple(curves), tuple(warnings))
