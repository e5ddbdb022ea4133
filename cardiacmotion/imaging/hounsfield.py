"""What the fit needs of a gated CT: the heart's neighbourhood, in a soft-tissue window, at about a millimetre."""

from dataclasses import replace

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.resampling import gaussian_rows, lattice, separable
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import threaded_map

WORKING_MM = 1.2
"""Finer voxels are averaged to this, which leaves the wall's edges and takes most of the noise."""
BLUR_MM = 0.7
"""Of that average."""
MARGIN_MM = 35.0
"""Around the outlined ventricle. It holds the same one at end-diastole, with what the report shows of the chest."""
DARKEST_HU, BRIGHTEST_HU = -200, 1000
"""Blurred lung would spread into the wall, and so would metal or calcium."""
BELOW_WINDOW = 0.02
"""The share of its contrast that darker tissue keeps, so that the lung is not taken for the fill outside the field."""
SLAB = 16
"""Slices that are read at once."""


def working_view(view: View, heart_lps: Array) -> View:
    """Its size does not depend on that of the scanner's voxels, once they are finer than `WORKING_MM`."""
    box = view.grid.box_around(heart_lps, MARGIN_MM)
    near = view.grid.crop(box)
    grid, centres = lattice(near, np.maximum(WORKING_MM / near.spacing_mm, 1))
    through, down, across = (
        gaussian_rows(at, size, BLUR_MM / spacing_mm)
        for at, size, spacing_mm in zip(centres, near.shape, near.spacing_mm, strict=True)
    )

    def reduced(frame: Array) -> Array:
        slabs = np.array_split(frame[box], range(SLAB, near.shape[0], SLAB))
        slices = [separable(_windowed(slab), [np.eye(len(slab), dtype=np.float32), down, across]) for slab in slabs]
        return np.rint(np.tensordot(through, np.concatenate(slices), 1)).astype(np.int16)

    return replace(view, voxels=np.stack(threaded_map(reduced, view.voxels)), grid=grid, other_grid=None, shifts=None)


def working_labels(labels: Volume) -> Volume:
    """Some of its own voxels, about `WORKING_MM` apart."""
    return labels.every(np.maximum(np.rint(WORKING_MM / labels.grid.spacing_mm), 1).astype(int))


def _windowed(voxels: Array) -> Array:
    values = np.minimum(voxels, BRIGHTEST_HU, dtype=np.float32)
    return np.maximum(values, DARKEST_HU + BELOW_WINDOW * (values - DARKEST_HU), out=values)
