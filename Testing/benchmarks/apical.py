"""Real ultrasound: CAMUS's apical views, against the expert and beside demons."""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import SimpleITK as sitk
from peer_tools import APICAL_PYRAMID, carry_labels, demons
from public import DATA, needs
from running import clocked, table
from scoring import annular_descent, apical_ends, area_length_ejection, dice

import cardiacmotion
from cardiacmotion.api.inputs import as_view
from cardiacmotion.registration import search
from cardiacmotion.registration.parameters import APICAL

PIXEL_MM = 0.308
HEAD = ["cavity Dice", "wall Dice", "EF error", "EF bias", "MAPSE error, mm", "no EF", "seconds"]


def pixels(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


def scores(before, after, found, ef_percent, mapse_mm):
    """Where a figure is left out it is NaN, and is not in the mean."""
    miss = np.array([ef_percent, mapse_mm], float) - [
        area_length_ejection(before, after),
        PIXEL_MM * annular_descent(before, after),
    ]
    return [
        *(dice(found == label, after == label) for label in (1, 2)),
        abs(miss[0]),
        miss[0],
        abs(miss[1]),
        ef_percent is None,
    ]


def tracked(sequence, stem, view):
    before, after = (pixels(f"{stem}_{phase}_gt.nii.gz") for phase in ("ED", "ES"))
    seconds, result = clocked(lambda: cardiacmotion.track(sequence, f"{stem}_ED_gt.nii.gz", view=view))
    summary = result.summary
    return [
        *scores(before, after, result.labels.voxels[-1, 0], summary["ef_percent"], summary["mapse_mm"]),
        seconds,
    ], result


def with_demons(stem):
    first, last, before, after = (pixels(f"{stem}_{name}.nii.gz") for name in ("ED", "ES", "ED_gt", "ES_gt"))
    seconds, move = clocked(
        lambda: demons(last, first, np.full(2, PIXEL_MM), pyramid=APICAL_PYRAMID, smoothing_voxels=1)
    )
    found = carry_labels(before, move)
    return [
        *scores(before, after, found, area_length_ejection(before, found), PIXEL_MM * annular_descent(before, found)),
        seconds,
    ]


def mean_row(name, found):
    means = np.nanmean(np.array(found, float), axis=0)
    return [name, *means[:5], round(means[5] * len(found)), means[6]]


def patients():
    return [folder / f"{folder.name}_4CH" for folder in sorted((DATA / "camus").glob("patient*"))]


def ends(stem):
    return [f"{stem}_ED.nii.gz", f"{stem}_ES.nii.gz"]


@needs("camus")
def pairs():
    """For the cross-validation, each patient is scored with the variant whose EF is best on the other 39."""

    def every(change):
        with change:
            return [tracked(ends(stem), stem, "4ch")[0] for stem in patients()]

    variants = [
        nullcontext(),
        *(patch.dict(vars(APICAL.weights), searched=weight) for weight in (10, 60)),
        *(patch.object(search, "INDEPENDENT_SAMPLES", count) for count in (14, 35)),
        *(patch.object(search, "THICKENING", share) for share in (0.45, 0.75)),
    ]
    found = np.array([every(change) for change in variants], float)
    own, misses = found[0], np.nan_to_num(found[..., 2], nan=20)
    chosen = found[(misses.sum(axis=1, keepdims=True) - misses).argmin(axis=0), np.arange(len(own))]
    rows = {"`track`": own, "`track`, cross-validated": chosen, "demons": [with_demons(stem) for stem in patients()]}
    table("CAMUS, end-diastolic labels carried to end-systole", ["", *HEAD], [mean_row(*row) for row in rows.items()])
    experts = [area_length_ejection(*(pixels(f"{s}_{phase}_gt.nii.gz") for phase in ("ED", "ES"))) for s in patients()]
    known = np.isfinite(own[:, 3])
    print(f"\nOur EF rises by {1 + np.polyfit(np.compress(known, experts), own[known, 3], 1)[0]:.2f} of the expert's.")
    overlaps, _, misses = np.array(own, float).T[:3]
    print(f"\nThe worst cavity Dice is {overlaps.min():.3f}, and the worst EF error {np.nanmax(misses):.1f}.")


@needs("camus-clips")
def clips():
    rows, results = [], []
    for view in ("4ch", "2ch"):
        stem = DATA / f"camus-clips/patient0001_{view.upper()}"
        clip = as_view(f"{stem}_clip.nii.gz", view)
        for frames in (clip, replace(clip, voxels=clip.voxels[[0, -1]])):
            found, result = tracked(frames, stem, view)
            results.append(result)
            summary = result.summary
            rows.append(
                [view, len(frames), *found[:2], summary["ef_percent"], found[3], summary["gls_percent"], found[6]]
            )
    table("CAMUS clips", ["view", "frames", *HEAD[:2], "EF", "less the expert's", "GLS", "seconds"], rows)
    print("\nCombined:", cardiacmotion.combine(results[::2]).describe()[0])


@needs("camus")
def clicks():
    """The outline's settings were chosen on every other patient, from the first. Each click misses by about 2 mm."""
    found = []
    for seed, stem in enumerate(patients()):
        view, random = as_view(ends(stem), "4ch"), np.random.default_rng(100 + seed)
        before, after = (pixels(f"{stem}_{phase}_gt.nii.gz") for phase in ("ED", "ES"))
        marks = [
            view.grid.to_lps(np.append(0, end + random.normal(0, 1.4 / PIXEL_MM, 2))) for end in apical_ends(before)
        ]
        try:
            result = cardiacmotion.track(view, None, dict(zip(("apex", "base"), marks, strict=True)), view="4ch")
        except cardiacmotion.InputError:
            found.append([np.nan] * 5 + [1])
            continue
        drawn, summary = result.labels.voxels[0, 0], result.summary
        miss = np.array(summary["ef_percent"], float) - area_length_ejection(before, after)
        area = 100 * (np.sum(drawn == 1) / np.sum(before == 1) - 1)
        found.append([*(dice(drawn == n, before == n) for n in (1, 2)), abs(area), abs(miss), miss, np.isnan(miss)])
    parts = {"held-out half": found[1::2], "tuning half": found[::2]}
    rows = [[name, *np.nanmean(part, axis=0)[:5], round(np.sum(part, axis=0)[5])] for name, part in parts.items()]
    table("CAMUS from two clicks", ["patients", *HEAD[:2], "area error, %", *HEAD[2:4], "no EF"], rows)
