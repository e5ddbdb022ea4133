"""Several results of one subject, such as rest and stress, segment by segment (Parajuli et al., section 4.2.3)."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.results.archive import reading_archive, write_archive
from cardiacmotion.results.atlas_tables import PEAK_COLUMNS, SEGMENTS, crossed
from cardiacmotion.results.bullseye import figure_text
from cardiacmotion.results.folders import Format
from cardiacmotion.results.pages import render
from cardiacmotion.results.tables import Table, write_table
from cardiacmotion.strain.deformation import COMPONENTS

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
        return {**crossed(result=list(self.figures), segment=SEGMENTS, component=COMPONENTS), **columns, **changes}

    def describe(self) -> list[str]:
        lines = [
            f"{name}: EF {figure_text(found['ef_percent'])}%, GLS {figure_text(found['gls_percent'])}%"
            for name, found in self.figures.items()
        ]
        return [*lines, *self.warnings]

    def save(self, folder: str | PathLike[str]) -> None:
        from cardiacmotion.results.drawing import PLOT, add_legend, data_url, panels, strain_bullseyes, style_plot
        from cardiacmotion.results.report import FIGURES

        figure, grid = panels(1, 3, 2.8, PLOT)
        for n, axes in enumerate(grid[0]):
            for curve in self.curves:
                axes.plot(100 * np.arange(len(curve)) / len(curve), curve[:, n], marker="o" if len(curve) < 8 else "")
            style_plot(axes, f"{COMPONENTS[n].capitalize()} strain, %", "frames from end-diastole, % of the clip")
        add_legend(grid[0, 0], grid[0, 0].lines, self.figures)
        first, at_systole, bullseyes = next(iter(self.figures)), self.peaks[:, :17, :, 0], {}
        for name, strain in zip(self.figures, at_systole, strict=True):
            if np.isfinite(strain).any():
                bullseyes[f"{name} at end-systole"] = strain_bullseyes(strain)
            if name != first and np.isfinite(strain - at_systole[0]).any():
                bullseyes[f"Change from {first} to {name}"] = strain_bullseyes(strain - at_systole[0])
        with SIDE_BY_SIDE.writing(Path(folder), self.summary) as draft:
            write_table(draft / "segments.csv", self.table)
            write_archive(
                draft / "side-by-side.npz",
                {"peaks": self.peaks} | {f"curves_{n}": c for n, c in enumerate(self.curves)},
            )
            values = {"summary": self.summary, "labels": FIGURES, "curves": data_url(figure), "bullseyes": bullseyes}
            render("side-by-side.html", draft / "report.html", **values)


def load_side_by_side(folder: Path) -> SideBySide:
    index = SIDE_BY_SIDE.read_index(folder, "the comparison")
    with reading_archive(folder / "side-by-side.npz", "the comparison") as arrays:
        curves = tuple(arrays[f"curves_{n}"] for n in range(len(index["figures"])))
        return SideBySide(index["figures"], arrays["peaks"], curves, tuple(index["warnings"]))
