"""Intervals for held-out accuracy, whose pixels come in groups and so are not independent."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

from landloom.classifiers.label_pixels import Integers

_TAIL = 0.025


class Figure(NamedTuple):
    """An estimate, with its standard error and 95% interval."""

    estimate: float
    se: float
    low: float
    high: float


def _jackknife(scores: NDArray[Any], groups: Integers) -> tuple[float, float, float, int]:
    """Leave out each group in turn. Return the mean, its error, Student's t and the groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, scores), np.bincount(groups)
    without = (sums.sum() - sums) / (sizes.sum() - sizes)
    # A few large groups carry the estimate as if they were all that there is.
    freedom = max(sizes.sum() ** 2 / np.square(sizes, dtype=float).sum() - 1, 2)
    error = np.sqrt((len(sizes) - 1) * without.var())
    return float(scores.mean()), float(error), float(stdtrit(freedom, 1 - _TAIL)), len(sizes)


def accuracy_figure(right: NDArray[np.bool_], groups: Integers) -> Figure:
    """Return the share of pixels that are right. There must be two groups or more.

    The interval is Clopper and Pearson's, for as many independent pixels as would give that error.
    """
    share, error, t, count = _jackknife(right, groups)
    z = float(ndtri(1 - _TAIL))
    worth = min(share * (1 - share) / max(error * t / z, 1e-12) ** 2, len(right)) or len(right)
    hits, misses = share * worth, (1 - share) * worth
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1
    # However alike the groups that were seen, so few may all have missed a kind that differs.
    seen = _TAIL ** (1 / count)
    low, high = min(low, share * seen), max(high, 1 - (1 - share) * seen)
    return Figure(share, error, float(low), float(high))


def difference_figure(
    right: NDArray[np.bool_], rival: NDArray[np.bool_], groups: Integers
) -> Figure:
    """Return how much more accurate one method is than a rival, on the same pixels."""
    mean, error, t, _ = _jackknife(right.astype(float) - rival, groups)
    return Figure(mean, error, max(mean - t * error, -1), min(mean + t * error, 1))
