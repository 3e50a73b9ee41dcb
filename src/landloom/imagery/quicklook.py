"""A small colour picture of an image."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.geodata.grid import Grid, relative
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.image import Image, ImageReader
from landloom.imagery.names import band_key


class Quicklook(NamedTuple):
    """Bytes (rows, columns, 4) that show a grid, and the bands in red, green and blue."""

    rgba: NDArray[np.uint8]
    grid: Grid
    bands: list[str]


def _display_bands(image: Image) -> list[str]:
    names = {band_key(name): name for name in image.bands if name not in image.unnamed}
    # Landsat 4 to 7 count from blue and have no reflective band 6; later sensors begin one earlier.
    early_landsat = "b1" in names and not {"b6", "b8a"} & set(names)
    for keys in (
        ("red", "green", "blue"),
        ("b3", "b2", "b1") if early_landsat else ("b4", "b3", "b2"),
    ):
        if set(keys) <= set(names):
            return [names[key] for key in keys]
    first = list(image.bands[:3] * 3)[:3]
    return first if len(image.bands) <= 3 else first[::-1]


def _thinned(reader: ImageReader, extent: Window, step: int, window: Window) -> Any:
    (values, valid), inner = reader.read(window), relative(window, extent)
    kept = (..., slice(-inner.row_off % step, None, step), slice(-inner.col_off % step, None, step))
    return np.where(valid[kept], values[kept], np.nan)


def quicklook(image: Image, extent: Window, side: int, execution: Execution) -> Quicklook:
    """Show part of an image within `side` pixels, in natural colour if its bands' names allow."""
    bands, step = _display_bands(image), math.ceil(max(extent.width, extent.height) / side)
    chosen = image.select(bands)
    values = np.empty((3, math.ceil(extent.height / step), math.ceil(extent.width / step)), "f4")
    with chosen.open() as reader:
        plan = plan_windows(extent, reader.block, reader.pixel_bytes + 32, execution)
        work = partial(_thinned, reader, extent, step)
        with map_windows(work, plan, execution, stage="Picturing the imagery") as results:
            for window, part in results:
                inner = relative(window, extent)
                top, left = math.ceil(inner.row_off / step), math.ceil(inner.col_off / step)
                place = np.s_[:, top : top + part.shape[1], left : left + part.shape[2]]
                values[place] = part[[chosen.bands.index(name) for name in bands]]
    rgba, valid = np.zeros((*values.shape[1:], 4), np.uint8), ~np.isnan(values[0])
    for channel, band in enumerate(values if valid.any() else ()):
        low, high = np.percentile(band[valid], (0.5, 99))
        rgba[valid, channel] = 255 * np.interp(band[valid], (low, high), (0, 1)) ** 0.75
    rgba[valid, 3] = 255
    return Quicklook(rgba, image.grid.part(extent), bands)
