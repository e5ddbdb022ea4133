"""Healthy muscle deforms by about as much all over, and a diseased patch may differ by any amount.

In tagged MR of normal hearts, strain has tight normal ranges and grows towards the apex, so rings may differ more than
their parts (Moore et al., Radiology 214(2), 2000).
"""

import numpy as np

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.registration.deformation import CIRCUMFERENTIAL, DEPTHS, RINGS, StrainEnergy

USUAL_SPREAD = 0.038
"""In stretch. Beyond it a departure is taken for disease, and is hardly resisted."""
POWER = 0.21
SCALES = np.array([[0.4], [1], [1.15]], np.float32)
"""Of the radial, circumferential and longitudinal departures. A healthy wall's thickening varies the most."""
BETWEEN_RINGS = np.array([[[0.3]], [[0.3]], [[1]]], np.float32)
"""How much a whole ring's departure counts, in the same order."""


class Evenness(StrainEnergy):
    """E = weight * mean(k^2 ((1 + |d|^2 / k^2)^p - 1) / 2p), with k = `USUAL_SPREAD` and p = `POWER`.

    d is how far the three stretches, averaged through the wall, depart from the whole wall's. They share one norm, so
    where the images show one to differ, the others may too. Nothing is assumed about their means. The part of
    d's course in time that follows the whole wall's strain rate is left free, since that is a wall that is late.
    """

    _lateness = np.zeros((1, 1), np.float32)

    def prepare(self, elements: Array) -> None:
        shortening = length(np.moveaxis(elements[:, :, CIRCUMFERENTIAL], 1, -1)).mean(axis=1)
        if len(shortening) >= FEWEST_FRAMES:
            rate = unit(perpendicular(np.gradient(shortening), unit(shortening - 1)))
            self._lateness = np.outer(rate, rate).astype(np.float32)

    def _on_time(self, values: Array) -> Array:
        """(frames, ...), less what a delay explains. It is its own adjoint."""
        return values - np.tensordot(self._lateness, values, 1) if self._lateness.any() else values

    def __call__(self, elements: Array, gradient: Array) -> float:
        lengths = np.sqrt(np.square(elements).sum(axis=1))
        departures = self._on_time(_departures(lengths))
        grown = 1 + np.square(departures).sum(axis=1, keepdims=True) / USUAL_SPREAD**2
        by_length = np.repeat(_from_means(self._on_time(departures * grown ** (POWER - 1))), len(DEPTHS), axis=-1)
        gradient += (self.weight * by_length / lengths)[:, None] * elements
        return self.weight * len(DEPTHS) * USUAL_SPREAD**2 * float((grown**POWER - 1).sum(dtype=float)) / (2 * POWER)

    def jacobian(self) -> Array:
        rows = np.stack([self.points.jacobian(along, n).T for n, along in enumerate(self.points.directions)], axis=1)
        return _departures(rows).reshape(len(rows), -1).T * np.float32(np.sqrt(len(DEPTHS)))


def _departures(stretches: Array) -> Array:
    return _from_means(
        stretches.reshape(*stretches.shape[:2], -1, len(DEPTHS)) @ np.full(len(DEPTHS), 1 / len(DEPTHS), "f4")
    )


def _from_means(values: Array) -> Array:
    """For (any, 3 directions, points from the apex to the base). It is its own adjoint."""
    rings = values.reshape(*values.shape[:2], RINGS, -1)
    means = rings.mean(axis=3, keepdims=True)
    between = BETWEEN_RINGS * (means - means.mean(2, keepdims=True))
    return (rings - means + between).reshape(values.shape) * SCALES
