"""The borders that the network sees in bright blood, as a radius on each ray."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.segmentation.cuts import RADIUS_PIXELS, Labelled, cut_grid
from cardiacmotion.segmentation.network import CAVITY, WALL
from cardiacmotion.segmentation.planes import Planes
from cardiacmotion.segmentation.rings import best_ring, recentred, smooth_ring

STEP_PIXELS, REACH_PIXELS = 0.3, 44
STIFFNESS = 0.02
"""For each squared step between neighbouring rays, against pixels that are surely inside."""
HARMONICS = 7.0
SURE = (0.35, 0.75)
"""The cavity's mean probability within its ring, between which a plane goes from not counting to counting in full."""


@dataclass(frozen=True, eq=False)
class LearnedRings:
    cuts: Labelled

    @classmethod
    def on(cls, image: Volume, planes: Planes, radius_mm: float) -> "LearnedRings":
        """`radius_mm` is about the epicardium's. Slices that were left out are labelled too, and never read."""
        steps = np.diff(planes.levels)
        count = round(np.ptp(planes.levels) / steps.min()) + 1
        step = (planes.origins_lps[-1] - planes.origins_lps[0]) / (count - 1)
        grid = cut_grid(planes.origins_lps[0], step, count, planes.directions_lps[:2], radius_mm / RADIUS_PIXELS)
        return cls(Labelled.of(image, grid, mirrored=(0, 1) if planes.acquired else (1,)))

    def centres(self, planes: Planes) -> tuple[Array, Array]:
        """Of the cavity on each plane (planes, 2), and how far each can be trusted, from 0 to 1."""
        centres = np.zeros((len(planes.levels), 2))
        for _ in range(3):
            centres, inner = recentred(centres, self.radii(planes, centres, CAVITY))
        within = self.cuts.at(planes.rays(centres, inner[..., None] * np.linspace(0.2, 0.8, 4)), CAVITY)
        return centres, np.interp(within.mean(axis=(1, 2)), SURE, [0, 1])

    def radii(self, planes: Planes, centres: Array, *classes: int) -> Array:
        """(planes, rays): of the ring within which some classes are most likely, and beyond which they are least."""
        radii = np.arange(STEP_PIXELS, REACH_PIXELS, STEP_PIXELS) * self.cuts.pixel_mm
        chances = self.cuts.at(planes.rays(centres, radii[None, None]), *classes)
        steps = best_ring(np.cumsum(2 * chances - 1, axis=2) * STEP_PIXELS, STIFFNESS)
        return smooth_ring(radii[steps] + radii[0] / 2, HARMONICS).clip(radii[0])

    def epicardial_radius_mm(self, planes: Planes, guess_mm: float) -> float:
        """At mid level. It is the guess where the network sees no ventricle."""
        centres, trust = self.centres(planes)
        weights = trust * (planes.levels > 0.35) * (planes.levels < 0.8)
        radii = self.radii(planes, centres, CAVITY, WALL).mean(axis=1)
        return float(np.average(radii, weights=weights)) if weights.any() else guess_mm
