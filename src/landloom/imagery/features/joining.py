"""From SLIC's clusters, which are ragged, to connected objects without tiny fragments."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel
from landloom.imagery.features.superpixels import NO_OBJECT, Labels

_LOOSE = -2


def least_pixels(size: int) -> int:
    """Return the size below which a piece is shared out among its neighbours."""
    return max(size * size // 4, 2)


@kernel
def _root(parents: Any, place: int) -> int:
    while parents[place] != place:
        parents[place] = parents[parents[place]]
        place = parents[place]
    return place


@kernel
def _number_pieces(labels: Any, width: int, pieces: Any, firsts: Any) -> int:
    """Union-find in which a piece's root is its first pixel."""
    for start in range(0, len(labels), width):
        for i in range(start, start + width):
            left = i > start and labels[i - 1] == labels[i]
            pieces[i] = pieces[i - 1] if left else i
            if start and labels[i - width] == labels[i]:
                if left and labels[i - width - 1] == labels[i]:
                    continue  # joined already, one pixel earlier
                ours, above = _root(pieces, i), _root(pieces, i - width)
                pieces[max(ours, above)] = min(ours, above)
    found = 0
    for i in range(len(labels)):
        if labels[i] == NO_OBJECT:
            pieces[i] = NO_OBJECT
        elif pieces[i] == i:
            pieces[i], firsts[found] = found, i
            found += 1
        else:
            pieces[i] = pieces[pieces[i]]
    return found


def _pieces(labels: Labels) -> tuple[Labels, Labels]:
    """Number the pieces whose pixels share sides and a label; also return their first pixels."""
    pieces, firsts = np.empty(labels.size, np.int32), np.empty(labels.size, np.int32)
    found = _number_pieces(labels.ravel(), labels.shape[1], pieces, firsts)
    return pieces.reshape(labels.shape), firsts[:found].copy()


@kernel
def _add_up(values: Any, labels: Any, sums: Any) -> None:
    for i in range(len(labels)):
        if labels[i] >= 0:
            total = sums[np.uint64(labels[i])]
            for band in range(len(values)):
                total[band] += values[band, i]


@kernel
def _grow(
    values: Any, weights: Any, means: Any, labels: Any, cell: int, loose: Any, taken: Any
) -> None:
    """Find for each loose pixel the most similar of the objects beside it in its cell, if any."""
    height, width = labels.shape
    for number, place in enumerate(loose):
        row, column = divmod(place, width)
        top, left = row - row % cell, column - column % cell
        bottom, right, least, best = (
            min(top + cell, height),
            min(left + cell, width),
            np.inf,
            _LOOSE,
        )
        for y, x in ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)):
            if top <= y < bottom and left <= x < right and 0 <= labels[y, x] != best:
                mean, distance = means[labels[y, x]], 0.0
                for band in range(len(values)):
                    distance += ((values[band, place] - mean[band]) * weights[band]) ** 2
                if distance < least or best == _LOOSE:
                    least, best = distance, labels[y, x]
        taken[number] = best


def join(values: NDArray[Any], clusters: Labels, weights: Any, size: int) -> tuple[Labels, Labels]:
    """Return objects, numbered in the order of their first pixels, and those pixels' flat places.

    Pieces that are large enough grow into the others: freely by `size` pixels, and then to the
    ends of the cells that they have entered. What is left of a cell is an object of its own.
    """
    pieces, firsts = _pieces(clusters)
    flat, width = values.reshape(len(values), -1), clusters.shape[1]
    pixels = np.bincount(pieces.ravel() + 1, minlength=len(firsts) + 1)[1:]
    large = pixels >= least_pixels(size)
    numbers = np.append(np.where(large, np.cumsum(large) - 1, _LOOSE), NO_OBJECT)
    labels = numbers.astype(np.int32)[pieces]
    means = np.zeros((np.count_nonzero(large), len(values)))
    _add_up(flat, labels.ravel(), means)
    means /= pixels[large, None]
    loose = np.flatnonzero(labels == _LOOSE)
    for step in count():
        taken = np.empty(len(loose), np.int32)
        _grow(flat, weights, means, labels, labels.size if step < size else size, loose, taken)
        if (left := taken == _LOOSE).all():
            break
        labels.ravel()[loose], loose = taken, loose[left]
    labels.ravel()[loose] = len(means) + loose // width // size * width + loose % width // size
    return _pieces(labels)
