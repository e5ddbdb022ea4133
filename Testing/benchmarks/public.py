"""The data that is not in the repository. `CARDIACMOTION_DATA` names the folder that holds its `data/`."""

import os
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

from running import ROOT

from cardiacmotion.io.reading import read_drawn

DATA = Path(os.environ.get("CARDIACMOTION_DATA", ROOT.parent / "shared")) / "data"


def needs(name):
    """Marks a part that is skipped, with the reason, where a data set is absent."""

    def mark(part):
        @wraps(part)
        def run():
            if (DATA / name).is_dir():
                return part()
            print(f"\nSkipped {part.__module__}.{part.__name__}: it needs data/{name}; see docs/benchmarks.md.")

        return run

    return mark


@dataclass(frozen=True)
class Real:
    """A real study, with expert labels (2 wall, 3 cavity) at end-diastole and end-systole."""

    name: str
    group: str
    sequence: list
    labels: Path
    later_labels: Path
    landmarks: Path
    ed: int = 0
    es: int = 1

    def expert(self, grid):
        return [read_drawn(path, "the labels")[None].at(grid.points_lps()) for path in (self.labels, self.later_labels)]


def acdc():
    """Every other patient, from the first, is in the half that settings were chosen on."""
    studies = []
    for folder in sorted((DATA / "acdc").glob("patient*")):
        frames = sorted(folder.glob("*_frame??.nii.gz"))
        labels = [Path(str(frame).replace(".nii", "_gt.nii")) for frame in frames]
        group = (folder / "Info.cfg").read_text().split("Group:")[1].split()[0]
        studies.append(Real(folder.name, group, frames, *labels, folder / "landmarks.mrk.json"))
    return studies


def sunnybrook():
    studies = []
    for name, images, ed, es in (("SCD0000101", "dicom", 18, 7), ("SCD0000301", "cine4d.nii.gz", 19, 6)):
        folder = DATA / "sunnybrook" / name
        labels = [folder / f"label_frame{frame:02d}.nii.gz" for frame in (ed, es)]
        studies.append(Real(name, "", [folder / images], *labels, folder / "landmarks.mrk.json", ed, es))
    return studies
