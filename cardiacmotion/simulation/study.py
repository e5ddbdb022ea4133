"""A simulated study, with its truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.view import View
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.simulation.heart import Heart

BEAT_MS = 900.0


@dataclass(frozen=True, eq=False)
class Pose:
    """Places a heart in the patient: `directions_lps` has its x, y and z as rows."""

    directions_lps: Array
    apex_lps: Array

    def to_lps(self, points: Array) -> Array:
        return points @ self.directions_lps + self.apex_lps

    def to_heart(self, points_lps: Array) -> Array:
        return (points_lps - self.apex_lps) @ self.directions_lps.T


@dataclass(frozen=True, eq=False)
class Study:
    heart: Heart
    pose: Pose
    sequence: View
    shifts_lps: Array | None = None
    """Of a cine's breath-holds: what brings each slice, and then each long-axis plane, into line."""

    @property
    def grid(self) -> Grid:
        return self.sequence.grid

    def labels(self, frame: int = 0) -> Volume:
        shifts = 0 if self.shifts_lps is None else self.shifts_lps[: self.grid.shape[0], None, None]
        points = self.pose.to_heart(self.grid.points_lps() + shifts)
        return Volume(self.heart.labels(self.heart.rest(points, frame / len(self.sequence))), self.grid)

    def landmarks(self, frame: int = 0) -> Landmarks:
        return Landmarks.from_named((name, self._move(at, frame)) for name, at in self.heart.landmarks().items())

    def true_points(self) -> Array:
        """(frames, 3 layers, 25 levels, 30 angles, 3): the heart's lattice through the beat."""
        return np.stack([self._move(self.heart.lattice(), frame) for frame in range(len(self.sequence))])

    def save(self, folder: Path) -> None:
        """Write what a user would have, and the true points beside it."""
        folder.mkdir(parents=True, exist_ok=True)
        write_sequence(folder / "sequence.seq.nrrd", self.sequence)
        for plane in self.sequence.long_axes:
            write_sequence(folder / f"long-axis-{plane.source}.seq.nrrd", plane)
        write_volume(folder / "labels.nii.gz", self.labels())
        write_point_list(folder / "landmarks.mrk.json", self.landmarks().named())
        points = self.true_points()
        np.savetxt(folder / "points.csv", points[0].reshape(-1, 3), "%.4f", ",", header="l,p,s", comments="")
        np.save(folder / "true-points.npy", points.astype(np.float32))

    def _move(self, points: Array, frame: int) -> Array:
        return self.pose.to_lps(self.heart.move(points, frame / len(self.sequence)))
