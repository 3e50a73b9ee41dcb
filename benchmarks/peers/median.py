"""The peers' medians of dated files. Arguments: ROUTE OUTPUT FILE..."""

import sys
import warnings

import numpy as np
import rasterio

route, output, *paths = sys.argv[1:]
warnings.simplefilter("ignore")
WRITING = {"compress": "deflate", "zlevel": 1, "tiled": True, "bigtiff": "if_safer"}
WRITING |= {"blockxsize": 512, "blockysize": 512, "num_threads": 2}

if route == "numpy":
    sources = [rasterio.open(path) for path in paths]
    profile = sources[0].profile | WRITING | {"dtype": "float32", "nodata": np.nan}
    with rasterio.open(output, "w", **profile) as target:
        for _, window in target.block_windows(1):
            stack = np.stack([source.read(window=window) for source in sources])
            values = np.where(stack == sources[0].nodata, np.float32(np.nan), stack)
            target.write(np.nanmedian(values, axis=0), window=window)
else:
    from threading import Lock

    import bottleneck
    import rioxarray
    import xarray

    def median(stack, axis):
        """On blocks of stored integers with the dates last, where it is quickest."""
        values = np.ascontiguousarray(stack, "float32")
        values[values == 0] = np.nan
        return bottleneck.nanmedian(values, axis=axis).astype("float32", copy=False)

    chunks = {"band": -1, "y": 512, "x": 512}
    scenes = [
        rioxarray.open_rasterio(p, chunks=chunks, lock=False, masked=route == "xarray")
        for p in paths
    ]
    cube = xarray.concat(scenes, "time", join="override").chunk(time=-1)
    if route == "xarray":
        result = cube.median("time")
    else:
        options = {
            "input_core_dims": [["time"]],
            "kwargs": {"axis": -1},
            "output_dtypes": ["float32"],
        }
        result = xarray.apply_ufunc(median, cube, dask="parallelized", **options)
    result.rio.write_crs(scenes[0].rio.crs).rio.write_nodata(np.nan).rio.to_raster(
        output, lock=Lock(), **WRITING
    )
