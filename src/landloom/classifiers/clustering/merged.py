"""The rule of named clusters, of which several may be one class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.rule import Decision, Rule


@dataclass(frozen=True, eq=False)
class Merged:
    """A pixel has the class of its cluster. A class is as probable as its nearest cluster.

    Attributes:
        rule: Gives the cluster.
        owners: (clusters,): each one's class, by position.
    """

    rule: Rule
    owners: NDArray[np.uint16]

    def __post_init__(self) -> None:
        owners = self.owners
        fits = owners.dtype == np.uint16 and owners.shape == self.rule.shape[:1]
        if not (fits and np.bincount(owners).all()):
            raise ValueError("the array does not give each cluster a class")

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.owners.max()) + 1, self.rule.shape[1]

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        winners, shares = self.rule.decide(pixels, valid, probabilities=probabilities)
        if shares is not None:
            best = np.zeros((self.shape[0], len(valid)), np.float32)
            for owner, share in zip(self.owners, shares, strict=True):
                np.maximum(best[owner], share, out=best[owner])
            shares = np.divide(best, best.sum(axis=0), out=best)
        return Decision(self.owners.take(winners, mode="clip"), shares)
