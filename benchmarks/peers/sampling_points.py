"""Every date's values at some points, as a plain script gets them: FOLDER POINTS OUTPUT [sort]."""

import sys
from pathlib import Path

import geopandas
import pandas as pd
import rasterio

folder, points, output, *sort = sys.argv[1:]
places, parts = geopandas.read_file(points).get_coordinates(), []
if sort:  # rasterio's advice, so that neighbours find their block in GDAL's cache
    places = places.sort_values(["x", "y"])
for path in sorted(Path(folder).glob("*.tif")):
    with rasterio.open(path) as dataset:
        values = list(dataset.sample(places.to_numpy()))
        part = pd.DataFrame(values, places.index + 1, dataset.descriptions, float)
    parts.append(part.assign(time=path.stem, ndvi=part.eval("(B08 - B04) / (B08 + B04)")))
pd.concat(parts).to_csv(output, index_label="point")
