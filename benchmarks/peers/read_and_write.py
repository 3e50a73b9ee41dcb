"""The limit: read every band and write one byte a pixel, on two threads, deciding nothing.

python read_and_write.py IMAGE MAP
"""

import sys

import rasterio
from rasterio.windows import Window

image, output = sys.argv[1:]
with rasterio.Env(GDAL_CACHEMAX=64 << 20), rasterio.open(image, num_threads=2) as source:
    profile = {**source.profile, "count": 1, "dtype": "uint8", "nodata": 0}
    with rasterio.open(output, "w", **profile, zlevel=1, num_threads=2) as target:
        for top in range(0, source.height, 512):
            window = Window(0, top, source.width, min(512, source.height - top))
            target.write((source.read(window=window)[0] >> 7).astype("uint8"), 1, window=window)
