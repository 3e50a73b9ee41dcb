"""Shares with 95% intervals, and tests of differences."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, fdtrc, stdtr, stdtrit

from landloom.crowd.ratings import Floats, Integers


class Figure(NamedTuple):
    """An estimate and its 95% interval, which are NaN where the data give none."""

    estimate: float
    low: float
    high: float


def wilson(share: Any, count: Any, z: float = 1.959964) -> tuple[Any, Any]:
    """Return Wilson's (1927) interval for shares of some counts."""
    with np.errstate(invalid="ignore", divide="ignore"):
        pull = np.divide(z**2, count)
        margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def rate(hits: float, count: float) -> Figure:
    """Return a share of independent trials."""
    share = hits / count if count else np.nan
    return Figure(float(share), *map(float, wilson(share, count)))


def sign_test(up: int, down: int) -> float:
    """Return the two-sided binomial p that moves either way are as likely."""
    return float(min(1, 2 * bdtr(min(up, down), up + down, 0.5)))


def _crossed_error(values: Floats, people: Integers, tasks: Integers) -> tuple[float, int]:
    """Return a mean's standard error and degrees of freedom, with people and tasks both sampled.

    The variance is clustered two ways (Cameron, Gelbach and Miller 2011), and never under either.
    """
    residuals, variances, freedom = values - values.mean(), [], len(values) - 1
    for groups in (people, tasks):
        if (count := int(np.count_nonzero(np.bincount(groups)))) > 1:
            variances.append((np.bincount(groups, residuals) ** 2).sum() * count / (count - 1))
            freedom = min(freedom, count - 1)
    plain = residuals @ residuals
    both = sum(variances) - plain * (len(variances) == 2)
    return float(np.sqrt(max(both, plain, *variances)) / len(values)), freedom


def crossed_rate(right: Any, people: Integers, tasks: Integers) -> Figure:
    """Return the share right among ratings that share people and tasks."""
    if len(right) < 2:
        return rate(np.sum(right), len(right))
    share = float(np.mean(right))
    error, freedom = _crossed_error(np.asarray(right, float), people, tasks)
    worth = share * (1 - share) / error**2 if error else np.count_nonzero(np.bincount(tasks))
    # With a handful of people, their own number must not make the interval cover everything.
    low, high = wilson(share, worth, stdtrit(max(freedom, 3), 0.975))
    return Figure(share, float(low), float(high))


def crossed_gain(changes: Floats, people: Integers, tasks: Integers) -> tuple[Figure, float]:
    """Return the mean of paired changes from −1 to 1, and the two-sided p of none."""
    if len(changes) < 2 or not changes.std():
        return Figure(float(changes.mean()) if len(changes) else np.nan, np.nan, np.nan), np.nan
    mean, (error, freedom) = float(changes.mean()), _crossed_error(changes, people, tasks)
    margin = float(stdtrit(freedom, 0.975) * error)
    p = float(2 * stdtr(freedom, -abs(mean) / error))
    return Figure(mean, max(mean - margin, -1), min(mean + margin, 1)), p


def welch_test(values: pd.Series, groups: pd.Series) -> float:
    """Return the p of Welch's (1951) test that groups of people have equal means."""
    stats = values.groupby(groups, observed=True).agg(["mean", "var", "count"]).query("var > 0")
    if (size := len(stats)) < 2:
        return np.nan
    weights = stats["count"] / stats["var"]
    between = weights @ (stats["mean"] - np.average(stats["mean"], weights=weights)) ** 2
    slack = ((1 - weights / weights.sum()) ** 2 / (stats["count"] - 1)).sum() / (size**2 - 1)
    return float(
        fdtrc(size - 1, 1 / (3 * slack), between / (size - 1) / (1 + 2 * (size - 2) * slack))
    )
