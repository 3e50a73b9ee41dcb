"""Maximum likelihood: a multivariate normal distribution for each class."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.masks import rows
from landloom.classifiers.rule import Decision, softmax
from landloom.compiling import kernel

_CHUNK = 256
_NO_SPREAD = 1e-10  # of the largest variance; float32's rounding is about 1e-14


class Signatures(NamedTuple):
    """Each class's distribution, in coordinates free of constant and collinear bands.

    Attributes:
        means: (classes, bands), in the bands' own units.
        basis: (bands, dimensions), from bands to those coordinates.
        covariances: (classes, dimensions, dimensions), all positive definite.
        weak: The classes that had too few different pixels, and borrowed from the others.
    """

    means: NDArray[np.float64]
    basis: NDArray[np.float64]
    covariances: NDArray[np.float64]
    weak: NDArray[np.bool_]

    def separability(self) -> NDArray[np.float64]:
        """Return the Jeffries–Matusita distance of each pair, from 0 (alike) to 2 (apart)."""
        centres, logs = self.means @ self.basis, np.linalg.slogdet(self.covariances)[1]
        distances = np.zeros((len(centres), len(centres)))
        for first, second in zip(*np.triu_indices(len(centres), 1), strict=True):
            gap = centres[first] - centres[second]
            mixed = (self.covariances[first] + self.covariances[second]) / 2
            shapes = np.linalg.slogdet(mixed)[1] - (logs[first] + logs[second]) / 2
            distances[first, second] = gap @ np.linalg.solve(mixed, gap) / 8 + shapes / 2
        return 2 * (1 - np.exp(-(distances + distances.T)))


def _scatter(values: NDArray[Any]) -> NDArray[np.float64]:
    centred = values - values.mean(axis=0, dtype=np.float64)
    return centred.T @ centred


def fit_signatures(values: NDArray[Any], labels: NDArray[Any]) -> Signatures:
    """Estimate the classes' distributions from (pixels, bands) and labels 0, 1, ….

    A class with enough pixels keeps its textbook sample covariance. One with under three different
    pixels for each dimension, or with no spread in some direction, is shrunk towards the pooled
    covariance, as if it had one more pixel from that for each dimension.
    """
    total = _scatter(values) / len(values)
    spread = np.where(np.ptp(values, axis=0) > 0, np.sqrt(np.diag(total)), np.inf)
    variances, directions = np.linalg.eigh(total / np.outer(spread, spread))
    real = variances > _NO_SPREAD * variances.max()
    basis = directions[:, real] / np.sqrt(variances[real]) / spread[:, None]
    size, members = basis.shape[1], [values[labels == label] for label in range(labels.max() + 1)]
    scatters = np.array([basis.T @ _scatter(member) @ basis for member in members])
    freedom = np.array([len(member) - 1 for member in members])[:, None, None]
    # The total covariance is the identity here; a trace of it keeps the pooled one invertible.
    pooled = scatters.sum(axis=0) / max(freedom.sum(), 1) + 1e-3 * np.eye(size)
    own = scatters / freedom.clip(1)
    few = [len({pixel.tobytes() for pixel in member}) < 3 * size for member in members]
    weak = few | (np.linalg.eigvalsh(own).min(axis=1, initial=1) < _NO_SPREAD)
    covariances = np.where(
        weak[:, None, None], (scatters + size * pooled) / (freedom + max(size, 1)), own
    )
    means = np.array([member.mean(axis=0, dtype=np.float64) for member in members])
    return Signatures(means, basis, covariances, weak)


@kernel
def _add_scaled(total: Any, weight: float, values: Any) -> None:
    for i in range(len(total)):
        total[i] += weight * values[i]


@kernel
def _score(chunk: Any, whitener: Any, centre: Any, offset: float, part: Any, score: Any) -> None:
    """Minus twice the log-likelihood of a chunk of pixels under one class, up to a constant."""
    for i in range(len(score)):
        score[i] = offset
    for row in range(len(whitener)):
        for i in range(len(part)):
            part[i] = -centre[row]
        for band in range(row, len(chunk)):
            _add_scaled(part, whitener[row, band], chunk[band])
        for i in range(len(score)):
            score[i] += part[i] * part[i]


@kernel
def _decide(pixels: Any, model: Any, scratch: Any, winners: Any, gaps: Any) -> None:
    (whiteners, centres, offsets), (chunk, scores, spare) = model, scratch
    part, best = spare[0], spare[1]
    for start in range(0, len(winners), _CHUNK):
        chosen = winners[start : start + _CHUNK]
        for band in range(len(pixels)):
            source, target = pixels[band, start : start + _CHUNK], chunk[band]
            for i in range(len(source)):
                target[i] = source[i]
        for label in range(len(offsets)):
            score = scores[label]
            _score(chunk, whiteners[label], centres[label], offsets[label], part, score)
            for i in range(len(chosen)):
                better, holder = (score[i] < best[i]) | (label == 0), chosen[i]
                best[i] = score[i] if better else best[i]
                chosen[i] = np.uint16(label) if better else holder
        for label in range(len(gaps)):
            for i in range(len(chosen)):
                gaps[label, start + i] = (best[i] - scores[label, i]) / 2


@kernel
def _distances(pixels: Any, winners: Any, means: Any, whiteners: Any, distances: Any) -> None:
    for i in range(len(winners)):
        label = winners[i]
        for row in range(whiteners.shape[1]):
            part = 0.0
            for band in range(row, len(pixels)):
                part += whiteners[label, row, band] * (pixels[band, i] - means[label, band])
            distances[i] += part * part


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The rule that gives a pixel the class under which it is likeliest.

    Attributes:
        means: (classes, bands).
        whiteners: (classes, dimensions, bands), upper triangular. The squared length of
            `whitener @ (pixel - mean)` is the pixel's squared Mahalanobis distance.
        offsets: The covariances' log-determinants less twice the log-priors, up to a constant.
        limit: The squared distance past which a pixel is left unclassified; empty for none.
    """

    means: NDArray[np.float64]
    whiteners: NDArray[np.float64]
    offsets: NDArray[np.float64]
    limit: NDArray[np.float64]

    def __post_init__(self) -> None:
        classes, bands = self.means.shape
        arrays = (self.means, self.whiteners, self.offsets, self.limit)
        if not (
            self.whiteners.ndim == 3
            and self.whiteners.shape[::2] == (classes, bands)
            and self.offsets.shape == (classes,)
            and self.limit.shape in ((0,), (1,))
            and all(array.dtype == np.float64 and np.isfinite(array).all() for array in arrays)
        ):
            raise ValueError("the arrays do not describe normal distributions")

    @classmethod
    def of(cls, signatures: Signatures) -> "Gaussians":
        factors = np.linalg.cholesky(signatures.covariances)
        # A rotation changes no length, and a triangle is half the work.
        whiteners = np.linalg.qr(np.linalg.inv(factors) @ signatures.basis.T, mode="r")
        logs = np.linalg.slogdet(signatures.covariances)[1]
        return cls(signatures.means, np.ascontiguousarray(whiteners), logs, np.empty(0))

    @property
    def shape(self) -> tuple[int, int]:
        classes, bands = self.means.shape
        return classes, bands

    @property
    def rejects(self) -> bool:
        return bool(len(self.limit))

    def strays(self, pixels: NDArray[Any], winners: NDArray[np.uint16]) -> NDArray[np.bool_]:
        """Return which pixels lie past the limit from their classes' means."""
        distances = np.zeros(len(winners))
        _distances(pixels, winners, self.means, self.whiteners, distances)
        return distances > self.limit[0]

    def decide(
        self, pixels: NDArray[Any], valid: NDArray[np.bool_], *, probabilities: bool = False
    ) -> Decision:
        classes, bands = self.shape
        centres = np.einsum("cdb,cb->cd", self.whiteners, self.means)
        scratch = tuple(rows(count, np.float64, _CHUNK) for count in (bands, classes, 2))
        winners = np.zeros(len(valid), np.uint16)
        gaps = np.empty((classes * probabilities, len(valid)), np.float32)
        _decide(pixels, (self.whiteners, centres, self.offsets), scratch, winners, gaps)
        return Decision(winners, softmax(gaps, valid) if probabilities else None)
