"""Speckled 4D echo of a simulated heart, from an apical window."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import threaded_map
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.scatterers import Scatterers
from cardiacmotion.simulation.study import BEAT_MS, Pose, Study

PHASE_RAD_PER_MM = 6.0
DYNAMIC_RANGE_DB = 45.0
NEAR_FIELD_MM = 20.0


@dataclass(frozen=True)
class Echo:
    """How the study is acquired."""

    frames: int = 24
    voxel_mm: float = 0.9
    persistence: float = 0.93
    """Each scatterer's correlation from one frame to the next. Strain decorrelates speckle further."""
    noise: float = 0.05
    clutter: float = 0.05
    """The amplitude of echoes that stand still; the wall's is 1."""
    dropout_degrees: float | None = None
    """The side, from mid-anterior through the septum, on which a rib's shadow hides the mid and basal wall."""
    half_sector_degrees: float = 42.0
    surroundings: bool = False
    """Whether there is a valve, an atrium, a right ventricle, papillary muscles and a pericardium that slides."""
    near_field: float = 0.0
    """The amplitude of further clutter, which fades with depth."""
    beam_width: float = 1.0
    """Against the narrowest, whose speckle is about round at mid level."""
    contrast: bool = False
    """Whether an agent makes the blood bright."""
    beats_late: tuple[float, ...] = (0.0,)
    """For each sub-volume of a stitched clip: how late its beat is, as a share of one."""
    beats_apart_mm: tuple[float, ...] = (0.0,)
    """And how far breathing has taken the heart from the probe."""
    seed: int = 0


REAL_WORLD = {"surroundings": True, "near_field": 0.8, "beam_width": 1.5, "clutter": 0.12, "noise": 0.1}
"""Settings of `Echo` for a clip with the faults of a usual exam."""


def simulate_echo(heart: Heart, echo: Echo = Echo()) -> Study:
    """Scatterers ride on the heart; each frame sums their echoes by beam, and is then scan converted."""
    random = np.random.default_rng(echo.seed)
    tilt = Rotation.from_euler("zx", [random.uniform(0, 360), random.uniform(-5, 5)], degrees=True).as_matrix()
    pose = Pose(np.diag([1.0, -1.0, 1.0]) @ tilt.T, np.array([0, 0, heart.thickness_mm + 16.0]))
    half_width, depth = heart.radius_mm + heart.thickness_mm + 16, pose.apex_lps[2] + heart.length_mm + 16
    shape = tuple(round(size / echo.voxel_mm) for size in (depth - 4, 2 * half_width, 2 * half_width))
    grid = Grid(shape, echo.voxel_mm * np.eye(3)[::-1], np.array([-half_width, -half_width, 4.0]))
    beams = _Beams(echo, depth)
    voxels_index = beams.index(grid.points_lps())
    in_sector = beams.grid.contains(voxels_index)

    # Scatterers crowd near the probe as the beams do, so that speckle is fully developed everywhere.
    scatterers_lps = beams.to_lps(random.random((np.prod(beams.grid.shape) // 2, 3)) * beams.grid.shape)
    resting = pose.to_heart(scatterers_lps[grid.contains(scatterers_lps * [0.9, 0.9, 0.85])])
    tissue = Scatterers.within(heart, resting, echo.surroundings, echo.contrast)
    kept = np.where(tissue.blood, 0, echo.persistence)
    shadow = _shadow(beams, pose, heart, echo)

    def gaussian(size: tuple[int, ...], source: np.random.Generator = random) -> Array:
        return source.standard_normal((*size, 2), np.float32).view(np.complex64)[..., 0] / np.sqrt(2, dtype="f4")

    amplitudes = [gaussian(kept.shape)]
    for _ in range(echo.frames - 1):
        amplitudes.append((kept * amplitudes[-1] + np.sqrt(1 - kept**2) * gaussian(kept.shape)).astype(np.complex64))
    near = np.exp(1 - length(beams.to_lps(beams.grid.points_lps())) / NEAR_FIELD_MM)
    clutter = (echo.clutter + echo.near_field * near) * gaussian(beams.grid.shape)
    turns = np.random.default_rng(echo.seed).uniform(0, 2 * np.pi, len(resting))
    elevations = np.array_split(np.arange(beams.grid.shape[1]), len(echo.beats_late))

    def envelope(frame: int, beat: int) -> Array:
        points_lps = pose.to_lps(tissue.at(frame / echo.frames - echo.beats_late[beat]))
        points_lps[:, 2] += echo.beats_apart_mm[beat % len(echo.beats_apart_mm)]
        # Each beat of a stitched clip has speckle of its own.
        echoes = (
            tissue.brightness * amplitudes[frame] * np.exp(1j * (PHASE_RAD_PER_MM * length(points_lps) + beat * turns))
        )
        noise = echo.noise * gaussian(beams.grid.shape, np.random.default_rng([echo.seed, frame + beat * echo.frames]))
        signal = 2.6 * shadow * beams.collect(points_lps, echoes) + clutter + noise
        spread = 0.9 * np.array([1, echo.beam_width, echo.beam_width])
        return np.abs(ndimage.gaussian_filter(signal.astype(np.complex64), spread))

    def render(frame: int) -> Array:
        stitched = np.concatenate([envelope(frame, beat)[:, rows] for beat, rows in enumerate(elevations)], axis=1)
        decibels = 20 * np.log10(sample_linear(stitched, voxels_index) / 0.45 + 1e-6)
        return (np.clip(255 * (1 + decibels / DYNAMIC_RANGE_DB), 1, 255) * in_sector).astype(np.uint8)

    frames = np.stack(threaded_map(render, range(echo.frames)))
    return Study(heart, pose, View(frames, grid, np.arange(echo.frames) * BEAT_MS / echo.frames))


class _Beams:
    """Samples by range, elevation and azimuth from a probe at the origin that looks along z."""

    def __init__(self, echo: Echo, depth_mm: float) -> None:
        half = np.radians(echo.half_sector_degrees)
        self._step = np.array([0.55, 1 / 90, 1 / 90]) * echo.voxel_mm / 0.9
        self._start = np.array([4.0, -half, -half])
        shape = np.ceil(np.array([1.2 * depth_mm, 2 * half, 2 * half]) / self._step).astype(int)
        self.grid = Grid(tuple(shape.tolist()), np.eye(3), np.zeros(3))

    def index(self, points_lps: Array) -> Array:
        x, y, z = np.moveaxis(points_lps, -1, 0)
        return (np.stack([length(points_lps), np.arctan2(y, z), np.arctan2(x, z)], -1) - self._start) / self._step

    def to_lps(self, index: Array) -> Array:
        distance, elevation, azimuth = np.moveaxis(index * self._step + self._start, -1, 0)
        rays = np.stack([np.tan(azimuth), np.tan(elevation), np.ones_like(azimuth)], -1)
        return rays * (distance / length(rays))[..., None]

    def collect(self, points_lps: Array, echoes: Array) -> Array:
        """Share each echo among the eight samples around it."""
        index = self.index(points_lps)
        within = ((index >= 0) & (index < np.array(self.grid.shape) - 1)).all(axis=1)
        low, way, echoes = index[within].astype(int), (index[within] % 1).T, echoes[within]
        signal = np.zeros(self.grid.shape, complex)
        first = np.ravel_multi_index(tuple(low.T), signal.shape)
        shares = np.stack([1 - way, way])
        for a, b, c in np.ndindex(2, 2, 2):
            offset = np.ravel_multi_index((a, b, c), signal.shape)
            np.add.at(signal.reshape(-1), first + offset, echoes * (shares[a, 0] * shares[b, 1] * shares[c, 2]))
        return signal


def _shadow(beams: _Beams, pose: Pose, heart: Heart, echo: Echo) -> Array:
    """The gain of each sample: it falls with depth, and to almost nothing behind a rib."""
    points_lps = beams.to_lps(beams.grid.points_lps())
    gain = np.exp(-length(points_lps) / 250)
    if echo.dropout_degrees is not None:
        x, y, z = np.moveaxis(pose.to_heart(points_lps), -1, 0)
        off_centre = (np.degrees(np.arctan2(y, x)) - echo.dropout_degrees + 180) % 360 - 180
        gain *= 1 - 0.99 * np.exp(-((off_centre / 42) ** 8)) * np.clip((z / heart.length_mm - 0.22) * 10, 0, 1)
    return gain


def coarse_ends(clip: ImageSequence, es_frame: int) -> ImageSequence:
    """End-diastole and end-systole, averaged to voxels of about 2.3 mm, as some archives hold them."""
    sides = np.rint(2.3 / clip.grid.spacing_mm).astype(int)
    shape = tuple((clip.grid.shape // sides).tolist())
    whole = clip.voxels[[0, es_frame]][:, *map(slice, sides * shape)]
    voxels = whole.reshape(2, *np.column_stack([shape, sides]).ravel()).mean(axis=(2, 4, 6))
    return ImageSequence(voxels, Grid(shape, clip.grid.steps_lps * sides[:, None], clip.grid.to_lps((sides - 1) / 2)))
