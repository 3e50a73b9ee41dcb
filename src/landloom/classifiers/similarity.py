"""Ordering pixels so that neighbours in the order are alike, and take the same paths in a tree.

A k-d tree is fitted to a sample of the pixels, and all are sorted by their cell in it. The order
only affects speed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.rule import kernel

_SAMPLE_PER_CELL = 4
_MOST_ROWS = 16
_CHUNK = 2048


@kernel
def _descend(ranks: Any, start: int, splits: Any, levels: int, cells: Any) -> None:
    """Move pixels down a tree in heap order, whose splits are `row << 16 | rank`."""
    flat, width, first = ranks.reshape(-1), np.uint64(ranks.shape[1]), np.uint64(start)
    for _ in range(levels):
        for i in range(len(cells)):
            split = np.uint64(splits[cells[i]])
            rank = flat[(split >> np.uint64(16)) * width + first + np.uint64(i)]
            cells[i] += cells[i] + np.uint16(rank > np.uint16(split))


@kernel
def _fit(sample: Any, weights: Any, depth: int, splits: Any, cells: Any, sums: Any) -> None:
    """Split each cell at its mean, along the row in which its pixels spread most."""
    for level in range(depth):
        for row in range(len(sample)):
            for i in range(len(cells)):
                rank, total = np.float64(sample[row, i]), sums[cells[i], row]
                total[0] += 1
                total[1] += rank
                total[2] += rank * rank
        for cell in range(1 << level, 2 << level):
            widest = -1.0
            for row in range(len(sample)):
                mean = sums[cell, row, 1] / max(sums[cell, row, 0], 1)
                spread = (sums[cell, row, 2] - mean * sums[cell, row, 1]) * weights[row] ** 2
                if spread > widest:
                    widest, splits[cell] = spread, row << 16 | int(mean)
        _descend(sample, 0, splits, 1, cells)


@kernel
def _sort(
    ranks: Any, valid: Any, splits: Any, depth: int, cells: Any, starts: Any, order: Any
) -> None:
    for start in range(0, len(cells), _CHUNK):
        _descend(ranks, start, splits, depth, cells[start : start + _CHUNK])
    for i in range(len(cells)):
        cells[i] *= valid[i]  # cell 0 collects the invalid pixels
        starts[cells[i]] += 1
    total = 0
    for cell in range(len(starts)):
        starts[cell], total = total, total + starts[cell]
    for i in range(len(cells)):
        order[starts[cells[i]]] = i
        starts[cells[i]] += 1


def similar_together(
    ranks: NDArray[np.uint16], weights: NDArray[np.float64], valid: NDArray[np.bool_], cell: int
) -> NDArray[np.uint32]:
    """Return the indices of the valid pixels, similar ones together.

    Args:
        ranks: (rows, pixels), the rows that matter most first.
        weights: For each row, how much a difference of one rank matters.
        valid: Which pixels to order.
        cell: About how many pixels need no order among themselves.
    """
    count = int(np.count_nonzero(valid))
    depth = min((count // cell).bit_length(), 14)
    ranks, cells = ranks[:_MOST_ROWS], 2 << depth
    picked = np.arange(0, len(valid), count // (_SAMPLE_PER_CELL << depth) | 1)
    sample = np.ascontiguousarray(ranks[:, picked[valid[picked]]])
    splits, sums = np.zeros(cells, np.uint32), np.zeros((cells // 2, len(ranks), 3))
    _fit(sample, weights, depth, splits, np.ones(sample.shape[1], np.uint16), sums)
    order, starts = np.empty(len(valid), np.uint32), np.zeros(cells, np.uint32)
    _sort(ranks, valid, splits, depth, np.ones(len(valid), np.uint16), starts, order)
    return order[len(valid) - count :]
