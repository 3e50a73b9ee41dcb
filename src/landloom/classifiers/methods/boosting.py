"""Gradient-boosted trees (Friedman 2001), grown on histograms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from landloom.classifiers.boosted import Boosted
from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.classifiers.trees import MAX_TREES, Tree, Trees
from landloom.errors import OptionError, check_range
from landloom.geodata.windows import Execution

USUAL_ROUNDS, _USUAL_LEAF = 100, 20


def _convert(nodes: NDArray[Any], leaves: int) -> tuple[Tree, NDArray[np.float32]]:
    """Return one of scikit-learn's trees with its leaves numbered, and their values."""
    is_leaf = nodes["is_leaf"] > 0
    splits, values = nodes[~is_leaf], np.zeros(leaves, np.float32)
    values[: is_leaf.sum()] = nodes["value"][is_leaf]
    if is_leaf[0]:
        return Tree(np.zeros(1, "i4"), np.zeros(1, "f4"), np.full((1, 2), ~0, "i4")), values
    target = np.where(is_leaf, -np.cumsum(is_leaf, dtype=int), np.cumsum(~is_leaf) - 1).astype(
        np.int32
    )
    near = splits["num_threshold"].astype(np.float32)
    below = np.where(near > splits["num_threshold"], np.nextafter(near, np.float32(-np.inf)), near)
    children = target[np.column_stack([splits["left"], splits["right"]])]
    return Tree(splits["feature_idx"].astype(np.int32), below, children), values


class Boosting(Method):
    """Small trees, each of which corrects those before it.

    Args:
        rounds: Each grows a tree for every class. By default 100, or fewer past 100 classes.
        learning_rate: The share of each correction that is kept.
        leaves: The most in a tree.
        min_leaf: The fewest pixels in a leaf: by default 20, or half the smallest class.
        random_state: The seed, which matters only past 200,000 pixels.

    Attributes:
        booster_: scikit-learn's.
    """

    def __init__(
        self,
        rounds: int | None = None,
        learning_rate: float = 0.1,
        leaves: int = 31,
        min_leaf: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.rounds, self.learning_rate, self.leaves = rounds, learning_rate, leaves
        self.min_leaf, self.random_state = min_leaf, random_state

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"leaves": [4, 12, 31], "learning_rate": [0.05, 0.1]}

    def _booster(self, labels: NDArray[np.intp]) -> Any:
        classes = len(self.classes_)
        most = MAX_TREES // (classes if classes > 2 else 1)
        rounds = min(USUAL_ROUNDS, most) if self.rounds is None else self.rounds
        if not 1 <= rounds <= most:
            raise OptionError(f"Give 1 to {most:,} rounds for {classes} classes, not {rounds:,}.")
        usual = int(np.clip(np.bincount(labels).min() // 2, 1, _USUAL_LEAF))
        min_leaf = usual if self.min_leaf is None else self.min_leaf
        check_range("The learning rate", self.learning_rate, 0.001, 1)
        check_range("The number of leaves", self.leaves, 2, 256)
        check_range("The least leaf, in pixels,", min_leaf, 1, max(len(labels) // 2, 1))
        return HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_iter=rounds,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=min_leaf,
            l2_regularization=1,  # without it, a rare class's leaves grow without bound
            early_stopping=False,
            random_state=self.random_state,
        )

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        classes, booster = len(self.classes_), self._booster(labels)
        execution.reach("Training", 0, 1)
        with threadpool_limits(1, "openmp"):  # its threads spin, and crawl on a busy machine
            self.booster_ = booster.fit(values, labels)
        execution.reach("Training", 1, 1)
        # scikit-learn has no public view of these trees. Of two classes, only the second has any.
        grown = [tree.nodes for each in booster._predictors for tree in each]
        leaves = max(len(nodes) // 2 + 1 for nodes in grown)
        trees, amounts = zip(*(_convert(nodes, leaves) for nodes in grown), strict=True)
        scored = np.arange(classes == 2, classes, dtype=np.int32)
        offsets = np.zeros(classes, np.float32)
        offsets[scored] = booster._baseline_prediction.ravel()
        joined = Trees.join(trees, leaves, values.shape[1])
        return Boosted(joined, np.array(amounts), np.resize(scored, len(trees)), offsets)
