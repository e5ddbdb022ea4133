"""Other waits that users meet, each beside what it is fair to hold it against."""

import shutil
from pathlib import Path

from cases import Case
from interfaces import logics, nodes_of
from public import DATA, needs
from running import OUT, clocked, ours, table, timed

from cardiacmotion.mrml.building import fill_points

PEER = Path(__file__).with_name("peer_tools.py")
HEAD = ["case", "ours, s", "theirs, s", "ratio"]


def row(name, seconds, theirs):
    return [name, seconds, theirs, seconds / theirs]


@needs("camus-clips")
def clips():
    rows = []
    for view in ("4ch", "2ch"):
        clip, labels = (DATA / f"camus-clips/patient0001_{view.upper()}_{part}.nii.gz" for part in ("clip", "ED_gt"))
        seconds = ours("track", clip, "--labels", labels, "--view", view, "--out", OUT / "result")[0]
        rows.append(row(view, seconds, timed(PEER, clip, "demons-clip", OUT / "clip.npy")[0]))
    table("A 2D clip, against demons from frame to frame", HEAD, rows)


def corrections():
    """One click, in the worker that the panel's Apply has left running."""
    rows = []
    for name, logic in logics():
        group = logic.analyse(*nodes_of(logic, name), wait=False).wait()
        result = logic.getResult(group)
        frame = result.summary["es_frame"]
        inner, middle, _ = result.motion.move(result.ventricle.mesh.nodes_lps[:, 24, 5], frame)
        points = fill_points(
            logic.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode"), {"": 1.5 * inner - middle / 2}
        )
        seconds = clocked(lambda: logic.correct(group, frame, points, wait=False).wait())[0]
        rows.append(row(name, seconds, timed(PEER, Case.named(name).folder, "demons-reference", OUT / "peer.npy")[0]))
    table("A correction in the panel, against `demons-reference`", HEAD, rows)


def first_runs():
    rows, cache = [], OUT / "kernels"
    for name in ("cine-ischaemic", "echo-fading"):
        shutil.rmtree(cache, ignore_errors=True)
        arguments = *Case.named(name).arguments, "--out", OUT / "result"
        rows.append(row(name, *(ours(*arguments, NUMBA_CACHE_DIR=str(cache))[0] for _ in range(2))))
    table("The first run after installing, against a later one", HEAD, rows)
