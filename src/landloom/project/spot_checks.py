"""How right the suggestions are, from a random sample that a person labels without seeing them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betaincinv

from landloom.errors import LabelError, check_range
from landloom.project import tables
from landloom.project.branches import Branch
from landloom.project.history import NONE, SUGGESTED
from landloom.project.selections import Selection, resolve, suggestions

Population = Literal["open", "accepted"]


@dataclass(frozen=True)
class SpotCheck:
    """A check and its result so far.

    Attributes:
        of: Whether it samples suggestions that were open, or that had been accepted.
        population: How many those were.
        rows: The sample, in random order.
        waiting: Those of its rows that have no answer yet.
        answered: How many have been given a class.
        right: How many of those agree with the suggestion.
        low: Of the 95% interval for the share that is right. A patch that was given no class
            counts as wrong here, so skipping cannot flatter.
        high: Of that interval. Such a patch counts as right here.
    """

    of: Population
    population: int
    rows: list[int]
    waiting: list[int]
    answered: int
    right: int
    low: float
    high: float


def interval(right: int, unknown: int, size: int) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% interval, widened by the answers that are unknown."""
    most = right + unknown
    low = betaincinv(right, size - right + 1, 0.025) if right else 0
    return float(low), float(betaincinv(most + 1, size - most, 0.975) if most < size else 1)


def draw_spot_check(branch: Branch, selection: Selection, of: Population, size: int) -> None:
    """Sample the suggestions in a selection, and note what they were."""
    check_range("The size of a spot check", size, 1, 5_000)
    version, rows = branch.history.version, resolve(branch, selection)
    state = branch.history.state(version)
    accepted = np.where(state.origins == SUGGESTED, state.classes, 0)
    suggested = (
        accepted if of == "accepted" else suggestions(branch, state, selection.filter.advice)
    )
    if not len(rows := rows[suggested[rows] > 0]):
        raise LabelError(f"There are no {of} suggestions to check.")
    drawn = np.random.default_rng().choice(rows, min(size, len(rows)), replace=False)
    sample = {
        "population": len(rows),
        "rows": drawn.tolist(),
        "suggested": suggested[drawn].tolist(),
    }
    branch.store.add(tables.spot_checks, branch_id=branch.id, version=version, of=of, **sample)


def latest_spot_check(branch: Branch) -> SpotCheck | None:
    """Return the branch's last check, scored against its labels now."""
    if not (records := branch.store.where(tables.spot_checks, branch_id=branch.id)):
        return None
    record = records[-1]
    rows, size = np.array(record.rows), len(record.rows)
    given = branch.history.state().take(rows)
    waiting = np.isin(given.origins, (NONE, SUGGESTED))
    classed = ~waiting & (given.classes > 0)
    answered, right = int(classed.sum()), int((classed & (given.classes == record.suggested)).sum())
    whole = (right / size, (right + size - answered) / size)
    bounds = whole if size == record.population else interval(right, size - answered, size)
    return SpotCheck(
        record.of, record.population, record.rows, rows[waiting].tolist(), answered, right, *bounds
    )
