"""Speckled 4D echo of a simulated heart, from an apical window."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import one_blas_thread, threaded_map
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.scatterers import Scatterers
from cardiacmotion.simulation.study import BEAT_MS, Pose, Study

PHASE_RAD_PER_MM = 6.0
DYNAMIC_RANGE_DB = 45.0
NEAR_FIELD_MM = 20.0
BLOCK = 16_000
"""Scatterers that are moved at once: so few that their arrays stay in the processor's cache."""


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


@one_blas_thread()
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
    samples_lps = beams.to_lps(beams.grid.points_lps())
    gain = (2.6 * _shadow(samples_lps, pose, heart, echo)).astype(np.float32)

    def gaussian(size: tuple[int, ...], source: np.random.Generator = random) -> Array:
        return source.standard_normal((*size, 2), np.float32).view(np.complex64)[..., 0] / np.sqrt(2, dtype="f4")

    amplitudes, fresh = [gaussian(kept.shape)], np.sqrt(1 - kept**2)
    for _ in range(echo.frames - 1):
        amplitudes.append((kept * amplitudes[-1] + fresh * gaussian(kept.shape)).astype(np.complex64))
    near = np.exp(1 - length(samples_lps) / NEAR_FIELD_MM)
    clutter = ((echo.clutter + echo.near_field * near) * gaussian(beams.grid.shape)).astype(np.complex64)
    turns = np.random.default_rng(echo.seed).uniform(0, 2 * np.pi, len(resting))
    elevations = np.array_split(np.arange(beams.grid.shape[1]), len(echo.beats_late))
    # Those that stand still come together, and so do those at one depth, whose echoes are neighbours in memory.
    order = np.argsort(length(pose.to_lps(resting)) + 2 * depth * (tissue.carried > 0))
    blocks = threaded_map(lambda rows: (rows, tissue.paths(rows)), np.array_split(order, len(order) // BLOCK + 1))

    def envelope(frame: int, beat: int) -> Array:
        signal, echoes = np.zeros(beams.grid.shape, np.complex64), tissue.brightness * amplitudes[frame]
        if beat:  # each beat of a stitched clip has speckle of its own
            echoes *= np.exp(1j * beat * turns)
        for rows, paths in blocks:
            points_lps = pose.to_lps(paths(frame / echo.frames - echo.beats_late[beat]))
            points_lps[:, 2] += echo.beats_apart_mm[beat % len(echo.beats_apart_mm)]
            _collect(signal, beams.index(points_lps), echoes[rows], PHASE_RAD_PER_MM * length(points_lps))
        signal *= gain
        signal += clutter
        signal += echo.noise * gaussian(signal.shape, np.random.default_rng([echo.seed, frame + beat * echo.frames]))
        return np.abs(ndimage.gaussian_filter(signal, 0.9 * np.array([1, echo.beam_width, echo.beam_width])))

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


@compiled
def _collect(signal: Array, index: Array, echoes: Array, phases_rad: Array) -> None:
    """Add each echo, turned by its phase, to the eight samples around its index."""
    ranges, elevations, azimuths = signal.shape
    for n in range(len(index)):
        z, y, x = index[n, 0], index[n, 1], index[n, 2]
        if 0 <= z < ranges - 1 and 0 <= y < elevations - 1 and 0 <= x < azimuths - 1:
            k, j, i = int(z), int(y), int(x)
            echo = echoes[n] * complex(np.cos(phases_rad[n]), np.sin(phases_rad[n]))
            for a in range(2):
                for b in range(2):
                    share = (z - k if a else k + 1 - z) * (y - j if b else j + 1 - y)
                    signal[k + a, j + b, i] += echo * (share * (i + 1 - x))
                    signal[k + a, j + b, i + 1] += echo * (share * (x - i))


def _shadow(points_lps: Array, pose: Pose, heart: Heart, echo: Echo) -> Array:
    """The gain at each point: it falls with depth, and to almost nothing behind a rib."""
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
