"""The rule of a small neural network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers import lanes
from landloom.classifiers.lanes import LANES, are_floats, every, get, lane_rows, larger, put
from landloom.classifiers.rule import Decision, softmax
from landloom.compiling import kernel


@kernel
def _forward(pixels: Any, valid: Any, model: Any, scratch: Any, winners: Any, scores: Any) -> None:
    (scaling, sizes, weights), (units, spare) = model, scratch
    for start in range(0, len(winners), LANES):
        if not lanes.take(pixels, valid, start, scaling, units):
            continue
        first = place = 0
        for layer in range(len(sizes) - 1):
            inputs, floor = sizes[layer], np.float32(0 if layer < len(sizes) - 2 else -np.inf)
            for unit in range(sizes[layer + 1]):
                own = weights[place : place + inputs + 1]
                total = every(own[inputs])
                for source in range(inputs):
                    total = total + get(units, first + source) * own[source]
                put(units, first + inputs + unit, larger(total, floor))
                place += inputs + 1
            first += inputs
        lanes.hand_over(lanes.choose(units, first, 1, sizes[-1]), spare, winners, start)
        for label in range(len(scores)):
            lanes.hand_over(get(units, first + label), spare, scores[label], start)


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Fully connected layers with rectifiers between them. The last gives log-probabilities.

    Attributes:
        scaling: (2, bands): what to take from each band, and then to multiply it by.
        sizes: The numbers of bands, of each hidden layer's neurons, and of classes.
        weights: For each neuron in turn: a weight for each of its inputs, then its bias.
    """

    scaling: NDArray[np.float32]
    sizes: NDArray[np.int32]
    weights: NDArray[np.float32]

    def __post_init__(self) -> None:
        sizes = self.sizes.astype(np.int64)
        if not (
            self.sizes.dtype == np.int32
            and sizes.ndim == 1
            and len(sizes) > 1
            and 0 < sizes.min() <= sizes.max() < 2**16
            and are_floats(
                (self.scaling, (2, sizes[0])), (self.weights, (int((sizes[:-1] + 1) @ sizes[1:]),))
            )
        ):
            raise ValueError("the arrays do not describe a network")

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.sizes[-1]), int(self.sizes[0])

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        model = self.scaling, self.sizes, self.weights
        scratch = lane_rows(int(self.sizes.sum())), lane_rows(1)
        winners = np.zeros(len(valid), np.uint16)
        scores = np.empty((self.shape[0] * probabilities, len(valid)), np.float32)
        _forward(pixels, valid, model, scratch, winners, scores)
        return Decision(winners, softmax(scores, valid) if probabilities else None)
