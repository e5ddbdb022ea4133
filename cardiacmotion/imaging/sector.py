"""Where an ultrasound image has data, and where its beams run."""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Grid

FEWEST_ROWS = 8
"""On which both edges must show, to place the probe."""


def imaged(frames: Array) -> Array:
    """1 where there is image, and 0 in the constant fill around an ultrasound sector."""
    brightest = frames.max(axis=0)
    regions, _ = ndimage.label(brightest == frames.min())
    rim = np.concatenate([regions.take([0, -1], axis).ravel() for axis in range(3) if regions.shape[axis] > 1])
    fill = np.bincount(rim, minlength=regions.max() + 1) > 20
    fill[0] = False
    return (~fill[regions]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Fan:
    """Planes of beams, which turn about a line through the probe."""

    probe_lps: Array
    directions_lps: Array
    """Rows: away from the probe, the way that the angle grows, and along that line."""
    edges_rad: Array
    extent_mm: Array
    """(2, 3): the least and the most that the image reaches in those directions."""

    def normal(self, angle_rad: float) -> Array:
        return np.array([-np.sin(angle_rad), np.cos(angle_rad), 0]) @ self.directions_lps

    def plane(self, angle_rad: float, step_mm: float) -> Array:
        """(along the beam, along the line, 3)"""
        beam = np.array([np.cos(angle_rad), np.sin(angle_rad), 0]) @ self.directions_lps
        ranges, widths = (np.arange(low, high, step_mm) for low, high in self.extent_mm.T[::2])
        return self.probe_lps + ranges[:, None, None] * beam + widths[:, None] * self.directions_lps[2]


def fans(visible: Array, grid: Grid) -> list[Fan]:
    """The two of a pyramid that narrows along one of the grid's axes, if its edges show."""
    depth, end = min(product(range(3), (0, -1)), key=lambda face: visible.take(face[1], face[0]).mean())
    found = []
    for across, along in permutations({0, 1, 2} - {depth}):
        shown = visible.transpose(depth, across, along).max(axis=2) > 0
        rows = np.flatnonzero(shown.any(axis=1) & ~shown[:, 0] & ~shown[:, -1])
        rows = rows[np.abs(rows - end % len(shown)) < len(shown) / 2]
        if len(rows) < FEWEST_ROWS:
            continue
        edges = np.column_stack(
            [shown[rows].argmax(axis=1) - 0.5, shown.shape[1] - 0.5 - shown[rows, ::-1].argmax(axis=1)]
        )
        slopes, starts = np.polyfit(rows, edges, 1)
        away = 1 if end == 0 else -1
        if away * (slopes[1] - slopes[0]) < 0.1:
            continue
        row, steps = (starts[0] - starts[1]) / (slopes[1] - slopes[0]), grid.steps_lps[[depth, across, along]]
        probe = grid.origin_lps + row * steps[0] + (starts[0] + slopes[0] * row) * steps[1]
        directions = unit(steps) * [[away], [1], [1]]
        reach, aspect = (grid.corners_lps() - probe) @ directions.T, grid.spacing_mm[across] / grid.spacing_mm[depth]
        found.append(Fan(probe, directions, np.arctan(away * slopes * aspect), np.stack([reach.min(0), reach.max(0)])))
    return found
