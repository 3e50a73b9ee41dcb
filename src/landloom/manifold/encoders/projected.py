"""Encoders that describe a patch by many responses, and keep the 64 mixtures that matter.

Land looks the same turned or mirrored. So the mixtures kept are those that differ much between
patches, and little between a patch and its turned copy: discriminant analysis with no labels.
"""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from landloom.geodata.windows import Execution, map_windows, plan_rows
from landloom.manifold.encoders.base import Batch, Encoder, Request, read_sample, some_pixels
from landloom.manifold.patches import Patches
from landloom.manifold.space import DIMENSIONS, Floats, principal_axes
from landloom.manifold.threads import one_blas_thread

LIMIT = 4.6
"""Standardised values are eased into ± this, so that clouds and snow do not swamp the rest."""
_PAIRS, _KEPT_AXES, _RIDGE, _WHITENING = 2_500, 512, 0.1, 0.3


def _turned(batch: Batch, turn: int) -> Batch:
    """Return one of the seven other ways in which a square can lie, numbered from 1."""
    batch = np.rot90(batch, turn, axes=(2, 3))
    return batch[:, :, ::-1] if turn > 3 else batch


def _cosine_basis(size: int) -> NDArray[np.float64]:
    steps = np.arange(size) + 0.5
    return np.cos(np.pi / size * np.outer(steps, steps)) * np.sqrt(2 / size)


def steady_projection(plain: Floats, turned: Floats) -> Floats:
    """Return (responses, up to 64) weights, given standardised responses to pairs of patches."""
    axes, variances = principal_axes(np.vstack([plain, turned]), _KEPT_AXES)
    changes = (plain - turned) @ axes
    unsteady = (changes.T @ changes / (2 * len(changes))).astype(np.float64)
    whitener = np.linalg.inv(np.linalg.cholesky(unsteady + _RIDGE * np.eye(len(unsteady))))
    ratios, mixtures = np.linalg.eigh(whitener * variances @ whitener.T)
    ratios, mixtures = ratios[::-1][:DIMENSIONS].clip(1), mixtures[:, ::-1][:, :DIMENSIONS]
    weights = axes @ (whitener.T @ mixtures / ratios**_WHITENING)
    # A rotation changes no distance, and gives each number a like spread, as other tools expect.
    return (weights @ _cosine_basis(len(ratios))).astype(np.float32)


class Projected(Encoder):
    """An encoder whose vectors have 64 numbers and unit length."""

    sides: ClassVar[tuple[int, int]]
    """Patches are resized to lie between these widths."""
    spectral_share: ClassVar[float]
    """What the bands' means and spreads weigh beside the responses, for each band up to five."""

    @classmethod
    def fit(cls, patches: Patches, request: Request, execution: Execution) -> Self:
        side = int(np.clip(patches.side, *cls.sides))
        sample = read_sample(patches, side, _PAIRS, 250, execution)
        pixels = some_pixels(sample)
        low, centre, high = np.percentile(pixels, (1, 50, 99), axis=1).astype(np.float32)
        spread = np.where(high > low, (high - low) / 7, np.maximum(pixels.std(axis=1), 1e-6))
        encoder = cls(cls._settings(patches, side=side), {"centre": centre, "spread": spread})
        encoder.learn(encoder.standardised(sample[:256]))
        encoder._project(sample, execution)
        return encoder

    def standardised(self, batch: Batch) -> Floats:
        values = batch.astype(np.float32, order="C")
        values -= self.arrays["centre"][:, None, None]
        values /= LIMIT * self.arrays["spread"][:, None, None]
        np.tanh(values, out=values)
        values *= LIMIT
        return values

    @abstractmethod
    def learn(self, sample: Floats) -> None:
        """Put into `arrays` what `respond` needs."""

    @abstractmethod
    def respond(self, batch: Floats) -> Floats:
        """Return many non-negative responses to each standardised patch."""

    def _describe(self, batch: Batch) -> Floats:
        values = self.standardised(batch)
        flat = values.reshape(*values.shape[:2], -1)
        means = flat.mean(axis=2)
        spreads = (np.einsum("nbp,nbp->nb", flat, flat) / flat.shape[2] - means**2).clip(0) ** 0.25
        return np.hstack([means, spreads, np.sqrt(self.respond(values))])

    def _project(self, sample: Batch, execution: Execution) -> None:
        copies = min(7, max(1, _PAIRS // len(sample)))

        def pairs(rows: slice) -> tuple[Floats, Floats]:
            first = rows.start // self.batch
            turned = (_turned(sample[rows], 1 + (first + copy) % 7) for copy in range(copies))
            plain = np.tile(self._describe(sample[rows]), (copies, 1))
            return plain, np.vstack([self._describe(batch) for batch in turned])

        plan = plan_rows(len(sample), self.batch, execution)
        with one_blas_thread(), map_windows(pairs, plan, execution, stage="Fitting") as results:
            plain, turned = map(np.vstack, zip(*(pair for _, pair in results), strict=True))
        mean, spread, bands = plain.mean(axis=0), plain.std(axis=0), sample.shape[1]
        scale = 1 / (spread + 0.05 * spread.mean() + 1e-6)
        scale[: 2 * bands] *= np.sqrt(
            self.spectral_share * min(bands, 5) * len(scale) / (2 * bands)
        )
        weights = steady_projection((plain - mean) * scale, (turned - mean) * scale)
        self.arrays |= {"mean": mean, "projection": weights * scale[:, None]}

    def encode(self, batch: Batch) -> Floats:
        vectors = (self._describe(batch) - self.arrays["mean"]) @ self.arrays["projection"]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)


def band_mixtures(sample: Floats, count: int) -> Floats:
    """Return up to `count` principal components of the bands, as (components, bands) weights."""
    pixels = some_pixels(sample).T
    axes, variances = principal_axes(pixels - pixels.mean(axis=0), count)
    variances += 0.01 * variances[0] + 1e-6
    return (axes / variances**0.25 / variances[0] ** 0.25).T * np.float32(1.4)


def mixed(batch: Floats, weights: NDArray[Any]) -> Floats:
    """Apply `band_mixtures`."""
    return (weights @ batch.reshape(*batch.shape[:2], -1)).reshape(len(batch), -1, *batch.shape[2:])
