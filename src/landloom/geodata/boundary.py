"""Polygons that limit work to an area, or divide it into zones."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import LabelError, OptionError, listing
from landloom.geodata.grid import LON_LAT, Grid, overlap
from landloom.geodata.placing import burn, place, repair, simple_parts, window_box
from landloom.geodata.tables import cell_text, column_key, find_column
from landloom.geodata.vectors import Features, Shapes, read_features

OUTSIDE = "(no zone)"
_ZONE_NAMES = (
    "zone",
    "name",
    "province",
    "region",
    "district",
    "name1",
    "shapename",
    "nombre",
    "nom",
)


def _features(area: Any) -> Features:
    if isinstance(area, str) and re.fullmatch(r"(\s*-?\d+(\.\d+)?\s*(,|$)){4}", area):
        area = [float(number) for number in area.split(",")[:4]]
    if isinstance(area, tuple | list):
        area = shapely.box(*area)
    if isinstance(area, shapely.Geometry):
        return Features("the area", np.array([area]), pd.DataFrame(index=[1]), LON_LAT)
    return read_features(area)


def _zone_names(features: Features, column: str | None) -> list[str]:
    table = features.attributes
    texts = [name for name in table if pd.api.types.is_string_dtype(table[name])]
    found = find_column(table, [column_key(column)] if column else _ZONE_NAMES)
    options = [found] if found else [] if column else texts or list(table)
    if not column and not options:
        return list(map(str, table.index))
    if len(options) != 1:
        raise OptionError(
            f"Say with --zone-column which column of {features.name} names the zones: "
            f"{listing(table)}."
        )
    return [cell_text(value) if pd.notna(value) else "(unnamed)" for value in table[options[0]]]


def _polygons(shapes: Shapes) -> tuple[Shapes, NDArray[np.intp]]:
    parts, owners = simple_parts(shapes)
    return parts[shapely.area(parts) > 0], owners[shapely.area(parts) > 0]


@dataclass(frozen=True)
class Regions:
    """Named polygons.

    Attributes:
        features: A polygon each.
        numbers: Each one's position in `names`.
        names: `OUTSIDE` and then the regions. Polygons of one name are one region.
    """

    features: Features
    numbers: NDArray[np.int32]
    names: list[str]

    @classmethod
    def read(cls, source: Any, *, named: bool = False, column: str | None = None) -> Self:
        """Read a vector file or GeoDataFrame; or a shape or four bounds, in degrees."""
        features = _features(source)
        parts, owners = _polygons(repair(features.shapes)[0])
        if not len(parts):
            raise OptionError(f"There are no polygons in {features.name}, so it bounds nothing.")
        labels = _zone_names(features, column) if named else [""] * len(features.shapes)
        names, numbers = np.unique(np.array(labels)[owners], return_inverse=True)
        # A long straight edge bends in another projection.
        parts = shapely.segmentize(parts, shapely.length(parts) / 500)
        polygons = Features(features.name, parts, pd.DataFrame(), features.crs)
        return cls(polygons, numbers.astype(np.int32) + 1, [OUTSIDE, *names.tolist()])

    def on_each(self, grids: list[Grid]) -> list["Boundary | None"]:
        """Put the regions on several grids, of which they must reach at least one."""
        placed, failure = [], None
        for grid in grids:
            try:
                placed.append(Boundary(self, grid))
            except (LabelError, OptionError) as error:
                placed.append(None)  # type: ignore[arg-type]
                failure = failure or error
        if failure and not any(placed):
            raise failure
        return list(placed)


class Boundary:
    """Regions on a grid. A pixel is in one when its centre is; where two overlap, in the later.

    Attributes:
        extent: The smallest window of the grid that holds them.
    """

    def __init__(self, regions: Regions, grid: Grid) -> None:
        placed = repair(place(regions.features, grid))[0]
        self._polygons, owners = _polygons(shapely.intersection(placed, window_box(grid.window)))
        self._numbers, self._tree = regions.numbers[owners], shapely.STRtree(self._polygons)
        bounds = shapely.total_bounds(self._polygons) if len(owners) else np.zeros(4)
        left, top, right, bottom = np.floor(bounds + 0.5).astype(int).tolist()
        self.extent = overlap(Window(left, top, right - left, bottom - top), grid.window)
        if not self.extent:
            raise OptionError(f"No pixel's centre lies inside {regions.features.name}.")

    def _near(self, window: Window) -> NDArray[np.intp]:
        return np.sort(self._tree.query(window_box(window), predicate="intersects"))

    def touches(self, window: Window) -> bool:
        return len(self._near(window)) > 0

    def numbers(self, window: Window) -> NDArray[np.int32]:
        """Return the region of each pixel of a window, or 0."""
        near, box = self._near(window), window_box(window)
        if not len(near) or self._polygons[near[-1]].covers(box):
            number = self._numbers[near[-1]] if len(near) else np.int32(0)
            return np.broadcast_to(number, (window.height, window.width))
        # Cutting first spares GDAL most of a detailed border.
        around = box.buffer(1, join_style="mitre")
        cut, owners = _polygons(shapely.intersection(self._polygons[near], around))
        return burn(cut, self._numbers[near][owners], window)

    def inside(self, window: Window) -> NDArray[np.bool_]:
        """Return which pixels of a window are in any region."""
        return self.numbers(window) > 0
