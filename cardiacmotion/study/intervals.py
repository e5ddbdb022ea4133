"""The 95% intervals of a result's figures, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import json_number
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.measures import scaled_figures

ENDS = ("low", "high")
USUAL_WIDTHS = {"ef_percent": 10.0, "gls_percent": 4.0, "gcs_percent": 5.0, "grs_percent": 20.0}
"""In points, from low to high: about the widest that a good exam gives."""


@dataclass(frozen=True, eq=False)
class Intervals:
    """A figure that is left out has none. Nor has any of a result from before format 6, or of an atlas's motion."""

    figures: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Low and high, by the figure's name."""
    segments: dict[str, Array] = field(default_factory=dict)
    """(4 components, 2): low and high at end-systole, in percent, by the names of `Measures.segments`. NaN is none."""
    regions: dict[str, Array] = field(default_factory=dict)
    """The same, by the names of `Measures.regions`."""

    @classmethod
    def of_summary(cls, summary: Mapping[str, Any]) -> "Intervals":
        segments, regions = (
            {
                name: np.array([row.get(f"{component}_percent", (np.nan, np.nan)) for component in COMPONENTS], float)
                for name, row in summary.get(key, {}).items()
            }
            for key in ("segment_intervals", "region_intervals")
        )
        figures = {name: (float(low), float(high)) for name, (low, high) in summary.get("intervals", {}).items()}
        return cls(figures, segments, regions)

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "intervals": {name: list(ends) for name, ends in self.figures.items()},
            "segment_intervals": _rows(self.segments),
            "region_intervals": _rows(self.regions),
        }

    @property
    def breadth(self) -> float:
        """The mean width of the headline figures' intervals, in `USUAL_WIDTHS`. It is infinite where there is none."""
        widths = [np.ptp(self.figures[name]) / usual for name, usual in USUAL_WIDTHS.items() if name in self.figures]
        return float(np.mean(widths)) if widths else np.inf

    def scaled(self, factor: float) -> "Intervals":
        low, high = (scaled_figures({name: ends[n] for name, ends in self.figures.items()}, factor) for n in (0, 1))
        return replace(self, figures={name: (low[name] or 0.0, high[name] or 0.0) for name in self.figures})


def stacked(intervals: Mapping[str, Array], names: Sequence[str]) -> Array:
    """(names, 4 components, 2), of `Intervals.segments` or `Intervals.regions`. It is NaN where there is none."""
    shape = (len(COMPONENTS), 2)
    return np.reshape([intervals.get(name, np.full(shape, np.nan)) for name in names], (len(names), *shape))


def _rows(intervals: Mapping[str, Array]) -> dict[str, dict[str, list[float | None]]]:
    return {
        name: {
            f"{component}_percent": [json_number(end, 2) for end in ends]
            for component, ends in zip(COMPONENTS, row, strict=True)
            if np.isfinite(ends).all()
        }
        for name, row in intervals.items()
        if np.isfinite(row).any()
    }
