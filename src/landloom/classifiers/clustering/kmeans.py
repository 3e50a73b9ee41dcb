"""k-means: Lloyd's iteration from k-means++ starts. Points are (bands, pixels), float32."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.linear import Linear
from landloom.compiling import kernel

Points = NDArray[np.float32]
Floats = NDArray[np.float64]

_STARTS = 6
_TRIAL_PIXELS = 10_000
_TRIAL_PIXELS_EACH = 100
_TOLERANCE = 1e-4


class Partition(NamedTuple):
    """Points in clusters, none of them empty.

    Attributes:
        centres: (clusters, bands). Each point belongs to the nearest.
        labels: Each point's cluster, by position.
        sizes: Points in each cluster.
        squares: (clusters, bands): their summed squared distances from the centre.
    """

    centres: Floats
    labels: NDArray[np.uint16]
    sizes: NDArray[np.intp]
    squares: Floats

    @property
    def inertia(self) -> float:
        return float(self.squares.sum())

    @property
    def deviations(self) -> Floats:
        """(clusters, bands): standard deviations."""
        return np.sqrt(self.squares / self.sizes[:, None])


@kernel
def _add_up(points: Any, labels: Any, sizes: Any, sums: Any) -> None:
    for i in range(len(labels)):
        label = labels[i]
        sizes[label] += 1
        for band in range(len(points)):
            sums[label, band] += points[band, i]


def _sums(points: Points, labels: NDArray[np.uint16], count: int) -> tuple[Any, Floats]:
    sizes, sums = np.zeros(count, np.intp), np.zeros((count, len(points)))
    _add_up(points, labels, sizes, sums)
    return sizes, sums


def _nearest(points: Points, centres: Floats) -> NDArray[np.uint16]:
    rule = Linear.nearest(centres, np.ones(len(points)))
    return rule.decide(points, np.ones(points.shape[1], bool)).winners


def _squares(points: Points, centres: Floats, labels: NDArray[np.uint16]) -> Points:
    return np.square(points - centres.T.astype(np.float32).take(labels, axis=1), order="C")


def assign(points: Points, centres: Floats) -> Partition:
    """Give each point to its nearest centre, and drop the centres that get none."""
    labels = _nearest(points, centres)
    sizes, squares = _sums(_squares(points, centres, labels), labels, len(centres))
    kept = sizes > 0
    renumbered = (np.cumsum(kept) - 1).astype(np.uint16)[labels]
    return Partition(centres[kept], renumbered, sizes[kept], squares[kept])


def lloyd(
    points: Points, centres: Floats, iterations: int = 300, tolerance: float = _TOLERANCE
) -> Partition:
    """Move centres to the means of their points, until they rest.

    That is when their squared steps sum to less than `tolerance` times the bands' mean variance.
    A centre with no points moves to the point that is worst served.
    """
    rest = tolerance * points.var(axis=1).mean()
    for _ in range(iterations):
        labels = _nearest(points, centres)
        sizes, sums = _sums(points, labels, len(centres))
        moved = sums / sizes.clip(1)[:, None]
        if empty := np.count_nonzero(sizes == 0):
            worst = np.argsort(_squares(points, centres, labels).sum(axis=0), kind="stable")
            moved[sizes == 0] = points[:, worst[-empty:]].T
        step, centres = np.square(moved - centres).sum(), moved
        if step <= rest:
            break
    return assign(points, centres)


def plus_plus(points: Points, count: int, random: np.random.Generator) -> Floats:
    """Return greedy k-means++ starts; fewer than `count` if the points have fewer values."""
    exact = points.astype(float)
    lengths = np.square(exact).sum(axis=0)
    noise = 1e-10 * lengths.mean()

    def distances(chosen: Any) -> Floats:
        squares = lengths[chosen, None] - 2 * exact[:, chosen].T @ exact + lengths
        return np.where(squares > noise, squares, 0)

    chosen = [int(random.integers(len(lengths)))]
    (nearest,) = distances(chosen)
    while len(chosen) < count and nearest.any():
        running = nearest.cumsum()
        tries = running.searchsorted((1 - random.random(2 + int(math.log(count)))) * running[-1])
        outcomes = np.minimum(nearest, distances(tries))
        best = outcomes.sum(axis=1).argmin()
        chosen, nearest = [*chosen, int(tries[best])], outcomes[best]
    return exact[:, chosen].T.copy()


def kmeans(points: Points, count: int, seed: int) -> Partition:
    """Cluster points that come in random order: try several starts on some, and finish on all."""
    random = np.random.default_rng(seed)
    few = np.ascontiguousarray(points[:, : max(_TRIAL_PIXELS, _TRIAL_PIXELS_EACH * count)])
    trials = (lloyd(few, plus_plus(few, count, random), 30, 1e-3) for _ in range(_STARTS))
    centres = min(trials, key=lambda trial: trial.inertia).centres
    return lloyd(points, centres if len(centres) == count else plus_plus(points, count, random))
