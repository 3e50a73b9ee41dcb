"""The plain script with indices and terrain. Arguments: IMAGE DEM FOREST.pickle MAP."""

import pickle
import sys
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

image, dem, trees, output = sys.argv[1:]
forest = pickle.loads(Path(trees).read_bytes()).set_params(n_jobs=2)
with rasterio.open(image, num_threads=2) as source, rasterio.open(dem) as heights:
    grid = {key: source.profile[key] for key in ("crs", "transform", "width", "height")}
    warped = WarpedVRT(heights, resampling=Resampling.bilinear, **grid)
    profile = {**source.profile, "count": 1, "dtype": "uint8", "nodata": 0}
    with rasterio.open(output, "w", **profile, num_threads=2) as target:
        for top in range(0, source.height, 1024):
            for left in range(0, source.width, 1024):
                window = Window(left, top, 1024, 1024).crop(source.height, source.width)
                values, z = source.read(window=window).astype("f4"), warped.read(1, window=window)
                _, green, _, nir, swir1, swir2 = values
                pairs = ((nir, values[2]), (green, nir), (swir1, nir), (nir, swir2))
                south, east = np.gradient(z, source.res[0])
                steep = np.hypot(south, east).clip(1e-30)
                terrain = [z, np.degrees(np.arctan(steep)), south / steep, -east / steep]
                stack = np.stack([*values, *((a - b) / (a + b) for a, b in pairs), *terrain])
                valid, codes = (values != 0).all(axis=0), np.zeros(z.shape, np.uint8)
                codes[valid] = forest.predict(stack[:, valid].T)
                target.write(codes, 1, window=window)
