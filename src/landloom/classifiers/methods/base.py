"""What every classification method has: scikit-learn's estimator interface, and a rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from landloom.classifiers.rule import Decision, Rule
from landloom.geodata.windows import Execution


def spread_of(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return each band's standard deviation. A constant one's is infinite, so it has no say."""
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, dtype=float), np.inf)


class Method(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of pixels. Values are taken as float32.

    Attributes:
        rule_: What was learnt, in the form that a model file stores.
    """

    rule_: Rule

    @property
    def least_pixels(self) -> int:
        """The fewest that a class can be learnt from."""
        return 1

    @property
    def tests_itself(self) -> bool:
        """Whether fitting holds pixels out, and so wants `groups`."""
        return False

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        """Return the values of each setting that are worth trying, when it is tuned."""
        return {}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        """Return what was assumed or repaired in fitting. `title` names a class."""
        return []

    @abstractmethod
    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        """Return the rule for (pixels, bands) and labels 0, 1, …."""

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        execution: Execution | None = None,
        groups: NDArray[Any] | None = None,
    ) -> Self:
        """Learn from (pixels, bands) and a label for each pixel.

        Pixels that share one of the `groups`, such as a polygon, are never used to test each other.
        """
        self.groups_ = groups
        values, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.rule_ = self._learn(values, labels, execution or Execution())
        return self

    def _decide(self, X: ArrayLike, *, probabilities: bool) -> Decision:
        check_is_fitted(self)
        pixels = np.array(validate_data(self, X, dtype=np.float32, reset=False).T, order="C")
        valid = np.ones(pixels.shape[1], bool)
        return self.rule_.decide(pixels, valid, probabilities=probabilities)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._decide(X, probabilities=False).winners
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float32]:
        return np.transpose(self._decide(X, probabilities=True).probabilities)  # type: ignore[arg-type]
