"""Which wall of an apical plane is which."""

import numpy as np

from cardiacmotion.anatomy.apical import LEFT_WALLS, apical_axes, revolved_wall, usual_left
from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.imaging.view import View
from cardiacmotion.registration.sampling import WallLines

MIRRORED_BELOW = -0.3
"""Of `septal_contrast` on the left less that on the right. In 40 usual four-chamber views it was -0.22 at the least."""
LEVELS_COMPARED = (0.45, 0.9)
"""The way from the apex to the base over which the right ventricle lies beside the septum."""
BEYOND_MM = 8.0


def orient_plane(
    view: View, frame: int, modality: Modality, outline: Outline, ends: tuple[Array, Array], display: str | None
) -> tuple[Axes, str]:
    """The axes between an apex and a base, and a note on how the sides were told apart.

    Echo has a usual display, which a four-chamber image must bear out. Nothing else does.
    """
    apex, base = ends
    assert view.name is not None
    left, source = usual_left(view.grid, apex, base), "as --display says"
    if display is None and modality.speckle:
        display, source = "usual", "as echo is usually shown; if it is not, give --display mirrored"
        if view.name == "4ch":
            wall = revolved_wall(outline, apical_axes(apex, base, left, None))
            on_left, on_right = (septal_contrast(wall, view.frame(frame), side) for side in (left, -left))
            lead = on_right - on_left if modality.bright_blood else on_left - on_right
            display = "usual" if lead > 0 else "mirrored" if lead < MIRRORED_BELOW else None
            source = "judging by the right ventricle beyond it; --display overrules that"
    if display is None:
        note = "The image does not show which wall is which. Give --display usual or mirrored to get the segments."
        return apical_axes(apex, base, left, None), note
    side = "left" if display == "usual" else "right"
    note = f"With the apex up, the {LEFT_WALLS[view.name]} is taken to be on the {side}, {source}."
    return apical_axes(apex, base, left if display == "usual" else -left, view.name), note


def septal_contrast(wall: Wall, image: Volume, side_lps: Array) -> float:
    """1 - beyond / wall, in brightness. Blood lies beyond the septum, and pericardium beyond the free wall."""
    lines = WallLines.in_view(wall, image.grid, 1.0, 0.0)
    levels, (low, high) = lines.projections[:, 2] / wall.axes.length_mm, LEVELS_COMPARED
    lines = lines[(levels > low) & (levels < high) & (lines.normals_lps[:, 0] @ side_lps > 0)]
    thickness, way = lines.heights_mm[1], np.linspace(0, 1, 8)
    seen = Volume(imaged(image.voxels[None]), image.grid)
    muscle, beyond = (
        np.average(image.at(points) - float(image.voxels.min()), weights=seen.at(points) + 1e-9)
        for points in map(lines.points_lps, (0.7 * thickness * way, thickness + BEYOND_MM * way))
    )
    return float(1 - beyond / max(muscle, 1e-9))
