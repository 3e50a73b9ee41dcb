"""Density slicing: one band, cut into an interval for each class."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.methods.base import Method
from landloom.classifiers.rule import Rule
from landloom.classifiers.trees import Tree, Trees
from landloom.errors import OptionError, check_range, counted
from landloom.geodata.windows import Execution

_MOST_LEVELS = 4_096


def best_breaks(values: NDArray[Any], ranks: NDArray[np.intp]) -> tuple[NDArray[Any], float]:
    """Return the breaks that get the most of classes 0, 1, … right, each class counting alike.

    Also return that mean share. A value at a break belongs below it; a slice may be empty.
    """
    distinct = np.unique(values)
    tops = distinct[np.unique(np.linspace(len(distinct) - 1, 0, _MOST_LEVELS).astype(int))]
    level, sizes = np.searchsorted(tops, values), np.bincount(ranks)
    # What each class gains from the levels below each of the possible cuts.
    below = [
        np.append(0, np.bincount(level[ranks == rank], minlength=len(tops)).cumsum() / size)
        for rank, size in enumerate(sizes)
    ]
    best, leads = below[0], []
    for own in below[1:]:
        leads.append(best - own)
        best = np.maximum.accumulate(leads[-1]) + own
    cuts = [len(tops)]
    for lead in reversed(leads):
        cuts.append(int(lead[: cuts[-1] + 1].argmax()))
    following = np.append(distinct, np.inf)[np.searchsorted(distinct, tops, "right")]
    middles = (tops + (following - tops) / 2).astype(np.float32)
    limit = np.finfo(np.float32).max
    edges = np.append(-limit, np.where(middles < following, middles, tops))
    edges[-1] = limit
    return edges[cuts[:0:-1]].astype(np.float32), float(best[-1] / len(sizes))


class Slice(Method):
    """Cuts one band at breaks. The classes take the slices in the order of their medians.

    Args:
        band: Its position from 0; by default the one that separates the classes best.
        breaks: One fewer than the classes, ascending; by default the best.

    Attributes:
        band_: The one that was cut.
        breaks_: Where.
        order_: The class of each slice.
    """

    def __init__(self, band: int | None = None, breaks: Sequence[float] | None = None) -> None:
        self.band, self.breaks = band, breaks

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        limit, edges = np.finfo(np.float32).max, self.breaks_
        spans = zip(self.order_, np.append(-limit, edges), np.append(edges, limit), strict=True)
        parts = [
            title(code)
            + (" nowhere" if low == high else f" up to {high:.6g}" if high < limit else " above")
            for code, low, high in spans
        ]
        return [f"Sliced {bands[self.band_]}: {', '.join(parts)}."]

    def _given(self, bands: int) -> NDArray[np.float32]:
        breaks, wanted = np.array(self.breaks, np.float32).ravel(), len(self.classes_) - 1
        if len(breaks) != wanted or not (np.isfinite(breaks).all() and (np.diff(breaks) > 0).all()):
            raise OptionError(f"Give {counted(wanted, 'break')} for these classes, ascending.")
        if self.band is None and bands > 1:
            raise OptionError("Say which band the breaks are for, with --band.")
        return breaks

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        classes, bands, found = len(self.classes_), values.shape[1], []
        given = None if self.breaks is None else self._given(bands)
        check_range("The band's position", self.band or 0, 0, bands - 1)
        for band in range(bands) if self.band is None else [self.band]:
            own = values[:, band]
            medians = np.array([np.median(own[labels == n]) for n in range(classes)], float)
            order = np.argsort(medians, kind="stable")
            breaks, right = best_breaks(own, np.argsort(order)[labels])
            # Of bands that do equally well, the one with the widest gaps will on new pixels.
            gap = np.diff(np.sort(medians)).min(initial=np.inf) / (
                np.std(own - medians[labels]) + 1e-30
            )
            found.append((band, order, breaks, (round(right, 3), gap)))
        self.band_, order, breaks, _ = max(found, key=lambda choice: choice[-1])
        self.breaks_, self.order_ = breaks if given is None else given, self.classes_[order]
        splits = max(classes - 1, 1)
        children = np.column_stack([~order[:splits], np.arange(1, splits + 1)]).astype(np.int32)
        children[-1, 1] = ~order[-1]
        tree = Tree(
            np.full(splits, self.band_, np.int32), np.resize(self.breaks_, splits), children
        )
        return Trees.join([tree], classes, bands)
