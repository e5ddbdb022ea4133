"""`demo`: simulated studies, analysed as a user would."""

from pathlib import Path

import numpy as np

import cardiacmotion
from cardiacmotion.arrays import length
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.progress import Progress, part
from cardiacmotion.results.folders import Format
from cardiacmotion.results.result import Result
from cardiacmotion.simulation.samples import sample_study
from cardiacmotion.simulation.study import Study

DEMO = Format("CardiacMotion demo", "demo.json", 1)


@one_blas_thread()
def run_demo(out: Path, progress: Progress) -> list[str]:
    """Write each study's input files and its result. Returns lines that say what was found."""
    lines = []
    with DEMO.writing(out, {}) as folder:
        for name, analyse, start, end in (
            ("echo", cardiacmotion.track, 0.01, 0.7),
            ("cine", cardiacmotion.fit, 0.7, 1),
        ):
            progress(f"Simulating {name} of a heart with an inferior infarct", start)
            study, files = sample_study(name), folder / name / "input"
            study.save(files)
            inputs = (files / file for file in ("sequence.seq.nrrd", "labels.nii.gz", "landmarks.mrk.json"))
            result = analyse(*inputs, points=files / "points.csv", progress=part(progress, (start + end) / 2, end))
            result.save(folder / name / "result")
            lines += [_against_truth(name, study, result), f"  open {out / name / 'result' / 'report.html'}"]
    return lines


def _against_truth(name: str, study: Study, result: Result) -> str:
    truth, es = study.true_points(), result.measures.es_frame
    error = np.median(length(result.trajectories(truth[0])[es] - truth[es]))
    true_ef = 100 * (1 - np.divide(*(np.count_nonzero(study.labels(frame).voxels == 1) for frame in (es, 0))))
    figures = result.measures.figures
    return (
        f"Simulated {name}: EF {figures['ef_percent']:.1f}% (truth {true_ef:.1f}%), GLS {figures['gls_percent']:.1f}%, "
        f"median error at end-systole {error:.2f} mm"
    )
