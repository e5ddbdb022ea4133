"""Whole cine exams: a real one from each set of clicks, and what the long-axis views add to simulated ones."""

from dataclasses import replace

import numpy as np
from cases import GIVEN, Case
from public import DATA, needs
from real import SPREADS, spreads
from running import table
from scoring import ERROR_TITLES, errors

import cardiacmotion
from cardiacmotion.io.reading import read_sequence

NAMES = ("edv_ml", "ef_percent", "gls_percent", "gcs_percent", "grs_percent", "mapse_mm")
TITLES = ("EDV", "EF", "GLS", "GCS", "GRS", "MAPSE")


def figures(result):
    return np.array([result.summary[name] for name in NAMES], float)


@needs("siemens")
@needs("volunteer")
def real():
    exam, volunteer = read_sequence([DATA / "siemens/dicom"]), DATA / "volunteer"
    clicks = sorted((DATA / "siemens").glob("landmarks*"))[::-1]
    runs = {f"`siemens`, `{path.name.split('.')[0]}`": (exam, path) for path in clicks}
    runs["`siemens`, its stack alone"] = replace(exam, long_axes=()), clicks[0]
    runs["`volunteer`, a stack"] = volunteer / "cine4d.nii.gz", volunteer / "landmarks.mrk.json"
    results = {name: cardiacmotion.fit(sequence, None, marks) for name, (sequence, marks) in runs.items()}
    table(
        "Real exams, from clicks",
        ["exam", *TITLES, *SPREADS],
        [[n, *figures(r), *spreads(r)] for n, r in results.items()],
    )


@needs("simulated")
def views():
    found = {}
    for case in (Case.named(name) for name in GIVEN if name.startswith("cine")):
        truth, true = case.true_points, np.array([case.true_figures[name] for name in NAMES])
        for name, planes in (("three", case.long_axes), ("the four-chamber", case.long_axes[2:]), ("none", [])):
            result = case.analysed(long_axis=planes)
            found.setdefault(name, []).append(
                [*errors(truth, result.trajectories(truth[0])), *np.abs(figures(result) - true)[1:]]
            )
        for path in case.long_axes:
            result = cardiacmotion.fit(path, None, case.inputs[2], view=path.name[10:13])
            found.setdefault("one alone, from two clicks", []).append(
                [*[np.nan] * 4, *np.abs(figures(result) - true)[1:]]
            )
    rows = [[name, *np.mean(each, axis=0)] for name, each in found.items()]
    table("What the long-axis views add", ["views", *ERROR_TITLES, *TITLES[1:]], rows)
