"""The convolutional autoencoder of the Manifold Explorer study, as an encoder."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from landloom.errors import VectorError, check_range
from landloom.geodata.windows import Execution
from landloom.manifold.encoders.base import Batch, Encoder, Request, read_sample, some_pixels
from landloom.manifold.patches import Patches
from landloom.manifold.space import Floats

_LEAST_PATCHES = 20


def _networks() -> Any:
    try:
        from landloom.manifold.encoders import networks
    except ImportError as error:
        raise VectorError(
            "The autoencoder needs PyTorch. Install Landloom with its extra: "
            'pip install ".[deep]" in a clone.'
        ) from error
    return networks


def water_shares(sample: Batch, green: int, nir: int) -> NDArray[np.float64]:
    """Return the share of each patch where NDWI, (green − NIR) / (green + NIR), is positive."""
    return (sample[:, green] > sample[:, nir]).mean(axis=(1, 2))


class Autoencoder(Encoder):
    """Trained on the patches themselves; its vectors have 1,024 numbers."""

    name = "autoencoder"
    batch = 16

    @classmethod
    def fit(cls, patches: Patches, request: Request, execution: Execution) -> Self:
        check_range("The number of epochs", request.epochs, 1, 10_000)
        networks, side = _networks(), int(np.clip(round(patches.side / 32) * 32, 32, 256))
        sample, nir = read_sample(patches, side, 30_000, 2_000, execution), patches.colours.nir
        if len(sample) < _LEAST_PATCHES:
            raise VectorError(
                f"The autoencoder learns from at least {_LEAST_PATCHES} patches, and "
                f"{patches.name} has {len(sample)}. Use the default encoder."
            )
        low, high = np.percentile(some_pixels(sample), (0.5, 99.5), axis=1).astype(np.float32)
        arrays = {"low": low, "span": np.where(high > low, high - low, 1)}
        encoder = cls(cls._settings(patches, side=side, water_balanced=nir is not None), arrays)
        water = None if nir is None else water_shares(sample, patches.colours.rgb[1], nir)
        weights, losses = networks.train(
            sample, encoder._scaled, water, request.epochs, execution.reach
        )
        encoder.arrays |= {f"network.{name}": array for name, array in weights.items()}
        encoder.settings["losses"] = losses
        return encoder

    def _scaled(self, batch: Batch) -> Floats:
        scaled = (batch - self.arrays["low"][:, None, None]) / self.arrays["span"][:, None, None]
        return scaled.clip(0, 1).astype(np.float32)

    @cached_property
    def _network(self) -> Any:
        stored = {k[8:]: v for k, v in self.arrays.items() if k.startswith("network.")}
        return _networks().load(len(self.settings["bands"]), self.settings["side"], stored)

    def encode(self, batch: Batch) -> Floats:
        return self._network(self._scaled(batch))
