"""The peer for estimators that have no threads of their own: two threads share each window.

python threaded_script.py IMAGE ESTIMATOR_AND_CODES.pickle MAP
"""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from plain_script import predict
from threadpoolctl import threadpool_limits

CHUNK = 32_768  # pixels; larger ones fall out of the processor's cache

if __name__ == "__main__":
    image, pickled, output = sys.argv[1:]
    estimator, codes = pickle.loads(Path(pickled).read_bytes())
    threadpool_limits(1)
    with ThreadPoolExecutor(2, initializer=threadpool_limits, initargs=(1,)) as pool:

        def shared(pixels):
            chunks = np.array_split(pixels.astype(np.float32), len(pixels) // CHUNK + 1)
            return codes[np.concatenate([*pool.map(estimator.predict, chunks)])]

        predict(image, SimpleNamespace(predict=shared), output)
