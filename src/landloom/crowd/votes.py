"""The ratings that name a class, grouped by task for the sums that every method repeats."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from landloom.compiling import kernel, loose_kernel
from landloom.crowd.ratings import Flags, Floats, Integers, Ratings
from landloom.errors import OptionError, RatingsError

REPEATS = ("shared", "each", "first", "last")
MAX_CELLS = 50_000_000
_TIE = 1e-6


@kernel
def _group(task: Integers, ends: Integers, order: Integers) -> None:
    """A counting sort: `ends` comes as each task's start, and `order` gets its rows."""
    for row in range(len(task)):
        order[ends[task[row]]] = row
        ends[task[row]] += 1


@kernel
def _number_repeats(
    starts: Integers, person: Integers, seen: Integers, before: Integers, total: Integers
) -> None:
    for task in range(len(starts) - 1):
        for row in range(starts[task], starts[task + 1]):
            before[row] = seen[person[row]]
            seen[person[row]] += 1
        for row in range(starts[task], starts[task + 1]):
            total[row] = seen[person[row]]
        for row in range(starts[task], starts[task + 1]):
            seen[person[row]] = 0


@loose_kernel
def _gather(starts: Integers, cell: Integers, weight: Any, table: Floats, sums: Floats) -> None:
    # States go in pairs, so that two sums stay in registers.
    for state in range(0, len(table), 2):
        other = min(state + 1, len(table) - 1)
        for task in range(len(starts) - 1):
            first = second = 0.0
            for row in range(starts[task], starts[task + 1]):
                first += weight[row] * table[state, cell[row]]
                second += weight[row] * table[other, cell[row]]
            sums[state, task], sums[other, task] = first, second


@kernel
def _scatter(starts: Integers, cell: Integers, weight: Any, shares: Floats, sums: Floats) -> None:
    for state in range(len(shares)):
        for task in range(len(starts) - 1):
            share = shares[state, task]
            for row in range(starts[task], starts[task + 1]):
                sums[state, cell[row]] += share * weight[row]


class Votes:
    """Ratings without maybe and cannot tell. A *cell* is a person and an answer that they gave.

    Arrays with a state or a class have it first: (classes, tasks).

    Attributes:
        rows: Each vote's row in the ratings; a task's are together, oldest first.
        starts: Where each task's votes begin, and the end.
        before: How often the person had voted on the task already.
        repeated: Whether they voted on it more than once in all.
        counted: Which ratings count, maybes included, if only the first or the last do.
        weight: What each vote counts for.
        person: Each cell's.
        answer: Each cell's.
    """

    def __init__(self, ratings: Ratings, repeats: str = "shared", *, unsure: bool = True) -> None:
        """Count repeats as `shared` parts of one vote, `each` in full, or the `first` or `last`.

        A first or last answer that names no class is no vote, unless `unsure` ones are passed over.
        """
        if repeats not in REPEATS:
            raise OptionError(f"--repeats is {', '.join(REPEATS)}; not '{repeats}'.")
        self.tasks, self.people, self.classes = map(
            len, (ratings.tasks, ratings.people, ratings.codes)
        )
        if max(self.tasks, self.people) * self.classes > MAX_CELLS:
            raise RatingsError(
                f"Tasks or people, times classes, may be at most {MAX_CELLS:,}. Use --level, or "
                "split the tasks."
            )
        # Those that name no class go to one more task, at the end.
        task = np.where(ratings.answer >= 0, ratings.task, np.int32(self.tasks))
        ends = np.append(0, np.bincount(task, minlength=self.tasks + 1)[:-1].cumsum())
        self.starts, order = ends.astype(np.uint32), np.empty(len(task), np.int32)
        _group(task, ends, order)
        self.rows = order[: self.starts[-1]]
        pairs = (ratings.person * np.int32(self.classes) + ratings.answer).take(self.rows)
        used = np.zeros(self.people * self.classes, bool)
        used[pairs] = True
        self.person, self.answer = np.divmod(np.flatnonzero(used), self.classes)
        self.cell = (used.cumsum() - 1).astype(np.uint32).take(pairs)
        self.before, total = np.empty_like(pairs), np.empty_like(pairs)
        voter, seen = pairs // np.int32(self.classes), np.zeros(self.people, np.int32)
        _number_repeats(self.starts, voter, seen, self.before, total)
        self.repeated = total > 1
        self.weight = self._weights(repeats, total).astype(np.float32, copy=False)
        self.counted: Flags | None = None
        if unsure and repeats in ("first", "last") and len(self.rows) < len(ratings):
            turns = pd.Series(ratings.task.astype(np.int64) * self.people + ratings.person)
            self.counted = ~turns.duplicated("last" if repeats == "last" else "first").to_numpy()
            self.weight = self.counted[self.rows].astype(np.float32)

    def _weights(self, repeats: str, total: Integers) -> Floats:
        if repeats == "shared":
            return np.divide(1, total, dtype=np.float32)
        return (
            np.ones_like(total)
            if repeats == "each"
            else self.before == (repeats == "last") * (total - 1)
        )

    def gather(self, table: Floats) -> Floats:
        """Sum (states, cells) over each task's votes."""
        sums = np.empty((len(table), self.tasks))
        _gather(self.starts, self.cell, self.weight, np.ascontiguousarray(table), sums)
        return sums

    def scatter(self, shares: Floats) -> Floats:
        """Sum (states, tasks) over each cell's votes."""
        sums = np.zeros((len(shares), len(self.person)))
        _scatter(self.starts, self.cell, self.weight, np.ascontiguousarray(shares), sums)
        return sums

    def by_person(self, table: Floats) -> Floats:
        """Sum (states, cells) over each person's cells."""
        return np.array([np.bincount(self.person, row, self.people) for row in table])

    def by_answer(self, table: Floats) -> Floats:
        """Sum (states, cells) over each answer's cells."""
        return np.array([np.bincount(self.answer, row, self.classes) for row in table])

    @cached_property
    def diagonal(self) -> Floats:
        """(classes, cells): 1 where the cell's answer is the class."""
        return (self.answer == np.arange(self.classes)[:, None]).astype(float)

    @cached_property
    def counts(self) -> Floats:
        """(classes, tasks): the votes for each."""
        return self.gather(self.diagonal)

    @cached_property
    def size(self) -> Floats:
        """Each task's votes."""
        return self.counts.sum(axis=0).round(3)

    @cached_property
    def shares(self) -> Floats:
        """(classes, tasks): the share of the votes for each; all 0 without any."""
        return self.counts / self.counts.sum(axis=0).clip(1e-9)

    @cached_property
    def majority(self) -> Integers:
        """Each task's commonest class, or -1 where there is a tie or no vote."""
        return sole_best(self.shares)

    def credit(self, truth: Integers) -> Floats:
        """Return each task's chance that its majority is right, if ties are drawn by lot."""
        best = self.shares > self.shares.max(axis=0) - _TIE
        return best[truth.clip(0), np.arange(self.tasks)] * (truth >= 0) / best.sum(axis=0)


def sole_best(scores: Floats) -> Integers:
    """Return the row that is highest in each column, or -1 where several are, or none is over 0."""
    top = scores.max(axis=0)
    alone = (scores > top - _TIE).sum(axis=0) == 1
    return np.where(alone & (top > _TIE), scores.argmax(axis=0), -1)


def normalised(logs: Floats) -> Floats:
    """Turn each column of log-weights into probabilities, in place."""
    logs -= logs.max(axis=0)
    np.exp(logs, out=logs)
    logs /= logs.sum(axis=0)
    return logs
