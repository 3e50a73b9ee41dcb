"""The mean of each band, for rasters of embeddings such as AlphaEarth or TESSERA."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from landloom.geodata.windows import Execution
from landloom.imagery.embeddings import (
    ALPHAEARTH,
    ALPHAEARTH_BANDS,
    ALPHAEARTH_EMPTY,
    ALPHAEARTH_UNIT,
)
from landloom.manifold.encoders.base import Batch, Encoder, Request
from landloom.manifold.patches import Chip, Patches, ScenePatches
from landloom.manifold.space import Floats


class Mean(Encoder):
    """Averages the valid pixels of a patch."""

    name = "mean"
    batch = 1024

    @classmethod
    def fit(cls, patches: Patches, request: Request, execution: Execution) -> Self:
        packed = patches.dtype == np.int8 and len(patches.bands) == ALPHAEARTH_BANDS
        unpacked = (
            isinstance(patches, ScenePatches) and patches.image.product.quantity == ALPHAEARTH
        )
        return cls(cls._settings(patches, alphaearth=packed or unpacked), {})

    def shape(self, chip: Chip) -> NDArray[Any]:
        values = chip.values
        pixels = values.reshape(len(values), -1) if chip.valid is None else values[:, chip.valid]
        if not self.settings["alphaearth"]:
            return pixels.mean(axis=1, dtype=np.float64)
        if pixels.dtype == np.int8:  # a picture's bytes hold square roots, undone before averaging
            roots = np.where(pixels == ALPHAEARTH_EMPTY, 0, pixels) / np.float32(ALPHAEARTH_UNIT)
            pixels = roots * np.abs(roots)
        mean = pixels.mean(axis=1)
        return mean / (np.linalg.norm(mean) or 1)

    def encode(self, batch: Batch) -> Floats:
        return batch.astype(np.float32)
