"""Scenes of several dates on one grid, read together by window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.errors import ImageryError, listing
from landloom.geodata.grid import Grid, overlap, relative
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Placement
from landloom.imagery.clouds import CLEAR, CloudReader
from landloom.imagery.image import Image
from landloom.imagery.layers import Layer, common_dtype
from landloom.imagery.product import Product

Floats = NDArray[np.float32]


@dataclass(frozen=True, repr=False)
class Series:
    """A recipe for pixels through time. Make one with `open_series`.

    Attributes:
        grid: Where every scene is read.
        bands: Their names.
        scenes: One for each pass, oldest first, with those bands in that order.
        product: What all have in common.
        notes: What was left out or assumed, in sentences.
        masked: Whether cloudy pixels have no data.
        dem: An elevation model that came with it.
    """

    grid: Grid
    bands: tuple[str, ...]
    scenes: tuple[Image, ...]
    product: Product
    notes: tuple[str, ...] = ()
    masked: bool = True
    dem: str | None = None

    def __repr__(self) -> str:
        size = f"{self.grid.width} × {self.grid.height}"
        return f"Series({len(self.scenes)} dates; {size}; {listing(self.bands)})"

    @property
    def times(self) -> tuple[datetime | None, ...]:
        return tuple(scene.product.time for scene in self.scenes)

    @property
    def dates(self) -> tuple[str, ...]:
        return tuple(sorted({day for scene in self.scenes for day in scene.dates}))

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for scene in self.scenes for path in scene.paths))

    @property
    def available(self) -> list[str]:
        return [name for name in self.scenes[0].available if self.find(name)]

    def find(self, name: str, sensor: str | None = None) -> str | None:
        """Return what the series calls a band, if every scene has it."""
        first = self.scenes[0]
        found, own = first.find(name, sensor), first.product.sensor
        return found if found and all(scene.find(found, own) for scene in self.scenes) else None

    def select(self, names: Sequence[str]) -> "Series":
        """Return the series with only these bands, in this order."""
        first = self.scenes[0].select(names)
        scenes = (
            s.select([s.find(n, first.product.sensor) or n for n in first.bands])
            for s in self.scenes
        )
        return replace(self, bands=first.bands, scenes=tuple(scenes))

    def take(self, places: Sequence[int]) -> "Series":
        """Return some of the dates."""
        return replace(self, scenes=tuple(self.scenes[place] for place in places))

    def on(self, grid: Grid) -> "Series":
        """Return the series on another grid."""
        return replace(self, grid=grid, scenes=tuple(replace(s, grid=grid) for s in self.scenes))

    def dated(self, purpose: str) -> list[datetime]:
        """Return the times, all of which must be known."""
        if lacking := [scene.rasters[0].name for scene in self.scenes if not scene.product.time]:
            raise ImageryError(
                f"{purpose} needs dates, and none was found for {listing(lacking, 5)}. "
                "Put one such as 2021-07-08 in each name, or give --timeline."
            )
        return [time for time in self.times if time]

    def open(self, files: OpenFiles | None = None) -> "SeriesReader":
        """Return a reader, which keeps files open until its `with` block ends."""
        return SeriesReader(self, files or OpenFiles())


class Stack(NamedTuple):
    """A window through time. Values stay as they are stored, which halves their memory.

    Attributes:
        values: (dates, bands, rows, columns).
        clear: (dates, rows, columns).
        scales: (dates, bands), which with the offsets give true values.
        offsets: Likewise.
    """

    values: NDArray[Any]
    clear: NDArray[np.bool_]
    scales: Floats
    offsets: Floats

    @classmethod
    def of(cls, values: Floats) -> "Stack":
        """Take true values of one band, (dates, rows, columns), with NaN where not clear."""
        ones = np.ones((len(values), 1), "f4")
        return cls(values[:, None], np.isfinite(values), ones, 0 * ones)

    def band(self, place: int) -> Floats:
        """Return a band's true values, (dates, rows, columns), with NaN where not clear."""
        with np.errstate(over="ignore", invalid="ignore"):  # only nodata is that far out
            values = self.values[:, place] * self.scales[:, place, None, None]
            values += self.offsets[:, place, None, None]
        np.copyto(values, np.nan, where=~self.clear)
        return values


def _as_stored(scene: Image) -> tuple[Image, list[tuple[float, float]]]:
    """Return a scene that reads its stored values, and each band's scale and offset."""
    scalings, layers = dict.fromkeys(scene.bands, (1.0, 0.0)), []
    for part in scene.parts:
        bands = part.rasters[0].bands
        if (
            isinstance(part, Layer)
            and len(part.rasters) == 1
            and not (scene.zeros_empty or bands[0].squared)
        ):
            scalings |= {n: (b.scale, b.offset) for n, b in zip(part.names, bands, strict=True)}
            plain = tuple(replace(band, scale=1, offset=0) for band in bands)
            part = replace(part, rasters=(replace(part.rasters[0], bands=plain),))
        layers.append(part)
    return replace(scene, layers=tuple(layers)), list(scalings.values())


def _through_time(rasters: Sequence[Raster]) -> Raster:
    return replace(rasters[0], bands=tuple(raster.bands[0] for raster in rasters))


def _files_by_band(scenes: Sequence[Image]) -> list[Raster] | None:
    """Return each band's file, if each holds all the dates; then one read gets them all."""
    files = [{part.names: part.rasters[0] for part in scene.parts} for scene in scenes]
    paths = {tuple(raster.path for raster in scene.rasters) for scene in scenes}
    if len(scenes) < 2 or len(paths) > 1 or any(len(own) != len(scenes[0].bands) for own in files):
        return None
    return [_through_time([own[(name,)] for own in files]) for name in scenes[0].bands]


class SeriesReader:
    """Reads windows of a series, as `ImageReader` does of an image."""

    def __init__(self, series: Series, files: OpenFiles) -> None:
        self.series, self._files, grid = series, files, series.grid
        stored = (_as_stored(replace(s, grid=grid, masked=series.masked)) for s in series.scenes)
        scenes, scalings = zip(*stored, strict=True)
        self._scales, self._offsets = np.moveaxis(np.array(scalings, "f4"), 2, 0).copy()
        self._dtype = common_dtype([scene.dtype for scene in scenes])
        self._stacks = [
            Placement(raster, grid, each=True) for raster in _files_by_band(scenes) or ()
        ]
        self._readers = [scene.open(files) for scene in scenes[: 1 if self._stacks else None]]
        self._clouds = None
        if self._stacks and series.masked and (clouds := scenes[0].clouds):
            masks = _through_time([scene.clouds.raster for scene in scenes])
            self._clouds = CloudReader(replace(clouds, raster=masks), grid, files)
        blocks = [reader.block for reader in self._readers]
        self.block = max(blocks, key=blocks.count)
        each = len(series.bands) * self._dtype.itemsize + 1 + 20 * bool(self._stacks)
        self.pixel_bytes = len(scenes) * each + self._readers[0].pixel_bytes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def read(self, window: Window) -> Stack:
        """Read a window, which may reach beyond the grid."""
        (dates, bands), shape = self._scales.shape, (window.height, window.width)
        values = np.empty((dates, bands, *shape), self._dtype)
        clear = (
            self._clouds.read(window) == CLEAR if self._clouds else np.ones((dates, *shape), bool)
        )
        for date, reader in enumerate([] if self._stacks else self._readers):
            clear[date] = reader.read(window, values[date]).valid
        for band, placement in enumerate(self._stacks):
            valid = np.zeros_like(clear)
            if placement.extent and (part := overlap(placement.extent, window)):
                place = (..., *relative(part, window).toslices())
                with np.errstate(over="ignore"):  # only nodata is out of float32's range
                    values[:, band][place], valid[place] = self._files.read(placement, part)
            clear &= valid
        return Stack(values, clear, self._scales, self._offsets)
