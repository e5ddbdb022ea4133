"""The energy that draws the motion to tracked points."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.motion.basis import WallBasis, displace, gather
from cardiacmotion.motion.solver import Curvature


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


class NearTracks:
    """Distance from the tracks: squared up to about `TOLERANCE_MM`, and linear beyond, so outliers pull little."""

    TOLERANCE_MM = 2.0

    def __init__(self, basis: WallBasis, tracks: Tracks, reference: int, across: float, along: float) -> None:
        start = tracks.points_lps[reference]
        self._design = basis(start)
        self._shifts = (tracks.points_lps - start).transpose(0, 2, 1).astype(np.float32)
        self._normals = tracks.normals.transpose(0, 2, 1).astype(np.float32)
        self._across = (tracks.across * across / tracks.across.size)[:, None].astype(np.float32)
        self._along = (tracks.along * along / tracks.along.size)[:, None].astype(np.float32)
        tensors = np.einsum("tan,tbn->abn", self._normals * (self._across - self._along), self._normals)
        tensors = (tensors + np.eye(3, dtype="f4")[..., None] * self._along.sum(axis=0)) / len(self._shifts)
        space = np.block([[self._design.T @ (part[:, None] * self._design) for part in row] for row in tensors])
        self.curvature = Curvature(np.eye(len(self._shifts)), space.astype(float))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        miss = displace(coefficients, self._design) - self._shifts
        outwards = (miss * self._normals).sum(axis=1, keepdims=True) * self._normals
        value, by_point = 0.0, np.zeros_like(miss)
        for part, weights in ((outwards, self._across), (miss - outwards, self._along)):
            softened = np.sqrt(1 + np.square(part).sum(axis=1, keepdims=True) / self.TOLERANCE_MM**2)
            value += self.TOLERANCE_MM**2 * float((weights * (softened - 1)).sum(dtype=float))
            by_point += weights / softened * part
        return value, gather(by_point, self._design)
