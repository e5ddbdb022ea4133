"""Tracks the ends of the wall through a long-axis view: the mitral hinges, and the foot of the aortic valve.

Each is followed by the correlation of the patch around it. The whole path is chosen at once, so that one poor frame
does not lose it.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import fft

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, perpendicular, unit
from cardiacmotion.imaging.cycle import USUAL_FRAMES, Cycle
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import threaded_map, together
from cardiacmotion.registration.tracks import Tracks
from cardiacmotion.segmentation.meridians import find_meridians, wall_ends

STEP_MM = 1.0
"""Between the samples of a patch. Lengths are for an adult."""
WINDOW_MM, PATCH_MM = 7.0, 14
"""The width of the Gaussian that weighs a patch, and where it is cut off."""
ALONG_MM, ACROSS_MM = 26, 12
"""How far a hinge is sought, along the long axis and across it."""
INTO_WALL_MM = 3.0
"""From the endocardium's end to the patch's centre, away from the leaflet and the inflow."""
JUMP_COST = 0.005
"""In correlation, for each mm² between neighbouring frames of a clip of the usual length."""
APART_COST, APART_MM, APART_SHARE = 0.06, 1.5, 0.15
"""The correlation that a hinge must gain to part from the ring by this much, plus this share of the descent."""
ROUNDS = 3
"""After the first, the patch is the mean over the frames near in shape, as they were last matched."""


def track_hinges(wall: Wall, planes: Sequence[View], cycle: Cycle) -> Tracks:
    """They are known within their planes, and count for less where the correlation is low."""
    meridians = [(plane, found) for plane in planes for found in find_meridians(wall, plane.frame(cycle.reference))]
    starts, steps, normals, patches = [], [], [], []
    reach = np.array([ALONG_MM, ACROSS_MM]) + PATCH_MM
    for (plane, meridian), end in zip(meridians, wall_ends(wall, [found for _, found in meridians]), strict=True):
        starts.append(meridian.endocardium_lps[end] + INTO_WALL_MM * wall.size * meridian.outwards_lps[end])
        normals.append(normal := plane.grid.steps_lps[0])
        along = unit(perpendicular(wall.axes.directions_lps[2], normal))
        steps.append(STEP_MM * wall.size * np.stack([along, np.cross(normal, along)]))
        index = plane.grid.to_index(starts[-1] + (np.moveaxis(np.indices(2 * reach + 1), 0, -1) - reach) @ steps[-1])
        # The lung's edge is strong and still, so whatever is darker than muscle is made muscle.
        patches.append(Patch(np.clip([sample_linear(frame, index) for frame in plane.voxels], *meridian.greys)))
    offsets, correlations = follow_together(patches, cycle)
    known = np.clip(correlations, 0, 1) ** 4
    paths = starts + np.einsum("thi,hij->thj", offsets, steps)
    return Tracks(paths, np.broadcast_to(normals, paths.shape), 0 * known, known)


def follow_together(patches: Sequence["Patch"], cycle: Cycle) -> tuple[Array, Array]:
    """Their offsets (frames, patches, 2) and correlations. The annulus is one ring, so its descent is found first."""
    places = np.zeros((len(patches), cycle.frames, 2))
    shares, rows = np.eye(cycle.frames)[[cycle.reference] * cycle.frames], np.arange(-ALONG_MM, ALONG_MM + 1)
    votes = np.ones(len(patches))
    for _ in range(ROUNDS):
        scores = np.array(
            together(*(partial(p.correlations, at, shares) for p, at in zip(patches, places, strict=True)))
        )
        descent = _best_path(np.average(scores.max(axis=3, keepdims=True), 0, votes), cycle)[:, :1]
        apart = np.square((rows - descent) / (APART_MM + APART_SHARE * np.abs(descent)))[..., None]
        places = np.array(threaded_map(partial(_best_path, cycle=cycle), scores - APART_COST * apart))
        votes = np.clip(scores.max(axis=(2, 3)).mean(axis=1), 0.01, 1) ** 8
        # A frame is matched to those that have moved less, so that each link back to the reference is short.
        travelled = np.abs(descent[:, 0])
        shares = np.exp(-np.square((travelled - travelled[:, None] / 2) / 4)) * (travelled < travelled[:, None])
        shares[:, cycle.reference] += 0.5
    index = np.rint(places).astype(int) + [ALONG_MM, ACROSS_MM]
    found = [
        own[np.arange(cycle.frames), *np.clip(at, 0, np.array(own.shape[1:]) - 1).T]
        for own, at in zip(scores, index, strict=True)
    ]
    return places.swapaxes(0, 1), np.transpose(found)


class Patch:
    """The middle of some frames (frames, rows, columns), which have room around it to search."""

    def __init__(self, frames: Array) -> None:
        self._offsets = np.moveaxis(np.indices((2 * PATCH_MM + 1,) * 2), 0, -1) - PATCH_MM
        window = np.exp(-0.5 * np.square(self._offsets / WINDOW_MM).sum(axis=-1), dtype=np.float32)
        self._window, self._frames = window / window.sum(), (frames - frames.mean()) / (frames.std() + 1e-9)
        mean, power = (_correlate(self._frames**n, self._window[None]) for n in (1, 2))
        self._spread = np.sqrt(np.maximum(power - mean**2, 1e-2))

    def correlations(self, places: Array, shares: Array) -> Array:
        """(frames, rows, columns): of each frame with a mean, by `shares`, of the patches at each frame's place."""
        middle = (np.array(self._frames.shape[1:]) - 1) // 2
        index = np.insert(middle + places[:, None, None] + self._offsets, 0, np.arange(len(places))[:, None, None], -1)
        templates = self._standard(np.tensordot(shares, self._standard(sample_linear(self._frames, index)), 1))
        return _correlate(self._frames, (templates * self._window).astype(np.float32)) / self._spread

    def _standard(self, patches: Array) -> Array:
        centred = patches - np.tensordot(patches, self._window, 2)[:, None, None]
        return centred / np.sqrt(np.tensordot(centred**2, self._window, 2) + 1e-9)[:, None, None]


def _correlate(images: Array, patches: Array) -> Array:
    """At each place where a patch lies wholly within its image. scipy.signal would take longer to import than this."""
    size, (rows, columns) = (
        [fft.next_fast_len(n, True) for n in images.shape[1:]],
        np.subtract(images.shape, patches.shape)[1:],
    )
    return fft.irfft2(fft.rfft2(images, size) * fft.rfft2(patches, size).conj(), size)[:, : rows + 1, : columns + 1]


def _best_path(scores: Array, cycle: Cycle) -> Array:
    """Viterbi's path through scores (frames, rows, columns) from the middle of the reference."""
    middle, weight = (np.array(scores.shape[1:]) - 1) // 2, JUMP_COST * (cycle.frames / USUAL_FRAMES) ** 2
    rows, columns = (weight * np.square(np.arange(n) - np.arange(n)[:, None], dtype="f4") for n in scores.shape[1:])
    path, order = np.tile(middle, (cycle.frames, 1)), cycle.outwards()
    for run in [order[0] + order[1][::-1]] if cycle.closed else order:
        totals = [-(rows[middle[0]][:, None] + columns[middle[1]])]
        for frame in run:
            here = np.add(totals[-1], scores[frame], dtype=np.float32)
            totals[-1:] = [here, _best_jump(_best_jump(here, rows), columns)]
        after, pull = middle, float(cycle.closed)
        for frame, total in zip(run[::-1], totals[-2::-1], strict=True):
            path[frame] = after = np.unravel_index(
                (total - pull * (rows[after[0]][:, None] + columns[after[1]])).argmax(), total.shape
            )
            pull = 1.0
    places = _peaks_between(scores, path) - middle
    places[cycle.reference] = 0
    return places


def _best_jump(totals: Array, costs: Array) -> Array:
    """The greatest of totals[from, n] - costs[from, to], as (n, to)."""
    return (totals[:, :, None] - costs[:, None]).max(axis=0)


def _peaks_between(scores: Array, path: Array) -> Array:
    """On each frame, the top of a parabola through a pixel and its neighbours, along each axis, within one pixel."""
    near = np.clip(path[:, None] + np.multiply.outer([-1, 0, 1], np.eye(2, dtype=int))[:, None], 0, None)
    near = np.minimum(near, np.array(scores.shape[1:]) - 1)
    before, here, after = scores[np.arange(len(path))[:, None], near[..., 0], near[..., 1]]
    return path + np.clip((after - before) / np.maximum(2 * (2 * here - before - after), 1e-6), -1, 1)
