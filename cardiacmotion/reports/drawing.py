"""The statistical plots' common style, in matplotlib. It is slow to import, so a result's own figures do without."""

import re
from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from cardiacmotion.arrays import Array
from cardiacmotion.reports.svg import COLOURS, FONTS, INCH, LABEL_SIZE, TITLE_SIZE, Drawing

PLOT = (0.5, 0.45, 0.15, 0.3)
"""The margins that a plot's title and ticks need."""
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "", "font.sans-serif": ["DejaVu Sans"]}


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


def drawing_of(figure: Figure) -> Drawing:
    """The same figure always gives the same text."""
    with rc_context(_SVG_SETTINGS):
        figure.savefig(text := StringIO(), format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    content = text.getvalue().partition("<svg")[2].partition(">")[2].rpartition("</svg>")[0]
    width, height = INCH * figure.get_size_inches()
    # Few readers have matplotlib's own font. Ours are narrower, so what was laid out for it still fits.
    return Drawing(width, height, [re.sub(r"'DejaVu Sans'(, sans-serif)?(?=[^<>]*>)", FONTS, content)])


def add_legend(axes: Axes, handles: Sequence[Any], names: Iterable[str]) -> None:
    """The names are users' text, so dollar signs in them are not mathematics."""
    legend = axes.legend(handles, [f" {name}" for name in names], fontsize=LABEL_SIZE, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def style_plot(axes: Axes, title: str, x_label: str) -> None:
    axes.set_title(title, size=TITLE_SIZE, y=1)
    axes.set_xlabel(x_label, size=LABEL_SIZE)
    axes.tick_params(labelsize=LABEL_SIZE)
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
