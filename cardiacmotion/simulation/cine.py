"""Short-axis cine MR of a simulated heart."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.parallel import threaded_map
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.study import BEAT_MS, Pose, Study

BLOOD, MUSCLE = 1.0, 0.25
SUBSLICES = 3


@dataclass(frozen=True)
class Cine:
    """How the study is acquired. The seed also chooses where the heart lies in the patient."""

    frames: int = 24
    pixel_mm: float = 1.5
    slice_mm: float = 8.0
    noise: float = 0.03
    blood_flicker: float = 0.1
    """How much the blood's brightness changes over the beat."""
    papillary_mm: float = 4.0
    """The radius of the two papillary muscles, which the outline counts as cavity."""
    seed: int = 0


def simulate_cine(heart: Heart, cine: Cine = Cine()) -> Study:
    """The wall has no texture, and each slice averages what passes through its thickness."""
    random = np.random.default_rng(cine.seed)
    pose = Pose(Rotation.random(None, random).as_matrix(), random.uniform(-60, 60, 3))
    half = heart.radius_mm + heart.thickness_mm + 28
    below = round(heart.thickness_mm / cine.slice_mm + 1)
    slices = int(np.ceil(heart.length_mm / cine.slice_mm)) + below + 2
    shape = (slices, *[round(2 * half / cine.pixel_mm)] * 2)
    spin = Rotation.from_euler("z", random.uniform(0, 360), degrees=True).as_matrix()
    steps = np.diag([cine.pixel_mm, cine.pixel_mm, cine.slice_mm])[::-1] @ spin
    origin = np.array([-half, -half, heart.length_mm - (slices - 2.5) * cine.slice_mm]) @ spin
    grid = Grid(shape, steps @ pose.directions_lps, pose.to_lps(origin))
    through = ((np.arange(SUBSLICES) + 0.5) / SUBSLICES - 0.5)[:, None, None, None, None] * steps[0]
    points = pose.to_heart(grid.points_lps()) + through
    tissue = ndimage.gaussian_filter(random.standard_normal((48, 48, 48)), 1.3)
    tissue = np.clip(0.45 + 0.13 * tissue / tissue.std(), 0.05, 0.9).astype(np.float32)

    def render(frame: int) -> Array:
        phase = frame / cine.frames
        resting = heart.rest(points, phase)
        carried = np.mean([heart.inside(resting, depth) for depth in (1.2, 1.6, 2, 2.4, 2.8)], axis=0)
        values = sample_linear(tissue, (points + carried[..., None] * (resting - points)) / 4 + [24, 24, 8])
        blood = BLOOD * (1 + cine.blood_flicker * np.sin(4 * np.pi * phase))
        right = length((resting - [0, heart.radius_mm * 0.8, heart.length_mm]) / [1.2, 1.1, 2.9]) < heart.radius_mm
        values[right | heart.inside(resting, 0)] = blood
        wall = heart.inside(resting, 1) & ~heart.inside(resting, 0)
        values[wall & (resting[..., 2] < heart.length_mm + 4)] = MUSCLE
        for root in _papillary_roots(heart, cine.papillary_mm):
            values[length((points - heart.move(root, phase)) / [1, 1, 3.5]) < cine.papillary_mm] = MUSCLE
        image = ndimage.gaussian_filter(values.mean(axis=0), (0, 0.6, 0.6))
        noise = cine.noise * np.random.default_rng([cine.seed, frame]).standard_normal((2, *shape))
        return (400 * np.hypot(image + noise[0], noise[1])).astype(np.int16)

    frames = np.stack(threaded_map(render, range(cine.frames)))
    return Study(heart, pose, ImageSequence(frames, grid, np.arange(cine.frames) * BEAT_MS / cine.frames))


def _papillary_roots(heart: Heart, radius_mm: float) -> Array:
    angles, z = np.radians([215, 310]), np.full(2, 0.5 * heart.length_mm)
    radii = np.sqrt(heart.radius_squared(angles, z, 0)) - 0.8 * radius_mm
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), z], axis=-1)
