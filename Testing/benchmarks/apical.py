"""Real ultrasound: CAMUS's apical views, against the expert and beside demons."""

from dataclasses import replace

import numpy as np
import SimpleITK as sitk
from peer_tools import APICAL_PYRAMID, carry_labels, demons
from public import DATA, needs
from running import clocked, table
from scoring import annular_descent, area_length_ejection, dice

import cardiacmotion
from cardiacmotion.api.inputs import as_view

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
    ], summary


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


@needs("camus")
def pairs():
    """Every other patient, from the first, is in the half that settings were chosen on."""
    stems = [folder / f"{folder.name}_4CH" for folder in sorted((DATA / "camus").glob("patient*"))]
    own = [tracked([f"{stem}_ED.nii.gz", f"{stem}_ES.nii.gz"], stem, "4ch")[0] for stem in stems]
    peer, rows = [with_demons(stem) for stem in stems], []
    for name, part in {
        "held-out half": slice(1, None, 2),
        "tuning half": slice(0, None, 2),
        "all": slice(None),
    }.items():
        rows += [mean_row(f"{name}, `track`", own[part]), mean_row(f"{name}, demons", peer[part])]
    table("CAMUS, end-diastolic labels carried to end-systole", ["patients", *HEAD], rows)
    overlaps, _, misses = np.array(own, float).T[:3]
    print(f"\nThe worst cavity Dice is {overlaps.min():.3f}, and the worst EF error {np.nanmax(misses):.1f}.")


@needs("camus-clips")
def clips():
    rows = []
    for view in ("4ch", "2ch"):
        stem = DATA / f"camus-clips/patient0001_{view.upper()}"
        clip = as_view(f"{stem}_clip.nii.gz", view)
        for frames in (clip, replace(clip, voxels=clip.voxels[[0, -1]])):
            found, summary = tracked(frames, stem, view)
            rows.append(
                [view, len(frames), *found[:2], summary["ef_percent"], found[3], summary["gls_percent"], found[6]]
            )
    table("CAMUS clips", ["view", "frames", *HEAD[:2], "EF", "less the expert's", "GLS", "seconds"], rows)
