"""Standardising bands, for the methods that measure across them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.methods.base import spread_of


def standardise(values: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the means and inverse deviations (2, bands), and the values as kernels see them."""
    inverse = np.minimum(1 / spread_of(values), 1e30)
    scaling = np.array([values.mean(axis=0, dtype=float), inverse], np.float32)
    return scaling, (values - scaling[0]) * scaling[1]
