"""Assessing from an error matrix that was tallied elsewhere."""

from pathlib import Path

import numpy as np

from landloom.accuracy.classes import Classes
from landloom.accuracy.designs import lone_note
from landloom.accuracy.estimators import Design, Estimates
from landloom.accuracy.figures import Observations
from landloom.accuracy.sheets import AREA, Amounts, read_matrix
from landloom.accuracy.statement import Assessment, Statement
from landloom.errors import TableError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import whole_number
from landloom.legend import Legend

NO_DESIGN = (
    "Nothing says how these points were drawn, so these are plain counts, with no estimate of area "
    "and no interval but kappa's usual one. If they are a probability sample, {}."
)


def assess_matrix(
    source: StrPath,
    mapped_areas: StrPath | None,
    *,
    simple_random: bool,
    legend: Legend | None,
    level: int | None,
    textbook: bool,
) -> Assessment:
    """Assess from counts; with mapped areas, as a sample stratified by map class."""
    names, cells = read_matrix(source)
    numbers = [whole_number(name) for name in names]
    labels = list(names) if None in numbers else [int(number or 0) for number in numbers]
    made = legend or Legend.from_labels(labels)
    own = [made.code_of(label) for label in labels]
    classes = Classes(legend or Legend(made[code] for code in own), own, level)
    codes = tuple(dict.fromkeys(map(classes.of_map, own)))
    rolled = np.eye(len(codes))[[codes.index(classes.of_map(code)) for code in own]]
    (rows, columns), sizes = np.nonzero(cells), cells.sum(axis=1)
    copies, name, notes = cells[rows, columns].astype(float), Path(source).name, []
    one = Design(0 * rows, np.ones(len(rows)), copies, np.zeros(1))
    sample = Observations(codes, rolled[rows], rolled[columns], one, (sizes @ rolled > 0)[None])
    if mapped_areas is not None:
        areas = Amounts(mapped_areas, AREA).of(names, own, needed=sizes > 0)
        if (unmapped := (sizes > 0) & (areas == 0)).any():
            raise TableError(
                f"{listing(np.array(names)[unmapped])} has points, but no mapped area."
            )
        if not (empty := (sizes == 0) & (areas > 0)).any():
            used, stratum = np.unique(rows, return_inverse=True)
            design = Design(stratum, areas[rows] / sizes[rows], copies, np.zeros(len(used)))
            sample = Observations(codes, rolled[rows], rolled[columns], design, rolled[used] > 0)
            main = Statement.estimated(name, sample, areas.sum(), areas @ rolled, textbook=textbook)
            if (sizes == 1).any():
                notes.append(lone_note(np.array(names)[sizes == 1]))
            return Assessment(classes.legend, main, "stratified", textbook, notes=notes)
        notes.append(
            f"{listing(np.array(names)[empty])} is mapped but has no points, so there is no "
            "estimate of area, only plain counts. Sample it, or merge it with another class."
        )
    elif simple_random:
        main = Statement.estimated(name, sample, None, None, textbook=textbook)
        return Assessment(classes.legend, main, "simple-random", textbook)
    else:
        notes.append(NO_DESIGN.format("add --mapped-areas, or --design simple-random"))
    return Assessment(classes.legend, Statement.counted(name, sample), None, True, notes=notes)


def independent_differences(first: Statement, second: Statement) -> dict[str, Estimates]:
    """Return the second's figures less the first's, from separate samples (Congalton 1991)."""
    pairs = {
        key: (first.overall[key], second.overall[key]) for key in ("overall_accuracy", "kappa")
    }
    return {
        key: Estimates.textbook(new.estimate - old.estimate, np.hypot(old.se, new.se))
        for key, (old, new) in pairs.items()
    }
