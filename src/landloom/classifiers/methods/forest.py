"""The random forest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state

from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.classifiers.trees import MAX_TREES, Tree, Trees
from landloom.errors import OptionError, check_range
from landloom.geodata.windows import Execution

_BATCH_BYTES = 150 << 20


class Forest(Method):
    """A random forest of fully grown trees; the label is the majority vote of the trees.

    The trees are those of scikit-learn's `RandomForestClassifier` with the same seed.

    Args:
        trees: How many.
        split_bands: How many a split chooses among; by default the square root of all.
        out_of_bag: Whether to work out `out_of_bag_accuracy_`.
        random_state: The seed.
    """

    def __init__(
        self,
        trees: int = 100,
        split_bands: int | None = None,
        out_of_bag: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.trees, self.split_bands = trees, split_bands
        self.out_of_bag, self.random_state = out_of_bag, random_state

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"split_bands": sorted({1, round(bands**0.5), max(1, bands // 2), bands})}

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        if not 1 <= self.trees <= MAX_TREES:
            raise OptionError(f"A forest has 1 to {MAX_TREES:,} trees, not {self.trees}.")
        if self.split_bands is not None:
            check_range("The bands at a split", self.split_bands, 1, values.shape[1])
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
            forest = RandomForestClassifier(
                count, max_features=self.split_bands or "sqrt", random_state=random, n_jobs=workers
            )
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
