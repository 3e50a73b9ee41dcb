"""UMAP (McInnes, Healy and Melville, 2018).

A point moves against the others' places at the start of the epoch, so that threads need no locks
and a seed gives the same layout on any number of cores.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from landloom.compiling import loose_kernel
from landloom.errors import check_range
from landloom.manifold.neighbours import Neighbours
from landloom.manifold.powers import f32, power
from landloom.manifold.space import Floats, Rows
from landloom.manifold.tsne import InParts

_NEGATIVES, _LONGEST_STEP = 5, 4


def memberships(neighbours: Neighbours) -> Any:
    """Return the fuzzy union of each point's neighbourhood (the paper's algorithms 2 and 3)."""
    distances = np.sqrt(neighbours.squared)
    nearest = np.where(distances > 0, distances, distances[:, -1:]).min(axis=1, keepdims=True)
    beyond = (distances - nearest).clip(0)
    beyond /= beyond[:, -1:] + f32(1e-20)
    log_rate = np.zeros_like(nearest)
    for step in 4 / 2 ** np.arange(12, dtype=np.float32):  # bisection
        weights = np.exp(beyond * -np.exp(log_rate))
        log_rate += step * np.sign(weights.sum(1, keepdims=True) - math.log2(beyond.shape[1] + 1))
    graph = neighbours.graph(weights)
    return graph + graph.T - graph.multiply(graph.T)


def curve(min_distance: float) -> tuple[float, float]:
    """Return the a and b for which 1 / (1 + a d^2b) falls off from the minimum distance."""
    from scipy.optimize import curve_fit

    distances = np.linspace(0, 3, 300)[1:]
    wanted = np.exp(-(distances - min_distance).clip(0))
    a, b = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, wanted)[0]
    return a, b


@loose_kernel
def _epoch(
    before: Floats,
    graph: tuple[Rows, Rows, Floats],
    span: tuple[int, int],
    shape: tuple[f32, f32, f32],
    clock: tuple[int, int],
    drawn: Floats,
    after: Floats,
) -> None:
    (starts, others, weights), (a, b, rate), (epoch, seed) = graph, shape, clock
    limit = f32(_LONGEST_STEP)
    for point in range(*span):
        x, y, due = before[point, 0], before[point, 1], 0
        for edge in range(starts[point], starts[point + 1]):
            if int((epoch + 1) * weights[edge]) > int(epoch * weights[edge]):
                due += 1
                dx, dy = x - before[others[edge], 0], y - before[others[edge], 1]
                squared = dx * dx + dy * dy + f32(1e-9)
                raised = a * power(squared, b)
                pull = f32(2) * b * raised / (squared * (f32(1) + raised))
                # An edge pulls twice, once from each end; both at once must not overshoot.
                pull = min(f32(2) * rate * pull, f32(1))
                x, y = x - pull * dx, y - pull * dy
        count = min(due * _NEGATIVES, drawn.shape[1])
        state = np.uint64((seed * 65_537 + epoch) * len(before) + point)
        for sample in range(count):
            state = (state ^ state >> np.uint64(29)) * np.uint64(0x5851F42D4C957F2D) + np.uint64(1)
            other = (state >> np.uint64(32)) * np.uint64(len(before)) >> np.uint64(32)
            drawn[0, sample], drawn[1, sample] = before[other, 0], before[other, 1]
        along_x = along_y = f32(0)
        for sample in range(count):
            dx, dy = x - drawn[0, sample], y - drawn[1, sample]
            squared = dx * dx + dy * dy + f32(1e-9)
            push = f32(2) * b / ((f32(0.001) + squared) * (f32(1) + a * power(squared, b)))
            along_x += min(max(push * dx, -limit), limit)
            along_y += min(max(push * dy, -limit), limit)
        after[point, 0], after[point, 1] = x + rate * along_x, y + rate * along_y


@dataclass(frozen=True)
class Umap:
    """The settings of UMAP.

    Attributes:
        neighbours: The size of a patch's neighbourhood, counting itself.
        min_distance: How closely points may pack, from 0 to 1.
        iterations: Epochs of descent.
    """

    name: ClassVar[str] = "UMAP"
    neighbours: int = 15
    min_distance: float = 0.1
    iterations: int = 300

    def __post_init__(self) -> None:
        check_range("The number of neighbours", self.neighbours, 2, 200)
        check_range("The minimum distance", self.min_distance, 0, 1)
        check_range("The number of iterations", self.iterations, 10, 10_000)

    def neighbours_needed(self) -> int:
        return self.neighbours - 1

    def run(
        self, start: Floats, neighbours: Neighbours, seed: int, in_parts: InParts
    ) -> Iterator[Floats]:
        """Yield the points after each epoch. `start` has unit spread."""
        graph, (a, b), count = memberships(neighbours), curve(self.min_distance), len(start)
        edges = (graph.indptr, graph.indices, graph.data)
        before, after = start * f32(2.5), np.empty_like(start)

        def step(epoch: int, part: int, parts: int) -> None:
            span = (count * part // parts, count * (part + 1) // parts)
            shape = (f32(a), f32(b), f32(1 - epoch / self.iterations))
            _epoch(before, edges, span, shape, (epoch, seed), np.empty((2, 2048), "f4"), after)

        for epoch in range(self.iterations):
            in_parts(partial(step, epoch))
            before, after = after, before
            yield before
