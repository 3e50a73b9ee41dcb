"""Opening raster files, and describing them without keeping them open."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from landloom.errors import ImageryError, NetworkError
from landloom.geodata.grid import Grid, overlap
from landloom.geodata.remote import GDAL_OPTIONS, gdal_path, is_remote, retrying, without_secrets

T = TypeVar("T")
StrPath = str | PathLike[str]
GDAL_ERRORS = (RasterioError, CPLE_BaseError)
# We say so ourselves where it matters, and a filter around each call is not safe among threads.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def gdal_settings() -> rasterio.Env:
    """Return the environment for a whole job. GDAL's default cache is 5% of the machine."""
    return rasterio.Env(GDAL_CACHEMAX=48 << 20)


def root_cause(error: BaseException) -> str:
    """Return GDAL's first complaint; rasterio's own says only 'see previous exception'."""
    while error.__cause__:
        error = error.__cause__
    return str(error).rstrip(".")


class Access(NamedTuple):
    """How a file is opened.

    Attributes:
        driver: The only format that it may have. A file that a product or a catalogue names gets
            one, and no side files, since a VRT in its place could read any other file.
        tokens: The address that signs it.
    """

    driver: str | None = None
    tokens: str | None = None

    def open(self, path: str, **options: Any) -> Any:
        alone = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR"} if self.driver else {}
        with rasterio.Env(**alone):
            return rasterio.open(gdal_path(path, self.tokens), driver=self.driver, **options)


ANY = Access()


def shown_path(path: StrPath) -> str:
    """Return a path for a message: a member of an archive, or an address with no token."""
    return without_secrets(re.sub(r"^/vsi\w+/\{(.*?)\}", r"\1", fspath(path)))


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn GDAL's failures inside the block into one error that names the file."""
    try:
        with rasterio.Env(**(GDAL_OPTIONS if is_remote(path) else {})):
            yield
    except GDAL_ERRORS as error:
        cause, name = without_secrets(root_cause(error)), shown_path(path)
        if "No such file" in cause and not Path(path).exists() and not is_remote(path):
            raise ImageryError(f"There is no file {name}.") from error
        if is_remote(path):
            raise NetworkError(
                f"{name} cannot be read: it is missing or truncated, or the server fails ({cause})."
            ) from error
        if "not recognized as" in cause:
            raise ImageryError(f"{name} is not a raster in any format that GDAL reads.") from error
        raise ImageryError(
            f"{name} cannot be read: it seems damaged or truncated ({cause}). "
            "Copy or download it again."
        ) from error


@contextmanager
def open_raster(path: StrPath, access: Access = ANY) -> Iterator[Any]:
    """Open a raster for reading."""
    with reading(path), access.open(fspath(path)) as dataset:
        yield dataset


def inspect(path: str, look: Callable[[Any], T], access: Access = ANY) -> T:
    """Return what `look` finds in an open raster, trying again if it is on the web."""

    def attempt() -> T:
        with open_raster(path, access) as dataset:
            return look(dataset)

    return retrying(attempt, path, access.tokens)


def probe_windows(extent: Window, size: int = 64) -> list[Window]:
    """Return nine small windows spread over an extent, for a quick look at its values."""
    places = product((1 / 6, 1 / 2, 5 / 6), repeat=2)
    corners = [
        (int(x * extent.width) - size // 2, int(y * extent.height) - size // 2) for y, x in places
    ]
    spots = (Window(extent.col_off + x, extent.row_off + y, size, size) for x, y in corners)
    return [overlap(spot, extent) for spot in spots]


def probe(dataset: Any, index: int) -> NDArray[Any]:
    """Return some of a band's values, from all over it."""
    windows = probe_windows(Window(0, 0, dataset.width, dataset.height))
    return np.concatenate([dataset.read(index, window=window).ravel() for window in windows])


def _has_crs(dataset: Any) -> bool:
    return bool(dataset.crs and (dataset.crs.is_projected or dataset.crs.is_geographic))


def grid_if_placed(dataset: Any) -> Grid | None:
    """Return an open dataset's grid, or None if it is only a picture."""
    unplaced = dataset.transform.is_identity or dataset.transform.is_degenerate
    return Grid.of(dataset) if _has_crs(dataset) and not unplaced else None


def _alpha_band(dataset: Any) -> int | None:
    """GDAL calls the fourth of four byte bands alpha unless told not to, so look at the values."""
    if dataset.colorinterp[-1] != ColorInterp.alpha:
        return None
    values = probe(dataset, dataset.count)
    return dataset.count if np.isin(values, (0, 255, 65535)).mean() > 0.8 else None


@dataclass(frozen=True)
class RasterBand:
    """One band of a file. Its true values are `stored * scale + offset`.

    Attributes:
        saturated: A second stored value that means nothing.
        squared: The result is then squared, keeping its sign.
    """

    index: int
    description: str
    dtype: str
    nodata: float | None
    scale: float
    offset: float
    saturated: int | None = None
    squared: bool = False

    @property
    def is_scaled(self) -> bool:
        return (self.scale, self.offset) != (1, 0)


@dataclass(frozen=True)
class Raster:
    """What is needed to read some bands of one file.

    Attributes:
        path: As GDAL opens it.
        grid: Where its pixels lie.
        bands: Those to read; never the alpha band.
        block: Rows and columns of the units in which it is stored.
        alpha: The index of the band that marks transparent pixels.
        masked: Whether the file has a separate validity mask.
        access: How it is opened.
    """

    path: str
    grid: Grid
    bands: tuple[RasterBand, ...]
    block: tuple[int, int]
    alpha: int | None = None
    masked: bool = False
    access: Access = ANY

    @classmethod
    def of(cls, dataset: Any) -> Self:
        """Describe an open dataset, which must be georeferenced."""
        path = shown_path(dataset.name)
        if not _has_crs(dataset):
            dataset.read(1, window=Window(0, dataset.height - 1, 1, 1))  # or is it only truncated?
            raise ImageryError(
                f"{path} has no coordinate reference system (CRS). Assign its CRS in QGIS "
                "(Raster, Projections, Assign projection) or with `rio edit-info --crs`."
            )
        if dataset.transform.is_identity or dataset.transform.is_degenerate:
            raise ImageryError(f"{path} does not say where its pixels lie. Georeference it first.")
        return cls.unplaced(dataset, Grid.of(dataset))

    @classmethod
    def unplaced(cls, dataset: Any, grid: Grid | None = None) -> Self:
        """Describe an open dataset without asking where it lies."""
        path = dataset.name
        grid = grid or Grid("", dataset.transform, dataset.width, dataset.height)
        if any("complex" in dtype for dtype in dataset.dtypes):
            raise ImageryError(f"{path} holds complex numbers. Convert it to amplitude first.")
        alpha = _alpha_band(dataset)
        facts = zip(
            dataset.indexes,
            (text or "" for text in dataset.descriptions),
            dataset.dtypes,
            dataset.nodatavals,
            dataset.scales,
            dataset.offsets,
            strict=True,
        )
        bands = tuple(RasterBand(*band) for band in facts if band[0] != alpha)
        masked = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
        return cls(path, grid, bands, dataset.block_shapes[0], alpha, masked)

    @property
    def name(self) -> str:
        return Path(shown_path(self.path)).name

    @property
    def marks_nodata(self) -> bool:
        """Whether the file says in any way which pixels are empty."""
        return bool(self.alpha or self.masked or any(b.nodata is not None for b in self.bands))


def with_nodata(raster: Raster, nodata: float | str | None, *, force: bool = False) -> Raster:
    """Give a nodata value, or 'none', to the bands that declare none, or by force to all."""
    if nodata is None:
        return raster
    value = None if isinstance(nodata, str) else nodata
    bands = (replace(b, nodata=value) if force or b.nodata is None else b for b in raster.bands)
    return replace(raster, bands=tuple(bands))
