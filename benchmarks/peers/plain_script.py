"""The peer: what an analyst would write with scikit-learn and rasterio, on two threads.

python plain_script.py predict IMAGE FOREST.pickle MAP
python plain_script.py classify IMAGE POLYGONS COLUMN MAP
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

SIDE = 1024


def predict(image, forest, output):
    forest.n_jobs = 2
    with rasterio.open(image, num_threads=2) as source:
        profile = {**source.profile, "count": 1, "dtype": "uint8", "nodata": 0}
        with rasterio.open(output, "w", **profile, num_threads=2) as target:
            for top in range(0, source.height, SIDE):
                for left in range(0, source.width, SIDE):
                    window = Window(left, top, SIDE, SIDE).crop(source.height, source.width)
                    values = source.read(window=window)
                    valid = (values != source.nodata).all(axis=0)
                    codes = np.zeros(valid.shape, np.uint8)
                    if valid.any():
                        codes[valid] = forest.predict(values[:, valid].T)
                    target.write(codes, 1, window=window)


def classify(image, polygons, column, output):
    import geopandas
    from rasterio.features import rasterize
    from sklearn.ensemble import RandomForestClassifier

    with rasterio.open(image) as source:
        frame = geopandas.read_file(polygons).to_crs(source.crs)
        shapes = zip(frame.geometry, frame[column].astype("category").cat.codes + 1, strict=True)
        codes = rasterize(shapes, source.shape, transform=source.transform)
        values = source.read()
    forest = RandomForestClassifier(100, n_jobs=2, random_state=0)
    predict(image, forest.fit(values[:, codes > 0].T, codes[codes > 0]), output)


if __name__ == "__main__":
    if sys.argv[1] == "classify":
        classify(*sys.argv[2:])
    else:
        predict(sys.argv[2], pickle.loads(Path(sys.argv[3]).read_bytes()), sys.argv[4])
