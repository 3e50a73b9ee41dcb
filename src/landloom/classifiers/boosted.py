"""The rule of boosted trees. They are walked as a forest's are, and their leaves are summed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers import lanes, masks
from landloom.classifiers.lanes import LANES, every, get, inlined, lane_rows, put
from landloom.classifiers.masks import BLOCK, WORDS, anybody, load, nobody, store, without_bit
from landloom.classifiers.rule import Decision, softmax
from landloom.classifiers.similarity import scatter, similar_together
from landloom.classifiers.trees import Trees
from landloom.classifiers.voting import GROUP, LEVEL, tabulate, walk
from landloom.compiling import kernel

_CELL = 1024
_U = np.uint64


@inlined
def _collect(reached: Any, values: Any, owners: Any, found: Any, totals: Any) -> None:
    """Add the leaves that a group's trees reached to their classes' totals, and clear them."""
    count = _U(0)
    for tree in range(len(values)):
        for leaf in range(values.shape[1]):
            found[count, 0], found[count, 1] = tree, leaf
            count += _U(anybody(load(reached, leaf * GROUP + tree)))
    for i in range(count):
        tree, leaf = found[_U(i), 0], found[_U(i), 1]
        ballot, first, value = _U(leaf * GROUP + tree), owners[tree] * WORDS, values[tree, leaf]
        for word in range(WORDS):
            added = lanes.add_at(get(totals, first + word), reached[ballot, word], value)
            put(totals, first + word, added)
        store(reached, ballot, nobody())


@kernel
def _sum(program: Any, model: Any, scratch: Any, ranks: Any, winners: Any, scores: Any) -> None:
    table, branches, lists, reached, found, totals, spare = scratch
    (digits, splits, roots, group, _, _), (values, owners, offsets) = program, model
    for start in range(0, len(winners), BLOCK):
        for row in range(len(digits)):
            block = (row * ranks.shape[1] + start) // BLOCK
            tabulate(table, digits[row, 0], ranks, block, np.int64(0), digits[row, 1])
            tabulate(table, digits[row, 2] + 1, ranks, block, digits[row, 1], digits[row, 3])
        for row in range(len(totals)):
            put(totals, row, every(offsets[row // WORDS]))
        everybody = without_bit(ranks, 0, 0)
        for first in range(0, len(roots), group):
            last = min(first + group, len(roots))
            for tree in range(last - first):
                store(branches, tree, everybody)
                lists[0, tree], lists[2, tree] = roots[first + tree], tree
            walk(splits, table, branches, lists, last - first, reached)
            _collect(reached, values[first:last], owners[first:last], found, totals)
        for word in range(WORDS):
            place = start + word * LANES
            lanes.hand_over(lanes.choose(totals, word, WORDS, len(offsets)), spare, winners, place)
            for label in range(len(scores)):
                lanes.hand_over(get(totals, label * WORDS + word), spare, scores[label], place)


@dataclass(frozen=True, eq=False)
class Boosted:
    """A class's log-probability is its offset plus a leaf of each of its trees.

    Attributes:
        trees: Where a forest's leaf has a class, these have the leaf's number in its tree.
        values: (trees, leaves).
        owners: The class that each tree adds to.
        offsets: (classes,).
    """

    trees: Trees
    values: NDArray[np.float32]
    owners: NDArray[np.int32]
    offsets: NDArray[np.float32]

    def __post_init__(self) -> None:
        if not (
            isinstance(self.trees, Trees)
            and lanes.are_floats(
                (self.values, (len(self.trees.roots), self.trees.shape[0])),
                (self.offsets, (len(self.offsets),)),
            )
            and self.owners.dtype == np.int32
            and self.owners.shape == self.trees.roots.shape
            and 0 <= self.owners.min() <= self.owners.max() < len(self.offsets)
        ):
            raise ValueError("the arrays do not describe boosted trees")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets), self.trees.shape[1]

    def _scratch(self, table_rows: int) -> tuple[NDArray[Any], ...]:
        ballots = self.values.shape[1] * GROUP
        return (
            masks.rows(table_rows),
            masks.rows(2 * LEVEL),
            np.empty((4, 2 * LEVEL + 80), np.uint32),
            masks.rows(ballots),
            np.empty((ballots, 2), np.uint32),
            lane_rows(len(self.offsets) * WORDS),
            lane_rows(1),
        )

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        program, rankers, weights = self.trees.compiled
        size, count = len(valid), int(np.count_nonzero(valid))
        ranks = np.empty((1 + len(rankers), (size // BLOCK + 1 | 1) * BLOCK), np.uint16)
        for row, (band, ranker) in zip(ranks[1:], rankers, strict=True):
            ranker.rank(pixels[band], row)
        places = similar_together(ranks[1:], weights, valid, _CELL)
        for source, target in zip(ranks[1:], ranks, strict=False):
            scatter(source, places, target)
        found = np.zeros(size, np.uint16)
        scores = np.empty((len(self.offsets) * probabilities, size), np.float32)
        model, scratch = (self.values, self.owners, self.offsets), self._scratch(program.table_rows)
        _sum(tuple(program), model, scratch, ranks[:-1], found[:count], scores)
        for score in scores:
            score[:] = score[places]
        return Decision(found[places], softmax(scores, valid) if probabilities else None)
