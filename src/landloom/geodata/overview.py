"""A whole map at a small size."""

import math
from contextlib import closing
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio.windows import union

from landloom.geodata.class_maps import ClassMap
from landloom.geodata.grid import Grid
from landloom.geodata.regrid import OpenFiles, Placement


def map_overview(chart: ClassMap, side: int) -> tuple[Grid, NDArray[Any], NDArray[np.bool_]]:
    """Return a grid over all tiles, in the first one's CRS, with its codes and valid pixels."""
    first = chart.tiles[0].grid
    whole = first.part(union(*(first.window_around(t.grid.bounds(first.crs)) for t in chart.tiles)))
    step = math.ceil(max(whole.width, whole.height) / side)
    size = math.ceil(whole.width / step), math.ceil(whole.height / step)
    grid = Grid(whole.crs, whole.transform @ Affine.scale(step), *size)
    codes, valid = np.zeros(size[::-1]), np.zeros(size[::-1], bool)
    with closing(OpenFiles()) as files:
        for placement in (Placement(tile, grid) for tile in reversed(chart.tiles)):
            (values,), known = files.read(placement, placement.extent)
            np.copyto(codes[placement.extent.toslices()], values, where=known)
            valid[placement.extent.toslices()] |= known
    return grid, codes, valid
