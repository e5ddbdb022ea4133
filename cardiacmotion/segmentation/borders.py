"""Finds the endocardium and the epicardium on short-axis planes, from the landmarks alone."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.segmentation.border_parameters import (
    ABOVE_CAP_LEVEL,
    BAND_STEPS,
    BAND_WEIGHT,
    BARRIER_MM,
    BRIGHT_BLOOD,
    CAVITY_SHARE,
    CENTRE_REACH_PLANES,
    CROP_MARGIN_MM,
    DARK_BLOOD,
    DARKENING_ABOVE,
    EDGE_STEPS,
    ENDOCARDIAL_BLUR,
    ENDOCARDIAL_SHAPE,
    EPICARDIAL_BLUR,
    EPICARDIAL_SHAPE,
    FIRST_BAND,
    INSERTION_CONCENTRATION,
    INSERTION_LIMIT_MM,
    INSERTION_REACH_MM,
    INTENSITY_REACH_MM,
    LEARNED_MARGIN_MM,
    LEAST_TAPER,
    MUSCLE_BAND_MM,
    MUSCLE_BELOW,
    MUSCLE_PERCENTILE,
    SHAPE_REACH_MM,
    SHAPE_REACH_PLANES,
    STEP_MM,
    THICKEST_MM,
    THIN_CT,
    THINNEST_MM,
    USUAL_RADIUS_MM,
    WALL_BEGINS_BELOW,
)
from cardiacmotion.segmentation.extent import taper
from cardiacmotion.segmentation.learned_rings import LearnedRings
from cardiacmotion.segmentation.planes import FAN, RAYS, Planes
from cardiacmotion.segmentation.rings import along_axis, best_ring, convex, recentred, smooth_ring


class Borders:
    """Holds each plane's centre (planes, 2), and both borders' radii (planes, rays), as they are found."""

    def __init__(self, image: Volume, planes: Planes, radius_mm: float, modality: Modality) -> None:
        """`radius_mm` is about the epicardium's at mid level."""
        self.planes, self.radius_mm = planes, radius_mm
        self.size = float(np.clip(radius_mm / USUAL_RADIUS_MM, 0.3, 1.0))
        self._step = STEP_MM * self.size
        self.centres = np.zeros((len(planes.levels), 2))
        self.taper = taper(planes.levels)[:, None]
        self.inner = np.tile(CAVITY_SHARE * radius_mm * self.taper, RAYS)
        self.outer = self.inner + (1 - CAVITY_SHARE) * radius_mm
        self.bright_blood = modality.bright_blood
        bright = THIN_CT if modality.name == "ct" and not planes.acquired else BRIGHT_BLOOD
        self.parameters = bright if self.bright_blood else DARK_BLOOD
        self._read = planes.blurred(image, self.parameters.blur_mm * self.size, 2 * radius_mm + CROP_MARGIN_MM)
        self._spacing = float(length(np.diff(planes.origins_lps, axis=0)).mean()) / self.size
        self._calibrate(0.5 * self.inner, self.inner + FIRST_BAND * radius_mm)

    def profiles(self, radii: Array) -> Array:
        """The image at radii (planes, rays, steps), from 0 for muscle to 1 for blood."""
        return (self._read(self.planes.rays(self.centres, radii)) - self._muscle) / self._contrast

    def find_endocardium(self) -> None:
        tuned, radii = self.parameters, np.arange(1, 1.5 * self.radius_mm / self._step) * self._step
        for attempt, multiple in enumerate(ENDOCARDIAL_SHAPE):
            values = np.clip(self.profiles(radii[None, None]), -0.2, 1)
            gain = values - tuned.blood_threshold
            # Blood beyond a band of muscle is the right ventricle's, or fat.
            blocked = np.exp(-np.cumsum(np.clip(MUSCLE_BELOW - values, 0, None), axis=2) * STEP_MM / BARRIER_MM)
            inside = np.cumsum(np.where(gain > 0, gain * blocked, tuned.dark_cost * gain), axis=2) * STEP_MM
            falling = -ndimage.gaussian_filter1d(values, ENDOCARDIAL_BLUR, order=1) * EDGE_STEPS
            beyond = ndimage.uniform_filter1d(np.abs(values), BAND_STEPS, origin=-(BAND_STEPS // 2))
            departure = np.square((radii - self._expected(attempt)[..., None]) / self.size)
            scores = (
                falling
                - BAND_WEIGHT * beyond
                + tuned.region_weight * inside
                - tuned.shape_weight * multiple * departure
            )
            found = radii[best_ring(scores, tuned.inner_stiffness)]
            found = smooth_ring(found + tuned.convexity * (convex(found) - found), tuned.inner_harmonics)
            self.centres, self.inner = recentred(self.centres, np.maximum(found, 1.0))
            self._calibrate(self.inner - 1, self.inner + MUSCLE_BAND_MM * self.size)
        self.inner = self._steadied(self.inner) + tuned.inner_margin_mm * self.size

    def adopt_endocardium(self, cavity: Volume) -> None:
        radii = np.arange(0.5, 2 * self.radius_mm / self._step) * self._step
        for _ in range(3):
            inside = cavity.at(self.planes.rays(self.centres, radii[None, None])) != 0
            self.centres, self.inner = recentred(self.centres, np.maximum((inside * radii).max(axis=2), 1.0))
        self._calibrate(self.inner - 1, self.inner + MUSCLE_BAND_MM * self.size)

    def find_epicardium(self, insertions_lps: Array) -> None:
        """The epicardium is the first edge, of either sign, behind a band that looks like muscle."""
        tuned, base = self.parameters, smooth_ring(self.inner, 3)
        depths = np.arange(tuned.search_from_mm * self.size, THICKEST_MM * self.size, self._step)
        values = np.clip(self.profiles(base[..., None] + depths), -1, 1)
        gradients = ndimage.gaussian_filter1d(values, EPICARDIAL_BLUR, order=1, mode="nearest") * EDGE_STEPS
        # Just behind the blood the image is still darkening, which is no epicardium.
        edges = np.tanh(
            np.where(gradients > 0, gradients, -gradients * np.clip(1 - values / DARKENING_ABOVE, 0, 1))
            / tuned.edge_contrast
        )
        non_muscle = np.cumsum(
            np.minimum(np.abs(values) / MUSCLE_BELOW, 2) ** 2
            * (np.minimum.accumulate(values, axis=2) < WALL_BEGINS_BELOW),
            axis=2,
        )
        scores = edges - tuned.non_muscle_cost * non_muscle * STEP_MM
        for point in insertions_lps:
            offsets = (point - self.planes.to_lps(self.centres)) @ self.planes.directions_lps.T
            reach = np.hypot(offsets[:, 0], offsets[:, 1])[:, None]
            near = np.exp(
                -np.square(offsets[:, 2:] / INSERTION_REACH_MM)
                + INSERTION_CONCENTRATION * (offsets[:, :2] @ FAN.T / reach - 1)
            )
            scores -= (
                tuned.insertion_weight
                * near[..., None]
                * np.minimum(np.square((base - reach)[..., None] + depths), INSERTION_LIMIT_MM**2)
            )
        slant = 1 / np.maximum(self.taper, LEAST_TAPER) ** 0.5
        usual = depths[scores[self.planes.levels > ABOVE_CAP_LEVEL].mean(axis=(0, 1)).argmax()] * slant
        for multiple in EPICARDIAL_SHAPE:
            departure = np.square((depths - usual[..., None]) / self.size)
            steps = best_ring(scores - tuned.thickness_weight * multiple * departure, tuned.outer_stiffness)
            sure = np.square(np.take_along_axis(edges, steps[..., None], axis=2)[..., 0])
            usual = (
                smooth_ring(along_axis(depths[steps] / slant, sure, tuned.thickness_reach_mm / self._spacing), 2)
                * slant
            )
        self.outer = smooth_ring(
            base + depths[steps] + tuned.thickness_smoothing * (usual - depths[steps]), tuned.outer_harmonics
        )
        self.outer = self._steadied(self.outer) + tuned.outer_margin_mm * self.size
        # Where the wall seems much thicker than its neighbours, the rest is trabeculae.
        typical = np.median((self.outer - self.inner) / slant) * slant
        self.inner = smooth_ring(
            np.maximum(self.inner, self.outer - tuned.thickest_ratio * np.maximum(usual, typical)), 8
        )
        self.outer = np.maximum(self.outer, self.inner + THINNEST_MM * self.size)

    def blend(self, learned: LearnedRings, trust: Array) -> None:
        """With the network's borders, on each plane as far as it is trusted. The two err in different places."""
        inner, outer = (learned.radii(self.planes, self.centres, *within) for within in ((CAVITY,), (CAVITY, WALL)))
        share = self.parameters.learned_share * trust[:, None]
        self.inner = self.inner + share * (self._steadied(inner) + LEARNED_MARGIN_MM * self.size - self.inner)
        self.outer = self.outer + share * (self._steadied(outer) - self.outer)
        self.outer = np.maximum(self.outer, self.inner + THINNEST_MM * self.size)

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
        darkest = np.percentile(band, MUSCLE_PERCENTILE, axis=2)
        levels = np.percentile(blood, self.parameters.blood_percentile, axis=(1, 2)), np.median(darkest, axis=1)
        high, low = (
            along_axis(level, self.taper[:, 0] ** 4, INTENSITY_REACH_MM / self._spacing)[:, None, None]
            for level in levels
        )
        if not self.bright_blood:  # echo's brightness changes around the wall, with the beam's angle and with shadows
            local = smooth_ring(along_axis(darkest, np.ones(1), INTENSITY_REACH_MM / self._spacing), 3)[..., None]
            low = np.minimum(local, (low + high) / 2)
        self._muscle, self._contrast = sign * low, sign * np.maximum(high - low, 1e-6 * np.abs(high).max() + 1e-12)

    def _expected(self, attempt: int) -> Array:
        """Each ring as its neighbours along the axis would have it."""
        if attempt == 0:
            return self.inner
        return (
            smooth_ring(along_axis(self.inner / self.taper, self.taper**4, SHAPE_REACH_MM / self._spacing), 2.5)
            * self.taper
        )

    def _steadied(self, radii: Array) -> Array:
        """Planes cut from a volume are close together, and share what they found."""
        if self.planes.acquired:
            return radii
        points = self.centres[:, None] + radii[..., None] * FAN
        centres = along_axis(self.centres, np.ones(1), CENTRE_REACH_PLANES)
        seen = ((points - centres[:, None]) * FAN).sum(axis=-1)
        shape = np.maximum(seen.mean(axis=1, keepdims=True), 1)
        trend = ndimage.convolve1d(
            np.pad(shape**2, ((1, 1), (0, 0)), "reflect", reflect_type="odd"), [0.25, 0.5, 0.25], axis=0
        )
        steady = along_axis(seen / shape, shape, SHAPE_REACH_PLANES) * np.sqrt(trend[1:-1])
        return steady + (centres - self.centres) @ FAN.T
