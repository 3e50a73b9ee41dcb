"""Where a raster's pixels lie. Coordinates are always x then y: longitude before latitude."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from affine import Affine
from rasterio.crs import CRS
from rasterio.warp import transform as transform_points
from rasterio.warp import transform_bounds
from rasterio.windows import Window

Bounds = tuple[float, float, float, float]
LON_LAT = "EPSG:4326"
EQUATOR_RADIUS, ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014  # WGS 84


@lru_cache(maxsize=256)
def same_crs(first: str, second: str) -> bool:
    """Return whether two descriptions mean the same coordinate reference system."""
    return first == second or CRS.from_user_input(first) == CRS.from_user_input(second)


def _corners(transform: Affine, bounds: Bounds) -> Bounds:
    left, bottom, right, top = bounds
    xs, ys = zip(*(transform @ (x, y) for x in (left, right) for y in (bottom, top)), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def overlap(first: Window, second: Window) -> Window | None:
    """Return the pixels that two windows share, or None."""
    left, top = max(first.col_off, second.col_off), max(first.row_off, second.row_off)
    right = min(first.col_off + first.width, second.col_off + second.width)
    bottom = min(first.row_off + first.height, second.row_off + second.height)
    return Window(left, top, right - left, bottom - top) if right > left and bottom > top else None


def relative(window: Window, frame: Window) -> Window:
    """Return a window counted from the corner of another."""
    left, top = window.col_off - frame.col_off, window.row_off - frame.row_off
    return Window(left, top, window.width, window.height)


def with_halo(window: Window, halo: int) -> Window:
    """Return a window that is larger on every side."""
    left, top, width, height = window.flatten()
    return Window(left - halo, top - halo, width + 2 * halo, height + 2 * halo)


@dataclass(frozen=True)
class Grid:
    """A raster's size and place.

    Attributes:
        crs: The coordinate reference system, as WKT or an authority code.
        transform: From (column, row) of a pixel's corner to (x, y).
        width: Columns.
        height: Rows.
    """

    crs: str
    transform: Affine
    width: int
    height: int

    @classmethod
    def of(cls, dataset: Any) -> Self:
        """Return the grid of an open rasterio dataset."""
        return cls(dataset.crs.to_wkt(), dataset.transform, dataset.width, dataset.height)

    @property
    def window(self) -> Window:
        """The whole grid."""
        return Window(0, 0, self.width, self.height)

    def part(self, window: Window) -> "Grid":
        """Return the grid of a window, which may reach beyond this one."""
        shift = Affine.translation(window.col_off, window.row_off)
        return Grid(self.crs, self.transform @ shift, window.width, window.height)

    def window_of(self, part: "Grid") -> Window:
        """Return the window from which `part` made a grid."""
        column, row = ~self.transform @ (part.transform.c, part.transform.f)
        return Window(round(column), round(row), part.width, part.height)

    def bounds(self, crs: str | None = None) -> Bounds:
        """Return (left, bottom, right, top), in the grid's own CRS or another."""
        own = _corners(self.transform, (0, 0, self.width, self.height))
        if crs is None or same_crs(crs, self.crs):
            return own
        return transform_bounds(self.crs, crs, *own)

    def window_around(self, bounds: Bounds) -> Window:
        """Return the smallest window that covers bounds; it may reach beyond the grid."""
        # Rounding first keeps an edge that lies on a pixel boundary from gaining a column.
        left, top, right, bottom = (round(v, 4) for v in _corners(~self.transform, bounds))
        column, row = math.floor(left), math.floor(top)
        return Window(column, row, math.ceil(right) - column, math.ceil(bottom) - row)

    def pixel_metres(self) -> float:
        """Return the ground length of one step along a row, at the centre of the grid."""
        middle = [self.transform @ (self.width / 2 + step, self.height / 2) for step in (0, 1)]
        lons, lats = transform_points(self.crs, LON_LAT, *zip(*middle, strict=True))
        latitude = math.radians(lats[0])
        flat = 1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        east = ((lons[1] - lons[0] + 180) % 360 - 180) * math.cos(latitude)
        north = (lats[1] - lats[0]) * (1 - ECCENTRICITY_SQUARED) / flat
        return math.radians(math.hypot(east, north)) * EQUATOR_RADIUS / math.sqrt(flat)

    def north_angle(self) -> float:
        """Return the direction of north at the centre, in degrees clockwise from the top."""
        column, row = self.width / 2, self.height / 2
        x, y = self.transform @ (column, row)
        (lon,), (lat,) = transform_points(self.crs, LON_LAT, [x], [y])
        (x,), (y,) = transform_points(LON_LAT, self.crs, [lon], [min(lat + 1e-3, 90)])
        north_column, north_row = ~self.transform @ (x, y)
        return math.degrees(math.atan2(north_column - column, row - north_row))

    def describe_place(self) -> str:
        """Say where the grid lies, for a message."""
        return describe_bounds(self.bounds(LON_LAT))


def describe_bounds(bounds: Bounds) -> str:
    """Put bounds in degrees into words."""
    west, south, east, north = bounds
    return f"longitude {west:.3f} to {east:.3f}, latitude {south:.3f} to {north:.3f}"
