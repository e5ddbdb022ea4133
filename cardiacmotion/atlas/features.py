"""What each classifier sees of aligned subjects. Every row comes from one subject alone."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.alignment import SYSTOLE, Aligned
from cardiacmotion.atlas.classifiers import Classifier, Discriminant, TwoDimensionalLda
from cardiacmotion.atlas.space import template

_AROUND = np.concatenate([np.arange(6) / 6, np.arange(6) / 6, np.arange(4) / 4]) * 2 * np.pi
_SIDES = np.stack([np.cos(_AROUND), np.sin(_AROUND)], axis=1) / 8
"""Anterior less inferior, and septal less lateral, over segments 1 to 16."""
EARLY_FILLING = 19


def motion_features(subjects: Aligned, whole_cycle: bool) -> Array:
    """(subjects, features): how much the wall contracts at end-systole, how evenly, and when.

    They are strains, displacements in units of the heart's size, and EF, so neither size nor mass is among them.
    """
    parameters = np.nan_to_num(subjects.parameters)
    stretches, travels = (read(parameters[:, SYSTOLE])[:, :16] for read in (template().stretches, template().travels))
    inward, tangential = travels[..., 0], stretches[..., 1:].sum(axis=-1)
    parts = [stretches.mean(axis=1), inward.mean(axis=1), travels[:, :6, 2].mean(axis=1)]
    parts += [tangential.std(axis=1)] + [subjects.ejection] * bool(np.isfinite(subjects.ejection).all())
    if whole_cycle:
        filling = template().stretches(parameters[:, EARLY_FILLING])[:, :16, 1].mean(axis=1)
        delays = subjects.delays[:, :16]
        parts += [tangential @ _SIDES, filling, subjects.systole, delays @ _SIDES, delays.std(axis=1)]
    return np.column_stack(parts)


def classifier_input(name: str, subjects: Aligned, covered: Array) -> tuple[type[Classifier], Array]:
    """The classifier of that name, and what it takes, from the phases that every subject has."""
    if name == "2dlda":
        return TwoDimensionalLda, subjects.parameters[:, covered]
    return Discriminant, motion_features(subjects, bool(covered.all()))
