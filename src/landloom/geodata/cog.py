"""Writing a cloud-optimised GeoTIFF window by window."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil

from landloom.geodata.grid import Grid
from landloom.geodata.rasters import GDAL_ERRORS, root_cause

_TILE = 512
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
def write_cog(
    path: Path, grid: Grid, *, count: int, dtype: Any, nodata: float, workers: int
) -> Iterator[Any]:
    """Yield a dataset to fill, and turn it into a COG at `path`. Unwritten parts are nodata.

    GDAL can only make a COG as a copy, so the dataset is a draft beside the path. Failures are
    raised as `OSError`, like those of any other file.
    """
    draft = path.with_name(f"{path.name}.draft.tif")
    plain = grid.width * grid.height * count * np.dtype(dtype).itemsize < _LARGEST_PLAIN_DRAFT
    packing = "NONE" if plain else "ZSTD"
    try:
        with rasterio.open(
            draft,
            "w",
            driver="GTiff",
            crs=grid.crs,
            transform=grid.transform,
            width=grid.width,
            height=grid.height,
            count=count,
            dtype=dtype,
            nodata=nodata,
            tiled=True,
            blockxsize=_TILE,
            blockysize=_TILE,
            compress=packing,
            zstd_level=1,
            bigtiff="IF_SAFER",
            **({"photometric": "MINISBLACK"} if count > 1 else {}),
        ) as dataset:
            yield dataset
        _check_complete(draft)
        with rasterio.Env(COG_TMP_COMPRESSION=packing):
            rasterio.shutil.copy(
                draft,
                path,
                driver="COG",
                compress="DEFLATE",
                level=1,  # six times faster than the default on class maps, and a fifth larger
                blocksize=_TILE,
                resampling="NEAREST",
                copy_src_mdd="YES",
                bigtiff="IF_SAFER",
                num_threads=workers,
            )
        _check_complete(path)
    except GDAL_ERRORS as error:
        cause = f"the disk is full or failing ({root_cause(error)})"
        raise OSError(errno.EIO, cause, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
