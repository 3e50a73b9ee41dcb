"""Judging a method on training data that it did not see, with each polygon kept on one side."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from landloom.classifiers.folds import deal_folds, group_pixels
from landloom.classifiers.label_pixels import Integers
from landloom.classifiers.methods.base import Method
from landloom.classifiers.training import TrainingData
from landloom.geodata.windows import Execution

_SHUFFLED_PIXELS = 4_000


@dataclass(frozen=True)
class HeldOut:
    """The outcome of cross-validation.

    Attributes:
        tested: Which training pixels were held out at some point.
        predicted: The code that each of those got while it was.
        groups: Each training pixel's group; a group is never split.
        unit: What the groups are, such as 'polygon'.
        folds: How many were used.
        importance: For each band, the mean fall in the probability given to the true class of a
            held-out pixel when that band is shuffled.
    """

    tested: NDArray[np.bool_]
    predicted: Integers
    groups: Integers
    unit: str
    folds: int
    importance: NDArray[np.float64]


def _importance(
    method: Method, values: NDArray[Any], codes: Integers, random: np.random.Generator
) -> NDArray[np.float64]:
    chosen = random.permutation(len(codes))[:_SHUFFLED_PIXELS]
    values, truth = values[chosen], np.searchsorted(method.classes_, codes[chosen])

    def belief(pixels: NDArray[Any]) -> float:
        return float(method.predict_proba(pixels)[np.arange(len(truth)), truth].mean())

    intact, falls = belief(values), []
    for band in range(values.shape[1]):
        shuffled = values.copy()
        shuffled[:, band] = random.permutation(values[:, band])
        falls.append(intact - belief(shuffled))
    return np.array(falls)


def cross_validate(method: Method, data: TrainingData, seed: int, execution: Execution) -> HeldOut:
    """Refit a method once for each fold, and predict the fold that was left out."""
    groups, unit = group_pixels(data)
    folds = deal_folds(data.codes, groups, seed)
    tested, random = folds >= 0, np.random.default_rng(seed)
    predicted, importance = np.zeros_like(data.codes), np.zeros(data.values.shape[1])
    used = np.unique(folds[tested])
    for done, fold in enumerate(used):
        execution.reach("Cross-validating", done, len(used))
        out = folds == fold
        quiet = replace(execution, progress=None)
        fitted = clone(method).fit(data.values[~out], data.codes[~out], quiet, groups[~out])
        predicted[out] = fitted.predict(data.values[out])
        share = out.sum() / tested.sum()
        importance += share * _importance(fitted, data.values[out], data.codes[out], random)
    execution.reach("Cross-validating", len(used), len(used))
    return HeldOut(tested, predicted[tested], groups, unit, len(used), importance)
