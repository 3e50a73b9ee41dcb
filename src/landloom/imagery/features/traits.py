"""What is measured of each object: spectrum, texture and shape."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel
from landloom.imagery.features.superpixels import NO_OBJECT, Labels

_OF_ALL_BANDS = ("roughness", "edge", "pixels", "compactness", "elongation")
_COUNT, _Y, _X, _YY, _XX, _XY, _INNER, _INNER_STEP, _OUTER, _OUTER_STEP = range(10)


def trait_names(bands: Sequence[str]) -> list[str]:
    """Return the names of the traits that follow the bands' means."""
    return [*(f"{band}_sd" for band in bands), *(f"object_{name}" for name in _OF_ALL_BANDS)]


@kernel
def _add_bands(values: Any, labels: Any, origins: Any, sums: Any) -> None:
    """Values count from the first pixel's, so that a small spread of large ones is not lost."""
    for i in range(len(labels)):
        if labels[i] != NO_OBJECT:
            total, origin = sums[np.uint64(labels[i])], origins[np.uint64(labels[i])]
            for band in range(len(values)):
                value = values[band, i] - origin[band]
                total[0, band] += value
                total[1, band] += value * value


@kernel
def _add_places(labels: Any, tops: Any, lefts: Any, sums: Any) -> None:
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            own = labels[row, column]
            if own != NO_OBJECT:
                total, y, x = sums[own], row - tops[own], column - lefts[own]
                for place, term in enumerate((1, y, x, y * y, x * x, x * y)):
                    total[place] += term


@kernel
def _add_steps(values: Any, weights: Any, labels: Any, down: int, steps: Any, sums: Any) -> None:
    """Sum the differences between pixels and their neighbours below, or else to the right."""
    across = 1 - down
    count = labels.shape[1] - across
    for row in range(labels.shape[0] - down):
        for i in range(count):
            steps[i] = 0
        for band in range(len(values)):
            here, there, weight = (
                values[band, row],
                values[band, row + down][across:],
                weights[band],
            )
            for i in range(count):
                step = (np.float32(here[i]) - np.float32(there[i])) * weight
                steps[i] += step * step
        for i in range(count):
            own, other, step = labels[row, i], labels[row + down, i + across], np.sqrt(steps[i])
            if own == other != NO_OBJECT:
                sums[own, _INNER] += 1
                sums[own, _INNER_STEP] += step
            elif min(own, other) != NO_OBJECT:
                for side in (own, other):
                    sums[side, _OUTER] += 1
                    sums[side, _OUTER_STEP] += step


def _shapes(sums: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    count = sums[:, _COUNT]
    y, x, yy, xx, xy = (sums[:, _Y : _XY + 1] / count[:, None]).T
    yy, xx, xy = yy - y * y + 1 / 12, xx - x * x + 1 / 12, xy - x * y  # pixels are squares
    middle, half_gap = (yy + xx) / 2, np.sqrt(((yy - xx) / 2) ** 2 + xy**2)
    perimeter = 4 * count - 2 * sums[:, _INNER]
    return [count, 16 * count / perimeter**2, np.sqrt((middle + half_gap) / (middle - half_gap))]


def measure(values: NDArray[Any], labels: Labels, firsts: Labels, weights: Any) -> NDArray[Any]:
    """Return (traits, objects) as float32: the bands' means, and then those of `trait_names`."""
    flat, width = values.reshape(len(values), -1), labels.shape[1]
    origins = np.ascontiguousarray(flat[:, firsts].T, float)
    spectra, sums = np.zeros((len(firsts), 2, len(values))), np.zeros((len(firsts), 10))
    _add_bands(flat, labels.ravel(), origins, spectra)
    _add_places(labels, firsts // width, firsts % width, sums)
    for down in (0, 1):
        _add_steps(values, weights, labels, down, np.empty(width, np.float32), sums)
    mean, square = spectra.transpose(1, 2, 0) / sums[:, _COUNT]
    steps = sums[:, [_INNER_STEP, _OUTER_STEP]] / np.maximum(sums[:, [_INNER, _OUTER]], 1)
    spread = np.sqrt((square - mean**2).clip(0))
    return np.vstack([origins.T + mean, spread, steps.T, *_shapes(sums)], dtype=np.float32)
