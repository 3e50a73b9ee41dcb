"""The methods that compare a pixel with each class's mean."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.linear import Linear
from landloom.classifiers.methods.base import Method, spread_of
from landloom.classifiers.rule import Rule
from landloom.geodata.windows import Execution

_UNLIKE = 50  # times between bands' typical values, past which they are not one spectrum


def _means(values: NDArray[Any], labels: NDArray[np.intp]) -> NDArray[np.float64]:
    sums = np.array([np.bincount(labels, band) for band in values.T]).T
    return sums / np.bincount(labels)[:, None]


class MinDistance(Method):
    """The class whose mean is nearest.

    Args:
        unscaled: Measure in the bands' own units, as textbooks do, and not in standard deviations.
    """

    def __init__(self, unscaled: bool = False) -> None:
        self.unscaled = unscaled

    def candidates(self, bands: int) -> dict[str, list[Any]]:
        return {"unscaled": [False, True]}

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        spread = np.ones(values.shape[1]) if self.unscaled else spread_of(values)
        means = _means(values, labels)
        within, total = (
            np.mean(((values - m) / spread) ** 2) for m in (means[labels], means.mean(0))
        )
        return Linear.nearest(means, spread, max(within, 1e-4 * total) or 1)


class SpectralAngle(Method):
    """The class whose mean points most nearly the pixel's way, whatever its brightness.

    Kruse et al. (1993). Probabilities take the angles within a class to be normal about its mean.

    Attributes:
        rescaled_: Whether the bands were in such different units that each was scaled to size 1.
    """

    def remarks(self, title: Callable[[int], str], bands: Sequence[str]) -> list[str]:
        unlike = "The bands differ greatly in size, so each was scaled to the same for the angles."
        alone = "One band makes no angle, so this map means nothing. Use slice, or more bands."
        return [unlike] * self.rescaled_ + [alone] * (len(bands) == 1)

    def _learn(self, values: NDArray[Any], labels: NDArray[np.intp], execution: Execution) -> Rule:
        sizes = np.sqrt(np.square(values, dtype=float).mean(axis=0))
        self.rescaled_ = bool(sizes.max() > _UNLIKE * sizes[sizes > 0].min(initial=np.inf))
        units = 1 / np.where(sizes > 0, sizes if self.rescaled_ else sizes.max(), np.inf)

        def directions(spectra: NDArray[Any]) -> NDArray[np.float64]:
            return spectra * units / np.linalg.norm(spectra * units, axis=1)[:, None].clip(1e-30)

        means = directions(_means(values, labels))
        straying = np.mean(1 - np.einsum("pb,pb->p", directions(values), means[labels]))
        sharpness = max(len(units) - 1, 1) / 2 / max(straying, 1e-6)
        return Linear.of(0 * units, sharpness * means * units, np.zeros(len(means)), units)
