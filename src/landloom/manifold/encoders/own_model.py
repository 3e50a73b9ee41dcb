"""The user's own network, as an ONNX file."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from landloom.errors import OptionError, VectorError, counted, listing
from landloom.geodata.windows import Execution
from landloom.manifold.encoders.base import (
    Batch,
    Encoder,
    Request,
    read_sample,
    shaped,
    some_pixels,
)
from landloom.manifold.encoders.graphs import open_session
from landloom.manifold.patches import Chip, Patches
from landloom.manifold.space import Floats

SCALINGS = ("unit", "imagenet", "raw")
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_TYPES = {"tensor(float)": "f4", "tensor(float16)": "f2", "tensor(double)": "f8"}


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise VectorError(f"The model {path} cannot be read: {error.strerror}.") from error


def _open(path: Path) -> Any:
    try:
        session = open_session(str(path))
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise VectorError(f"{path} is not an ONNX model that can be run: {error}") from error
    inputs = session.get_inputs()
    if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _TYPES:
        wanted = listing(f"{i.name} {i.type} {i.shape}" for i in inputs)
        raise VectorError(
            f"{path} takes {wanted}. An encoder takes one batch of floats: "
            "(patches, bands, rows, columns), or with the bands last."
        )
    return session


class OwnModel(Encoder):
    """Gives a model its first output; one that still has rows, columns or tokens is averaged."""

    name = "onnx"
    batch = 8

    @classmethod
    def fit(cls, patches: Patches, request: Request, execution: Execution) -> Self:
        if request.scaling not in SCALINGS:
            raise OptionError(f"The scaling is {listing(SCALINGS)}, not '{request.scaling}'.")
        path, count = Path(request.name).absolute(), len(patches.bands)
        digest = _digest(path)
        sizes = [n if isinstance(n, int) else None for n in _open(path).get_inputs()[0].shape]
        last = sizes[1] not in (count, 3) and sizes[3] in (count, 3)
        channels, height, width = (sizes[3], *sizes[1:3]) if last else sizes[1:]
        if channels not in (None, count, 3):
            raise VectorError(
                f"{path.name} takes {counted(channels or 0, 'band')}, and {patches.name} has "
                f"{count}. Choose them with --bands."
            )
        used = list(patches.colours.rgb if channels == 3 else range(count))
        if request.scaling == "imagenet" and len(used) != 3:
            raise OptionError(f"The scaling 'imagenet' is for three bands, not {len(used)}.")
        low, high = np.zeros(len(used)), np.full(len(used), 1 if request.scaling == "raw" else 255)
        if request.scaling != "raw" and patches.dtype != np.uint8:
            pixels = some_pixels(read_sample(patches, min(patches.side, 32), 500, 100, execution))
            low, high = np.percentile(pixels[used], (1, 99), axis=1)
        span = np.where(high > low, high - low, 1)
        if request.scaling == "imagenet":
            low, span = low + span * _IMAGENET_MEAN, span * _IMAGENET_SPREAD
        settings = cls._settings(patches, model=str(path), sha256=digest, scaling=request.scaling)
        settings |= {"size": [height or patches.side, width or patches.side], "used": used}
        settings |= {"bands_last": last, "fixed_batch": sizes[0]}
        return cls(settings, {"low": low.astype("f4"), "span": span.astype("f4")})

    @cached_property
    def _session(self) -> Any:
        if _digest(path := Path(self.settings["model"])) != self.settings["sha256"]:
            raise VectorError(f"{path} has changed since the earlier patches were encoded with it.")
        return _open(path)

    def shape(self, chip: Chip) -> NDArray[Any]:
        used = chip._replace(values=chip.values[self.settings["used"]])
        return shaped(used, *self.settings["size"])

    def _run(self, batch: Floats) -> Floats:
        session, last = self._session, self.settings["bands_last"]
        wanted = session.get_inputs()[0]
        given = np.ascontiguousarray(np.moveaxis(batch, 1, 3 if last else 1), _TYPES[wanted.type])
        try:
            output = session.run([session.get_outputs()[0].name], {wanted.name: given})[0]
        except Exception as error:
            raise VectorError(
                f"{self.settings['model']} failed on {given.shape}: {error}"
            ) from error
        output = np.asarray(output, np.float32)
        if output.ndim == 4 and not last:
            output = np.moveaxis(output, 1, 3)
        if output.ndim < 2 or len(output) != len(batch):
            raise VectorError(
                f"{self.settings['model']} gives {output.shape}, not a vector a patch."
            )
        return output.reshape(len(batch), -1, output.shape[-1]).mean(axis=1)

    def encode(self, batch: Batch) -> Floats:
        scaled = (batch - self.arrays["low"][:, None, None]) / self.arrays["span"][:, None, None]
        size = self.settings["fixed_batch"] or len(batch)
        padded = scaled[np.arange(-(-len(batch) // size) * size) % len(batch)]
        runs = [self._run(padded[start : start + size]) for start in range(0, len(padded), size)]
        return np.vstack(runs)[: len(batch)]
