"""The rule that scores each class by a weighted sum of the bands: the nearest mean, or angle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.masks import rows
from landloom.classifiers.rule import Decision, softmax
from landloom.compiling import kernel

_CHUNK = 512


@kernel
def _highest(pixels: Any, model: Any, scratch: Any, winners: Any, scores: Any) -> None:
    (centre, weights, offsets), (chunk, spare) = model, scratch
    score, best = spare[0], spare[1]
    for start in range(0, len(winners), _CHUNK):
        chosen = winners[start : start + _CHUNK]
        for band in range(len(pixels)):
            source, target, middle = pixels[band, start : start + _CHUNK], chunk[band], centre[band]
            for i in range(len(source)):
                target[i] = np.float32(source[i]) - middle
        for label in range(len(offsets)):
            offset = offsets[label]
            for i in range(len(score)):
                score[i] = offset
            for band in range(len(pixels)):
                values, weight = chunk[band], weights[label, band]
                for i in range(len(score)):
                    score[i] += weight * values[i]
            for i in range(len(chosen)):
                better, holder = (score[i] > best[i]) | (label == 0), chosen[i]
                best[i] = score[i] if better else best[i]
                chosen[i] = np.uint16(label) if better else holder
            for i in range(len(chosen) if len(scores) else 0):
                scores[label, start + i] = score[i]


@dataclass(frozen=True, eq=False)
class Linear:
    """The class with the highest `weights @ (pixel - centre) + offsets` wins.

    Attributes:
        centre: (bands,).
        weights: (classes, bands). The scores are log-probabilities, up to a constant.
        offsets: (classes,).
        lengths: (bands,). Unless they are all 0, the scores are first divided by the length of
            `lengths * pixel`, which makes them cosines.
    """

    centre: NDArray[np.float32]
    weights: NDArray[np.float32]
    offsets: NDArray[np.float32]
    lengths: NDArray[np.float32]

    def __post_init__(self) -> None:
        arrays = (self.centre, self.weights, self.offsets, self.lengths)
        classes, bands = self.weights.shape
        if not (
            [array.shape for array in arrays] == [(bands,), (classes, bands), (classes,), (bands,)]
            and all(array.dtype == np.float32 and np.isfinite(array).all() for array in arrays)
        ):
            raise ValueError("the arrays do not describe weighted sums")

    @classmethod
    def of(cls, centre: Any, weights: Any, offsets: Any, lengths: Any = 0) -> "Linear":
        """What all classes share changes nothing, and would use up float32's digits."""
        arrays = centre, weights - weights.mean(axis=0), offsets - offsets.mean()
        arrays = (*arrays, np.broadcast_to(lengths, len(centre)))  # type: ignore[assignment]
        return cls(*(np.array(array, np.float32, order="C") for array in arrays))

    @classmethod
    def nearest(cls, means: NDArray[Any], spread: NDArray[Any], variance: float = 1) -> "Linear":
        """Return the rule of the nearest mean, with each band in units of its `spread`.

        The probabilities are those of round clouds that have this variance along every band.
        """
        centre = means.mean(axis=0).astype(np.float32)
        apart = (means - centre) / spread
        return cls.of(centre, apart / spread / variance, -(apart**2).sum(axis=1) / 2 / variance)

    @property
    def shape(self) -> tuple[int, int]:
        classes, bands = self.weights.shape
        return classes, bands

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        classes, bands = self.shape
        scratch = tuple(rows(count, np.float32, _CHUNK) for count in (bands, 2))
        winners = np.zeros(len(valid), np.uint16)
        scores = np.empty((classes * probabilities, len(valid)), np.float32)
        _highest(pixels, (self.centre, self.weights, self.offsets), scratch, winners, scores)
        if probabilities and self.lengths.any():
            squares = sum(
                (np.where(valid, band, 0) * unit) ** 2
                for band, unit in zip(pixels, self.lengths, strict=True)
            )
            scores /= np.sqrt(squares).clip(1e-20)
        return Decision(winners, softmax(scores, valid) if probabilities else None)
