"""Design-based estimates from a stratified sample (Stehman 2014), and their intervals.

Every accuracy and every share of area is a ratio of two estimated totals. A simple random sample
is one stratum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Z = 1.96
_CAUTIOUS_Z = 2.0  # Student's t on 60 degrees of freedom, since the variance is itself estimated
# The weight of the imagined worst point. At 1 a proportion gets Clopper and Pearson's limits, and
# at ½ about Jeffreys'. It fades as the variance that was seen grows to `_FADE` such points'.
_NONE, _MANY, _FADE = 0.75, 0.3, 2.0


class Estimates(NamedTuple):
    """Estimates with their standard errors and 95% limits; NaN where there is none."""

    estimate: Floats
    se: Floats
    low: Floats
    high: Floats

    def times(self, factor: float) -> "Estimates":
        return Estimates(*(part * factor for part in self))

    def complement(self) -> "Estimates":
        return Estimates(1 - self.estimate, self.se, 1 - self.high, 1 - self.low)

    @classmethod
    def textbook(cls, estimate: Any, se: Any) -> "Estimates":
        return cls(estimate, se, estimate - Z * se, estimate + Z * se)


class Corner(NamedTuple):
    """An extreme pair of values that a point could have, and where: (strata, ratios), or True."""

    y: float
    x: float
    possible: Any = True


@dataclass(frozen=True)
class Design:
    """How the rows of a sample were drawn.

    Attributes:
        strata: Each row's stratum: 0, 1, …, all of which occur.
        weights: The area that each of a row's points stands for.
        copies: The points in each row; more than one where a row is a cell of a matrix.
        sampled: The share of each stratum's pixels that was drawn, or 0 if that is unknown.
    """

    strata: NDArray[np.intp]
    weights: Floats
    copies: Floats
    sampled: Floats

    @cached_property
    def sizes(self) -> NDArray[Any]:
        """The points in each stratum."""
        return np.bincount(self.strata, self.copies)

    def _by_stratum(self, values: Floats) -> Floats:
        sums = np.zeros((len(self.sizes), values.shape[1]))
        np.add.at(sums, self.strata, values * self.copies[:, None])
        return sums

    def _deviations(self, values: Floats) -> tuple[Floats, Floats]:
        """Return each stratum's total, and each point's part of it less their mean, rescaled.

        The squares of the second add up to the variance of the total (Stehman 2014, eq. 25).
        """
        parts = values * self.weights[:, None]
        totals, sizes = self._by_stratum(parts), self.sizes
        scale = np.sqrt((1 - self.sampled) * sizes / np.maximum(sizes - 1, 1))
        return totals, (parts - (totals / sizes[:, None])[self.strata]) * scale[self.strata, None]

    @cached_property
    def _areas(self) -> NDArray[Any]:
        return np.bincount(self.strata, self.weights * self.copies)[:, None]

    def _lone_variance(self, spread: Any) -> Any:
        """A stratum with one point shows no variance, so it gets the most that it could have."""
        lone = ((self.sizes == 1) * (1 - self.sampled))[:, None]
        return (lone * (self._areas * spread / 2) ** 2).sum(axis=0)

    def total(self, values: Floats) -> Estimates:
        """Estimate the totals of (rows, variables), with textbook intervals."""
        totals, deviations = self._deviations(values)
        variance = self.copies @ deviations**2 + self._lone_variance(np.ptp(values, axis=0))
        return Estimates.textbook(totals.sum(axis=0), np.sqrt(variance))

    def ratio(
        self, y: Floats, x: Floats, corners: Sequence[Corner], *, textbook: bool
    ) -> Estimates:
        """Estimate total y over total x for each column of (rows, ratios), where 0 ≤ y ≤ x.

        The default interval holds each ratio R for which the total of y − R·x could be zero. That
        total is given a gamma shape from the sample's variance and skew, after adding a part of
        the one point that could move it furthest (after Fay and Feuer 1997). So it allows for
        errors that a large stratum hides and the sample missed.
        """
        (ys, dy), (xs, dx) = self._deviations(y), self._deviations(np.broadcast_to(x, y.shape))
        second = [self.copies @ term for term in (dy * dy, -2 * dy * dx, dx * dx)]
        third = [
            self.copies @ term for term in (dy**3, -3 * dy * dy * dx, 3 * dy * dx * dx, -(dx**3))
        ]
        total_y, total_x, areas = ys.sum(axis=0), xs.sum(axis=0), self._areas
        step = areas * ((1 - self.sampled) / self.sizes)[:, None]

        step_y, step_x = step * ys / areas, step * xs / areas
        allowed = [np.where(corner.possible, 0, np.nan) + 0 * ys for corner in corners]
        corner_y = np.array(
            [step * (c.y + mask) - step_y for c, mask in zip(corners, allowed, strict=True)]
        )
        corner_x = np.array([step * c.x - step_x for c in corners])
        lone = (self.sizes == 1) & (self.sampled < 1)

        def moments(r: Floats, side: Floats) -> tuple[Floats, Floats, Floats]:
            """Return the variance, the third moment and the worst point's pull, at (2, ratios)."""
            pulls = side[:, None, None] * (corner_y - r[:, None, None] * corner_x)
            variance = second[0] + r * (second[1] + r * second[2])
            if lone.any():
                spans = np.fmax.reduce(pulls[:, :, lone], 1) - np.fmin.reduce(pulls[:, :, lone], 1)
                variance += (spans**2).sum(axis=1) / 4
            skew = 2 * side * (third[0] + r * (third[1] + r * (third[2] + r * third[3])))
            # Each stratum's worst point counts by the area that could hide it.
            worst = np.fmax(np.fmax.reduce(pulls, axis=1), 0)
            pull = (areas * worst**2).sum(axis=1) / np.maximum((areas * worst).sum(axis=1), 1e-300)
            return variance.clip(0), skew, pull

        side = np.array([[-1.0], [1.0]])
        with np.errstate(invalid="ignore", divide="ignore"):
            estimate = (total_y / total_x).clip(0, 1)
            se = np.sqrt(moments(estimate + 0 * side, side)[0][0]) / total_x
        if textbook:
            return Estimates.textbook(estimate, se)
        inner = np.nan_to_num(estimate) + 0 * side
        outer = (side > 0) + 0 * inner
        for _ in range(28):
            middle = (inner + outer) / 2
            variance, skew, pull = moments(middle, side)
            unseen = _MANY + (_NONE - _MANY) * pull**2 / (pull**2 + variance / _FADE + 1e-300)
            centre = side * (total_y - middle * total_x) + unseen * pull
            reach = _gamma_limit(variance + unseen * pull**2, skew + 2 * unseen * pull**3)
            held = centre + reach > 0
            inner, outer = np.where(held, middle, inner), np.where(held, outer, middle)
        low, high = np.where(np.abs(inner - (side > 0)) < 1e-8, side > 0, inner) + 0 * estimate
        return Estimates(estimate, se, low, high)


def _gamma_limit(variance: Floats, third: Floats) -> Floats:
    """The 97.5% point of a centred gamma distribution, by Wilson and Hilferty's cube."""
    spread = np.sqrt(variance)
    skew = (third / np.maximum(spread**3, 1e-300)).clip(-2.4, 2.4)
    lean = _CAUTIOUS_Z / 6 - skew / 36
    return 2 * spread * lean * (3 + 3 * skew * lean + (skew * lean) ** 2)
