"""Finds where a 4D clip was stitched from several beats, and how far those are out of step.

Each beat fills a wedge of the sector. A wedge that is late would be read as dyssynchrony, and its seam as strain.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.sector import Fan, fans
from cardiacmotion.parallel import threaded_map

LEAST_BREAK = 0.12
"""How far the speckle's correlation across a plane of beams falls below that beside it, at most depths."""
STEP_DEGREES, APART_DEGREES = 0.5, 5.0
ACROSS_MM = 0.7
"""To either side of such a plane."""
BESIDE_MM, BLUR_MM = 1.5, 2.0
"""Where the two sides of a seam are read, and under what blur."""
LATEST, FARTHEST_MM = 0.15, 4.0
"""Between neighbouring wedges: as a share of the beat, and along the beam."""
LEAST_CORRELATION = 0.3
"""Between the two sides, for that to be measured. It is about 0.1 where a seam only grazes the wall."""
MOST_UNKNOWN = 0.1


@dataclass(frozen=True, eq=False)
class Stitching:
    """Seams are planes, in order across the sector. Wedge n lies beyond n of them."""

    probe_lps: Array
    normals: Array
    late_frames: Array
    shifts_lps: Array
    """Both are of each wedge's heart, against the first's."""
    measured: Array
    """(seams,): false where the image does not show the step, which is then taken to be none."""

    def hides_timing(self, wall_lps: Array) -> bool:
        """Whether a step that is unknown parts much of a wall (n, 3) from the rest."""
        beyond = (self.wedges(wall_lps)[:, None] > np.flatnonzero(~self.measured)).mean(axis=0)
        return bool((np.minimum(beyond, 1 - beyond) > MOST_UNKNOWN).any())

    def wedges(self, points_lps: Array) -> Array:
        return ((points_lps - self.probe_lps) @ self.normals.T > 0).sum(axis=-1)


def find_stitching(frames: Array, visible: Array, grid: Grid) -> Stitching | None:
    """Speckle breaks at a seam, which is a plane of beams. Without the sector's edges the beams are unknown."""
    if len(frames) < FEWEST_FRAMES or grid.is_plane:
        return None
    changes = np.diff(frames[:: len(frames) // 4].astype(np.float32), axis=0)
    inside = ndimage.minimum_filter(visible, 5, mode="constant")
    found = threaded_map(lambda fan: (*_seams(changes, inside, grid, fan), fan), fans(visible, grid))
    angles, _, fan = max(found, key=lambda each: each[1], default=([], 0, None))
    if fan is None or not len(angles):
        return None
    normals = np.array([fan.normal(angle) for angle in angles])
    steps = [_step(frames, inside, grid, fan.plane(angle, 1.0), fan.normal(angle)) for angle in angles]
    totals = np.nancumsum([np.zeros(4), *steps], axis=0)
    return Stitching(fan.probe_lps, normals, totals[:, 0], totals[:, 1:], np.isfinite(np.sum(steps, axis=1)))


def _seams(changes: Array, inside: Array, grid: Grid, fan: Fan) -> tuple[Array, float]:
    """Their angles, and their breaks' sum. `changes` are differences between frames, which hold nothing still."""
    angles = np.arange(fan.edges_rad[0], fan.edges_rad[1], np.radians(STEP_DEGREES))
    beside = round(APART_DEGREES / STEP_DEGREES)
    sides = np.stack([_sides(grid, fan.plane(angle, 3.0), ACROSS_MM * fan.normal(angle)) for angle in angles], axis=1)
    seen = sample_linear(inside, sides).min(axis=0)
    near, far = np.stack([seen * sample_linear(change, sides) for change in changes], axis=1)
    shared, total = (ndimage.uniform_filter1d(part.sum(axis=(0, 3)), 5) for part in (2 * near * far, near**2 + far**2))
    alike = np.ma.array(shared / (total + 1e-9), mask=seen.mean(axis=2) < 0.2)
    breaks = np.ma.median(ndimage.median_filter(alike, (2 * beside + 1, 1)) - alike, axis=1).filled(0)
    breaks *= alike.count(axis=1) > 10
    peaks = (breaks > LEAST_BREAK) & (breaks == ndimage.maximum_filter1d(breaks, 2 * beside - 1))
    return angles[peaks], float(breaks[peaks].sum())


def _sides(grid: Grid, plane_lps: Array, step_lps: Array) -> Array:
    """(2, ..., 3): the indices a step before a plane's points, and a step beyond."""
    return grid.to_index(np.stack([plane_lps - step_lps, plane_lps + step_lps]))


def _step(frames: Array, inside: Array, grid: Grid, seam_lps: Array, normal: Array) -> Array:
    """(4,): how many frames late the far side of a seam is, and its shift in LPS. The seam is sampled every mm.

    It maximises the correlation of what changes on the two, over delays and over shifts along the beam.
    """
    sides = _sides(grid, seam_lps, BESIDE_MM * normal)
    seen = sample_linear(inside, sides).min(axis=0)
    values = np.stack([sample_linear(frame, sides) for frame in frames])
    values = ndimage.gaussian_filter((values - values.mean(axis=0)) * seen, BLUR_MM, axes=(2, 3))
    near, far = np.fft.fft2(values.swapaxes(0, 1), axes=(1, 2))
    delays, shifts = np.linspace(-1, 1, 61) * LATEST * len(frames), np.linspace(-1, 1, 33) * FARTHEST_MM
    in_time, in_depth = (
        np.exp(2j * np.pi * np.outer(steps, np.fft.fftfreq(size)))
        for steps, size in zip((delays, shifts), near.shape, strict=False)
    )
    correlations = (in_time @ (far * near.conj()).sum(axis=2) @ in_depth.T).real
    if correlations.max() <= LEAST_CORRELATION * np.linalg.norm(near) * np.linalg.norm(far):
        return np.full(4, np.nan)
    late, deeper = np.unravel_index(correlations.argmax(), correlations.shape)
    return np.append(delays[late], shifts[deeper] * (seam_lps[1, 0] - seam_lps[0, 0]))
