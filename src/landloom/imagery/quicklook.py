"""A small colour picture of an image."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.geodata.grid import Grid, relative
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.display import Stretch, find_colours
from landloom.imagery.image import Image, ImageReader


class Quicklook(NamedTuple):
    """Bytes (rows, columns, 4) that show a grid, and the bands in red, green and blue."""

    rgba: NDArray[np.uint8]
    grid: Grid
    bands: list[str]


def _thinned(reader: ImageReader, extent: Window, step: int, window: Window) -> Any:
    (values, valid), inner = reader.read(window), relative(window, extent)
    kept = (..., slice(-inner.row_off % step, None, step), slice(-inner.col_off % step, None, step))
    return np.where(valid[kept], values[kept], np.nan)


def quicklook(image: Image, extent: Window, side: int, execution: Execution) -> Quicklook:
    """Show part of an image within `side` pixels, in natural colour if its bands' names allow."""
    bands = [image.bands[i] for i in find_colours(image.bands, image.unnamed, image.dtype).rgb]
    chosen, step = image.select(bands), math.ceil(max(extent.width, extent.height) / side)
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
    if valid.any():
        stretch = Stretch.of(values[:, valid])
        rgba[valid, :3] = np.stack([stretch.apply(values[i, valid], i) for i in range(3)], axis=1)
    rgba[valid, 3] = 255
    return Quicklook(rgba, image.grid.part(extent), bands)
