"""An accuracy statement: the figures for one map or zone, and all that goes with them."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from landloom.accuracy.estimators import Estimates, Floats
from landloom.accuracy.figures import Observations, class_figures, overall_figures
from landloom.accuracy.matrix import ErrorMatrix
from landloom.legend import Legend

Figure = dict[str, float | None]
"""`estimate`, `se`, `low` and `high`."""


def figure(estimates: Estimates | None, index: int = 0) -> Figure | None:
    """Return one of several estimates for JSON, with None for what cannot be known."""
    if estimates is None or math.isnan(estimates.estimate[index]):
        return None
    values = (float(part[index]) for part in estimates)
    return {
        k: v if math.isfinite(v) else None for k, v in zip(Estimates._fields, values, strict=True)
    }


def difference(estimates: Estimates) -> Figure | None:
    """Return a difference with its z and two-sided p value."""
    found = figure(estimates)
    if not found or not found["se"]:
        return found and {**found, "z": None, "p": None}
    z = float(estimates.estimate[0] / estimates.se[0])
    return {**found, "z": z, "p": 2 * NormalDist().cdf(-abs(z))}


@dataclass(frozen=True)
class Statement:
    """The figures for one map, or one zone of it.

    Attributes:
        name: Of the map or zone.
        counts: The error matrix in points.
        shares: The same in shares of the area, if the design is known.
        overall: Figures of the whole, by name.
        classes: Figures of each class, by name.
        mapped: Each class's hectares in the map, if known.
    """

    name: str
    counts: ErrorMatrix
    shares: ErrorMatrix | None
    overall: dict[str, Estimates]
    classes: dict[str, Estimates]
    mapped: Floats | None = None

    @classmethod
    def estimated(
        cls,
        name: str,
        sample: Observations,
        hectares: float | None,
        mapped: Floats | None,
        *,
        textbook: bool,
    ) -> "Statement":
        """Estimate from a probability sample; shares of area become hectares if those are given."""
        classes = class_figures(sample, textbook=textbook)
        if hectares is not None:
            classes["area_ha"] = classes["share"].times(hectares)
        counts, shares = (sample.matrix(weighted=weighted) for weighted in (False, True))
        return cls(
            name, counts, shares, overall_figures(sample, textbook=textbook), classes, mapped
        )

    @classmethod
    def counted(cls, name: str, sample: Observations) -> "Statement":
        """Give plain proportions of points. Only kappa has its usual variance (Congalton 1991)."""
        overall = overall_figures(sample, textbook=True)
        classes = class_figures(sample, textbook=True)
        kappa, size = overall["kappa"], sample.design.sizes[0]
        for figures in (overall, classes):
            for key, (estimate, *_) in figures.items():
                figures[key] = Estimates.textbook(estimate, estimate * np.nan)
        if kappa.se[0] > 1e-12:  # with no error in sight, the formula would claim certainty
            overall["kappa"] = Estimates.textbook(
                kappa.estimate, kappa.se * math.sqrt(1 - 1 / size)
            )
        del classes["share"]
        return cls(name, sample.matrix(weighted=False), None, overall, classes)

    def to_dict(self, legend: Legend) -> dict[str, Any]:
        users, producers = self.classes["users_accuracy"], self.classes["producers_accuracy"]
        figures = {
            "users_accuracy": users,
            "producers_accuracy": producers,
            "f1": self.classes["f1"],
            "commission": users.complement(),
            "omission": producers.complement(),
            "share": self.classes.get("share"),
            "area_ha": self.classes.get("area_ha"),
        }
        cells = self.counts.cells
        cells = cells.round().astype(int) if np.allclose(cells, cells.round()) else cells.round(2)
        classes = [
            {"code": code, "name": legend.title(code)}
            | {key: figure(estimates, index) for key, estimates in figures.items()}
            | {"mapped_ha": None if self.mapped is None else float(self.mapped[index])}
            for index, code in enumerate(self.counts.codes)
        ]
        matrix = {
            "rows": "map",
            "columns": "reference",
            "counts": cells.tolist(),
            "area_shares": self.shares.cells.tolist() if self.shares else None,
        }
        overall = {key: figure(estimates) for key, estimates in self.overall.items()}
        points = round(float(self.counts.cells.sum()))
        return {
            "name": self.name,
            "points": points,
            **overall,
            "classes": classes,
            "matrix": matrix,
        }


@dataclass(repr=False)
class Assessment:
    """The result of `assess`.

    Attributes:
        legend: The classes.
        main: The map's statement.
        design: The kind of sample, or None where the figures are plain counts.
        textbook: Whether intervals are the estimate ± 1.96 standard errors.
        provisional: Whether labelling is unfinished.
        zones: A statement for each zone that has points.
        others: Other maps' statements, and their differences from the first.
        details: `strata`, `bounds`, `interpreters`, `trained_on` and the like, where they apply.
        notes: What was left out or assumed, in sentences.
    """

    legend: Legend
    main: Statement
    design: str | None
    textbook: bool
    provisional: bool = False
    zones: list[Statement] = field(default_factory=list)
    others: list[tuple[Statement, dict[str, Estimates]]] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.main.overall["kappa"].estimate[0] < 0:
            self.notes.append(
                "Kappa is negative: the map agrees with the reference less than chance would. Look "
                "for classes matched wrongly, wrong training data, a shift between map and "
                "reference, a poor classifier, or very unequal classes."
            )

    def __repr__(self) -> str:
        return "\n".join([self.to_frame().to_string(float_format="{:.3f}".format), *self.notes])

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as `assess --json` prints it."""
        others = [
            other.to_dict(self.legend) | {"difference": {k: difference(v) for k, v in gaps.items()}}
            for other, gaps in self.others
        ]
        return self.main.to_dict(self.legend) | {
            "design": self.design,
            "intervals": "textbook" if self.textbook else "gamma",
            "provisional": self.provisional,
            "zones": [zone.to_dict(self.legend) for zone in self.zones],
            "compared": others,
            **self.details,
            "notes": self.notes,
        }

    def to_frame(self) -> Any:
        """Return a pandas table with a row for each figure."""
        import pandas as pd

        parts = [(self.main, ""), *((zone, zone.name) for zone in self.zones)]
        rows = []
        for statement, zone in [*parts, *((other, "") for other, _ in self.others)]:
            facts = statement.to_dict(self.legend)
            chart = self.main.name if zone else statement.name
            for entry in [{key: facts[key] for key in statement.overall}, *facts["classes"]]:
                place = {
                    "map": chart,
                    "zone": zone,
                    "code": entry.get("code"),
                    "class": entry.get("name", ""),
                }
                rows += [
                    place | {"figure": k, **v} for k, v in entry.items() if isinstance(v, dict)
                ]
        return pd.DataFrame(rows).astype({"code": "Int64"}).assign(provisional=self.provisional)
