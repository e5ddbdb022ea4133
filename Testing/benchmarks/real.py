"""Real cine: ACDC's 40 pairs and Sunnybrook's two studies."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from peer_tools import carry_labels, demons, neighbourhood
from public import acdc, needs, sunnybrook
from running import table
from scoring import dice, ejection

import cardiacmotion
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.polyaffine import pipeline
from cardiacmotion.polyaffine.demons import DemonsParameters
from cardiacmotion.registration import parameters, sliding
from cardiacmotion.registration.energies import blood_hull

HEAD = ["wall Dice", "cavity Dice", "EF error", "wall volume change, %", "folded cells", "GLS", "GCS", "GRS"]
SPREADS = ["radial SD", "circumferential SD", "longitudinal SD"]


def scores(study, result):
    before, after = study.expert(result.ventricle.grid)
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


def with_demons(study):
    sequence = read_sequence(study.sequence)
    before, after = study.expert(sequence.grid)
    box, _ = neighbourhood(before >= 2, sequence.grid.spacing_mm, 22)
    found = carry_labels(before[box], demons(*sequence.voxels[::-1, *box], sequence.grid.spacing_mm))
    miss = ejection(before == 3, found == 3) - ejection(before == 3, after == 3)
    return [*(dice(found == label, after[box] == label) for label in (2, 3)), abs(miss)]


@needs("acdc")
def pairs():
    studies, refined, further = acdc(), [], []
    for study in studies:
        result = cardiacmotion.fit(study.sequence, study.labels, study.landmarks)
        expert = ejection(*(labels == 3 for labels in study.expert(result.ventricle.grid)))
        refined.append(scores(study, result))
        further.append([result.summary["ef_percent"] - expert, *spreads(result)])
    refined, groups = np.array(refined), np.array([study.group for study in studies])
    parts = {"all 40": slice(None), "tuning half": slice(0, None, 2), "held-out half": slice(1, None, 2)}
    rows = [[name, *refined[part].mean(axis=0)] for name, part in (parts | {g: groups == g for g in groups}).items()]
    rows.append(["all 40, `--no-refine`", *fitted(studies, refine=False).mean(axis=0)])
    peer = np.array([with_demons(study) for study in studies])
    rows += [[f"{name}, demons", *peer[part].mean(axis=0), *[""] * 5] for name, part in parts.items()]
    table("ACDC, end-diastolic labels carried to end-systole", ["patients", *HEAD], rows)
    further = np.array(further)
    rows = [[group, *np.nanmean(further[groups == group], axis=0)] for group in dict.fromkeys(groups)]
    table("ACDC, bias and spread", ["group", "EF bias", *SPREADS], rows)


@needs("sunnybrook")
def beats():
    rows = []
    for study in sunnybrook():
        for method, landmarks in (("fit", study.landmarks), ("track", study.landmarks), ("track", None)):
            result = getattr(cardiacmotion, method)(study.sequence, study.labels, landmarks, reference_frame=study.ed)
            rows.append([study.name, f"`{method}`" + ", no landmarks" * (not landmarks), *scores(study, result)[1:4]])
    table("Sunnybrook", ["study", "command", *HEAD[1:4]], rows)


@needs("acdc")
def priors():
    """Each left out in turn, on the half that no setting was chosen on."""
    studies, rows = acdc()[1::2], []
    rows.append(["polyaffine: nothing", *fitted(studies, refine=False).mean(axis=0)])
    for name in ("incompressibility", "neighbours", "shear", "epicardium", "gradient_prior"):
        with patch.object(pipeline, "DemonsParameters", lambda name=name: replace(DemonsParameters(), **{name: 0})):
            rows.append([f"polyaffine: {name.replace('_', ' ')}", *fitted(studies, refine=False).mean(axis=0)])
    rows.append(["refined: nothing", *fitted(studies).mean(axis=0)])
    for name in ("incompressibility", "shear", "evenness", "blood_hull", "apex"):
        with patch.dict(vars(parameters.EDGES.weights), {name: 0}):
            rows.append([f"refined: {name.replace('_', ' ')}", *fitted(studies).mean(axis=0)])
    with patch.object(sliding, "FREED", 0):
        rows.append(["refined: sliding", *fitted(studies).mean(axis=0)])
    table("What each prior adds", ["left out", *HEAD], rows)


def spreads(result):
    """The standard deviation of radial, circumferential and longitudinal strain over 16 segments."""
    return np.nanstd(result.measures.segments.strain[result.measures.es_frame, :16, :3], axis=0, ddof=1)


@needs("acdc")
def cross_validated():
    """One threshold was chosen with both halves in view, so each held-out patient has it chosen by the other 39."""
    studies, found = acdc(), []
    for threshold in (0.2, 0.3, 0.4, 0.5):
        with patch.object(blood_hull, "BLOOD_ABOVE", threshold):
            found.append(fitted(studies)[:, :3])
    found = np.array(found)
    chosen = np.array(
        [found[np.delete(found[..., 2], n, axis=1).mean(axis=1).argmin(), n] for n in range(len(studies))]
    )
    table("ACDC, cross-validated", ["patients", *HEAD[:3]], [["held-out half", *chosen[1::2].mean(axis=0)]])
