"""Assessing a map against reference points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from landloom.accuracy.cautions import far_in_time, strata_table, trained_on, worst_cases
from landloom.accuracy.classes import Classes
from landloom.accuracy.designs import Scheme, Usable, usable_points
from landloom.accuracy.estimators import Design, Floats
from landloom.accuracy.figures import Observations, interpreter_errors, paired_differences
from landloom.accuracy.frame import Census, Frame
from landloom.accuracy.from_matrix import NO_DESIGN
from landloom.accuracy.reference import Reference
from landloom.accuracy.statement import Assessment, Statement
from landloom.accuracy.strata import stratum_of_part
from landloom.accuracy.tiles import Facts
from landloom.errors import LabelError, counted, listing
from landloom.geodata.class_maps import ClassMap


@dataclass(frozen=True)
class Reading:
    """A map, measured and read at the points."""

    chart: ClassMap
    census: Census
    facts: Facts
    inside: NDArray[np.bool_]
    zone_names: list[str]

    @classmethod
    def of(cls, frame: Frame, lon_lat: Floats) -> "Reading":
        return cls(frame.chart, frame.census(), *frame.at(lon_lat), frame.zone_names)

    @property
    def codes(self) -> list[int]:
        return np.unique(self.census.facts["code"]).tolist()


class PointAssessor:
    """Joins a map's classes to the reference's, and makes the statements.

    Attributes:
        agreement: For each point, its share that the map has right; NaN if that is unknown.
    """

    def __init__(
        self,
        reference: Reference,
        lon_lat: Floats,
        readings: Sequence[Reading],
        classes: Classes,
        scheme: Scheme | None,
        *,
        textbook: bool,
    ) -> None:
        self._reference, self._lon_lat, self._readings = reference, lon_lat, readings
        self._scheme, self._textbook, self._classes = scheme, textbook, classes
        self._notes: list[str] = []
        self._exceeds_frame: dict[int, bool] = {}
        self._labelled = np.array([bool(answer) for answer in reference.answers])
        if not (self._labelled & readings[0].inside).any():
            raise LabelError(
                f"No point of {reference.features.name} has both a reference class and a class in "
                "the map. Fill in its column 'reference', or name another with --column."
            )
        labels = dict.fromkeys(label for answer in reference.answers for label in answer)
        of_label = classes.of_others(labels, reference.names, "the reference")
        self._of_code: list[dict[Any, int]] = [
            {code: classes.of_map(code) for code in readings[0].codes}
        ]
        for other in readings[1:]:
            names = {
                code: other.chart.known.title(code)
                for code in other.codes
                if other.chart.known and code in other.chart.known
            }
            self._of_code.append(classes.of_others(other.codes, names, other.chart.name))
        used = {code for found in (of_label, *self._of_code) for code in found.values()}
        self._codes = tuple(code for code in classes.legend.codes if code in used)
        self._truth = np.zeros((len(lon_lat), len(self._codes)))
        for row, answer in enumerate(reference.answers):
            for label, share in answer.items():
                self._truth[row, self._codes.index(of_label[label])] += share
        known = self._labelled & readings[0].inside
        self.agreement = np.where(
            known, (self._marks(0, readings[0].facts["code"]) * self._truth).sum(axis=1), np.nan
        )

    def _marks(self, number: int, codes: NDArray[Any]) -> Floats:
        """Return a row for each of a map's codes, with 1 under the class that it is assessed as."""
        distinct, index = np.unique(codes, return_inverse=True)
        found = np.array([self._of_code[number].get(code, np.nan) for code in distinct.tolist()])
        return (found[:, None] == np.array(self._codes)).astype(float)[index]

    def _observe(self, number: int, usable: Usable) -> Observations:
        reading, rows, scheme = self._readings[number], usable.rows, self._scheme
        inside, codes = reading.inside[rows, None], reading.facts["code"]
        ones = np.ones(int(rows.sum()))
        design = usable.design or Design(np.zeros(len(ones), np.intp), ones, ones, np.zeros(1))
        mappable = np.tile(
            self._marks(number, np.array(reading.codes)).any(axis=0), (len(design.sizes), 1)
        )
        if usable.design and scheme and scheme.classes is not None:
            expected = scheme.classes[scheme.stratum]
            if not (reading.inside & (expected != codes) & ~np.isnan(expected)).any():
                own = (self._marks(number, scheme.classes) > 0) | np.isnan(scheme.classes)[:, None]
                mappable &= np.array(
                    [own[usable.group == g].any(axis=0) for g in range(len(mappable))]
                )
        mapped = self._marks(number, codes[rows]) * inside
        if usable.design:  # is there clearly more map than the sample stands for?
            covered, se, *_ = design.total(inside.astype(np.float64))
            exceeds = reading.census.hectares.sum() > 1.001 * covered[0] + 4 * se[0]
            self._exceeds_frame[number] = bool(exceeds)
        truth = self._truth[rows] * inside
        return Observations(self._codes, mapped, truth, design, mappable, not inside.all())

    def _state(
        self, number: int, sample: Observations, zone: int | None, *, plain: bool
    ) -> Statement:
        reading, census = self._readings[number], self._readings[number].census
        name = reading.chart.name if zone is None else reading.zone_names[zone]
        if plain or not self._scheme:
            return Statement.counted(name, sample)
        cells = np.ones(len(census.key), bool) if zone is None else census.facts["zone"] == zone
        mapped = census.hectares[cells] @ self._marks(number, census.facts["code"][cells])
        if self._exceeds_frame[number]:
            part, frame = replace(sample, of_frame=True), self._scheme.hectares.sum()
            return Statement.estimated(name, part, frame, None, textbook=self._textbook)
        return Statement.estimated(name, sample, mapped.sum(), mapped, textbook=self._textbook)

    def _flag(self, chosen: NDArray[np.bool_], text: str) -> list[str]:
        ids = self._reference.ids[chosen].tolist()
        if ids:
            self._notes.append(text.format(f"{counted(len(ids), 'point')} ({listing(ids, 8)})"))
        return ids

    def _cautions(self) -> tuple[dict[str, Any], bool]:
        """Return what must be said of the points, and whether they are mostly training data."""
        first, reference = self._readings[0], self._reference
        records = [record for reading in self._readings for record in reading.chart.records]
        trained = trained_on(records, self._lon_lat) & self._labelled
        late = far_in_time(first.chart.records, reference.years)
        details = {
            "trained_on": self._flag(
                trained, "The model was trained on the pixels of {}. They still count."
            ),
            "far_in_time": self._flag(
                late, "The reference is dated two or more years from the imagery at {}."
            ),
        }
        self._flag(~first.inside, "Outside the map, its area or its data, and not counted: {}.")
        if not self._scheme:
            self._flag(~self._labelled, "With no reference class, and not counted: {}.")
        if shapely.area(reference.features.shapes).any():
            self._notes.append("Each polygon counts as one point, at its centre.")
        tainted = bool(trained.sum() > self._labelled.sum() / 2)
        if tainted:
            self._notes.append(
                "Most of the reference is training data, so these figures flatter the map, and "
                "there is no estimate of area. Check the map against an independent sample."
            )
        return details, tainted

    def _gaps(self, scheme: Scheme, usable: Usable) -> dict[str, Any]:
        strata = strata_table(scheme, self._labelled, usable.rows)
        missing = sum(stratum["unlabelled"] for stratum in strata)
        if not missing:
            return {"strata": strata, "bounds": None}
        truth = self._truth * self._readings[0].inside[:, None]
        least, most = worst_cases(
            scheme, self._labelled, np.column_stack([np.nan_to_num(self.agreement), truth])
        ).tolist()
        counts: dict[str, int] = {}
        for stratum in strata:
            name = stratum_of_part(stratum["name"])
            counts[name] = counts.get(name, 0) + stratum["unlabelled"]
        low, high = (bound[0] / scheme.hectares.sum() for bound in (least, most))
        self._notes.append(
            f"With no reference class: {counted(missing, 'point')} "
            f"({listing(f'{count} in {name}' for name, count in counts.items() if count)}). The "
            "estimates take them to be like the rest of their strata. Whatever they are, the "
            f"estimate of overall accuracy would lie between {low:.1%} and {high:.1%}."
        )
        areas = [
            {"code": c, "low": a, "high": b}
            for c, a, b in zip(self._codes, least[1:], most[1:], strict=True)
        ]
        return {
            "strata": strata,
            "bounds": {"overall_accuracy": {"low": low, "high": high}, "area_ha": areas},
        }

    def _interpreters(self, sample: Observations, rows: NDArray[np.bool_], main: Statement) -> Any:
        counts = self._reference.interpreters[rows]
        if not (counts > 1).any():
            return None
        overall, shares = interpreter_errors(sample, counts)
        area = main.classes["area_ha"].estimate.sum()
        self._notes.append(
            f"Several interpreters labelled {counted(int((counts > 1).sum()), 'point')}. Their "
            f"disagreement alone gives overall accuracy a standard error of {overall[0]:.1%}, "
            "which the figures include."
        )
        areas = [
            {"code": c, "se": se}
            for c, se in zip(self._codes, (shares * area).tolist(), strict=True)
        ]
        return {
            "points": int((counts > 1).sum()),
            "overall_accuracy_se": float(overall[0]),
            "area_ha": areas,
        }

    def _usable(self, details: dict[str, Any], *, tainted: bool) -> Usable:
        """Return the points to estimate from or, where there can be no estimate, to count."""
        countable = Usable(self._labelled & self._readings[0].inside)
        if not self._scheme:
            if not tainted:
                self._notes.append(NO_DESIGN.format("say of which kind with --design"))
            return countable
        usable = usable_points(self._scheme, self._reference.seen, self._labelled)
        self._notes += usable.notes
        if tainted or not usable.design:
            usable = replace(countable, provisional=usable.provisional)
        details |= self._gaps(self._scheme, usable)
        return usable

    def assess(self) -> Assessment:
        details, tainted = self._cautions()
        usable = self._usable(details, tainted=tainted)
        plain, sample = usable.design is None, self._observe(0, usable)
        main = self._state(0, sample, None, plain=plain)
        if not plain and self._exceeds_frame[0]:
            self._notes.append(
                f"The sample stands for {main.classes['area_ha'].estimate.sum():,.0f} ha of the "
                f"map's {self._readings[0].census.hectares.sum():,.0f} ha, and so do the estimates."
            )
        details["interpreters"] = None if plain else self._interpreters(sample, usable.rows, main)
        return Assessment(
            legend=self._classes.legend,
            main=main,
            design=self._scheme.kind if self._scheme and not plain else None,
            textbook=self._textbook or plain,
            provisional=usable.provisional,
            zones=self._zones(sample, usable.rows, plain=plain),
            others=[
                self._other(number, sample, usable) for number in range(1, len(self._readings))
            ],
            details=details,
            notes=[*self._classes.notes, *self._notes],
        )

    def _other(self, number: int, first: Observations, usable: Usable) -> tuple[Statement, Any]:
        other = self._observe(number, usable)
        if not (other.counts * first.counts).any():
            raise LabelError(f"{self._readings[number].chart.name} covers none of the points.")
        statement = self._state(number, other, None, plain=usable.design is None)
        return statement, paired_differences(first, other, textbook=self._textbook)

    def _zones(
        self, sample: Observations, rows: NDArray[np.bool_], *, plain: bool
    ) -> list[Statement]:
        first, statements, empty = self._readings[0], [], []
        for zone in np.unique(first.census.facts["zone"]).tolist() if first.zone_names else ():
            part = sample.within(first.facts["zone"][rows] == zone)
            if part.counts.any():
                statements.append(self._state(0, part, zone, plain=plain))
            else:
                empty.append(first.zone_names[zone])
        if empty:
            self._notes.append(f"No labelled point lies in {listing(empty)}, so it has no figures.")
        return statements
