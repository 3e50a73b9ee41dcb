"""The classification methods, with scikit-learn's estimator interface."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from landloom.classifiers.gaussians import Gaussians, fit_signatures
from landloom.classifiers.rule import Decision, Rule
from landloom.classifiers.trees import MAX_TREES, Tree, Trees
from landloom.errors import OptionError
from landloom.geodata.windows import Execution

_BATCH_BYTES = 150 << 20


class Method(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of pixels. Values are taken as float32.

    Attributes:
        rule_: What was learnt, in the form that a model file stores.
    """

    rule_: Rule

    @abstractmethod
    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        """Return the rule for (pixels, bands) and labels 0, 1, …."""

    def fit(self, X: ArrayLike, y: ArrayLike, execution: Execution | None = None) -> Self:
        """Learn from (pixels, bands) and a label for each pixel."""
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


class Forest(Method):
    """A random forest of fully grown trees; the label is the majority vote of the trees.

    The trees are those of scikit-learn's `RandomForestClassifier` with the same seed.

    Args:
        trees: How many.
        out_of_bag: Whether to work out `out_of_bag_accuracy_`.
        random_state: The seed.
    """

    def __init__(self, trees: int = 100, out_of_bag: bool = False, random_state: Any = 0) -> None:
        self.trees, self.out_of_bag, self.random_state = trees, out_of_bag, random_state

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        if not 1 <= self.trees <= MAX_TREES:
            raise OptionError(f"A forest has 1 to {MAX_TREES:,} trees, not {self.trees}.")
        classes, random = len(self.classes_), check_random_state(self.random_state)
        # scikit-learn keeps every class's count at every node, so trees are grown in batches and
        # made compact. Drawing from one generator gives the trees of a single run.
        batch = max(1, _BATCH_BYTES // (len(values) * (64 + 8 * classes)))
        workers = execution.workers if len(values) > 3000 else 1  # threads slow small trees down
        grown: list[Tree] = []
        votes = np.zeros((len(values), classes * self.out_of_bag), np.uint16)
        while len(grown) < self.trees:
            execution.reach("Training", len(grown), self.trees)
            count = min(batch - batch % min(batch, workers), self.trees - len(grown))
            forest = RandomForestClassifier(count, random_state=random, n_jobs=workers)
            grown += map(Tree.of, forest.fit(values, labels))
            if self.out_of_bag:
                _add_out_of_bag_votes(forest, values, votes)
        execution.reach("Training", self.trees, self.trees)
        if (judged := votes.any(axis=1)).any():
            self.out_of_bag_accuracy_ = float(np.mean(votes[judged].argmax(1) == labels[judged]))
        return Trees.join(grown, classes, values.shape[1])


def _add_out_of_bag_votes(forest: Any, values: NDArray[Any], votes: NDArray[np.uint16]) -> None:
    for tree, drawn in zip(forest, forest.estimators_samples_, strict=True):
        unseen = np.flatnonzero(np.bincount(drawn, minlength=len(values)) == 0)
        votes[unseen, tree.tree_.value[tree.tree_.apply(values[unseen]), 0].argmax(axis=1)] += 1


class MaxLikelihood(Method):
    """Gaussian maximum likelihood with equal priors; see `fit_signatures` for weak classes.

    Attributes:
        weak_classes_: Those that had too few different pixels for a covariance of their own.
    """

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        signatures = fit_signatures(values, labels)
        self.weak_classes_ = self.classes_[signatures.weak]
        return Gaussians.of(signatures)


METHODS: dict[str, type[Method]] = {"forest": Forest, "max-likelihood": MaxLikelihood}


def make_method(name: str, **settings: Any) -> Method:
    """Return the method of this name, with those of the settings that it has."""
    if name not in METHODS:
        raise OptionError(f"There is no method '{name}'. Choose {' or '.join(METHODS)}.")
    method = METHODS[name]()
    return method.set_params(
        **{key: settings[key] for key in method.get_params() & settings.keys()}
    )
