"""The intervals of apical views that are joined."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.strain.curves import SEGMENT_ROWS
from cardiacmotion.strain.figures import FIGURES, INDEXED
from cardiacmotion.study.intervals import Intervals, stacked
from cardiacmotion.study.result import Result

OF_DISCS = ("edv_ml", "esv_ml", "sv_ml", "cardiac_output_l_per_min")
"""With their indexed forms, these are from the first two views, and their errors are shares of them."""


def combined_intervals(views: Sequence[Result], figures: Mapping[str, Any], strain: Array) -> Intervals:
    """`strain` (18, 4) is the combination's at end-systole. Each interval reaches as far as the views' do on average.

    The error of a mean is at most the mean of the errors, however they are related. One reader and one probe make them
    alike, so nothing is taken off.
    """
    if not all(view.intervals.figures for view in views):
        return Intervals()
    found = {}
    for name in (name for name in FIGURES if figures.get(name) is not None):
        plain = next((plain for plain, indexed in INDEXED.items() if indexed == name), name)
        among = views[:2] if plain in (*OF_DISCS, "ef_percent") else views
        given = [(view.measures.figures[plain], view.intervals.figures[plain]) for view in among if _has(view, plain)]
        if given:
            values, ends = (np.array(column, float) for column in zip(*given, strict=True))
            reach = (ends - values[:, None]).mean(axis=0) * (figures[name] / values.mean() if plain in OF_DISCS else 1)
            low, high = (float(f"{figures[name] + side:.4g}") for side in reach)
            found[name] = low, min(high, 100.0) if name == "ef_percent" else high
    reaches = np.ma.masked_invalid([_segment_reaches(view) for view in views]).mean(axis=0).filled(np.nan)
    ends = strain[..., None] + reaches
    return Intervals(found, dict(zip(SEGMENT_ROWS, ends, strict=True)))


def _segment_reaches(view: Result) -> Array:
    curves, ends = view.measures.segments, view.intervals.segments
    return stacked({name: ends[name] - curves[name][view.measures.es_frame, :, None] for name in ends}, SEGMENT_ROWS)


def _has(view: Result, name: str) -> bool:
    return name in view.intervals.figures and bool(view.measures.figures.get(name))
