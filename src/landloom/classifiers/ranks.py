"""Replacing band values by their rank among a forest's thresholds.

A value is at or below threshold j exactly when its rank, the number of thresholds below it, is at
most j. So 16-bit ranks decide every split as the values do, whatever their type.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel

MOST_THRESHOLDS = 2**16 - 1
_BUCKETS_PER_THRESHOLD = 8


@kernel
def look_up(keys: NDArray[Any], table: NDArray[Any], found: NDArray[Any]) -> None:
    """Do `found[:] = table[keys]`, without NumPy's conversion and checks of the unsigned keys."""
    for i in range(len(keys)):
        found[i] = table[keys[i]]


@kernel
def _bucket(values: NDArray[Any], scaling: NDArray[np.float32], buckets: NDArray[Any]) -> None:
    low, scale, last = scaling[0], scaling[1], scaling[2]
    for i in range(len(values)):
        place = (values[i] - low) * scale
        buckets[i] = np.uint16(min(place, last) if place > 0 else np.float32(0))


@kernel
def _search(values: NDArray[Any], padded: NDArray[Any], step: int, ranks: NDArray[Any]) -> None:
    """Finish a binary search from each rank, all values in step so that their loads overlap."""
    for start in range(0, len(values), 1024):
        some, found, stride = values[start : start + 1024], ranks[start : start + 1024], step
        while stride:
            ahead = padded[stride - 1 :]
            for i in range(len(some)):
                found[i] += np.uint16(stride * (ahead[found[i]] < some[i]))
            stride >>= 1


class Ranker:
    """Ranks values among up to `MOST_THRESHOLDS` ascending float32 thresholds."""

    def __init__(self, thresholds: NDArray[np.float32]) -> None:
        self.thresholds = thresholds
        self._tables: dict[np.dtype[Any], Any] = {}

    def rank(self, values: NDArray[Any], ranks: NDArray[np.uint16]) -> None:
        """Fill `ranks` for a row of float32 values, or of integers of up to 16 bits."""
        is_float = values.dtype.kind == "f"
        if values.dtype not in self._tables:
            table = self._float_table() if is_float else self._integer_table(values.dtype)
            self._tables[values.dtype] = table
        if is_float:
            scaling, starts, padded, step = self._tables[values.dtype]
            buckets = np.empty(len(values), np.uint16)
            _bucket(values, scaling, buckets)
            look_up(buckets, starts, ranks)
            _search(values, padded, step, ranks)
        else:
            look_up(values.view(f"u{values.itemsize}"), self._tables[values.dtype], ranks)

    def _integer_table(self, dtype: np.dtype[Any]) -> NDArray[np.uint16]:
        every = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)
        return np.searchsorted(self.thresholds, every).astype(np.uint16)

    def _float_table(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
        """Equal-width buckets narrow the search. They keep order, so rounding cannot mislead."""
        cuts = self.thresholds
        count = min(_BUCKETS_PER_THRESHOLD * len(cuts), MOST_THRESHOLDS)
        low, high = (float(cuts[i]) for i in (len(cuts) // 500, -1 - len(cuts) // 500))
        scaling = np.array([low, min(count / max(high - low, 1e-30), 1e30), count], np.float32)
        buckets = np.empty(len(cuts), np.uint16)
        _bucket(cuts, scaling, buckets)
        starts = np.searchsorted(buckets, np.arange(count + 1)).astype(np.uint16)
        step = 1 << (int(np.bincount(buckets).max()).bit_length() - 1)
        return scaling, starts, np.pad(cuts, (0, 2 * step), constant_values=np.inf), step
