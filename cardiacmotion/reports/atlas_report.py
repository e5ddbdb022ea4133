"""An atlas's folder and its self-contained page."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cardiacmotion.atlas.alignment import PHASES, SYSTOLE
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.means import MeanModel
from cardiacmotion.atlas.modes import KINDS
from cardiacmotion.atlas.space import template
from cardiacmotion.atlas.storage import ARRAYS, ATLAS, atlas_arrays, atlas_index
from cardiacmotion.atlas.tables import atlas_tables
from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.bullseye import RED_TO_BLUE, Palette
from cardiacmotion.reports.bullseye_plot import bullseye_plot, strain_bullseyes
from cardiacmotion.reports.drawing import PLOT, add_legend, drawing_of, panels, series_colour, style_plot
from cardiacmotion.reports.pages import render
from cardiacmotion.reports.svg import PAGE_WIDTH, sheet
from cardiacmotion.strain.deformation import COMPONENTS

SHOWN_MODES = 3


def save_atlas(atlas: Atlas, out: Path) -> None:
    with ATLAS.writing(out, atlas_index(atlas)) as folder:
        write_archive(folder / ARRAYS, atlas_arrays(atlas))
        (folder / "validation.json").write_text(json.dumps(ATLAS.head | atlas.validation, indent=1), encoding="utf-8")
        for name, table in atlas_tables(atlas).items():
            write_table(folder / f"{name}.csv", table)
        render(
            "atlas.html",
            folder / "report.html",
            atlas=atlas,
            counts=np.bincount(atlas.membership),
            kinds=KINDS,
            curves=_mean_curves(atlas),
            bullseyes={group: strain_bullseyes(model.strain[SYSTOLE, :17]).url for group, model in atlas.means.items()},
            temporal=_temporal_modes(atlas) if atlas.covered.all() else None,
            spatial=_spatial_modes(atlas),
            scatter=_scatter(atlas),
        )


def _band(axes: Axes, model: MeanModel, component: int, colour: str) -> Any:
    """A group's global strain, with one standard deviation either side."""
    mean, spread = model.strain[:, -1, component], model.strain_spread[:, -1, component]
    if np.isfinite(mean).sum() <= 2:  # only end-diastole and end-systole; the groups are set a little apart
        return axes.errorbar(100 * PHASES + 1.5 * len(axes.containers), mean, spread, fmt="o", color=colour)
    axes.fill_between(100 * PHASES, mean - spread, mean + spread, color=colour, alpha=0.18, linewidth=0)
    return axes.plot(100 * PHASES, mean, color=colour)[0]


def _mean_curves(atlas: Atlas) -> str:
    figure, grid = panels(1, 3, 2.8, PLOT)
    for component, axes in enumerate(grid[0]):
        handles = [_band(axes, model, component, series_colour(n)) for n, model in enumerate(atlas.means.values())]
        style_plot(axes, f"{COMPONENTS[component].capitalize()} strain, %", "aligned cycle, %")
    add_legend(grid[0, 0], handles, atlas.groups)
    return drawing_of(figure).url


def _temporal_modes(atlas: Atlas) -> str:
    figure, grid = panels(len(KINDS), SHOWN_MODES, 2.1, PLOT)
    for (row, mode), axes in np.ndenumerate(grid):
        for n, group in enumerate((None, *atlas.groups)):
            curves = atlas.modes[KINDS[row], group].temporal[:, mode : mode + 1]
            style = {"color": series_colour(n - 1)} if n else {"color": "black", "linestyle": "--"}
            axes.plot(100 * PHASES, curves if curves.size else np.full(len(PHASES), np.nan), **style)
        style_plot(axes, f"{KINDS[row]}, temporal mode {mode + 1}", "aligned cycle, %")
    add_legend(grid[0, 0], grid[0, 0].lines, ("all", *atlas.groups))
    return drawing_of(figure).url


def _spatial_modes(atlas: Atlas) -> str:
    modes, systole = atlas.modes["tucker", None], int(atlas.covered[:SYSTOLE].sum())
    plots, width = [], PAGE_WIDTH / (2 * SHOWN_MODES)
    for mode in range(min(SHOWN_MODES, len(modes.patterns))):
        change = modes.departure(mode, 2)[systole]
        for values, limit, title in (
            (100 * template().stretches(change)[:, 1], 15, "circumferential strain, %"),
            (template().travels(change)[:, 0] * template().regions.size_mm, 6, "outward motion, mm"),
        ):
            palette = Palette(RED_TO_BLUE, -limit, limit)
            plots.append(bullseye_plot(values, palette, f"Mode {mode + 1}\n{title}", width=width))
    return sheet(plots, 2 * SHOWN_MODES).url


def _scatter(atlas: Atlas) -> str:
    scores = np.pad(atlas.modes["tucker", None].scores, ((0, 0), (0, 2)))
    figure, grid = panels(1, 2, 3.6, (0.7, 0.45, 0.2, 0.1))
    for other, axes in enumerate(grid[0], 1):
        for n in range(len(atlas.groups)):
            axes.scatter(*scores[atlas.membership == n][:, [0, other]].T, s=22, color=series_colour(n), alpha=0.8)
        style_plot(axes, "", "mode 1, mm")
        axes.set_ylabel(f"mode {other + 1}, mm", size=8)
    add_legend(grid[0, 0], grid[0, 0].collections, atlas.groups)
    return drawing_of(figure).url
