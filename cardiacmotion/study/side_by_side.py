"""Several results of one subject, such as rest and stress, segment by segment (Parajuli et al., section 4.2.3)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import figure_text
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import Format
from cardiacmotion.io.table_writing import Table, crossed
from cardiacmotion.strain.curves import GLOBAL, SEGMENT_ROWS
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.timing import PEAK_COLUMNS
from cardiacmotion.study.result import Result

SIDE_BY_SIDE = Format("CardiacMotion comparison of results", "side-by-side.json", 1)


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Changes are from the first result."""

    figures: dict[str, dict[str, float | None]]
    """Each result's global figures, by its name."""
    peaks: Array
    """(results, 18, 4 components, 3), as in `PEAK_COLUMNS`."""
    curves: tuple[Array, ...]
    """Each result's global strain from end-diastole, (frames, 4)."""
    warnings: tuple[str, ...]

    @property
    def summary(self) -> dict[str, Any]:
        return {"figures": self.figures, "warnings": list(self.warnings)}

    @property
    def table(self) -> Table:
        columns = {name: self.peaks[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)}
        changes = {
            f"change_in_{name}": (self.peaks - self.peaks[0])[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)
        }
        return {**crossed(result=list(self.figures), segment=SEGMENT_ROWS, component=COMPONENTS), **columns, **changes}

    def describe(self) -> list[str]:
        lines = [
            f"{name}: EF {figure_text(found['ef_percent'])}%, GLS {figure_text(found['gls_percent'])}%"
            for name, found in self.figures.items()
        ]
        return [*lines, *self.warnings]


def side_by_side(names: Sequence[str], results: Iterable[Result]) -> SideBySide:
    figures, curves, warnings, kinds, methods = {}, [], [], set(), set()
    peaks = np.full((len(names), len(SEGMENT_ROWS), 4, len(PEAK_COLUMNS)), np.nan)
    for name, result, rows in zip(names, results, peaks, strict=True):
        measures, found = result.measures, result.peaks()
        rows[-len(measures.segments.names) :] = np.stack([found[column] for column in PEAK_COLUMNS], axis=-1)
        figures[name] = measures.figures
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
    return SideBySide(figures, peaks, tuple(curves), tuple(warnings))


def load_side_by_side(folder: Path) -> SideBySide:
    index = SIDE_BY_SIDE.read_index(folder, "the comparison")
    with reading_archive(folder / "side-by-side.npz", "the comparison") as arrays:
        curves = tuple(arrays[f"curves_{n}"] for n in range(len(index["figures"])))
        return SideBySide(index["figures"], arrays["peaks"], curves, tuple(index["warnings"]))
