"""`demo`: simulated studies, analysed as a user would."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cardiacmotion
from cardiacmotion.arrays import length
from cardiacmotion.io.folders import Format
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.progress import Progress, part
from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.samples import sample_study
from cardiacmotion.simulation.study import Study
from cardiacmotion.study.result import Result

DEMO = Format("CardiacMotion demo", "demo.json", 1)
COHORT = 8


@one_blas_thread()
def run_demo(out: Path, progress: Progress) -> list[str]:
    """Write each study's input files and its result. Returns lines that say what was found."""
    lines = []
    with DEMO.writing(out, {}) as folder:
        results = {}
        for name, analyse, start, end in (
            ("echo", cardiacmotion.track, 0.01, 0.45),
            ("cine", cardiacmotion.fit, 0.45, 0.55),
        ):
            progress(f"Simulating {name} of a heart with an inferior infarct", start)
            study, files = sample_study(name), folder / name / "input"
            study.save(files)
            inputs = (files / "sequence.seq.nrrd", files / "labels.nii.gz", files / "landmarks.mrk.json")
            results[name] = analyse(
                *inputs,
                long_axis=sorted(files.glob("long-axis-*")),
                points=files / "points.csv",
                progress=part(progress, (start + end) / 2, end),
            )
            results[name].save(folder / name / "result")
            lines += [_against_truth(name, study, results[name]), f"  open {out / name / 'result' / 'report.html'}"]

        atlas = cardiacmotion.build_atlas(_cohort(part(progress, 0.55, 0.95)))
        atlas.save(folder / "atlas")
        comparison = cardiacmotion.compare_to_atlas(atlas, results["cine"])
        comparison.save(folder / "comparison")
        lines += ["Simulated atlas: " + " ".join(atlas.describe()), f"  open {out / 'atlas' / 'report.html'}"]
        abnormal = ", ".join(map(str, comparison.abnormal_segments["normal"])) or "none"
        lines += [
            f"The infarct against its normal group, abnormal segments: {abnormal}",
            f"  open {out / 'comparison' / 'report.html'}",
        ]
    return lines


def _cohort(progress: Progress) -> Iterator[tuple[str, str, Result]]:
    """Hearts of several sizes, EFs, poses and frame counts."""
    for n in range(COHORT):
        progress(f"Simulating and fitting subject {n + 1} of {COHORT}", n / COHORT)
        heart = Heart(74 + n, 23 + n % 3, ejection=0.52 + 0.012 * n, lateral_delay=0.1 * (n % 2))
        study = simulate_cine(heart, Cine(frames=14 + n, pixel_mm=1.8, seed=n + 1))
        result = cardiacmotion.fit(study.sequence, study.labels(), study.landmarks())
        yield f"subject {n + 1}", "late lateral wall" if n % 2 else "normal", result


def _against_truth(name: str, study: Study, result: Result) -> str:
    truth, es = study.true_points(), result.measures.es_frame
    error = np.median(length(result.trajectories(truth[0])[es] - truth[es]))
    before, after = (np.count_nonzero(study.labels(frame).voxels == 1) for frame in (0, es))
    true_ef = 100 * (1 - after / before)
    figures = result.measures.figures
    return (
        f"Simulated {name}: EF {figures['ef_percent']:.1f}% (truth {true_ef:.1f}%), GLS {figures['gls_percent']:.1f}%, "
        f"median error at end-systole {error:.2f} mm"
    )
