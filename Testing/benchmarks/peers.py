"""Simulated echo and cine, beside elastix and demons in the same run."""

import json
import time

import numpy as np
from shared import ERROR_TITLES, OUT, SHARED, dice, ejection, errors, ours, scorer, simulated, table, timed, true_labels

import cardiacmotion

PEERS = {"echo": ("demons-chain", "elastix-chain"), "cine": ("demons-reference", "demons-chain", "elastix-chain")}


def peer(case, name, afresh):
    """Its own count of seconds, which leaves out its start-up, and its errors.

    The errors are kept; only a peer that is run `afresh` is timed.
    """
    kept, seconds = OUT / f"{case.name}-{name}.json", np.nan
    if afresh or not kept.exists():
        report = timed(SHARED / "peers/track_with_peer.py", case, name, kept.with_suffix(".npy"))[2]
        seconds = float(report.split(" s wall")[0].split()[-1])
        kept.write_text(json.dumps(errors(np.load(case / "true-points.npy"), np.load(kept.with_suffix(".npy")))))
    return [seconds, *json.loads(kept.read_text())]


def run():
    rows, figures, times = [], [], []
    for name in ("echo-normal", "echo-infarct", "cine-normal", "cine-infarct"):
        sequence, labels, landmarks = simulated(name)
        case, method = sequence.parent, "track" if "echo" in name else "fit"
        truth, cavities = np.load(case / "true-points.npy"), [frame.voxels == 1 for frame in true_labels(case)]
        es = int(np.argmin([cavity.sum() for cavity in cavities]))
        true = [ejection(cavities[0], cavities[es]), *scorer()["segment_strains"](truth)[:, es].mean(axis=1)]
        figures.append([name, "truth", *true, "", ""])
        for extra in ([], ["--no-refine"]):
            inputs = [sequence, "--labels", labels, "--landmarks", landmarks, "--points", case / "points.csv"]
            seconds, megabytes, _ = ours(method, *inputs, *extra, "--out", OUT / name)
            result, label = cardiacmotion.load(OUT / name), " ".join([method, *extra])
            rows.append([name, f"`{label}`", seconds, *errors(truth, result.trajectories(truth[0]))])
            found = [result.summary[f"{key}_percent"] for key in ("ef", "grs", "gcs", "gls")]
            weakest = int(result.measures.segments.strain[es, :16, 1].argmax()) + 1
            figures.append([name, f"`{label}`", *found, dice(result.labels.voxels[es] == 1, cavities[es]), weakest])
            if not extra:
                times.append([name, seconds, tracking_alone(method, name), round(megabytes)])
        rows += [[name, other, *peer(case, other, other == PEERS[name[:4]][0])] for other in PEERS[name[:4]]]
        fastest = rows[-len(PEERS[name[:4]])][2]
        times[-1] += [times[-1][1] / fastest, times[-1][2] / fastest]
    table("Errors at end-systole", ["case", "tool", "seconds", *ERROR_TITLES], rows)
    table("Reported figures", ["case", "source", "EF", "GRS", "GCS", "GLS", "cavity Dice", "weakest segment"], figures)
    table(
        "Time",
        ["case", "command, s", "tracking alone, s", "MB", "command / fastest peer", "tracking / fastest peer"],
        times,
    )


def tracking_alone(method, name):
    """From the inputs being in memory to the finished motion."""
    moments = []
    for _ in range(2 if method == "fit" else 1):
        moments.clear()
        getattr(cardiacmotion, method)(*simulated(name), progress=lambda *_: moments.append(time.perf_counter()))
    return moments[-1] - moments[1]
