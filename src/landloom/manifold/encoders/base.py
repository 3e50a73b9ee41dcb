"""What every encoder does, and bringing patches to one shape."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from landloom.errors import VectorError, counted, listing
from landloom.geodata.windows import Execution
from landloom.imagery.names import band_key
from landloom.manifold.patches import Chip, Patches
from landloom.manifold.space import Floats

Batch = NDArray[Any]
"""(patches, bands, rows, columns)."""


@dataclass(frozen=True)
class Request:
    """What the user asked of an encoder.

    Attributes:
        name: The encoder's, or the path of a model.
        epochs: The most that the autoencoder trains for.
        scaling: How values are given to an ONNX model.
    """

    name: str
    epochs: int = 30
    scaling: str = "unit"


def _without_gaps(values: NDArray[Any], valid: NDArray[np.bool_]) -> NDArray[Any]:
    """Mirror the data into empty margins, so that edge patches do not cluster by their shape."""
    filled = np.where(valid, values, values[:, valid].mean(axis=1)[:, None, None])
    rows, columns = np.flatnonzero(valid.any(axis=1)), np.flatnonzero(valid.any(axis=0))
    inner = filled[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    margins = [(0, whole - part) for whole, part in zip(values.shape, inner.shape, strict=True)]
    return np.pad(inner, margins, "symmetric").astype(values.dtype)


def shaped(chip: Chip, height: int, width: int) -> NDArray[Any]:
    """Return a patch's values with no gaps, at a given size."""
    values = chip.values if chip.valid is None else _without_gaps(chip.values, chip.valid)
    if values.shape[1:] == (height, width):
        return values
    bands = (Image.fromarray(np.ascontiguousarray(band, np.float32)) for band in values)
    return np.array([band.resize((width, height), Image.Resampling.BILINEAR) for band in bands])


def read_sample(
    patches: Patches, side: int, count: int, megabytes: int, execution: Execution
) -> Batch:
    """Return as many patches, up to `count`, as fit in memory."""
    itemsize = patches.dtype.itemsize if side == patches.side else 4
    fitting = (megabytes << 20) // (len(patches.bands) * side**2 * itemsize)
    copied = partial(_copied, side=side)
    return np.stack(patches.sample(max(16, min(count, fitting)), copied, execution))


def _copied(chip: Chip, side: int) -> NDArray[Any]:
    return shaped(chip, side, side).copy()  # a view would keep its whole window in memory


def some_pixels(sample: Batch) -> Floats:
    """Return up to about 200,000 pixels of a sample, (bands, pixels)."""
    step = max(1, round((sample[:, 0].size / 200_000) ** 0.5))
    pixels = sample[:, :, ::step, ::step].swapaxes(0, 1)
    return pixels.reshape(len(pixels), -1).astype(np.float32)


class Encoder(ABC):
    """A fitted encoder. It can be used from many threads, and stored without pickle.

    Attributes:
        settings: Plain values; always the encoder's `name` and the `bands` that it expects.
        arrays: What it learned.
    """

    name: ClassVar[str]
    batch: ClassVar[int] = 32

    def __init__(self, settings: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
        self.settings, self.arrays = settings, arrays

    @classmethod
    @abstractmethod
    def fit(cls, patches: Patches, request: Request, execution: Execution) -> Self:
        """Learn what is needed from a sample of the patches."""

    @classmethod
    def _settings(cls, patches: Patches, **more: Any) -> dict[str, Any]:
        rgb = list(patches.colours.rgb)
        return {"name": cls.name, "bands": list(patches.bands), "rgb": rgb, **more}

    def check(self, patches: Patches) -> None:
        """Refuse patches with other bands than those fitted."""
        known = self.settings["bands"]
        if [*map(band_key, known)] != [*map(band_key, patches.bands)]:
            raise VectorError(
                f"{patches.name} has {counted(len(patches.bands), 'band')} "
                f"({listing(patches.bands)}), but the patches that it is to be compared with have "
                f"{listing(known)}. Choose the same with --bands, or keep the two apart."
            )

    def shape(self, chip: Chip) -> NDArray[Any]:
        """Return a patch as `encode` takes it."""
        return shaped(chip, self.settings["side"], self.settings["side"])

    @abstractmethod
    def encode(self, batch: Batch) -> Floats:
        """Return a vector for each shaped patch."""
