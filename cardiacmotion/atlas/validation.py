"""Cross-validation, with every mean, scale and projection fitted inside each fold (McLeod et al., III-B and C)."""

from itertools import permutations
from typing import Any, Self

import numpy as np
from scipy.stats import binomtest
from sklearn.base import BaseEstimator
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import (
    BaseCrossValidator,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
    permutation_test_score,
)

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.alignment import SYSTOLE, Aligned
from cardiacmotion.atlas.classifiers import Classifier, Discriminant
from cardiacmotion.atlas.features import classifier_input
from cardiacmotion.atlas.means import MeanModel, filled, projected_mahalanobis
from cardiacmotion.atlas.space import template
from cardiacmotion.settings import AtlasSettings

MOST_LEFT_OUT_SINGLY = 100
FOLDS = 10


class _Estimator(BaseEstimator):
    """One of our classifiers, as scikit-learn calls it."""

    def __init__(self, classifier: type[Classifier]) -> None:
        self.classifier = classifier

    def fit(self, examples: Array, groups: Array) -> Self:
        self.fitted_ = self.classifier(examples, groups)
        return self

    def predict(self, subjects: Array) -> Array:
        return self.fitted_.classify(subjects)[0]

    def score(self, subjects: Array, groups: Array) -> float:
        return float(np.mean(self.predict(subjects) == groups))


def folds_for(groups: Array) -> BaseCrossValidator:
    few = len(groups) <= MOST_LEFT_OUT_SINGLY
    return LeaveOneOut() if few else StratifiedKFold(FOLDS, shuffle=True, random_state=0)


def cross_predict(classifier: type[Classifier], data: Array, groups: Array) -> Array:
    return cross_val_predict(_Estimator(classifier), data, groups, cv=folds_for(groups))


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
    right, (classifier, data) = int((predicted == groups).sum()), inputs[settings.classifier]
    _, by_chance, p_value = permutation_test_score(
        _Estimator(classifier), data, groups, cv=folds_for(groups), n_permutations=settings.permutations
    )
    figures |= {
        "accuracy": right / len(groups),
        "accuracy_interval_95": [float(end) for end in binomtest(right, len(groups)).proportion_ci(method="wilson")],
        "confusion": confusion_matrix(groups, predicted).tolist(),
        "permutations": settings.permutations,
        "permutation_p": float(p_value),
        "shuffled_accuracy": float(by_chance.mean()),
        "accuracy_by_classifier": {name: float((found == groups).mean()) for name, found in predictions.items()},
    }
    return figures, {"predicted_group": np.array(names)[predicted]} | held_out


def _held_out_errors(subjects: Aligned, groups: Array, names: tuple[str, ...], sizes_mm: Array) -> dict[str, Array]:
    """Each subject against mean models that were made without it."""
    columns: dict[str, Array] = {}

    def put(column: str, rows: Array | int, values: Array | float) -> None:
        columns.setdefault(column, np.full(len(groups), np.nan))[rows] = values

    for kept, held in folds_for(groups).split(groups, groups):
        tested, others = subjects[held], [subjects[kept[groups[kept] == n]] for n in range(len(names))]
        models = [MeanModel.of(group) for group in others]
        for row in held.tolist():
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
