"""Maximum likelihood."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from landloom.classifiers.gaussians import Gaussians, fit_signatures
from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.errors import OptionError, check_range, listing
from landloom.geodata.windows import Execution
from landloom.legend import Legend


def priors_by_code(priors: str | Mapping[Any, float], legend: Legend) -> str | dict[int, float]:
    """Return weights that are given by the classes' names, or as 'forest=7,water=3', by code."""
    if isinstance(priors, str):
        try:
            priors = {k: float(v) for k, v in (own.rsplit("=", 1) for own in priors.split(","))}
        except ValueError:
            return str(priors)  # a word, or else refused in fitting
    return {legend.code_of(label): weight for label, weight in priors.items()}


class MaxLikelihood(Method):
    """Gaussian maximum likelihood; see `fit_signatures` for weak classes.

    Args:
        priors: 'equal'; 'training', for the classes' shares of the pixels; or a weight for each.
        reject: A map leaves a pixel unclassified if less than this share of its class's
            distribution lies further from the mean.

    Attributes:
        weak_classes_: Those that had too few different pixels for a covariance of their own.
    """

    def __init__(
        self, priors: str | Mapping[Any, float] = "equal", reject: float | None = None
    ) -> None:
        self.priors, self.reject = priors, reject

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"priors": ["equal", "training"]}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        weak = (
            f"Too few different pixels of {listing(map(title, self.weak_classes_))} for a "
            "covariance of their own, so part of it is borrowed from the other classes."
        )
        rejects = "Rejection shows in the map alone; cross-validation judges the likeliest class."
        return [weak] * bool(len(self.weak_classes_)) + [rejects] * bool(self.reject)

    def _weights(self, labels: NDArray[np.intp]) -> NDArray[Any]:
        if self.priors in ("equal", "training"):
            return np.bincount(labels) ** (self.priors == "training")
        given = self.priors if isinstance(self.priors, Mapping) else {}
        weights = np.array([given.get(label, 0) for label in self.classes_.tolist()], float)
        if not (np.isfinite(weights) & (weights > 0)).all():
            raise OptionError(
                "Priors are equal, training, or a weight above 0 for every class, such as "
                "forest=0.7,water=0.3."
            )
        return weights

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        check_range("The share to reject", self.reject or 0, 0, 0.5)
        signatures, weights = fit_signatures(values, labels), self._weights(labels)
        self.weak_classes_, rule = self.classes_[signatures.weak], Gaussians.of(signatures)
        limit = [chdtri(max(rule.whiteners.shape[1], 1), self.reject)] if self.reject else []
        offsets = rule.offsets - 2 * np.log(weights / weights.max())
        return replace(rule, offsets=offsets, limit=np.array(limit, float))
