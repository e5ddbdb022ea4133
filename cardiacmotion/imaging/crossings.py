"""Where a long-axis plane crosses a slice, both show the same line of the heart. That gives their breath-holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import ndimage, optimize

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.imaging.interpolation import sample_gradients, sample_linear
from cardiacmotion.imaging.view import View

REACH_MM = 12
"""The farthest that two breath-holds are sought apart, in each direction, in steps of 1 mm."""
FRAMES_COMPARED = 5
BACKGROUND_MM = 10.0
"""Slower changes along a line are the coils' and the inflow's, which differ between the two."""
SLICE_PRIOR, PLANE_PRIOR = 0.0015, 0.0005
"""The correlation that a shift must gain for each mm², up to `USUAL_SHIFT_MM`; beyond that it grows linearly."""
USUAL_SHIFT_MM = 2.0


@dataclass(frozen=True, eq=False)
class Crossing:
    """One slice's line in one plane."""

    number: int
    """Of the slice."""
    middle_lps: Array
    directions_lps: Array
    """(3, 3): across the line within the slice, across it within the plane, and along it."""
    half_mm: int

    def strip(self, view: View, frames: Sequence[int], reach_mm: int = 0, beyond_mm: int = 0) -> Array:
        """(lines, frames, samples) of either view: the line and its parallels to a reach, with longer ends."""
        across = self.directions_lps[int(view.grid.is_plane)]
        along = np.arange(-self.half_mm - beyond_mm, self.half_mm + beyond_mm + 1)
        points = np.multiply.outer(np.arange(-reach_mm, reach_mm + 1), across)[:, None] + self.middle_lps
        index = view.grid.to_index(points + np.outer(along, self.directions_lps[2]))
        axis, number = view.grid.slice_axis, 0 if view.grid.is_plane else self.number
        index = np.insert(np.delete(index, axis, -1)[:, None].repeat(len(frames), 1), 0, 0, -1)
        index[..., 0] = np.arange(len(frames))[:, None]
        return sample_linear(np.moveaxis(view.voxels, 1 + axis, 0)[number][list(frames)], index)


def find_crossings(stack: View, plane: View, ends_lps: Array, radius_mm: float) -> list[Crossing]:
    """Within a radius of the long axis, on the slices between its ends (2, 3) and on one more at either."""
    axis, normal = stack.grid.slice_axis, plane.grid.steps_lps[0]
    up, levels = unit(stack.grid.lps_to_index[:, axis]), stack.grid.to_index(ends_lps)[:, axis]
    along = unit(np.cross(up, normal))
    directions, crossings = np.stack([np.cross(along, up), np.cross(normal, along), along]), []
    for number in range(stack.grid.shape[axis]):
        if levels.min() - 1 < number < levels.max() + 1 and number not in stack.excluded:
            centre = ends_lps[0] + (number - levels[0]) / (levels[1] - levels[0]) * (ends_lps[1] - ends_lps[0])
            middle = centre - plane.grid.to_index(centre)[0] / (directions[0] @ normal) * directions[0]
            crossings.append(Crossing(number, middle, directions, round(radius_mm)))
    return crossings


@lru_cache(8)
def _high_pass(samples: int) -> Array:
    """The matrix that takes the background from a line, which is faster than a filter this wide."""
    lines = np.eye(samples, dtype=np.float32)
    return lines - ndimage.gaussian_filter1d(lines, BACKGROUND_MM, mode="nearest")


class Likeness:
    """The correlation along a crossing, for any shift of the plane against the slice."""

    def __init__(self, crossing: Crossing, stack: View, plane: View) -> None:
        frames = np.unique(np.arange(FRAMES_COMPARED) * len(stack) // FRAMES_COMPARED).tolist()

        def lines(view: View, other: View, beyond_mm: int) -> Array:
            """Each is averaged across the other view's thickness, so that both hold the same tissue."""
            strip = crossing.strip(view, frames, REACH_MM, beyond_mm)
            strip = ndimage.uniform_filter1d(strip, 2 * int(other.thickness_mm / 2) + 1, axis=0, mode="nearest")
            return strip @ _high_pass(strip.shape[2])

        in_slice = lines(stack, plane, 0)
        windows = np.lib.stride_tricks.sliding_window_view(lines(plane, stack, REACH_MM), in_slice.shape[2], axis=2)
        first, second = (unit(rows.reshape(-1, in_slice[0].size)) for rows in (in_slice, windows.swapaxes(1, 2)))
        self.number = crossing.number
        self._table = np.ascontiguousarray((first @ second.T).reshape([2 * REACH_MM + 1] * 3), np.float32)
        # A point u of the slice meets a point w of the plane where u = w + shift.
        self._to_index = np.linalg.inv(crossing.directions_lps * np.array([[1], [-1], [-1]]))

    def __call__(self, shifts_lps: Array) -> Array:
        return sample_linear(self._table, shifts_lps @ self._to_index + REACH_MM)

    def with_gradient(self, shift_lps: Array) -> tuple[float, Array]:
        found = sample_gradients(self._table, shift_lps[None] @ self._to_index + REACH_MM)[0]
        return float(found[0]), self._to_index @ found[1:]


def align_views(likenesses: Sequence[Sequence[Likeness]], start_lps: Array, free: bool) -> tuple[Array, Array]:
    """The shifts of the slices (slices, 3) and the planes (planes, 3) that make their crossings most alike.

    `likenesses` has a list for each plane. The slices stay at `start_lps` unless they are `free`. Each view in turn
    takes the best of all whole shifts, and then all are polished together.
    """
    count = len(start_lps)
    links = [(one.number, count + v, one) for v, own in enumerate(likenesses) for one in own]
    shifts = np.vstack([start_lps, np.zeros((len(likenesses), 3))])
    weights = np.where(np.arange(len(shifts)) < count, SLICE_PRIOR * len(likenesses), PLANE_PRIOR * count)
    moving = np.arange(0 if free else count, len(shifts))
    tries = np.array(list(product(np.arange(-REACH_MM + 2, REACH_MM - 1, 2.0), repeat=3)))

    def prior(shifts_lps: Array) -> Array:
        return 2 * USUAL_SHIFT_MM * (np.hypot(length(shifts_lps), USUAL_SHIFT_MM) - USUAL_SHIFT_MM)

    def cost(unknowns: Array) -> tuple[float, Array]:
        shifts[moving] = unknowns.reshape(-1, 3)
        value = float(weights @ prior(shifts))
        gradient = (2 * USUAL_SHIFT_MM * weights / np.hypot(length(shifts), USUAL_SHIFT_MM))[:, None] * shifts
        for first, second, likeness in links:
            alike, rise = likeness.with_gradient(shifts[second] - shifts[first])
            value -= alike
            gradient[first] += rise
            gradient[second] -= rise
        return value, gradient[moving].ravel()

    for _ in range(2):
        for view in moving[::-1]:
            options = np.vstack([shifts[view], tries])
            costs = weights[view] * prior(options)
            for first, second, likeness in links:
                if view in (first, second):
                    costs -= likeness(shifts[second] - options if view == first else options - shifts[first])
            shifts[view] = options[costs.argmin()]
        cost(optimize.minimize(cost, shifts[moving].ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 25}).x)
    return shifts[:count], shifts[count:]
