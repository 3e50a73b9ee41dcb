"""scikit-image's SLIC on a raster in memory. Prints the CPU seconds of that call alone.

python slic.py IMAGE SIZE
"""

import sys
import time

import numpy as np
import rasterio
from skimage.segmentation import slic

with rasterio.open(sys.argv[1]) as source:
    values = np.ascontiguousarray(np.moveaxis(source.read(), 0, -1), np.float32)
count = values.shape[0] * values.shape[1] // int(sys.argv[2]) ** 2
start = time.process_time()
slic(values, n_segments=count, compactness=0.1, convert2lab=False)
print(time.process_time() - start)
