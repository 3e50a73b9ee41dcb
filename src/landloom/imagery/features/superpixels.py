"""SLIC (Achanta et al. 2012) with a bounded reach, so that windows agree exactly.

Each cell of one lattice over the whole scene has a seed, and a pixel chooses among the seeds of
the nine cells around it. Places are counted from a seed's own cell, and sums run in the order of
the grid, so not even rounding depends on where a window starts.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel

Labels = NDArray[np.int32]
NO_OBJECT = -1
ROUNDS = 4
SPAN = 4
"""No two pixels of an object lie more cells apart: it stays within two of its seed's."""
JOINING_REACH = SPAN + 3
"""Cells of `cluster`'s result around a window that decide the objects that touch it."""
REACH = JOINING_REACH + 1 + 2 * ROUNDS
"""Cells of imagery that do. A round carries a seed's influence two cells further."""
_OWN_CELL, _NO_SEED = 4, 9


@kernel
def _add_up(cells: Any, choices: Any, size: int, sums: Any) -> None:
    """Sum the bands, rows, columns and number of each seed's pixels."""
    rows, columns, bands, _ = cells.shape
    for row in range(rows):
        for column in range(columns):
            cell, chosen = cells[row, column], choices[row, column]
            for y in range(size):
                for x in range(size):
                    i = np.uint64(y * size + x)
                    choice = np.int64(chosen[i])
                    if choice == _NO_SEED:
                        continue
                    down, across = choice // 3 - 1, choice % 3 - 1
                    total = sums[np.uint64(row + down), np.uint64(column + across)]
                    for band in range(bands):
                        total[band] += cell[band, i]
                    total[bands] += y - down * size
                    total[bands + 1] += x - across * size
                    total[bands + 2] += 1


@kernel
def _try_seed(cell: Any, seed: Any, y: Any, x: Any, places: Any, distances: Any) -> None:
    ys, xs = places[0], places[1]
    for i in range(len(distances)):
        distances[i] = (ys[i] - y) * (ys[i] - y) + (xs[i] - x) * (xs[i] - x)
    for band in range(len(cell)):
        values, centre = cell[band], seed[band]
        for i in range(len(distances)):
            distances[i] += (values[i] - centre) * (values[i] - centre)


@kernel
def _choose(
    cells: Any, seeds: Any, size: int, pull: Any, places: Any, scratch: Any, choices: Any
) -> None:
    """Give each pixel its nearest seed. `pull` is what a step of one pixel counts for."""
    rows, columns, bands, count = cells.shape
    distances, least, best = scratch[0], scratch[1], scratch[2]
    for row in range(rows):
        for column in range(columns):
            chosen = choices[row, column]
            for i in range(count):
                least[i], best[i] = np.inf, chosen[i]
            for choice in range(9):
                down, across = choice // 3 - 1, choice % 3 - 1
                if not (0 <= row + down < rows and 0 <= column + across < columns):
                    continue
                seed, number = seeds[row + down, column + across], np.float32(choice)
                if not seed[bands + 2]:
                    continue
                y = (seed[bands] + np.float32(down * size)) * pull
                x = (seed[bands + 1] + np.float32(across * size)) * pull
                _try_seed(cells[row, column], seed, y, x, places, distances)
                for i in range(count):
                    closer = distances[i] < least[i]
                    best[i] += (number - best[i]) * np.float32(closer)
                    least[i] = min(least[i], distances[i])
            for i in range(count):
                chosen[i] = _NO_SEED if chosen[i] == _NO_SEED else np.int32(best[i])


@kernel
def _fill_cells(values: Any, valid: Any, weights: Any, size: int, cells: Any, choices: Any) -> None:
    """Lay each cell's pixels side by side, where vector instructions can take them."""
    rows, columns, bands, _ = cells.shape
    for row in range(rows):
        for column in range(columns):
            for y in range(size):
                line, left, start = row * size + y, column * size, y * size
                for x in range(size):
                    known = valid[line, np.uint64(left + x)]
                    choices[row, column, np.uint64(start + x)] = _OWN_CELL if known else _NO_SEED
                for band in range(bands):
                    source, target = values[band, line], cells[row, column, band]
                    for x in range(size):
                        value = np.float32(source[np.uint64(left + x)])
                        target[np.uint64(start + x)] = value * weights[band]


def cluster(
    values: NDArray[Any], valid: NDArray[np.bool_], weights: Any, size: int, compactness: float
) -> Labels:
    """Return each pixel's seed, numbered along the rows of cells, or `NO_OBJECT`.

    Args:
        values: (bands, rows, columns), of whole cells.
        valid: (rows, columns).
        weights: What each band is multiplied by, as float32.
        size: The side of a cell, in pixels.
        compactness: The difference in weighted values that a step of one cell counts for.
    """
    bands, rows, columns = len(values), valid.shape[0] // size, valid.shape[1] // size
    cells = np.empty((rows, columns, bands, size * size), np.float32)
    choices = np.empty((rows, columns, size * size), np.uint8)
    _fill_cells(values, valid, weights, size, cells, choices)
    pull, scratch = np.float32(compactness / size), np.empty((3, size * size), np.float32)
    places = np.indices((size, size), np.float32).reshape(2, -1) * pull
    for _ in range(ROUNDS + 1):
        seeds = np.zeros((rows, columns, bands + 3), np.float32)
        _add_up(cells, choices, size, seeds)
        seeds[..., :-1] /= np.maximum(seeds[..., -1:], 1)
        _choose(cells, seeds, size, pull, places, scratch, choices)
    steps = [down * columns + across for down in (-1, 0, 1) for across in (-1, 0, 1)]
    labels = np.array([*steps, 0], np.int32)[choices]
    labels += np.arange(rows * columns, dtype=np.int32).reshape(rows, columns, 1)
    labels = labels.reshape(rows, columns, size, size).swapaxes(1, 2).reshape(valid.shape)
    return np.where(valid, labels, np.int32(NO_OBJECT))
