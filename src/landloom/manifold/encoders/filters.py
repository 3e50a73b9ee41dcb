"""An encoder that needs no download: whitened pieces of the data itself are its filters.

After Coates, Lee and Ng (2011) and Rolf et al. (2021).
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from landloom.manifold.encoders.graphs import Graph
from landloom.manifold.encoders.projected import Projected, band_mixtures, mixed
from landloom.manifold.space import Floats, principal_axes

_CHANNELS = 6
# Filters, their width, and the pixels that are averaged first: fine texture, and coarser pattern.
_SCALES = ((192, 3, 1), (192, 4, 2), (128, 4, 4))


def _coarser(batch: Floats, factor: int) -> Floats:
    count, bands, side = *batch.shape[:2], batch.shape[2] // factor
    blocks = batch[:, :, : side * factor, : side * factor]
    return blocks.reshape(count, bands, side, factor, side, factor).mean(axis=(3, 5))


class Filters(Projected):
    """Describes a patch by how strongly, on average, it matches each filter."""

    name = "filters"
    sides, spectral_share = (16, 96), 0.2

    def learn(self, sample: Floats) -> None:
        random = np.random.default_rng(0)
        self.arrays["channels"] = band_mixtures(sample, _CHANNELS)
        sample = mixed(sample, self.arrays["channels"])
        for scale, (count, width, factor) in enumerate(_SCALES):
            windows = sliding_window_view(_coarser(sample, factor), (width, width), axis=(2, 3))
            patch, row, column = (random.integers(windows.shape[i], size=20_000) for i in (0, 2, 3))
            pieces = windows[patch, :, row, column].reshape(len(patch), -1)
            centre = pieces.mean(axis=0)
            axes, variances = principal_axes(pieces - centre, pieces.shape[1])
            whitener = axes / np.sqrt(variances + np.float32(0.003)) @ axes.T
            chosen = (pieces[:count] - centre) @ whitener
            filters = chosen / (np.linalg.norm(chosen, axis=1, keepdims=True) + 1e-6) @ whitener
            self.arrays[f"filters{scale}"] = filters.reshape(count, -1, width, width)
            self.arrays[f"biases{scale}"] = -filters @ centre - np.float32(0.5)

    @cached_property
    def _session(self) -> Any:
        graph, means = Graph(), []
        for scale, (_, _, factor) in enumerate(_SCALES):
            x = graph.add("AveragePool", "x", kernel_shape=[factor] * 2, strides=[factor] * 2)
            stride = 2 if self.settings["side"] // factor > 24 else 1
            filters, biases = self.arrays[f"filters{scale}"], self.arrays[f"biases{scale}"]
            matches = graph.add("Relu", graph.add("Conv", x, filters, biases, strides=[stride] * 2))
            means.append(graph.add("GlobalAveragePool", matches))
        return graph.session(len(self.arrays["channels"]), means)

    def respond(self, batch: Floats) -> Floats:
        means = self._session.run(None, {"x": mixed(batch, self.arrays["channels"])})
        return np.hstack(means)[:, :, 0, 0]
