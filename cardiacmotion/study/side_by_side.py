"""Several results of one subject, such as rest and stress, segment by segment (Parajuli et al., section 4.2.3)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import figure_text, interval_text, json_number
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import Format
from cardiacmotion.io.table_writing import Table, crossed
from cardiacmotion.strain.curves import GLOBAL, SEGMENT_ROWS
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.strain.timing import PEAK_COLUMNS
from cardiacmotion.study.changes import change_interval, is_real
from cardiacmotion.study.intervals import ENDS, Intervals, stacked
from cardiacmotion.study.result import HEADLINE, Result

SIDE_BY_SIDE = Format("CardiacMotion comparison of results", "side-by-side.json", 2)
VERDICTS = {True: "a real change", False: "within the error"}


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Changes are from the first result."""

    figures: dict[str, dict[str, float | None]]
    """Each result's global figures, by its name."""
    peaks: Array
    """(results, 18, 4 components, 3), as in `PEAK_COLUMNS`."""
    curves: tuple[Array, ...]
    """Each result's global strain from end-diastole, (frames, 4)."""
    frame_times_ms: tuple[float | None, ...]
    """From one frame of each to the next, where that is known."""
    intervals: tuple[Intervals, ...]
    warnings: tuple[str, ...]

    @cached_property
    def changes(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By later result and by figure: the `change`, its 95% `interval`, and whether it is `real`."""
        (_, first), *later = self.figures.items()
        found: dict[str, dict[str, dict[str, Any]]] = {name: {} for name, _ in later}
        for (name, figures), intervals in zip(later, self.intervals[1:], strict=True):
            for key, after in figures.items():
                if after is not None and (before := first.get(key)) is not None:
                    own = np.array([each.figures.get(key, (np.nan, np.nan)) for each in (self.intervals[0], intervals)])
                    real = is_real(ends := change_interval(np.array(before), own[0], np.array(after), own[1]))
                    interval = None if real is None else [json_number(end, 6) for end in ends]
                    found[name][key] = {"change": json_number(after - before, 6), "interval": interval, "real": real}
        return found

    @cached_property
    def segment_changes(self) -> Array:
        """(results, 18, 4 components, 2): the interval of each end-systolic strain's change. The first has none."""
        ends, strain = self._segment_intervals, self.peaks[..., 0]
        return np.concatenate([ends[:1] * np.nan, change_interval(strain[0], ends[0], strain[1:], ends[1:])])

    @property
    def _segment_intervals(self) -> Array:
        return np.stack([stacked(each.segments, SEGMENT_ROWS) for each in self.intervals])

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "figures": self.figures,
            "frame_times_ms": list(self.frame_times_ms),
            "changes": self.changes,
            "intervals": {name: each.summary for name, each in zip(self.figures, self.intervals, strict=True)},
            "warnings": list(self.warnings),
        }

    @property
    def table(self) -> Table:
        columns = {name: self.peaks[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)}
        columns |= {
            f"change_in_{name}": (self.peaks - self.peaks[0])[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)
        }
        for prefix, ends in (("", self._segment_intervals), ("change_in_", self.segment_changes)):
            columns |= {f"{prefix}end_systolic_{end}_percent": ends[..., n].ravel() for n, end in enumerate(ENDS)}
        real = [{True: "yes", False: "no", None: None}[is_real(ends)] for ends in self.segment_changes.reshape(-1, 2)]
        keys = crossed(result=list(self.figures), segment=SEGMENT_ROWS, component=COMPONENTS)
        return {**keys, **columns, "change_is_real": real}

    def describe(self) -> list[str]:
        lines = [
            f"{name}: EF {figure_text(found['ef_percent'])}%, GLS {figure_text(found['gls_percent'])}%"
            for name, found in self.figures.items()
        ]
        return [*lines, *self.verdicts()]

    def verdicts(self) -> list[str]:
        """On the change in each headline figure, and then the warnings."""
        lines = [
            f"{FIGURES[key].label} changes by {figure_text(changes[key]['change'])} points in {name} "
            f"(95%: {interval_text(changes[key]['interval'])}): {VERDICTS[changes[key]['real']]}."
            for name, changes in self.changes.items()
            for key in HEADLINE.values()
            if key in changes and changes[key]["interval"]
        ]
        return [*lines, *self.warnings]


def side_by_side(names: Sequence[str], results: Iterable[Result]) -> SideBySide:
    intervals, steps = [], []
    figures, curves, warnings, kinds, methods = {}, [], [], set(), set()
    peaks = np.full((len(names), len(SEGMENT_ROWS), 4, len(PEAK_COLUMNS)), np.nan)
    for name, result, rows in zip(names, results, peaks, strict=True):
        measures, found = result.measures, result.peaks()
        rows[-len(measures.segments.names) :] = np.stack([found[column] for column in PEAK_COLUMNS], axis=-1)
        figures[name] = measures.figures
        times = result.evidence.times_ms
        steps.append(None if times is None else json_number(np.diff(times).mean()))
        intervals.append(result.intervals)
        if not result.intervals.figures:
            warnings.append(f"{name} has no intervals, so no change in it is called real. Run it again to get them.")
        curves.append(np.roll(measures.segments[GLOBAL], -measures.ed_frame, axis=0))
        kinds.add((result.settings.strain, result.settings.layer))
        methods.add((result.method, result.settings.refine, result.modality, result.settings.view))
        if not result.ventricle.axes.oriented:
            warnings.append(f"{name} has no segment orientation, so only its global values are compared.")
        elif poor := measures.segments.poor():
            warnings.append(f"In {name}, these tracked poorly: {', '.join(poor)}.")
    if len(kinds) > 1:
        raise InputError("the results use different strain definitions or layers; run them with the same settings")
    if len(methods) > 1:
        warnings.append("The results come from different methods, modalities or views, which is part of any change.")
    return SideBySide(figures, peaks, tuple(curves), tuple(steps), tuple(intervals), tuple(warnings))


def load_side_by_side(folder: Path) -> SideBySide:
    index = SIDE_BY_SIDE.read_index(folder, "the comparison")
    with reading_archive(folder / "side-by-side.npz", "the comparison") as arrays:
        curves = tuple(arrays[f"curves_{n}"] for n in range(len(index["figures"])))
        steps = tuple(index.get("frame_times_ms", [None] * len(curves)))  # version 1 has neither these nor intervals
        intervals = tuple(Intervals.of_summary(index.get("intervals", {}).get(name, {})) for name in index["figures"])
        return SideBySide(index["figures"], arrays["peaks"], curves, steps, intervals, tuple(index["warnings"]))
