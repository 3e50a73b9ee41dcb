"""The rule of the nearest training pixels, found exactly.

Pixels are sorted so that a block's are alike, and a k-d tree of the training pixels is searched
once for the whole block. A neighbour is a key: its squared distance, with its class in the lowest
bits. Keys have one order whatever the block, so the result does not depend on the windows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers import lanes
from landloom.classifiers.lanes import LANES, are_before, every, get, inlined, put, tagged
from landloom.classifiers.rule import Decision
from landloom.classifiers.similarity import scatter, similar_together
from landloom.compiling import kernel

MOST_NEIGHBOURS = 200
_LEAF, _STACK, _SORTED_AXES, _LEADING = 16, 64, 6, 8
_STEPS = 256  # to a unit, when pixels are sorted


def _leaf_starts(count: int, depth: int) -> NDArray[np.int64]:
    return np.arange(2**depth + 1) * count >> depth


def _depth(count: int) -> int:
    return ((count - 1) // _LEAF).bit_length()


def tree_order(points: NDArray[np.float32]) -> NDArray[np.intp]:
    """Return the order in which each half, quarter, … of the points is a compact cell."""
    order = np.arange(len(points))
    for level in range(_depth(len(points))):
        starts, ordered = _leaf_starts(len(points), level), points[order, : 2 * _LEADING]
        sizes = np.diff(starts)
        sums, squares = (np.add.reduceat(ordered**n, starts[:-1], dtype=float) for n in (1, 2))
        widest = (squares - sums**2 / sizes[:, None]).argmax(axis=1)
        cells = np.repeat(np.arange(len(sizes)), sizes)
        order = order[np.lexsort((ordered[np.arange(len(order)), widest[cells]], cells))]
    return order


def _ranges(values: NDArray[Any], starts: NDArray[np.int64]) -> NDArray[Any]:
    """Return the least and the most in each cell, in heap order, along a new last axis."""
    levels = [[bound.reduceat(values, starts[:-1]) for bound in (np.minimum, np.maximum)]]
    while len(levels[-1][0]) > 1:
        least, most = levels[-1]
        levels.append([np.minimum(least[::2], least[1::2]), np.maximum(most[::2], most[1::2])])
    return np.concatenate([np.stack(level, axis=-1) for level in (levels[-1], *levels[::-1])])


@inlined
def _to_box(block: Any, box: Any, keep: Any) -> Any:
    """Return keys that none of a cell's points can come before."""
    total = every(0)
    for axis in range(len(box)):
        values = get(block, axis)
        apart = values - lanes.smaller(lanes.larger(values, box[axis, 0]), box[axis, 1])
        total = total + apart * apart
    return tagged(total, keep, 0)


@inlined
def _meet(block: Any, points: Any, labels: Any, keep: Any, best: Any) -> None:
    """Merge some points into each pixel's ascending keys."""
    for point in range(len(points)):
        total, own = every(0), points[point]
        for axis in range(len(own)):
            apart = get(block, axis) - own[axis]
            total = total + apart * apart
        key = tagged(total, keep, labels[point])
        if are_before(key, get(best, len(best) - 1)):
            for rank in range(len(best)):
                held = get(best, rank)
                put(best, rank, lanes.earlier(held, key))
                key = lanes.later(held, key)


@inlined
def _matters(bound: Any, label: Any, keep: Any, best: Any) -> bool:
    """Return whether a cell of one class could change a vote, and not only who casts it."""
    reached, wanted = are_before(bound, get(best, len(best) - 1)), tagged(every(0), 0, label)
    agreed = are_before(get(best, len(best) - 1), np.inf)
    for rank in range(len(best)):
        agreed &= lanes.are_same(tagged(get(best, rank), ~keep, 0), wanted)
    return bool(reached & ~agreed)


@kernel
def _search(block: Any, tree: Any, lists: Any, bounds: Any, best: Any, waiting: Any) -> Any:
    """Search the cell on the stack, the nearer child first. The tree is in heap order.

    Cells that do not matter yet join those that are `waiting`, whose new number is returned.
    """
    (points, labels, starts, boxes, keep, sole), (nodes, put_off) = tree, lists
    top, leaves = 0, len(starts) - 1
    while top >= 0:
        node = nodes[top]
        if not are_before(get(bounds, top), get(best, len(best) - 1)):
            top -= 1
        elif sole[node] >= 0 and not _matters(get(bounds, top), sole[node], keep, best):
            put_off[waiting] = node
            waiting, top = waiting + 1, top - 1
        elif node >= leaves:
            first, last = starts[node - leaves], starts[node - leaves + 1]
            _meet(block, points[first:last], labels[first:last], keep, best)
            top -= 1
        else:
            put(bounds, top, _to_box(block, boxes[2 * node], keep))
            put(bounds, top + 1, _to_box(block, boxes[2 * node + 1], keep))
            nodes[top], nodes[top + 1] = 2 * node, 2 * node + 1
            if bounds[top, LANES // 2] < bounds[top + 1, LANES // 2]:
                left, right = get(bounds, top), get(bounds, top + 1)
                put(bounds, top, right)
                put(bounds, top + 1, left)
                nodes[top], nodes[top + 1] = 2 * node + 1, 2 * node
            top += 1
    return waiting


@kernel
def _find(block: Any, tree: Any, lists: Any, bounds: Any, best: Any) -> None:
    """Fill `best` with keys that vote as the nearest points do."""
    (_, _, _, boxes, keep, sole), (nodes, put_off) = tree, lists
    for rank in range(len(best)):
        put(best, rank, tagged(every(0), 0, 0x7FFFFFFF))
    put(bounds, 0, every(0))
    nodes[0] = 1
    waiting, changed = _search(block, tree, lists, bounds, best, np.int64(0)), True
    while changed:  # a point of another class may have made a waiting cell matter
        changed = False
        for place in range(waiting):
            node = put_off[place]
            if node:
                put(bounds, 0, _to_box(block, boxes[node], keep))
                if _matters(get(bounds, 0), sole[node], keep, best):
                    nodes[0], put_off[place], changed = node, 0, True
                    waiting = _search(block, tree, lists, bounds, best, waiting)
                elif not are_before(get(bounds, 0), get(best, len(best) - 1)):
                    put_off[place] = 0


@kernel
def _vote(pixels: Any, order: Any, tree: Any, scratch: Any, winners: Any, shares: Any) -> None:
    block, lists, bounds, best, votes, spare = scratch
    for start in range(0, len(order), LANES):
        some = order[start : start + LANES]
        for axis in range(len(block)):
            for i in range(LANES):
                block[axis, i] = pixels[axis, some[min(i, len(some) - 1)]]
        _find(block, tree, lists, bounds, best)
        for label in range(len(votes)):
            count, wanted = every(0), tagged(every(0), 0, label)
            for rank in range(len(best)):
                theirs = lanes.are_same(tagged(get(best, rank), ~tree[4], 0), wanted)
                count = lanes.add_at(count, theirs, 1)
            put(votes, label, count)
        put(spare, 0, lanes.choose(votes, 0, 1, len(votes)))
        for i in range(len(some)):
            winners[some[i]] = spare[0, i]
        for label in range(len(shares)):
            for i in range(len(some)):
                shares[label, some[i]] = votes[label, i] / len(best)


@kernel
def _coarsen(values: Any, steps: Any) -> None:
    for i in range(len(values)):
        step = values[i] * np.float32(_STEPS) + np.float32(2**15)
        steps[i] = np.uint16(min(step, np.float32(2**16 - 1)) if step > 0 else np.float32(0))


def _alike_in_order(pixels: NDArray[np.float32], valid: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Return the valid pixels' positions, with similar ones together."""
    steps = np.empty((min(len(pixels), _SORTED_AXES), len(valid)), np.uint16)
    for values, row in zip(pixels, steps, strict=False):
        _coarsen(values, row)
    places = similar_together(steps, np.ones(len(steps)), valid, LANES)
    order = np.empty_like(places)
    scatter(np.arange(len(valid), dtype=np.uint32), places, order)
    return order[: np.count_nonzero(valid)]


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The commonest class among the nearest points wins, the first on a tie.

    Attributes:
        points: (points, axes). The search is quickest on principal axes, in `tree_order`.
        labels: The class of each.
        size: The numbers of classes and of neighbours.
    """

    points: NDArray[np.float32]
    labels: NDArray[np.int32]
    size: NDArray[np.int32]

    def __post_init__(self) -> None:
        (classes, neighbours), (count, axes) = self.size.tolist(), self.points.shape
        if not (
            lanes.are_floats((self.points, (count, axes)))
            and self.labels.dtype == self.size.dtype == np.int32
            and self.labels.shape == (count,)
            and 1 <= neighbours <= min(count, MOST_NEIGHBOURS)
            and 0 <= self.labels.min() <= self.labels.max() < classes < 2**16
        ):
            raise ValueError("the arrays do not describe labelled points")

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.size[0]), self.points.shape[1]

    @cached_property
    def _tree(self) -> tuple[Any, ...]:
        starts = _leaf_starts(len(self.points), _depth(len(self.points)))
        boxes, labels = _ranges(self.points, starts), _ranges(self.labels, starts)
        sole = np.where(labels[:, 0] == labels[:, 1], labels[:, 0], -1)
        keep = 2**31 - 2 ** (self.shape[0] - 1).bit_length()
        return self.points, self.labels, starts, boxes, np.int32(keep), sole

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        (classes, axes), pixels = self.shape, pixels.astype(np.float32, copy=False)
        block, *rest = map(lanes.lane_rows, (axes, _STACK, int(self.size[1]), classes, 1))
        lists = np.empty(_STACK, np.int64), np.empty(len(self._tree[3]), np.int64)
        scratch = block, lists, *rest
        winners = np.zeros(len(valid), np.uint16)
        shares = np.zeros((classes * probabilities, len(valid)), np.float32)
        _vote(pixels, _alike_in_order(pixels, valid), self._tree, scratch, winners, shares)
        return Decision(winners, shares if probabilities else None)
