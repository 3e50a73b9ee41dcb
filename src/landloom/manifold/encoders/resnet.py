"""The default encoder: the mean response of every layer in a ResNet-18's first three stages.

The middle layers tell land covers apart better than the last. The network runs in 8-bit integers,
which is three times faster; their ranges are measured on the user's own patches.
"""

from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.errors import VectorError
from landloom.manifold.encoders.graphs import Graph
from landloom.manifold.encoders.projected import Projected, band_mixtures, mixed
from landloom.manifold.space import Floats

MODEL, _FILE = "timm/resnet18.a1_in1k", "model.safetensors"

# Processors without VNNI add pairs of products in 16 bits, which 127 would overflow.
_WEIGHT_STEPS = 63


@cache
def _weights() -> dict[str, NDArray[Any]]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from safetensors.numpy import load_file

    try:
        kept = try_to_load_from_cache(MODEL, _FILE)
        return load_file(kept if isinstance(kept, str) else hf_hub_download(MODEL, _FILE))
    except Exception as error:  # the hub's client passes on errors of several libraries
        raise VectorError(
            f"The model {MODEL} (47 MB) cannot be fetched from huggingface.co. Connect once, "
            "or use --encoder filters, which needs no download."
        ) from error


class _Network(Graph):
    """With no `ranges`, the float network that measures them; with them, the integer one."""

    def __init__(self, ranges: Floats | None) -> None:
        super().__init__()
        self._ranges = None if ranges is None else iter(ranges)
        self._steps: dict[str, tuple[np.float32, np.uint8]] = {}
        self.peaks: list[str] = []
        x = self._rounded(self.add("Relu", self._convolve(self._rounded("x", 128), "", "1", 2)))
        pooled = self.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        layers = [x := self._rounded(pooled, like=x)]
        for block in range(6):
            name, stride = f"layer{block // 2 + 1}.{block % 2}.", 2 if block in (2, 4) else 1
            inner = self._rounded(self.add("Relu", self._convolve(x, name, "1", stride)))
            change = self._rounded(self._convolve(inner, name, "2", 1), 128)
            if stride == 2:
                x = self._rounded(self._convolve(x, name, "", stride), 128)
            x = self._rounded(self.add("Relu", self.add("Add", change, x)))
            layers += [inner, x]
        self.means = [self.add("GlobalAveragePool", layer) for layer in layers]

    def _rounded(self, x: str, zero: int = 0, like: str | None = None) -> str:
        if self._ranges is None:
            self.peaks += [] if like else [self.add("ReduceMax", self.add("Abs", x), keepdims=0)]
            return x
        if like:
            step = self._steps[like]
        else:
            step = np.float32(max(next(self._ranges), 0.1) / (255 - zero)), np.uint8(zero)
        rounded = self.add("DequantizeLinear", self.add("QuantizeLinear", x, *step), *step)
        self._steps[rounded] = step
        return rounded

    def _convolve(self, x: str, block: str, number: str, stride: int) -> str:
        """Add a convolution with its batch normalisation folded in; no number is the shortcut."""
        names = (f"conv{number}", f"bn{number}") if number else ("downsample.0", "downsample.1")
        stored, (conv, norm) = _weights(), (block + name for name in names)
        gain = stored[f"{norm}.weight"] / np.sqrt(stored[f"{norm}.running_var"] + 1e-5)
        kernel = stored[f"{conv}.weight"] * gain[:, None, None, None]
        bias = stored[f"{norm}.bias"] - gain * stored[f"{norm}.running_mean"]
        pads = [kernel.shape[-1] // 2] * 4
        if self._ranges is not None:
            steps = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)), 1e-3) / _WEIGHT_STEPS
            whole = np.round(kernel / steps[:, None, None, None]).astype(np.int8)
            kernel = self.add("DequantizeLinear", whole, steps, np.zeros(len(steps), "i1"), axis=0)
            steps = steps * self._steps[x][0]
            bias = self.add("DequantizeLinear", np.round(bias / steps).astype("i4"), steps, axis=0)
        return self.add("Conv", x, kernel, bias, strides=[stride] * 2, pads=pads)


class Resnet(Projected):
    """Sees the visible bands and, as a second picture, three principal components of the rest."""

    name = "resnet"
    sides, spectral_share = (48, 128), 0.01

    def _pictures(self, batch: Floats) -> list[Floats]:
        rgb = self.settings["rgb"]
        visible = batch if rgb == list(range(batch.shape[1])) == [0, 1, 2] else batch[:, rgb]
        return (
            [visible, mixed(batch, self.arrays["others"])] if "others" in self.arrays else [visible]
        )

    def learn(self, sample: Floats) -> None:
        if others := [band for band in range(sample.shape[1]) if band not in self.settings["rgb"]]:
            self.arrays["others"] = np.zeros((3, sample.shape[1]), np.float32)
            self.arrays["others"][:, others] = band_mixtures(sample[:, others], 3)[
                np.arange(3) % min(3, len(others))
            ]
        network = _Network(None)
        session = network.session(3, network.peaks)
        batches = (
            self._pictures(sample[start : start + 16])
            for start in range(0, min(len(sample), 128), 16)
        )
        peaks = [session.run(None, {"x": x}) for batch in batches for x in batch]
        self.arrays["ranges"] = np.max(peaks, axis=0)
        self.settings["model"] = MODEL

    @cached_property
    def _session(self) -> Any:
        network = _Network(self.arrays["ranges"])
        return network.session(3, network.means)

    def respond(self, batch: Floats) -> Floats:
        means = [self._session.run(None, {"x": picture}) for picture in self._pictures(batch)]
        return np.hstack([layer[:, :, 0, 0] for layers in means for layer in layers])
