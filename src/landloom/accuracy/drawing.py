"""Drawing points so that every hectare of a stratum has the same chance."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyproj import Transformer

from landloom.accuracy.frame import Frame
from landloom.accuracy.strata import Strata
from landloom.errors import OptionError
from landloom.geodata.grid import LON_LAT

_MOST_NODES = 20_000_000


class Drawn(NamedTuple):
    """Points of a sample.

    Attributes:
        lon_lat: (points, 2).
        stratum: Each one's.
        rank: Its place in its stratum's order, from 1. The first few are a sample themselves.
        code: The map's class there.
        weight: The hectares that it stands for.
        chance: Its pixel's probability of being in the sample.
    """

    lon_lat: NDArray[np.float64]
    stratum: NDArray[np.intp]
    rank: NDArray[np.int64]
    code: NDArray[np.int64]
    weight: NDArray[np.float64]
    chance: NDArray[np.float64]


def _candidates(strata: Strata, index: int, count: int, seed: int) -> tuple[Any, Any]:
    """Return the cells that a stratum's first draws fall in, and how far through each."""
    cells = np.flatnonzero(strata.of_cell == index)
    areas = strata.census.hectares[cells]
    ends = np.cumsum(areas)
    # NumPy keeps the raw stream of a bit generator the same in every version.
    lots = (np.random.PCG64([seed, index]).random_raw(count) >> np.uint64(11)) / 2**53 * ends[-1]
    hit = np.searchsorted(ends, lots, side="right").clip(max=len(cells) - 1)
    return cells[hit], (1 - (ends[hit] - lots) / areas[hit]).clip(0, 1)


def draw_random(frame: Frame, strata: Strata, sizes: NDArray[Any], seed: int) -> Drawn:
    """Draw pixels one by one in proportion to their areas, skipping any that comes up again.

    A larger size continues the same sequence, which is what makes a sample extendable.
    """
    pixels, areas = strata.pixels, strata.hectares
    sampled = sizes / pixels
    tries = np.ceil(-1.1 * pixels * np.log1p(-np.minimum(sampled, 1 - 0.01 / pixels))).astype(int)
    tries = np.where(sizes * sampled < 0.01, sizes, tries + 3)
    while True:
        drawn = [_candidates(strata, index, count, seed) for index, count in enumerate(tries)]
        cells, shares = map(np.concatenate, zip(*drawn, strict=True))
        places = frame.locate(strata.census, cells, shares)
        firsts = np.sort(np.unique(places.pixels, axis=0, return_index=True)[1])
        stratum = strata.of_cell[cells[firsts]]
        short = np.bincount(stratum, minlength=len(sizes)) < sizes
        if not short.any():
            break
        tries = np.where(short, 2 * tries, tries)
    rank = np.arange(len(firsts)) - np.searchsorted(stratum, stratum) + 1
    kept, rank, stratum = (values[rank <= sizes[stratum]] for values in (firsts, rank, stratum))
    # Rosén's (1997) probabilities for such draws. They give equal weights unless a stratum of
    # unequal pixels is largely used up, and each pixel its own area when all of it is.
    relative = places.hectares[kept] / (areas / pixels)[stratum]
    chance = 1 - (1 - sampled[stratum]) ** relative
    weight = places.hectares[kept] / chance
    weight *= (areas / np.bincount(stratum, weight))[stratum]
    return Drawn(
        places.lon_lat[kept],
        stratum,
        rank,
        strata.census.facts["code"][cells[kept]],
        weight,
        chance,
    )


def draw_systematic(frame: Frame, strata: Strata, first_size: int, size: int, seed: int) -> Drawn:
    """Lay a square lattice with a random start over the frame, in an equal-area projection.

    It holds about `first_size` points. For a larger `size` it is halved as often as needed, and
    the new points rank after the old.
    """
    corners = np.array([tile.grid.bounds(LON_LAT) for tile in frame.chart.tiles])
    (west, south), (east, north) = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    lon, lat = (west + ((east - west) % 360 or 360) / 2 + 180) % 360 - 180, (south + north) / 2
    flat = (
        f"+proj=laea +lon_0={lon} +lat_0={lat}"
        if (east - west) % 360 < 90 and east - west < 360
        else "+proj=cea"
    )
    project = Transformer.from_crs(LON_LAT, f"{flat} +datum=WGS84", always_xy=True)
    left, bottom, right, top = project.transform_bounds(west, max(south, -90), east, min(north, 90))
    halvings = max(0, math.ceil(math.log(size / first_size, 4) - 1e-9))
    area = float(strata.hectares[0])
    random, spacing = np.random.default_rng(seed), math.sqrt(1e4 * area / first_size)
    start, step = np.array([left, bottom]) + spacing * (random.random(2) - 1), spacing / 2**halvings
    shape = np.ceil((np.array([right, top]) - start) / step).astype(int) + 1
    if shape.prod() > _MOST_NODES or first_size * 4**halvings > strata.pixels[0]:
        raise OptionError(
            "The map is too small or too scattered for such a lattice. Draw at random."
        )
    nodes = np.indices(shape).reshape(2, -1).T
    xs, ys = (start + step * nodes).T
    lon_lat = np.column_stack(project.transform(xs, ys, direction="INVERSE"))
    facts, inside = frame.at(lon_lat)
    order = []
    for level in range(halvings + 1):
        stride = 2 ** (halvings - level)
        is_new = (nodes % stride == 0).all(axis=1) & (
            (level == 0) | (nodes % (2 * stride) > 0).any(axis=1)
        )
        order += random.permutation(np.flatnonzero(inside & is_new)).tolist()
    ones = np.ones(len(order))
    chance = ones * first_size * 4**halvings / strata.pixels[0]
    rank = np.arange(len(order)) + 1
    return Drawn(
        lon_lat[order], 0 * rank, rank, facts["code"][order], ones * area / ones.sum(), chance
    )
