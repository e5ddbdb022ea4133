"""The folder of one heart's comparison with an atlas."""

from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.atlas.alignment import PHASES
from cardiacmotion.atlas.comparison import COMPARISON, AtlasComparison
from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.bullseye import PALETTES
from cardiacmotion.reports.bullseye_plot import bullseye_plot
from cardiacmotion.reports.drawing import PLOT, drawing_of, panels, style_plot
from cardiacmotion.reports.pages import render
from cardiacmotion.reports.svg import sheet

ABNORMALITY = PALETTES["abnormality"]


def save_comparison(found: AtlasComparison, out: Path) -> None:
    with COMPARISON.writing(out, found.summary) as draft:
        write_archive(draft / "comparison.npz", {"maps": found.maps, "scores": found.scores})
        write_table(draft / "abnormality.csv", found.table)
        pictures = {group: _picture(found, found.groups.index(group)) for group in found.reference_first}
        render("comparison.html", draft / "report.html", summary=found.summary, pictures=pictures, names=NAMES)


def _picture(found: AtlasComparison, group: int) -> str:
    disc = bullseye_plot(found.scores[group], ABNORMALITY, "Over the cycle, in standard deviations")
    figure, ((through,),) = panels(1, 1, 3.3, PLOT, width=5.5)
    limits = {
        "vmin": ABNORMALITY.low,
        "vmax": ABNORMALITY.high,
        "cmap": ListedColormap(ABNORMALITY.rgb(np.linspace(ABNORMALITY.low, ABNORMALITY.high))),
    }
    figure.colorbar(through.pcolormesh(100 * PHASES, np.arange(1, 18), found.maps[group].T, **limits), ax=through)
    style_plot(through, "Each segment through the cycle", "aligned cycle, %")
    through.set(yticks=range(1, 18), ylim=(17.5, 0.5), facecolor="0.82")
    return sheet([disc, drawing_of(figure)], 2).url
