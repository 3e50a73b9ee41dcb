"""How far a crowd agrees beyond chance."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from landloom.crowd.rates import Figure
from landloom.crowd.ratings import Floats
from landloom.errors import OptionError

_FOLDS = 100


def _jackknife(counts: ArrayLike, sums: Callable[[Floats], Floats], statistic: Any) -> Figure:
    """Estimate from the tasks with two or more ratings, and again without each part of them."""
    counts = np.asarray(counts, float)
    counts = counts[counts.sum(axis=1) > 1.5]
    if (folds := min(_FOLDS, len(counts))) == 0:
        return Figure(np.nan, np.nan, np.nan)
    order = np.random.default_rng(0).permutation(len(counts))
    parts = np.array([sums(counts[order[fold::folds]]) for fold in range(folds)])
    with np.errstate(invalid="ignore", divide="ignore"):
        whole = statistic(parts.sum(axis=0))
        others = np.array([statistic(rest) for rest in parts.sum(axis=0) - parts])
    margin = stdtrit(folds - 1, 0.975) * np.sqrt((folds - 1) * others.var())
    return Figure(
        float(whole), float(np.maximum(whole - margin, -1)), float(np.minimum(whole + margin, 1))
    )


def fleiss_kappa(counts: ArrayLike) -> Figure:
    """Return Fleiss' (1971) kappa of (tasks, classes). Tasks may differ in their ratings."""

    def sums(own: Floats) -> Floats:
        size = own.sum(axis=1, keepdims=True)
        return np.append((own / size).sum(axis=0), (own * (own - 1) / (size * (size - 1))).sum())

    def kappa(totals: Floats) -> Any:
        tasks = totals[:-1].sum()
        chance = ((totals[:-1] / tasks) ** 2).sum()
        return (totals[-1] / tasks - chance) / (1 - chance)

    return _jackknife(counts, sums, kappa)


def krippendorff_alpha(counts: ArrayLike, scale: str = "nominal", values: Any = None) -> Figure:
    """Return Krippendorff's alpha of (tasks, classes).

    Args:
        counts: How many gave each class.
        scale: nominal, ordinal, interval or ratio.
        values: The classes' values on the last two scales; by default 1, 2, …
    """
    if scale not in ("nominal", "ordinal", "interval", "ratio"):
        raise OptionError(f"The scale is nominal, ordinal, interval or ratio, not '{scale}'.")

    def coincidences(own: Floats) -> Floats:
        weighted = own / (own.sum(axis=1, keepdims=True) - 1)
        return weighted.T @ own - np.diag(weighted.sum(axis=0))

    def alpha(pairs: Floats) -> Any:
        totals = pairs.sum(axis=1)
        places = np.arange(1.0, len(totals) + 1) if values is None else np.asarray(values, float)
        if scale == "ordinal":
            places = totals.cumsum() - totals / 2
        gaps = (places[:, None] - places) ** 2
        if scale == "nominal":
            gaps = 1 - np.eye(len(totals))
        if scale == "ratio":
            gaps = np.nan_to_num(gaps / (places[:, None] + places) ** 2)
        return 1 - (totals.sum() - 1) * (pairs * gaps).sum() / (totals @ gaps @ totals)

    return _jackknife(counts, coincidences, alpha)
