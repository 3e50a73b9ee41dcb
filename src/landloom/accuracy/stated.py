"""The design of a sample that was drawn elsewhere, as its user states it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landloom.accuracy.designs import Scheme
from landloom.accuracy.frame import Census
from landloom.accuracy.reference import Reference, choose_column, numbers
from landloom.accuracy.sheets import AREA, PIXELS, Amounts
from landloom.accuracy.tiles import Facts
from landloom.errors import LabelError, OptionError, listing
from landloom.geodata.class_column import parse_column
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import TABLE_SUFFIXES, find_column
from landloom.legend import Legend

KINDS = ("stratified", "simple-random", "systematic")


@dataclass(frozen=True)
class StatedDesign:
    """What a user says of how points were drawn; see `assess`."""

    kind: str | None = None
    strata: StrPath | None = None
    stratum_column: str | None = None
    weight_column: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *KINDS):
            raise OptionError(f"There is no design '{self.kind}'. Choose among {listing(KINDS)}.")

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def raster(self) -> StrPath | None:
        """The strata, if they are a raster."""
        return (
            self.strata
            if self.strata and Path(self.strata).suffix.lower() not in TABLE_SUFFIXES
            else None
        )

    @property
    def needs_the_map(self) -> bool:
        """Whether a point off the map has no stratum."""
        by_table = self.strata and not self.raster
        return not (self.weight_column or by_table or self.kind in KINDS[1:])

    def _labels(
        self, reference: Reference, column: str | None
    ) -> tuple[NDArray[np.intp], list[Any]]:
        table, name = reference.features.attributes, reference.features.name
        if not column:
            raise OptionError(f"Say with --stratum-column where {name} gives each point's stratum.")
        labels = parse_column(column, table[choose_column(table, column, name)]).labels
        if (blank := np.array([label is None for label in labels])).any():
            raise LabelError(f"{name} gives no stratum for {reference.features.which(blank)}.")
        stratum, found = pd.factorize(np.array(labels, object), sort=True)
        return stratum, list(found)

    def scheme(
        self,
        reference: Reference,
        census: Census,
        facts: Facts,
        inside: NDArray[np.bool_],
        legend: Legend,
    ) -> Scheme:
        """Return the design, given the map's census, and its facts at the points that lie on it."""
        table, total = reference.features.attributes, census.hectares.sum()
        column = self.stratum_column or find_column(table, ("stratum", "strata", "stratumid"))
        none = np.zeros(len(table), np.intp)
        if self.weight_column:
            weights = self._weights(reference, self.weight_column)
            stratum, labels = self._labels(reference, column) if column else (none, ["all"])
            hectares = np.bincount(stratum, weights) * total / weights[inside].sum()
            return Scheme.stated(
                "weighted", list(map(str, labels)), stratum, hectares, weights=weights
            )
        if self.kind in KINDS[1:]:
            return Scheme.stated(self.kind, ["all"], none, total / inside.mean())
        if self.strata and not self.raster:
            stratum, labels = self._labels(reference, column)
            table_of = Amounts(self.strata, (*AREA, *PIXELS))
            sizes, names = table_of.of(labels), list(map(str, labels))
            if find_column([table_of.column], PIXELS):
                return Scheme.stated(KINDS[0], names, stratum, sizes * total / sizes.sum(), sizes)
            return Scheme.stated(KINDS[0], names, stratum, sizes)
        fact = "other" if self.raster else "code"
        totals = {code: hectares for (code,), (_, hectares) in census.totals(fact).items()}
        codes, found = np.array(list(totals)), facts[fact]
        names = [str(code) if self.raster else legend.title(code) for code in totals]
        if column and not self.raster:
            stratum, labels = self._labels(reference, column)
            self._check_map_is_strata(column, labels, stratum, found)
        return Scheme.stated(
            KINDS[0],
            names,
            np.searchsorted(codes, found),
            np.array([*totals.values()]),
            classes=None if self.raster else codes.astype(float),
        )

    @staticmethod
    def _check_map_is_strata(column: str, labels: list[Any], stratum: Any, codes: Any) -> None:
        usual = [
            np.bincount(np.unique(codes[stratum == i], return_inverse=True)[1]).max()
            for i in range(len(labels))
        ]
        if sum(usual) < 0.98 * len(codes) or len(labels) != len(set(codes.tolist())):
            raise OptionError(
                f"The strata in '{column}' are not this map's classes. Give their sizes, or their "
                "raster, with --strata."
            )

    @staticmethod
    def _weights(reference: Reference, column: str) -> NDArray[np.float64]:
        table, name = reference.features.attributes, reference.features.name
        weights = numbers(table, choose_column(table, column, name), name)
        if (bad := ~(weights > 0)).any():
            raise LabelError(
                f"{name} needs a '{column}' above zero for {reference.features.which(bad)}."
            )
        return weights
