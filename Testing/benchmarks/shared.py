"""The benchmark's data, which lies beside the checkout and is not part of it, and the means to time a command."""

import os
import runpy
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cardiacmotion.imaging.grid import Volume
from cardiacmotion.io.files import read_image_file
from cardiacmotion.io.reading import read_labels

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("CARDIACMOTION_DATA", ROOT.parent / "shared"))
OUT = ROOT / "out" / "benchmark"
ERRORS = ("systole_mm", "radial_points", "circumferential_points", "longitudinal_points")
ERROR_TITLES = ("mm", "radial", "circumferential", "longitudinal")
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\\n")
"""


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
        return [read_labels(path, "the labels")[0].at(grid.points_lps()) for path in (self.labels, self.later_labels)]


def acdc():
    """Every other patient, from the first, is in the half that settings were chosen on."""
    studies = []
    for folder in sorted((SHARED / "data/acdc").glob("patient*")):
        frames = sorted(folder.glob("*_frame??.nii.gz"))
        labels = [Path(str(frame).replace(".nii", "_gt.nii")) for frame in frames]
        group = (folder / "Info.cfg").read_text().split("Group:")[1].split()[0]
        studies.append(Real(folder.name, group, frames, *labels, folder / "landmarks.mrk.json"))
    return studies


def sunnybrook():
    studies = []
    for name, images, ed, es in (("SCD0000101", "dicom", 18, 7), ("SCD0000301", "cine4d.nii.gz", 19, 6)):
        folder = SHARED / "data/sunnybrook" / name
        labels = [folder / f"label_frame{frame:02d}.nii.gz" for frame in (ed, es)]
        studies.append(Real(name, "", [folder / images], *labels, folder / "landmarks.mrk.json", ed, es))
    return studies


def simulated(name):
    """The sequence, labels and landmarks of one of the four given simulations."""
    return [
        SHARED / "data/simulated" / name / file for file in ("sequence.nii.gz", "labels.nii.gz", "landmarks.mrk.json")
    ]


def true_labels(folder):
    file = read_image_file(folder / "true-labels.nii.gz", "the truth")
    return [Volume(voxels, file.grid) for voxels in file.volumes]


@cache
def scorer():
    return runpy.run_path(str(SHARED / "score_tracks.py"))


def errors(truth, tracks):
    figures = scorer()["score"](truth, tracks)
    return [figures[name] for name in ERRORS]


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def ejection(before, after):
    return 100 * (1 - np.count_nonzero(after) / np.count_nonzero(before))


def timed(*command, **environment):
    """Seconds, peak megabytes and the output of a Python command line."""
    line = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, "-B", *map(str, command)]
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True, env=os.environ | environment, check=True)
    *output, seconds, kilobytes = done.stdout.splitlines()
    return float(seconds), int(kilobytes) / 1024, "\n".join(output)


def ours(*arguments, **environment):
    return timed("-m", "cardiacmotion", *arguments, **environment)


def table(title, head, rows):
    def text(cell):
        if cell != cell:
            return ""
        return (
            f"{cell:.{3 if abs(cell) < 1 else 2 if abs(cell) < 10 else 1}f}"
            if isinstance(cell, float | np.floating)
            else str(cell)
        )

    lines = [head, ["---"] * len(head), *rows]
    print(f"\n### {title}\n", *("| " + " | ".join(map(text, line)) + " |" for line in lines), sep="\n", flush=True)
