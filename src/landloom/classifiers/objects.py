"""From the labelled pixels of an image of objects to one example for each object."""

from dataclasses import replace

import numpy as np

from landloom.classifiers.training import TrainingData
from landloom.errors import LabelError, counted, listing
from landloom.imagery import Image


def by_object(data: TrainingData, image: Image) -> TrainingData:
    """Keep one pixel, of its commonest class, of each labelled object.

    An object's pixels are copies, which would be tested against one another, in folds and out of
    bag. The data of an image that has no objects is returned as it is.
    """
    if not any(feature.startswith("objects:") for feature in image.features):
        return data
    rows = data.values.view(f"V{data.values.itemsize * len(image.bands)}").ravel()
    objects = np.unique(rows, return_inverse=True)[1]
    pairs = np.column_stack([objects, data.codes])
    _, firsts, counts = np.unique(pairs, axis=0, return_index=True, return_counts=True)
    ranked = firsts[np.lexsort((firsts, -counts))]
    kept = np.sort(ranked[np.unique(objects[ranked], return_index=True)[1]])
    notes = [f"Trained on {counted(len(kept), 'object')}; each counts as one training pixel."]
    if lost := np.setdiff1d(data.codes, data.codes[kept]).tolist():
        problem = f"No object is mainly {listing(map(data.legend.title, lost))}"
        if len(np.unique(data.codes[kept])) < 2:
            raise LabelError(f"{problem}. Make objects smaller, as with --features objects:4.")
        notes.append(f"{problem}, so the map cannot show that. Smaller objects may help.")
    columns = {name: getattr(data, name)[kept] for name in ("values", "codes", "cells", "polygon")}
    return replace(data, **columns, notes=[*data.notes, *notes])
