"""Straight lines through people's measures: least squares, type II and quantile regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog
from scipy.special import stdtr, stdtrit

from landloom.crowd.ratings import Floats

Span = tuple[float, float]


@dataclass(frozen=True)
class Line:
    """y = intercept + slope · x.

    Attributes:
        r2: For a quantile, Koenker and Machado's (1999) pseudo-R².
        p: Two-sided, for no correlation.
        slope_interval: 95%; None where the data do not bound it.
    """

    intercept: float
    slope: float
    r2: float
    p: float | None = None
    slope_interval: Span | None = None
    intercept_interval: Span | None = None


class _Cloud:
    def __init__(self, x: ArrayLike, y: ArrayLike) -> None:
        points = np.array([x, y], float)
        self.means, self.covariance = points.mean(axis=1), np.cov(points)
        (self.xx, self.xy), (_, self.yy) = self.covariance
        self.freedom = points.shape[1] - 2
        self.r2 = min(self.xy**2 / (self.xx * self.yy), 1 - 1e-16)
        self.t = stdtrit(self.freedom, 0.975)

    def line(self, slope: float, slopes: Any, intercepts: Any = None) -> Line:
        """The line passes through the means, and so do those of its interval's ends."""
        p = 2 * stdtr(self.freedom, -np.sqrt(self.r2 * self.freedom / (1 - self.r2)))
        if slopes is not None and intercepts is None:
            intercepts = self.means[1] - slopes * self.means[0]
        spans = (s if s is None else (float(min(s)), float(max(s))) for s in (slopes, intercepts))
        intercept = float(self.means[1] - slope * self.means[0])
        return Line(intercept, float(slope), float(self.r2), float(p), *spans)


def least_squares(x: ArrayLike, y: ArrayLike) -> Line:
    """Fit y to x, where only y has error."""
    cloud = _Cloud(x, y)
    slope, count = cloud.xy / cloud.xx, cloud.freedom + 2
    margin = (
        np.array([-1, 1]) * cloud.t * np.sqrt(cloud.yy / cloud.xx * (1 - cloud.r2) / cloud.freedom)
    )
    reach = np.sqrt(cloud.xx * (count - 1) / count + cloud.means[0] ** 2)
    intercept = cloud.means[1] - slope * cloud.means[0]
    return cloud.line(slope, slope + margin, intercept + margin * reach)


def major_axis(x: ArrayLike, y: ArrayLike) -> Line:
    """Fit the line nearest to the points, where both have error; Jolicoeur's (1973) interval."""
    cloud = _Cloud(x, y)
    angle = np.arctan2(2 * cloud.xy, cloud.xx - cloud.yy) / 2
    small, large = np.linalg.eigvalsh(cloud.covariance).clip(0)
    with np.errstate(divide="ignore"):
        spread = cloud.t**2 * small * large / ((large - small) ** 2 * cloud.freedom)
    ends = angle + np.array([-1, 1]) * np.arcsin(np.sqrt(min(spread, 1)))
    return cloud.line(np.tan(angle), np.tan(ends) if np.abs(ends).max() < np.pi / 2 else None)


def standard_major_axis(x: ArrayLike, y: ArrayLike) -> Line:
    """Fit the major axis of the standardised points, for measures in different units."""
    cloud = _Cloud(x, y)
    slope = np.copysign(np.sqrt(cloud.yy / cloud.xx), cloud.xy)
    spread = cloud.t**2 * (1 - cloud.r2) / cloud.freedom
    return cloud.line(slope, slope * (np.sqrt(spread + 1) + np.array([-1, 1]) * np.sqrt(spread)))


def quantile_line(x: ArrayLike, y: ArrayLike, quantile: float) -> Line:
    """Fit the line that has a given share of the points below it (Koenker and Bassett 1978)."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    design = np.array([np.ones_like(x), x])
    # The dual problem has two constraints, whose prices are the line.
    totals = (1 - quantile) * design.sum(axis=1)
    dual = linprog(-y, A_eq=design, b_eq=totals, bounds=(0, 1), options={"presolve": False})
    intercept, slope = -dual.eqlin.marginals

    def loss(residuals: Floats) -> float:
        return float(residuals @ (quantile - (residuals < 0)))

    flat = np.quantile(y, quantile, method="inverted_cdf")
    return Line(
        float(intercept), float(slope), 1 - loss(y - intercept - slope * x) / loss(y - flat)
    )
