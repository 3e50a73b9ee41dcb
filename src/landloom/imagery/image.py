"""Named bands on one grid, read lazily by window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from rasterio.windows import Window

from landloom.errors import ImageryError, listing
from landloom.geodata.grid import Grid, overlap, relative
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels, Placement
from landloom.imagery.names import band_key


@dataclass(frozen=True)
class Layer:
    """Bands that are stored together, in one file or in tiles; earlier tiles lie on top.

    Attributes:
        names: One for each band of every tile.
        tiles: The files.
    """

    names: tuple[str, ...]
    tiles: tuple[Raster, ...]

    def subset(self, positions: Sequence[int]) -> "Layer":
        tiles = (replace(t, bands=tuple(t.bands[i] for i in positions)) for t in self.tiles)
        return Layer(tuple(self.names[i] for i in positions), tuple(tiles))


@dataclass(frozen=True, repr=False)
class Image:
    """A recipe for pixels, with no open files: it can be copied and sent to other processes.

    Make one with `open_image`.

    Attributes:
        grid: Where every band is read.
        layers: Where the bands are stored.
        bands: The names of the bands, in the order in which they are read.
        unnamed: Those bands that the files gave no name, and that are known only by position.
        dates: The days of capture that are known, as ISO dates, months or years.
        zeros_empty: Whether a pixel that is zero in every band has no data.
        notes: What was left out or assumed, in sentences.
    """

    grid: Grid
    layers: tuple[Layer, ...]
    bands: tuple[str, ...]
    unnamed: frozenset[str] = frozenset()
    dates: tuple[str, ...] = ()
    zeros_empty: bool = False
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Image({self.grid.width} × {self.grid.height}; {listing(self.bands)})"

    @property
    def rasters(self) -> list[Raster]:
        return [tile for layer in self.layers for tile in layer.tiles]

    @property
    def paths(self) -> list[str]:
        return [raster.path for raster in self.rasters]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The stored type where that is an integer of up to 16 bits, and otherwise float32."""
        bands = [band for raster in self.rasters for band in raster.bands]
        common = np.result_type(*{band.dtype for band in bands})
        scaled = any((band.scale, band.offset) != (1, 0) for band in bands)
        return (
            common if common.itemsize <= 2 and common.kind != "f" and not scaled else np.dtype("f4")
        )

    def select(self, names: Sequence[str]) -> "Image":
        """Return the image with only these bands, in this order."""
        known = {band_key(name): name for name in self.bands}
        if missing := [name for name in names if band_key(name) not in known]:
            raise ImageryError(
                f"The image has no band {listing(missing)}. It has {listing(self.bands, 30)}."
            )
        bands = tuple(dict.fromkeys(known[band_key(name)] for name in names))
        if not bands:
            raise ImageryError(f"No band was chosen. The image has {listing(self.bands, 30)}.")
        positions = ([i for i, n in enumerate(layer.names) if n in bands] for layer in self.layers)
        layers = (
            layer.subset(kept) for layer, kept in zip(self.layers, positions, strict=True) if kept
        )
        return replace(self, layers=tuple(layers), bands=bands, unnamed=self.unnamed & set(bands))

    def open(self) -> "ImageReader":
        """Return a reader, which keeps files open until its `with` block ends."""
        return ImageReader(self)

    def read(self, window: Window | None = None) -> Pixels:
        """Read one window, or the whole image."""
        with self.open() as reader:
            return reader.read(window or self.grid.window)


class ImageReader:
    """Reads windows of an image, from any number of threads. It can be pickled.

    Attributes:
        block: Rows and columns of the smallest window that decodes no stored block in vain.
        pixel_bytes: The memory that reading takes for each pixel of a window, at its peak.
    """

    def __init__(self, image: Image) -> None:
        self.image, self._dtype, self._files = image, image.dtype, OpenFiles()
        self._layers = [
            (
                [image.bands.index(name) for name in layer.names],
                [p for tile in layer.tiles if (p := Placement(tile, image.grid)).extent],
            )
            for layer in image.layers
        ]
        blocks = [placement.block for _, placements in self._layers for placement in placements]
        rows, columns = (max(sizes) for sizes in zip(*blocks, strict=True))
        self.block = min(rows, image.grid.height), min(columns, image.grid.width)
        stored = max(sum(np.dtype(b.dtype).itemsize for b in r.bands) for r in image.rasters)
        # GDAL holds a block twice, packed and unpacked, before there is a copy of ours.
        self.pixel_bytes = 2 * stored + len(image.bands) * self._dtype.itemsize + 4

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def read(self, window: Window) -> Pixels:
        """Read a window, which may reach beyond the grid. Values of invalid pixels mean nothing."""
        (positions, placements), *others = self._layers
        if not others and positions == sorted(positions):
            pixels = self._read_layer(len(positions), placements, window)
        else:
            pixels = self._blank(len(self.image.bands), window, valid=True)
            for positions, placements in self._layers:
                part = self._read_layer(len(positions), placements, window)
                pixels.values[positions] = part.values
                np.logical_and(pixels.valid, part.valid, out=pixels.valid)
        return self._without_zeros(pixels)

    def _blank(self, bands: int, window: Window, *, valid: bool) -> Pixels:
        shape = (window.height, window.width)
        return Pixels(np.zeros((bands, *shape), self._dtype), np.full(shape, valid))

    def _without_zeros(self, pixels: Pixels) -> Pixels:
        if self.image.zeros_empty and not pixels.values[0].all():
            np.logical_and(pixels.valid, pixels.values.any(axis=0), out=pixels.valid)
        return pixels

    def _read_layer(self, bands: int, placements: list[Placement], window: Window) -> Pixels:
        parts = [(p, part) for p in placements if (part := overlap(p.extent, window))]
        if len(parts) == 1 and parts[0][1] == window:
            return self._read_tile(*parts[0])
        mosaic = self._blank(bands, window, valid=False)
        for placement, part in parts:
            tile = self._read_tile(placement, part)
            (rows, columns) = relative(part, window).toslices()
            gap = ~mosaic.valid[rows, columns]
            if self.image.zeros_empty:  # a tile's empty border must not hide its neighbour
                gap |= ~mosaic.values[:, rows, columns].any(axis=0)
            np.copyto(mosaic.values[:, rows, columns], tile.values, where=gap & tile.valid)
            mosaic.valid[rows, columns] |= tile.valid
        return mosaic

    def _read_tile(self, placement: Placement, window: Window) -> Pixels:
        stored, valid = self._files.read(placement, window)
        with np.errstate(over="ignore", invalid="ignore"):  # only nodata is out of float32's range
            values = stored.astype(self._dtype, copy=False)
            for layer, band in zip(values, placement.raster.bands, strict=True):
                if (band.scale, band.offset) != (1, 0):
                    valid &= ~(self.image.zeros_empty & (layer == 0))
                    layer *= band.scale
                    layer += band.offset
        return Pixels(values, valid)
