"""The k nearest neighbours."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.methods.base import Method
from landloom.classifiers.methods.scaling import standardise
from landloom.classifiers.neighbours import MOST_NEIGHBOURS, Neighbours, tree_order
from landloom.classifiers.projection import Projected, project
from landloom.classifiers.rule import Rule
from landloom.errors import check_range, listing
from landloom.geodata.windows import Execution

USUAL_NEIGHBOURS = 5
_SLOW_BANDS, _SLOW_VALUES = 16, 200_000


class Nearest(Method):
    """The commonest class among the nearest training pixels, in standardised bands.

    Args:
        neighbours: How many. By default 5, or as many as let the smallest class win a vote.

    Attributes:
        neighbours_: As it was used.
    """

    def __init__(self, neighbours: int | None = None) -> None:
        self.neighbours = neighbours

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"neighbours": [1, 3, 5, 9, 15]}

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        count, sizes = self.neighbours_, self.sizes_
        few = listing(map(title, self.classes_[2 * sizes <= count]))
        lowered = f"The smallest class is so small that the number of neighbours is {count}."
        outvoted = f"Too few pixels of {few} for a majority of {count}. Lower --neighbours."
        slow = "A search in so many bands and pixels is slow. --components 10 is much quicker."
        return (
            [lowered] * (self.neighbours is None and count < USUAL_NEIGHBOURS)
            + [outvoted] * bool(few)
            + [slow] * bool(len(bands) > _SLOW_BANDS and len(bands) * sizes.sum() > _SLOW_VALUES)
        )

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        self.sizes_ = np.bincount(labels)
        usual = min(USUAL_NEIGHBOURS, 2 * int(self.sizes_.min()) - 1, len(labels))
        self.neighbours_ = usual if self.neighbours is None else self.neighbours
        most = min(len(labels), MOST_NEIGHBOURS)
        check_range("The number of neighbours", self.neighbours_, 1, most)
        # A turn to the principal axes changes no distance, and makes the tree's cells tighter.
        (centre, scale), standard = standardise(values)
        axes = np.linalg.eigh(standard.T.astype(float) @ standard)[1].T[::-1]
        basis = np.array(axes * scale, np.float32, order="C")
        points = project(np.array(values.T, order="C"), centre, basis).T
        order, size = tree_order(points), np.array([len(self.sizes_), self.neighbours_], np.int32)
        search = Neighbours(np.array(points[order], order="C"), labels[order].astype("i4"), size)
        return Projected(centre, basis, search)
