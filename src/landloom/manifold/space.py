"""The space in which patches are compared, and the simple questions that it answers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landloom.errors import VectorError

Floats = NDArray[np.float32]
Rows = NDArray[np.integer[Any]]

DIMENSIONS = 64
MAX_DIMENSIONS = 16_384
_FITTED_ON = 20_000
_CHUNK = 32_768


def checked(vectors: ArrayLike) -> Floats:
    """Return vectors as a float32 array (patches, numbers), or say why they are none."""
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise VectorError("Vectors must be numbers, and equally many for each patch.") from error
    if array.ndim != 2 or not array.size:
        raise VectorError(f"Vectors need the shape (patches, numbers), not {array.shape}.")
    if array.shape[1] > MAX_DIMENSIONS:
        raise VectorError(
            f"These vectors have {array.shape[1]:,} numbers; the limit is {MAX_DIMENSIONS:,}."
        )
    if len(bad := np.flatnonzero(~np.isfinite(array.sum(axis=1, dtype=np.float64)))):
        raise VectorError(
            f"{len(bad):,} of the vectors hold NaN or infinity, first the one in row {bad[0]:,}."
        )
    return array


def spread_over(count: int, most: int) -> Rows:
    """Return up to `most` of `count` rows, in order: a random sample that is always the same."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def principal_axes(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """Return up to `count` axes as columns, largest first, and the variance along each."""
    rows, columns = centred.shape
    basis = None
    if columns > max(3 * count, 512):  # subspace iteration, as in Halko et al. (2011)
        basis = np.random.default_rng(0).standard_normal((columns, count + 64), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
        centred = centred @ basis
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / rows)
    variances, axes = variances[::-1][:count].clip(0), axes[:, ::-1][:, :count]
    axes = axes if basis is None else basis @ axes
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return axes.astype(np.float32), variances.astype(np.float32)


def prepare(vectors: ArrayLike) -> Floats:
    """Return centred vectors of at most 64 numbers, whose mean squared length is about 1.

    Short vectors keep their geometry. Longer ones are standardised, reduced to their principal
    components and half whitened, which finds better neighbours than no or full whitening.
    """
    raw = checked(vectors)
    sample = raw[spread_over(len(raw), _FITTED_ON)].astype(np.float64)
    centre, spread = sample.mean(axis=0), sample.std(axis=0)
    if raw.shape[1] <= DIMENSIONS:
        space = raw - centre.astype(np.float32)
        space /= np.linalg.norm(spread) or 1
        return space
    spread = np.where(spread > 1e-6 * np.abs(centre), spread, np.inf)
    axes, variances = principal_axes(((sample - centre) / spread).astype(np.float32), DIMENSIONS)
    variances += 1e-6 * variances[0] or 1
    weights = axes / spread[:, None] / variances**0.25 / np.sqrt(np.sqrt(variances).sum())
    weights, centre = weights.astype(np.float32), centre.astype(np.float32)
    return np.vstack([(raw[i : i + _CHUNK] - centre) @ weights for i in range(0, len(raw), _CHUNK)])


def _squared_distances(space: Floats, rows: Rows, point: Floats) -> Floats:
    parts = (space[rows[i : i + _CHUNK]] - point for i in range(0, len(rows), _CHUNK))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])


def least_typical_first(space: Floats, rows: Rows) -> Rows:
    """Order rows by their distance from their own mean, farthest first."""
    if not len(rows):
        return rows
    centre = space[rows[spread_over(len(rows), _FITTED_ON)]].mean(axis=0)
    return rows[np.argsort(-_squared_distances(space, rows, centre), kind="stable")]


def most_similar(space: Floats, examples: Rows, among: Rows, count: int) -> Rows:
    """Return the rows nearest to the mean of some examples, nearest first."""
    if not len(among) or not len(examples):
        return among[:0]
    distances = _squared_distances(space, among, space[examples].mean(axis=0))
    best = np.argpartition(distances, min(count, len(among)) - 1)[:count]
    return among[best[np.argsort(distances[best], kind="stable")]]
