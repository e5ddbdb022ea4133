"""Finds the endocardium and the epicardium on short-axis planes, from the landmarks alone."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length
from cardiacmotion.images.grid import Volume
from cardiacmotion.segmentation.planes import FAN, RAYS, Planes
from cardiacmotion.segmentation.rings import along_axis, best_ring, convex, recentred, smooth_ring


@dataclass(frozen=True)
class Look:
    """How a modality shows the borders. Lengths are for an adult, and intensities run from muscle, 0, to blood, 1."""

    blur_mm: float = 0.6
    blood_from: float = 0.33
    dark_cost: float = 0.25
    """What dark inside the cavity costs, against the gain for blood: trabeculae belong to the cavity."""
    region: float = 0.25
    inner_stiffness: float = 0.04
    shape: float = 0.005
    hull: float = 1.0
    inner_harmonics: float = 6.5
    inner_margin_mm: float = 0.65
    edge: float = 0.13
    """The contrast at which an epicardial edge counts for most of its worth."""
    foreign: float = 0.1
    outer_stiffness: float = 0.06
    thickness: float = 0.012
    outer_harmonics: float = 5.5
    outer_margin_mm: float = 0.1
    thinnest_mm: float = 3.5
    planes_mm: float = 10.0
    steadiness: float = 0.3
    trabeculae: float = 1.4
    insertion: float = 0.02


CINE = Look()
ECHO = Look(
    blur_mm=1.3,
    blood_from=0.5,
    dark_cost=1.0,
    hull=0.0,
    inner_margin_mm=0.4,
    outer_harmonics=3.5,
    inner_harmonics=3.5,
    steadiness=0.8,
    foreign=0.03,
    shape=0.01,
)
STEP_MM = 0.6
USUAL_RADIUS_MM = 33.0


class Borders:
    """Holds each plane's centre (planes, 2), and both borders' radii (planes, rays), as they are found."""

    def __init__(self, image: Volume, planes: Planes, radius_mm: float, look: Look | None = None) -> None:
        """`radius_mm` is about the epicardium's at mid level."""
        self.planes, self.radius_mm = planes, radius_mm
        self.size = float(np.clip(radius_mm / USUAL_RADIUS_MM, 0.3, 1.0))
        self._step = STEP_MM * self.size
        self.centres = np.zeros((len(planes.levels), 2))
        self.taper = np.sqrt(1 - np.square(1 - np.minimum(planes.levels / 0.7, 1)))[:, None]
        self.inner = np.tile(0.72 * radius_mm * self.taper, RAYS)
        self.outer = self.inner + 0.28 * radius_mm
        self._read = planes.blurred(image, CINE.blur_mm * self.size, 2 * radius_mm + 10)
        across = np.median(
            self._read(planes.rays(self.centres, self.inner[..., None] * np.linspace(0, 1.4, 15))), axis=(0, 1)
        )
        self.bright_blood = bool(2 * across[:3].mean() > across.min() + across.max())
        self.look = look or (CINE if self.bright_blood else ECHO)
        if self.look.blur_mm != CINE.blur_mm:
            self._read = planes.blurred(image, self.look.blur_mm * self.size, 2 * radius_mm + 10)
        self._spacing = float(length(np.diff(planes.origins_lps, axis=0)).mean()) / self.size
        self._calibrate(0.5 * self.inner, self.inner + 0.35 * radius_mm)

    def profiles(self, radii: Array) -> Array:
        """The image at radii (planes, rays, steps), from 0 for muscle to 1 for blood."""
        return (self._read(self.planes.rays(self.centres, radii)) - self._muscle) / self._contrast

    def find_endocardium(self) -> None:
        look, radii = self.look, np.arange(1, 1.5 * self.radius_mm / self._step) * self._step
        for attempt in range(4):
            values = np.clip(self.profiles(radii[None, None]), -0.2, 1)
            gain = values - look.blood_from
            # Blood beyond a band of muscle is the right ventricle's, or fat.
            blocked = np.exp(-np.cumsum(np.clip(0.3 - values, 0, None), axis=2) * STEP_MM / 0.5)
            inside = np.cumsum(np.where(gain > 0, gain * blocked, look.dark_cost * gain), axis=2) * STEP_MM
            falling = -ndimage.gaussian_filter1d(values, 1.3, order=1) * 4
            beyond = ndimage.uniform_filter1d(np.abs(values), 7, origin=-3)
            astray = np.square((radii - self._expected(attempt)[..., None]) / self.size)
            scores = falling - 0.5 * beyond + look.region * inside - look.shape * (0.4 + 0.4 * attempt) * astray
            found = radii[best_ring(scores, look.inner_stiffness)]
            found = smooth_ring(found + look.hull * (convex(found) - found), look.inner_harmonics)
            self.centres, self.inner = recentred(self.centres, np.maximum(found, 1.0))
            self._calibrate(self.inner - 1, self.inner + 7 * self.size)
        self.inner = self._steadied(self.inner) + look.inner_margin_mm * self.size

    def adopt_endocardium(self, cavity: Volume) -> None:
        radii = np.arange(0.5, 2 * self.radius_mm / self._step) * self._step
        for _ in range(3):
            inside = cavity.at(self.planes.rays(self.centres, radii[None, None])) != 0
            self.centres, self.inner = recentred(self.centres, np.maximum((inside * radii).max(axis=2), 1.0))
        self._calibrate(self.inner - 1, self.inner + 7 * self.size)

    def find_epicardium(self, insertions_lps: Array) -> None:
        """The epicardium is the first edge, of either sign, behind a band that looks like muscle."""
        look, base = self.look, smooth_ring(self.inner, 3)
        depths = np.arange(look.thinnest_mm * self.size, 26 * self.size, self._step)
        values = np.clip(self.profiles(base[..., None] + depths), -1, 1)
        slopes = ndimage.gaussian_filter1d(values, 1.5, order=1, mode="nearest") * 4
        # Just behind the blood the image is still darkening, which is no epicardium.
        edges = np.tanh(np.where(slopes > 0, slopes, -slopes * np.clip(1 - values / 0.15, 0, 1)) / look.edge)
        foreign = np.cumsum(
            np.minimum(np.abs(values) / 0.3, 2) ** 2 * (np.minimum.accumulate(values, axis=2) < 0.25), axis=2
        )
        scores = edges - look.foreign * foreign * STEP_MM
        for point in insertions_lps:
            offsets = (point - self.planes.to_lps(self.centres)) @ self.planes.directions_lps.T
            reach = np.hypot(offsets[:, 0], offsets[:, 1])[:, None]
            near = np.exp(-np.square(offsets[:, 2:] / 12) + 20 * (offsets[:, :2] @ FAN.T / reach - 1))
            scores -= look.insertion * near[..., None] * np.minimum(np.square((base - reach)[..., None] + depths), 36)
        slant = 1 / np.maximum(self.taper, 0.6) ** 0.5
        usual = depths[scores[self.planes.levels > 0.25].mean(axis=(0, 1)).argmax()] * slant
        for attempt in range(3):
            astray = np.square((depths - usual[..., None]) / self.size)
            steps = best_ring(scores - look.thickness * (0.5 + 0.5 * attempt) * astray, look.outer_stiffness)
            sure = np.square(np.take_along_axis(edges, steps[..., None], axis=2)[..., 0])
            usual = smooth_ring(along_axis(depths[steps] / slant, sure, look.planes_mm / self._spacing), 2) * slant
        self.outer = smooth_ring(base + depths[steps] + look.steadiness * (usual - depths[steps]), look.outer_harmonics)
        self.outer = self._steadied(self.outer) + look.outer_margin_mm * self.size
        # Where the wall seems much thicker than its neighbours, the rest is trabeculae.
        typical = np.median((self.outer - self.inner) / slant) * slant
        self.inner = smooth_ring(np.maximum(self.inner, self.outer - look.trabeculae * np.maximum(usual, typical)), 8)
        self.outer = np.maximum(self.outer, self.inner + 2.5 * self.size)

    def clearness(self) -> Array:
        """(planes,): how much the blood differs from the wall, against how much each varies."""
        blood, wall = (
            self.profiles(low[..., None] + (high - low)[..., None] * np.linspace(0.2, 0.8, 5)).reshape(len(low), -1)
            for low, high in ((0 * self.inner, self.inner), (self.inner, self.outer))
        )
        return (np.median(blood, axis=1) - np.median(wall, axis=1)) / (
            np.hypot(blood.std(axis=1), wall.std(axis=1)) + 1e-6
        )

    def _calibrate(self, blood_mm: Array, wall_mm: Array) -> None:
        """Blood is what lies within the first radii, and muscle is what differs most from it before the second."""
        sign, way = 1 if self.bright_blood else -1, np.linspace(0, 1, 10)
        blood = sign * self._read(self.planes.rays(self.centres, blood_mm[..., None] * np.sqrt(way)))
        band = sign * self._read(
            self.planes.rays(self.centres, blood_mm[..., None] + (wall_mm - blood_mm)[..., None] * way)
        )
        darkest = np.percentile(band, 25, axis=2)
        levels = np.percentile(blood, 75 if self.bright_blood else 50, axis=(1, 2)), np.median(darkest, axis=1)
        high, low = (along_axis(level, self.taper[:, 0] ** 4, 8 / self._spacing)[:, None, None] for level in levels)
        if not self.bright_blood:  # echo's brightness changes around the wall, with the beam's angle and with shadows
            local = smooth_ring(along_axis(darkest, np.ones(1), 8 / self._spacing), 3)[..., None]
            low = np.minimum(local, (low + high) / 2)
        self._muscle, self._contrast = sign * low, sign * np.maximum(high - low, 1e-6 * np.abs(high).max() + 1e-12)

    def _expected(self, attempt: int) -> Array:
        """Each ring as its neighbours along the axis would have it."""
        if attempt == 0:
            return self.inner
        return smooth_ring(along_axis(self.inner / self.taper, self.taper**4, 9 / self._spacing), 2.5) * self.taper

    def _steadied(self, radii: Array) -> Array:
        """Planes cut from a volume are close together, and share what they found."""
        if self.planes.acquired:
            return radii
        points = self.centres[:, None] + radii[..., None] * FAN
        centres = along_axis(self.centres, np.ones(1), 2.0)
        seen = ((points - centres[:, None]) * FAN).sum(axis=-1)
        shape = np.maximum(seen.mean(axis=1, keepdims=True), 1)
        trend = ndimage.convolve1d(
            np.pad(shape**2, ((1, 1), (0, 0)), "reflect", reflect_type="odd"), [0.25, 0.5, 0.25], axis=0
        )
        steady = along_axis(seen / shape, shape, 1.2) * np.sqrt(trend[1:-1])
        return steady + (centres - self.centres) @ FAN.T
