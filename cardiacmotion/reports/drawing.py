"""Pictures that several reports share."""

from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports.bullseye import PALETTES, SEGMENT_OUTLINES, SEGMENT_PLACES, Palette, ink_on, measure_title

PLOT = (0.5, 0.45, 0.15, 0.3)
"""The margins that a plot's title and ticks need."""


def panels(rows: int, columns: int, height: float, margins: tuple[float, float, float, float]) -> tuple[Figure, Array]:
    """A page-wide figure, with margins in inches around each panel: left, bottom, right, top.

    Fixed margins, because a layout engine doubles the time of drawing.
    """
    figure = Figure(figsize=(11, rows * height), dpi=110)
    left, bottom, right, top = margins
    width = 11 / columns
    axes = np.empty((rows, columns), object)
    for row, column in np.ndindex(rows, columns):
        box = (column * width + left, (rows - 1 - row) * height + bottom, width - left - right, height - bottom - top)
        axes[row, column] = figure.add_axes(tuple(np.divide(box, (11, rows * height) * 2)))
    return figure, axes


def data_url(figure: Figure) -> str:
    picture = BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return "data:image/png;base64," + b64encode(picture.getvalue()).decode()


def draw_bullseye(axes: Axes, values: Array, palette: Palette, title: str, poor: Collection[str] = ()) -> None:
    """`values` (17,) are written in their segments, so no colour bar is needed."""
    colours = palette.rgb(values)
    axes.add_collection(PolyCollection(SEGMENT_OUTLINES, facecolors=colours, edgecolors="white"))
    marked = [outline for number, outline in enumerate(SEGMENT_OUTLINES, 1) if str(number) in poor]
    axes.add_collection(PolyCollection(marked, facecolors="none", edgecolors="0.45", hatch="///", linewidths=0))
    for (x, y), value, colour in zip(SEGMENT_PLACES, values, colours, strict=True):
        axes.text(x, y, figure_text(value, palette.digits), ha="center", va="center", size=8, color=ink_on(colour))
    axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02), aspect=1)
    axes.set_title(title, size=10, y=1)
    axes.set_axis_off()


def strain_bullseyes(values: Array, poor: Collection[str] = (), titles: Mapping[int, str] | None = None) -> str:
    """A row of them from (17, measures), in the order of `PALETTES`: all, or the measures that have `titles`."""
    titles = titles or dict(enumerate(map(measure_title, list(PALETTES)[: values.shape[1]])))
    figure, grid = panels(1, len(titles), 2.45, (0.03, 0.02, 0.03, 0.3))
    for axes, (n, title) in zip(grid[0], titles.items(), strict=True):
        draw_bullseye(axes, values[:, n], list(PALETTES.values())[n], title, poor)
    return data_url(figure)


def add_legend(axes: Axes, handles: Sequence[Any], names: Iterable[str]) -> None:
    """The names are users' text, so dollar signs in them are not mathematics."""
    legend = axes.legend(handles, [f" {name}" for name in names], fontsize=8, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def style_plot(axes: Axes, title: str, x_label: str) -> None:
    axes.set_title(title, size=10, y=1)
    axes.set_xlabel(x_label, size=8)
    axes.tick_params(labelsize=8)
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
