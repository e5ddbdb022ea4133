"""The ventricle in apical echo: in a plane, or in planes that turn about its axis in a volume."""

from collections.abc import Iterator
from dataclasses import dataclass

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
from cardiacmotion.segmentation.network import CAVITY, SIDE, label_planes

TAPERED = 0.025
"""How far a sector's centroid lies beyond the middle of its depth, at the least, as a share of that depth."""
TURNS = 8
LEAST_SURENESS, LEAST_WALLED = 0.72, 0.75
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


def beams(view: View) -> Iterator[Beam]:
    """Along the image's axis on which its sector widens. With no sector, the probe could be at any face."""
    visible, axes = imaged(view.voxels[:: -(-len(view) // 3)]), range(view.grid.is_plane, 3)
    if not visible.any():
        return
    profiles = [visible.sum(axis=tuple({0, 1, 2} - {axis})) for axis in range(3)]
    spans = np.array([np.flatnonzero(profile)[[0, -1]] + [-0.5, 0.5] for profile in profiles])
    centre = np.array([profile @ np.arange(len(profile)) / profile.sum() for profile in profiles])
    leads = (centre - spans.mean(axis=1)) / np.ptp(spans, axis=1)
    faces = sorted(((sign * leads[axis], axis, sign) for axis in axes for sign in (1, -1)), reverse=True)
    for _, axis, sign in faces[: 1 if faces[0][0] > TAPERED else None]:
        start = np.where(np.arange(3) == axis, spans[axis, int(sign < 0)], centre)
        step = sign * view.grid.steps_lps[axis]
        yield Beam(view.grid.to_lps(start), unit(step), float(np.ptp(spans[axis]) * length(step)))


def find_in_sector(view: View, named: int | None, beam: Beam) -> Found:
    pair = beam.cuts(view.grid, 2)

    def areas(frames: Array) -> Array:
        images = np.concatenate([_cuts(view.frame(frame), pair) for frame in frames])
        return label_planes("echo", images, (1,))[..., CAVITY].reshape(len(frames), -1).sum(axis=1)

    _sections(view.frame(named or 0), pair, 0.75)  # so that what has no heart is not said to have a still one
    fullest = end_diastole(len(view), areas)
    frame = fullest if named is None else named
    image = view.frame(frame)
    if view.grid.is_plane:
        (section,) = _sections(image, pair)[0].values()
        return Found(frame, Landmarks(*_inset(section.apex_lps, section.base_lps)))
    for leniency in (0.85, 1):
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
    parts = (
        np.where(image.grid.contains(g.points_lps()), cut(image, g, not image.grid.is_plane), black) for g in grids
    )
    return np.concatenate(list(parts))


def _sections(image: Volume, grids: list[Grid], leniency: float = 1) -> tuple[dict[int, Section], Array]:
    """By their cuts' numbers, and every cut's probabilities."""
    chances = label_planes("echo", _cuts(image, grids), (1,))
    found = {n: section for n, grid in enumerate(grids) if (section := Section.of(chances[n], grid, upright=True))}
    if len(found) < 0.7 * len(grids):
        raise Unsure()
    sureness, walled = np.median([[section.sureness, section.walled] for section in found.values()], axis=0)
    if sureness < leniency * LEAST_SURENESS or walled < leniency * LEAST_WALLED:
        raise Unsure("its walls or its valve are too faint to be sure of", progress=1)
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
