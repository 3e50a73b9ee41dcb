"""Where a model's training data lay, so that those places can be kept out of its assessment."""

import base64
import zlib
from typing import Any

import shapely
from affine import Affine
from rasterio.windows import Window

from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.placing import transform_shapes
from landloom.geodata.vectors import Shapes


def footprint_record(pixel_shapes: Shapes, grid: Grid) -> dict[str, Any]:
    """Pack polygons and pixel centres, in a grid's pixel coordinates, for JSON."""
    shapes = shapely.geometrycollections(pixel_shapes)
    left, top, right, bottom = shapes.bounds
    around = grid.part(Window(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1))
    return {
        "bounds": [round(value, 6) for value in around.bounds(LON_LAT)],
        "crs": grid.crs,
        "transform": list(grid.transform[:6]),
        "shapes": base64.b64encode(zlib.compress(shapely.to_wkb(shapes))).decode(),
    }


def footprint_shapes(record: dict[str, Any]) -> Shapes:
    """Return the polygons and pixel centres of a record, in its CRS."""
    parts = shapely.get_parts(shapely.from_wkb(zlib.decompress(base64.b64decode(record["shapes"]))))
    return transform_shapes(parts, Affine(*record["transform"]))
