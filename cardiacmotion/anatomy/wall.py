"""Smooth endocardial and epicardial surfaces fitted to an outline."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.boundary import VoxelBoundary, boundary_between
from cardiacmotion.anatomy.ellipsoid import Ellipsoid
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline
from cardiacmotion.anatomy.wendland import Wendland
from cardiacmotion.arrays import Array, dot
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.interpolation import sample_linear

MOST_FACES = 8000
THINNEST_MM = 2.0
NODE_SPACING_MM = 10.0
ENDOCARDIAL_STIFFNESS, THICKNESS_STIFFNESS = 3.0, 6.0
"""Against faces weighted by their area in mm²."""
USUAL_AREA_MM2 = 11_000.0
TABLE = 49
"""Arcs, and angles, at which heights are computed when many are wanted."""


@dataclass(frozen=True, eq=False)
class Wall:
    """The wall as two heights above an ellipsoid. Depth is 0 on the endocardium and 1 on the epicardium."""

    axes: Axes
    ellipsoid: Ellipsoid
    basis: Wendland
    endocardium: Array
    thickness: Array
    """Coefficients of `basis`, like `endocardium`, for the departure from `usual_thickness_mm`."""
    usual_thickness_mm: float
    outline: Outline

    @property
    def size(self) -> float:
        """Linear size relative to an adult's ventricle. Lengths along the wall scale with it."""
        return _size(self.ellipsoid)

    def scaled(self, factor: float) -> "Wall":
        return Wall(
            axes=self.axes.scaled(factor),
            ellipsoid=Ellipsoid(*(factor * size_mm for size_mm in astuple(self.ellipsoid))),
            basis=Wendland(self.basis.centres * factor, self.basis.support_mm * factor),
            endocardium=self.endocardium * factor,
            thickness=self.thickness * factor,
            usual_thickness_mm=self.usual_thickness_mm * factor,
            outline=self.outline.scaled(factor),
        )

    def heights(self, projections: Array) -> tuple[Array, Array]:
        """The endocardium's height above each projection, and the wall's thickness there."""
        values = self.basis(projections)
        return values @ self.endocardium, np.maximum(self.usual_thickness_mm + values @ self.thickness, THINNEST_MM)

    def points_lps(self, projections: Array, normals: Array, depths: Array) -> Array:
        """(depths, ..., 3): the points at each depth above each projection."""
        inner, thickness = self.heights(projections)
        heights = inner + np.multiply.outer(depths, thickness)
        return self.axes.to_lps(projections + heights[..., None] * normals)

    def depths_mm(self, points: Array) -> tuple[Array, Array]:
        """For many points in heart coordinates: how far each lies outside the endocardium, and the wall's thickness."""
        projections, _, heights = self.ellipsoid.project(points)
        arcs, angles = np.linspace(0, self.ellipsoid.meridian_mm, TABLE), np.linspace(-np.pi, np.pi, TABLE)
        arc, angle = self.ellipsoid.coordinates(np.minimum(projections, [np.inf, np.inf, self.ellipsoid.base_mm]))
        index = (TABLE - 1) * np.stack([0 * arc, arc / arcs[-1], angle / (2 * np.pi) + 0.5], axis=-1)
        tables = self.heights(self.ellipsoid.place(arcs[:, None], angles)[0])
        inner, thickness = (sample_linear(table[None], index) for table in tables)
        return heights - inner, thickness

    def near_outline(self, points_lps: Array, within_mm: float = 6.0) -> Array:
        """Whether the outline has wall close to each point, rather than the fit bridging a gap."""
        distance, _ = self._drawn.query(points_lps, distance_upper_bound=within_mm)
        return np.isfinite(distance) | (self.outline.labels.at(points_lps) == WALL)

    @cached_property
    def _drawn(self) -> KDTree:
        return KDTree(self.outline.points_lps(WALL))


def fit_wall(outline: Outline, axes: Axes) -> Wall:
    """Fit both surfaces to the outline's voxel faces, leaving out the faces where it was merely cut off."""
    up = axes.directions_lps[2]
    endocardium, epicardium = (
        replace(
            faces,
            areas_mm2=faces.areas_mm2
            * outline.share_below_cut(faces.centres_lps, outline.labels.grid.spacing_mm.max()),
        )
        for faces in (boundary_between(outline.labels, CAVITY, WALL), boundary_between(outline.labels, WALL, 0))
    )
    voxel_mm = np.abs(outline.labels.grid.steps_lps @ up).max()

    def level(faces: VoxelBoundary) -> Array:
        return (faces.centres_lps - axes.apex_lps) @ up

    opening = boundary_between(outline.labels, CAVITY, 0)
    low_opening = opening.select((level(opening) < 0.3 * axes.length_mm) & (opening.normals @ up < -0.5))
    missing_tip_mm = float(np.sqrt(low_opening.areas_mm2.sum() / np.pi))
    if missing_tip_mm > 2:
        cut = (level(epicardium) < level(low_opening).mean() + voxel_mm / 2) & (epicardium.normals @ up < -0.5)
        epicardium = epicardium.select(~cut)
    endocardium, epicardium = (
        faces.select((level(faces) < axes.length_mm - 5) | (np.abs(faces.normals @ up) < 0.5))
        for faces in (endocardium, epicardium)
    )

    inner = axes.to_heart(endocardium.centres_lps)
    ellipsoid = ellipsoid_within(inner, epicardium, axes.length_mm, axes.length_mm + missing_tip_mm / 2)
    return wall_through(endocardium, epicardium, axes, ellipsoid, outline)


def ellipsoid_within(endocardium: Array, epicardium: VoxelBoundary, base_mm: float, long_mm: float) -> Ellipsoid:
    """About as wide as the endocardium's points (n, 3), which are in heart coordinates."""
    upper = endocardium[endocardium[:, 2] > 0.4 * base_mm]
    if len(upper) < 10 or len(epicardium.areas_mm2) < 10:
        raise InputError("the outline has too little wall around its cavity to fit a ventricle")
    short_mm = 1.05 * float(np.hypot(upper[:, 0], upper[:, 1]).mean())
    return Ellipsoid(base_mm, max(long_mm, 1.05 * short_mm), short_mm)


def wall_through(
    endocardium: VoxelBoundary, epicardium: VoxelBoundary, axes: Axes, ellipsoid: Ellipsoid, outline: Outline
) -> Wall:
    basis = Wendland.covering(ellipsoid, NODE_SPACING_MM * _size(ellipsoid))

    projections, heights, weights = _observe(endocardium, axes, ellipsoid)
    inner = _robust_fit(basis, projections, heights, weights, ENDOCARDIAL_STIFFNESS)
    projections, heights, weights = _observe(epicardium, axes, ellipsoid)
    thickness = heights - basis(projections) @ inner
    usual = float(np.average(thickness, weights=weights))
    outer = _robust_fit(basis, projections, thickness - usual, weights, THICKNESS_STIFFNESS)
    return Wall(
        axes=axes,
        ellipsoid=ellipsoid,
        basis=basis,
        endocardium=inner,
        thickness=outer,
        usual_thickness_mm=usual,
        outline=outline,
    )


def fill_undrawn_slices(wall: Wall) -> tuple[Outline, int]:
    """The outline with fitted wall on inner slices that have a cavity but no wall, and how many there were."""
    labels = wall.outline.labels
    axis = int(np.abs(labels.grid.steps_lps @ wall.axes.directions_lps[2] / labels.grid.spacing_mm).argmax())
    voxels = labels.voxels.copy()
    slices = np.moveaxis(voxels, axis, 0)
    walled = np.flatnonzero((slices == WALL).any(axis=(1, 2)))
    gaps = sorted(set(range(walled[0], walled[-1])) - set(walled))
    for gap in gaps:
        depths_mm, thickness = wall.depths_mm(wall.axes.to_heart(labels.grid.points_lps().take(gap, axis)))
        slices[gap][(depths_mm < thickness) & (slices[gap] == 0)] = WALL
    return replace(wall.outline, labels=Volume(voxels, labels.grid)), len(gaps)


def _size(ellipsoid: Ellipsoid) -> float:
    return float(np.sqrt(ellipsoid.area_mm2 / USUAL_AREA_MM2))


def _observe(faces: VoxelBoundary, axes: Axes, ellipsoid: Ellipsoid) -> tuple[Array, Array, Array]:
    """Projections, heights and weights. A face between thick slices says little about where the surface is."""
    share = min(1, MOST_FACES / len(faces.areas_mm2))
    faces = faces.select(np.random.default_rng(0).random(len(faces.areas_mm2)) < share)
    projections, normals, heights = ellipsoid.project(axes.to_heart(faces.centres_lps))
    steps = faces.steps_lps @ axes.directions_lps.T
    facing = np.maximum(dot(faces.normals @ axes.directions_lps.T, normals), 0)
    return projections, heights, faces.areas_mm2 / share * facing / (1 + dot(steps, normals) ** 2 / 4)


def _robust_fit(basis: Wendland, projections: Array, values: Array, weights: Array, stiffness: float) -> Array:
    """Fit twice, so that a papillary muscle or a stray stroke does not dent the surface."""
    residual = values - basis(projections) @ basis.smooth(projections, values, weights, stiffness)
    return basis.smooth(projections, values, weights / (1 + (residual / 2.5) ** 2), stiffness)
