"""The folder of a comparison with crystals."""

from pathlib import Path

import numpy as np

from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.drawing import PLOT, drawing_of, panels, style_plot
from cardiacmotion.reports.pages import render
from cardiacmotion.study.markers import LINES, MARKERS, MarkerComparison


def save_markers(found: MarkerComparison, out: Path) -> None:
    table = {"frame": np.repeat(found.frames, len(found.cubes)), "cube": found.cubes * len(found.frames)} | {
        f"{source}_{name}_percent": strain[..., n].ravel()
        for source, strain in zip(("crystal", "image"), found.strain, strict=True)
        for n, name in enumerate(LINES)
    }
    with MARKERS.writing(out, found.summary) as draft:
        write_table(draft / "strain.csv", table)
        write_archive(draft / "markers.npz", {"frames": found.frames, "strain": found.strain})
        render("markers.html", draft / "report.html", summary=found.summary, curves=_curves(found))


def _curves(found: MarkerComparison) -> dict[str, str]:
    pictures = {}
    for cube, strain in zip(found.cubes, np.moveaxis(found.strain, 2, 0), strict=True):
        figure, grid = panels(1, 3, 2.5, PLOT)
        for n, axes in enumerate(grid[0]):
            axes.plot(found.frames, strain[..., n].T, label=("crystals", "image"))
            style_plot(axes, f"{LINES[n].capitalize()} strain, %", "frame")
        grid[0, 0].legend(fontsize=8, frameon=False)
        pictures[cube] = drawing_of(figure).url
    return pictures
