"""One value from many dates. The kernels treat a run of pixels in step, in vector instructions."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel
from landloom.imagery.series import Floats, Stack

_RUN = 256


@cache
def _network(size: int) -> NDArray[np.int32]:
    """Return the pairs of Batcher's merge exchange (Knuth 5.2.2 M), which sort anything."""
    pairs: list[tuple[int, int]] = []
    p = top = 1 << max(size - 1, 1).bit_length() - 1
    while p:
        q, r, d = top, 0, p
        while d:
            pairs += [(i, i + d) for i in range(size - d) if i & p == r]
            q, r, d = q >> 1, p, q - p
        p >>= 1
    return np.array(pairs, np.int32).reshape(-1, 2)


@kernel
def _percentiles(
    values: Any,
    band: int,
    clear: Any,
    scales: Any,
    offsets: Any,
    dates: Any,
    counts: Any,
    pairs: Any,
    shares: Any,
    work: Any,
    out: Any,
) -> None:
    for start in range(0, len(counts), _RUN):
        size = min(_RUN, len(counts) - start)
        for row in range(len(dates)):
            date = dates[row]
            given, seen, line = values[date, band, start:], clear[date, start:], work[row]
            scale, offset = scales[date, band], offsets[date, band]
            for i in range(size):
                value = np.float32(given[i]) * scale + offset
                line[i] = value if seen[i] else np.float32(np.inf)  # these sort to the end
        for pair in range(len(pairs)):
            low, high = work[pairs[pair, 0]], work[pairs[pair, 1]]
            for i in range(_RUN):
                a, b = low[i], high[i]
                low[i], high[i] = (a if a < b else b), (b if a < b else a)
        for which in range(len(shares)):
            result, own = out[which, start:], counts[start:]
            for i in range(size):
                place = shares[which] * max(np.int64(own[i]) - 1, 0)
                below = np.uint64(place)
                a, b = (
                    np.float64(work[below, i]),
                    np.float64(work[below + np.uint64(place > below), i]),
                )
                result[i] = a + (b - a) * (place - below) if own[i] else np.nan


def clear_counts(clear: NDArray[np.bool_]) -> NDArray[np.uint16]:
    """Return each pixel's number of clear dates."""
    return clear.view(np.uint8).sum(axis=0, dtype=np.uint16)


def percentiles(stack: Stack, percents: Sequence[float], dates: Any = None) -> Floats:
    """Return (bands, percents, rows, columns), of all or some dates, as `numpy.nanpercentile`."""
    count, bands, *shape = stack.values.shape
    counts = clear_counts(stack.clear if dates is None else stack.clear[dates]).ravel()
    dates = np.arange(count) if dates is None else np.asarray(dates, np.int64)
    values, clear = stack.values.reshape(count, bands, -1), stack.clear.reshape(count, -1)
    out = np.empty((bands, len(percents), len(counts)), "f4")
    work, shares = np.zeros((max(len(dates), 1), _RUN), "f4"), np.array(percents, float) / 100
    for band in range(bands):
        _percentiles(
            values,
            band,
            clear,
            stack.scales,
            stack.offsets,
            dates,
            counts,
            _network(len(dates)),
            shares,
            work,
            out[band],
        )
    return out.reshape(bands, len(percents), *shape)


@kernel
def _distances(
    values: Any, bands: int, clear: Any, scales: Any, offsets: Any, work: Any, gap: Any, sums: Any
) -> None:
    dates, pixels = clear.shape
    for start in range(0, pixels, _RUN):
        size = min(_RUN, pixels - start)
        for date in range(dates):
            for band in range(bands):
                given, line = values[date, band, start:], work[date, band]
                scale, offset = scales[date, band], offsets[date, band]
                for i in range(size):
                    line[i] = np.float32(given[i]) * scale + offset
            for other in range(date):
                for i in range(_RUN):
                    gap[i] = 0
                for band in range(bands):
                    ours, theirs = work[date, band], work[other, band]
                    for i in range(_RUN):
                        gap[i] += (ours[i] - theirs[i]) * (ours[i] - theirs[i])
                one, two = clear[date, start:], clear[other, start:]
                first, second = sums[date, start:], sums[other, start:]
                for i in range(size):
                    distance = np.sqrt(gap[i]) if one[i] & two[i] else np.float32(0)
                    first[i] += distance
                    second[i] += distance


def centrality(stack: Stack, bands: int) -> Floats:
    """Return minus each date's summed distance to the others over the first bands (Flood 2013)."""
    count, shape = len(stack.clear), stack.clear.shape
    sums, work = np.zeros(shape, "f4").reshape(count, -1), np.zeros((count, bands, _RUN), "f4")
    values, clear = stack.values.reshape(count, -1, sums.shape[1]), stack.clear.reshape(count, -1)
    _distances(values, bands, clear, stack.scales, stack.offsets, work, np.zeros(_RUN, "f4"), sums)
    return np.negative(sums, out=sums).reshape(shape)


def best_date(stack: Stack, scores: Floats, bands: int) -> Floats:
    """Return the first bands of each pixel's clear date with the highest score."""
    np.nan_to_num(scores, copy=False, nan=-1e38)
    np.copyto(scores, -np.inf, where=~stack.clear)
    best = scores.argmax(axis=0)
    with np.errstate(over="ignore", invalid="ignore"):  # only nodata is that far out
        chosen = np.take_along_axis(stack.values[:, :bands], best[None, None], axis=0)[0]
        values = chosen * stack.scales.T[:bands, best] + stack.offsets.T[:bands, best]
    return np.where(stack.clear.any(axis=0), values, np.float32(np.nan))


def interpolated(values: Floats, days: Sequence[float], wanted: Sequence[float]) -> Floats:
    """Fill (dates, …) with NaN gaps in at other days, in straight lines; the ends stay level."""

    def sweep(sign: int) -> list[tuple[Floats, Floats]]:
        """For each wanted day, the last value known on one side of it, and how far off that is."""
        value, when = np.full((2, *values.shape[1:]), np.nan, "f4")
        waiting, found = list(range(len(days)))[::-sign], []
        for day in wanted[::sign]:
            while waiting and sign * (day - days[waiting[-1]]) >= 0:
                known = np.isfinite(own := values[date := waiting.pop()])
                np.copyto(value, own, where=known)
                np.copyto(when, np.float32(days[date]), where=known)
            found.append((value.copy(), sign * (np.float32(day) - when)))
        return found[::sign]

    result = np.empty((len(wanted), *values.shape[1:]), "f4")
    for own, (before, back), (after, ahead) in zip(result, sweep(1), sweep(-1), strict=True):
        own[:] = before + (after - before) * (back / np.maximum(back + ahead, np.float32(1e-6)))
        np.copyto(own, np.fmax(before, after), where=np.isnan(own))
    return result
