"""Each patch's nearest neighbours, by matrix products. Layouts and the guide share them."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from landloom.compiling import kernel
from landloom.geodata.windows import Execution, Plan, map_windows, plan_rows
from landloom.manifold.clusters import centres
from landloom.manifold.space import Floats, Rows, spread_over
from landloom.manifold.threads import one_blas_thread

EXACT_UP_TO = 60_000
_CELL, _CANDIDATES = 512, 12_000
_QUERIES, _TILE = 256, 1024  # their product stays in the processor's cache
_STAGE = "Finding neighbours"


class Neighbours(NamedTuple):
    """For each patch, its nearest others and their squared distances, nearest first."""

    rows: NDArray[np.int32]
    squared: Floats

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.rows[:, :count].copy(), self.squared[:, :count].copy())

    def graph(self, weights: Floats) -> Any:
        """Return a sparse matrix with a weight for each patch and neighbour."""
        count, each = self.rows.shape
        starts = np.arange(count + 1, dtype=np.int32) * np.int32(each)
        return sparse.csr_array((weights.ravel(), self.rows.ravel(), starts), (count, count))


@kernel
def _keep_least(scores: Floats, queries: Rows, others: Rows, rows: Rows, least: Floats) -> None:
    last = rows.shape[1] - 1
    for query in range(len(queries)):
        line, kept, values = scores[query], rows[query], least[query]
        for start in range(0, len(others), 64):
            worst, hits = values[last], np.int32(0)
            chunk = line[start : start + 64]
            for offset in range(len(chunk)):  # vectorised, and mostly finds nothing
                hits = np.int32(hits + (chunk[offset] < worst))
            if not hits:
                continue
            for offset in range(len(chunk)):
                score, place = chunk[offset], last
                if score < values[last] and others[start + offset] != queries[query]:
                    while place and values[place - 1] > score:
                        values[place], kept[place] = values[place - 1], kept[place - 1]
                        place -= 1
                    values[place], kept[place] = score, others[start + offset]


def _search(lifted: Floats, count: int, task: tuple[Rows, Rows | None]) -> Neighbours:
    """A row of `lifted` ends in its squared length, so one product ranks by distance."""
    queries, others = task
    pool = lifted if others is None else lifted[others]
    others = np.arange(len(lifted)) if others is None else others
    rows = np.zeros((len(queries), count), np.int32)
    least = np.full(rows.shape, np.inf, np.float32)
    for top in range(0, len(queries), _QUERIES):
        part = slice(top, top + _QUERIES)
        asking = -2 * lifted[queries[part]]
        asking[:, -1] = 1
        for start in range(0, len(others), _TILE):
            tile = slice(start, start + _TILE)
            _keep_least(asking @ pool[tile].T, queries[part], others[tile], rows[part], least[part])
    return Neighbours(rows, (least + lifted[queries, -1:]).clip(0))


def _lift(space: Floats) -> Floats:
    return np.column_stack([space, np.einsum("ij,ij->i", space, space)])


def _cells(lifted: Floats, count: int, execution: Execution) -> list[tuple[Rows, Rows | None]]:
    """Group patches by k-means; a group searches only the groups that its members lie nearest."""
    total, cells = len(lifted), len(lifted) // _CELL
    means = _lift(centres(lifted[spread_over(total, 24 * cells), :-1], cells, seed=0))
    both = np.vstack([lifted, means])
    closest = np.empty((total, 4), np.int32)

    def place(part: slice) -> Neighbours:
        return _search(both, 4, (np.arange(total)[part], total + np.arange(cells)))

    plan = plan_rows(total, 16_384, execution)
    with map_windows(place, plan, execution, stage="Grouping patches") as results:
        for part, found in results:
            closest[part] = found.rows - total
    sizes = np.bincount(closest[:, 0], minlength=cells)
    members = np.split(np.argsort(closest[:, 0], kind="stable"), np.cumsum(sizes)[:-1])
    tasks: list[tuple[Rows, Rows | None]] = []
    wanted = max(_CANDIDATES, 2 * count)
    for cell in np.flatnonzero(sizes):
        votes = np.bincount(closest[members[cell]].ravel(), minlength=cells)
        votes[cell] += 1
        order = np.lexsort((means[:, -1] - 2 * means[:, :-1] @ means[cell, :-1], -votes))
        enough = order[: np.searchsorted(np.cumsum(sizes[order]), wanted) + 1]
        # Thousands of equal patches share a cell, and need not each be compared with all.
        others = np.concatenate([members[other] for other in enough])[: 2 * wanted]
        tasks.append((members[cell], others))
    return tasks


@one_blas_thread()
def nearest(space: Floats, count: int, execution: Execution) -> Neighbours:
    """Find up to `count` neighbours: exactly among up to 60,000 patches, roughly among more."""
    total, lifted = len(space), _lift(space)
    count = min(count, total - 1)
    found = Neighbours(np.empty((total, count), np.int32), np.empty((total, count), np.float32))
    if not count:
        return found
    if total <= EXACT_UP_TO:
        everyone = np.arange(total)
        plan = plan_rows(total, 2 * _QUERIES, execution)
        plan = Plan([(everyone[part], None) for part in plan.windows], plan.workers)
    else:
        plan = Plan(_cells(lifted, count, execution), execution.workers)
    with map_windows(partial(_search, lifted, count), plan, execution, stage=_STAGE) as results:
        for (queries, _), part in results:
            found.rows[queries], found.squared[queries] = part
    return found


class NeighbourCache:
    """Vectors that are ready to compare, and the most neighbours yet found among them."""

    def __init__(self, space: Floats) -> None:
        self.space = space
        self._found: Neighbours | None = None

    def nearest(self, count: int, execution: Execution) -> Neighbours:
        found = self._found
        if found is None or found.rows.shape[1] < min(count, len(self.space) - 1):
            found = self._found = nearest(self.space, count, execution)
        return found.first(count)
