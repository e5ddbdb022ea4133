"""The endocardium stays by the blood.

In a thick wall the trabeculae pack solid in systole. Readers then draw around the blood that is left, as the experts of
Bernard et al. did (IEEE TMI 37(11), 2018), where a wall that kept all its trabeculae inside would lie deep in muscle.
"""

import numpy as np

from cardiacmotion.arrays import Array, dot, perpendicular, unit
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.registration.basis import WallMotion, displace
from cardiacmotion.registration.energies.along_normals import AlongNormals

DIRECTIONS, POINTS = 32, 400
SLACK_MM = 2.4
"""The trabeculae that may lie between the two. Lengths are for an adult."""
BEYOND_MM, SLAB_MM = 2.0, 5.0
"""Blood is sought this far outside the first guess of the endocardium, as that lies within this of a slice."""
BLOOD_ABOVE, DIMMEST = 0.4, 0.3
"""Blood is what exceeds this share of a slice's brightest, if that has at least this share of blood."""


class BloodHull:
    """E = weight / 2 * mean over frames and endocardial points of max(0, g - g_reference - slack)^2.

    g is how far a point lies outside the convex hull of the blood, in the short-axis slices either side of it. A hull
    is held as its support function: how far the blood reaches in each direction.
    """

    def __init__(self, start: WallMotion, images: ScaleSpace, weight: float) -> None:
        wall, grid, self._images = start.basis.wall, images.grid, images
        self._rest = wall.points_lps(*wall.ellipsoid.scatter(POINTS), np.array(0.0))
        self._design, self._weight, self._slack_mm = start.basis(self._rest), weight, SLACK_MM * wall.size
        axis, angles = grid.slice_axis, 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
        normal = unit(grid.lps_to_index[:, axis])
        first = unit(perpendicular(wall.axes.directions_lps[0], normal))
        self._fan = np.outer(np.cos(angles), first) + np.outer(np.sin(angles), np.cross(normal, first))
        moved = start.move(self._rest)
        levels, extents = grid.to_index(moved)[..., axis], moved @ self._fan.T + BEYOND_MM * wall.size
        self._supports = np.full((len(moved), grid.shape[axis], DIRECTIONS), np.nan)
        near = grid.crop(grid.box_around(moved, BEYOND_MM)).points_lps()
        for pixels in np.moveaxis(near, axis, 0).reshape(near.shape[axis], -1, 3):
            number, reach = round(grid.to_index(pixels[0])[axis]), (self._fan @ pixels.T).astype(np.float32)
            for t, ring in enumerate(np.abs(levels - number) * grid.spacing_mm[axis] < SLAB_MM * wall.size):
                if ring.sum() < 8:
                    continue
                inside = np.flatnonzero((reach < extents[t, ring].max(axis=0)[:, None]).all(axis=0))
                blood = images.blood(t, pixels[inside])
                if len(blood) and (top := np.sort(blood)[len(blood) * 98 // 100]) > DIMMEST:
                    self._supports[t, number] = reach[:, inside[blood > BLOOD_ABOVE * top]].max(axis=1)

    def linearise(self, coefficients: Array) -> AlongNormals:
        shifts, grid = displace(coefficients, self._design).swapaxes(1, 2), self._images.grid
        level = grid.to_index(moved := self._rest + shifts)[..., grid.slice_axis]
        low = np.clip(np.floor(level).astype(int), 0, self._supports.shape[1] - 2)
        frames, way = np.arange(len(moved))[:, None], np.clip(level - low, 0, 1)[..., None]
        gaps = moved @ self._fan.T - (1 - way) * self._supports[frames, low] - way * self._supports[frames, low + 1]
        normals, gap = self._fan[np.nan_to_num(gaps).argmax(axis=2)], gaps.max(axis=2)
        excess = gap - np.maximum(gap[self._images.reference], 0) - self._slack_mm
        weights = np.isfinite(excess) * self._weight / excess.size
        return AlongNormals(self._design, normals, np.nan_to_num(dot(shifts, normals) - excess), weights, True)
