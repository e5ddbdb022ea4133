"""Whether real exams give the same figures from either outline, and how many wrong outlines are caught."""

from dataclasses import replace

import numpy as np
from clicks import strains
from public import acdc, needs
from running import table

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import as_view
from cardiacmotion.io.reading import read_drawn


@needs("acdc")
def either_end():
    studies = acdc()
    gaps = np.array(
        [
            strains(cardiacmotion.fit(study.sequence, study.later_labels))
            - strains(cardiacmotion.fit(study.sequence, study.labels, study.landmarks))
            for study in studies
        ]
    )
    strong = np.isin([study.group for study in studies], ("NOR", "HCM"))
    parts = {"normal and hypertrophic": gaps[strong], "the others": gaps[~strong]}
    rows = [[name, *np.nanmean(np.abs(part), axis=0), np.nanmean(part[:, 1])] for name, part in parts.items()]
    table(
        "ACDC, from the end-systolic outline less from the end-diastolic",
        ["patients", "EF", "GLS", "GCS", "GLS, signed"],
        rows,
    )


def is_refused(images, labels):
    try:
        cardiacmotion.fit(images, labels, refine=False)
    except InputError:
        return True
    return False


@needs("acdc")
def wrong_outlines():
    studies, found = acdc(), []
    for study, another in zip(studies, np.roll(studies, 1), strict=True):
        images, labels = as_view(study.sequence), read_drawn(study.labels, "the labels")[None]
        theirs = read_drawn(another.labels, "the labels")[None]
        centred = theirs.grid.origin_lps + labels.nonzero_lps().mean(axis=0) - theirs.nonzero_lps().mean(axis=0)
        cases = {
            "none": (images, labels),
            "another patient's outline": (images, theirs),
            "the same, moved onto this heart": (images, replace(theirs, grid=replace(theirs.grid, origin_lps=centred))),
            "the right ventricle's mask": (images, replace(labels, voxels=1 * (labels.voxels == 1))),
            "images rolled by 50 pixels": (replace(images, voxels=np.roll(images.voxels, 50, axis=-1)), labels),
        } | {
            f"images with their {name} reversed": (replace(images, voxels=np.flip(images.voxels, axis)), labels)
            for axis, name in enumerate(("slices", "rows", "columns"), 1)
        }
        found.append([is_refused(*case) for case in cases.values()])
    table("ACDC, mistakes refused", ["mistake", "of 40"], list(zip(cases, np.sum(found, axis=0).tolist(), strict=True)))
