"""Simulated echo and cine, beside elastix and demons in the same run."""

from pathlib import Path

import numpy as np
from cases import FRESH, GIVEN, Case
from public import needs
from running import OUT, ours, table, timed
from scoring import ERROR_TITLES, dice, errors

import cardiacmotion
from cardiacmotion.formatting import figure_text
from cardiacmotion.io.reading import read_drawn, read_sequence
from cardiacmotion.simulation.echo import coarse_ends

PEERS = {"echo": ("demons-chain", "elastix-chain"), "cine": ("demons-reference", "demons-chain")}
"""The fastest is first."""
FIGURES = ("ef_percent", "gls_percent", "gcs_percent", "grs_percent", "mapse_mm", "twist_degrees")


def peer(case, name, afresh):
    """Its seconds and its errors. Its tracks are kept, so only a peer that is run `afresh` is timed."""
    kept, seconds = OUT / f"{case.folder.name}-{name}.npy", np.nan
    if afresh or not kept.exists():
        seconds = timed(Path(__file__).with_name("peer_tools.py"), case.folder, name, kept)[0]
    return [seconds if afresh else np.nan, *errors(case.true_points, np.load(kept))]


def compare(title, names):
    rows, figures, ratios = [], [], {}
    ours(*Case.named("cine-small").arguments, "--out", OUT / "result")  # the first run compiles the kernels
    for name in names:
        case = Case.named(name)
        seconds, megabytes, _ = ours(*case.arguments, "--out", OUT / "result")
        result, truth = cardiacmotion.load(OUT / "result"), case.true_points
        own = [seconds, *errors(truth, result.trajectories(truth[0]))]
        best = np.nanmin([peer(case, other, not n) for n, other in enumerate(PEERS[case.modality])], axis=0)
        ratios.setdefault(case.modality, []).append(own / best)
        rows.append([name, round(megabytes), *(f"{a:.2f} / {b:.2f}" for a, b in zip(own, best, strict=True))])
        pairs = ((result.summary[key], case.true_figures.get(key)) for key in FIGURES)
        weakest = np.nanargmax(result.measures.segments.strain[result.measures.es_frame, :16, 1]) + 1
        figures.append([name, *(" / ".join(map(figure_text, pair)) for pair in pairs), weakest])
    for modality, found in ratios.items():
        rows += [
            [f"{modality}, {word} ratio", "", *of(found, axis=0)] for word, of in (("mean", np.mean), ("worst", np.max))
        ]
    table(f"{title}: ours / the best peer's", ["case", "MB", "seconds", *ERROR_TITLES], rows)
    table(
        f"{title}: ours / the truth", ["case", "EF", "GLS", "GCS", "GRS", "MAPSE", "twist", "weakest segment"], figures
    )


@needs("simulated")
def given():
    compare("Fibre-mechanics hearts", GIVEN)


def fresh():
    compare("Our simulator's hearts", FRESH)


@needs("simulated")
def ends():
    rows = []
    for case in (Case.named(name) for name in GIVEN if name.startswith("echo")):
        (sequence, labels, landmarks), truth = case.inputs, case.true_figures
        pair, later = (
            coarse_ends(read_sequence([sequence]), truth["es_frame"]),
            read_drawn(case.folder / "true-labels.nii.gz", "it"),
        )
        drawn, clicked = (cardiacmotion.track(pair, given, landmarks) for given in (labels, None))
        cavity = later[truth["es_frame"]].at(pair.grid.points_lps()) == 1
        misses = [(result.summary[name] or np.nan) - truth[name] for result in (drawn, clicked) for name in FIGURES[:2]]
        rows.append([case.folder.name, dice(drawn.labels.voxels[1] == 1, cavity), *misses])
    table(
        "Two coarse frames of echo",
        ["case", "cavity Dice", "EF error", "GLS error", "EF error, from clicks", "GLS error, from clicks"],
        rows,
    )
