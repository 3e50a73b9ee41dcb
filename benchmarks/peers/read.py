"""The limit: read a raster block by block with rasterio, and do nothing with it.

python read.py MAP
"""

import sys

import rasterio

with rasterio.Env(GDAL_CACHEMAX=64 << 20), rasterio.open(sys.argv[1]) as source:
    for _, window in source.block_windows(1):
        source.read(1, window=window)
