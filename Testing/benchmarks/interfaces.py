"""Each feature's time through each interface, and how time and memory grow with the input."""

import sys
import time
from functools import cache

import numpy as np
from cases import Case
from running import OUT, ROOT, clocked, ours, table, timed

import cardiacmotion
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.markups import read_point_list
from cardiacmotion.io.reading import read_drawn, read_sequence
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.mrml.building import fill_points
from cardiacmotion.mrml.outline_nodes import add_outline


@cache
def logics():
    """Each module's logic, on a scene without the desktop, with the case that it is timed on."""
    sys.path[:0] = [str(ROOT / folder) for folder in ("", "PolyaffineAtlas", "CardiacFlowTracking")]
    from Testing.host import desktop

    desktop.install()
    import CardiacFlowTracking
    import PolyaffineAtlas

    return (
        ("cine-ischaemic", PolyaffineAtlas.PolyaffineAtlasLogic()),
        ("echo-fading", CardiacFlowTracking.CardiacFlowTrackingLogic()),
    )


def nodes_of(logic, name):
    """A case's sequence, outline and landmarks."""
    sequence, labels, landmarks = Case.named(name).inputs
    images, outline = logic.openSequence(sequence), add_outline(logic.scene, read_drawn(labels, "the outline")[None])
    logic.openLongAxes(images, Case.named(name).long_axes)
    return images, outline, fill_points(logic.createLandmarks(), dict(read_point_list(landmarks)))


def run():
    rows, stages = [], []
    for name, logic in logics():
        (sequence, labels, landmarks), out = Case.named(name).inputs, OUT / "interface"
        planes, (images, outline, marks) = Case.named(name).long_axes, nodes_of(logic, name)
        moments = []

        def analyse():
            def progress(stage, _):
                return moments.append((stage, time.perf_counter()))

            return getattr(cardiacmotion, logic.method)(
                sequence, labels, landmarks, long_axis=planes, progress=progress
            )

        in_python, result = clocked(analyse)
        moments += [("Writing the folder", time.perf_counter()), (result.save(out), time.perf_counter())]
        one_pass = clocked(lambda: result.sequence.voxels.astype(np.float32).sum())[0]
        stages += [
            [name, stage, end - start, (end - start) / one_pass]
            for (stage, start), (_, end) in zip(moments, moments[1:], strict=False)
        ]
        in_logic, group = clocked(lambda: logic.analyse(images, outline, marks))
        command = ours(*Case.named(name).arguments, "--out", out)
        rows.append([f"`{logic.method}`, {name}", command[0], round(command[1]), in_python, in_logic])
        contours = logic.copyContours(group, 7)
        write_volume(OUT / "frame.nrrd", result.labels.frame(7))
        for title, arguments, python, on_nodes in (
            (
                "outline",
                [sequence, "--landmarks", landmarks, "--out", OUT / "outline.nii.gz"],
                lambda: cardiacmotion.outline(sequence, landmarks),
                lambda: logic.drawOutline(images, marks),
            ),
            (
                "correct",
                [out, "--labels-at", 9, OUT / "frame.nrrd", "--out", OUT / "corrected"],
                lambda: cardiacmotion.correct(result, {9: OUT / "frame.nrrd"}),
                lambda: logic.correct(group, 9, outline=contours),
            ),
        ):
            command = ours(title, *arguments)
            rows.append([f"`{title}`, {name}", command[0], round(command[1]), clocked(python)[0], clocked(on_nodes)[0]])
        step = clocked(lambda: [logic.showFrame(logic.results()[-1], frame) for frame in range(20)])[0] / 20
        rows.append(
            [
                f"`load`, {name}",
                "",
                "",
                clocked(lambda: cardiacmotion.load(out))[0],
                clocked(lambda: logic.openResult(out))[0],
            ]
        )
        rows.append([f"next frame, {name}", "", "", "", step])
    rows.append(["`--help`", ours("--help")[0], "", "", ""])
    code = "import numpy, slicer, time, vtk; t = time.time(); "  # Slicer has imported these before any module
    code += "import cardiacmotion.scene.atlas_logic; print(time.time() - t)"
    rows.append(["importing the logics", "", "", "", float(timed("-c", code)[2])])
    table(
        "Seconds through each interface", ["feature", "command", "MB", "Python, without saving", "Slicer logic"], rows
    )
    table("Stages", ["case", "stage", "seconds", "in passes over the voxels"], stages)


def sizes():
    sequence, labels, landmarks = Case.named("cine-ischaemic").inputs
    usual, drawn, rows = read_sequence([sequence]), read_drawn(labels, "the outline")[None], []
    steps = usual.grid.steps_lps / [[1], [3], [3]]
    fine = Grid(
        (usual.grid.shape[0], *np.multiply(usual.grid.shape[1:], 3).tolist()),
        steps,
        usual.grid.origin_lps - steps[1:].sum(axis=0),
    )
    way = np.arange(8 * len(usual)) / 8
    slow = (
        usual.voxels[way.astype(int)] * (1 - way % 1)[:, None, None, None]
        + usual.voxels[(way.astype(int) + 1) % len(usual)] * (way % 1)[:, None, None, None]
    )
    echo = Case.named("echo-fading").inputs
    beat = read_sequence(echo[:1])
    beats = ImageSequence(np.tile(beat.voxels, (round(1.5e9 / beat.voxels.nbytes), 1, 1, 1)), beat.grid)
    for title, method, images, outline, marks in (
        ("cine-ischaemic", "fit", usual, drawn, landmarks),
        (
            "9 times its voxels",
            "fit",
            ImageSequence(usual.voxels.repeat(3, 2).repeat(3, 3), fine),
            Volume(drawn.at(fine.points_lps()), fine),
            landmarks,
        ),
        ("8 times its frames", "fit", ImageSequence(slow.astype(usual.voxels.dtype), usual.grid), drawn, landmarks),
        (
            f"echo-fading repeated to {beats.voxels.nbytes / 1e9:.1f} GB",
            "track",
            beats,
            read_drawn(echo[1], "the outline")[None],
            echo[2],
        ),
    ):
        write_sequence(OUT / "large.seq.nrrd", images)
        write_volume(OUT / "large.nrrd", outline)
        seconds, megabytes, _ = ours(
            method, OUT / "large.seq.nrrd", "--labels", OUT / "large.nrrd", "--landmarks", marks, "--out", OUT / "large"
        )
        rows.append([title, seconds, round(megabytes), cardiacmotion.load(OUT / "large").summary["ef_percent"]])
    (OUT / "large.seq.nrrd").unlink()
    table("Larger inputs", ["input", "seconds", "MB", "EF"], rows)
