"""Who gave which answer to which task, as arrays of small integers."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landloom.errors import OptionError, listing
from landloom.legend import Legend

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# An answer is a position in `Ratings.codes`, or one of these.
MAYBE, CANNOT_TELL, NONE = -1, -2, -3


def tally(rows: Integers, columns: Integers, shape: tuple[int, int], weights: Any = None) -> Floats:
    """Return how often, or with what weight, each pair of a row and a column occurs."""
    cells = rows.astype(np.int64) * shape[1] + columns
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)


@dataclass(frozen=True, eq=False)
class Ratings:
    """A crowd's answers.

    Attributes:
        rows: One for each rating, oldest first: `task`, `person` and `answer` as positions, and any
            of `time` and `seconds` (in seconds), `confidence`, `cycle`, `material` and `session`.
        tasks: `task` (its name), `gold` (an answer), and any of `season`, `lon`, `lat` and
            `validation`. A place that was rated for several seasons is a task for each.
        people: `person` (the name), and a column for each fact, such as `group` or `education`.
        legend: Every class.
        codes: Those that a rating or a gold answer uses.
        by_name: Whether the files give classes by name, and not by code.
        notes: What was left out or assumed.
        task_columns: What the files call the columns that name a task.
    """

    rows: pd.DataFrame
    tasks: pd.DataFrame
    people: pd.DataFrame
    legend: Legend
    codes: tuple[int, ...]
    by_name: bool
    notes: list[str] = field(default_factory=list)
    task_columns: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def task(self) -> Integers:
        return self.rows["task"].to_numpy()

    @cached_property
    def person(self) -> Integers:
        return self.rows["person"].to_numpy()

    @cached_property
    def answer(self) -> Integers:
        return self.rows["answer"].to_numpy()

    @cached_property
    def gold(self) -> Integers:
        return self.tasks["gold"].to_numpy()

    @property
    def names(self) -> list[str]:
        """Those of the classes in use."""
        return [self.legend.title(code) for code in self.codes]

    @cached_property
    def within(self) -> Flags:
        """(classes, classes): whether the first is the second, or a part of it."""
        lines = [{entry.code for entry in self.legend.lineage(code)} for code in self.codes]
        return np.array([[code in line for code in self.codes] for line in lines])

    @cached_property
    def coarse_gold(self) -> Flags:
        """Which tasks have a gold answer whose class holds others in use."""
        return (self.gold >= 0) & (self.within.sum(axis=0) > 1)[self.gold.clip(0)]

    def label(self, code: int) -> int | str:
        """Return a class as the files give it."""
        return self.legend.title(code) if self.by_name else code

    def keep(self, chosen: Flags) -> Self:
        """Return some of the ratings, of the same tasks and people."""
        return replace(self, rows=self.rows[chosen])

    def at_level(self, level: int | None) -> Self:
        """Return the ratings with every answer rolled up to a level of the legend."""
        if level is None:
            return self
        rolled = [self.legend.roll_up(code, level) for code in self.codes]
        codes = tuple(code for code in self.legend.codes if code in rolled)
        moved = np.array([*map(codes.index, rolled), NONE, CANNOT_TELL, MAYBE], np.int16)
        return replace(
            self,
            rows=self.rows.assign(answer=moved[self.answer]),
            tasks=self.tasks.assign(gold=moved[self.gold]),
            codes=codes,
        )

    def of_cycle(self, cycle: object = None) -> Self:
        """Return one cycle's ratings or, by default, each person's last cycle for each task."""
        known = list(self.rows["cycle"].cat.categories) if "cycle" in self.rows else []
        if cycle is not None and str(cycle) not in known:
            raise OptionError(
                f"There is no cycle '{cycle}'. The cycles: {listing(known) or 'none'}."
            )
        if cycle is not None:
            return self.keep((self.rows["cycle"] == str(cycle)).to_numpy())
        if not known:
            return self
        order = pd.Series(self.rows["cycle"].cat.codes.to_numpy())
        last = order.groupby([self.task, self.person]).transform("max")
        return self.keep((order == last).to_numpy())

    def cycles_apart(self) -> Self:
        """Return the ratings with a task for each cycle, so that a later cycle is no repeat."""
        if "cycle" not in self.rows:
            return self
        cycles = self.rows["cycle"].cat
        count = len(cycles.categories)
        task, pairs = pd.factorize(self.task.astype(np.int64) * count + cycles.codes.to_numpy())
        tasks = self.tasks.iloc[pairs // count].assign(cycle=cycles.categories[pairs % count])
        rows = self.rows.assign(task=task.astype(np.int32))
        return replace(self, rows=rows, tasks=tasks.reset_index(drop=True))
