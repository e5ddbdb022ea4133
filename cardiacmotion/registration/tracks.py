"""Points that a paper's method followed, which the fit starts from."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array


@dataclass(frozen=True, eq=False)
class Tracks:
    """Points on a surface, (frames, tracks, 3), and its normals there.

    A surface fixes a point across the wall much better than matching fixes it along the wall, so
    each direction has its own weights, (frames, tracks), which are 0 where nothing is known.
    """

    points_lps: Array
    normals: Array
    across: Array
    along: Array

    @classmethod
    def certain(cls, points_lps: Array) -> "Tracks":
        """Points that are known equally well in every direction."""
        ones = np.ones(points_lps.shape[:2])
        return cls(points_lps, np.zeros_like(points_lps), ones, ones)

    @classmethod
    def along_one(cls, points_lps: Array, direction: Array) -> "Tracks":
        """Points that are known in one direction alone, which `across` weighs."""
        ones = np.ones(points_lps.shape[:2])
        return cls(points_lps, np.broadcast_to(direction, points_lps.shape), ones, 0 * ones)
