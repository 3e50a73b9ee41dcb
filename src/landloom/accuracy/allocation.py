"""How many points a sample needs, and how they are shared among its strata."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landloom.errors import OptionError


def sample_size(areas: NDArray[Any], expected_accuracy: ArrayLike, target_error: float) -> int:
    """Return the points that give overall accuracy a standard error (Olofsson 2014, eq. 13).

    Args:
        areas: Of the strata.
        expected_accuracy: The user's accuracy that each is thought to have, from 0 to 1.
        target_error: The standard error wanted, such as 0.01.
    """
    if not 0 < target_error < 0.5:
        raise OptionError(f"Give the target error as a share, such as 0.01, not {target_error:g}.")
    accuracy = np.asarray(expected_accuracy)
    spread = np.average(
        np.sqrt(accuracy * (1 - accuracy)) + np.zeros(np.shape(areas)), weights=areas
    )
    return math.ceil((spread / target_error) ** 2)


def allocate(
    size: int, weights: NDArray[Any], least: ArrayLike, most: NDArray[Any]
) -> NDArray[np.int64]:
    """Share out points in proportion to weights, keeping each stratum within its limits."""
    floor = np.minimum(least, most)
    if floor.sum() > size:
        raise OptionError(
            f"{len(weights):,} strata need at least {floor.sum():,} points, not {size:,}. "
            "Raise --size, or lower --minimum."
        )
    if most.sum() < size:
        raise OptionError(f"The map has only {most.sum():,} pixels, fewer than {size:,} points.")
    weights = np.maximum(weights / weights.sum(), 1e-15)
    low, high = 0.0, float(size / weights.min())
    for _ in range(200):
        middle = (low + high) / 2
        enough = (middle * weights).clip(floor, most).sum() >= size
        low, high = (low, middle) if enough else (middle, high)
    ideal = (high * weights).clip(floor, most)
    counts = np.floor(ideal).astype(np.int64)
    counts[np.argsort(counts - ideal, kind="stable")[: size - counts.sum()]] += 1
    return counts
