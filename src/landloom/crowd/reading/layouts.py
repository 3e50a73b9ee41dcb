"""Bringing any table of ratings to one row for each, under Landloom's names for the columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.reading import collect_earth, zooniverse
from landloom.crowd.reading.columns import (
    GOLD,
    LABEL,
    OPTIONAL,
    PERSON,
    TASK,
    Sheet,
    distinct,
    is_blank,
    numbers,
)
from landloom.crowd.reading.times import read_times
from landloom.errors import RatingsError, counted, listing
from landloom.geodata.tables import column_key, find_column, is_missing, label_key

_NOBODY = re.compile(
    r"[xy]|notes?|comments?|remarks?|group|set|stratum|map(class|code)?|consensus|majority|final"
    r"|expert|model|prediction|geometry|index|unnamed\d+"
)


@dataclass(frozen=True)
class Columns:
    """The columns that the user named, and the sheet."""

    task: str | None = None
    person: str | None = None
    label: str | None = None
    layer: str | None = None

    def fit(self, header: Collection[str]) -> bool:
        """Whether a row names the tasks, and something else."""
        exported = zooniverse.is_export(header)
        return exported or bool(find_column(header, [column_key(self.task)] if self.task else TASK))


def usual_names(sheet: Sheet, **main: str | None) -> dict[str, str]:
    """Return Landloom's name for each column that has one."""
    found = {key: sheet.find(aliases) for key, aliases in OPTIONAL.items()}
    return {name: key for key, name in (found | main).items() if name}


def parse_numbers(sheet: Sheet, notes: list[str]) -> Sheet:
    """Turn times, durations and places into numbers."""
    frame = sheet.frame.copy()
    for key in frame.columns.intersection(["time", "start", "end"]):
        frame[key] = read_times(sheet, key, notes)
    for key in frame.columns.intersection(["seconds", "lon", "lat"]):
        frame[key] = numbers(sheet.frame[key])
        unread = frame[key].isna().to_numpy(copy=True)
        unread[unread] = ~is_blank(sheet.frame[key][unread])
        if unread.any():
            notes.append(f"'{key}' is not a number, and is not used, on {sheet.where(unread)}.")
    return Sheet(frame, sheet.name)


def _people_columns(sheet: Sheet, taken: Collection[str], notes: list[str]) -> list[str]:
    """A person's column holds labels that other columns hold too, or repeats its own."""
    others = [name for name in sheet.frame if name not in taken]
    labels, sizes = {}, {}
    for name in others:
        if not _NOBODY.fullmatch(column_key(name)) and column_key(name) not in GOLD:
            places, texts = distinct(sheet.frame[name])
            given = [label_key(text) for text in texts if not is_missing(text)]
            labels[name], sizes[name] = set(given), len(given) / max(len(places), 20)
    holders = pd.Series([label for own in labels.values() for label in own]).value_counts()
    people = [
        name
        for name, own in labels.items()
        if own and (holders[list(own)] > 1).mean() >= (0.5 if sizes[name] > 0.5 else 1e-9)
    ]
    if len(people) < 2:
        raise RatingsError(
            f"{sheet.name} needs the columns 'task', 'person' and 'label', or 'task' and a column "
            f"for each person. It has {listing(sheet.frame, 20)}. Name them with --task-column, "
            "--person-column and --column."
        )
    if rest := [name for name in others if name not in people]:
        notes.append(f"In {sheet.name}, these columns are not taken as people: {listing(rest)}.")
    return people


def _from_wide(sheet: Sheet, names: dict[str, str], notes: list[str]) -> pd.DataFrame:
    people, frame = _people_columns(sheet, names, notes), sheet.frame
    about = frame[list(names)].rename(columns=names).drop(columns="seconds", errors="ignore")
    parts = []
    for person in people:
        answered = ~is_blank(frame[person], lambda text: text != "?" and is_missing(text))
        places, texts = distinct(frame[person][answered])
        parts.append(about[answered].assign(person=person, label=np.array(texts, object)[places]))
    return pd.concat(parts).sort_index(kind="stable")


def _from_plain(sheet: Sheet, columns: Columns, alone: bool, notes: list[str]) -> pd.DataFrame:
    task = sheet.find(TASK, columns.task)
    person, label = sheet.find(PERSON, columns.person), sheet.find(LABEL, columns.label)
    names = usual_names(sheet, task=task, person=person, label=label)
    rest = [name for name in sheet.frame if name not in names]
    if label and not person and sheet.find(["name"]) in rest:
        names[person := str(sheet.find(["name"]))] = "person"
    if person and not label and len(rest) == 1:
        names[label := rest[0]] = "label"
    if not label and not person:
        return _from_wide(sheet, names, notes)
    if not label or (not person and alone):
        lacking, option = ("people", "--person-column") if label else ("labels", "--column")
        raise RatingsError(
            f"{sheet.name} has no column of {lacking} under a usual name. It has "
            f"{listing(sheet.frame, 20)}. Name one with {option}."
        )
    spare = [name for name in sheet.frame if name not in names and name in names.values()]
    rows = sheet.frame.drop(columns=spare).rename(columns=names)
    return rows if person else rows.assign(person=Path(sheet.name).stem)


def _answered(sheet: Sheet, notes: list[str]) -> Sheet:
    blank = is_blank(sheet.frame["label"], lambda text: text != "?" and is_missing(text))
    if blank.any():
        notes.append(
            f"Left out {counted(int(blank.sum()), 'row')} with no answer: {sheet.where(blank)}."
        )
    return Sheet(sheet.frame[~blank], sheet.name) if blank.any() else sheet


def read_sheets(sources: list[Any], columns: Columns, notes: list[str]) -> list[Sheet]:
    """Return each source with the columns `task`, `person` and `label`, and any others it has."""
    sheets, exports = [], []
    needs = f"a column '{columns.task or 'task'}', and the people's labels"
    for source in sources:
        given = Sheet.read(source, columns.fit, needs, columns.layer)
        header = list(given.frame.columns)
        if zooniverse.is_export(header):
            rows = zooniverse.export_rows(given, columns.label, notes)
        elif collect_earth.is_export(header):
            rows = collect_earth.export_rows(given, columns.label, notes)
        else:
            rows = _from_plain(given, columns, len(sources) == 1, notes)
        sheets.append(parse_numbers(_answered(Sheet(rows, given.name), notes), notes))
        exports += sheets[-1:] * collect_earth.is_export(header)
    collect_earth.match_places(exports, notes)
    return sheets
