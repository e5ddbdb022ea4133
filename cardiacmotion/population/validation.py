"""Cross-validation, with every mean, scale and projection fitted inside each fold (McLeod et al., III-B and C)."""

from itertools import permutations
from typing import Any

import numpy as np
from scipy.stats import binomtest

from cardiacmotion.arrays import Array
from cardiacmotion.population.alignment import SYSTOLE, Aligned
from cardiacmotion.population.classifiers import Classifier, Discriminant
from cardiacmotion.population.features import classifier_input
from cardiacmotion.population.means import MeanModel, filled, projected_mahalanobis
from cardiacmotion.population.space import template
from cardiacmotion.settings import AtlasSettings

MOST_LEFT_OUT_SINGLY = 100
FOLDS = 10


def assign_folds(groups: Array) -> Array:
    """Each subject's fold: its own, or above `MOST_LEFT_OUT_SINGLY` one of ten with the groups dealt evenly."""
    if len(groups) <= MOST_LEFT_OUT_SINGLY:
        return np.arange(len(groups))
    dealt = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    return np.argsort(dealt) % FOLDS


def cross_predict(classifier: type[Classifier], data: Array, groups: Array) -> Array:
    folds, predicted = assign_folds(groups), np.empty_like(groups)
    for held in folds == np.unique(folds)[:, None]:
        predicted[held] = classifier(data[~held], groups[~held]).classify(data[held])[0]
    return predicted


def validate(
    subjects: Aligned,
    groups: Array,
    names: tuple[str, ...],
    sizes_mm: Array,
    ef_percent: Array,
    settings: AtlasSettings,
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The figures of `validation.json`, and columns with a value for each subject."""
    held_out = _held_out_errors(subjects, groups, names, sizes_mm)
    figures: dict[str, Any] = {
        "scheme": "leave-one-out" if len(groups) <= MOST_LEFT_OUT_SINGLY else "ten stratified folds",
        "subjects": len(groups),
        "groups": list(names),
        "prediction_error_mm": {
            name: float(held_out["prediction_error_mm"][groups == n].mean()) for n, name in enumerate(names)
        },
        "classifier": settings.classifier,
        "accuracy": None,
    }
    if len(names) < 2:
        return figures | {"left_out": "a single group has nothing to be classified against"}, held_out

    covered = subjects.shared_phases
    inputs = {name: classifier_input(name, subjects, covered) for name in ("discriminant", "2dlda")}
    predictions = {name: cross_predict(*given, groups) for name, given in inputs.items()}
    predictions["ef-only"] = cross_predict(Discriminant, ef_percent[:, None], groups)
    predicted = predictions[settings.classifier]
    right, random = int((predicted == groups).sum()), np.random.default_rng(0)
    shuffles = (random.permutation(groups) for _ in range(settings.permutations))
    by_chance = np.array([(cross_predict(*inputs[settings.classifier], mixed) == mixed).sum() for mixed in shuffles])
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (groups, predicted), 1)
    figures |= {
        "accuracy": right / len(groups),
        "accuracy_interval_95": [float(end) for end in binomtest(right, len(groups)).proportion_ci(method="wilson")],
        "confusion": confusion.tolist(),
        "permutations": settings.permutations,
        "permutation_p": (1 + int((by_chance >= right).sum())) / (1 + settings.permutations),
        "shuffled_accuracy": float(by_chance.mean()) / len(groups),
        "accuracy_by_classifier": {name: float((found == groups).mean()) for name, found in predictions.items()},
    }
    return figures, {"predicted_group": np.array(names)[predicted]} | held_out


def _held_out_errors(subjects: Aligned, groups: Array, names: tuple[str, ...], sizes_mm: Array) -> dict[str, Array]:
    """Each subject against mean models that were made without it."""
    columns: dict[str, Array] = {}

    def put(column: str, rows: Array | int, values: Array | float) -> None:
        columns.setdefault(column, np.full(len(groups), np.nan))[rows] = values

    folds = assign_folds(groups)
    for held in folds == np.unique(folds)[:, None]:
        tested, others = subjects[held], [subjects[~held & (groups == n)] for n in range(len(names))]
        models = [MeanModel.of(group) for group in others]
        for row in np.flatnonzero(held).tolist():
            mean = np.nan_to_num(models[groups[row]].parameters[SYSTOLE])
            apart = template().apart_mm(filled(subjects.parameters[row, SYSTOLE], mean), mean)
            put("prediction_error_mm", row, apart * sizes_mm[row] / template().regions.size_mm)
        for name, model in zip(names, models, strict=True):
            for measure, values in zip(("residual_mm", "weighted_residual"), model.residuals(tested), strict=True):
                put(f"{measure} from {name}", held, values)
        for a, b in permutations(range(len(names)), 2):
            distances = projected_mahalanobis(tested, others[a], models[a], others[b])
            put(f"projected_mahalanobis from {names[a]} towards {names[b]}", held, distances)
    return columns
