"""An area to fetch, and how the footprints and files of scenes meet it."""

import hashlib
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from pyproj import Transformer
from rasterio.windows import Window

from landloom.errors import OptionError
from landloom.geodata.boundary import Regions
from landloom.geodata.grid import LON_LAT, Bounds, Grid, describe_bounds, overlap, with_halo
from landloom.geodata.placing import to_pixels, window_box

_WORLD = shapely.box(-180, -90, 180, 90)
_HALVES = (shapely.box(-180, -90, 0, 90), shapely.box(0, -90, 180, 90))
_SPLIT = "To cross the antimeridian, give a file with a polygon on each side, or fetch each side."


def _check_order(source: Any) -> None:
    """A box from 179 to -179 would silently become nearly all of the world."""
    try:
        west, south, east, north = map(
            float, source.split(",") if isinstance(source, str) else source
        )
    except (TypeError, ValueError):
        return
    if west > east:
        raise OptionError(f"The area's west, {west:g}, lies east of its east, {east:g}. {_SPLIT}")
    if south > north:
        raise OptionError(
            f"The area's south, {south:g}, lies north of its north, {north:g}. "
            "Write WEST,SOUTH,EAST,NORTH."
        )


def _box(bounds: Bounds) -> Any:
    west, south, east, north = bounds
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    return shapely.union_all([shapely.box(left, south, right, north) for left, right in spans])


def footprint(item: dict[str, Any]) -> Any:
    """Return where a STAC item has data, in degrees; anywhere, if it does not say."""
    with suppress(LookupError, TypeError, ValueError, AttributeError, shapely.errors.ShapelyError):
        if item.get("geometry"):
            return shapely.make_valid(shapely.geometry.shape(item["geometry"]))
        corners = item["bbox"]
        half = len(corners) // 2  # they may have heights
        return _box((corners[0], corners[1], corners[half], corners[half + 1]))
    return _WORLD


@dataclass(frozen=True)
class Area:
    """Polygons in degrees, none of which crosses the antimeridian."""

    shape: Any

    @classmethod
    def read(cls, source: Any) -> Self:
        """Read what `Regions.read` takes."""
        _check_order(source)
        features = Regions.read(source).features
        project = Transformer.from_crs(features.crs or LON_LAT, LON_LAT, always_xy=True).transform
        parts = shapely.transform(features.shapes, project, interleaved=False)
        if not (np.abs(shapely.get_coordinates(parts)) <= (180, 90)).all():
            raise OptionError(
                f"The coordinates of {features.name} are not longitudes from -180 to 180 and "
                "latitudes from -90 to 90. Write WEST,SOUTH,EAST,NORTH, or give a file with a CRS."
            )
        west, _, east, _ = shapely.bounds(parts).T
        if (east - west > 180).any():
            raise OptionError(f"A polygon of {features.name} spans half the world. {_SPLIT}")
        return cls(shapely.union_all(shapely.make_valid(parts)))

    def __str__(self) -> str:
        return describe_bounds(self.shape.bounds)

    @property
    def key(self) -> str:
        """Equal for equal areas."""
        points = np.unique(shapely.get_coordinates(self.shape).round(6) + 0.0, axis=0)
        return hashlib.sha256(points.tobytes()).hexdigest()[:16]

    @property
    def boxes(self) -> list[Bounds]:
        """Its bounds; those of each side, if it lies on both sides of the antimeridian."""
        west, _, east, _ = self.shape.bounds
        if east - west <= 180:
            return [self.shape.bounds]
        return [(self.shape & half).bounds for half in _HALVES]

    def with_margin(self, metres: float) -> Self:
        """Return a box that reaches this far beyond it on every side."""
        if len(self.boxes) > 1:
            raise OptionError(
                "One file of elevation cannot cross the antimeridian. Fetch each side."
            )
        west, south, east, north = self.shape.bounds
        tall = metres / 111_000
        wide = tall / max(math.cos(math.radians(max(-south, north))), 0.05)
        box = shapely.box(west - wide, south - tall, east + wide, north + tall) & _WORLD
        return type(self)(shapely.segmentize(box, box.length / 500))

    def window_on(self, grid: Grid, margin: float = 0) -> Window | None:
        """Return the pixels around the part of it on a grid, and `margin` metres more."""
        # A projection garbles what lies far from its zone, so the area is cut first.
        around = _box(grid.bounds(LON_LAT)).buffer(0.01, join_style="mitre")
        near = self.shape & shapely.segmentize(around, around.length / 500)
        if not near.area:
            return None
        placed = shapely.make_valid(to_pixels(np.array([near]), LON_LAT, grid)[0])
        if not (inside := placed & window_box(grid.window)).area:
            return None
        left, top, right, bottom = inside.bounds
        column, row = math.floor(left), math.floor(top)
        window = Window(column, row, math.ceil(right) - column, math.ceil(bottom) - row)
        return overlap(with_halo(window, math.ceil(margin / grid.pixel_metres())), grid.window)
