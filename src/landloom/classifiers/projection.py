"""A rule that decides on linear combinations of the bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.rule import Decision, Rule, rejects
from landloom.compiling import kernel

_CHUNK = 2_048


@kernel
def _project(pixels: Any, centre: Any, basis: Any, projected: Any) -> None:
    for start in range(0, pixels.shape[1], _CHUNK):
        for axis in range(len(basis)):
            target = projected[axis, start : start + _CHUNK]
            for band in range(len(pixels)):
                source = pixels[band, start : start + _CHUNK]
                middle, weight = centre[band], basis[axis, band]
                for i in range(len(target)):
                    target[i] += (np.float32(source[i]) - middle) * weight


def project(pixels: NDArray[Any], centre: NDArray[Any], basis: NDArray[Any]) -> NDArray[np.float32]:
    """Return `basis @ (pixels - centre)`. Training uses this too, so that both round alike."""
    projected = np.zeros((len(basis), pixels.shape[1]), np.float32)
    _project(pixels, centre, basis, projected)
    return projected


@dataclass(frozen=True, eq=False)
class Projected:
    """The rule `inner`, on `basis` (axes, bands) times each pixel's distance from `centre`."""

    centre: NDArray[np.float32]
    basis: NDArray[np.float32]
    inner: Rule

    def __post_init__(self) -> None:
        if not (
            self.centre.ndim == 1
            and self.basis.shape == (self.inner.shape[1], len(self.centre))
            and all(
                a.dtype == np.float32 and np.isfinite(a).all() for a in (self.centre, self.basis)
            )
        ):
            raise ValueError("the arrays do not describe a projection")

    @property
    def shape(self) -> tuple[int, int]:
        return self.inner.shape[0], len(self.centre)

    @property
    def rejects(self) -> bool:
        return rejects(self.inner)

    def strays(self, pixels: NDArray[Any], winners: NDArray[np.uint16]) -> NDArray[np.bool_]:
        inner: Any = self.inner
        return inner.strays(project(pixels, self.centre, self.basis), winners)

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        projected = project(pixels, self.centre, self.basis)
        return self.inner.decide(projected, valid, probabilities=probabilities)
