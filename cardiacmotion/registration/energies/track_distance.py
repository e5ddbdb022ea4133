"""The motion follows tracked points."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.registration.basis import WallBasis, displace, gather
from cardiacmotion.registration.energies.energy import Energy, Hessian, symmetric_blocks
from cardiacmotion.registration.tracks import Tracks

TOLERANCE_MM = 2.0


class TrackDistance(Energy):
    """E = mean over frames and tracks of (across * rho(|d_n|) + along * rho(|d - d_n|)).

    d is the motion's miss of a track, and d_n its part along the surface's normal.
    rho(d) = k^2 (sqrt(1 + d^2 / k^2) - 1) is the pseudo-Huber loss with k = `TOLERANCE_MM`, so outliers pull little.
    The tracks' own weights multiply each part.
    """

    def __init__(self, basis: WallBasis, tracks: Tracks, reference: int, *, across: float, along: float) -> None:
        start = tracks.points_lps[reference]
        self._design = basis(start)
        self._shifts = (tracks.points_lps - start).transpose(0, 2, 1).astype(np.float32, "C")
        self._normals = tracks.normals.transpose(0, 2, 1).astype(np.float32, "C")
        self._across = (tracks.across * across / tracks.across.size)[:, None].astype(np.float32)
        self._along = (tracks.along * along / tracks.along.size)[:, None].astype(np.float32)
        tensors = np.einsum("tan,tbn->abn", self._normals * (self._across - self._along), self._normals)
        tensors = (tensors + np.eye(3, dtype="f4")[..., None] * self._along.sum(axis=0)) / len(self._shifts)
        space = symmetric_blocks(lambda a, b: self._design.T @ (tensors[a, b, :, None] * self._design))
        self.hessian = Hessian(np.eye(len(self._shifts)), space)

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        miss = displace(coefficients, self._design) - self._shifts
        outwards = np.einsum("tan,tan->tn", miss, self._normals)[:, None]
        sideways = miss - outwards * self._normals
        squares = np.square(outwards), np.einsum("tan,tan->tn", sideways, sideways)[:, None]
        across, along = (np.sqrt(1 + part / TOLERANCE_MM**2) for part in squares)
        value = TOLERANCE_MM**2 * (self._across * (across - 1) + self._along * (along - 1)).sum(dtype=float)
        by_point = (self._across / across * outwards) * self._normals + (self._along / along) * sideways
        return float(value), gather(by_point, self._design)
