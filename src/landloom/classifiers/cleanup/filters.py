"""Filters that decide a pixel from its neighbours. Nodata neither votes nor changes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from landloom.classifiers.cleanup.strips import Mosaic, Numbers, Rows
from landloom.compiling import kernel

_DEVIATIONS = 3


@kernel
def _majority(padded: Any, size: int, votes: Any, found: Any) -> None:
    reach = size // 2
    for y in range(len(found)):
        near = padded[y : y + size]
        votes[:] = 0
        for x in range(1 - size, found.shape[1]):
            for row in range(size):
                votes[near[row, x + size - 1]] += 1
            if x < 0:
                continue
            own = winner = near[reach, x + reach]
            if own and 2 * votes[own] < size * size - votes[0]:
                most, tied = votes[own], False
                for row in range(size):
                    for other in near[row, x : x + size]:
                        if other and other != winner and votes[other] >= most:
                            winner, most, tied = other, votes[other], votes[other] == most
                winner = own if tied else winner
            found[y, x] = winner
            for row in range(size):
                votes[near[row, x]] -= 1


def majority_of(rows: Rows, height: int, classes: int, size: int) -> Rows:
    """Give each pixel the commonest class of the square around it. In a tie it keeps its own."""
    reach = size // 2

    def filtered(top: int, bottom: int) -> Numbers:
        first, last = max(top - reach, 0), min(bottom + reach, height)
        numbers = rows(first, last)
        padded = np.pad(numbers, ((first - top + reach, bottom + reach - last), (reach, reach)))
        found = np.empty((bottom - top, numbers.shape[1]), np.uint16)
        _majority(padded, size, np.zeros(classes + 1, np.int32), found)
        return found

    return filtered


@kernel
def _compete(
    band: Any, usable: Any, top: int, weights: Any, number: int, sums: Any, best: Any, found: Any
) -> None:
    """Blur one class's probabilities row by row, and take the pixels where it now leads."""
    reach, width = len(weights) // 2, band.shape[1]
    down, across = sums[0, reach : reach + width], sums[1, :width]
    for y in range(len(found)):
        sums[:] = 0
        for row in range(max(top + y - reach, 0), min(top + y + reach + 1, len(band))):
            weight, values, used = weights[row - top - y + reach], band[row], usable[row]
            for x in range(width):
                down[x] += weight * np.float32(values[x]) if used[x] else np.float32(0)
        for step in range(len(weights)):
            weight, shifted = weights[step], sums[0, step : step + width]
            for x in range(width):
                across[x] += weight * shifted[x]
        leading, winners, used = best[y], found[y], usable[top + y]
        for x in range(width):
            if used[x] and across[x] > leading[x]:
                leading[x], winners[x] = across[x], number


def smoothed(
    rows: Rows, height: int, probabilities: Mosaic, of_band: Sequence[int], deviation: float
) -> Rows:
    """Give each pixel the class whose probability is highest after a Gaussian blur.

    Args:
        rows: The map. A pixel with no probabilities, or of a class that has no band, stays.
        height: Its rows.
        probabilities: A band for each class.
        of_band: Each band's class number.
        deviation: The Gaussian's, in pixels.
    """
    reach = math.ceil(_DEVIATIONS * deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2).astype(np.float32)

    def filtered(top: int, bottom: int) -> Numbers:
        first, last = max(top - reach, 0), min(bottom + reach, height)
        numbers, (bands, usable) = rows(first, last), probabilities.read(first, last)
        usable &= np.isin(numbers, of_band)
        found = numbers[top - first : bottom - first].copy()
        best = np.zeros(found.shape, np.float32)
        sums = np.empty((2, found.shape[1] + 2 * reach), np.float32)
        for number, band in zip(of_band, bands, strict=True):
            _compete(band, usable, top - first, weights, number, sums, best, found)
        return found

    return filtered
