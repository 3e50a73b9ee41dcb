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


@kernel
def _search(block: Any, tree: Any, nodes: Any, bounds: Any, best: Any) -> None:
    """Fill `best` for a block. The tree is in heap order, and the nearer child goes first."""
    points, labels, starts, boxes, keep = tree
    for rank in range(len(best)):
        put(best, rank, tagged(every(0), 0, 0x7FFFFFFF))
    put(bounds, 0, every(0))
    nodes[0], top, leaves = 1, 0, len(starts) - 1
    while top >= 0:
        node = nodes[top]
        if not are_before(get(bounds, top), get(best, len(best) - 1)):
            top -= 1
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


@kernel
def _vote(pixels: Any, order: Any, tree: Any, scratch: Any, winners: Any, shares: Any) -> None:
    block, nodes, bounds, best, votes, spare = scratch
    for start in range(0, len(order), LANES):
        some = order[start : start + LANES]
        for axis in range(len(block)):
            for i in range(LANES):
                block[axis, i] = pixels[axis, some[min(i, len(some) - 1)]]
        _search(block, tree, nodes, bounds, best)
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
        leaves = len(starts) - 1
        boxes = np.zeros((2 * leaves, self.shape[1], 2), np.float32)
        for side, bound in enumerate((np.minimum, np.maximum)):
            level, first = bound.reduceat(self.points, starts[:-1]), leaves
            while first > 1:
                boxes[first : 2 * first, :, side] = level
                level, first = bound(level[::2], level[1::2]), first // 2
        keep = 2**31 - 2 ** (self.shape[0] - 1).bit_length()
        return self.points, self.labels, starts, boxes, np.int32(keep)

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        (classes, axes), pixels = self.shape, pixels.astype(np.float32, copy=False)
        block, *rest = map(lanes.lane_rows, (axes, _STACK, int(self.size[1]), classes, 1))
        scratch = block, np.empty(_STACK, np.int64), *rest
        winners = np.zeros(len(valid), np.uint16)
        shares = np.zeros((classes * probabilities, len(valid)), np.float32)
        _vote(pixels, _alike_in_order(pixels, valid), self._tree, scratch, winners, shares)
        return Decision(winners, shares if probabilities else None)
