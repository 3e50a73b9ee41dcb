"""Judging a method on training data that it did not see, with each polygon kept on one side."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.base import clone

from landloom.classifiers.estimators import Method
from landloom.classifiers.label_pixels import NO_FEATURE, Integers
from landloom.classifiers.training import TrainingData
from landloom.geodata.windows import Execution

FOLDS = 5
_BLOCKS_A_SIDE = 10
_DENSE = 0.25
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


def group_pixels(data: TrainingData) -> tuple[Integers, str]:
    """Return a group for each pixel, such that near copies share one, and what a group is."""
    count, loose = len(data.codes), np.flatnonzero(data.polygon == NO_FEATURE)
    extent = np.ptp(data.cells, axis=0) + 1
    if len(loose) == count and data.available > _DENSE * extent.prod() > _BLOCKS_A_SIDE**2:
        # Wall-to-wall labels hang together in a few vast patches, which would test nothing.
        blocks = (data.cells - data.cells.min(axis=0)) * _BLOCKS_A_SIDE // extent
        return np.unique(blocks @ (1, _BLOCKS_A_SIDE), return_inverse=True)[1], "block"
    reach = 1.5 if data.available == count else 2.5 * (data.available / count) ** 0.5
    apart = np.column_stack([data.cells[loose], data.codes[loose] * (reach + 1)])
    neighbours = loose[KDTree(apart).query_pairs(reach, output_type="ndarray")]
    inside = np.flatnonzero(data.polygon != NO_FEATURE)
    # One graph of pixels and, numbered after them, polygons.
    members = np.column_stack([inside, count + data.polygon[inside]])
    edges = np.vstack([neighbours, members, count + data.overlaps])
    size = max(count, edges.max(initial=0) + 1)
    graph = coo_array((np.ones(len(edges), bool), tuple(edges.T)), shape=(size, size))
    groups = np.unique(connected_components(graph, directed=False)[1][:count], return_inverse=True)[
        1
    ]
    return groups, "polygon" if len(inside) else "patch" if len(neighbours) else "point"


def deal_folds(codes: Integers, groups: Integers, seed: int) -> Integers:
    """Return each pixel's fold. Every class's groups are dealt round, to spread it over the folds.

    A class that lies in a single fold could not be learnt while held out, so it gets -1: it is
    always trained on and never tested.
    """
    code_of_group = np.zeros(groups.max() + 1, codes.dtype)
    code_of_group[groups] = codes
    shuffled = np.random.default_rng(seed).permutation(len(code_of_group))
    turns = np.argsort(shuffled[np.argsort(code_of_group[shuffled], kind="stable")])
    folds = turns[groups] % FOLDS
    for code in np.unique(codes):
        if np.ptp(folds[codes == code]) == 0:
            folds[codes == code] = -1
    return folds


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
        fitted = clone(method).fit(data.values[~out], data.codes[~out], quiet)
        predicted[out] = fitted.predict(data.values[out])
        share = out.sum() / tested.sum()
        importance += share * _importance(fitted, data.values[out], data.codes[out], random)
    execution.reach("Cross-validating", len(used), len(used))
    return HeldOut(tested, predicted[tested], groups, unit, len(used), importance)
