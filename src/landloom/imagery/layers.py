"""The parts of an image, and the plainest of them: bands in files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.geodata.grid import overlap, relative
from landloom.geodata.rasters import Raster, RasterBand
from landloom.geodata.regrid import OpenFiles, Pixels, Placement

if TYPE_CHECKING:
    from landloom.imagery.image import Image

FLOAT = np.dtype("f4")


class PartReader(Protocol):
    """`ImageReader` describes the attributes."""

    block: tuple[int, int]
    pixel_bytes: int

    def read(self, window: Window) -> Pixels: ...


class Part(Protocol):
    """Bands that are read or computed together."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def rasters(self) -> Sequence[Raster]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def subset(self, positions: Sequence[int]) -> "Part": ...

    def open(self, image: "Image", files: OpenFiles) -> PartReader:
        """Return a reader on the image's grid."""


def blank(bands: int, window: Window, dtype: Any) -> Pixels:
    """Return pixels with no data."""
    shape = (window.height, window.width)
    return Pixels(np.zeros((bands, *shape), dtype), np.zeros(shape, bool))


def common_dtype(dtypes: Sequence[Any]) -> np.dtype[Any]:
    """Return the integer type of up to 16 bits that holds them all, or else float32."""
    common = np.result_type(*set(dtypes))
    return common if common.itemsize <= 2 and common.kind != "f" else FLOAT


def true_values(stored: NDArray[Any], bands: Sequence[RasterBand], dtype: Any) -> NDArray[Any]:
    """Apply each band's scale and offset; in place, if the type is right already."""
    with np.errstate(over="ignore", invalid="ignore"):  # only nodata is out of float32's range
        values = stored.astype(dtype, copy=False)
        for layer, band in zip(values, bands, strict=True):
            if band.is_scaled:
                layer *= band.scale
                layer += band.offset
            if band.squared:
                layer *= np.abs(layer)
    return values


@dataclass(frozen=True)
class Layer:
    """Bands that are stored together, in one file or in tiles; earlier tiles lie on top.

    Attributes:
        names: One for each band of every tile.
        rasters: The files.
    """

    names: tuple[str, ...]
    rasters: tuple[Raster, ...]

    @property
    def dtype(self) -> np.dtype[Any]:
        bands = [band for raster in self.rasters for band in raster.bands]
        return common_dtype([FLOAT if band.is_scaled else band.dtype for band in bands])

    def subset(self, positions: Sequence[int]) -> "Layer":
        tiles = (replace(t, bands=tuple(t.bands[i] for i in positions)) for t in self.rasters)
        return Layer(tuple(self.names[i] for i in positions), tuple(tiles))

    def open(self, image: "Image", files: OpenFiles) -> "LayerReader":
        return LayerReader(self, image, files)


class LayerReader:
    """Reads a layer's tiles as one."""

    def __init__(self, layer: Layer, image: "Image", files: OpenFiles) -> None:
        self._count, self._files, self._zeros_empty = len(layer.names), files, image.zeros_empty
        self._dtype = FLOAT if image.sampling == "average" else layer.dtype
        placements = (Placement(tile, image.grid, image.sampling) for tile in layer.rasters)
        self._placements = [placement for placement in placements if placement.extent]
        rows, columns = zip(
            (1, 1), *(placement.block for placement in self._placements), strict=True
        )
        self.block = max(rows), max(columns)
        stored = max(sum(np.dtype(b.dtype).itemsize for b in r.bands) for r in layer.rasters)
        self.pixel_bytes = 2 * stored  # GDAL holds a block twice, packed and unpacked

    def read(self, window: Window) -> Pixels:
        parts = [(p, part) for p in self._placements if (part := overlap(p.extent, window))]
        if len(parts) == 1 and parts[0][1] == window:
            return self._read_tile(*parts[0])
        mosaic = blank(self._count, window, self._dtype)
        for placement, part in parts:
            tile = self._read_tile(placement, part)
            (rows, columns) = relative(part, window).toslices()
            gap = ~mosaic.valid[rows, columns]
            if self._zeros_empty:  # a tile's empty border must not hide its neighbour
                gap |= ~mosaic.values[:, rows, columns].any(axis=0)
            np.copyto(mosaic.values[:, rows, columns], tile.values, where=gap & tile.valid)
            mosaic.valid[rows, columns] |= tile.valid
        return mosaic

    def _read_tile(self, placement: Placement, window: Window) -> Pixels:
        (stored, valid), bands = self._files.read(placement, window), placement.raster.bands
        for layer, band in zip(stored, bands, strict=True) if self._zeros_empty else ():
            if band.offset:
                valid &= layer != 0
        return Pixels(true_values(stored, bands, self._dtype), valid)


@dataclass(frozen=True)
class Joined:
    """Scenes, each with its own clouds; the first that is clear shows. Read it through `subset`."""

    names: tuple[str, ...]
    scenes: tuple["Image", ...]
    called: tuple[str, ...] = ()  # by the scenes, if not by those names

    @property
    def rasters(self) -> list[Raster]:
        return [raster for scene in self.scenes for raster in scene.rasters]

    @property
    def dtype(self) -> np.dtype[Any]:
        return common_dtype([scene.dtype for scene in self.scenes])

    def subset(self, positions: Sequence[int]) -> "Joined":
        called, sensor = (
            [(self.called or self.names)[i] for i in positions],
            self.scenes[0].product.sensor,
        )
        scenes = (s.select([s.find(name, sensor) or name for name in called]) for s in self.scenes)
        return Joined(tuple(self.names[i] for i in positions), tuple(scenes), tuple(called))

    def open(self, image: "Image", files: OpenFiles) -> "JoinedReader":
        return JoinedReader(self, image, files)


class JoinedReader:
    """Reads only the scenes that a window needs."""

    def __init__(self, joined: Joined, image: "Image", files: OpenFiles) -> None:
        self._shape = len(joined.names), joined.dtype
        self._readers = [scene.like(image).open(files) for scene in joined.scenes]
        self._extents = [
            image.grid.window_around(s.grid.bounds(image.grid.crs)) for s in joined.scenes
        ]
        self.block = self._readers[0].block
        self.pixel_bytes = max(reader.pixel_bytes for reader in self._readers)

    def read(self, window: Window) -> Pixels:
        mosaic = blank(self._shape[0], window, self._shape[1])
        for reader, extent in zip(self._readers, self._extents, strict=True):
            if part := overlap(extent, window):
                place = (..., *relative(part, window).toslices())
                if (gap := ~mosaic.valid[place]).any():
                    values, valid = reader.read(part)
                    np.copyto(mosaic.values[place], values, where=gap & valid)
                    mosaic.valid[place] |= valid
        return mosaic
