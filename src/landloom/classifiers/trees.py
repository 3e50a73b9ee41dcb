"""Decision trees as plain arrays, and their majority vote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.masks import BLOCK
from landloom.classifiers.ranks import MOST_THRESHOLDS, Ranker, look_up
from landloom.classifiers.rule import Decision
from landloom.classifiers.similarity import scatter, similar_together
from landloom.classifiers.voting import GROUP, LEAF, Program, vote

MAX_TREES = 10_000
_CELL = 3000
_WORTH_SORTING = 40  # splits a tree; a block visits most of a smaller one, sorted or not


class Tree(NamedTuple):
    """One tree's splits, the root first; see `Trees`."""

    band: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]

    @classmethod
    def of(cls, fitted: Any) -> Self:
        """Convert a fitted scikit-learn tree, without changing any of its decisions."""
        tree = fitted.tree_
        is_split = tree.children_left >= 0
        target = np.where(is_split, np.cumsum(is_split) - 1, ~tree.value[:, 0].argmax(axis=1))
        if not is_split[0]:  # a lone leaf becomes a split that does not matter
            return cls(np.zeros(1, "i4"), np.zeros(1, "f4"), np.full((1, 2), target[0], "i4"))
        # scikit-learn compares float32 values with float64 thresholds: round those down.
        exact = tree.threshold[is_split]
        near = exact.astype(np.float32)
        threshold = np.where(near > exact, np.nextafter(near, np.float32(-np.inf)), near)
        children = target[np.stack([tree.children_left, tree.children_right], axis=1)[is_split]]
        return cls(tree.feature[is_split].astype(np.int32), threshold, children.astype(np.int32))


class _Row(NamedTuple):
    """A band, or a part of its thresholds if it has very many, as one row of ranks."""

    band: int
    ranker: Ranker
    splits: NDArray[np.intp]
    ranks: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Trees:
    """The rule that gives a pixel the class that most trees vote for, the first on a tie.

    Attributes:
        band: For each split of every tree, the band that it tests.
        threshold: For each split; a value at or below it goes to the first child.
        children: (splits, 2). A child is a later split, or `~class` for a leaf.
        roots: Each tree's first split, ascending.
        size: The numbers of classes and of bands.
    """

    band: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]
    roots: NDArray[np.int32]
    size: NDArray[np.int32]

    def __post_init__(self) -> None:
        # The kernel checks no bounds, so nothing that breaks these may reach it.
        count, (classes, bands) = len(self.band), self.shape
        is_split = self.children >= 0
        if not (
            {a.dtype for a in (self.band, self.children, self.roots)} == {np.dtype(np.int32)}
            and self.threshold.dtype == np.float32
            and self.band.shape == self.threshold.shape == (count,)
            and self.children.shape == (count, 2)
            and self.roots.ndim == 1
            and 0 < len(self.roots) <= MAX_TREES
            and np.isfinite(self.threshold).all()
            and 0 <= self.band.min() <= self.band.max() < bands
            and self.children.min() >= -classes
            and (np.diff(self.roots) > 0).all()
            and np.array_equal(
                np.sort(np.append(self.children[is_split], self.roots)), np.arange(count)
            )
            and (~is_split | (self.children > np.arange(count)[:, None])).all()
            and (~is_split | (self._tree_of[self.children.clip(0)] == self._tree_of[:, None])).all()
        ):
            raise ValueError("the arrays do not describe trees")

    @classmethod
    def join(cls, trees: Sequence[Tree], classes: int, bands: int) -> Self:
        roots = np.cumsum([0, *(len(tree.band) for tree in trees[:-1])], dtype=np.int32)
        moved = [
            t.children + root * (t.children >= 0) for t, root in zip(trees, roots, strict=True)
        ]
        band = np.concatenate([tree.band for tree in trees])
        threshold = np.concatenate([tree.threshold for tree in trees])
        return cls(band, threshold, np.concatenate(moved), roots, np.array([classes, bands], "i4"))

    @property
    def shape(self) -> tuple[int, int]:
        classes, bands = map(int, self.size)
        return classes, bands

    @cached_property
    def _tree_of(self) -> NDArray[np.int32]:
        sizes = np.diff(self.roots, append=len(self.band))
        return np.repeat(np.arange(len(self.roots), dtype=np.int32), sizes)

    def _rows(self) -> list[_Row]:
        rows = []
        for band in np.unique(self.band).tolist():
            splits = np.flatnonzero(self.band == band)
            thresholds, ranks = np.unique(self.threshold[splits], return_inverse=True)
            for start in range(0, len(thresholds), MOST_THRESHOLDS):
                here = (ranks >= start) & (ranks < start + MOST_THRESHOLDS)
                ranker = Ranker(thresholds[start : start + MOST_THRESHOLDS])
                rows.append(_Row(band, ranker, splits[here], ranks[here] - start))
        return sorted(rows, key=lambda row: -len(row.splits))

    @cached_property
    def compiled(self) -> tuple[Program, list[tuple[int, Ranker]], NDArray[np.float64]]:
        # Equal groups, one of which ends just past half the trees, when pixels can first drop out.
        majority = len(self.roots) // 2 + 1
        group = math.ceil(majority / math.ceil(majority / GROUP))
        splits = np.empty((len(self.band), 4), np.uint32)
        ballots = (~self.children * GROUP + self._tree_of[:, None] % group).astype(np.uint32)
        splits[:, 2:] = np.where(self.children < 0, ballots | LEAF, self.children.view(np.uint32))
        rows, digits, start = self._rows(), [], 0
        for row in rows:
            bits = len(row.ranker.thresholds).bit_length()
            low, high = bits // 2, bits - bits // 2
            digits.append((start, low, start + 2**low, high))
            splits[row.splits, 0] = start + 2**low + (row.ranks >> low)
            splits[row.splits, 1] = start + row.ranks % 2**low
            start += 2**low + 1 + 2**high
        roots, classes = self.roots.astype(np.uint32), self.shape[0]
        program = Program(np.array(digits, np.int64), splits, roots, group, start, classes)
        weights = np.array([len(row.splits) / len(row.ranker.thresholds) for row in rows])
        return program, [(row.band, row.ranker) for row in rows], weights

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        program, rankers, weights = self.compiled
        size, count = len(valid), int(np.count_nonzero(valid))
        # An odd number of blocks keeps the rows out of each other's cache sets.
        ranks = np.empty((1 + len(rankers), (size // BLOCK + 1 | 1) * BLOCK), np.uint16)
        for row, (band, ranker) in zip(ranks[1:], rankers, strict=True):
            ranker.rank(pixels[band], row)
        large = len(self.band) > _WORTH_SORTING * len(self.roots)
        if not large and count > 0.8 * size:
            winners, votes = vote(program, ranks[1:], size, every_vote=probabilities)
            winners, votes = winners[:size], votes[:, :size]
        else:
            places = similar_together(ranks[1:], weights, valid, _CELL if large else size + 1)
            for source, target in zip(ranks[1:], ranks, strict=False):
                scatter(source, places, target)
            found, totals = vote(program, ranks[:-1], count, every_vote=probabilities)
            winners, votes = np.empty(size, np.uint16), np.empty((len(totals), size), np.uint16)
            for source, target in zip([found, *totals], [winners, *votes], strict=True):
                look_up(places, source, target)
        shares = np.divide(votes, len(self.roots), dtype=np.float32)
        return Decision(winners, shares if probabilities else None)
