"""A branch's labels over time. Nothing is overwritten: its state is a replay of its acts.

Acts form a chain, each on top of the one before. A version is the id of the act on top, or 0;
undo and redo only move that mark, so any version can be rebuilt at any time.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat
from threading import RLock
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import case, func, select

from landloom.errors import NotFoundError
from landloom.manifold.space import Rows
from landloom.project import tables
from landloom.project.classes import ClassIds
from landloom.project.store import LAND_COVER, OWNER, Store

How = Literal["drawn", "bulk", "suggested", "crowd", "expert", "imported"]
ORIGINS: tuple[str, ...] = ("none", *get_args(How))
"""Arrays hold an origin as its place here."""
NONE, DRAWN, BULK, SUGGESTED, CROWD, EXPERT, IMPORTED = range(len(ORIGINS))
_COLUMNS = ["act_id", "item_id", "question_id", "period", "answer", "class_id", "how", "given_in"]
_PAUSE_SECONDS = 120


@dataclass(frozen=True)
class Labels:
    """A label for each of some rows. No class with an origin means "cannot tell".

    Attributes:
        classes: Their ids.
        origins: Places in `ORIGINS`.
        given_in: The act that says who gave the label, and when.
        confirmed: Whether it was looked at alone, and kept.
    """

    classes: ClassIds
    origins: NDArray[np.uint8]
    given_in: NDArray[np.int32]
    confirmed: NDArray[np.bool_]

    @classmethod
    def of(cls, count: int, classes: Any = 0, origins: Any = NONE, given_in: Any = 0) -> Self:
        parts = ((classes, "<u2"), (origins, "u1"), (given_in, "i4"), (False, "?"))
        return cls(*(np.full(count, value, dtype) for value, dtype in parts))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.classes, self.origins, self.given_in, self.confirmed))

    def take(self, rows: Rows | slice) -> "Labels":
        """Return a copy of some rows."""
        return Labels(*(part[rows].copy() for part in self))

    def put(self, rows: Rows, labels: "Labels") -> None:
        for whole, part in zip(self, labels, strict=True):
            whole[rows] = part


@dataclass(frozen=True)
class Act:
    """One step. `previous` is the version that it was made on."""

    id: int
    kind: str
    merged_id: int | None
    count: int
    at: float
    previous: int


@dataclass
class _Log:
    acts: dict[int, Act] = field(default_factory=dict)
    version: int = 0
    undone: list[int] = field(default_factory=list)
    last: int = 0

    def read(self, rows: list[Any]) -> "_Log":
        log = _Log(dict(self.acts), self.version, list(self.undone), self.last) if rows else self
        for row in rows:
            if row.kind == "undo":
                log.undone.append(log.version)
                log.version = log.acts[log.version].previous
            elif row.kind == "redo":
                log.version = log.undone.pop()
            else:
                log.acts[row.id] = Act(
                    row.id, row.kind, row.merged_id, row._mapping["count"], row.at, log.version
                )
                log.version, log.undone = row.id, []
            log.last = row.id
        return log


class History:
    """Reads and extends a branch's acts, also when another process extends them too.

    Args:
        store: The project's.
        branch_id: Whose acts.
        items: The id of the item in each row, ascending.
        start: The labels at version 0.
    """

    def __init__(self, store: Store, branch_id: int, items: Rows, start: Labels) -> None:
        self._store, self._branch_id, self._items, self._start = store, branch_id, items, start
        self._log, self._lock = _Log(), RLock()
        self._changes: dict[int, tuple[Rows, Labels]] = {}
        self._states: dict[int, Labels] = {}
        self._written = 0

    def _may_keep(self, act: int) -> bool:
        """What this thread has just written may yet be rolled back."""
        return not (self._store.is_writing and self._written and act >= self._written)

    def _current(self) -> _Log:
        log, acts = self._log, tables.acts
        newer = select(acts).filter_by(branch_id=self._branch_id).where(acts.c.id > log.last)
        log = log.read(self._store.rows(newer.order_by(acts.c.id)))
        if self._may_keep(log.last):
            self._log = log
        return log

    @property
    def version(self) -> int:
        return self._current().version

    def steps(self) -> tuple[Act | None, Act | None]:
        """Return the acts that an undo and a redo would affect."""
        log = self._current()
        return log.acts.get(log.version), log.acts[log.undone[-1]] if log.undone else None

    def chain(self, version: int) -> list[Act]:
        """Return the acts that make up a version, oldest first."""
        acts, chain = self._current().acts, []
        if version and version not in acts:
            raise NotFoundError(f"This branch has no version {version}.")
        while version:
            chain.append(acts[version])
            version = acts[version].previous
        return chain[::-1]

    def change(self, act: int) -> tuple[Rows, Labels]:
        """Return the rows that an act labelled, and what it gave them."""
        if act in self._changes:
            return self._changes[act]
        c = tables.labels.c
        origin = case(
            (c.answer == "withdrawn", NONE),
            else_=case({name: place for place, name in enumerate(ORIGINS)}, value=c.how),
        )
        columns = (c.item_id, func.coalesce(c.class_id, 0), origin, func.coalesce(c.given_in, act))
        found = self._store.rows(
            select(*columns).where(c.act_id == act, c.question_id == LAND_COVER)
        )
        items, *parts = np.array(list(map(tuple, found)), np.int64).reshape(-1, 4).T
        change = np.searchsorted(self._items, items).astype(np.int32), Labels.of(len(items), *parts)
        if self._may_keep(act):
            self._changes[act] = change
        return change

    def state(self, version: int | None = None) -> Labels:
        """Return every row's label at a version, by default now. The arrays must not be changed."""
        version = self.version if version is None else version
        with self._lock:
            if version in self._states:
                return self._states[version]
            chain = self.chain(version)
            known = max((i + 1 for i, act in enumerate(chain) if act.id in self._states), default=0)
            earlier = self._states[chain[known - 1].id] if known else self._start
            state = earlier.take(slice(None))
            for act in chain[known:]:
                rows, given = self.change(act.id)
                kept = (state.classes[rows] == given.classes) & (given.origins == DRAWN)
                state.put(rows, replace(given, confirmed=kept))
            if self._may_keep(version):
                self._states = dict([*self._states.items()][-3:]) | {version: state}
            return state

    def _begin(self, kind: str, count: int, merged_id: int | None = None) -> int:
        facts = {"kind": kind, "count": count, "merged_id": merged_id, "at": time.time()}
        self._written = self._store.add(
            tables.acts, branch_id=self._branch_id, person_id=OWNER, **facts
        )
        return self._written

    def add(self, kind: str, rows: Rows, given: Labels, merged_id: int | None = None) -> int:
        """Label some rows, in ascending order, as one act. Return how many."""
        if not len(rows):
            return 0
        answers = np.where(given.classes > 0, 2, given.origins != NONE)
        with self._store.writing():
            columns = (
                repeat(self._begin(kind, len(rows), merged_id)),
                self._items[rows].tolist(),
                repeat(LAND_COVER),
                repeat(""),
                np.array(["withdrawn", "cannot-tell", "class"], object)[answers],
                [class_id or None for class_id in given.classes.tolist()],
                np.array(["drawn" if len(rows) == 1 else "bulk", *ORIGINS[1:]], object)[
                    given.origins
                ],
                [act or None for act in given.given_in.tolist()],
            )
            self._store.add_many(tables.labels, _COLUMNS, list(zip(*columns, strict=False)))
        return len(rows)

    def step(self, kind: Literal["undo", "redo"]) -> int:
        """Undo or redo one act, if there is one. Return how many labels it has."""
        with self._store.writing():
            if act := self.steps()[kind == "redo"]:
                self._begin(kind, act.count)
            return act.count if act else 0

    def pace(self) -> tuple[int, float]:
        """Return the patches labelled since the first act, not by import, and the seconds."""
        log = self._current()
        times = [act.at for act in log.acts.values() if act.kind != "import"]
        acts = [act.id for act in self.chain(log.version) if act.kind != "import"][1:]
        state = self.state(log.version)
        count = np.count_nonzero(np.isin(state.given_in, acts) & (state.classes > 0))
        return int(count), float(np.diff(times).clip(0, _PAUSE_SECONDS).sum())
