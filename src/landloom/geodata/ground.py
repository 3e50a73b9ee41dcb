"""The true ground area of pixels, on the WGS 84 ellipsoid, in any CRS."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.warp import transform as transform_points
from rasterio.windows import Window

from landloom.errors import ImageryError
from landloom.geodata.grid import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, LON_LAT, Grid
from landloom.geodata.rasters import GDAL_ERRORS

_NODE_METRES = 10_000  # between nodes this close, interpolating errs by under one in a million
_MOST_NODES = 200
_MOST_ROWS = 4000
_RUN = 128


def _in_space(grid: Grid, columns: Any, rows: Any) -> NDArray[np.float64]:
    """Return places' geocentric coordinates in metres, which have no poles and no date line."""
    xs, ys = grid.transform @ (columns, rows)
    try:
        lon, lat = np.radians(transform_points(grid.crs, LON_LAT, xs, ys))
    except GDAL_ERRORS:  # a world map's corners may lie outside the world, and only PROJ goes on
        from pyproj import Transformer

        lon, lat = np.radians(
            Transformer.from_crs(grid.crs, LON_LAT, always_xy=True).transform(xs, ys)
        )
    with np.errstate(invalid="ignore"):
        radius = EQUATOR_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
        around, up = radius * np.cos(lat), radius * (1 - ECCENTRICITY_SQUARED) * np.sin(lat)
        return np.column_stack([around * np.cos(lon), around * np.sin(lon), up])


def _areas_at(grid: Grid, columns: NDArray[Any], rows: NDArray[Any], reach: float) -> NDArray[Any]:
    """Return the hectares of pixels (rows, columns), from short steps across their centres."""
    across, down = (axis.ravel() + 0.5 for axis in np.meshgrid(columns, rows))
    places = _in_space(
        grid,
        np.concatenate([across - reach, across + reach, across, across]),
        np.concatenate([down, down, down - reach, down + reach]),
    )
    west, east, north, south = places.reshape(4, len(rows), len(columns), 3)
    return np.linalg.norm(np.cross(east - west, south - north), axis=-1) / (2 * reach) ** 2 / 1e4


def _shares(nodes: NDArray[Any], places: NDArray[Any]) -> tuple[Any, Any, Any]:
    position = np.interp(places, nodes, np.arange(len(nodes)))
    before = position.astype(int)
    return before, np.minimum(before + 1, len(nodes) - 1), position - before


class PixelAreas:
    """The area of each pixel of a grid, interpolated between exact values at nodes.

    Attributes:
        run: How many neighbours in a row can be taken as equal in area.
    """

    def __init__(self, grid: Grid) -> None:
        metres = grid.pixel_metres()
        reach = min(0.5, 500 / metres)

        def nodes(size: int) -> NDArray[Any]:
            count = min(math.ceil(size * metres / _NODE_METRES) + 1, _MOST_NODES, size)
            return np.linspace(0, size - 1, count)

        self._columns, self._rows = nodes(grid.width), nodes(grid.height)
        self._areas = _areas_at(grid, self._columns, self._rows, reach)
        by_row = np.allclose(self._areas, self._areas[:, :1], rtol=1e-7, atol=0)
        if by_row:  # degrees and Mercator
            self._columns = self._columns[:1]
            self._rows = np.linspace(0, grid.height - 1, min(grid.height, _MOST_ROWS))
            self._areas = _areas_at(grid, self._columns, self._rows, reach)
        if not (known := np.isfinite(self._areas)).any():
            raise ImageryError("The map does not lie on the Earth. Check its CRS.")
        self._areas[~known] = np.median(self._areas[known])
        self.run = _RUN if by_row or metres <= 100 else 1

    def within(self, window: Window) -> NDArray[np.float64]:
        """Return the hectares of one pixel, for each row and each `run` of a window's columns."""
        starts = np.arange(0, window.width, self.run)
        middles = window.col_off + (starts + np.minimum(starts + self.run, window.width) - 1) / 2
        left, right, along = _shares(self._columns, middles)
        above, below, down = _shares(self._rows, window.row_off + np.arange(window.height))
        near = self._areas[above[0] : below[-1] + 1]
        near = near[:, left] * (1 - along) + near[:, right] * along
        upper, lower = near[above - above[0]], near[below - above[0]]
        return np.ascontiguousarray(upper + (lower - upper) * down[:, None])
