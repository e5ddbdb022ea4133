"""The folder of an image that was made to beat."""

from pathlib import Path

import numpy as np

from cardiacmotion.atlas.synthesis import SYNTHETIC, Synthetic
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.reports.result_folder import writing_result


def save_synthetic(made: Synthetic, out: Path) -> None:
    with (
        SYNTHETIC.writing(out, {"notes": list(made.truth.notes)}) as draft,
        writing_result(made.truth, draft / "truth"),
    ):
        write_sequence(draft / "sequence.seq.nrrd", made.sequence)
        write_volume(draft / "labels.nii.gz", made.truth.labels.frame(0))
        write_point_list(draft / "landmarks.mrk.json", made.landmarks.named())
        write_table(draft / "points.csv", dict(zip("lps", np.asarray(made.truth.points_lps).T, strict=True)))
