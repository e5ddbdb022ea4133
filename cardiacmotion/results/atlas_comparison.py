"""One heart against an atlas."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.arrays import Array
from cardiacmotion.population.alignment import PHASES
from cardiacmotion.results.archive import reading_archive, write_archive
from cardiacmotion.results.atlas_tables import crossed
from cardiacmotion.results.bullseye import PALETTES
from cardiacmotion.results.folders import Format
from cardiacmotion.results.pages import render
from cardiacmotion.results.tables import Table, write_table

COMPARISON = Format("CardiacMotion atlas comparison", "comparison.json", 1)
ABNORMAL = 2.0
ABNORMALITY = PALETTES["abnormality"]


@dataclass(frozen=True, eq=False)
class AtlasComparison:
    predicted_group: str
    distances: dict[str, dict[str, Any]]
    """Each measure of distance, by group."""
    maps: Array
    """(groups, phases, 17): how abnormal each segment is, in the group's standard deviations."""
    scores: Array
    """(groups, 17): the same over the whole cycle."""
    warnings: tuple[str, ...]

    @property
    def groups(self) -> list[str]:
        return list(self.distances["distance"])

    @property
    def abnormal_segments(self) -> dict[str, list[int]]:
        """For each group, the segments more than two standard deviations from it, worst first."""
        return {
            group: [int(n) + 1 for n in np.argsort(-scores, kind="stable") if scores[n] > ABNORMAL]
            for group, scores in zip(self.groups, self.scores, strict=True)
        }

    @property
    def summary(self) -> dict[str, Any]:
        head = {"predicted_group": self.predicted_group, "abnormal_segments": self.abnormal_segments}
        return head | self.distances | {"measures": list(self.distances), "warnings": list(self.warnings)}

    @property
    def table(self) -> Table:
        keys = crossed(group=self.groups, phase_percent=list(100 * PHASES), segment=range(1, 18))
        return {**keys, "standard_deviations": self.maps.ravel()}

    def describe(self) -> list[str]:
        lines = [
            f"{group}: distance {self.distances['distance'][group]:.2f}; "
            f"abnormal segments: {', '.join(map(str, found)) or 'none'}"
            for group, found in self.abnormal_segments.items()
        ]
        return [f"Nearest group: {self.predicted_group}", *lines, *self.warnings]

    def save(self, folder: str | PathLike[str]) -> None:
        with COMPARISON.writing(Path(folder), self.summary) as draft:
            write_archive(draft / "comparison.npz", {"maps": self.maps, "scores": self.scores})
            write_table(draft / "abnormality.csv", self.table)
            pictures = {group: self._picture(n) for n, group in enumerate(self.groups)}
            render("comparison.html", draft / "report.html", summary=self.summary, pictures=pictures, names=NAMES)

    def _picture(self, group: int) -> str:
        from matplotlib.colors import ListedColormap

        from cardiacmotion.results.drawing import PLOT, data_url, draw_bullseye, panels, style_plot

        figure, ((disc, through),) = panels(1, 2, 3.3, PLOT)
        draw_bullseye(disc, self.scores[group], ABNORMALITY, "Over the cycle, in standard deviations")
        limits = {
            "vmin": ABNORMALITY.low,
            "vmax": ABNORMALITY.high,
            "cmap": ListedColormap(ABNORMALITY.rgb(np.linspace(ABNORMALITY.low, ABNORMALITY.high))),
        }
        figure.colorbar(through.pcolormesh(100 * PHASES, np.arange(1, 18), self.maps[group].T, **limits), ax=through)
        style_plot(through, "Each segment through the cycle", "aligned cycle, %")
        through.set(yticks=range(1, 18), ylim=(17.5, 0.5), facecolor="0.82")
        return data_url(figure)


def load_comparison(folder: Path) -> AtlasComparison:
    index = COMPARISON.read_index(folder, "the comparison")
    with reading_archive(folder / "comparison.npz", "the comparison") as arrays:
        distances = {name: index[name] for name in index["measures"]}
        return AtlasComparison(
            index["predicted_group"], distances, arrays["maps"], arrays["scores"], tuple(index["warnings"])
        )
