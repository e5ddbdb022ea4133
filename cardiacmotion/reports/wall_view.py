"""The 3D wall as it is shown: upright, with the base on top, and seen from in front of the anterior wall."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.reports import svg
from cardiacmotion.reports.bullseye_plot import BAR_ROOM, colour_bar
from cardiacmotion.reports.result_plots import Strain
from cardiacmotion.strain.surface import MovingWall
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import septal_and_anterior

TILT_RAD = 0.45
"""Towards the reader, who then sees into the base."""
AMBIENT = 0.62
"""The brightness of a face that is seen edge-on."""
UNMEASURED = 0.35
"""The grey of wall that is not measured. A bull's-eye's would look like unstrained wall in shadow."""
SIDES = {"anterior": (1,), "septal": (2, 3), "inferior": (4,), "lateral": (5, 6)}
"""Each with its basal segments."""
PLOT_WIDTH, PLOT_UNIT, PLOT_TOP = 3.5 * svg.INCH, 100, 36
"""In points: one side's width, a unit of the view's coordinates, and the room for the title."""


@dataclass(frozen=True, eq=False)
class WallView:
    """Its coordinates run right, up and towards the reader, and the wall stays within 1 of their origin."""

    wall: MovingWall
    centre_lps: Array
    steps_lps: Array
    """(3, 3): a unit of each coordinate, as rows. It is right-handed, so the heart is never shown mirrored."""

    @classmethod
    def of(cls, result: Result, wall: MovingWall) -> "WallView":
        axes = result.ventricle.axes
        up, towards = axes.directions_lps[2], septal_and_anterior(axes)[1] @ axes.directions_lps
        centre = axes.apex_lps + 0.48 * axes.length_mm * up
        radius = length(wall.points_lps - centre.astype(np.float32)).max()
        return cls(wall, centre, radius * np.stack([np.cross(up, towards), up, towards]))

    def placed(self, points_lps: Array) -> Array:
        return (points_lps - self.centre_lps) @ np.linalg.inv(self.steps_lps)

    def sides(self, frame: int) -> dict[str, Array]:
        """Where to write each side's name. There are none where the segments are unknown."""
        if "segment" not in self.wall.values:
            return {}
        centres, segments = self.placed(self.wall.points_lps[frame])[self.wall.quads].mean(axis=1), self.wall.values
        return {
            name: basal.max(axis=0) * [0, 1, 0]
            + 1.15 * length(basal[:, ::2]).max() * unit(basal.mean(axis=0) * [1, 0, 1])
            for name, numbers in SIDES.items()
            if len(basal := centres[np.isin(segments["segment"][0], numbers)])
        }


def wall_colours(strain: Strain, values: Array) -> Array:
    return np.where(np.isnan(values)[..., None], UNMEASURED, strain.palette.rgb(values))


def wall_plot(view: WallView, frame: int, strain: Strain) -> svg.Drawing:
    """At end-systole, which is `frame`, from in front and from behind."""
    return svg.sheet([_seen_from(near, view, frame, strain) for near in ("anterior", "inferior")], 2, 2 * PLOT_WIDTH)


def _seen_from(near: str, view: WallView, frame: int, strain: Strain) -> svg.Drawing:
    cos, sin, side = np.cos(TILT_RAD), np.sin(TILT_RAD), 1 if near == "anterior" else -1
    turn = np.diag([side, 1, side]) @ [[1, 0, 0], [0, cos, sin], [0, -sin, cos]]
    centre, scale = np.array([PLOT_WIDTH / 2, PLOT_TOP + 1.1 * PLOT_UNIT]), [PLOT_UNIT, -PLOT_UNIT]
    faces = (view.placed(view.wall.points_lps[frame]) @ turn)[view.wall.quads]
    facing = unit(np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1]))[:, 2]
    colours = wall_colours(strain, view.wall.values[f"{strain.component}_percent"][frame])
    order = [face for face in faces[..., 2].mean(axis=1).argsort() if facing[face] > 0]  # the farthest first
    shades = svg.hex_colours((colours * (AMBIENT + (1 - AMBIENT) * facing[:, None]))[order])
    polygons = (
        svg.polygon(corners, fill=shade, stroke=shade)
        for corners, shade in zip(centre + faces[order, :, :2] * scale, shades, strict=True)
    )
    elements, sides = [svg.element("g", "\n".join(polygons), stroke_width=0.3)], view.sides(frame)
    for name, place in sides.items():
        x, y, depth = place @ turn
        if abs(x) > 0.4 or depth < 0:  # else it would lie on the wall
            left, baseline = centre + np.multiply((x, y), scale)
            anchor = "start" if x > 0.4 else "end" if x < -0.4 else "middle"
            elements.append(svg.text(name, left, baseline, svg.LABEL_SIZE, anchor))
    title = f"{strain.title}, at end-systole" + f"\nseen from the {near} side" * bool(sides)
    elements.append(svg.text(title, centre[0], PLOT_TOP - 6, svg.TITLE_SIZE))
    elements += colour_bar(strain.palette, centre[0], centre[1] + PLOT_UNIT, 1.6 * PLOT_UNIT)
    return svg.Drawing(PLOT_WIDTH, centre[1] + PLOT_UNIT + BAR_ROOM, elements)
