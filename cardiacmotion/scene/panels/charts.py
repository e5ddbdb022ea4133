"""A bull's-eye and curves, drawn as items, so that following a frame only recolours them."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import qt

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports.bullseye import SEGMENT_OUTLINES, SEGMENT_PLACES, Palette, ink_on
from cardiacmotion.reports.ticks import ticks
from cardiacmotion.scene.panels.shown import Shown
from cardiacmotion.scene.panels.text import _

RADIUS = 100
WIDTH, HEIGHT = 168, 162
MOST_TICKS = 7
UNITS = {"percent": "%", "abnormality": " SD"}
ACCENT = (0.9, 0.62, 0.0)
NEUTRAL = (0.5, 0.5, 0.5)


def _colour(rgb: Any, alpha: float = 1.0) -> Any:
    return qt.QColor.fromRgbF(*map(float, rgb), alpha)


def _pen(rgb: Any, width: float, alpha: float = 1.0) -> Any:
    return qt.QPen(qt.QBrush(_colour(rgb, alpha)), width)


def _path(*lines: Array) -> Any:
    path = qt.QPainterPath()
    for points in lines:
        path.moveTo(*points[0].tolist())
        for x, y in points[1:].tolist():
            path.lineTo(x, y)
    return path


class Canvas:
    """Shows a scene of fixed size in a QGraphicsView."""

    def __init__(self, view: Any, left: float, top: float, width: float, height: float) -> None:
        self.scene = qt.QGraphicsScene()
        self.scene.setSceneRect(left, top, width, height)
        view.setScene(self.scene)
        view.setRenderHint(qt.QPainter.Antialiasing)
        view.setMinimumSize(int(width) + 4, int(height) + 4)
        self.ink = (0.8, 0.8, 0.8) if view.palette.color(qt.QPalette.Base).lightness() < 128 else (0.25, 0.25, 0.25)
        self._font = qt.QFont()
        self._font.setPixelSize(11)

    def text(self) -> Any:
        return self.scene.addSimpleText("", self._font)

    @staticmethod
    def write(item: Any, text: str, x: float, y: float, rgb: Any, across: float = 0.5) -> None:
        item.setText(text)
        item.setBrush(qt.QBrush(_colour(rgb)))
        item.setPos(float(x) - across * item.boundingRect().width(), float(y) - item.boundingRect().height() / 2)


class Bullseye(Canvas):
    def __init__(self, view: Any, clicked: Callable[[int | None], Any] | None = None) -> None:
        super().__init__(view, -RADIUS - 3, -RADIUS - 3, 2 * RADIUS + 6, 2 * RADIUS + 6)
        self._paths = [_path(RADIUS * np.vstack([outline, outline[0]]) * [1, -1]) for outline in SEGMENT_OUTLINES]
        self._segments, self._hatches = (
            [self.scene.addPath(path, _pen((0.75, 0.75, 0.75), 1)) for path in self._paths] for _ in range(2)
        )
        self._ring = self.scene.addPath(qt.QPainterPath(), _pen(ACCENT, 3))
        self._labels = [self.text() for _ in self._paths]
        for hatch in self._hatches:
            hatch.setBrush(qt.QBrush(_colour((0.3, 0.3, 0.3)), qt.Qt.BDiagPattern))
        if clicked:
            self._around = self.scene.addRect(
                self.scene.sceneRect, qt.QPen(qt.Qt.NoPen), qt.QBrush(_colour(NEUTRAL, 0))
            )
            self._around.setZValue(-1)
            for segment in (self._around, *self._segments):
                segment.setFlag(qt.QGraphicsItem.ItemIsSelectable)
            self.scene.connect("selectionChanged()", lambda: self._report(clicked))

    def show(self, values: Array, palette: Palette, poor: Collection[str] = (), chosen: int | None = None) -> None:
        for n, (value, rgb, (x, y)) in enumerate(
            zip(values[:17], palette.rgb(values[:17]), SEGMENT_PLACES, strict=True)
        ):
            self._segments[n].setBrush(qt.QBrush(_colour(rgb)))
            self._hatches[n].setVisible(str(n + 1) in poor)
            self.write(self._labels[n], figure_text(value, palette.digits), RADIUS * x, -RADIUS * y, ink_on(rgb))
        self._ring.setPath(self._paths[chosen - 1] if chosen else qt.QPainterPath())

    def _report(self, clicked: Callable[[int | None], Any]) -> None:
        for number, segment in enumerate((self._around, *self._segments)):
            if segment.isSelected():
                segment.setSelected(False)  # the ring marks it better than Qt's dashed box
                clicked(number or None)
                return


class Curves(Canvas):
    def __init__(self, view: Any) -> None:
        super().__init__(view, -40, -10, WIDTH + 52, HEIGHT + 44)
        self._grid, self._axes = (self.scene.addPath(qt.QPainterPath(), _pen(NEUTRAL, 1, a)) for a in (0.2, 1))
        self._systole = self.scene.addLine(0, 0, 0, 0, _pen(NEUTRAL, 1))
        self._lines = [self.scene.addPath(qt.QPainterPath()) for _ in range(18)]
        self._cursor = self.scene.addLine(0, 0, 0, 0, _pen((0.85, 0.2, 0.2), 1))
        self._x_title, self._systole_title = self.text(), self.text()
        self._x_labels, self._y_labels = ([self.text() for _ in range(MOST_TICKS + 2)] for _ in range(2))
        self._places = np.zeros(1)

    def show(self, shown: Shown, chosen: int | None) -> None:
        """Each segment's curve is faint, and the whole wall's bold."""
        when = shown.first_frame + np.arange(len(shown.values)) if shown.times_ms is None else shown.times_ms
        low, high = (end(np.append(shown.values, 0)) for end in (np.nanmin, np.nanmax))
        xs, ys = ticks(when[0], when[-1], MOST_TICKS), ticks(low, high, MOST_TICKS)
        xs = xs[(xs >= when[0]) & (xs <= when[-1]) & (xs % 1 == 0)]

        def x_of(values: Any) -> Any:
            return np.interp(values, when[[0, -1]], [0, WIDTH])

        def y_of(values: Any) -> Any:
            return np.interp(values, ys[[0, -1]], [HEIGHT, 0])

        self._places = x_of(when)
        for number, (line, curve) in enumerate(zip(self._lines, shown.values.T, strict=True), 1):
            line.setPath(_path(np.column_stack([self._places, y_of(curve)])) if np.isfinite(curve).all() else _path())
            bold = ACCENT if number == chosen else (0.2, 0.45, 0.8) if number == 18 else None
            line.setPen(_pen(bold, 2.5) if bold else _pen(NEUTRAL, 1, 0.4))
            line.setZValue(number == chosen)
        level, marks = (
            [np.array([[-3, y], [WIDTH, y]]) for y in y_of(ys)],
            [[[x, HEIGHT], [x, HEIGHT + 3]] for x in x_of(xs)],
        )
        self._grid.setPath(_path(*level))
        self._axes.setPath(
            _path(np.array([[0, 0], [0, HEIGHT], [WIDTH, HEIGHT]]), level[np.abs(ys).argmin()], *np.array(marks))
        )
        for label in (*self._x_labels, *self._y_labels):
            label.setText("")
        for label, value in zip(self._x_labels, xs, strict=False):
            self.write(label, f"{value:g}", x_of(value), HEIGHT + 11, self.ink)
        for label, value in zip(self._y_labels, ys, strict=False):
            self.write(
                label, f"{value:g}{UNITS.get(shown.measure.rpartition('_')[2], '')}", -5, y_of(value), self.ink, 1
            )
        self.write(
            self._x_title, _("frame") if shown.times_ms is None else _("time, ms"), WIDTH / 2, HEIGHT + 25, self.ink
        )
        x = float(self._places[shown.es_frame - shown.first_frame])
        self._systole.setLine(x, 0, x, HEIGHT)
        self.write(self._systole_title, _("ES"), x + 3, 7, NEUTRAL, 0)

    def point_at(self, place: int) -> None:
        x = float(self._places[np.clip(place, 0, len(self._places) - 1)])
        self._cursor.setLine(x, 0, x, HEIGHT)
