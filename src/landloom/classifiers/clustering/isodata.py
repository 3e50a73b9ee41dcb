"""ISODATA: k-means that discards small clusters, merges close ones and splits wide ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.clustering.kmeans import Floats, Partition, Points, assign, lloyd

MAX_CLUSTERS = 250
_ROUNDS, _ITERATIONS = 40, 10
_CLOSE = 0.3  # of the scene's spread, over all bands
_WIDE = 1.5  # times the usual cluster's deviation
_VALLEY = 0.4  # of the lower of two peaks


@dataclass(frozen=True)
class Thresholds:
    """When ISODATA acts. Lengths are in the points' units.

    Attributes:
        split: A cluster whose standard deviation in any band is above this is split.
        merge: Two centres nearer than this are merged.
        min_size: A cluster with less than this percentage of the points is discarded.
        max_clusters: Splitting stops at this many.
    """

    split: float
    merge: float
    min_size: float
    max_clusters: int


class Outcome(NamedTuple):
    """The clusters, the thresholds used, and how often each step was taken."""

    partition: Partition
    thresholds: Thresholds
    steps: dict[str, int]


def automatic(points: Points, start: Partition, **given: Any) -> Thresholds:
    """Return the thresholds that suit a start, but for those given."""
    count = len(start.centres)
    merge = given.get("merge", _CLOSE * float(np.sqrt(points.var(axis=1).sum())))
    usual = float(np.average(start.deviations.max(axis=1), weights=start.sizes))
    # The halves of a normal cloud lie 1.6 deviations apart, and must not be merged again at once.
    split = max(_WIDE * usual, 0.7 * merge)
    merge = min(merge, given.get("split", split) / 0.7)
    most = min(max(2 * count, count + 12), MAX_CLUSTERS)
    return replace(Thresholds(split, merge, min(0.1, 2 / count), most), **given)


def valley(places: NDArray[Any], least: float) -> float | None:
    """Return where values thin out most between two crowds of at least `least`, if they do."""
    low, high = np.quantile(places, (0.001, 0.999))
    if high <= low:
        return None
    counts, edges = np.histogram(places.clip(low, high), 24)
    smooth, below = np.convolve(counts, (1, 2, 1), "same"), counts.cumsum()
    peaks = np.minimum(np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1])
    depth = (smooth + 5 * np.sqrt(peaks) + 1) / (peaks + 1)  # a dip must exceed the counts' noise
    depth[np.minimum(below - counts, len(places) - below) < least] = 1
    deepest = depth.argmin()
    return float(edges[deepest : deepest + 2].mean()) if depth[deepest] < _VALLEY else None


@dataclass
class _Steps:
    """Each step returns the new centres. Valleys count only where no threshold was given."""

    points: Points
    limits: Thresholds
    least: float
    least_half: float
    split_valleys: bool
    spare_valleys: bool

    def discarded(self, found: Partition) -> Floats:
        """Their points are set aside too, or outliers would capture one centre after another."""
        kept = found.sizes >= min(self.least, np.sort(found.sizes)[-2:][0])
        self.points = self.points.compress(kept[found.labels], axis=1)
        return found.centres[kept]

    def merged(self, found: Partition) -> Floats:
        centres, sizes = found.centres.copy(), found.sizes
        apart = np.array([np.linalg.norm(centres - centre, axis=1) for centre in centres])
        close = np.argwhere(np.triu(apart < self.limits.merge, 1))
        free, kept = np.ones((2, len(centres)), bool)
        for pair in close[np.argsort(apart[*close.T], kind="stable")]:
            if free[pair].all() and kept.sum() > 2 and not self._parted(found, *pair):
                centres[pair[0]] = np.average(centres[pair], axis=0, weights=sizes[pair])
                free[pair], kept[pair[1]] = False, False
        return centres[kept]

    def _parted(self, found: Partition, one: int, other: int) -> bool:
        if not self.spare_valleys:
            return False
        members = self.points[:, (found.labels == one) | (found.labels == other)]
        return valley((found.centres[one] - found.centres[other]) @ members, self.least) is not None

    def split(self, found: Partition) -> Floats:
        centres, widths = list(found.centres), found.deviations.max(axis=1)
        for label in np.argsort(-widths, kind="stable"):
            wide = widths[label] > self.limits.split
            if len(centres) < self.limits.max_clusters and (wide or self.split_valleys):
                members = self.points[:, found.labels == label].astype(float)
                if (side := self._cut(members, wide=wide)) is not None:
                    centres[label] = members[:, side].mean(axis=1)
                    centres.append(members[:, ~side].mean(axis=1))
        return np.array(centres)

    def _cut(self, members: Floats, *, wide: bool) -> NDArray[np.bool_] | None:
        """Return one side of a cut: in a valley along a main axis, or else across the longest."""
        members = members - members.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(members @ members.T).eigenvectors.T[:-3:-1]
        for places in axes @ members if self.split_valleys else ():
            if (cut := valley(places, self.least)) is not None:
                return places > cut
        side = axes[0] @ members > 0
        return side if wide and min(side.sum(), (~side).sum()) >= self.least_half else None


def isodata(
    points: Points, start: Partition, tell: Callable[[int, int], None], **given: Any
) -> Outcome:
    """Refine a partition, one kind of step a round, until no step applies.

    Args:
        points: (bands, pixels).
        start: Such as that of k-means.
        tell: Called with the rounds done, and the most that there can be.
        **given: Any of the `Thresholds`.
    """
    limits, found = automatic(points, start, **given), start
    least = max(limits.min_size / 100 * points.shape[1], 1)
    # Left to itself, the thin bright tail of a real scene would be cut into many tiny clusters.
    least_half = max(2 * least, 0 if "split" in given else start.sizes.mean() / 10)
    steps = _Steps(points, limits, least, least_half, "split" not in given, "merge" not in given)
    moves = {"merged": steps.merged, "discarded": steps.discarded, "split": steps.split}
    taken, rested, split_from = dict.fromkeys(moves, 0), True, list[int]()
    for done in range(_ROUNDS + 2 * MAX_CLUSTERS):
        tell(min(done, _ROUNDS), _ROUNDS)
        count = len(found.centres)
        if done >= _ROUNDS or split_from.count(count) >= 2:  # splits that are undone never end
            moves.pop("split", None)
        outcomes = ((name, move(found)) for name, move in moves.items())
        if step := next((own for own in outcomes if len(own[1]) != count), None):
            name, centres = step
            taken[name] += abs(len(centres) - count)
            split_from += [count] * (name == "split")
            found, rested = lloyd(steps.points, centres, _ITERATIONS), False
        elif rested:
            break
        else:
            found, rested = lloyd(steps.points, found.centres), True
    return Outcome(assign(points, found.centres), limits, taken)
