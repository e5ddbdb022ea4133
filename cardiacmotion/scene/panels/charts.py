"""A bull's-eye and curves, drawn as items, so that following a frame only recolours them."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import qt

from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports.bullseye import SEGMENT_OUTLINES, SEGMENT_PLACES, Palette, ink_on

RADIUS = 100
WIDTH, HEIGHT = 210, 170
ACCENT = (0.9, 0.62, 0.0)
NEUTRAL = (0.5, 0.5, 0.5)


def _colour(rgb: Any, alpha: float = 1.0) -> Any:
    return qt.QColor.fromRgbF(*map(float, rgb), alpha)


def _pen(rgb: Any, width: float, alpha: float = 1.0) -> Any:
    return qt.QPen(qt.QBrush(_colour(rgb, alpha)), width)


def _path(points: Array) -> Any:
    path = qt.QPainterPath()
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
            [self.scene.addPath(path, _pen((1, 1, 1), 1)) for path in self._paths] for _ in range(2)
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
        super().__init__(view, -32, -12, WIDTH + 40, HEIGHT + 36)
        self._lines = [self.scene.addPath(qt.QPainterPath()) for _ in range(18)]
        self._zero, self._cursor = (self.scene.addLine(0, 0, 0, 0, _pen(rgb, 1)) for rgb in (NEUTRAL, (0.85, 0.2, 0.2)))
        self._labels = [self.text() for _ in range(3)]
        self._step = 0.0

    def show(self, values: Array, chosen: int | None, digits: int) -> None:
        """(frames, 18): each segment's curve is faint, and the whole wall's bold."""
        low, high = (float(end(np.append(values, 0))) for end in (np.nanmin, np.nanmax))
        self._step, scale = WIDTH / (len(values) - 1), HEIGHT / max(high - low, 1e-6)
        for number, (line, curve) in enumerate(zip(self._lines, values.T, strict=True), 1):
            points = np.column_stack([self._step * np.arange(len(curve)), (high - curve) * scale])
            line.setPath(_path(points) if np.isfinite(curve).all() else qt.QPainterPath())
            line.setPen(
                _pen(ACCENT, 2.5)
                if number == chosen
                else _pen((0.2, 0.45, 0.8), 2.5)
                if number == 18
                else _pen(NEUTRAL, 1, 0.4)
            )
            line.setZValue(number == chosen)
        self._zero.setLine(0, high * scale, WIDTH, high * scale)
        for label, value, y in zip(self._labels, (high, low), (0, HEIGHT), strict=False):
            self.write(label, figure_text(value, digits), -4, y, NEUTRAL, 1)

    def point_at(self, place: int, caption: str) -> None:
        x = float(np.clip(place * self._step, 0, WIDTH))
        self._cursor.setLine(x, 0, x, HEIGHT)
        self.write(self._labels[2], caption, WIDTH / 2, HEIGHT + 14, NEUTRAL)
