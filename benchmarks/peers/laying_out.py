"""One layout with a library's defaults. Arguments: NAME VECTORS.npy OUTPUT.npz."""

import sys
import time

import numpy as np

name, vectors = sys.argv[1], np.load(sys.argv[2])
if name.startswith("opentsne"):
    from openTSNE import TSNE

    run = TSNE(n_jobs=-1 if name == "opentsne-threads" else 1).fit
elif name == "umap-learn":
    from umap import UMAP

    run = UMAP().fit_transform
else:
    from functools import partial

    from landloom.manifold import layout

    run = partial(layout, method=name)
start = time.perf_counter()
points = run(vectors)
np.savez(sys.argv[3], points=points, seconds=time.perf_counter() - start)
