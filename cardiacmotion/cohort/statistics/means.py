"""Each group's mean strain in each segment, and its mean curves."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.cohort.statistics.groups import Groups, Rows
from cardiacmotion.cohort.stored import Measured
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.strain.curves import GLOBAL
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.study.phases import at_phases

STRAINS = tuple(f"{component}_percent" for component in COMPONENTS)
CURVES = (*STRAINS, "cavity_ml")
PHASES = np.arange(41) / 20
"""0 is end-diastole, 1 end-systole, and 2 the next end-diastole."""


def mean_tables(groups: Groups) -> dict[str, Rows]:
    tables: dict[str, Rows] = {"segments": [], "curves": []}
    for group, members in groups.items():
        found = [member.measured for member in members if member.measured]
        strains = [each.at_end_systole for each in found]
        curves = [aligned_curves(each) for each in found if len(each.cavity_ml) >= FEWEST_FRAMES]
        tables["segments"] += _means(group, strains, "segment", list(range(1, 18)), STRAINS)
        tables["curves"] += _means(group, curves, "phase", PHASES.tolist(), CURVES)
    return tables


def aligned_curves(found: Measured) -> Array:
    """(`PHASES`, `CURVES`). Only a whole beat has a diastole."""
    return at_phases(np.column_stack([found.segments[GLOBAL], found.cavity_ml]), *found.phases, found.closed, PHASES)


def _means(group: str, subjects: list[Array], key: str, places: list[float], measures: tuple[str, ...]) -> Rows:
    """From each subject's (places, measures): a row wherever some subject has a value."""
    if not subjects:
        return []
    values = np.ma.masked_invalid(subjects)
    counts, means, sds = values.count(axis=0), values.mean(axis=0), values.std(axis=0, ddof=1).filled(np.nan)
    return [
        {"group": group, "measure": measures[m], key: places[at], "n": counts[at, m]}
        | {"mean": means[at, m], "sd": sds[at, m]}
        for m, at in np.argwhere(counts.T)
    ]
