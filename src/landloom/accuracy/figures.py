"""The figures of an accuracy statement, from points that have a map class and a reference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.accuracy.estimators import Corner, Design, Estimates, Floats
from landloom.accuracy.matrix import ErrorMatrix


@dataclass(frozen=True)
class Observations:
    """A labelled sample.

    Attributes:
        codes: The classes, in the order of the columns below.
        mapped: (rows, classes): 1 for the map's class; all 0 for a point that does not count.
        reference: (rows, classes): shares of a plot, or of its interpreters; likewise.
        design: How the rows were drawn.
        mappable: (strata, classes): which map classes each stratum can hold.
        partial: Whether strata also hold ground that does not count, as for one zone.
        of_frame: Whether shares of area are of all the strata, and not of the ground that counts.
    """

    codes: tuple[int, ...]
    mapped: Floats
    reference: Floats
    design: Design
    mappable: NDArray[np.bool_]
    partial: bool = False
    of_frame: bool = False

    @property
    def counts(self) -> Floats:
        """(rows, 1): 1 for each row that counts."""
        return self.mapped.sum(axis=1, keepdims=True)

    @property
    def agreement(self) -> Floats:
        return (self.mapped * self.reference).sum(axis=1, keepdims=True)

    def within(self, chosen: NDArray[np.bool_]) -> "Observations":
        """Return the observations of one part of the frame. The other rows stay, as zeros."""
        mapped, reference = self.mapped * chosen[:, None], self.reference * chosen[:, None]
        return replace(self, mapped=mapped, reference=reference, partial=True)

    def matrix(self, *, weighted: bool) -> ErrorMatrix:
        """Return the error matrix in points, or in shares of the area."""
        amounts = self.design.copies * (self.design.weights if weighted else 1)
        cells = (self.mapped * amounts[:, None]).T @ self.reference
        return ErrorMatrix(self.codes, cells / cells.sum() if weighted else cells)

    def kappa_scale(self) -> float:
        """Return how far kappa moves with overall accuracy."""
        cells = self.matrix(weighted=True).cells
        return 1 / max(1 - cells.sum(axis=1) @ cells.sum(axis=0), 1e-12)

    def kappa(self) -> tuple[float, Floats]:
        """Return kappa, and each point's pull on it, whose total has kappa's variance."""
        matrix = self.matrix(weighted=True)
        rows, columns = matrix.cells.sum(axis=1), matrix.cells.sum(axis=0)
        chance = (self.mapped @ columns + self.reference @ rows)[:, None]
        pull = (self.agreement - (1 - matrix.kappa) * chance) * self.kappa_scale()
        return matrix.kappa, self.centred(pull)

    def centred(self, values: Floats) -> Floats:
        """Return each point's pull on the mean of some values over the ground that counts."""
        area, total = (
            (self.design.weights * self.design.copies) @ v for v in (self.counts, values)
        )
        return (values - self.counts * total / area) / area


def _linearised(design: Design, estimate: float, pull: Floats) -> Estimates:
    return Estimates.textbook(np.array([estimate]), design.total(pull).se)


def _with_margin_of(ratio: Estimates, own: Estimates, scale: float = 1) -> Estimates:
    """Widen a textbook interval, on each side, by what a related ratio's adds for unseen errors."""
    plain = Estimates.textbook(ratio.estimate, ratio.se)
    below, above = (plain.low - ratio.low).clip(0), (ratio.high - plain.high).clip(0)
    return own._replace(low=own.low - scale * below, high=own.high + scale * above)


def _disagreement(sample: Observations) -> dict[str, Estimates]:
    """Quantity and allocation disagreement (Pontius and Millones 2011, eq. 2 to 5)."""
    matrix = sample.matrix(weighted=True)
    excess = matrix.cells.sum(axis=1) - matrix.cells.sum(axis=0)
    quantity = np.abs(excess).sum() / 2
    own = ((sample.mapped - sample.reference) @ np.sign(excess) / 2)[:, None]
    rest = sample.counts - sample.agreement - own
    allocation = max(1 - matrix.overall_accuracy - quantity, 0)
    return {
        "quantity_disagreement": _linearised(sample.design, quantity, sample.centred(own)),
        "allocation_disagreement": _linearised(sample.design, allocation, sample.centred(rest)),
    }


def class_figures(sample: Observations, *, textbook: bool = False) -> dict[str, Estimates]:
    """Estimate each class's share of the area, and its user's and producer's accuracy and F1."""
    mapped, reference, both = sample.mapped, sample.reference, sample.mapped * sample.reference
    own = sample.mappable
    other = own.sum(axis=1, keepdims=True) > own
    anywhere = own | other

    def ratio(y: Floats, x: Floats, *corners: Corner) -> Estimates:
        outside = Corner(0, 0, sample.partial)
        return sample.design.ratio(y, x, [*corners, outside], textbook=textbook)

    whole = np.ones_like(sample.counts) if sample.of_frame else sample.counts
    right, missed = Corner(1, 1, own), Corner(0, 1, other)
    return {
        "share": ratio(reference, whole, Corner(1, 1, anywhere), Corner(0, 1, anywhere)),
        "users_accuracy": ratio(both, mapped, right, Corner(0, 1, own), Corner(0, 0, other)),
        "producers_accuracy": ratio(both, reference, right, missed, Corner(0, 0, anywhere)),
        "f1": ratio(
            both, (mapped + reference) / 2, right, Corner(0, 0.5, anywhere), Corner(0, 0, other)
        ),
    }


def overall_figures(sample: Observations, *, textbook: bool = False) -> dict[str, Estimates]:
    """Estimate overall accuracy, kappa, and the two kinds of disagreement."""
    anywhere = sample.mappable.any(axis=1, keepdims=True)
    corners = [Corner(1, 1, anywhere), Corner(0, 1, anywhere), Corner(0, 0, sample.partial)]
    overall = sample.design.ratio(sample.agreement, sample.counts, corners, textbook=textbook)
    figures = {"kappa": _linearised(sample.design, *sample.kappa()), **_disagreement(sample)}
    for name, own in () if textbook else figures.items():
        if name == "kappa":
            wider, least = _with_margin_of(overall, own, sample.kappa_scale()), -1
        else:
            wider, least = _with_margin_of(overall.complement(), own), 0
        figures[name] = wider._replace(low=wider.low.clip(least), high=wider.high.clip(None, 1))
    return {"overall_accuracy": overall, **figures}


def paired_differences(
    first: Observations, second: Observations, *, textbook: bool
) -> dict[str, Estimates]:
    """Estimate the second map's accuracy less the first's, on the points that both cover."""
    shared = (first.counts * second.counts)[:, 0] > 0
    first, second = first.within(shared), second.within(shared)
    halfway = (first.counts + second.agreement - first.agreement) / 2
    estimate, se, low, high = first.design.ratio(
        halfway, first.counts, [Corner(1, 1), Corner(0, 1)], textbook=textbook
    ).times(2)
    gain = Estimates(estimate - 1, se, low - 1, high - 1)
    (before, old), (after, new) = first.kappa(), second.kappa()
    kappa = _linearised(first.design, after - before, new - old)
    return {"overall_accuracy": gain, "kappa": _with_margin_of(gain, kappa, first.kappa_scale())}


def interpreter_errors(sample: Observations, interpreters: NDArray[Any]) -> tuple[Floats, Floats]:
    """Return the parts of the standard errors that are due to interpreters who disagree.

    A point's reference is the mean of its answers, so the variance between points already holds
    this one. It is the error that would remain if the same points were labelled afresh.

    Returns:
        That of overall accuracy, and that of each class's share of the area.
    """
    shares = np.hstack([sample.agreement, sample.reference])
    repeated, weights = interpreters > 1, sample.design.weights * sample.counts[:, 0]
    single = shares * (1 - shares) * (interpreters / np.maximum(interpreters - 1, 1))[:, None]
    single[~repeated] = np.average(
        single[repeated], axis=0, weights=sample.design.weights[repeated]
    )
    errors = np.sqrt(weights**2 / interpreters @ single) / weights.sum()
    return errors[:1], errors[1:]
