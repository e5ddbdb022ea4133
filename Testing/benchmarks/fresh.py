"""Simulated hearts that no setting was chosen on, beside the peers."""

import numpy as np
import SimpleITK as sitk
from peers import PEERS, peer
from shared import ERROR_TITLES, OUT, errors, ours, table

import cardiacmotion
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import Heart

HEARTS = {
    "small, EF 70, 15 frames": (Heart(58, 17, 7, 0.7, 0.2), Echo(15, 0.8, seed=21)),
    "dilated and thin, EF 25, 18 frames": (Heart(95, 35, 6, 0.25, 0.07, 4), Echo(18, 1.2, seed=22)),
    "14 mm wall, EF 62, 60 frames": (Heart(76, 21, 14, 0.62, 0.12), Echo(60, 1.2, seed=23)),
    "infarct, speckle that fades fast": (
        Heart(84, 27, 9, 0.5, territory="lad-distal"),
        Echo(20, 1.1, 0.65, 0.1, seed=24),
    ),
    "dropout and clutter": (Heart(ejection=0.52), Echo(20, 1.1, clutter=0.12, dropout_degrees=20, seed=25)),
}


def written(number, study):
    """In the layout that the peers read."""
    folder = OUT / f"fresh-{number}"
    study.save(folder)
    labels = sitk.ReadImage(folder / "labels.nii.gz")
    frames = [sitk.GetImageFromArray(frame) for frame in study.sequence.voxels]
    for frame in frames:
        frame.CopyInformation(labels)
    sitk.WriteImage(sitk.JoinSeries(frames), folder / "sequence.nii.gz")
    return folder


def run():
    rows, ratios = [], []
    for number, (name, given) in enumerate(HEARTS.items()):
        case = OUT / f"fresh-{number}"
        if not (case / "sequence.nii.gz").exists():
            written(number, simulate_echo(*given))
        inputs = [
            case / "sequence.nii.gz",
            "--labels",
            case / "labels.nii.gz",
            "--landmarks",
            case / "landmarks.mrk.json",
        ]
        seconds, _, _ = ours("track", *inputs, "--points", case / "points.csv", "--out", case / "result")
        truth = np.load(case / "true-points.npy")
        own = [seconds, *errors(truth, cardiacmotion.load(case / "result").trajectories(truth[0]))]
        best = np.nanmin([peer(case, other, other == "demons-chain") for other in PEERS["echo"]], axis=0)
        ratios.append(own / best)
        rows.append([name, *(f"{a:.2f} / {b:.2f}" for a, b in zip(own, best, strict=True))])
    rows += [["mean ratio", *np.mean(ratios, axis=0)], ["worst ratio", *np.max(ratios, axis=0)]]
    table("Fresh simulated echo: ours / the best peer's", ["heart", "seconds", *ERROR_TITLES], rows)
