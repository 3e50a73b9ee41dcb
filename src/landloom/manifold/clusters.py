"""Centres of clusters, and picking patches that differ from each other."""

import warnings

import numpy as np

from landloom.manifold.space import Floats, Rows
from landloom.manifold.threads import one_blas_thread

_POOL = 6_000


def centres(points: Floats, count: int, seed: int, weights: Floats | None = None) -> Floats:
    """Return rough k-means centres."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    start = "k-means++" if count <= 300 else "random"  # the careful start is slow for many
    means = KMeans(count, init=start, n_init=1, max_iter=8, random_state=seed)
    with one_blas_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return means.fit(points, sample_weight=weights).cluster_centers_


def diverse(
    space: Floats, among: Rows, count: int, seed: int, weights: Floats | None = None
) -> Rows:
    """Return `count` of some rows that stand for all of them: the nearest to k-means centres."""
    if count >= len(among) or not count:
        return among[:count]
    pool = np.random.default_rng(seed).permutation(len(among))[: max(_POOL, 3 * count)]
    points = space[among[pool]]
    halves, picks = np.einsum("ij,ij->i", points, points) / 2, []
    for centre in centres(points, count, seed, None if weights is None else weights[pool]):
        picks.append(np.argmin(halves - points @ centre))
        halves[picks[-1]] = np.inf
    return among[pool[picks]]
