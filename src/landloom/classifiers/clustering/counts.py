"""Measures of how well each number of clusters suits the same points, and which to take."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.clustering.kmeans import Floats, Partition, Points, kmeans
from landloom.errors import ImageryError
from landloom.geodata.windows import Execution, Plan, map_windows

SILHOUETTE_PIXELS = 2_000
_BREAK = 3  # times as much gained by the last cluster as by the next


@dataclass(frozen=True)
class Trial:
    """k-means with one number of clusters.

    Attributes:
        clusters: That number.
        explained: The share of the variance that lies between clusters.
        silhouette: From -1 to 1; higher is better.
        calinski_harabasz: Higher is better.
        davies_bouldin: Lower is better.
        smallest: The share of the pixels in the smallest cluster.
    """

    clusters: int
    explained: float
    silhouette: float
    calinski_harabasz: float
    davies_bouldin: float
    smallest: float


@dataclass(frozen=True)
class CountAdvice:
    """Several numbers of clusters, compared.

    Attributes:
        trials: One for each.
        recommended: The number to take.
        reason: Why, in sentences.
        notes: What was dropped or assumed.
    """

    trials: list[Trial]
    recommended: int
    reason: str
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _distances(rows: NDArray[Any]) -> Floats:
    rows = rows.astype(float)
    lengths = np.square(rows).sum(axis=1)
    squares = lengths[:, None] - 2 * rows @ rows.T + lengths
    np.fill_diagonal(squares, 0)
    return np.sqrt(squares.clip(0))


def _silhouette(distances: Floats, labels: NDArray[Any]) -> float:
    member = labels[:, None] == np.unique(labels)
    if member.shape[1] < 2:
        return 0.0
    sizes, sums = member.sum(axis=0), distances @ member
    fellows = member @ sizes - 1
    own = sums[member] / fellows.clip(1)
    other = np.where(member, np.inf, sums / sizes).min(axis=1)
    return float(np.mean((fellows > 0) * (other - own) / np.maximum(own, other).clip(1e-30)))


def measure(points: Points, found: Partition, distances: Floats) -> Trial:
    """Score a partition. `distances` are those among the first points."""
    count, pixels = len(found.centres), points.shape[1]
    total = float(points.var(axis=1, dtype=float).sum() * pixels)
    within = max(found.inertia, 1e-12 * total)
    reach = np.linalg.norm(points.T - found.centres[found.labels], axis=1)
    radii = np.bincount(found.labels, reach) / found.sizes
    likeness = (radii[:, None] + radii) / (_distances(found.centres) + np.diag(radii + np.inf))
    return Trial(
        clusters=count,
        explained=1 - within / total,
        silhouette=_silhouette(distances, found.labels[: len(distances)]),
        calinski_harabasz=(total - within) / within * (pixels - count) / (count - 1),
        davies_bouldin=float(likeness.max(axis=1).mean()),
        smallest=float(found.sizes.min() / pixels),
    )


def recommend(counts: Sequence[int], left: Mapping[int, float]) -> tuple[int, str]:
    """Choose by the share of variance `left` with each count, with one fewer and with one more."""
    gain = {n: np.log(left[n - 1] / left[n]) for n in left if n - 1 in left}
    if breaks := [n for n in counts if gain[n] > max(_BREAK * gain[n + 1], 0.2)]:
        return breaks[-1], "The pixels fall into that many groups: one more explains far less."
    ends = [counts[0], counts[-1]]
    chord = np.interp(counts, ends, [left[n] for n in ends])
    elbow = counts[int(np.argmax(chord - [left[n] for n in counts]))]
    return elbow, (
        "That is the elbow of the explained variance over these counts. "
        "The pixels form no sharply separate groups, so other counts are defensible too."
    )


def compare_counts(
    points: Points, counts: Sequence[int], seed: int, execution: Execution
) -> CountAdvice:
    """Run k-means with each of some rising counts, on points that come in random order."""
    needed = sorted({n + step for n in counts for step in (-1, 0, 1)})
    distances, left, trials = _distances(points[:, :SILHOUETTE_PIXELS].T), {}, []
    total = points.var(axis=1, dtype=float).sum() * points.shape[1]
    plan, work = Plan(needed, execution.workers), partial(kmeans, points, seed=seed)
    with map_windows(work, plan, execution, stage="Trying counts") as results:
        for count, found in results:
            left[count] = max(found.inertia / total, 1e-9)
            if count in counts and len(found.centres) == count:
                trials.append(measure(points, found, distances))
    short = f"The sampled pixels have only {len(found.centres)} different values."
    if not trials:
        raise ImageryError(f"{short} Try fewer clusters.")
    chosen = recommend([trial.clusters for trial in trials], left)
    return CountAdvice(trials, *chosen, [short] * (len(trials) < len(counts)))
