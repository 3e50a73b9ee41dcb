"""A single tree, whose leaves know how mixed they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.rule import Decision
from landloom.classifiers.trees import Trees
from landloom.compiling import kernel


@kernel
def _descend(pixels: Any, band: Any, threshold: Any, children: Any, ends: Any) -> None:
    for i in range(len(ends)):
        split = 0
        while split >= 0:
            side = int(pixels[band[split], i] > threshold[split])
            ends[i], split = 2 * split + side, children[split, side]


@dataclass(frozen=True, eq=False)
class Leaves:
    """One tree, and `counts` (splits, 2, classes): the training pixels on each side of a split."""

    tree: Trees
    counts: NDArray[np.float32]

    def __post_init__(self) -> None:
        if not (
            isinstance(self.tree, Trees)
            and self.tree.roots.tolist() == [0]
            and self.counts.shape == (len(self.tree.band), 2, self.tree.shape[0])
            and self.counts.dtype == np.float32
            and np.isfinite(self.counts).all()
            and (self.counts >= 0).all()
            and self.counts.any(axis=2).all()
        ):
            raise ValueError("the arrays do not describe a tree's leaves")

    @property
    def shape(self) -> tuple[int, int]:
        return self.tree.shape

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        tree, winners = self.tree, self.tree.decide(pixels, valid).winners
        if not probabilities:
            return Decision(winners, None)
        ends, counts = np.empty(len(valid), np.int32), self.counts.reshape(-1, self.shape[0]).T
        _descend(pixels, tree.band, tree.threshold, tree.children, ends)
        return Decision(winners, (counts / counts.sum(axis=0)).take(ends, axis=1))
