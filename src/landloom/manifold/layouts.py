"""Laying vectors out in a plane, one iteration after another."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from landloom.errors import OptionError, check_range, listing
from landloom.geodata.windows import Execution
from landloom.manifold.neighbours import NeighbourCache
from landloom.manifold.space import Floats, prepare, principal_axes, spread_over
from landloom.manifold.tsne import Tsne
from landloom.manifold.umap import Umap

Method = Tsne | Umap
METHODS: dict[str, type[Method]] = {"tsne": Tsne, "umap": Umap}
MAX_EDGES = 200_000_000


def choose_method(method: str, **settings: Any) -> Method:
    """Return a method with its settings checked."""
    if not (kind := METHODS.get(method.lower().replace("-", ""))):
        raise OptionError(f"There is no layout '{method}'. Choose {listing(METHODS)}.")
    known = [field.name for field in fields(kind)]
    if unknown := set(settings) - set(known):
        raise OptionError(f"{kind.name} has no {listing(unknown)}. It has {listing(known)}.")
    return kind(**settings)


def _first_picture(space: Floats, seed: int) -> Floats:
    """Start from the principal components, which keeps the large groups in their true order."""
    sample = space[spread_over(len(space), 20_000)]
    centre = sample.mean(axis=0)
    axes, variances = principal_axes(sample - centre, 2)
    points = np.random.default_rng(seed).normal(0, 0.01, (len(space), 2)).astype(np.float32)
    points[:, : axes.shape[1]] += (space @ axes - centre @ axes) / (np.sqrt(variances[0]) or 1)
    return points


def check_size(count: int, method: Method, seed: int) -> None:
    """Refuse a layout that would not fit in memory."""
    check_range("The seed", seed, 0, 2**32 - 1)
    if count * min(needed := method.neighbours_needed(), count) > MAX_EDGES:
        raise OptionError(
            f"{needed} neighbours for each of {count:,} patches are more than the limit of "
            f"{MAX_EDGES:,} in all. Lower the perplexity or the neighbours, or use a branch."
        )


def iterate(
    patches: NeighbourCache, method: Method, seed: int, execution: Execution
) -> Generator[Floats, None, None]:
    """Yield the points at the start and after each iteration; the array is used again."""
    check_size(count := len(patches.space), method, seed)
    yield (start := _first_picture(patches.space, seed))
    if count < 3:
        yield from [start] * method.iterations
        return
    neighbours = patches.nearest(method.neighbours_needed(), execution)
    parts = max(1, min(execution.workers, count // 1_000))
    with ThreadPoolExecutor(parts) as pool:

        def in_parts(work: Callable[[int, int], None]) -> None:
            others = [pool.submit(work, part, parts) for part in range(1, parts)]
            work(0, parts)
            for other in others:
                other.result()

        for done, points in enumerate(method.run(start, neighbours, seed, in_parts), start=1):
            execution.reach(method.name, done, method.iterations)
            yield points


def layout(
    vectors: ArrayLike,
    method: str = "tsne",
    seed: int = 0,
    *,
    execution: Execution | None = None,
    **settings: Any,
) -> Floats:
    """Return a point in the plane, (n, 2), for each vector, with similar vectors close together.

    Args:
        vectors: An encoder's vectors, (n, any).
        method: 'tsne' or 'umap'.
        seed: Equal seeds give equal layouts.
        execution: Workers, progress and cancelling.
        **settings: `iterations`; for t-SNE `perplexity` and `tail`; for UMAP `neighbours` and
            `min_distance`.
    """
    chosen, patches = choose_method(method, **settings), NeighbourCache(prepare(vectors))
    return deque(iterate(patches, chosen, seed, execution or Execution()), maxlen=1).pop()
