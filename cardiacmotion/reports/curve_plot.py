"""A measure through the beat: of the whole wall, and of each segment."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports import svg
from cardiacmotion.reports.ticks import ticks
from cardiacmotion.strain.figures import RINGS

WIDTH, HEIGHT = 3.7 * svg.INCH, 2.7 * svg.INCH
LEFT, TOP, BOTTOM, RIGHT_MARGIN = 36, 32, HEIGHT - 32, 11
MOST_TICKS, TICK_LENGTH = 8, 3.5
HEADROOM = 0.05
"""Above and below the curves, as a share of their range."""
FEWEST_UNDOTTED = 4
"""Of frames. With fewer, a line alone would pass for a curve."""


@dataclass(frozen=True, eq=False)
class Curve:
    title: str
    values: Array
    """(frames,): of the whole wall."""
    segments: Array | None = None
    """(frames, 17 or more)"""
    interval: Sequence[float] | Array | None = None
    """Low and high, at end-systole."""

    @property
    def known(self) -> Array:
        """Every value of its lines that is not NaN."""
        values = np.append(self.values, [] if self.segments is None else self.segments[:, :17])
        return values[np.isfinite(values)]


@dataclass(frozen=True)
class _Frame:
    """The values at the plot's edges."""

    x: tuple[float, float]
    y: tuple[float, float]
    right: float

    def placed(self, x: Array | float, y: Array | float) -> Array:
        """(..., 2)"""
        across, up = np.interp(x, self.x, (LEFT, self.right)), np.interp(y, self.y, (BOTTOM, TOP))
        return np.stack(np.broadcast_arrays(across, up), axis=-1)


def curve_plot(
    curve: Curve, x: Array, x_label: str, poor: Collection[str] = (), es: int | None = None, width: float = WIDTH
) -> svg.Drawing:
    """`x` has each frame's time or number, and `es` is end-systole's place in it."""
    interval = np.array(() if curve.interval is None or not np.isfinite(curve.interval).all() else curve.interval)
    frame = _Frame((x[0], x[-1]), _limits(np.append(curve.known, interval)), width - RIGHT_MARGIN)
    # The page's cursor takes the first and the last frame's places from the edges of this background.
    elements = [svg.element("g", svg.polygon(svg.box(LEFT, TOP, frame.right, BOTTOM), fill="white"), id="beat")]
    elements += _axes(frame, x_label)
    if es is not None:
        elements.append(svg.lines([frame.placed(x[es], np.array(frame.y))], "#999999", 1, stroke_dasharray="1 1.65"))
    if curve.segments is not None:
        elements += _segments(frame, x, curve.segments, poor)
    whole = _runs(frame.placed(x, curve.values))
    elements.append(svg.lines(whole, "black", 2))
    elements += [svg.element("circle", cx=a, cy=b, r=2) for run in whole if len(run) < FEWEST_UNDOTTED for a, b in run]
    if es is not None and len(interval):
        ends = frame.placed(x[es], interval)
        caps = ends[:, None] + [[-4, 0], [4, 0]]
        elements.append(svg.element("g", svg.lines([ends, *caps], "black", 1.3), id="interval"))
    elements.append(svg.text(curve.title, (LEFT + frame.right) / 2, TOP - 17, svg.TITLE_SIZE))
    return svg.Drawing(width, HEIGHT, elements)


def _limits(values: Array) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = HEADROOM * (high - low if high - low > 1e-3 else max(abs(low), 1))
    return low - room, high + room


def _axes(frame: _Frame, x_label: str) -> list[str]:
    strokes, labels = [svg.box(LEFT, TOP, frame.right, BOTTOM)[[0, 3, 2]]], []
    for tick, label in _marks(*frame.x, whole=True).items():
        at = frame.placed(tick, frame.y[0])
        strokes.append(at + [[0, 0], [0, TICK_LENGTH]])
        labels.append(svg.text(label, at[0], BOTTOM + 13, svg.LABEL_SIZE))
    for tick, label in _marks(*frame.y).items():
        at = frame.placed(frame.x[0], tick)
        strokes.append(at - [[0, 0], [TICK_LENGTH, 0]])
        baseline = svg.middle_baseline(at[1], svg.LABEL_SIZE)
        labels.append(svg.text(label, LEFT - 2 * TICK_LENGTH, baseline, svg.LABEL_SIZE, "end"))
    labels.append(svg.text(x_label, (LEFT + frame.right) / 2, BOTTOM + 25, svg.LABEL_SIZE))
    return [svg.lines(strokes, "black", 0.8), *labels]


def _marks(low: float, high: float, whole: bool = False) -> dict[float, str]:
    """The ticks between the limits, or only those at `whole` numbers, with their labels."""
    values = ticks(low, high, MOST_TICKS)
    digits = 0 if whole else max(0, -int(np.floor(np.log10(values[1] - values[0]) + 1e-6)))
    shown = (value for value in values if low <= value <= high and not (whole and value % 1))
    return {value: figure_text(value, digits).replace("-", "\N{MINUS SIGN}") for value in shown}


def _segments(frame: _Frame, x: Array, values: Array, poor: Collection[str]) -> list[str]:
    """Each ring has a colour, which a key names, and segments that tracked poorly are dashed."""
    elements = []
    for place, (ring, (first, last)) in enumerate((RINGS | {"apex": (17, 17)}).items()):
        colour, shown = svg.COLOURS[place], [n for n in range(first, last + 1) if np.isfinite(values[:, n - 1]).any()]
        for number in shown:
            runs, dashes = _runs(frame.placed(x, values[:, number - 1])), "3 1.3" if str(number) in poor else "none"
            line = svg.lines(runs, colour, 0.8, stroke_opacity=0.8, stroke_dasharray=dashes)
            elements.append(svg.element("g", line, id=f"segment-{number}"))
        if shown:
            left = LEFT + 4 + 37 * place
            elements.append(svg.text(ring, left, TOP - 3, svg.LABEL_SIZE, "start", fill=colour, font_weight="bold"))
    return elements


def _runs(points: Array) -> list[Array]:
    """A line's parts between its NaNs."""
    parts = np.split(points, np.flatnonzero(np.diff(np.isnan(points[:, 1]))) + 1)
    return [part for part in parts if not np.isnan(part[0, 1])]
