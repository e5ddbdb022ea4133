"""Draws the plots of docs/benchmarks.md from that page's own tables: `make docs`. It measures nothing."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[2] / "docs"
ERRORS = {
    "mm": "position error",
    "radial": "radial strain error",
    "circumferential": "circumferential\nstrain error",
    "longitudinal": "longitudinal\nstrain error",
}
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#999999"


def table(heading):
    """The first table under a heading, as a dict for each row."""
    section = (DOCS / "benchmarks.md").read_text(encoding="utf-8").split(f"# {heading}\n")[1]
    lines = re.search(r"(^\|.*\n)+", section, re.MULTILINE)[0].splitlines()
    head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(head, row, strict=True)) for row in rows]


def against_peers():
    groups = {
        heading: [row for row in table(heading) if " / " in row["mm"]]
        for heading in ("Fibre-mechanics hearts", "Our simulator's hearts")
    }
    columns, figure = ERRORS | {"seconds": "time"}, Figure((10, 5.6), layout="constrained")
    grid = figure.subplots(2, len(columns), sharex=True, sharey="row", height_ratios=list(map(len, groups.values())))
    for panels, (heading, rows) in zip(grid, groups.items(), strict=True):
        for axes, column in zip(panels, columns, strict=True):
            pairs = (map(float, row[column].split("/")) for row in rows)
            ratios, cases = [ours / theirs for ours, theirs in pairs], [row["case"] for row in rows]
            colours = [BLUE if ratio <= 1 else ORANGE for ratio in ratios]
            axes.barh(cases, [ratio - 1 for ratio in ratios], 0.6, left=1, color=colours)
            axes.axvline(1, color="black", linewidth=0.8)
            axes.set(xscale="log", ylim=(len(rows) - 0.4, -0.6))
            axes.set_xticks([0.125, 0.25, 0.5, 1, 2, 4], ["1/8", "1/4", "1/2", "1", "2", "4"])
            axes.minorticks_off()
        panels[0].set_ylabel(heading)
    for axes, title in zip(grid[0], columns.values(), strict=True):
        axes.set_title(title)
    figure.supxlabel("Ours divided by the best peer's, on simulated hearts. Left of 1, ours is lower.")
    return figure


def echo_stages():
    rows, figure = table("What each echo stage adds"), Figure((10, 3), layout="constrained")
    cases = list(dict.fromkeys(row["case"] for row in rows))
    for axes, case in zip(figure.subplots(1, len(cases), sharex=True, sharey=True), cases, strict=True):
        errors = {row["stages"].replace("`", ""): float(row["mm"]) for row in rows if row["case"] == case}
        axes.barh(list(errors), list(errors.values()), 0.6, color=[BLUE if "(default)" in s else GREY for s in errors])
        axes.set(title=case, ylim=(len(errors) - 0.4, -0.6))
    figure.supxlabel("Position error at end-systole in mm, on simulated echo")
    return figure


if __name__ == "__main__":
    sizes = {"font.size": 9, "axes.titlesize": 9, "figure.labelsize": 10}
    frame = {"axes.spines.top": False, "axes.spines.right": False}
    # With a fixed salt and no date, the same tables give the same file.
    mpl.rcParams.update({"svg.hashsalt": "benchmarks", "svg.fonttype": "none", **sizes, **frame})
    for name, draw in (("peers", against_peers), ("echo-stages", echo_stages)):
        draw().savefig(DOCS / "plots" / f"{name}.svg", metadata={"Date": None, "Creator": None})
