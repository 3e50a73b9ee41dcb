"""Splitting training pixels so that near copies stay on one side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from landloom.classifiers.label_pixels import NO_FEATURE, Integers
from landloom.classifiers.training import TrainingData
from landloom.errors import check_range

FOLDS = 5
_BLOCKS_A_SIDE = 10
_DENSE = 0.25
_SPARED = 50


@dataclass(frozen=True)
class InBlocks(TrainingData):
    """Training data that is held out by squares, with a side of `metres`."""

    metres: float


def check_blocks(metres: float | None) -> None:
    """Refuse a side that no block could have."""
    if metres is not None:
        check_range("The side of a block, in metres,", metres, 0.01, 10_000_000)


def group_pixels(data: TrainingData) -> tuple[Integers, str]:
    """Return a group for each pixel, such that near copies share one, and what a group is."""
    if isinstance(data, InBlocks):
        return group_by_block(data, data.metres / data.grid.pixel_metres()), "block"
    return _near_copies(data)


def _near_copies(data: TrainingData) -> tuple[Integers, str]:
    count, loose = len(data.codes), np.flatnonzero(data.polygon == NO_FEATURE)
    extent = np.ptp(data.cells, axis=0) + 1
    if len(loose) == count and data.available > _DENSE * extent.prod() > _BLOCKS_A_SIDE**2:
        # Wall-to-wall labels hang together in a few vast patches, which would test nothing.
        blocks = (data.cells - data.cells.min(axis=0)) * _BLOCKS_A_SIDE // extent
        return np.unique(blocks @ (1, _BLOCKS_A_SIDE), return_inverse=True)[1], "block"
    reach = 1.5 if data.available == count else 2.5 * (data.available / count) ** 0.5
    apart = np.column_stack([data.cells[loose], data.codes[loose] * (reach + 1)])
    neighbours = loose[KDTree(apart).query_pairs(reach, output_type="ndarray")]
    inside = np.flatnonzero(data.polygon != NO_FEATURE)
    # One graph of pixels and, numbered after them, polygons.
    members = np.column_stack([inside, count + data.polygon[inside]])
    edges = np.vstack([neighbours, members, count + data.overlaps])
    size = max(count, edges.max(initial=0) + 1)
    graph = coo_array((np.ones(len(edges), bool), tuple(edges.T)), shape=(size, size))
    groups = np.unique(connected_components(graph, directed=False)[1][:count], return_inverse=True)[
        1
    ]
    return groups, "polygon" if len(inside) else "patch" if len(neighbours) else "point"


def group_by_block(data: TrainingData, side: float) -> Integers:
    """Return each pixel's square of `side` pixels. A polygon goes whole where its middle lies."""
    (groups, unit), places = _near_copies(data), data.cells - data.cells.min(axis=0) + 0.5
    if unit != "block":
        sums = np.column_stack([np.bincount(groups, axis) for axis in places.T])
        places = (sums / np.bincount(groups)[:, None])[groups]
    return np.unique(places // side, axis=0, return_inverse=True)[1]


def rarest_class(codes: NDArray[Any], groups: Integers) -> Integers:
    """Return for each group the rarest class that it holds, by its place in the sorted codes."""
    _, labels, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    by_size, least = np.argsort(sizes, kind="stable"), np.full(groups.max() + 1, len(sizes) - 1)
    np.minimum.at(least, groups, np.argsort(by_size)[labels])
    return by_size[least]


def thinned(codes: NDArray[Any], most: int, seed: int) -> NDArray[np.intp]:
    """Return the positions of about `most` random pixels, sparing small classes."""
    order = np.random.default_rng(seed).permutation(len(codes))
    spared = [order[codes[order] == code][:_SPARED] for code in np.unique(codes)]
    return np.unique(np.concatenate([order[:most], *spared]))


def deal_folds(codes: Integers, groups: Integers, seed: int, count: int = FOLDS) -> Integers:
    """Return each pixel's fold. Every class's groups are dealt round, to spread it over the folds.

    A class that lies in a single fold could not be learnt while held out, so it gets -1: it is
    always trained on and never tested.
    """
    groups = np.unique(groups, return_inverse=True)[1]  # absent groups must not take a turn
    code_of_group = rarest_class(codes, groups)
    shuffled = np.random.default_rng(seed).permutation(len(code_of_group))
    turns = np.argsort(shuffled[np.argsort(code_of_group[shuffled], kind="stable")])
    folds = turns[groups] % count
    for code in np.unique(codes):
        if np.ptp(folds[codes == code]) == 0:
            folds[codes == code] = -1
    return folds
