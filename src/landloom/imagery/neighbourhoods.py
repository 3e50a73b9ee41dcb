"""Sums and maxima over squares. Each adds in a fixed order, so windows do not change a result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.compiling import kernel


@kernel
def _fold(
    values: NDArray[Any], size: int, largest: bool, line: NDArray[Any], out: NDArray[Any]
) -> None:
    for row in range(out.shape[0]):
        for column in range(len(line)):
            line[column] = values[row, column]
        for down in range(1, size):
            for column in range(len(line)):
                own = values[row + down, column]
                line[column] = max(line[column], own) if largest else line[column] + own
        for column in range(out.shape[1]):
            out[row, column] = line[column]
        for across in range(1, size):
            later = line[across:]
            for column in range(out.shape[1]):
                own = out[row, column]
                out[row, column] = max(own, later[column]) if largest else own + later[column]


def over_squares(values: NDArray[Any], size: int, *, largest: bool = False) -> NDArray[Any]:
    """Return the sum or the maximum of each square; the result is `size` − 1 smaller each way."""
    out = np.empty((values.shape[0] - size + 1, values.shape[1] - size + 1), values.dtype)
    _fold(np.ascontiguousarray(values), size, largest, np.empty(values.shape[1], values.dtype), out)
    return out
