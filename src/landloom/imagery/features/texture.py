"""Measures of the square around each pixel. Neighbours with no data are left out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.imagery.neighbourhoods import over_squares

Floats = NDArray[np.float32]
MAX_SIZE = 51


def _means(size: int, centre: Floats, *layers: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the means of layers that share their gaps; NaN where the centre has none."""
    known = np.isfinite(layers[0])
    count = over_squares(np.pad(known, size // 2).astype("f4"), size)
    count[~np.isfinite(centre)] = np.nan
    return [
        over_squares(np.pad(np.where(known, own, 0), size // 2), size) / count for own in layers
    ]


def _mean(values: Floats, size: int) -> Floats:
    return _means(size, values, values)[0]


def _std(values: Floats, size: int) -> Floats:
    mean, square = _means(size, values, exact := values.astype(float), exact**2)
    return np.sqrt((square - mean**2).clip(0)).astype("f4")


def _range(values: Floats, size: int) -> Floats:
    def highest(own: Floats) -> Floats:
        known = np.where(np.isfinite(own), own, np.float32(-np.inf))
        return over_squares(np.pad(known, size // 2, constant_values=-np.inf), size, largest=True)

    return highest(values) + highest(-values) + 0 * values


def _contrast(values: Floats, size: int) -> Floats:
    """Haralick's contrast without grey levels: the mean squared step to the right and down."""
    steps = (np.diff(values, axis=axis, append=np.float32(np.nan)) ** 2 for axis in (0, 1))
    down, right = (np.nan_to_num(_means(size, values, step)[0]) for step in steps)
    return (down + right) / 2 + 0 * values


MEASURES: dict[str, Callable[[Floats, int], Floats]] = {
    "mean": _mean,
    "std": _std,
    "range": _range,
    "contrast": _contrast,
}
