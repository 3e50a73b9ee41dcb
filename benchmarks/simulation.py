"""Sampling designs on a map whose truth is known everywhere."""

from typing import NamedTuple

import numpy as np

import landloom
from landloom.accuracy.estimators import Design
from landloom.accuracy.figures import Observations, class_figures
from landloom.accuracy.frame import Frame
from landloom.accuracy.sizing import Sizing, parts_and_sizes
from landloom.accuracy.strata import stratify, whole


class Population(NamedTuple):
    """Pixels by (stratum, map class, true class), and the points that a design puts in each."""

    codes: list
    pixels: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, path, truth, size=600, *, probabilities=True, minimum=None, stratified=True):
        """Divide a map as `sample` does. The truth is only counted; the design never sees it."""
        chart = landloom.open_map(path)
        beliefs = chart.companions() if probabilities is True else probabilities or []
        beliefs = beliefs if stratified else []
        with Frame(chart, landloom.Execution(), strata=truth, beliefs=beliefs) as frame:
            census = frame.census()
        sides = census.facts["code"], census.facts["other"]
        codes, legend = np.union1d(*sides), chart.legend(sides[0].tolist())
        base = stratify(census, "code", legend, [], None) if stratified else whole(census)
        sizing = Sizing(None, minimum, None, legend)
        parts, _, sizes = parts_and_sizes(sizing, base, size, size, None, informed=bool(beliefs))
        pixels = np.zeros((len(sizes), len(codes), len(codes)), int)
        np.add.at(pixels, (parts.of_cell, *np.searchsorted(codes, sides)), census.pixels)
        return cls(codes.tolist(), pixels, sizes)

    def truth(self):
        cells = self.pixels.sum(axis=0)
        with np.errstate(invalid="ignore"):
            return {
                "share": cells.sum(axis=0) / cells.sum(),
                "users_accuracy": np.diag(cells) / cells.sum(axis=1),
                "producers_accuracy": np.diag(cells) / cells.sum(axis=0),
            }

    def variances(self):
        """Return the exact variance of each class's estimated share (Cochran 1977, eq. 5.53)."""
        counts, sizes = self.pixels.sum(axis=(1, 2)), self.sizes
        shares = self.pixels.sum(axis=1) / counts[:, None]
        factors = (counts / counts.sum()) ** 2 * (counts - sizes) / (counts - 1).clip(1) / sizes
        return factors @ (shares * (1 - shares))

    def _counts(self, random):
        pools = zip(self.pixels.reshape(len(self.sizes), -1), self.sizes, strict=True)
        return np.array([random.multivariate_hypergeometric(*pool) for pool in pools])

    def draw(self, random):
        """Return one sample, labelled with the truth."""
        drawn, marks = self._counts(random).reshape(self.pixels.shape), np.eye(len(self.codes))
        counts, sizes = self.pixels.sum(axis=(1, 2)), drawn.sum(axis=(1, 2))
        strata, mapped, true = found = np.nonzero(drawn)
        design = Design(strata, (counts / sizes)[strata], 1.0 * drawn[found], sizes / counts)
        mappable = self.pixels.any(axis=2)
        return Observations(tuple(self.codes), marks[mapped], marks[true], design, mappable)

    def simulate(self, draws, seed=0):
        """Return each figure's (draws, estimate se low high, classes)."""
        random = np.random.default_rng(seed)
        results = [class_figures(self.draw(random)) for _ in range(draws)]
        return {name: np.array([result[name] for result in results]) for name in self.truth()}


class Lattice(Population):
    """A square lattice with a random start, over a population that is one stratum."""

    @classmethod
    def over(cls, path, truth):
        lattice = cls(*Population.of(path, truth, stratified=False))
        (mapped,), valid = landloom.open_image(path).read()
        sides = np.searchsorted(
            lattice.codes, [mapped, landloom.open_image(truth).read().values[0]]
        )
        lattice.cells = np.where(valid, sides[0] * len(lattice.codes) + sides[1], -1)
        return lattice

    def _counts(self, random):
        spacing = (self.pixels.sum() / self.sizes[0]) ** 0.5
        steps = (np.arange(spacing * random.random(), size, spacing) for size in self.cells.shape)
        hit = self.cells[np.ix_(*(axis.astype(int) for axis in steps))]
        return np.bincount(hit[hit >= 0], minlength=self.pixels.size)


def coverage(results, truth):
    """Return the share of draws whose interval holds the truth, of those that give an estimate."""
    estimate, _, low, high = results.transpose(1, 0, 2)
    held = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
    with np.errstate(invalid="ignore"):
        return held.sum(axis=0) / np.isfinite(estimate).sum(axis=0)


def widening(results):
    """Return the median width of the intervals, over that of the textbook's."""
    _, se, low, high = results.transpose(1, 0, 2)
    known = np.isfinite(se).any(axis=0)
    ratios = np.full(se.shape[1], np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios[known] = np.nanmedian((high - low)[:, known], 0) / np.nanmedian(
            3.92 * se[:, known], 0
        )
    return ratios
