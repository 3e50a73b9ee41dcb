"""Bringing shapes onto a grid, and finding out why they miss it."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from pyproj import CRS, Transformer
from rasterio.features import rasterize
from rasterio.windows import Window

from landloom.errors import LabelError
from landloom.geodata.grid import LON_LAT, Grid, describe_bounds, same_crs
from landloom.geodata.vectors import Features, Shapes

_FAR_AWAY = -1e9  # stands for a place that the grid's projection cannot show
_ONE_BURN_AT_A_TIME = Lock()  # rasterio swaps the process's warning filters while it works


def transform_shapes(shapes: Shapes, transform: Affine) -> Shapes:
    """Apply an affine transform to many shapes at once."""
    return shapely.transform(shapes, lambda x, y: transform @ (x, y), interleaved=False)


def to_pixels(shapes: Shapes, crs: str, grid: Grid) -> Shapes:
    """Return shapes in a grid's own coordinates: column and row, from its corner."""
    if not same_crs(crs, grid.crs):
        project = Transformer.from_crs(crs, grid.crs, always_xy=True).transform
        shapes = shapely.transform(shapes, project, interleaved=False)
    points = shapely.get_coordinates(shapes, return_index=True)
    lost = points[1][~np.isfinite(points[0]).all(axis=1)]
    shapes = shapes.copy()
    shapes[lost] = None
    shapes = transform_shapes(shapes, ~grid.transform)
    shapes[lost] = shapely.Point(_FAR_AWAY, _FAR_AWAY)
    return shapes


def window_box(window: Window) -> shapely.Polygon:
    """Return a window as a shape in pixel coordinates."""
    left, top, width, height = window.flatten()
    return shapely.box(left, top, left + width, top + height)


def touches_grid(pixel_shapes: Shapes, grid: Grid) -> NDArray[np.bool_]:
    """Return which shapes, in pixel coordinates, lie at least partly on a grid."""
    return shapely.intersects(pixel_shapes, window_box(grid.window))


def place(features: Features, grid: Grid) -> Shapes:
    """Return the features' shapes in pixel coordinates, at least one of them on the grid.

    A table with plain x and y is in whichever of the grid's CRS and degrees puts it on the grid.
    """
    options = [features.crs] if features.crs else [grid.crs, LON_LAT]
    for crs in options:
        shapes = to_pixels(features.shapes, crs, grid)
        if touches_grid(shapes, grid).any():
            return shapes
    raise LabelError(_why_missed(features, options, grid))


def _why_missed(features: Features, options: Sequence[str], grid: Grid) -> str:
    def lands(shapes: Shapes, crs: str) -> bool:
        return bool(touches_grid(to_pixels(shapes, crs, grid), grid).any())

    name, crs = features.name, features.crs
    swapped = shapely.transform(features.shapes, lambda points: points[:, ::-1])
    if any(lands(swapped, option) for option in options):
        return (
            f"The coordinates in {name} are swapped: they fall on the image only when x and y "
            "are exchanged. Longitude or easting is x; latitude or northing is y."
        )
    west, south, east, north = bounds = tuple(shapely.total_bounds(features.shapes))
    if np.isnan(west):
        return f"Nothing in {name} has coordinates."
    image = f"the image, which covers {grid.describe_place()}"
    beyond_degrees = max(-west, east) > 360 or max(-south, north) > 90
    if not crs or (beyond_degrees and CRS(crs).is_geographic):
        cause = "are not degrees" if crs else "are in no stated CRS"
        own = CRS(grid.crs).to_string()[:40] if crs and lands(features.shapes, grid.crs) else None
        return (
            f"The coordinates in {name} (x {west:.7g} to {east:.7g}, y {south:.7g} to {north:.7g}) "
            f"{cause}, and do not overlap {image}. Give their CRS: for labels, add "
            f"--labels-crs {own or 'EPSG:code'}."
        )
    there = Transformer.from_crs(crs, LON_LAT, always_xy=True).transform_bounds(*bounds)
    return (
        f"{name} does not overlap {image}. It lies at {describe_bounds(there)}. "
        "Check that these are the right files, each with the right CRS."
    )


def repair(shapes: Shapes) -> tuple[Shapes, NDArray[np.bool_]]:
    """Return valid shapes, and which of them needed mending, such as a ring that crosses itself."""
    broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    mended = shapes.copy()
    mended[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return mended, broken


def simple_parts(shapes: Shapes) -> tuple[Shapes, NDArray[np.intp]]:
    """Split multi-part shapes and collections; return the parts, and each one's shape's index."""
    owners = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes, parents = shapely.get_parts(shapes, return_index=True)
        owners = owners[parents]
    real = ~shapely.is_missing(shapes) & ~shapely.is_empty(shapes)
    return shapes[real], owners[real]


def burn(polygons: Shapes, values: NDArray[Any], window: Window) -> NDArray[Any]:
    """Give each pixel the value of the last polygon that holds its centre, and otherwise 0."""
    if not len(polygons):
        return np.zeros((window.height, window.width), values.dtype)
    with _ONE_BURN_AT_A_TIME:
        return rasterize(
            zip(polygons, values.tolist(), strict=True),
            out_shape=(window.height, window.width),
            transform=Affine.translation(window.col_off, window.row_off),
            dtype=values.dtype,
        )


def in_degrees(features: Features, grids: Sequence[Grid]) -> NDArray[np.float64]:
    """Return the centre of each feature as (longitude, latitude); one must lie on some grid."""
    if (lost := shapely.is_missing(features.shapes) | shapely.is_empty(features.shapes)).any():
        raise LabelError(f"{features.name} gives no place for {features.which(lost)}.")
    shapes = repair(features.shapes)[0]
    middles = shapely.centroid(features.shapes)
    astray = ~shapely.intersects(shapes, middles) & ~shapely.is_empty(shapes)  # a ring's, for one
    middles[astray] = shapely.point_on_surface(shapes[astray])
    centres = replace(features, shapes=middles)
    for grid in grids:
        try:
            shapes = transform_shapes(place(centres, grid), grid.transform)
        except LabelError:
            if grid is grids[-1]:
                raise
        else:
            crs, shapes = (features.crs, centres.shapes) if features.crs else (grid.crs, shapes)
            break
    project = Transformer.from_crs(crs, LON_LAT, always_xy=True).transform
    return np.column_stack(project(*shapely.get_coordinates(shapes).T))
