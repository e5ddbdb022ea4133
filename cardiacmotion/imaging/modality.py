"""What an exam's pixels are. It is decided here, and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.imaging.sector import imaged

AIR_HU = -500
"""Only Hounsfield units go this far below zero."""
BONE_HU = 1000
LEAST_AIR = 0.01
"""The share of a CT that is darker than that."""
LEAST_FILL = 0.1
"""The share of an image that the constant fill around an ultrasound sector takes up, at the least."""
GRAIN_MM = 1.5
"""Texture finer than this blur is speckle or noise."""
LEAST_GRAIN = 0.2
"""Its amplitude in speckle, against the contrast between blood and wall."""


@dataclass(frozen=True)
class Modality:
    name: str
    """One of `MODALITIES`."""
    bright_blood: bool
    """True of cine and CT, and of echo with a contrast agent."""

    @property
    def speckle(self) -> bool:
        return self.name == "echo"


def may_be_ct(image: Volume, stated: str | None) -> bool:
    """A quick look, before it is known where the heart is."""
    return stated == "ct" if stated else _shows_air(image)


def is_soft_tissue(image: Volume, heart_lps: Array) -> bool:
    """Whether a heart has the Hounsfield units of one, as it has not in a signed image of another kind."""
    return bool(0 < np.median(image.at(heart_lps)) < BONE_HU)


def decide_modality(image: Volume, layers_lps: Sequence[Array], stated: str | None = None) -> Modality:
    """The name is the one `stated` by the user or the header, and else comes from one frame's pixels.

    `layers_lps` are sets of points, from the middle of the cavity out through the wall.
    """
    layers = (points[image.grid.contains(points)] for points in layers_lps)
    levels = np.array([np.median(image.at(points)) for points in layers if len(points)] or [0], float)
    bright = bool(2 * levels[0] > levels.min() + levels.max())
    if stated:
        return Modality(stated, bright)
    if bright and _shows_air(image) and levels[0] > 0:
        return Modality("ct", bright)
    if thick_axes(image.grid).any():
        return Modality("cine", bright)
    echo = not bright or _speckled_sector(image, np.concatenate(layers_lps), np.ptp(levels))
    return Modality("echo" if echo else "cine", bright)


def _shows_air(image: Volume) -> bool:
    return bool(np.count_nonzero(image.voxels < AIR_HU) > LEAST_AIR * image.voxels.size)


def _speckled_sector(image: Volume, heart_lps: Array, contrast: float) -> bool:
    if 1 - imaged(image.voxels[None]).mean() < LEAST_FILL:
        return False
    near = image.crop(image.grid.box_around(heart_lps))
    voxels = near.voxels.astype(np.float32)
    grain = Volume(voxels - ndimage.gaussian_filter(voxels, GRAIN_MM / near.grid.spacing_mm), near.grid).at(heart_lps)
    return bool(np.median(np.abs(grain)) / 0.6745 > LEAST_GRAIN * contrast)  # the standard deviation, robust to edges
