"""Maximum likelihood."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.gaussians import Gaussians, fit_signatures
from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.errors import listing
from landloom.geodata.windows import Execution


class MaxLikelihood(Method):
    """Gaussian maximum likelihood with equal priors; see `fit_signatures` for weak classes.

    Attributes:
        weak_classes_: Those that had too few different pixels for a covariance of their own.
    """

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        return [
            f"Too few different pixels of {listing(map(title, self.weak_classes_))} for a "
            "covariance of their own, so part of it is borrowed from the other classes."
        ] * bool(len(self.weak_classes_))

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        signatures = fit_signatures(values, labels)
        self.weak_classes_ = self.classes_[signatures.weak]
        return Gaussians.of(signatures)
