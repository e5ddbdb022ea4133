"""A result's self-contained page."""

from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.io.table_writing import Table
from cardiacmotion.reports.contours import CONTOUR_COLOURS, drawn_loops
from cardiacmotion.reports.pages import render
from cardiacmotion.reports.player import player_data
from cardiacmotion.reports.result_plots import bullseye_plots, curve_plots, strains
from cardiacmotion.reports.wall_view import WallView
from cardiacmotion.strain.curves import GLOBAL
from cardiacmotion.strain.figures import FIGURES, SOURCES
from cardiacmotion.strain.surface import MovingWall
from cardiacmotion.study.intervals import stacked
from cardiacmotion.study.notices import MAIN_FIGURES
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import VIEWS

METHODS = {"track": "Flow network tracking", "fit": "Polyaffine fit", "simulate": "An atlas's mean motion"}


def write_report(result: Result, path: Path, methods: str, thickness: Table, wall: MovingWall) -> None:
    """With the methods paragraph, the table of thickness and the wall that its folder holds too."""
    settings, summary = result.settings, result.summary
    given = [name for name in FIGURES if summary.get(name) is not None]
    render(
        "result.html",
        path,
        summary=summary,
        method=f"{VIEWS[settings.view]} view, fitted in its plane"
        if settings.view
        else METHODS[result.method] + " with refinement" * settings.refine,
        methods=methods,
        sources=SOURCES,
        textured=result.evidence.textured,
        figures=FIGURES,
        headline=[name for name in MAIN_FIGURES if name in given],
        groups=_groups([name for name in given if name not in MAIN_FIGURES]),
        strains=strains(result),
        bullseyes={name: plot.inline for name, plot in bullseye_plots(result).items()},
        curves={name: plot.inline for name, plot in curve_plots(result).items()},
        contour_colours=CONTOUR_COLOURS,
        corrected=_corrected(result),
        timed=result.evidence.times_ms is not None,
        rows=_peak_rows(result),
        thickness=_thickness_rows(thickness),
        player=player_data(result, drawn_loops(result), WallView.of(result, wall)),
    )


def _groups(names: list[str]) -> dict[str, list[str]]:
    """Under the catalogue's headings, in its order."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(FIGURES[name].group, []).append(name)
    return groups


def _corrected(result: Result) -> dict[int, int]:
    """The number of each frame that the user corrected or outlined too, by its place in the beat."""
    places = {*map(result.place_of, result.corrected_frames), *result.corrections.frames.tolist()}
    return {place: result.frames[place] for place in sorted(places)}


def _peak_rows(result: Result) -> list[dict[str, Any]]:
    """The whole wall first, then each segment and region that is in view."""
    rows, measures, shown = [], result.measures, [strain.place for strain in strains(result)]
    when = "peak_frame" if result.evidence.times_ms is None else "time_to_peak_ms"
    for curves, known in ((measures.segments, result.intervals.segments), (measures.regions, result.intervals.regions)):
        peaks, intervals = result.peaks(curves), stacked(known, curves.names)
        # The global figures are stored to two decimals, and the whole wall's row must round as they do.
        at_systole, peak = (peaks[name].astype(float).round(2) for name in ("end_systolic_percent", "peak_percent"))
        columns = (at_systole, intervals, peak, peaks[when])
        for n, name in enumerate(curves.names):
            if np.isnan(curves.quality[0, n]):
                continue
            row = (_row(name) if curves is measures.segments else {"name": name, "segment": None, "whole": False}) | {
                "strains": [[column[n, place] for column in columns] for place in shown],
                "peaked": bool(np.isfinite(peaks["peak_percent"][n]).any()),
                "quality": curves.quality[:, n].mean(),
                "poor": name in curves.poor(),
            }
            rows.append(row)
    return sorted(rows, key=lambda row: not row["whole"])


def _thickness_rows(table: Table) -> list[dict[str, Any]]:
    rows = [
        _row(name) | {"ed": ed, "es": es, "thickening": thickening}
        for name, ed, es, thickening in zip(*table.values(), strict=True)
        if np.isfinite([ed, es]).any()
    ]
    return sorted(rows, key=lambda row: not row["whole"])


def _row(name: str) -> dict[str, Any]:
    """Of a segment, or of the whole wall."""
    if name == GLOBAL:
        return {"name": "Whole wall", "segment": None, "whole": True}
    return {"name": f"{name} {NAMES[int(name) - 1]}", "segment": name, "whole": False}
