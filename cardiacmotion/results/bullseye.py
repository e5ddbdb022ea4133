"""The bull's-eye's geometry and the colours of each measure, for reports and panels alike."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array

_SECTORS = [
    (inner, outer, np.radians(90 + 360 * n / count), np.pi / count)
    for inner, outer, count in ((0.74, 1.0, 6), (0.48, 0.74, 6), (0.2, 0.48, 4), (0.0, 0.2, 1))
    for n in range(count)
]


def _outline(inner: float, outer: float, middle: float, half: float) -> Array:
    angles = middle + half * np.linspace(-1, 1, 33)
    arc = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.concatenate([outer * arc, inner * arc[::-1]]) if inner else outer * arc


SEGMENT_OUTLINES = [_outline(*sector) for sector in _SECTORS]
"""Polygons in the unit disc, with y up: anterior is on top, and the septum on the left."""
SEGMENT_PLACES = [(a + b) / 2 * bool(a) * np.array([np.cos(at), np.sin(at)]) for a, b, at, _ in _SECTORS]


def segment_under(x: float, y: float) -> int | None:
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    for number, (inner, outer, middle, half) in enumerate(_SECTORS, 1):
        if inner <= radius <= outer and np.cos(angle - middle) >= np.cos(half):
            return number
    return None


@dataclass(frozen=True)
class Palette:
    """A matplotlib colour map over a fixed range, so that pictures of different hearts can be compared."""

    colours: str
    low: float
    high: float
    digits: int = 0

    def share(self, values: Array) -> Array:
        return (values - self.low) / (self.high - self.low)


PALETTES = {
    "radial_percent": Palette("RdBu_r", -70, 70),
    "circumferential_percent": Palette("RdBu", -30, 30),
    "longitudinal_percent": Palette("RdBu", -30, 30),
    "area_percent": Palette("RdBu", -50, 50),
    "quality": Palette("viridis", 0, 1, 2),
}
"""Red is contraction in every strain."""
ABNORMALITY = Palette("YlOrRd", 0, 5, 1)


def measure_title(name: str) -> str:
    return name.replace("_percent", " strain, %").replace("_", " ").capitalize()
