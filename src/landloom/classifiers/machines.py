"""The rule of support vector machines, which share their vectors and are summed together."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers import lanes
from landloom.classifiers.lanes import LANES, every, exp2, get, inlined, lane_rows, put
from landloom.classifiers.rule import Decision, softmax
from landloom.compiling import kernel

KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
MOST_DEGREE = 10
TILE = 16
"""Vectors that are compared with a block of pixels before any machine uses the results."""
_POLYNOMIAL, _RBF, _SIGMOID = 1, 2, 3
_LOG2_E = math.log2(math.e)
_LEAD = 1e-3  # in log-probability, of a winner by votes whose margin is not the widest


@inlined
def _compare(block: Any, vectors: Any, form: Any, constants: Any, likeness: Any) -> None:
    """Put the kernel's value for each of a tile's vectors in `likeness`."""
    kind, gamma, bias = form[0], constants[0], constants[1]
    for vector in range(TILE):
        total, own = every(0), vectors[vector]
        if kind == _RBF:  # from differences, since expanding the square would cancel digits
            for band in range(len(own)):
                apart = get(block, band) - own[band]
                total = total + apart * apart
        else:
            for band in range(len(own)):
                total = total + get(block, band) * own[band]
        put(likeness, vector, total)
    if kind == _RBF:
        for vector in range(TILE):
            put(likeness, vector, exp2(get(likeness, vector) * (-_LOG2_E * gamma)))
    elif kind == _SIGMOID:
        for vector in range(TILE):
            grown = exp2((get(likeness, vector) * gamma + bias) * (2 * _LOG2_E))
            put(likeness, vector, (grown - 1) / (grown + 1))
    elif kind == _POLYNOMIAL:
        for vector in range(TILE):
            power = base = get(likeness, vector) * gamma + bias
            for _ in range(1, form[1]):
                power = power * base
            put(likeness, vector, power)


@inlined
def _duel(sums: Any, votes: Any, margins: Any) -> None:
    """Count each class's wins over the others, and find its narrowest margin."""
    for label in range(len(votes)):
        put(votes, label, every(0))
        put(margins, label, every(1e30))
    machine = 0
    for first in range(len(votes)):
        for second in range(first + 1, len(votes)):
            margin = get(sums, machine)
            won = lanes.one_if_above(margin, 0)
            put(votes, first, get(votes, first) + won)
            put(votes, second, get(votes, second) + (1 - won))
            put(margins, first, lanes.smaller(margin, get(margins, first)))
            put(margins, second, lanes.smaller(0 - margin, get(margins, second)))
            machine += 1


@inlined
def _report(margins: Any, leader: Any, sharpness: Any, spare: Any, scores: Any, start: int) -> None:
    """Write log-probabilities in which the leader is first, even where the duels go in a circle."""
    best = every(-1e30)
    for label in range(len(scores)):
        bounded = lanes.smaller(lanes.larger(get(margins, label), -1e30), 1e30)
        put(margins, label, bounded)
        best = lanes.larger(bounded, best)
    for label in range(len(scores)):
        behind = lanes.smaller((get(margins, label) - best) * sharpness, -_LEAD)
        trails = lanes.one_if_above((leader - label) * (leader - label), 0)
        lanes.hand_over(behind * trails, spare, scores[label], start)


@kernel
def _apply(pixels: Any, valid: Any, model: Any, scratch: Any, winners: Any, scores: Any) -> None:
    scaling, form, constants, vectors, starts, machines, weights, offsets = model
    block, likeness, sums, votes, margins, spare = scratch
    for start in range(0, len(winners), LANES):
        if not lanes.take(pixels, valid, start, scaling, block):
            continue
        for machine in range(len(offsets)):
            put(sums, machine, every(offsets[machine]))
        for tile in range(len(vectors)):
            _compare(block, vectors[tile], form, constants, likeness)
            for term in range(starts[tile], starts[tile + 1]):
                total, own = every(0), weights[term]
                for vector in range(TILE):
                    total = total + get(likeness, vector) * own[vector]
                put(sums, machines[term], get(sums, machines[term]) + total)
        if form[3]:
            _duel(sums, votes, margins)
        leader = lanes.choose(votes if form[3] else sums, 0, 1, len(votes))
        lanes.hand_over(leader, spare, winners, start)
        _report(margins if form[3] else sums, leader, constants[2], spare, scores, start)


@dataclass(frozen=True, eq=False)
class Machines:
    """A machine for each class, the highest winning, or for each pair of classes, voting.

    A machine's margin is its offset plus a weighted sum of the kernel's values at the vectors.
    Pairs run (0, 1), (0, 2), …, (1, 2), …, and a positive margin votes for the first.

    Attributes:
        scaling: (2, bands): what to take from each band, and then to multiply it by.
        form: The position in `KERNELS`, the degree, the classes, and 1 for pairs or 0.
        constants: Gamma, the bias, and the log-probability that a unit of margin is worth.
        vectors: (tiles, `TILE`, bands), standardised.
        starts: Each tile's first term, and then the number of terms.
        machines: For each term, the machine that it adds to.
        weights: (terms, `TILE`).
        offsets: (machines,).
    """

    scaling: NDArray[np.float32]
    form: NDArray[np.int32]
    constants: NDArray[np.float32]
    vectors: NDArray[np.float32]
    starts: NDArray[np.int32]
    machines: NDArray[np.int32]
    weights: NDArray[np.float32]
    offsets: NDArray[np.float32]

    def __post_init__(self) -> None:
        (kind, degree, classes, pairs), (tiles, _, bands) = self.form.tolist(), self.vectors.shape
        count, terms = classes * (classes - 1) // 2 if pairs else classes, len(self.machines)
        if not (
            all(
                a.dtype == np.int32 and a.ndim == 1 for a in (self.form, self.starts, self.machines)
            )
            and 0 <= kind < len(KERNELS)
            and 1 <= degree <= MOST_DEGREE
            and classes > 0
            and lanes.are_floats(
                (self.scaling, (2, bands)),
                (self.constants, (3,)),
                (self.vectors, (tiles, TILE, bands)),
                (self.weights, (terms, TILE)),
                (self.offsets, (count,)),
            )
            and len(self.starts) == tiles + 1
            and ((self.starts >= 0) & (self.starts <= terms)).all()
            and ((self.machines >= 0) & (self.machines < count)).all()
        ):
            raise ValueError("the arrays do not describe support vector machines")

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.form[2]), self.vectors.shape[2]

    def scores(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, wanted: bool = True
    ) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
        """Return the winners, and if wanted the log-probabilities, less the winner's."""
        classes, bands = self.shape
        model = self.scaling, self.form, self.constants, self.vectors
        terms = self.starts, self.machines, self.weights, self.offsets
        scratch = tuple(map(lane_rows, (bands, TILE, len(self.offsets), classes, classes, 1)))
        winners = np.zeros(len(valid), np.uint16)
        scores = np.empty((classes * wanted, len(valid)), np.float32)
        _apply(pixels, valid, model + terms, scratch, winners, scores)
        return winners, scores

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        winners, scores = self.scores(pixels, valid, wanted=probabilities)
        return Decision(winners, softmax(scores, valid) if probabilities else None)
