"""Bringing any table of ratings to one row for each, under Landloom's names for the columns."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from landloom.crowd.reading import collect_earth, zooniverse
from landloom.crowd.reading.columns import (
    GOLD,
    LABEL,
    OPTIONAL,
    PERSON,
    TASK,
    Sheet,
    as_names,
    is_blank,
    is_unanswered,
    numbers,
)
from landloom.crowd.reading.task_names import choose_task, joined
from landloom.crowd.reading.times import are_durations, read_times
from landloom.crowd.reading.wide import wide_rows
from landloom.errors import RatingsError, counted, listing
from landloom.geodata.tables import column_key, find_column


@dataclass(frozen=True)
class Columns:
    """The columns that the user named, and the sheet."""

    task: tuple[str, ...] = ()
    person: Any = None
    label: str | None = None
    layer: str | None = None

    def fit(self, header: Collection[str]) -> bool:
        """Whether a row names the tasks, and something else."""
        wanted = [column_key(self.task[0])] if self.task else TASK
        return zooniverse.is_export(header) or bool(find_column(header, wanted))


class Sheets(NamedTuple):
    """Each source's ratings, what the first plain one calls its tasks, and any column of truth."""

    sheets: list[Sheet]
    task: tuple[str, ...]
    truth: str | None


def usual_names(sheet: Sheet, **main: str | None) -> dict[str, str]:
    """Return Landloom's name for each column that has one."""
    found = {key: sheet.find(aliases) for key, aliases in OPTIONAL.items()}
    return {name: key for key, name in (found | main).items() if name}


def parse_numbers(sheet: Sheet, notes: list[str]) -> Sheet:
    """Turn times, durations and places into numbers."""
    frame = sheet.frame.copy()
    for key in frame.columns.intersection(["time", "start", "end"]):
        frame[key] = read_times(sheet, key, notes)
    if "time" in frame and "seconds" not in frame and are_durations(frame):
        notes.append(
            f"In {sheet.name}, the times are too small for a clock's, and count as seconds."
        )
        sheet = Sheet(sheet.frame.rename(columns={"time": "seconds"}), sheet.name)
        frame = frame.rename(columns={"time": "seconds"})
    for key in frame.columns.intersection(["seconds", "lon", "lat"]):
        frame[key] = numbers(sheet.frame[key])
        unread = frame[key].isna().to_numpy(copy=True)
        unread[unread] = ~is_blank(sheet.frame[key][unread])
        if unread.any():
            notes.append(f"'{key}' is not a number, and is not used, on {sheet.where(unread)}.")
    return Sheet(frame, sheet.name)


def _file_people(sources: list[Any]) -> list[str]:
    """Name each source as a person: by its stem or, where stems are alike, with its folder."""
    paths = {n: Path(s).resolve() for n, s in enumerate(sources) if not isinstance(s, pd.DataFrame)}
    stems = Counter(path.stem.casefold() for path in paths.values())
    names = [f"data frame {number}" for number in range(1, len(sources) + 1)]
    for number, path in paths.items():
        names[number] = path.stem
        if stems[path.stem.casefold()] > 1:
            shared = commonpath([p for p in paths.values() if p.anchor == path.anchor])
            names[number] = path.relative_to(shared).as_posix()
    return names


def _from_plain(
    sheet: Sheet, task: list[str], columns: Columns, owner: str | None, notes: list[str]
) -> pd.DataFrame:
    """`owner` is the person of a table that names none."""
    if task[1:]:
        sheet = Sheet(sheet.frame.assign(**{task[0]: joined(sheet.frame, task)}), sheet.name)
    is_one = isinstance(columns.person, str) and columns.person in sheet.frame
    wanted = [columns.person] if is_one else as_names(columns.person)
    if len(people := [str(sheet.find((), name)) for name in wanted]) > 1:
        return wide_rows(
            sheet, usual_names(sheet, task=task[0]), list(dict.fromkeys(people)), notes
        )
    person, label = sheet.find(PERSON, next(iter(people), None)), sheet.find(LABEL, columns.label)
    names = usual_names(sheet, task=task[0], person=person, label=label)
    rest = [name for name in sheet.frame if name not in names and name not in task]
    if label and not person and sheet.find(["name"]) in rest:
        names[person := str(sheet.find(["name"]))] = "person"
    if person and not label and len(rest) == 1:
        names[label := rest[0]] = "label"
    if not label and not person:
        return wide_rows(
            sheet, names | {name: name for name in task if name not in names}, (), notes
        )
    if not label or not (person or owner):
        lacking, option = ("people", "--person-column") if label else ("labels", "--column")
        raise RatingsError(
            f"{sheet.name} has no column of {lacking} under a usual name. It has "
            f"{listing(sheet.frame, 20)}. Name one with {option}"
            f"{', or list a column for each person' if label else ''}."
        )
    rivals = [f"'{name}'" for name in sheet.find_all(LABEL) if name in rest and name != label]
    if rivals and not columns.label and column_key(label) != "label":
        notes.append(
            f"In {sheet.name}, the labels are in '{label}', not {listing(rivals)}. "
            "--column chooses."
        )
    spare = [name for name in sheet.frame if name not in names and name in names.values()]
    rows = sheet.frame.drop(columns=spare).rename(columns=names)
    if not person and owner != Path(sheet.name).stem:
        notes.append(f"The ratings of {owner} are taken as one person's, apart from the others'.")
    return rows if person else rows.assign(person=owner)


def _answered(sheet: Sheet, notes: list[str]) -> Sheet:
    blank = is_unanswered(sheet.frame["label"])
    if blank.any():
        notes.append(
            f"Left out {counted(int(blank.sum()), 'row')} with no answer: {sheet.where(blank)}."
        )
    return Sheet(sheet.frame[~blank], sheet.name) if blank.any() else sheet


def read_sheets(sources: list[Any], columns: Columns, notes: list[str]) -> Sheets:
    """Return each source with the columns `task`, `person` and `label`, and any others it has."""
    sheets, exports, questions = [], [], []
    named, truth = columns.task, None
    needs = f"a column '{(*columns.task, 'task')[0]}', and the people's labels"
    for source, owner in zip(sources, _file_people(sources), strict=True):
        given = Sheet.read(source, columns.fit, needs, columns.layer)
        header = list(given.frame.columns)
        if zooniverse.is_export(header):
            rows = zooniverse.export_rows(given, columns.label, notes)
        elif collect_earth.is_export(header):
            rows, question = collect_earth.export_rows(given, columns.label, notes)
            questions.append((given.name, question))
        else:
            task = [str(given.find((), name)) for name in columns.task]
            task = task or [choose_task(given, (*as_names(columns.person), None)[0], notes)]
            rows = _from_plain(given, task, columns, owner if sources[1:] else None, notes)
            named, known = named or tuple(task), given.find(GOLD)
            truth = truth or (known if known != columns.label else None)
        sheets.append(parse_numbers(_answered(Sheet(rows, given.name), notes), notes))
        exports += sheets[-1:] * collect_earth.is_export(header)
    collect_earth.compare_questions(questions, columns.label, notes)
    collect_earth.match_places(exports, notes)
    return Sheets(sheets, named, truth)
