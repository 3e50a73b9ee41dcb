"""Methods that are made of others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from landloom.classifiers.methods.base import Method, spread_of
from landloom.classifiers.projection import Projected, project
from landloom.classifiers.rule import Decision, Rule
from landloom.errors import OptionError, check_range
from landloom.geodata.windows import Execution


class OnComponents(Method):
    """A method on the first principal components of the standardised training pixels.

    Attributes:
        explained_: The share of the variance that they hold.
    """

    def __init__(self, method: Method, components: int = 3) -> None:
        self.method, self.components = method, components

    @property
    def least_pixels(self) -> int:
        return self.method.least_pixels

    @property
    def tests_itself(self) -> bool:
        return self.method.tests_itself

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {f"method__{k}": own for k, own in self.method.candidates(self.components).items()}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        held = f"The components hold {self.explained_:.1%} of the training pixels' variance."
        return [held, *self.method_.remarks(title, [f"PC{n + 1}" for n in range(self.components)])]

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        check_range("The number of components", self.components, 1, values.shape[1])
        centre, spread = values.mean(axis=0, dtype=float), spread_of(values)
        standard = (values - centre) / spread
        variances, axes = np.linalg.eigh(standard.T @ standard)
        self.explained_ = float(variances[-self.components :].sum() / (variances.sum() or 1))
        basis = np.array(axes.T[::-1][: self.components] / spread, np.float32, order="C")
        projected = project(np.array(values.T, order="C"), centre := centre.astype("f4"), basis)
        self.method_ = clone(self.method).fit(
            projected.T, self.classes_[labels], execution, self.groups_
        )
        self.out_of_bag_accuracy_ = getattr(self.method_, "out_of_bag_accuracy_", None)
        return Projected(centre, basis, self.method_.rule_)


@dataclass(frozen=True, eq=False)
class _Asking:
    """The rule that asks a fitted estimator. It cannot be stored."""

    estimator: Any
    shape: tuple[int, int]

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        winners, values = np.zeros(len(valid), np.uint16), pixels.T[valid].astype(np.float32)
        shares = np.zeros((self.shape[0], len(valid)), np.float32) if probabilities else None
        if len(values):
            winners[valid] = np.searchsorted(
                self.estimator.classes_, self.estimator.predict(values)
            )
        if shares is not None and len(values):
            if not hasattr(self.estimator, "predict_proba"):
                raise OptionError(f"{type(self.estimator).__name__} gives no probabilities.")
            shares[:, valid] = self.estimator.predict_proba(values).T
        return Decision(winners, shares)


class Foreign(Method):
    """Any scikit-learn classifier. It is given the bands as they are, and the classes' codes."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        fitted = clone(self.estimator).fit(values, self.classes_[labels])
        return _Asking(fitted, (len(self.classes_), values.shape[1]))
