"""Gated CT of a simulated heart, in Hounsfield units: thin axial slices, which lie oblique to it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import USUAL_APEX_LPS, Grid
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.resampling import gaussian_rows, separable
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import threaded_map
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.study import BEAT_MS, Pose, Study

MUSCLE_HU, LIVER_HU, FAT_HU, LUNG_HU = 100, 70, -100, -800
AROUND_MM = 24.0
"""Of the chest, that is drawn around the ventricle. Beyond it, the field repeats its edge."""
FULL_DOSE = (0.65, 0.85)
"""The part of the beat in which the tube's current is not turned down."""
PAPILLARY_DEGREES = (215, 310)
GRAIN = 0.6
"""The blur of the noise within a slice, in pixels."""


@dataclass(frozen=True)
class Ct:
    """How the study is acquired. The seed also tilts the heart and draws its trabeculae."""

    frames: int = 20
    pixel_mm: float = 0.5
    slice_mm: float = 0.75
    shape: tuple[int, int, int] | None = None
    """Slices, rows and columns. By default they just hold the heart."""
    detail_mm: float = 1.0
    """The spacing at which the anatomy is drawn, and about the width of the scanner's blur."""
    left_hu: float = 400.0
    right_hu: float = 45.0
    """Of the blood in each side of the heart. By default the contrast agent has left the right."""
    noise_hu: float = 25.0
    """At the full dose."""
    least_dose: float = 0.2
    """Outside `FULL_DOSE`, as a share of it."""
    shutter: float = 0.0
    """The share of the beat that each phase averages."""
    fat_mm: float = 3.0
    """The mean thickness of the epicardial fat, which some of the wall lacks."""
    trabeculae_mm: float = 2.0
    papillary_mm: float = 8.0
    """Their heights at end-diastole. They keep their volume, and the outline counts them as cavity."""
    seed: int = 0


def simulate_ct(heart: Heart, ct: Ct = Ct()) -> Study:
    """The wall has no texture. Its fat and the right ventricle move with it, and the lung and the liver stay."""
    random = np.random.default_rng(ct.seed)
    z = Rotation.from_rotvec(random.normal(0, 0.15, 3)).apply(-USUAL_APEX_LPS)
    septal = unit(perpendicular(np.array([-0.7, -0.7, 0]), z))
    pose = Pose(np.stack([np.cross(z, septal), septal, z]), random.uniform(-60, 60, 3))
    wall = pose.to_lps(heart.lattice()[2]).reshape(-1, 3)
    centre, extent_mm = (wall.max(axis=0) + wall.min(axis=0)) / 2, np.ptp(wall, axis=0)[::-1] + 2 * AROUND_MM
    spacing = np.array([ct.slice_mm, ct.pixel_mm, ct.pixel_mm])
    drawn = _axial(centre, extent_mm / ct.detail_mm, np.full(3, ct.detail_mm))
    grid = _axial(centre, extent_mm / spacing if ct.shape is None else np.array(ct.shape), spacing)
    points, pattern = pose.to_heart(drawn.points_lps()), random.standard_normal((1, 64, 97))
    pattern = ndimage.gaussian_filter(pattern, (0, 2.5, 1), mode="wrap")
    pattern = np.clip(pattern / pattern.std(), 0, 1.5).astype(np.float32)

    def draw(phase: float) -> Array:
        moments = phase + ct.shutter * np.array([-1, 0, 1]) / 3 if ct.shutter else [phase]
        return np.mean([_attenuation(heart, ct, pattern, points, moment) for moment in moments], axis=0)

    return Study(heart, pose, scan_ct([draw(frame / ct.frames) for frame in range(ct.frames)], drawn, grid, ct))


def scan_ct(phases: list[Array], drawn: Grid, grid: Grid, ct: Ct) -> View:
    """Attenuation that is `drawn` for each phase, as it is seen on a parallel grid: blurred, and with noise."""
    first, strides = drawn.to_index(grid.origin_lps), grid.spacing_mm / drawn.spacing_mm
    kernels = [
        gaussian_rows(np.clip(start + stride * np.arange(count), 0, size - 1), size, max(0.6, 0.4 * stride))
        for start, stride, count, size in zip(first, strides, grid.shape, drawn.shape, strict=True)
    ]
    voxels = np.empty((len(phases), *grid.shape), np.int16)

    def scan(frame: int) -> None:
        dose = 1 if FULL_DOSE[0] <= frame / len(phases) <= FULL_DOSE[1] else ct.least_dose
        noise = np.random.default_rng([ct.seed, frame]).standard_normal(grid.shape, np.float32)
        noise = ndimage.gaussian_filter(noise, (0, GRAIN, GRAIN))
        noise *= ct.noise_hu / np.sqrt(dose) / noise[0].std()
        voxels[frame] = np.maximum(separable(phases[frame], kernels) + noise, -1024)

    threaded_map(scan, range(len(phases)))
    return View(voxels, grid, BEAT_MS * np.arange(len(phases)) / len(phases))


def _axial(centre_lps: Array, shape: Array, spacing_mm: Array) -> Grid:
    counts, steps = np.rint(shape).astype(int), spacing_mm[:, None] * np.eye(3)[::-1]
    return Grid(tuple(counts.tolist()), steps, centre_lps - (counts - 1) / 2 @ steps)


def _attenuation(heart: Heart, ct: Ct, pattern: Array, points: Array, phase: float) -> Array:
    """At points in heart coordinates. Past the base, the wall goes on as the atrium's thin one, in fat."""
    values = np.where(points[..., 0] < -0.6 * heart.radius_mm, LIVER_HU, LUNG_HU).astype(np.float32)
    values[points[..., 1] > 0.5 * heart.radius_mm] = FAT_HU
    near = length(points[..., :2]) < 2 * heart.radius_mm + heart.thickness_mm
    resting = heart.rest(points[near], phase)
    angle, z = np.arctan2(resting[:, 1], resting[:, 0]), resting[:, 2]
    squared, level, found = np.square(resting[:, :2]).sum(axis=-1), z / heart.length_mm, values[near]

    def within(depth: Array | float) -> Array:
        return squared < heart.radius_squared(angle, z, depth)

    fat_mm = ct.fat_mm * np.maximum(1 + 1.3 * np.sin(3 * angle + 4 * level), 0)
    found[within(1 + fat_mm / heart.thickness_mm)] = FAT_HU
    right = length((resting - [0, heart.radius_mm * 0.9, heart.length_mm]) / [1.2, 1.2, 2.9]) / heart.radius_mm
    found[right < 1] = MUSCLE_HU
    found[right < 0.92] = ct.right_hu
    found[within(1)] = FAT_HU
    found[within(np.where(level < 1, 1, 0.25))] = MUSCLE_HU

    index = np.stack([0 * z, 63 * level, 48 + 48 * angle / np.pi], axis=-1)
    height_mm = ct.trabeculae_mm * sample_linear(pattern, index) * np.clip(3 - 4 * level, 0, 1)
    for root in np.radians(PAPILLARY_DEGREES):
        height_mm += ct.papillary_mm * np.exp(20 * (np.cos(angle - root) - 1) - np.square((level - 0.5) / 0.15))
    lining = heart.radius_squared(angle, z, 0)
    packed = 2 * np.sqrt(np.abs(lining)) * height_mm / (1 - heart.ejection * heart.activation(phase))
    found[lining - squared > packed] = ct.left_hu
    values[near] = found
    return values
