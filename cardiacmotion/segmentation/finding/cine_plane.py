"""The ventricle in one long-axis plane of bright blood."""

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.cuts import Labelled, cut, cut_grid
from cardiacmotion.segmentation.finding.beating import end_diastole
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.long_axis import Section
from cardiacmotion.segmentation.network import CAVITY, label_planes

LENGTH_PIXELS = 46.0
"""Of the cavity, in the cut that is centred on it."""
LEAST_SURENESS, LEAST_OPENING = 0.85, 0.4


def find_in_plane(view: View, named: int | None, side: int) -> Found:
    """The whole field is first looked at with `side` pixels across it."""
    grid, frame = view.grid, named or 0
    down, field_mm = unit(grid.steps_lps[1]), (grid.shape * grid.spacing_mm)[1:].max()
    cuts = _cut(grid, grid.corners_lps().mean(axis=0), down, field_mm / side, side)
    for _ in range(2):
        cuts = _around(_section(view, frame, cuts), grid)

    def areas(frames: Array) -> Array:
        images = np.concatenate([cut(view.frame(number), cuts) for number in frames])
        return label_planes("bright-blood", images)[..., CAVITY].sum(axis=(1, 2))

    _check(_section(view, frame, cuts))
    fullest = end_diastole(len(view), areas)
    section = _check(_section(view, frame := fullest if named is None else named, cuts))
    return Found(frame, Landmarks(section.apex_lps, section.base_lps))


def _cut(plane: Grid, centre_lps: Array, down: Array, pixel_mm: float, side: int = 96) -> Grid:
    normal = plane.steps_lps[0]
    return cut_grid(centre_lps, normal, 1, np.stack([down, np.cross(normal, down)]), pixel_mm, side)


def _around(section: Section, plane: Grid) -> Grid:
    axis = section.base_lps - section.apex_lps
    return _cut(plane, section.apex_lps + 0.6 * axis, unit(axis), float(length(axis)) / LENGTH_PIXELS)


def _section(view: View, frame: int, cuts: Grid) -> Section:
    chances = Labelled.of("bright-blood", view.frame(frame), cuts, mirrored=(0, 1)).chances[0]
    if (section := Section.of(chances, cuts, upright=False)) is None:
        raise Unsure()
    return section


def _check(section: Section) -> Section:
    if section.sureness < LEAST_SURENESS:
        raise Unsure("nothing in the images looks clearly like one", progress=1)
    if section.opening < LEAST_OPENING:
        raise Unsure("what looks like one does not open into an atrium, so the plane is not along it", progress=2)
    return section
