"""Pictures that several reports share. All are SVG, with their text kept as text."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from io import StringIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.rcsetup import cycler

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports.bullseye import PALETTES, SEGMENT_OUTLINES, SEGMENT_PLACES, Palette, ink_on, measure_title
from cardiacmotion.strain.figures import RINGS

PLOT = (0.5, 0.45, 0.15, 0.3)
"""The margins that a plot's title and ticks need."""
CURVES = (0.5, 0.45, 0.15, 0.45)
"""The same, with room for the key of `draw_segment_curves`."""
DISC = (0.03, 0.02, 0.03, 0.3)
"""Those of a bull's-eye."""
COLOURS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#d55e00", "#000000", "#999999")
"""Okabe and Ito's, which colour-blind readers can tell apart, with grey for their yellow. Plots take them in turn."""
BAR_STEPS = 40
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "", "font.sans-serif": ["DejaVu Sans"]}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def series_colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def panels(
    rows: int, columns: int, height: float, margins: tuple[float, float, float, float], width: float = 11
) -> tuple[Figure, Array]:
    """A figure, by default page-wide, with margins in inches around each panel: left, bottom, right, top.

    Fixed margins, because a layout engine doubles the time of drawing.
    """
    figure = Figure(figsize=(width, rows * height), dpi=110)
    left, bottom, right, top = margins
    each = width / columns
    axes = np.empty((rows, columns), object)
    for row, column in np.ndindex(rows, columns):
        box = (column * each + left, (rows - 1 - row) * height + bottom, each - left - right, height - bottom - top)
        axes[row, column] = panel = figure.add_axes(tuple(np.divide(box, (width, rows * height) * 2)))
        panel.set_prop_cycle(cycler(color=COLOURS))
    return figure, axes


def svg_text(figure: Figure) -> str:
    """An `<svg>` element, which is also a whole file. The same figure always gives the same text."""
    with rc_context(_SVG_SETTINGS):
        figure.savefig(text := StringIO(), format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = _NOT_XML.sub("", text.getvalue())
    # Few readers have matplotlib's own font. These are narrower, so what was laid out for it still fits.
    return re.sub(r"'DejaVu Sans'(?=[^<>]*>)", "Arial, Helvetica", svg[svg.index("<svg") :])


def data_url(figure: Figure) -> str:
    return svg_url(svg_text(figure))


def svg_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def inline_svg(figure: Figure) -> str:
    """For a page's script to reach into. Ids would repeat there, so an artist's gid becomes its `data-part`."""
    return svg_text(figure).replace("<g id=", "<g data-part=")


def draw_bullseye(axes: Axes, values: Array, palette: Palette, title: str, poor: Collection[str] = ()) -> None:
    """`values` (17,) are written in their segments, above a colour bar."""
    colours = palette.rgb(values)
    # Unlike `add_patch`, `add_artist` does not walk each outline for the limits, which takes most of the time.
    for number, (outline, colour) in enumerate(zip(SEGMENT_OUTLINES, colours, strict=True), 1):
        axes.add_artist(Polygon(outline, facecolor=colour, edgecolor="white", gid=f"segment-{number}", clip_on=False))
    marked = [outline for number, outline in enumerate(SEGMENT_OUTLINES, 1) if str(number) in poor]
    axes.add_collection(PolyCollection(marked, facecolors="none", edgecolors="0.45", hatch="///", linewidths=0))
    for (x, y), value, colour in zip(SEGMENT_PLACES, values, colours, strict=True):
        axes.text(x, y, figure_text(value, palette.digits), ha="center", va="center", size=8, color=ink_on(colour))
    draw_colour_bar(axes, palette, -1.1)
    axes.set(xlim=(-1.02, 1.02), ylim=(-1.36, 1.02), aspect=1)
    axes.set_title(title, size=10, y=1)
    axes.set_axis_off()


def draw_colour_bar(axes: Axes, palette: Palette, top: float) -> None:
    """From x = -0.8 to 0.8. It is drawn within the axes, since matplotlib's own costs as much as a whole plot."""
    starts, values = (
        np.linspace(-0.8, 0.8, BAR_STEPS, endpoint=False),
        np.linspace(palette.low, palette.high, BAR_STEPS),
    )
    # Each step runs under the later ones, so that no seam shows between them.
    steps = [[(x, top), (0.8, top), (0.8, top - 0.08), (x, top - 0.08)] for x in starts]
    axes.add_collection(PolyCollection(steps, facecolors=palette.rgb(values), linewidths=0, clip_on=False))
    for x, value in zip((-0.8, 0, 0.8), np.linspace(palette.low, palette.high, 3), strict=True):
        axes.text(x, top - 0.11, f"{value:g}", ha="center", va="top", size=7, color="0.25")


def draw_segment_curves(axes: Axes, x: Array, strain: Array, poor: Collection[str] = ()) -> None:
    """`strain` is (frames, 17 or more). Each ring has a colour, and segments that tracked poorly are dashed."""
    for (ring, (first, last)), colour in zip((RINGS | {"apex": (17, 17)}).items(), COLOURS, strict=False):
        shown = [number for number in range(first, last + 1) if np.isfinite(strain[:, number - 1]).any()]
        for number in shown:
            style: dict[str, Any] = {"color": colour, "linestyle": "--" if str(number) in poor else "-", "alpha": 0.8}
            axes.add_line(Line2D(x, strain[:, number - 1], linewidth=0.8, gid=f"segment-{number}", **style))
        if shown:
            place = (0.17 * COLOURS.index(colour) + 0.02, 1.01)
            axes.text(*place, ring, color=colour, size=8, weight="bold", va="bottom", transform=axes.transAxes)


def strain_bullseyes(values: Array, poor: Collection[str] = (), titles: Mapping[int, str] | None = None) -> str:
    """A row of them from (17, measures), in the order of `PALETTES`: all, or the measures that have `titles`."""
    titles = titles or dict(enumerate(map(measure_title, list(PALETTES)[: values.shape[1]])))
    figure, grid = panels(1, len(titles), 2.8, DISC)
    for axes, (n, title) in zip(grid[0], titles.items(), strict=True):
        draw_bullseye(axes, values[:, n], list(PALETTES.values())[n], title, poor)
    return data_url(figure)


def add_legend(axes: Axes, handles: Sequence[Any], names: Iterable[str]) -> None:
    """The names are users' text, so dollar signs in them are not mathematics."""
    legend = axes.legend(handles, [f" {name}" for name in names], fontsize=8, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def style_plot(axes: Axes, title: str, x_label: str, above_key: bool = False) -> None:
    axes.set_title(title, size=10, y=1, pad=17 if above_key else 6)
    axes.set_xlabel(x_label, size=8)
    axes.tick_params(labelsize=8)
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
