"""The ventricle in apical echo: in a plane, or in planes that turn about its axis in a volume."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from operator import itemgetter

import numpy as np

from cardiacmotion.anatomy.axes import axes_from_landmarks
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.cuts import Labelled, cut, cut_grid
from cardiacmotion.segmentation.finding.beating import end_diastole
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.long_axis import Section
from cardiacmotion.segmentation.finding.outflow import insertions_in_echo
from cardiacmotion.segmentation.network import SIDE, label_planes

TAPERED = 0.025
"""How far a sector's centroid lies beyond the middle of its depth, at the least, as a share of that depth."""
NARROWEST = 0.6
"""Its width in the eighth that is nearest the probe, over its greatest, at the most."""
TURNS = 8
"""Of the cuts about a volume's long axis."""
LEAST_SURENESS, PLAIN_SURENESS, LEAST_WALLED = 0.72, 0.88, 0.75
"""Of a `Section`. The second is asked where no sector says where the probe is."""
FIRST_LOOK, UNCENTRED = 0.75, 0.85
"""The shares of those that are asked before end-diastole is known, and before the cuts pass through the axis."""
EDGE_PIXELS = 2.5
"""A cavity that comes this near the sector's end may go on beyond it."""
INSETS = (0.03, 0.025)
"""Of the length: how far within the network's apex and its base experts put theirs, on real apical views."""
BY_AORTA = "The anterior wall was told from the inferior by the aorta, which was tried on simulated echo alone."


@dataclass(frozen=True, eq=False)
class Beam:
    """A sector's middle line."""

    start_lps: Array
    direction_lps: Array
    depth_mm: float

    def cuts(self, grid: Grid, turns: int) -> list[Grid]:
        """Through it, with the probe at the top."""
        down, middle = self.direction_lps, self.start_lps + self.depth_mm / 2 * self.direction_lps
        normal = unit(
            perpendicular(grid.steps_lps[np.abs(unit(grid.steps_lps) @ down).argmin() * (not grid.is_plane)], down)
        )
        angles = np.pi * np.arange(1 if grid.is_plane else turns) / turns
        normals = np.outer(np.cos(angles), normal) + np.outer(np.sin(angles), np.cross(down, normal))
        return [cut_grid(middle, n, 1, np.stack([down, np.cross(n, down)]), self.depth_mm / SIDE) for n in normals]


def beam_of_sector(view: View) -> Beam | None:
    """Along the axis of the image on which its sector widens, if it has one."""
    visible = imaged(view.voxels[:: -(-len(view) // 3)])
    if not visible.any():
        return None
    profiles = [visible.sum(axis=tuple({0, 1, 2} - {axis})) for axis in range(3)]
    spans = np.array([np.flatnonzero(profile)[[0, -1]] + [-0.5, 0.5] for profile in profiles])
    centre = np.array([profile @ np.arange(len(profile)) / profile.sum() for profile in profiles])
    leads = (centre - spans.mean(axis=1)) / np.ptp(spans, axis=1)
    axis = int(np.abs(leads).argmax())
    widths = np.trim_zeros(profiles[axis])[:: 1 if leads[axis] > 0 else -1]
    if abs(leads[axis]) < TAPERED or widths[: len(widths) // 8 + 1].mean() > NARROWEST * widths.max():
        return None
    return _beam(view.grid, centre, spans, axis, 1 if leads[axis] > 0 else -1)


def likeliest_beam(image: Volume) -> Beam | None:
    """With no sector the probe could be at any face, and the ventricle must be plain to see from one."""
    shape = np.array(image.grid.shape)
    spans, found = np.column_stack([0 * shape, shape]) - 0.5, []
    for axis, sign in product(range(image.grid.is_plane, 3), (1, -1)):
        beam = _beam(image.grid, (shape - 1) / 2, spans, axis, sign)
        with suppress(Unsure):
            sections = _sections(image, beam.cuts(image.grid, 2))[0].values()
            found.append((min(section.sureness for section in sections), beam))
    sureness, best = max(found, key=itemgetter(0), default=(0, None))
    return best if sureness > PLAIN_SURENESS else None


def _beam(grid: Grid, centre: Array, spans: Array, axis: int, sign: int) -> Beam:
    start, step = np.where(np.arange(3) == axis, spans[axis, int(sign < 0)], centre), sign * grid.steps_lps[axis]
    return Beam(grid.to_lps(start), unit(step), float(np.ptp(spans[axis]) * length(step)))


def find_in_sector(view: View, named: int | None, beam: Beam | None) -> Found:
    if (beam := beam or likeliest_beam(view.frame(named or 0))) is None:
        raise Unsure()
    pair = beam.cuts(view.grid, 2)
    _sections(view.frame(named or 0), pair, FIRST_LOOK)  # so that what has no heart is not said to have a still one
    fullest = end_diastole("echo", len(view), lambda frame: _cuts(view.frame(frame), pair), mirrored=(1,))
    image = view.frame(frame := fullest if named is None else named)
    if view.grid.is_plane:
        (section,) = _sections(image, pair)[0].values()
        return Found(frame, Landmarks(*_inset(section.apex_lps, section.base_lps)))
    for leniency in (UNCENTRED, 1):
        grids = beam.cuts(view.grid, TURNS)
        sections, chances = _sections(image, grids, leniency)
        apex, base = (_meeting(sections, grids, end) for end in ("apex_lps", "base_lps"))
        axis = unit(base - apex)
        start = apex - axis * ((apex - beam.start_lps) @ beam.direction_lps)
        beam = Beam(start, axis, beam.depth_mm)
    apex, base = _inset(apex, base)
    cuts = [Labelled(grid, own[None]) for grid, own in zip(grids, chances, strict=True)]
    insertions = insertions_in_echo(image, cuts, axes_from_landmarks(Landmarks(apex, base)))
    return Found(frame, Landmarks(apex, base, *insertions), (BY_AORTA,) * bool(len(insertions)))


def _inset(apex: Array, base: Array) -> tuple[Array, Array]:
    return apex + INSETS[0] * (base - apex), base - INSETS[1] * (base - apex)


def _cuts(image: Volume, grids: list[Grid]) -> Array:
    black = image.voxels.min()
    parts = (np.where(image.grid.contains(g.points_lps()), cut(image, g), black) for g in grids)
    return np.concatenate(list(parts))


def _sections(image: Volume, grids: list[Grid], leniency: float = 1) -> tuple[dict[int, Section], Array]:
    """By their cuts' numbers, and every cut's probabilities."""
    chances = label_planes("echo", _cuts(image, grids), (1,))
    found = {n: section for n, grid in enumerate(grids) if (section := Section.of(chances[n], grid))}
    if len(found) < 0.7 * len(grids):
        raise Unsure()
    sureness, walled = np.median([[section.sureness, section.walled] for section in found.values()], axis=0)
    if sureness < leniency * LEAST_SURENESS or walled < leniency * LEAST_WALLED:
        raise Unsure("its walls or its valve are too faint to be sure of", progress=1)
    if np.median([grids[n].to_index(section.base_lps)[1] for n, section in found.items()]) > SIDE - EDGE_PIXELS:
        raise Unsure("no valve shows before the sector ends", progress=2)
    return found, chances


def _meeting(sections: dict[int, Section], grids: list[Grid], end: str) -> Array:
    """The point that each cut shows within itself, by least squares. Cuts that disagree count for less."""
    points = np.array([getattr(section, end) for section in sections.values()])
    within = np.array([np.eye(3) - np.outer(grids[n].steps_lps[0], grids[n].steps_lps[0]) for n in sections])
    weights = np.array([section.sureness**4 for section in sections.values()])
    for _ in range(5):
        point = np.linalg.solve(
            np.einsum("n,nij->ij", weights, within), np.einsum("n,nij,nj->i", weights, within, points)
        )
        weights = 1 / (
            1 + np.square(length(np.einsum("nij,nj->ni", within, points - point)) / (2 * grids[0].spacing_mm[1]))
        )
    return point
