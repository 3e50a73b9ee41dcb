"""Which columns name a task: one of several with usual names, or several together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from landloom.crowd.ratings import Integers
from landloom.crowd.reading.columns import PERSON, TASK, Sheet, tidy
from landloom.errors import RatingsError, listing
from landloom.geodata.tables import find_column

_ROW_IDS = ("id", "fid", "objectid")
SECOND_KEYS = [*(alias for alias in TASK if alias not in _ROW_IDS), "year", "period", "epoch"]


def choose_task(sheet: Sheet, person: str | None, notes: list[str]) -> str:
    """Take the most usual name, unless that column only numbers the rows."""
    (first, *others), frame = sheet.find_all(TASK), sheet.frame
    person = find_column(frame, PERSON) if person is None else person
    chosen = first
    if others and person in frame and frame[first].is_unique:
        most = frame[person].value_counts().max()  # a task's column has about a value for each
        shared = (name for name in others if most / 2 < frame[name].nunique() < len(frame))
        chosen = next(shared, first)
    if others and chosen.casefold() != "task":
        rest = listing(f"'{name}'" for name in (first, *others) if name != chosen)
        notes.append(
            f"In {sheet.name}, the tasks are in '{chosen}', not {rest}. --task-column chooses."
        )
    return chosen


def joined(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Return names such as '12/3' from some columns; empty where the first is."""
    names = first = tidy(frame[columns[0]])
    for column in columns[1:]:
        names = names + "/" + tidy(frame[column])
    return names.mask(first == "", "")


def _split(groups: Integers, cells: pd.Series) -> Integers:
    """Number the groups that result from dividing some by a column."""
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return pd.factorize(groups.astype(np.int64) * len(values) + codes)[0]


def second_keys(rows: pd.DataFrame, task: str, notes: list[str]) -> list[str]:
    """Return the columns that show seeming repeats to be different tasks, as a plot's samples."""
    options = Sheet(rows.drop(columns="task"), "").find_all(SECOND_KEYS)
    placed = {"lon", "lat"} <= set(rows)
    if not options and not placed:
        return []
    tasks = turns = pd.factorize(rows["task"], use_na_sentinel=False)[0]
    for key in rows.columns.intersection(["person", "cycle", "season"]):
        turns = _split(turns, rows[key])
    alone, found = rows["person"].nunique() == 1, list[str]()

    def separates(columns: list[str]) -> tuple[Integers, Integers] | None:
        if turns.max() + 1 == len(rows):
            return None
        own, places = turns, tasks
        for column in columns:
            own, places = _split(own, rows[column]), _split(places, rows[column])
        given = rows[columns].notna().all(axis=1).to_numpy()
        more = len(pd.unique(own[given])) > len(pd.unique(turns[given]))
        # A column that differs in every rating of a task describes the rating.
        return (own, places) if more and (alone or places.max() < own.max()) else None

    for column in options:
        if finer := separates([column]):
            (turns, tasks), found = finer, [*found, column]
    if placed and (finer := separates(["lon", "lat"])):
        moved = pd.Series(finer[0]).groupby(turns).transform("nunique").to_numpy() > 1
        raise RatingsError(
            f"One person rated task {listing(rows['task'][moved].unique(), 5)} at different "
            f"places. If those are different tasks, add --task-column {task},lon,lat with your "
            f"names for the coordinates; if they are repeats, --task-column {task}."
        )
    if found:
        notes.append(
            f"Ratings of one '{task}' differ in {listing(map(repr, found))}, so tasks are named by "
            f"them together. If they are repeats, add --task-column {task}."
        )
    return found
