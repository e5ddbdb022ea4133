"""Outlines from four clicks that each miss by about 2 mm, and corrections."""

import time

import numpy as np
from cases import GIVEN, Case
from public import acdc, needs, sunnybrook
from real import HEAD, scores
from running import table
from scoring import ERROR_TITLES, dice, ejection, errors

import cardiacmotion
from cardiacmotion.io.markups import read_point_list
from cardiacmotion.io.reading import read_drawn, read_sequence


def clicked(landmarks, seed):
    random = np.random.default_rng(seed)
    return {name: point + 1.25 * random.standard_normal(3) for name, point in read_point_list(landmarks)}


def overlaps(drawn, expert, cavity):
    return [dice(drawn.voxels == 1, expert == cavity), dice(drawn.voxels == 2, expert == 2)]


@needs("acdc")
@needs("sunnybrook")
@needs("simulated")
def run():
    studies, found = acdc(), []
    for seed, study in enumerate(studies):
        drawn = cardiacmotion.outline(study.sequence[0], clicked(study.landmarks, 100 + seed))
        found.append(overlaps(drawn, study.expert(drawn.grid)[0], 3))
    parts = {"ACDC, all 40": found, "tuning half": found[::2], "held-out half": found[1::2]}
    rows = [[name, *np.mean(part, axis=0), np.min(part, axis=0)[0]] for name, part in parts.items()]
    for name in ("echo-normal", "echo-infarct", "echo-poor"):
        sequence, labels, landmarks = Case.named(name).inputs
        images, truth = read_sequence([sequence]), read_drawn(labels, "the truth")[None].voxels
        found = [
            overlaps(cardiacmotion.outline(images, clicked(landmarks, seed)), truth, 1) for seed in range(100, 105)
        ]
        rows.append([f"{name}, five sets of clicks", *np.mean(found, axis=0), np.min(found, axis=0)[0]])
    table("Outlines", ["images", "cavity Dice", "wall Dice", "worst cavity"], rows)

    rows, echo = [], Case.named("echo-normal").inputs
    cases = [(s.name, "fit", s.sequence, s.landmarks, s.ed, s) for s in sunnybrook()]
    for name, method, files, landmarks, frame, study in [*cases, ("echo-normal", "track", echo[:1], echo[2], 0, None)]:
        images, analyse = read_sequence(files), getattr(cardiacmotion, method)
        runs = (analyse(images, None, clicked(landmarks, seed), reference_frame=frame).summary for seed in range(10))
        figures = np.array(
            [[run[key] for key in ("edv_ml", "ef_percent", "gcs_percent", "gls_percent")] for run in runs]
        )
        misses = ["", ""]
        if study:
            before, after = (labels == 3 for labels in study.expert(images.grid))
            misses = [
                100 * (figures[:, 0].mean() / (before.sum() * images.grid.voxel_ml) - 1),
                figures[:, 1].mean() - ejection(before, after),
            ]
        rows.append([name, *misses, *figures[:, 1:].std(axis=0, ddof=1)])
    table(
        "From ten sets of clicks to a result",
        ["study", "EDV error, %", "EF error", "SD of EF", "SD of GCS", "SD of GLS"],
        rows,
    )


def strains(result):
    return np.array([result.summary[f"{name}_percent"] for name in ("ef", "gls", "gcs")], dtype=float)


@needs("acdc")
def corrections():
    found = []
    for study in acdc():
        start = time.perf_counter()
        first = cardiacmotion.fit(study.sequence, study.labels, study.landmarks)
        middle = time.perf_counter()
        corrected = cardiacmotion.correct(first, {1: study.later_labels})
        ratio, moves = (time.perf_counter() - middle) / (middle - start), np.abs(strains(corrected) - strains(first))
        found.append([ratio, *scores(study, corrected)[:5], *moves[1:]])
    parts = {"all 40": found, "tuning half": found[::2], "held-out half": found[1::2]}
    rows = [[name, *np.mean(part, axis=0)] for name, part in parts.items()]
    head = ["patients", "time / first run's", *HEAD[:5], "GLS moves by", "GCS moves by"]
    table("ACDC, with the end-systolic outline given too", head, rows)


@needs("simulated")
def true_contours():
    rows = []
    for case in map(Case.named, GIVEN):
        first, truth, es = (
            case.analysed(),
            case.true_points,
            case.true_figures["es_frame"],
        )
        corrected = cardiacmotion.correct(first, {es: read_drawn(case.folder / "true-labels.nii.gz", "it")[es]})
        before, after = (errors(truth, result.trajectories(truth[0])) for result in (first, corrected))
        rows.append([case.folder.name, *(f"{a:.2f} to {b:.2f}" for a, b in zip(before, after, strict=True))])
    table("Simulated errors before and after the true end-systolic outline is given", ["study", *ERROR_TITLES], rows)
