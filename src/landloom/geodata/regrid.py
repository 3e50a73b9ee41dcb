"""Reading a window of any raster onto any grid, with its valid pixels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import rasterio
from affine import Affine
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, Resampling
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from landloom.geodata.grid import Grid, overlap, same_crs
from landloom.geodata.rasters import Raster, RasterBand, reading
from landloom.geodata.remote import retrying

Sampling = Literal["nearest", "average", "overview"]

_MOST_IDLE_FILES = 96  # macOS allows a process 256 open files
# Programs spell "the lowest float32" in several ways, which rarely equal the declared nodata.
_LARGEST_VALUE = 1e38


class Pixels(NamedTuple):
    """Values (bands, rows, columns), and where every band has data (rows, columns)."""

    values: NDArray[Any]
    valid: NDArray[np.bool_]


def _has_data(values: NDArray[Any], bands: tuple[RasterBand, ...], each: bool) -> NDArray[np.bool_]:
    valid = np.ones(values.shape[0 if each else 1 :], bool)
    for place, (layer, band) in enumerate(zip(values, bands, strict=True)):
        own = valid[place] if each else valid
        if layer.dtype.kind == "f":
            own &= np.abs(layer) < np.float32(_LARGEST_VALUE)
        if band.nodata is not None and abs(band.nodata) < _LARGEST_VALUE:
            whole = layer.dtype.kind != "f" and band.nodata == int(band.nodata)
            own &= layer != (int(band.nodata) if whole else band.nodata)
        if band.saturated is not None:
            own &= layer != band.saturated
    return valid


def read_pixels(dataset: Any, raster: Raster, window: Window, *, each: bool = False) -> Pixels:
    """Read a window of an open dataset as it is stored, with all bands' validity or each's."""
    if len({band.dtype for band in raster.bands}) == 1:
        values = dataset.read([band.index for band in raster.bands], window=window)
    else:
        values = np.stack([dataset.read(band.index, window=window) for band in raster.bands])
    valid = _has_data(values, raster.bands, each)
    if isinstance(dataset, WarpedVRT) and dataset.colorinterp[-1] == ColorInterp.alpha:
        valid &= dataset.read(dataset.count, window=window) > 0
    elif raster.alpha:
        valid &= dataset.read(raster.alpha, window=window) > 0
    elif raster.masked:
        valid &= dataset.read_masks(1, window=window) > 0
    return Pixels(values, valid)


def _source_pixels(scale: float, shift: float, start: int, count: int) -> NDArray[np.intp]:
    # The nudge settles centres that fall exactly on an edge the same way in every window.
    return np.floor(scale * (np.arange(start, start + count) + 0.5) + shift + 1e-6).astype(np.intp)


def _repeated(array: NDArray[Any], wanted: NDArray[np.intp], axis: int) -> NDArray[Any]:
    """Do `take`. Doubling columns, as for a 20 m band, is one multiplication of wider numbers."""
    first = int(len(wanted) > 1 and wanted[0] != wanted[1])
    doubled = np.arange(first, first + len(wanted)) // 2
    if axis != -1 or array.itemsize > 4 or not np.array_equal(wanted, doubled):
        return array.take(wanted, axis)
    size = array.itemsize
    pairs = np.multiply(array.view(f"u{size}"), 256**size + 1, dtype=f"u{2 * size}")
    return pairs.view(array.dtype)[..., first : first + len(wanted)]


class Placement:
    """How one raster lies on a grid.

    Attributes:
        extent: The pixels of the grid that the raster may cover, or None.
        block: The raster's storage unit, in rows and columns of the grid.
        sampling: From a finer raster: the `nearest` pixel, their `average`, or the nearest of an
            `overview`, which is quick and only fit to be looked at.
        each: Whether validity is for each band, (bands, rows, columns).
    """

    def __init__(
        self, raster: Raster, grid: Grid, sampling: Sampling = "nearest", *, each: bool = False
    ) -> None:
        self.raster, self.grid, self.sampling, self.each = raster, grid, sampling, each
        step = ~raster.grid.transform @ grid.transform
        upright = max(abs(step.b), abs(step.d)) < 1e-9
        # Indexing is far quicker than GDAL's warper, but would read too much of a finer raster.
        simple = upright and max(abs(step.a), abs(step.e)) < 1.5
        self.step: Affine | None = step if simple and same_crs(raster.grid.crs, grid.crs) else None
        bounds = raster.grid.bounds(grid.crs)
        placed = all(map(math.isfinite, bounds))
        self.extent: Window = overlap(grid.window_around(bounds), grid.window) if placed else None
        self.block = (128, 512)  # the warper's
        if self.step:
            rows, columns = raster.block[0] / abs(step.e), raster.block[1] / abs(step.a)
            self.block = max(1, round(rows)), max(1, round(columns))

    def open(self) -> list[Any]:
        """Open the file, and after it the warped view of it, if one is needed."""
        dataset = self.raster.access.open(self.raster.path)
        if self.step:
            return [dataset]
        if self.sampling == "overview" and (factors := dataset.overviews(1)):
            coarser = self.grid.pixel_metres() / self.raster.grid.pixel_metres()
            if level := sum(factor <= 1.2 * coarser for factor in factors):
                dataset.close()
                dataset = self.raster.access.open(self.raster.path, overview_level=level - 1)
        averaged = (
            {"resampling": Resampling.average, "dtype": "float32"}
            if self.sampling == "average"
            else {}
        )
        has_alpha = dataset.colorinterp[-1] == ColorInterp.alpha
        warped = WarpedVRT(
            dataset,
            crs=self.grid.crs,
            transform=self.grid.transform,
            width=self.grid.width,
            height=self.grid.height,
            tolerance=0.001,
            add_alpha=dataset.nodata is None and not has_alpha,
            **averaged,
        )
        return [dataset, warped]

    def read(self, dataset: Any, window: Window) -> Pixels:
        """Read a window of the grid that lies inside `extent`."""
        if not self.step:
            # Warping block by block makes the result independent of the window.
            with rasterio.Env(GDAL_VRT_WARP_USE_DATASET_RASTERIO="NO"):
                return read_pixels(dataset, self.raster, window, each=self.each)
        columns = _source_pixels(self.step.a, self.step.c, window.col_off, window.width)
        rows = _source_pixels(self.step.e, self.step.f, window.row_off, window.height)
        near_columns = columns.clip(0, self.raster.grid.width - 1)
        near_rows = rows.clip(0, self.raster.grid.height - 1)
        left, top = int(near_columns.min()), int(near_rows.min())
        source = Window(left, top, int(np.ptp(near_columns)) + 1, int(np.ptp(near_rows)) + 1)
        values, valid = read_pixels(dataset, self.raster, source, each=self.each)
        for axis, wanted in ((-1, near_columns - left), (-2, near_rows - top)):
            if not np.array_equal(wanted, np.arange(valid.shape[axis])):
                values, valid = _repeated(values, wanted, axis), _repeated(valid, wanted, axis)
        valid[..., columns != near_columns] = False
        valid[..., rows != near_rows, :] = False
        return Pixels(values, valid)


class OpenFiles:
    """Lends open datasets to threads. Opening is slow, and two threads cannot share a dataset."""

    def __init__(self) -> None:
        self._idle: list[tuple[Placement, list[Any]]] = []
        self._lock = Lock()

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()  # another process opens its own

    def read(self, placement: Placement, window: Window) -> Pixels:
        """Read a window of the grid that lies inside the placement's extent."""

        def attempt() -> Pixels:
            with reading(placement.raster.path), self._borrow(placement) as dataset:
                return placement.read(dataset, window)

        return retrying(attempt, placement.raster.path, placement.raster.access.tokens)

    def read_stored(self, placement: Placement, window: Window) -> NDArray[Any]:
        """Read the first band as it is stored, of a raster that is placed on its own grid."""
        with reading(placement.raster.path), self._borrow(placement) as dataset:
            return dataset.read(1, window=window)

    @contextmanager
    def _borrow(self, placement: Placement) -> Iterator[Any]:
        with self._lock:
            place = next((i for i, idle in enumerate(self._idle) if idle[0] is placement), None)
            datasets = None if place is None else self._idle.pop(place)[1]
        datasets = datasets or placement.open()
        try:
            yield datasets[-1]
        except BaseException:
            for dataset in reversed(datasets):  # its token may have expired
                dataset.close()
            raise
        with self._lock:
            self._idle.append((placement, datasets))
        self.close(keep=_MOST_IDLE_FILES)

    def close(self, keep: int = 0) -> None:
        """Close the files that have been idle longest."""
        with self._lock:
            while len(self._idle) > keep:
                for dataset in reversed(self._idle.pop(0)[1]):
                    dataset.close()
