"""crowd-kit's Dawid-Skene for 20 rounds. Arguments: RATINGS.csv OUTPUT.npz."""

import sys
import time

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

ratings = pd.read_csv(sys.argv[1])
start = time.perf_counter()
model = DawidSkene(n_iter=20, tol=-np.inf)
labels = model.fit_predict(ratings)
seconds = time.perf_counter() - start
assert len(model.loss_history_) == 20
np.savez(sys.argv[2], tasks=labels.index, labels=labels, seconds=seconds)
