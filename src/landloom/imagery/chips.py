"""Small pictures of a series, in colours that mean the same on every date and at every place."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import ArrayLike, NDArray
from rasterio.windows import Window

from landloom.errors import check_range
from landloom.geodata.grid import LON_LAT, Grid
from landloom.geodata.regrid import Pixels
from landloom.imagery.display import Stretch, find_colours
from landloom.imagery.image import Image
from landloom.imagery.product import SURFACE, TOP
from landloom.imagery.sensors import common_name
from landloom.imagery.series import Series

Bands = tuple[str, str, str]

TRUE, FALSE = "true colour", "false colour"
_COMBINATIONS = (
    (TRUE, ("red", "green", "blue")),
    (FALSE, ("nir", "red", "green")),
    ("shortwave infrared", ("swir16", "nir", "red")),
    ("shortwave infrared", ("swir22", "nir", "red")),
)
_WHITE = {
    **dict.fromkeys(("coastal", "blue", "green", "red"), 0.25),
    **dict.fromkeys(("rededge2", "rededge3", "nir", "nir08", "nir09"), 0.55),
    **{"rededge1": 0.35, "swir16": 0.5, "swir22": 0.4},
}
_HAZE = {"coastal": 0.08, "blue": 0.06, "green": 0.04, "red": 0.02}  # above the atmosphere
_FITTED_DATES, _FITTED_SIDE = 8, 256
_FAR_AWAY = -1e9  # stands for a place that the grid's projection cannot show


def combinations(series: Series) -> dict[str, Bands]:
    """Return the bands in red, green and blue of each way to show a series; the best is first."""
    found: dict[str, Bands] = {}
    for title, wanted in _COMBINATIONS:
        red, green, blue = map(series.find, wanted)
        if red and green and blue:
            found.setdefault(title, (red, green, blue))
    if found:
        return found
    scene = series.scenes[0]
    if (index := series.find("ndvi")) or len(series.bands) < 3:
        grey = index or series.bands[0]
        return {"grey": (grey, grey, grey)}
    colours = find_colours(series.bands, scene.unnamed, scene.dtype)
    red, green, blue = (series.bands[place] for place in colours.rgb)
    if colours.nir is None:
        return {"colour": (red, green, blue)}
    return {TRUE: (red, green, blue), FALSE: (series.bands[colours.nir], red, green)}


def _read(scene: Image, bands: Sequence[str], grid: Grid, *, masked: bool) -> Pixels:
    """Read bands in the order given, even one that is given twice."""
    chosen = replace(scene.select(bands), grid=grid, sampling="overview", masked=masked)
    values, valid = chosen.read()
    return Pixels(values[[chosen.bands.index(str(scene.find(name))) for name in bands]], valid)


def _fitted(series: Series, bands: Sequence[str]) -> Stretch:
    grid = series.grid
    step = math.ceil(max(grid.width, grid.height) / _FITTED_SIDE)
    size = (max(1, length // step) for length in (grid.width, grid.height))
    coarse = Grid(grid.crs, grid.transform @ Affine.scale(step), *size)
    # Dates are taken from all over the series, until enough of them had something to show.
    stride = math.ceil(len(series.scenes) / _FITTED_DATES)
    scenes = [scene for start in range(stride) for scene in series.scenes[start::stride]]
    for masked in (True, False):
        parts = []
        for scene in scenes:
            values, valid = _read(scene, bands, coarse, masked=masked)
            parts += [values[:, valid]] if valid.any() else []
            if len(parts) == _FITTED_DATES:
                break
        if parts:
            return Stretch.of(np.concatenate(parts, axis=1))
    return Stretch([0.0] * len(bands), [1.0] * len(bands))


def stable_stretch(series: Series, bands: Sequence[str]) -> Stretch:
    """Return one stretch for all dates and places: fixed for reflectance, or from clear pixels."""
    product = series.product
    names = [common_name(band, product.sensor) for band in bands]
    if product.quantity not in (SURFACE, TOP) or not set(names) <= set(_WHITE):
        return _fitted(series, bands)
    low = [_HAZE.get(name, 0.0) * (product.quantity == TOP) for name in names]
    return Stretch(low, [dark + _WHITE[name] for dark, name in zip(low, names, strict=True)])


def colour(pixels: Pixels, stretch: Stretch) -> NDArray[np.uint8]:
    """Return bytes (3, rows, columns) that are 0 where there is no data, and nowhere else."""
    picture = np.stack([stretch.apply(layer, place) for place, layer in enumerate(pixels.values)])
    return np.maximum(picture, 1) * pixels.valid


def draw(scene: Image, bands: Sequence[str], stretch: Stretch, grid: Grid) -> NDArray[np.uint8]:
    """Show a scene, with its clouds, on any grid. `colour` describes the result."""
    return colour(_read(scene, bands, grid, masked=False), stretch)


def pixels_at(grid: Grid, lons: ArrayLike, lats: ArrayLike) -> NDArray[np.int64]:
    """Return the columns and the rows that hold some places; they may lie beyond the grid."""
    from pyproj import Transformer

    project = Transformer.from_crs(LON_LAT, grid.crs, always_xy=True).transform
    degrees = (np.asarray(part, float).ravel().tolist() for part in (lons, lats))
    with np.errstate(invalid="ignore"):
        places: Any = np.array(~grid.transform @ tuple(map(np.array, project(*degrees))))
    places[~np.isfinite(places)] = _FAR_AWAY
    return np.floor(places.clip(_FAR_AWAY, -_FAR_AWAY)).astype(np.int64)


def chip_window(column: int, row: int, side: int) -> Window:
    """Return the square whose pixel `side // 2`, down and across, is the given one."""
    check_range("A chip's side, in pixels,", side, 1, 1_024)
    return Window(int(column) - side // 2, int(row) - side // 2, side, side)


def chip_grid(series: Series, lon: float, lat: float, side: int) -> Grid:
    """Return a square of the series' own pixels around a place."""
    (column,), (row,) = pixels_at(series.grid, lon, lat)
    return series.grid.part(chip_window(column, row, side))
