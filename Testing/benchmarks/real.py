"""Real cine: ACDC's 40 pairs and Sunnybrook's two studies."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from shared import SHARED, acdc, dice, ejection, sunnybrook, table, timed

import cardiacmotion
from cardiacmotion.motion import recipes, sliding
from cardiacmotion.polyaffine import pipeline
from cardiacmotion.polyaffine.demons import DemonsParameters

HEAD = ["wall Dice", "cavity Dice", "EF error", "wall volume change, %", "folded cells", "GLS", "GCS", "GRS"]


def scores(study, result):
    before, after = study.expert(result.ventricle.shifts.grid)
    found, volumes, summary = result.labels.voxels[study.es], result.measures.volumes_ml[:, 1], result.summary
    ef, *strains = np.array([summary[f"{name}_percent"] for name in ("ef", "gls", "gcs", "grs")], dtype=float)
    return [
        dice(found == 2, after == 2),
        dice(found == 1, after == 3),
        abs(ef - ejection(before == 3, after == 3)),
        100 * abs(volumes[study.es] / volumes[study.ed] - 1),
        (result.motion.volume_ratios(study.es) <= 0).sum(),
        *strains,
    ]


def fitted(studies, **settings):
    return np.array([scores(s, cardiacmotion.fit(s.sequence, s.labels, s.landmarks, **settings)) for s in studies])


def run():
    studies = acdc()
    refined, groups = fitted(studies), np.array([study.group for study in studies])
    parts = {"all 40": slice(None), "tuning half": slice(0, None, 2), "other half": slice(1, None, 2)}
    rows = [[name, *refined[part].mean(axis=0)] for name, part in (parts | {g: groups == g for g in groups}).items()]
    rows.append(["all 40, `--no-refine`", *fitted(studies, refine=False).mean(axis=0)])
    table("ACDC, end-diastolic labels carried to end-systole", ["patients", *HEAD], rows)
    print("\n" + timed(SHARED / "peers/acdc_with_peer.py", SHARED / "data/acdc", "demons")[2])

    rows = []
    for study in sunnybrook():
        for method, landmarks in (("fit", study.landmarks), ("track", study.landmarks), ("track", None)):
            result = getattr(cardiacmotion, method)(study.sequence, study.labels, landmarks, reference_frame=study.ed)
            rows.append([study.name, f"`{method}`" + ", no landmarks" * (not landmarks), *scores(study, result)[1:4]])
    table("Sunnybrook", ["study", "command", *HEAD[1:4]], rows)


def priors():
    """Each left out in turn, on the half that no setting was chosen on."""
    studies, rows = acdc()[1::2], []
    rows.append(["polyaffine: nothing", *fitted(studies, refine=False).mean(axis=0)])
    for name in ("incompressibility", "neighbours", "shear", "epicardium", "gradient_prior"):
        with patch.object(pipeline, "Demons", lambda name=name: replace(DemonsParameters(), **{name: 0})):
            rows.append([f"polyaffine: {name.replace('_', ' ')}", *fitted(studies, refine=False).mean(axis=0)])
    rows.append(["refined: nothing", *fitted(studies).mean(axis=0)])
    for name in ("volume", "shear", "lean", "even"):
        with patch.object(recipes, "CINE", replace(recipes.CINE, **{name: 0})):
            rows.append([f"refined: {name}", *fitted(studies).mean(axis=0)])
    with patch.object(sliding, "FREED", 0):
        rows.append(["refined: sliding", *fitted(studies).mean(axis=0)])
    table("What each prior adds", ["left out", *HEAD], rows)
