"""Crystal strain beside image strain."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.results.archive import reading_archive, write_archive
from cardiacmotion.results.bullseye import figure_text
from cardiacmotion.results.folders import Format
from cardiacmotion.results.pages import json_number, render
from cardiacmotion.results.tables import write_table
from cardiacmotion.strain.crystals import Alignment
from cardiacmotion.strain.deformation import COMPONENTS

MARKERS = Format("CardiacMotion marker comparison", "markers.json", 1)
LINES = COMPONENTS[:3]


@dataclass(frozen=True, eq=False)
class MarkerComparison:
    cubes: tuple[str, ...]
    segments: tuple[int | None, ...]
    frames: Array
    strain: Array
    """(2, frames, cubes, 4 components) in percent: the crystals', then the image's."""
    alignment: Alignment

    @property
    def correlations(self) -> Array:
        """(cubes, 4): Pearson's r between the two curves. NaN where either is flat or missing."""
        crystals, image = self.strain - self.strain.mean(axis=1, keepdims=True)
        spreads = crystals.std(axis=0), image.std(axis=0)
        return (crystals * image).mean(axis=0) / np.where(np.minimum(*spreads) > 0.01, spreads[0] * spreads[1], np.nan)

    @property
    def warnings(self) -> list[str]:
        untracked = [cube for n, cube in enumerate(self.cubes) if np.isnan(self.strain[1, 0, n, 0])]
        found = [f"The wall around cube {cube} was not tracked, so it has no image strain." for cube in untracked]
        if self.alignment.ambiguous:
            found.append(
                "The crystals fit several places around the wall equally well, so their segments are left out. "
                "Give their positions roughly in the image's coordinates to settle it."
            )
        return found

    @property
    def summary(self) -> dict[str, Any]:
        differences = np.abs(self.strain[1] - self.strain[0]).mean(axis=0)
        cubes = {
            cube: {
                "segment": self.segments[n],
                "correlation": dict(zip(LINES, map(json_number, self.correlations[n]), strict=False)),
                "mean_difference_points": dict(zip(LINES, map(json_number, differences[n]), strict=False)),
            }
            for n, cube in enumerate(self.cubes)
        }
        return {
            "cubes": cubes,
            "alignment_lps": self.alignment.matrix.tolist(),
            "misfit_mm": self.alignment.misfit_mm,
            "ambiguous": self.alignment.ambiguous,
            "warnings": self.warnings,
        }

    def describe(self) -> list[str]:
        lines = [
            f"{cube}: " + ", ".join(f"{name} r = {figure_text(r, 2)}" for name, r in zip(LINES, row, strict=False))
            for cube, row in zip(self.cubes, self.correlations, strict=True)
        ]
        return [
            *lines,
            f"The aligned crystals miss the tracked wall by {self.alignment.misfit_mm:.2f} mm.",
            *self.warnings,
        ]

    def save(self, folder: str | PathLike[str]) -> None:
        table = {"frame": np.repeat(self.frames, len(self.cubes)), "cube": self.cubes * len(self.frames)} | {
            f"{source}_{name}_percent": strain[..., n].ravel()
            for source, strain in zip(("crystal", "image"), self.strain, strict=True)
            for n, name in enumerate(LINES)
        }
        with MARKERS.writing(Path(folder), self.summary) as draft:
            write_table(draft / "strain.csv", table)
            write_archive(draft / "markers.npz", {"frames": self.frames, "strain": self.strain})
            render("markers.html", draft / "report.html", summary=self.summary, curves=self._curves())

    def _curves(self) -> dict[str, str]:
        from cardiacmotion.results.drawing import PLOT, data_url, panels, style_plot

        pictures = {}
        for cube, strain in zip(self.cubes, np.moveaxis(self.strain, 2, 0), strict=True):
            figure, grid = panels(1, 3, 2.5, PLOT)
            for n, axes in enumerate(grid[0]):
                axes.plot(self.frames, strain[..., n].T, label=("crystals", "image"))
                style_plot(axes, f"{LINES[n].capitalize()} strain, %", "frame")
            grid[0, 0].legend(fontsize=8, frameon=False)
            pictures[cube] = data_url(figure)
        return pictures


def load_markers(folder: Path) -> MarkerComparison:
    index = MARKERS.read_index(folder, "the marker comparison")
    with reading_archive(folder / "markers.npz", "the marker comparison") as arrays:
        alignment = Alignment(np.array(index["alignment_lps"]), index["misfit_mm"], index["ambiguous"])
        segments = tuple(cube["segment"] for cube in index["cubes"].values())
        return MarkerComparison(tuple(index["cubes"]), segments, arrays["frames"], arrays["strain"], alignment)
