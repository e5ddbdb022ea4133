"""The plots of a cohort's statistics, each as an SVG whose text can be edited."""

import textwrap
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardiacmotion.cohort.statistics.analysis import Statistics
from cardiacmotion.cohort.statistics.means import CURVES, STRAINS
from cardiacmotion.cohort.statistics.variables import MEASURES
from cardiacmotion.reports.bullseye import PALETTES, measure_title
from cardiacmotion.reports.bullseye_plot import bullseye_plot
from cardiacmotion.reports.drawing import PLOT, add_legend, drawing_of, panels, series_colour, style_plot
from cardiacmotion.reports.statistics_text import number_text, title_of
from cardiacmotion.reports.svg import COLOURS, PAGE_WIDTH, Drawing, sheet

SYSTOLE = 0.4
"""The share of the axis that systole takes."""
LONGEST_NAME = 24


def statistics_plots(found: Statistics) -> dict[str, Drawing]:
    """By their files' names, with no suffix."""
    with rc_context({"text.parse_math": False}):  # users' names stay text
        plots = {}
        for variable in (variable for variable in found.variables if variable["family"] == MEASURES):
            plots[f"groups-{variable['name']}"] = drawing_of(_groups(found, variable))
            if found.rows("agreement", variable=variable["name"]):
                plots[f"agreement-{variable['name']}"] = drawing_of(_agreement(found, variable))
        for measure in (measure for measure in STRAINS if found.rows("segments", measure=measure)):
            plots[f"bullseyes-{measure}"] = _bullseyes(found, measure)
        if found.rows("curves"):
            plots["curves"] = drawing_of(_curves(found))
    return plots


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME // 2]}…{name[1 - LONGEST_NAME // 2 :]}"


def _groups(found: Statistics, variable: dict[str, str]) -> Figure:
    """Each subject, over its group's median and quartiles."""
    name, labels = variable["name"], [_short(group) for group in found.groups]
    longest = max(map(len, labels))
    slanted = (longest + 1) * len(labels) > 36
    below = 0.35 + 0.05 * longest * slanted
    figure = Figure(figsize=(3.6, 2.6 + below))
    axes = figure.add_axes((0.17, below / (2.6 + below), 0.8, 2.15 / (2.6 + below)))
    for n, row in enumerate(found.rows("groups", variable=name)):
        values = [each[name] for each in found.rows("subjects", group=row["group"]) if each[name] is not None]
        if len(values) > 2:
            axes.bar(n, row["q3"] - row["q1"], 0.64, row["q1"], color="0.93", edgecolor="0.55", linewidth=0.6)
            axes.plot([n - 0.32, n + 0.32], [row["median"]] * 2, color="black", solid_capstyle="butt", zorder=3)
        spread = np.random.default_rng(0).permutation(np.linspace(-0.22, 0.22, len(values) + 2)[1:-1])
        axes.plot(n + spread, values, "o", color=series_colour(n), **_dots(len(values)))
    style_plot(axes, textwrap.fill(title_of(variable), 36), "")
    axes.use_sticky_edges = False
    axes.set_xlim(-0.6, len(labels) - 0.4)
    axes.set_xticks(range(len(labels)), labels, rotation=40 * slanted, ha="right" if slanted else "center")
    return figure


def _dots(count: int) -> dict[str, Any]:
    return {"markersize": 4.5 if count < 60 else 2.5, "markeredgewidth": 0, "alpha": 0.85}


def _agreement(found: Statistics, variable: dict[str, str]) -> Figure:
    (row,), pairs = found.rows("agreement", variable=variable["name"]), found.rows("pairs", variable=variable["name"])
    ours, theirs = np.array([(pair["cohort"], pair["other"]) for pair in pairs]).T
    figure = Figure(figsize=(9, 3.4))
    both, differences = figure.add_axes((0.075, 0.15, 0.275, 0.72)), figure.add_axes((0.45, 0.15, 0.42, 0.72))
    both.plot(theirs, ours, "o", color=COLOURS[0], **_dots(len(ours)))
    ends = (min(*both.get_xlim(), *both.get_ylim()), max(*both.get_xlim(), *both.get_ylim()))
    both.plot(ends, ends, color="0.6", linewidth=0.8, zorder=1)
    both.set(xlim=ends, ylim=ends)
    differences.plot((ours + theirs) / 2, ours - theirs, "o", color=COLOURS[0], zorder=3, **_dots(len(ours)))
    differences.axhline(0, color="0.6", linewidth=0.6)
    for key, label in (("upper_limit", "+1.96 SD"), ("bias", "bias"), ("lower_limit", "−1.96 SD")):
        _level(differences, row, key, label)
    style_plot(both, textwrap.fill(title_of(variable), 36), "Other table")
    style_plot(differences, f"Bland–Altman, n = {len(ours)}", f"Mean of the two, {variable['unit']}".rstrip(", "))
    both.set_ylabel("Cohort", size=8)
    differences.set_ylabel(f"Cohort − other, {variable['unit']}".rstrip(", "), size=8)
    return figure


def _level(axes: Axes, row: dict[str, Any], key: str, label: str) -> None:
    """A line, in the band of its interval."""
    colour, style = ("black", "-") if key == "bias" else (COLOURS[5], "--")
    axes.axhspan(row[f"{key}_low"], row[f"{key}_high"], color=colour, alpha=0.1, linewidth=0)
    axes.axhline(row[key], color=colour, linestyle=style, linewidth=1)
    if key == "bias" or row["sd_of_differences"]:
        text = f"{label}: {number_text(row[key], row['sd_of_differences'])}"
        axes.text(1.015, row[key], text, transform=axes.get_yaxis_transform(), size=8, va="center")


def _title(found: Statistics, measure: str) -> str:
    if measure == "radial_percent" and "3D" not in found.traits["view"]:
        return "Transverse strain, %"
    return "Cavity volume, ml" if measure == "cavity_ml" else measure_title(measure)


def _bullseyes(found: Statistics, measure: str) -> Drawing:
    """A segment that under half of a group has is left grey, because its mean is not the group's."""
    plots, columns = [], max(4, min(len(found.groups), 6))
    for group, size in found.groups.items():
        means, counts = np.full(17, np.nan), np.zeros(17, int)
        for row in found.rows("segments", measure=measure, group=group):
            if 2 * row["n"] >= size:
                means[row["segment"] - 1], counts[row["segment"] - 1] = row["mean"], row["n"]
        shown = "–".join(map(str, sorted({counts[counts > 0].min(initial=counts.max()), counts.max()})))
        title = f"{_short(group)}, n = {shown}\n{_title(found, measure)}"
        plots.append(bullseye_plot(means, PALETTES[measure], title, width=PAGE_WIDTH / columns))
    return sheet(plots, columns)


def _curves(found: Statistics) -> Figure:
    measures = [measure for measure in CURVES if found.rows("curves", measure=measure)]
    figure, grid = panels(len(measures) // 3 + 1, 3, 2.8, PLOT)
    lines: dict[str, Any] = {}
    for axes, measure in zip(grid.flat, measures, strict=False):
        for n, group in enumerate(found.groups):
            if rows := found.rows("curves", measure=measure, group=group):
                phase, mean, sd = np.array([[row[key] for key in ("phase", "mean", "sd")] for row in rows], float).T
                x, colour = np.interp(phase, [0, 1, 2], [0, SYSTOLE, 1]), series_colour(n)
                axes.fill_between(x, mean - sd, mean + sd, color=colour, alpha=0.13, linewidth=0)
                (lines[group],) = axes.plot(x, mean, color=colour, linestyle="-" if n < len(COLOURS) else "--")
        style_plot(axes, _title(found, measure), "")
        axes.set_xticks([0, SYSTOLE, 1], ["ED", "ES", "ED"])
    counts = {group: max(row["n"] for row in found.rows("curves", group=group)) for group in lines}
    add_legend(grid.flat[len(measures)], list(lines.values()), [f"{_short(g)}, n = {n}" for g, n in counts.items()])
    for axes in grid.flat[len(measures) :]:
        axes.set_axis_off()
    return figure
