"""The folder of a combination of apical views."""

from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.bullseye_plot import strain_bullseyes
from cardiacmotion.reports.curve_plot import Curve, curve_plot
from cardiacmotion.reports.methods_paragraph import combination_paragraph
from cardiacmotion.reports.pages import render
from cardiacmotion.reports.svg import PAGE_WIDTH, sheet
from cardiacmotion.strain.curves import GLOBAL
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.study.combination import COMBINATION, COMBINED_ARRAYS, Combination
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.notices import MAIN_FIGURES
from cardiacmotion.study.snapshots import VIEWS
from cardiacmotion.study.storage import curve_arrays
from cardiacmotion.study.tables import strain_table


def save_combination(found: Combination, out: Path) -> None:
    when, curves = {"frame": np.array(found.frames), "time_ms": found.times_ms}, found.segments
    titles = {2: "Longitudinal strain, %", 0: "Transverse strain, %"}
    with COMBINATION.writing(out, found.index) as draft:
        write_table(draft / "strain.csv", strain_table("segment", curves, when))
        write_table(
            draft / "volumes.csv", when | {"cavity_ml": found.cavity_ml, "myocardium_ml": [None] * len(found.frames)}
        )
        write_archive(
            draft / COMBINED_ARRAYS,
            curve_arrays("segment", curves) | {"cavity_ml": found.cavity_ml, "times_ms": found.times_ms},
        )
        (draft / "methods.txt").write_text((methods := combination_paragraph(found)) + "\n", encoding="utf-8")
        render(
            "combination.html",
            draft / "report.html",
            summary=found.summary,
            figures={name: title for name, title in FIGURES.items() if found.summary.get(name) is not None},
            views=VIEWS,
            headline=MAIN_FIGURES,
            intervals=Intervals.of_summary(found.summary),
            segments=[(f"{n} {name}", str(n), found.at_end_systole[n - 1]) for n, name in enumerate(NAMES, 1)],
            methods=methods,
            bullseyes=strain_bullseyes(found.at_end_systole[:17], curves.poor(), titles).url,
            curves=_curves(found),
        )


def _curves(found: Combination) -> str:
    x, x_label = (found.times_ms, "ms") if np.isfinite(found.times_ms).all() else (np.array(found.frames), "frame")
    curves = (
        Curve("Longitudinal strain, %", found.segments[GLOBAL][:, 2], found.segments.strain[..., 2]),
        Curve("Biplane volume, ml", found.cavity_ml),
    )
    return sheet(
        [curve_plot(curve, x, x_label, found.segments.poor(), width=PAGE_WIDTH / 2) for curve in curves], 2
    ).url
