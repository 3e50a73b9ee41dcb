"""Writing a tiled or cloud-optimised GeoTIFF window by window."""

import errno
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from rasterio.enums import Resampling

from landloom.geodata.grid import Grid
from landloom.geodata.rasters import GDAL_ERRORS, root_cause

TILE = 512
_LARGEST_PLAIN_DRAFT = 1 << 29


def _check_complete(path: Path) -> None:
    """Rasterio drops errors met while closing, and GDAL reads a missing tile as nodata."""
    size = path.stat().st_size
    with rasterio.open(path) as dataset:
        for (row, column), _ in dataset.block_windows(1):
            offset, length = (
                int(dataset.get_tag_item(f"BLOCK_{item}_{column}_{row}", "TIFF", bidx=1) or 0)
                for item in ("OFFSET", "SIZE")
            )
            if not length or offset + length > size:
                raise rasterio.errors.RasterioIOError("the file was cut short")


@contextmanager
def _writing(path: Path, named: Path, grid: Grid, **profile: Any) -> Iterator[Any]:
    """Yield a tiled GeoTIFF to fill. Failures are raised as `OSError`, like those of any file."""
    place = {
        "crs": grid.crs,
        "transform": grid.transform,
        "width": grid.width,
        "height": grid.height,
    }
    profile |= {"tiled": True, "blockxsize": TILE, "blockysize": TILE, "bigtiff": "IF_SAFER"}
    profile |= {"photometric": "MINISBLACK"} if profile["count"] > 1 else {}
    with _as_disk_failure(named):
        with rasterio.open(path, "w", driver="GTiff", **place, **profile) as dataset:
            yield dataset
        _check_complete(path)


@contextmanager
def _as_disk_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except GDAL_ERRORS as error:
        cause = f"the disk is full or failing ({root_cause(error)})"
        raise OSError(errno.EIO, cause, str(path)) from error


@contextmanager
def write_tiled(
    path: Path, grid: Grid, *, count: int, dtype: Any, nodata: float | None, workers: int
) -> Iterator[Any]:
    """Yield a dataset to fill, and give it overviews. Imagery is too large to copy into a COG."""
    packing = {"compress": "DEFLATE", "zlevel": 1, "interleave": "band", "num_threads": workers}
    packing |= {} if np.dtype(dtype).kind == "f" else {"predictor": 2}
    with _writing(path, path, grid, count=count, dtype=dtype, nodata=nodata, **packing) as dataset:
        yield dataset
        levels = math.ceil(math.log2(max(grid.width, grid.height) / TILE))
        with rasterio.Env(ZLEVEL_OVERVIEW=1, GDAL_NUM_THREADS=workers):
            dataset.build_overviews([2 << level for level in range(1, levels)], Resampling.nearest)


@contextmanager
def write_cog(
    path: Path, grid: Grid, *, count: int, dtype: Any, nodata: float, workers: int
) -> Iterator[Any]:
    """Yield a dataset to fill, and turn it into a COG at `path`. Unwritten parts are nodata.

    GDAL can only make a COG as a copy, so the dataset is a draft beside the path.
    """
    draft = path.with_name(f"{path.name}.draft.tif")
    plain = grid.width * grid.height * count * np.dtype(dtype).itemsize < _LARGEST_PLAIN_DRAFT
    packing = "NONE" if plain else "ZSTD"
    profile = {"count": count, "dtype": dtype, "nodata": nodata, "compress": packing}
    try:
        with _writing(draft, path, grid, **profile, zstd_level=1) as dataset:
            yield dataset
        with _as_disk_failure(path), rasterio.Env(COG_TMP_COMPRESSION=packing):
            rasterio.shutil.copy(
                draft,
                path,
                driver="COG",
                compress="DEFLATE",
                level=1,  # six times faster than the default on class maps, and a fifth larger
                blocksize=TILE,
                resampling="NEAREST",
                copy_src_mdd="YES",
                bigtiff="IF_SAFER",
                num_threads=workers,
            )
            _check_complete(path)
    finally:
        draft.unlink(missing_ok=True)
