"""Keeping each object on one side of a fold."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from landloom.classifiers.label_pixels import Integers


def whole_objects(values: NDArray[np.float32], groups: Integers, unit: str) -> tuple[Integers, str]:
    """Return `group_pixels`' result with no object in two groups.

    An object's pixels have the same values, so one on each side of a fold would be tested on its
    own copy. Groups that share an object are joined. Blocks would all become one, so there the
    object goes to the block of its first pixel.
    """
    rows = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, firsts, objects = np.unique(rows, return_index=True, return_inverse=True)
    homes = groups[firsts][objects]
    if unit != "block":
        count = groups.max() + 1
        graph = coo_array((np.ones(len(groups), bool), (groups, homes)), shape=(count, count))
        homes = connected_components(graph, directed=False)[1][groups]
    return np.unique(homes, return_inverse=True)[1], unit
