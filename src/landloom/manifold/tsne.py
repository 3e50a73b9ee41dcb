"""t-SNE (van der Maaten and Hinton, 2008), with the heavy tails of Kobak et al. (2019)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from landloom.compiling import loose_kernel
from landloom.errors import check_range
from landloom.manifold.neighbours import Neighbours
from landloom.manifold.powers import f32
from landloom.manifold.repulsion import Repulsion
from landloom.manifold.space import Floats, Rows

InParts = Callable[[Callable[[int, int], None]], None]
"""Calls a function with (part, parts) for every part, in threads, and waits."""

_EXAGGERATION, _MOMENTUM, _LONGEST_STEP = 12, 0.8, 5


@loose_kernel
def _calibrate(squared: Floats, entropy: float, out: Floats) -> None:
    """Find each point's Gaussian by Newton's method on its log precision, kept within a bracket."""
    for point in range(len(out)):
        distances, weights = squared[point], out[point]
        low, high, total = -60.0, 60.0, 1.0
        log_precision = -math.log((distances[-1] - distances[0]) / 3 + 1e-20)
        for _ in range(40):
            precision, total, mean, square = math.exp(log_precision), 0.0, 0.0, 0.0
            for other in range(len(weights)):
                energy = precision * (distances[other] - distances[0])
                weights[other] = weight = math.exp(-energy)
                total, mean = total + weight, mean + weight * energy
                square += weight * energy * energy
            excess = math.log(total) + mean / total - entropy
            if abs(excess) < 1e-3:
                break
            low, high = (log_precision, high) if excess > 0 else (low, log_precision)
            step = excess / max(square / total - (mean / total) ** 2, 1e-9)
            log_precision += min(max(step, -2.0), 2.0)
            if not low < log_precision < high:
                log_precision = (low + high) / 2
        for other in range(len(weights)):
            weights[other] /= total


def affinities(neighbours: Neighbours, perplexity: float) -> Any:
    """Return the symmetric sparse matrix P, scaled so that a row sums to 1 on average."""
    weights = np.empty_like(neighbours.squared)
    perplexity = max(1, min(perplexity, weights.shape[1] / 2))
    _calibrate(neighbours.squared, math.log(perplexity), weights)
    weights /= 2
    graph = neighbours.graph(weights)
    return graph + graph.T


@loose_kernel
def _attract(
    points: Floats,
    graph: tuple[Rows, Rows, Floats],
    span: tuple[int, int],
    freedom: f32,
    out: Floats,
) -> None:
    starts, others, weights = graph
    inverse = f32(1) / freedom
    for point in range(*span):
        x, y, along_x, along_y = points[point, 0], points[point, 1], f32(0), f32(0)
        for edge in range(np.uint64(starts[point]), np.uint64(starts[point + 1])):
            other = np.uint32(others[edge])
            dx, dy = x - points[other, 0], y - points[other, 1]
            pull = weights[edge] / (f32(1) + (dx * dx + dy * dy) * inverse)
            along_x += pull * dx
            along_y += pull * dy
        out[point, 0], out[point, 1] = along_x, along_y


@loose_kernel
def _move(
    points: Floats, pulls: Floats, pushes: Floats, push_weight: f32, speeds: Floats, gains: Floats
) -> None:
    """Descend with momentum and Jacobs's gains, at the rate of Belkina et al. (2019)."""
    for point in range(len(points)):
        for axis in range(2):
            slope = pulls[point, axis] - push_weight * pushes[point, axis]
            speed, gain = speeds[point, axis], gains[point, axis]
            gain = gain + f32(0.2) if slope * speed < 0 else gain * f32(0.8) + f32(0.01)
            speed = f32(_MOMENTUM) * speed - gain * slope
            speed = min(max(speed, f32(-_LONGEST_STEP)), f32(_LONGEST_STEP))
            speeds[point, axis], gains[point, axis] = speed, gain
            points[point, axis] += speed


@dataclass(frozen=True)
class Tsne:
    """The settings of t-SNE.

    Attributes:
        perplexity: About how many neighbours each patch attends to.
        iterations: In all; the first quarter exaggerates attraction, to form the large groups.
        tail: The weight of the kernel's tail, 1 / its degrees of freedom. 1 is classic t-SNE;
            more gives smaller, tighter clusters.
    """

    name: ClassVar[str] = "t-SNE"
    perplexity: float = 15
    iterations: int = 500
    tail: float = 1

    def __post_init__(self) -> None:
        check_range("The perplexity", self.perplexity, 2, 200)
        check_range("The number of iterations", self.iterations, 10, 10_000)
        check_range("The tail weight", self.tail, 0.1, 4)

    def neighbours_needed(self) -> int:
        return math.ceil(2.5 * self.perplexity)

    def run(
        self, start: Floats, neighbours: Neighbours, seed: int, in_parts: InParts
    ) -> Iterator[Floats]:
        """Yield the points after each iteration. `start` has unit spread."""
        count, freedom, points = len(start), f32(1 / self.tail), start * f32(1e-4)
        graph = affinities(neighbours, self.perplexity)
        edges, repulsion = (
            (graph.indptr, graph.indices, graph.data),
            Repulsion(count, 1 / self.tail),
        )
        pulls, speeds, gains = np.zeros_like(points), np.zeros_like(points), np.ones_like(points)

        def forces(part: int, parts: int) -> None:
            span = (count * part // parts, count * (part + 1) // parts)
            _attract(points, edges, span, freedom, pulls)
            repulsion.add(part, parts)

        early = self.iterations // 4
        for iteration in range(self.iterations):
            repulsion.place(points)
            in_parts(forces)
            # Easing the exaggeration off spares the clusters a burst that tears them.
            exaggeration = _EXAGGERATION ** min(max(2.5 - 2 * iteration / early, 0), 1)
            total = max(repulsion.sums[:, 2].sum(dtype=np.float64), 1e-9)
            _move(points, pulls, repulsion.sums, f32(count / total / exaggeration), speeds, gains)
            yield points
