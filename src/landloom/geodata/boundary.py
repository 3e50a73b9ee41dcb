"""The area that work is limited to."""

import re
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import OptionError
from landloom.geodata.grid import LON_LAT, Grid, overlap
from landloom.geodata.placing import burn, place, repair, simple_parts, window_box
from landloom.geodata.vectors import Features, read_features


def _features(area: Any) -> Features:
    if isinstance(area, str) and re.fullmatch(r"(\s*-?\d+(\.\d+)?\s*(,|$)){4}", area):
        area = [float(number) for number in area.split(",")[:4]]
    if isinstance(area, tuple | list):
        area = shapely.box(*area)
    if isinstance(area, shapely.Geometry):
        return Features("the area", np.array([area]), pd.DataFrame(index=[1]), LON_LAT)
    return read_features(area)


class Boundary:
    """Polygons on a grid. A pixel is inside when its centre is.

    Args:
        area: A vector file or GeoDataFrame; or, in degrees, a shape or (west, south, east, north).
        grid: The grid to work on.

    Attributes:
        extent: The smallest window of the grid that holds the area.
    """

    def __init__(self, area: Any, grid: Grid) -> None:
        features = _features(area)
        parts = simple_parts(repair(features.shapes)[0])[0]
        parts = parts[shapely.area(parts) > 0]
        if not len(parts):
            raise OptionError(f"There are no polygons in {features.name}, so it bounds nothing.")
        # A long straight edge bends in another projection.
        parts = shapely.segmentize(parts, shapely.length(parts) / 500)
        polygons = Features(features.name, parts, pd.DataFrame(), features.crs)
        clipped = shapely.intersection(repair(place(polygons, grid))[0], window_box(grid.window))
        self._polygons = simple_parts(clipped)[0]
        self._polygons = self._polygons[shapely.area(self._polygons) > 0]
        if not len(self._polygons):
            raise OptionError(f"{features.name} only touches the edge of the image.")
        self._tree = shapely.STRtree(self._polygons)
        bounds = shapely.total_bounds(self._polygons)
        left, top, right, bottom = np.floor(bounds + 0.5).astype(int).tolist()
        self.extent = overlap(Window(left, top, right - left, bottom - top), grid.window)
        if not self.extent:
            raise OptionError(f"{features.name} is too small: it holds no pixel's centre.")

    def _near(self, window: Window) -> NDArray[np.object_]:
        return self._polygons[self._tree.query(window_box(window), predicate="intersects")]

    def touches(self, window: Window) -> bool:
        return len(self._near(window)) > 0

    def inside(self, window: Window) -> NDArray[np.bool_]:
        """Return which pixels of a window are inside."""
        near, box = self._near(window), window_box(window)
        if not len(near) or shapely.covers(near, box).any():
            return np.full((window.height, window.width), len(near) > 0)
        # Cutting first spares GDAL most of a detailed border.
        cut = simple_parts(shapely.intersection(near, box.buffer(1, join_style="mitre")))[0]
        cut = cut[shapely.area(cut) > 0]
        return burn(cut, np.ones(len(cut), np.uint8), window).view(bool)
