"""Masks that can be read between their voxels."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear


class InterpolatedMask:
    """A mask that can be read between its voxels.

    Between thick slices it is the contours that are interpolated, through their signed distances.
    Blending the masks would make a contour jump from one slice's to the next's.
    """

    def __init__(self, mask: Volume) -> None:
        thick = thick_axes(mask.grid)
        self._axis = int(thick.argmax()) if thick.any() else None
        self._spacing, self._is_plane = mask.grid.spacing_mm, mask.grid.is_plane
        self.padding = np.where(thick, 1, 6).astype(np.int8)
        self._mask = np.pad(mask.voxels, self.padding[:, None]).astype(np.float32)
        self._drawn = np.moveaxis(self._mask, self._axis or 0, 0).any(axis=(1, 2))

    def distance(self, index: Array) -> Array:
        """In mm, positive inside. In a stack or a plane it is measured within the slices, also past the ends."""
        return sample_linear(self._distances, index + self.padding)

    def depth(self, index: Array, within: "InterpolatedMask | None" = None) -> Array:
        """Positive inside. A mask that fills most of what is left of `within` counts as inside too."""
        if self._axis is not None:
            return self.distance(index) * self._drawn.take(np.rint(index[..., self._axis] + 1).astype(int), mode="clip")
        index = index + self.padding
        return 2 * sample_linear(self._mask, index) - (sample_linear(within._mask, index) if within else 1)

    def whole_cells(self) -> tuple[Array, Array]:
        """Of the cells between the padded voxels: those wholly inside, and those wholly outside."""
        return whole_cells(self._mask > 0), whole_cells((self._mask if self._axis is None else self._distances) <= 0)

    @cached_property
    def _distances(self) -> Array:
        if self._is_plane:
            return signed_distance(self._mask.max(axis=0) > 0, self._spacing[1:])[None]
        if self._axis is None:
            return signed_distance(self._mask > 0, self._spacing)
        slices, drawn = np.moveaxis(self._mask > 0, self._axis, 0), np.flatnonzero(self._drawn)
        distances = [signed_distance(slices[number], np.delete(self._spacing, self._axis)) for number in drawn]
        return np.stack([distances[np.abs(drawn - number).argmin()] for number in range(len(slices))], self._axis)


def whole_cells(voxels: Array) -> Array:
    """(k - 1, j - 1, i - 1): the cells whose eight corners are all true."""
    voxels = voxels[1:] & voxels[:-1]
    voxels = voxels[:, 1:] & voxels[:, :-1]
    return voxels[..., 1:] & voxels[..., :-1]


def signed_distance(mask: Array, spacing: Array) -> Array:
    """To the faces between the voxels, not to their centres."""
    inside, outside = (ndimage.distance_transform_edt(side, spacing) for side in (mask, ~mask))
    return (inside - outside - (mask - 0.5) * spacing.min()).astype(np.float32)
