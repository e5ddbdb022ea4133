"""Gated CT. All of it is simulated: no real CT has been run."""

from dataclasses import replace
from functools import partial

import numpy as np
from cases import Case
from public import needs
from running import table
from scipy import ndimage
from scoring import ANGLES, ERROR_TITLES, LAYERS, LEVELS, dice, ejection, errors, regional_strains

import cardiacmotion
from cardiacmotion.api.inputs import as_landmarks
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.simulation.ct import FAT_HU, MUSCLE_HU, Ct, scan_ct, simulate_ct
from cardiacmotion.simulation.heart import LIFELIKE, Heart

SCAN = Ct(10, pixel_mm=0.7, slice_mm=1.0)
CHOSEN_ON = {
    "normal": (Heart(**LIFELIKE), SCAN),
    "infarct": (Heart(88, 29, 8, ejection=0.45, territory="lcx", **LIFELIKE), replace(SCAN, seed=1, right_hu=200)),
    "thick, noisy": (
        Heart(78, 22, 14, ejection=0.65, shortening=0.07, **LIFELIKE),
        replace(SCAN, seed=2, noise_hu=45, left_hu=320),
    ),
}
HELD_OUT = {
    "dilated, 20 phases": (
        Heart(95, 34, 7, ejection=0.27, shortening=0.07, twist_degrees=4, lateral_delay=0.12, **LIFELIKE),
        replace(SCAN, frames=20, seed=3),
    ),
    "no fat, blurred in time": (
        Heart(74, 23, 9, ejection=0.66, shortening=0.2, **LIFELIKE),
        replace(SCAN, seed=4, fat_mm=0, shutter=0.12, right_hu=100),
    ),
    "apical infarct, 4% dose": (
        Heart(84, 27, 9, ejection=0.5, territory="lad-distal", **LIFELIKE),
        replace(SCAN, seed=5, least_dose=0.04, left_hu=500),
    ),
}
TITLES = (*ERROR_TITLES, "EF", "GLS", "GCS", "GRS", "descent, mm", "Dice, cavity", "Dice, wall")


def own(heart, scan):
    """The images, a function from a frame to its true labels, the landmarks and the true points."""
    study = simulate_ct(heart, scan)
    return study.sequence, study.labels, study.landmarks(), study.true_points()


def given(name):
    """The same of a heart that moves by fibre mechanics, drawn from its true labels, in fat and with an atrium."""
    case = Case.named(name)
    truth, landmarks = read_sequence([case.folder / "true-labels.nii.gz"]), as_landmarks(case.inputs[2])
    frames, grid = np.arange(0, len(truth), 2), truth.grid
    up = (landmarks.base - landmarks.apex) @ grid.lps_to_index

    def drawn(labels):
        atrium = np.any([ndimage.shift(labels == 1, way * up, order=0) for way in (0.05, 0.1, 0.2, 0.3)], axis=0)
        return np.select([labels == 2, (labels == 1) | atrium], [MUSCLE_HU, SCAN.left_hu], FAT_HU).astype(np.float32)

    view = scan_ct([drawn(truth.voxels[frame]) for frame in frames], grid, grid, SCAN)
    view = replace(view, header_modality="ct")
    return view, lambda frame=0: truth.frame(frames[frame]), landmarks, case.true_points[frames]


def scores(view, labels, landmarks, truth, clicks):
    """Errors at end-systole. The global strains are those of the true lattice, carried by each motion."""
    result = cardiacmotion.fit(view, None if clicks else labels(), landmarks)
    tracks = result.trajectories(truth[0])
    true, found = (regional_strains(points).mean(axis=2) for points in (truth, tracks))
    es = int(true[1].argmin())
    first, last, up = labels().voxels, labels(es).voxels, landmarks.base - landmarks.apex
    return [
        *errors(truth, tracks),
        result.summary["ef_percent"] - ejection(first == 1, last == 1),
        *(found - true)[::-1, es],
        (truth - tracks)[es].reshape(LAYERS, LEVELS, ANGLES, 3)[0, 0].mean(axis=0) @ up / np.linalg.norm(up),
        *(dice(result.labels.voxels[es] == label, last == label) for label in (1, 2)),
    ]


def measured(title, cases):
    rows = []
    for name, make in cases.items():
        case = make()
        rows += [[name, start, *scores(*case, start == "clicks")] for start in ("labels", "clicks")]
    table(title, ["heart", "from", *TITLES], rows)


def simulated():
    for title, cases in (("that its settings were chosen on", CHOSEN_ON), ("that were held out", HELD_OUT)):
        measured(f"Gated CT, on hearts {title}", {name: partial(own, *case) for name, case in cases.items()})


@needs("simulated")
def fibres():
    names = {"normal, chosen on": "echo-normal", "infarct, held out": "echo-infarct"}
    measured("Gated CT, on hearts that move by fibre mechanics", {n: partial(given, c) for n, c in names.items()})


def doses():
    rows = []
    for name, scan in {
        "none": replace(SCAN, noise_hu=0),
        "25 on every phase": replace(SCAN, least_dose=1),
        "25, and 56 at the low dose": SCAN,
        "25, and 125 at the low dose": replace(SCAN, least_dose=0.04),
    }.items():
        view, labels, _, _ = own(Heart(**LIFELIKE), scan)
        for frame in (0, 7):
            summary = cardiacmotion.fit(view, labels(frame), reference_frame=frame).summary
            rows.append([name, frame, *(summary[f"{figure}_percent"] for figure in ("ef", "gls", "gcs", "grs"))])
    table("Gated CT: what noise does", ["noise, HU", "outlined phase", "EF", "GLS", "GCS", "GRS"], rows)
