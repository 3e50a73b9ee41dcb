"""Rasters that vary smoothly, such as elevation or rainfall, brought to an image's grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.warp import transform
from rasterio.windows import Window

from landloom.compiling import kernel
from landloom.geodata.grid import Grid, overlap, same_crs, with_halo
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels
from landloom.imagery.features.terrain import gradients, terrain_band
from landloom.imagery.image import Image
from landloom.imagery.layers import FLOAT, blank

_STEP = 32  # pixels between the places that are projected exactly


@kernel
def _bilinear(values: Any, lattice: Any, top: int, left: int, origin: Any, out: Any) -> None:
    """Sample (bands, rows, columns) with NaN gaps; `top` and `left` are within the lattice."""
    bands, height, width = values.shape
    for row in range(out.shape[1]):
        j, down = (row + top) // _STEP, ((row + top) % _STEP) / _STEP
        for column in range(out.shape[2]):
            i, across = (column + left) // _STEP, ((column + left) % _STEP) / _STEP
            x0 = lattice[0, j, i] + (lattice[0, j + 1, i] - lattice[0, j, i]) * down
            x1 = lattice[0, j, i + 1] + (lattice[0, j + 1, i + 1] - lattice[0, j, i + 1]) * down
            y0 = lattice[1, j, i] + (lattice[1, j + 1, i] - lattice[1, j, i]) * down
            y1 = lattice[1, j, i + 1] + (lattice[1, j + 1, i + 1] - lattice[1, j, i + 1]) * down
            x, y = x0 + (x1 - x0) * across, y0 + (y1 - y0) * across
            whole_x, whole_y = np.floor(x), np.floor(y)
            fx, fy = np.float32(x - whole_x), np.float32(y - whole_y)
            whole_x, whole_y = whole_x - origin[0], whole_y - origin[1]
            if not (0 <= whole_x < width - 1 and 0 <= whole_y < height - 1):
                for band in range(bands):
                    out[band, row, column] = np.nan
                continue
            c, r = np.uint64(whole_x), np.uint64(whole_y)
            c1, r1 = c + np.uint64(1), r + np.uint64(1)
            for band in range(bands):
                # Beside a gap or an edge, the pixel that holds the place stands in for it.
                own = values[band, r1 if fy >= 0.5 else r, c1 if fx >= 0.5 else c]
                a, b, d, e = (
                    values[band, r, c],
                    values[band, r, c1],
                    values[band, r1, c],
                    values[band, r1, c1],
                )
                above, below = a + (b - a) * fx, d + (e - d) * fx
                value = above + (below - above) * fy
                out[band, row, column] = value if value == value else own


@dataclass(frozen=True)
class Surface:
    """A coarser raster is interpolated, and a finer one averaged.

    Attributes:
        names: One for each band of the source or, for terrain, those of its measures.
        source: On its own grid.
        is_terrain: Whether the source is elevation.
    """

    names: tuple[str, ...]
    source: Image
    is_terrain: bool = False
    dtype = FLOAT

    @property
    def rasters(self) -> list[Raster]:
        return self.source.rasters

    def subset(self, positions: Sequence[int]) -> "Surface":
        bands = self.source.bands if self.is_terrain else [self.source.bands[i] for i in positions]
        return replace(
            self, names=tuple(self.names[i] for i in positions), source=self.source.select(bands)
        )

    def open(self, image: Image, files: OpenFiles) -> "SurfaceReader":
        return SurfaceReader(self, image.grid, files)


class SurfaceReader:
    """Slopes are found on the elevation's own grid; from repeated pixels they would be terraces."""

    def __init__(self, surface: Surface, grid: Grid, files: OpenFiles) -> None:
        source, self._surface, self._grid = surface.source, surface, grid
        if source.grid.pixel_metres() < grid.pixel_metres() / 1.5:
            source = replace(source, grid=grid, sampling="average")
        self._own, self._reader = source.grid, source.open(files)
        self._is_aligned = (
            same_crs(source.grid.crs, grid.crs) and replace(source.grid, crs=grid.crs) == grid
        )
        self.block = self._reader.block if self._is_aligned else (1, 1)
        self.pixel_bytes = self._reader.pixel_bytes + 8 * len(surface.names) + 24

    def _native(self, window: Window) -> NDArray[np.float32]:
        """Return values, or elevation with its rise to the east and north, with NaN for no data."""
        is_sloped = self._surface.is_terrain and self._surface.names != ("elevation",)
        values, valid = self._reader.read(with_halo(window, int(is_sloped)))
        values = np.where(valid, values, np.float32(np.nan)).astype(FLOAT, copy=False)
        return gradients(values[0], self._own, window) if is_sloped else values

    def _interpolated(self, window: Window) -> NDArray[np.float32] | None:
        (top, down), (left, across) = divmod(window.row_off, _STEP), divmod(window.col_off, _STEP)
        shape = ((down + window.height - 1) // _STEP + 2, (across + window.width - 1) // _STEP + 2)
        rows, columns = (np.indices(shape).reshape(2, -1) + np.array([[top], [left]])) * _STEP + 0.5
        places: Any = self._grid.transform @ (columns, rows)
        if not same_crs(self._grid.crs, self._own.crs):
            places = np.array(transform(self._grid.crs, self._own.crs, *places))
        lattice = np.array(~self._own.transform @ (places[0], places[1])) - 0.5
        if not np.isfinite(lattice).all():
            return None
        low, high = (
            np.floor(lattice.min(axis=1)).astype(int),
            np.floor(lattice.max(axis=1)).astype(int) + 2,
        )
        if not (
            needed := overlap(
                Window(*low.tolist(), *(high - low).tolist()), with_halo(self._own.window, 1)
            )
        ):
            return None
        values = self._native(needed)
        out = np.empty((len(values), window.height, window.width), FLOAT)
        origin = np.array([needed.col_off, needed.row_off], float)
        _bilinear(
            np.ascontiguousarray(values), lattice.reshape(2, *shape), down, across, origin, out
        )
        return out

    def read(self, window: Window) -> Pixels:
        names = self._surface.names
        values = self._native(window) if self._is_aligned else self._interpolated(window)
        if values is None:
            return blank(len(names), window, FLOAT)
        valid = np.isfinite(values[0])
        if self._surface.is_terrain:
            values = np.stack([terrain_band(name, values) for name in names])
        return Pixels(values, valid)
