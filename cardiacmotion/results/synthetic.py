"""An image that was made to beat, with the motion that it truly has."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.markups import read_point_list, write_point_list
from cardiacmotion.images.reading import read_sequence
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.images.writing import write_sequence, write_volume
from cardiacmotion.results.folders import Format
from cardiacmotion.results.result import Result
from cardiacmotion.results.storage import load_result
from cardiacmotion.results.tables import write_table

SYNTHETIC = Format("CardiacMotion simulation", "simulation.json", 1)


@dataclass(frozen=True, eq=False)
class Synthetic:
    sequence: ImageSequence
    truth: Result
    landmarks: Landmarks

    def describe(self) -> list[str]:
        return self.truth.describe()

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the inputs that a tracker takes, and in `truth` the result that it should find."""
        with SYNTHETIC.writing(Path(folder), {"notes": list(self.truth.notes)}) as draft:
            write_sequence(draft / "sequence.seq.nrrd", self.sequence)
            write_volume(draft / "labels.nii.gz", Volume(self.truth.labels.voxels[0], self.sequence.grid))
            write_point_list(draft / "landmarks.mrk.json", self.landmarks.named())
            write_table(draft / "points.csv", dict(zip("lps", np.asarray(self.truth.points_lps).T, strict=True)))
            self.truth.save(draft / "truth")


def load_synthetic(folder: Path) -> Synthetic:
    SYNTHETIC.read_index(folder, "the simulation")
    sequence = read_sequence([folder / "sequence.seq.nrrd"])
    truth = replace(load_result(folder / "truth"), sequence=sequence)
    return Synthetic(sequence, truth, Landmarks.from_named(read_point_list(folder / "landmarks.mrk.json")))
