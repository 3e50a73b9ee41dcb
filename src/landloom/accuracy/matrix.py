"""The error matrix (Congalton 1991). Rows are the map, and columns the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _ratio(part: Any, whole: Any) -> Any:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.true_divide(part, whole)


@dataclass(frozen=True, eq=False)
class ErrorMatrix:
    """Counts, or shares of area, of each mapped class against each reference class.

    A figure whose denominator is empty is NaN.

    Attributes:
        codes: The classes, in the order of both axes.
        cells: (mapped, reference).
    """

    codes: tuple[int, ...]
    cells: NDArray[Any]

    @classmethod
    def tally(cls, codes: Sequence[int], mapped: ArrayLike, reference: ArrayLike) -> Self:
        """Count pairs of codes, all of which must be among `codes`."""
        order = np.argsort(codes)
        rows, columns = (
            order[np.searchsorted(codes, v, sorter=order)] for v in (mapped, reference)
        )
        counts = np.bincount(rows * len(codes) + columns, minlength=len(codes) ** 2)
        return cls(tuple(codes), counts.reshape(len(codes), len(codes)))

    @property
    def overall_accuracy(self) -> float:
        return float(_ratio(np.trace(self.cells), self.cells.sum()))

    @property
    def users_accuracy(self) -> NDArray[np.float64]:
        """Of what is mapped as each class, the share that is that class."""
        return _ratio(np.diag(self.cells), self.cells.sum(axis=1))

    @property
    def producers_accuracy(self) -> NDArray[np.float64]:
        """Of what is each class, the share that is mapped as it."""
        return _ratio(np.diag(self.cells), self.cells.sum(axis=0))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: the agreement beyond that of two unrelated labellings."""
        shares = _ratio(self.cells, self.cells.sum())
        chance = shares.sum(axis=1) @ shares.sum(axis=0)
        return float(_ratio(self.overall_accuracy - chance, 1 - chance))
