"""Spreading labels to all patches: logistic regression on vectors smoothed over neighbours."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from landloom.geodata.windows import Execution, map_windows, plan_rows
from landloom.manifold.clusters import centres, diverse
from landloom.manifold.neighbours import NeighbourCache
from landloom.manifold.space import Floats, Rows, spread_over
from landloom.manifold.threads import one_blas_thread

_NEIGHBOURS = 10
_HOPS = (2, 6)  # each block of features is smoothed that many steps more than the one before
_FROM_NEIGHBOURS = 0.4
_MOST_EXAMPLES = 5_000
_SHORT = 32


class Beliefs(NamedTuple):
    """The classes, in order, and each patch's probability of each."""

    classes: NDArray[Any]
    probabilities: Floats

    @property
    def best(self) -> NDArray[Any]:
        return self.classes[self.probabilities.argmax(axis=1)]


def _with_bumps(space: Floats) -> Floats:
    """Give short vectors radial features, since a few numbers allow too few straight borders."""
    sample = space[spread_over(len(space), 5_000)]
    means = centres(sample, min(96, len(sample)), seed=0)

    def squared(points: Floats) -> Floats:
        lengths = (points**2).sum(axis=1, keepdims=True)
        return (lengths - 2 * points @ means.T + (means**2).sum(axis=1)).clip(0)

    reach = np.median(np.sort(squared(sample), axis=1)[:, len(means) // 20]) + 1e-6
    return np.hstack([space, np.exp(-squared(space) / reach)])


def _examples(labels: NDArray[Any], trusted: NDArray[np.bool_]) -> Rows:
    """Choose the labels to learn from: the trusted first, then evenly from every class."""
    order = np.random.default_rng(0).permutation(len(labels))
    order = order[np.lexsort((~trusted[order], labels[order]))]
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(rank, kind="stable")[:_MOST_EXAMPLES]])


class Spreader:
    """What the guide knows of the patches before any label. It is never changed."""

    def __init__(self, patches: NeighbourCache, execution: Execution) -> None:
        found = patches.nearest(_NEIGHBOURS, execution)
        graph = found.graph(np.ones_like(found.squared))
        graph = graph + graph.T
        # Among a few dozen patches, neighbours of neighbours are everyone.
        space, mixing = patches.space, min(1, len(patches.space) / 300)
        self._average = sparse.diags_array(mixing / graph.sum(axis=1).clip(1)) @ graph
        if mixing < 1:
            self._average += (1 - mixing) * sparse.eye_array(len(space), dtype=np.float32)
        block = _with_bumps(space) if space.shape[1] < _SHORT else space
        self._features = np.empty((len(space), 1 + len(_HOPS), block.shape[1]), np.float32)
        for index, hops in enumerate((0, *_HOPS)):
            for _ in range(hops):
                block = self._averaged(block, execution)
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
            np.divide(block, lengths + 0.1 * lengths.mean() + 1e-12, out=self._features[:, index])

    def _averaged(self, block: Floats, execution: Execution) -> Floats:
        averaged, plan = np.empty_like(block), plan_rows(len(block), 16_384, execution)
        with map_windows(
            lambda rows: self._average[rows] @ block, plan, execution, stage="Smoothing"
        ) as parts:
            for rows, part in parts:
                averaged[rows] = part
        return averaged

    def __len__(self) -> int:
        return len(self._features)

    def _fit(self, rows: Rows, labels: Rows, trusted: NDArray[np.bool_], classes: int) -> Floats:
        from sklearn.linear_model import LogisticRegression

        flat = self._features.reshape(len(self), -1)
        chosen = _examples(labels, trusted)
        present = np.unique(labels[chosen])
        probabilities = np.zeros((len(self), classes), np.float32)
        if len(present) == 1:
            probabilities[:, present] = 1
            return probabilities
        model = LogisticRegression(C=15, max_iter=60, tol=3e-4)
        # It would warn of stopping early, and of rare classes.
        with one_blas_thread(), warnings.catch_warnings(action="ignore"):
            model.fit(flat[rows[chosen]], labels[chosen])
        scores = flat @ model.coef_.T.astype(np.float32) + model.intercept_.astype(np.float32)
        scores = np.hstack([np.zeros_like(scores), scores]) if len(present) == 2 else scores
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities[:, present] = scores / scores.sum(axis=1, keepdims=True)
        return probabilities

    def _smooth(self, probabilities: Floats) -> Floats:
        return probabilities + _FROM_NEIGHBOURS * (self._average @ probabilities - probabilities)

    def spread(
        self, rows: Rows, labels: NDArray[Any], trusted: NDArray[np.bool_] | None = None
    ) -> Beliefs:
        """Learn from labelled rows, which keep their labels.

        Args:
            rows: At least one.
            labels: One for each row.
            trusted: Which labels were given one by one, and count first if there are too many.
        """
        classes, codes = np.unique(labels, return_inverse=True)
        trusted = np.ones(len(rows), bool) if trusted is None else trusted
        probabilities = self._fit(rows, codes, trusted, len(classes))
        probabilities[rows] = known = np.eye(len(classes), dtype=np.float32)[codes]
        probabilities = self._smooth(probabilities)
        probabilities[rows] = known
        return Beliefs(classes, probabilities)

    def doubted(self, rows: Rows, labels: NDArray[Any]) -> tuple[Rows, NDArray[Any]]:
        """Return labelled rows that the others contradict, worst first, and their likely class."""
        classes, codes = np.unique(labels, return_inverse=True)
        order = np.lexsort((np.random.default_rng(0).random(len(rows)), codes))
        held_out = np.zeros((len(rows), len(classes)), np.float32)
        for fold in range(4 if len(rows) > 3 else 0):
            tested, others = order[fold::4], np.delete(order, np.s_[fold::4])
            learned = self._fit(
                rows[others], codes[others], np.ones(len(others), bool), len(classes)
            )
            held_out[tested] = self._smooth(learned)[rows[tested]]
        gaps = held_out.max(axis=1, initial=0) - held_out[np.arange(len(rows)), codes]
        gaps[np.bincount(codes)[codes] < 3] = 0  # a class's only examples always look wrong
        worst = np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps > 0.25)]
        return rows[worst], classes[held_out[worst].argmax(axis=1)] if len(worst) else labels[:0]

    def questions(
        self, beliefs: Beliefs | None, among: Rows, count: int, seed: int, answered: int
    ) -> Rows:
        """Choose varied rows: at first typical ones, and later those that lie between classes."""
        smoothed = self._features[:, 1]
        if beliefs is None or len(beliefs.classes) < 2 or not 0 < count < len(among):
            return diverse(smoothed, among, count, seed)
        ranked = np.sort(beliefs.probabilities[among], axis=1)
        margins = ranked[:, -1] - ranked[:, -2]
        # While answers are few, whole classes may be unseen, so the net is cast wide.
        pool = max(3 * count, int(len(among) * min(1, (12 / max(answered, 1)) ** 2)))
        pool = min(max(pool, 10 * count if answered < 300 else 0), len(among))
        closest = np.argpartition(margins, pool - 1)[:pool]
        return diverse(smoothed, among[closest], count, seed, 1.001 - margins[closest])
