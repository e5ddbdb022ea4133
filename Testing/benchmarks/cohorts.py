"""Batches and atlases."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
from public import acdc, needs
from running import OUT, ours, table

import cardiacmotion
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.heart import Heart

VALIDATED = ["cohort", "default", "95% interval", "2DLDA", "EF alone", "shuffled"]


def validated(name, atlas):
    checks = atlas.validation
    by = checks["accuracy_by_classifier"]
    return [
        name,
        checks["accuracy"],
        "{:.2f} to {:.2f}".format(*checks["accuracy_interval_95"]),
        by["2dlda"],
        by["ef-only"],
        checks["shuffled_accuracy"],
    ]


def simulated_result(seed, **changes):
    random = np.random.default_rng(seed)
    size, ejection = random.uniform(0.85, 1.15), random.uniform(0.4, 0.62)
    heart = replace(Heart(80 * size, 25 * size, 9 * size, ejection, 0.28 * ejection), **changes)
    study = simulate_cine(heart, Cine(frames=int(random.integers(16, 31)), seed=seed))
    return cardiacmotion.fit(study.sequence, study.labels(), study.landmarks())


@needs("acdc")
def real():
    studies = acdc()
    columns = {key: [str(getattr(study, key)) for study in studies] for key in ("labels", "landmarks", "group")}
    columns |= {"subject": [s.name for s in studies], "method": ["fit"] * len(studies)}
    write_table(OUT / "acdc.csv", columns | {"sequence": [str(s.labels.parent / "*_frame??.nii.gz") for s in studies]})
    cores, seconds = os.sched_getaffinity(0), []
    for allowed in ({min(cores)}, cores):
        shutil.rmtree(OUT / "acdc", ignore_errors=True)
        os.sched_setaffinity(0, allowed)
        seconds.append(ours("batch", OUT / "acdc.csv", "--out", OUT / "acdc")[0])
    table(
        "The 40 ACDC pairs as a batch",
        ["one core, s", f"{len(cores)} cores, s", "ratio"],
        [[*seconds, seconds[0] / seconds[1]]],
    )

    rows = []
    for groups in (("NOR", "DCM"), ("NOR", "DCM", "HCM", "MINF")):
        cohort = [(s.name, s.group, OUT / "acdc" / s.name) for s in studies if s.group in groups]
        rows.append(validated("ACDC " + ", ".join(groups), cardiacmotion.build_atlas(cohort)))
    table("Leave-one-out accuracy", VALIDATED, rows)


def simulated():
    cohort = [
        (str(n), "late" if n % 2 else "on time", simulated_result(200 + n, lateral_delay=0.1 * (n % 2)))
        for n in range(16)
    ]
    row = validated("16 simulated, half with a late lateral wall", cardiacmotion.build_atlas(cohort))
    table("Leave-one-out accuracy", VALIDATED, [row])

    normal, rows = cardiacmotion.build_atlas(cohort[::2]), []
    for seed, (territory, segment) in enumerate({"rca": 10, "lcx": "11 and 12", "lad-proximal": "7 and 8"}.items()):
        found = cardiacmotion.compare_to_atlas(normal, simulated_result(300 + seed, territory=territory))
        rows.append([territory, segment, json.dumps(found.abnormal_segments["on time"])])
    table("Simulated infarcts against eight simulated normals", ["territory", "centred on", "abnormal segments"], rows)

    for name, _, result in cohort:
        result.save(OUT / "members" / name)
    rows = []
    for count in (250, 1000):
        names = [str(n % 16) for n in range(count)]
        members = {
            "subject": [f"s{n}" for n in range(count)],
            "group": [cohort[int(n)][1] for n in names],
            "result": names,
        }
        write_table(OUT / "members/cohort.csv", members)
        seconds, megabytes, _ = ours("atlas", "build", OUT / "members/cohort.csv", "--out", OUT / "atlas")
        rows.append([count, seconds, round(megabytes)])
    table("Building a large atlas (the 16 results, repeated)", ["subjects", "seconds", "MB"], rows)
