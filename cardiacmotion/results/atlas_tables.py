"""An atlas as tables with one observation in each row, for R or a spreadsheet."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from cardiacmotion.population.alignment import PHASES
from cardiacmotion.population.modes import KINDS
from cardiacmotion.results.atlas import Atlas
from cardiacmotion.results.tables import Table
from cardiacmotion.strain.curves import GLOBAL
from cardiacmotion.strain.deformation import COMPONENTS

SEGMENTS = (*map(str, range(1, 18)), GLOBAL)
PEAK_COLUMNS = ("end_systolic_percent", "peak_percent", "time_to_peak_percent_of_cycle")


def crossed(**keys: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Columns that hold every combination of the keys, the last changing fastest."""
    return dict(zip(keys, zip(*product(*keys.values()), strict=True), strict=True))


def atlas_tables(atlas: Atlas) -> dict[str, Table]:
    groups = np.array(atlas.groups)[atlas.membership]
    scores = {f"{kind}_{n}": column for kind in KINDS for n, column in enumerate(atlas.modes[kind, None].scores.T, 1)}
    delays = {f"delay_percent_segment_{n}": 100 * column for n, column in enumerate(atlas.aligned.delays.T, 1)}
    who = {"subject": atlas.subjects, "group": groups}
    peaks = crossed(subject=atlas.subjects, segment=SEGMENTS, component=COMPONENTS)
    means = [atlas.means[group] for group in atlas.groups]
    return {
        "peaks": {"subject": peaks["subject"], "group": np.repeat(groups, atlas.peaks[0, ..., 0].size), **peaks}
        | {name: atlas.peaks[..., n].ravel() for n, name in enumerate(PEAK_COLUMNS)},
        "scores": who | scores | {"systole_percent_of_cycle": 100 * atlas.aligned.systole} | delays,
        "held-out": who | atlas.held_out,
        "means": {
            **crossed(group=atlas.groups, phase_percent=list(100 * PHASES), segment=SEGMENTS, component=COMPONENTS),
            "mean_percent": np.ravel([model.strain for model in means]),
            "standard_deviation": np.ravel([model.strain_spread for model in means]),
        },
    }
