"""The bull's-eye that every report draws."""

from collections.abc import Collection, Mapping

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports import svg
from cardiacmotion.reports.bullseye import PALETTES, SEGMENT_OUTLINES, SEGMENT_PLACES, Palette, ink_on, measure_title

WIDTH = 2.5 * svg.INCH
BAR_STEPS, BAR_HEIGHT = 40, 7
BAR_ROOM = 28
"""What a colour bar takes with its labels and a margin above and below, in points."""
HATCH_STEP = 5.5
"""In points, along a row."""


def bullseye_plot(
    values: Array, palette: Palette, title: str, poor: Collection[str] = (), width: float = WIDTH
) -> svg.Drawing:
    """`values` (17,) are written in their segments, above a colour bar. Those that tracked poorly are hatched."""
    radius, top = width / 2 - 4, 24 + svg.LINE_SPACING * svg.TITLE_SIZE * title.count("\n")
    centre, scale, colours = np.array([width / 2, top + radius]), [radius, -radius], palette.rgb(values)
    outlines = {str(number): centre + outline * scale for number, outline in enumerate(SEGMENT_OUTLINES, 1)}
    elements = [
        svg.element("g", svg.polygon(outline, fill=colour, stroke="white"), id=f"segment-{number}")
        for (number, outline), colour in zip(outlines.items(), svg.hex_colours(colours), strict=True)
    ]
    elements += [svg.lines(_hatching(outlines[number]), "#737373", 0.8) for number in outlines if number in poor]
    inks = svg.hex_colours(np.array([ink_on(colour) for colour in colours]))
    for (x, y), value, ink in zip(centre + np.multiply(SEGMENT_PLACES, scale), values, inks, strict=True):
        baseline = svg.middle_baseline(y, svg.LABEL_SIZE)
        elements.append(svg.text(figure_text(value, palette.digits), x, baseline, svg.LABEL_SIZE, fill=ink))
    elements += colour_bar(palette, width / 2, top + 2 * radius, 1.6 * radius)
    elements.append(svg.text(title, width / 2, top - 8, svg.TITLE_SIZE))
    return svg.Drawing(width, top + 2 * radius + BAR_ROOM, elements)


def strain_bullseyes(values: Array, poor: Collection[str] = (), titles: Mapping[int, str] | None = None) -> svg.Drawing:
    """A row of them from (17, measures), in the order of `PALETTES`: all, or the measures that have `titles`."""
    titles = titles or dict(enumerate(map(measure_title, list(PALETTES)[: values.shape[1]])))
    palettes, width = list(PALETTES.values()), min(WIDTH, svg.PAGE_WIDTH / len(titles))
    plots = [bullseye_plot(values[:, n], palettes[n], title, poor, width) for n, title in titles.items()]
    return svg.sheet(plots, len(plots))


def colour_bar(palette: Palette, middle: float, below: float, width: float) -> list[str]:
    left, right, top = middle - width / 2, middle + width / 2, below + 8
    colours = svg.hex_colours(palette.rgb(np.linspace(palette.low, palette.high, BAR_STEPS)))
    # Each step runs under the later ones, so that no seam shows between them.
    steps = [
        svg.element("rect", x=x, y=top, width=right - x, height=BAR_HEIGHT, fill=colour)
        for x, colour in zip(np.linspace(left, right, BAR_STEPS, endpoint=False), colours, strict=True)
    ]
    labels = zip((left, middle, right), np.linspace(palette.low, palette.high, 3), strict=True)
    return steps + [svg.text(f"{value:g}", x, top + BAR_HEIGHT + 8, 7, fill="#404040") for x, value in labels]


def _hatching(outline: Array) -> list[Array]:
    """Diagonal strokes within a polygon. An SVG pattern would need an id, which a page of several plots repeats."""
    ring, strokes = np.vstack([outline, outline[:1]]), []
    diagonals = ring.sum(axis=1) / HATCH_STEP
    for diagonal in np.arange(np.ceil(diagonals.min()), diagonals.max()):
        edges = np.flatnonzero(np.diff(diagonals > diagonal))
        shares = (diagonal - diagonals[edges]) / np.diff(diagonals)[edges]
        crossings = ring[edges] + shares[:, None] * np.diff(ring, axis=0)[edges]
        strokes += list(crossings[crossings[:, 0].argsort()].reshape(-1, 2, 2))
    return strokes
