"""The push between all pairs of points in t-SNE, by a Barnes–Hut tree that is walked per leaf.

Points are sorted along a Hilbert curve and cut into leaves of 32. A leaf gathers one list of what
pushes it (near points, and far nodes as one mass), over which its points then run at vector speed.
"""

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel, loose_kernel
from landloom.manifold.powers import f32, power
from landloom.manifold.space import Floats, Rows

LEAF = 32
_OPENING = 0.8  # the most that a far node's diagonal may be, of its distance from the leaf
_LIST = 4096
_MASS, _X, _Y, _LEFT, _RIGHT, _LOW, _HIGH = range(7)


@kernel
def _hilbert_keys(cells: NDArray[np.int32], keys: NDArray[np.int64]) -> None:
    for point in range(len(keys)):
        x, y, key = np.int64(cells[point, 0]), np.int64(cells[point, 1]), np.int64(0)
        for level in range(15, -1, -1):
            right, up = x >> level & 1, y >> level & 1
            key = key << 2 | 3 * right ^ up
            flip = -(right & ~up)
            swap = (x ^ y) & (up - 1)
            x, y = x ^ flip ^ swap, y ^ flip ^ swap
        keys[point] = key << 31 | point


def curve_order(points: Floats) -> Rows:
    """Return the order of points along a Hilbert curve."""
    cells = ((points - points.min()) * (65_535 / (np.ptp(points) or 1))).astype(np.int32)
    keys = np.empty(len(points), np.int64)
    _hilbert_keys(cells, keys)
    return np.sort(keys) & (2**31 - 1)


@kernel
def _build(points: Floats, order: Rows, sorted_xy: Floats, nodes: Floats) -> None:
    first = len(nodes) // 2
    for node in range(len(nodes) - 1, 0, -1):
        mass = x = y = 0.0
        left = low = np.inf
        right = high = -np.inf
        if node >= first:
            for i in range((node - first) * LEAF, min((node - first + 1) * LEAF, len(order))):
                px, py = points[order[i], 0], points[order[i], 1]
                sorted_xy[0, i], sorted_xy[1, i] = px, py
                mass, x, y = mass + 1, x + px, y + py
                left, right, low, high = min(left, px), max(right, px), min(low, py), max(high, py)
        else:
            for child in (nodes[2 * node], nodes[2 * node + 1]):
                mass += child[_MASS]
                x, y = x + child[_MASS] * child[_X], y + child[_MASS] * child[_Y]
                left, right = min(left, child[_LEFT]), max(right, child[_RIGHT])
                low, high = min(low, child[_LOW]), max(high, child[_HIGH])
        own = nodes[node]
        own[_MASS], own[_X], own[_Y] = mass, x / max(mass, 1), y / max(mass, 1)
        own[_LEFT], own[_RIGHT], own[_LOW], own[_HIGH] = left, right, low, high


@loose_kernel
def _push(x: f32, y: f32, listed: Floats, count: int, freedom: f32) -> tuple[f32, f32, f32]:
    along_x = along_y = total = f32(0)
    xs, ys, masses, inverse = listed[0], listed[1], listed[2], f32(1) / freedom
    for other in range(count):
        dx, dy = x - xs[other], y - ys[other]
        near = f32(1) / (f32(1) + (dx * dx + dy * dy) * inverse)
        weight = masses[other] * (near if freedom == f32(1) else power(near, freedom))
        total += weight
        along_x += weight * near * dx
        along_y += weight * near * dy
    return along_x, along_y, total


@kernel
def _repel(
    sorted_xy: Floats,
    order: Rows,
    nodes: Floats,
    leaves: tuple[int, int],
    freedom: f32,
    listed: Floats,
    out: Floats,
) -> None:
    first = len(nodes) // 2
    for leaf in range(*leaves):
        own, members = nodes[first + leaf], range(leaf * LEAF, min((leaf + 1) * LEAF, len(order)))
        for i in members:
            out[order[i], 0], out[order[i], 1], out[order[i], 2] = 0, 0, -1  # not with itself
        node, count = 1, 0
        while node:
            other = nodes[node]
            dx = max(own[_LEFT] - other[_X], other[_X] - own[_RIGHT], f32(0))
            dy = max(own[_LOW] - other[_Y], other[_Y] - own[_HIGH], f32(0))
            width, height = other[_RIGHT] - other[_LEFT], other[_HIGH] - other[_LOW]
            # The kernel is flat within a unit or so, so what is far smaller is always one mass.
            reach = f32(_OPENING**2) * (dx * dx + dy * dy) + f32(0.04) * min(freedom, f32(1))
            if not other[_MASS]:
                pass
            elif width * width + height * height < reach:
                listed[0, count], listed[1, count] = other[_X], other[_Y]
                listed[2, count] = other[_MASS]
                count += 1
            elif node < first:
                node *= 2
                continue
            else:
                for i in range((node - first) * LEAF, (node - first) * LEAF + int(other[_MASS])):
                    listed[0, count], listed[1, count] = sorted_xy[0, i], sorted_xy[1, i]
                    listed[2, count] = 1
                    count += 1
            while node & 1:  # on to the next sibling of the nearest ancestor that has one
                node >>= 1
            node += node > 0
            if not node or count > _LIST - 2 * LEAF:
                while count % 32:  # a whole number of vectors
                    listed[0, count] = listed[1, count] = listed[2, count] = 0
                    count += 1
                for i in members:
                    push = _push(sorted_xy[0, i], sorted_xy[1, i], listed, count, freedom)
                    for axis in range(3):
                        out[order[i], axis] += push[axis]
                count = 0


class Repulsion:
    """Computes, for each point, Σ w^(1 + 1/ν) (yᵢ − yⱼ) and Σ w, where w = (1 + d²/ν)^−ν.

    Attributes:
        sums: Those three numbers for each point, once `add` has covered every part.
    """

    def __init__(self, count: int, freedom: float) -> None:
        self._leaves, self._freedom = -(-count // LEAF), f32(freedom)
        self._nodes = np.zeros((2 << (self._leaves - 1).bit_length(), 8), np.float32)
        self._sorted = np.empty((2, count), np.float32)
        self._order: Rows = np.arange(count)
        self.sums = np.empty((count, 3), np.float32)

    def place(self, points: Floats) -> None:
        """Build the tree."""
        self._order = curve_order(points)
        _build(points, self._order, self._sorted, self._nodes)

    def add(self, part: int, parts: int) -> None:
        """Fill one part of `sums`. Parts may run in threads."""
        leaves = (self._leaves * part // parts, self._leaves * (part + 1) // parts)
        listed = np.empty((3, _LIST), np.float32)
        _repel(self._sorted, self._order, self._nodes, leaves, self._freedom, listed, self.sums)
