"""A classification tree (Breiman et al. 1984), held back by a least leaf or by pruning."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from landloom.classifiers.folds import deal_folds
from landloom.classifiers.leaves import Leaves
from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.classifiers.trees import Tree, Trees
from landloom.errors import check_range, counted
from landloom.geodata.windows import Execution

USUAL_LEAF, FOLDS, _ALPHAS = 20, 10, 60


def pruned_errors(
    fitted: Any, values: NDArray[Any], labels: NDArray[np.intp], alphas: NDArray[Any]
) -> NDArray[np.float64]:
    """Return how many of some pixels a tree gets wrong, once pruned with each alpha.

    One pass from the leaves up serves every alpha, where scikit-learn would grow the tree for each.
    """
    tree, says = fitted.tree_, fitted.classes_[fitted.tree_.value[:, 0].argmax(axis=1)]
    pixels, nodes = fitted.decision_path(values).nonzero()
    wrong = np.bincount(nodes, says[nodes] != labels[pixels], tree.node_count)
    costs = (tree.impurity * tree.n_node_samples / tree.n_node_samples[0])[:, None] + alphas
    errors = np.repeat(wrong[:, None], len(alphas), axis=1)
    lefts, rights = tree.children_left, tree.children_right
    for node in np.flatnonzero(lefts >= 0)[::-1]:
        left, right = lefts[node], rights[node]
        kept = (split := costs[left] + costs[right]) < costs[node]
        costs[node, kept], errors[node, kept] = split[kept], (errors[left] + errors[right])[kept]
    return errors[0]


class Cart(Method):
    """One decision tree.

    Args:
        min_leaf: The fewest pixels in a leaf. By default 1 with pruning; otherwise 20, or half the
            smallest class if that is fewer, so that every class can have a leaf.
        prune: Cut it back by cost and complexity, as far as tenfold cross-validation finds best.
        random_state: The seed.

    Attributes:
        min_leaf_: As it was used.
        alpha_: The cost of a leaf that was chosen.
    """

    def __init__(
        self, min_leaf: int | None = None, prune: bool = False, random_state: Any = 0
    ) -> None:
        self.min_leaf, self.prune, self.random_state = min_leaf, prune, random_state

    @property
    def tests_itself(self) -> bool:
        return self.prune

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {} if self.prune else {"min_leaf": [1, 2, 5, 10, 20, 50, 100]}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        how = (
            f"pruned with α = {self.alpha_:.2g}"
            if self.prune
            else f"of at least {counted(self.min_leaf_, 'pixel')}"
        )
        return [f"The tree has {self.leaves_:,} leaves, {how}."]

    def _grow(self, values: NDArray[Any], labels: NDArray[np.intp], alpha: float = 0) -> Any:
        settings = {"min_samples_leaf": self.min_leaf_, "random_state": self.random_state}
        return DecisionTreeClassifier(ccp_alpha=alpha, **settings).fit(values, labels)

    def _best_alpha(self, values: NDArray[Any], labels: NDArray[np.intp], run: Execution) -> float:
        """Of those that err least, take the one that prunes most."""
        alphas = np.append(np.geomspace(0.3, 0.1 / len(labels), _ALPHAS), 0)
        groups = np.arange(len(labels)) if self.groups_ is None else self.groups_
        folds, errors = deal_folds(labels, groups, 0, FOLDS), np.zeros(len(alphas))
        for fold in (used := np.unique(folds[folds >= 0])):
            run.reach("Pruning", int(fold), FOLDS)
            out = folds == fold
            grown = self._grow(values[~out], labels[~out])
            errors += pruned_errors(grown, values[out], labels[out], alphas)
        return float(alphas[errors.argmin()]) if len(used) else 0

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        usual = 1 if self.prune else int(np.clip(np.bincount(labels).min() // 2, 1, USUAL_LEAF))
        self.min_leaf_ = usual if self.min_leaf is None else self.min_leaf
        check_range("The least leaf, in pixels,", self.min_leaf_, 1, max(len(labels) // 2, 1))
        self.alpha_ = self._best_alpha(values, labels, execution) if self.prune else 0
        fitted = self._grow(values, labels, self.alpha_)
        tree, self.leaves_ = fitted.tree_, int(fitted.get_n_leaves())
        sides = np.column_stack([tree.children_left, tree.children_right])[tree.children_left >= 0]
        counts = (tree.value[:, 0] * tree.n_node_samples[:, None])[
            sides if len(sides) else [[0, 0]]
        ]
        joined = Trees.join([Tree.of(fitted)], len(self.classes_), values.shape[1])
        return Leaves(joined, counts.round().astype(np.float32))
