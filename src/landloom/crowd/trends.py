"""The game study's regressions, between volunteers' measures and against their experience."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.ratings import Floats
from landloom.crowd.regression import least_squares, major_axis, quantile_line

EXPERIENCED = 1_000
QUANTILES = (0.1, 0.5, 0.9)
_LEAST_PEOPLE = 4


@dataclass(frozen=True)
class Scale:
    """`linear`, `log` (base 10) or `logit`, and the `offset` that makes room for 0 and 1."""

    name: str
    offset: float = 0

    @classmethod
    def fit(cls, name: str, values: Floats) -> "Scale":
        """Where there are zeros, add half the smallest value that is not."""
        gaps = np.minimum(values, 1 - values) if name == "logit" else values
        needed = name != "linear" and (gaps == 0).any()
        return cls(name, float(gaps[gaps > 0].min(initial=1) / 2) if needed else 0)

    def forward(self, values: Any) -> Any:
        if self.name == "logit":
            return np.log((values + self.offset) / (1 - values + self.offset))
        return np.log10(values + self.offset) if self.name == "log" else values

    def back(self, scaled: Any) -> Any:
        if self.name == "logit":
            return (1 + 2 * self.offset) / (1 + np.exp(-scaled.clip(-50, 50))) - self.offset
        return 10**scaled - self.offset if self.name == "log" else scaled


def _pairs(people: pd.DataFrame, classes: list[str]) -> list[tuple[str, str, str, str]]:
    """Return x, its scale, y and its scale; of many classes, the two that most people met."""
    rates = people[[f"identification_{name}" for name in classes]].count()
    two = [name for name in rates.index if name in rates.nlargest(2).index]
    return [
        *([(two[0], "linear", two[1], "linear")] if len(two) == 2 else []),
        ("majority_agreement", "linear", "self_agreement", "linear"),
        ("maybe_rate", "log", "self_agreement", "linear"),
        ("majority_agreement", "logit", "expert_agreement", "logit"),
        ("ratings", "log", "majority_agreement", "linear"),
        ("ratings", "log", "self_agreement", "linear"),
    ]


def _fits(x: Floats, y: Floats, against_experience: bool) -> dict[str, Any]:
    if len(x) < _LEAST_PEOPLE or min(np.ptp(x), np.ptp(y)) < 1e-9:
        return {}
    if not against_experience:
        return {"major_axis": asdict(major_axis(x, y))}
    quantiles = {f"quantile_{share}": asdict(quantile_line(x, y, share)) for share in QUANTILES}
    return {"least_squares": asdict(least_squares(x, y)), **quantiles}


def trends(people: pd.DataFrame, classes: list[str]) -> list[dict[str, Any]]:
    """Fit each pair of measures for everyone, and for those with over 1,000 ratings."""
    found = []
    for x, x_scale, y, y_scale in _pairs(people, classes):
        known = people.dropna(subset=[x, y])
        scales = Scale.fit(x_scale, known[x].to_numpy()), Scale.fit(y_scale, known[y].to_numpy())
        for least in (0, EXPERIENCED):
            if len(own := known[known["ratings"] > least]):
                points = (
                    scale.forward(own[name].to_numpy(float))
                    for scale, name in zip(scales, (x, y), strict=True)
                )
                found.append(
                    {
                        "x": x,
                        "y": y,
                        "x_scale": asdict(scales[0]),
                        "y_scale": asdict(scales[1]),
                        "ratings_over": least,
                        "people": len(own),
                        "fits": _fits(next(points), next(points), x == "ratings"),
                    }
                )
    return found
