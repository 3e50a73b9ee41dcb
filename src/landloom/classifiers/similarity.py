"""Ordering pixels so that neighbours in the order are alike, and take the same paths in a tree.

A k-d tree is fitted to a sample of the pixels, and all are sorted by their cell in it. The order
only affects speed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel

_SAMPLE_PER_CELL = 8
_MOST_ROWS = 16
_CHUNK = 1024


@kernel
def _descend(ranks: Any, splits: Any, levels: int, cells: Any) -> None:
    """Move pixels down a tree in heap order; a split is a row's offset in `ranks`, and a rank."""
    offsets, limits = splits[0], splits[1]
    for start in range(0, len(cells), _CHUNK):
        some, flat = cells[start : start + _CHUNK], ranks.reshape(-1)[start:]
        for _ in range(levels):  # level by level, so that many pixels' loads overlap
            for i in range(len(some)):
                cell = np.uint64(some[i])
                some[i] = cell + cell + np.uint64(flat[offsets[cell] + np.uint64(i)] > limits[cell])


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
                    widest = spread
                    splits[0, cell], splits[1, cell] = row * sample.shape[1], int(mean)
        _descend(sample, splits, 1, cells)


@kernel
def _count_off(cells: Any, valid: Any, starts: Any, places: Any) -> None:
    """Give each pixel its place in a counting sort by cell, the invalid ones last."""
    for i in range(len(cells)):
        cells[i] = cells[i] if valid[i] else len(starts) - 1
        starts[cells[i]] += 1
    total = 0
    for cell in range(len(starts)):
        starts[cell], total = total, total + starts[cell]
    for i in range(len(cells)):
        places[i] = starts[cells[i]]
        starts[cells[i]] += 1


@kernel
def scatter(values: Any, places: Any, target: Any) -> None:
    """Do `target[places] = values`, without NumPy's conversion and checks of the indices."""
    for i in range(len(places)):
        target[places[i]] = values[i]


def similar_together(
    ranks: NDArray[np.uint16], weights: NDArray[np.float64], valid: NDArray[np.bool_], cell: int
) -> NDArray[np.uint32]:
    """Return a new place for each pixel: the valid ones first, and similar ones together.

    Args:
        ranks: (rows, at least the pixels), the rows that matter most first.
        weights: For each row, how much a difference of one rank matters.
        valid: Which pixels are to be decided.
        cell: About how many pixels need no order among themselves.
    """
    count = int(np.count_nonzero(valid))
    depth, cells = min((count // cell).bit_length(), 14), np.ones(len(valid), np.uint16)
    if depth:
        picked = np.arange(0, len(valid), count // (_SAMPLE_PER_CELL << depth) | 1)
        sample = np.ascontiguousarray(ranks[:_MOST_ROWS, picked[valid[picked]]])
        splits, sums = np.zeros((2, 1 << depth), np.uint64), np.zeros((1 << depth, len(sample), 3))
        _fit(sample, weights, depth, splits, np.ones(sample.shape[1], np.uint16), sums)
        splits[0] = splits[0] // max(sample.shape[1], 1) * ranks.shape[1]
        _descend(ranks, splits, depth, cells)
    places = np.empty(len(valid), np.uint32)
    _count_off(cells, valid, np.zeros((2 << depth) + 1, np.uint32), places)
    return places
