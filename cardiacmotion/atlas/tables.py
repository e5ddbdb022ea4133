"""An atlas as tables with one observation in each row, for R or a spreadsheet."""

import numpy as np

from cardiacmotion.atlas.alignment import PHASES
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.modes import KINDS
from cardiacmotion.io.table_writing import Table, crossed
from cardiacmotion.strain.curves import SEGMENT_ROWS
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.timing import PEAK_COLUMNS


def atlas_tables(atlas: Atlas) -> dict[str, Table]:
    groups = np.array(atlas.groups)[atlas.membership]
    scores = {f"{kind}_{n}": column for kind in KINDS for n, column in enumerate(atlas.modes[kind, None].scores.T, 1)}
    delays = {f"delay_percent_segment_{n}": 100 * column for n, column in enumerate(atlas.aligned.delays.T, 1)}
    who = {"subject": atlas.subjects, "group": groups}
    peaks = crossed(subject=atlas.subjects, segment=SEGMENT_ROWS, component=COMPONENTS)
    means = [atlas.means[group] for group in atlas.groups]
    return {
        "peaks": {"subject": peaks["subject"], "group": np.repeat(groups, atlas.peaks[0, ..., 0].size), **peaks}
        | {name: atlas.peaks[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)},
        "scores": who | scores | {"systole_percent_of_cycle": 100 * atlas.aligned.systole} | delays,
        "held-out": who | atlas.held_out,
        "means": {
            **crossed(group=atlas.groups, phase_percent=list(100 * PHASES), segment=SEGMENT_ROWS, component=COMPONENTS),
            "mean_percent": np.ravel([model.strain for model in means]),
            "standard_deviation": np.ravel([model.strain_spread for model in means]),
        },
    }
