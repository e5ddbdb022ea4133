"""The first outline on echo, in a plane from two clicks or in a volume from four.

Much of an echo's wall is faint or out of the sector, so no ray is trusted by itself. Lengths are shares of the distance
from the apex to the base. They were chosen on real apical views and simulated volumes together.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.resampling import gaussian_kernels, separable
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.segmentation.extent import NO_WALL, check_on_epicardium
from cardiacmotion.segmentation.smooth_surface import nearby, posterior_mean

CAP = 0.3
"""Rays fan out from this far along the axis to close the tip. Above it they leave the axis at right angles."""
SPAN = CAP * np.pi / 2 + 1 - CAP
RADII = np.arange(0, 0.75, 0.006)
THICKNESSES = RADII[5:42]
USUAL_LENGTH_MM, BLUR, CLICK_SD = 85.0, 0.014, 0.018
WIDTH, AT_CAP, AT_BASE = 0.287, 0.92, 0.87
"""The usual cavity's greatest radius, and the shares of it that it has lower down and at the valve."""
WIDTH_SD, SHAPE, DETAIL = 0.037, (0.038, 0.35), (0.009, 0.135)
"""How it varies: as a whole, and by a standard deviation within some reach."""
THICKNESS, THICKNESS_SD, THICKNESS_SHAPE = 0.133, (0.016, 0.05), (0.013, 0.64)
"""The image hardly shows the epicardium, so without insertions the wall keeps near its usual thickness."""
ENDOCARDIAL_EDGE, EPICARDIAL_EDGE = (0.1, -0.021), (0.039, -0.008)
"""The width over which each is read, and how far outside the border it lies."""
INNER_WEIGHT, OUTER_WEIGHT, IN_VOLUME = 1.45, 0.03, 0.69
"""Of an edge as high as the image's local spread. A volume's rays are closer together, and count for less."""
CLEAREST, BEHIND_EDGES, DARKENING = 2.4, 0.0058, 0.73
"""The height past which an edge counts no more, the cost of those crossed, and what an epicardial fall is worth."""
LEAST_CLEARNESS = 1.8
"""In 40 real views it was 2.4 at the least, and in noise 1.7 at the most."""


@dataclass(frozen=True, eq=False)
class _Rays:
    """Arrays (levels from the tip, angles, 3), in heart coordinates over the length."""

    origins: Array
    directions: Array

    @classmethod
    def of(cls, levels: int, angles: Array) -> "_Rays":
        arcs = SPAN * (np.arange(levels)[:, None] + 0.5) / levels
        tilts = np.minimum(arcs / CAP, np.pi / 2)
        parts = np.broadcast_arrays(np.sin(tilts) * np.cos(angles), np.sin(tilts) * np.sin(angles), -np.cos(tilts))
        origins = np.multiply.outer(CAP + np.maximum(arcs - CAP * np.pi / 2, 0 * angles), [0, 0, 1])
        return cls(origins, np.stack(parts, axis=-1))

    @property
    def sideways(self) -> Array:
        return length(self.directions[..., :2])

    def at(self, radii: Array) -> Array:
        """(rays, 3)"""
        return (self.origins + radii[..., None] * self.directions).reshape(-1, 3)

    def usual(self) -> tuple[Array, Array]:
        """The endocardium's radii, and their covariance, given that it meets one click and is centred on the other."""
        z, side = self.origins[..., 2], self.sideways
        swell = (1 - AT_CAP) * np.minimum((z - CAP) / 0.3, 1) - (1 - AT_BASE) * np.square(np.maximum(z - 0.7, 0) / 0.3)
        radii = CAP + (WIDTH * AT_CAP - CAP) * side**2 + WIDTH * swell * side**8
        covariance = (
            WIDTH_SD**2 * np.outer(side, side) + nearby(self.at(radii), *SHAPE) + nearby(self.at(radii), *DETAIL)
        )
        clicks, rim = np.zeros((3, *z.shape)), self.directions[-1, :, :2].T
        clicks[0, 0], clicks[1:, -1] = 1 / z.shape[1], rim / np.square(rim).sum(axis=1).max()
        shared = (clicked := clicks.reshape(3, -1)) @ covariance
        return radii, covariance - shared.T @ np.linalg.solve(shared @ clicked.T + CLICK_SD**2 * np.eye(3), shared)


class _Profiles:
    """The image along the rays (levels, angles, `RADII`), with the blood dark, over its spread about the wall."""

    def __init__(self, image: Volume, modality: Modality, axes: Axes, rays: _Rays, usual: Array) -> None:
        points = axes.to_lps(axes.length_mm * (rays.origins[:, :, None] + RADII[:, None] * rays.directions[:, :, None]))
        near = image.crop(image.grid.box_around(points, 2))
        visible, kernels = imaged(near.voxels[None]), gaussian_kernels(near.grid, BLUR * axes.length_mm)
        index, coverage = near.grid.to_index(points), separable(visible, kernels)
        values = sample_linear(separable(near.voxels.astype(np.float32) * visible, kernels) / (coverage + 1e-3), index)
        self.seen = np.clip(4 * sample_linear(coverage, index) - 3, 0, 1) * near.grid.contains(points)
        self.about_wall = self.seen * (np.abs(RADII - usual[..., None] - 0.04) < 0.1) + 1e-9
        values = _along(values * self.seen, 0.6) / (_along(self.seen, 0.6) + 1e-3)
        self._greys = values = values * (-1 if modality.bright_blood else 1)
        values = values - np.average(values, 2, self.about_wall, keepdims=True)
        squares, counts = (values**2 * self.about_wall).sum(axis=2), self.about_wall.sum(axis=2)
        variance = _along(squares, 3) / _along(counts, 3) + 0.08 * squares.sum() / counts.sum()
        self._values = values / np.sqrt(variance + 1e-12)[..., None]

    def clearness(self, radii: Array) -> float:
        """How much the wall differs from the blood, against how much the blood varies among rays at one level."""
        beyond = RADII / radii.reshape(*self.seen.shape[:2], 1)
        blood, wall = (self.seen * ((beyond > low) & (beyond < high)) + 1e-9 for low, high in ((0, 0.7), (1.05, 1.35)))
        levels = np.average(self._greys, (1, 2), blood, keepdims=True)
        spread = np.sqrt(np.average(np.square(self._greys - levels), None, blood))
        return float(np.average(self._greys - levels, None, wall) / (spread + 1e-9))

    def edges(self, width: float, offset: float) -> tuple[Array, Array]:
        """The mean outside each radius less that inside it, and how well both are seen."""
        apart, means, seen = RADII[:, None] - RADII - offset, [], []
        for side in (1, -1):
            window = np.exp(-0.5 * np.square(apart / width)) * np.clip(0.5 + side * apart / RADII[1], 0, 1)
            window /= window.sum(axis=0) + 1e-9
            seen.append(self.seen @ window)
            means.append((self._values * self.seen) @ window / (seen[-1] + 1e-3))
        return means[0] - means[1], np.square(seen[0] * seen[1])


class _Cavity:
    """The endocardium between the ends of some axes."""

    def __init__(self, image: Volume, axes: Axes, modality: Modality) -> None:
        plane = image.grid.is_plane
        self.rays = _Rays.of(28, np.array([0, np.pi])) if plane else _Rays.of(18, np.arange(24) * np.pi / 12)
        self.usual, covariance = self.rays.usual()
        self.worth = 1 if plane else IN_VOLUME * self.rays.sideways.reshape(-1, 1)
        self.profiles = _Profiles(image, modality, axes, self.rays, self.usual)
        edges, seen = self.profiles.edges(*ENDOCARDIAL_EDGE)
        edges = CLEAREST * np.tanh(edges / CLEAREST)
        unseen = np.average(edges, 2, self.profiles.about_wall * seen + 1e-9, keepdims=True)  # neither draws nor repels
        behind = BEHIND_EDGES * np.cumsum(edges.clip(0) * seen, axis=2)
        scores = (INNER_WEIGHT * (unseen + seen * (edges - unseen)) - behind).reshape(self.usual.size, -1)
        self.radii = posterior_mean(self.usual.ravel(), covariance, RADII, self.worth * scores)
        self.edge = np.average(_read(edges, self.radii, RADII[:1]), None, _read(seen, self.radii, RADII[:1]) + 1e-9)


def outline_echo(image: Volume, axes: Axes, modality: Modality, insertions_lps: Array) -> Outline:
    """In a plane, the axes' x lies in it. The epicardium passes near any insertions (n, 3)."""
    cavity = _Cavity(image, axes, modality)
    _check_cavity(cavity, image, axes, modality)
    rays, inner, shape = cavity.rays, cavity.radii, cavity.usual.shape
    edges, seen = cavity.profiles.edges(*EPICARDIAL_EDGE)
    edges = _read(np.tanh(2 * np.maximum(edges, -DARKENING * edges)) * seen, inner, THICKNESSES)
    scores = OUTER_WEIGHT * cavity.worth * edges
    # A longer ventricle's wall is hardly thicker, but a child's is thinner.
    thickness = np.full(len(inner), THICKNESS * min(USUAL_LENGTH_MM / axes.length_mm, 1.2) ** 0.74)
    for point in axes.to_heart(insertions_lps) / axes.length_mm:
        ray = length(rays.at((inner + thickness).reshape(shape)) - point).argmin()
        scores[ray] -= np.square((length(point[:2]) - inner[ray] - THICKNESSES) / CLICK_SD) / 2
    covariance = THICKNESS_SD[bool(len(insertions_lps))] ** 2 + nearby(rays.at(cavity.usual), *THICKNESS_SHAPE)
    outer = inner + posterior_mean(thickness, covariance, THICKNESSES, scores).clip(THICKNESSES[0])
    rim_lps = axes.to_lps(axes.length_mm * rays.at(outer.reshape(shape)))
    check_on_epicardium(insertions_lps, rim_lps, 0.3 * axes.length_mm * np.median(outer))
    return find_ventricle(_filled(rays, np.reshape([inner, outer], (2, *shape)), axes, image.grid), image.grid)


def _check_cavity(cavity: _Cavity, image: Volume, axes: Axes, modality: Modality) -> None:
    """The apex is nearer the probe, where the sector is narrow, unless the image is clearly better the other way."""
    if cavity.profiles.clearness(cavity.radii) < LEAST_CLEARNESS:
        raise InputError(NO_WALL)
    sector, across = Volume(imaged(image.voxels[None]), image.grid), cavity.rays.directions[-1] * RADII[:, None, None]
    apex, base = (sector.at(axes.to_lps(axes.length_mm * (across + [0, 0, z]))).mean() for z in (0.1, 0.9))
    if apex > 1.2 * base:
        turned = replace(
            axes, apex_lps=axes.to_lps(np.array([0, 0, axes.length_mm])), directions_lps=-axes.directions_lps
        )
        if _Cavity(image, turned, modality).edge > 0.9 * cavity.edge:
            raise InputError("the landmarks 'apex' and 'base' seem swapped: 'base' is the nearer to the probe")


def _along(values: Array, levels: float) -> Array:
    return ndimage.gaussian_filter1d(values, levels, axis=0, mode="nearest")


def _read(profiles: Array, radii: Array, beyond: Array) -> Array:
    """(rays, beyond)"""
    rows = profiles.reshape(len(radii), -1)
    return np.array([np.interp(radius + beyond, RADII, row) for radius, row in zip(radii, rows, strict=True)])


def _filled(rays: _Rays, radii: Array, axes: Axes, grid: Grid) -> Volume:
    """The labels within the two surfaces (2, levels, angles), up to the base."""
    near = grid.crop(grid.box_around(axes.to_lps(axes.length_mm * rays.at(radii[1])), 4))
    x, y, z = np.moveaxis(axes.to_heart(near.points_lps()) / axes.length_mm, -1, 0)
    across, below, (levels, angles) = np.hypot(x, y), np.maximum(CAP - z, 0), radii.shape[1:]
    arcs = CAP * np.arctan2(across, below) + np.maximum(z - CAP, 0)
    index = np.stack([0 * z, arcs / SPAN * levels - 0.5, np.arctan2(y, x) / (2 * np.pi) % 1 * angles], axis=-1)
    cavity, heart = (np.hypot(across, below) < sample_linear(np.hstack([r, r[:, :1]])[None], index) for r in radii)
    return Volume((np.where(cavity, CAVITY, WALL * heart) * (z < 1)).astype(np.uint8), near)
