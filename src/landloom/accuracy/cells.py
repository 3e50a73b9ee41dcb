"""Counting the pixels and ground area of each kind in a window, and finding one by its area."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel

_MOST_KEYS = 1 << 18
_U = np.uint64


class Counted(NamedTuple):
    """For each key that occurs: its pixels, their area, and one of them by its flat position."""

    keys: NDArray[np.intp]
    pixels: NDArray[np.int64]
    areas: NDArray[np.float64]
    examples: NDArray[np.int64]


def combine(factors: Iterable[NDArray[Any]], valid: NDArray[np.bool_]) -> tuple[NDArray[Any], int]:
    """Give each combination of whole numbers a key, from 1; return the keys and a bound on them."""
    keys, count = np.zeros(valid.shape, np.int64), 1
    for factor in factors:
        low, high = int(factor.min()), int(factor.max())
        if high - low >= 1024:
            distinct = np.unique(factor)
            factor, low, high = np.searchsorted(distinct, factor), 0, len(distinct) - 1
        if high > low:
            keys *= high - low + 1
            keys += factor
            keys -= low
            count *= high - low + 1
        if count > _MOST_KEYS:
            distinct = np.unique(keys)
            keys, count = np.searchsorted(distinct, keys), len(distinct)
    keys += 1
    keys *= valid
    return keys, count + 1


@kernel
def _sweep(keys: Any, areas: Any, run: int, tallies: Any, targets: Any, found: Any) -> None:
    """Add up areas by key in reading order, noting the pixel at which a sum passes each target."""
    pixels, totals, examples, upcoming = tallies
    for row in range(keys.shape[0]):
        for part in range(areas.shape[1]):
            some, area = keys[row, part * run : (part + 1) * run], areas[row, part]
            start, key, mixed = row * keys.shape[1] + part * run, some[0], False
            for i in range(len(some)):
                mixed |= some[i] != key
            if not mixed and totals[_U(key)] + len(some) * area <= targets[upcoming[_U(key)]]:
                pixels[_U(key)] += len(some)
                totals[_U(key)] += len(some) * area
                examples[_U(key)] = start
                continue
            for i in range(len(some)):
                own = _U(some[i])
                pixels[own] += 1
                totals[own] += area
                examples[own] = start + i
                while totals[own] > targets[upcoming[own]]:
                    found[upcoming[own]] = start + i
                    upcoming[own] += _U(1)


def sweep(
    keys: NDArray[Any],
    count: int,
    areas: NDArray[np.float64],
    run: int,
    wanted: NDArray[np.intp] | None = None,
    offsets: NDArray[np.float64] | None = None,
) -> tuple[Counted, NDArray[np.int64]]:
    """Count a window's keys, and find the pixel of each wanted key at an offset into its area.

    Args:
        keys: (rows, columns), each below `count`.
        count: That bound.
        areas: (rows, runs): the area of one pixel in each run of columns.
        run: The columns in a run.
        wanted: Keys to find.
        offsets: For each, how much of that key's area lies before the place, in reading order.
    """
    wanted = np.empty(0, np.intp) if wanted is None else wanted
    ends = np.append(-1, np.unique(wanted))  # each key's targets end in one that is never passed
    owners = np.append(wanted, ends)
    targets = np.append(np.empty(0) if offsets is None else offsets, np.full(len(ends), np.inf))
    order = np.lexsort((targets, owners))
    upcoming, found = np.zeros(count, np.uint64), np.zeros(len(order), np.int64)
    upcoming[ends[1:]] = np.searchsorted(owners[order], ends[1:])
    pixels, totals, examples = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.int64)
    _sweep(keys, areas, run, (pixels, totals, examples, upcoming), targets[order], found)
    seen = np.flatnonzero(pixels)
    counted = Counted(seen, pixels[seen], totals[seen], examples[seen])
    return counted, found[np.argsort(order)][: len(wanted)]
