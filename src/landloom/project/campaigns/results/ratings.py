"""Every rating as CSV, written a piece at a time, and what `consensus` needs beside it."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sqlalchemy import Text, cast, select

from landloom.crowd.reading.columns import GOLD, OPTIONAL, PERSON, TASK
from landloom.crowd.reading.task_names import SECOND_KEYS
from landloom.geodata.tables import column_key, inert_table
from landloom.geodata.windows import Execution
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import Campaign, Phase
from landloom.project.campaigns.ledger import group_name
from landloom.project.campaigns.members import members_of
from landloom.project.campaigns.pieces import in_pieces
from landloom.project.campaigns.results.columns import (
    class_names,
    extra_columns,
    iso_times,
    label_of,
    read_tasks,
)
from landloom.project.people.persons import People

COLUMNS = (
    "task person simulated label answer class_name season phase cycle material group education "
    "experience time seconds confidence comment suggestion seen measures points repeat withdrawn "
    "excluded use lon lat"
).split()
BRIEF = "task person label season cycle material group education experience time seconds confidence"
"""The columns that `consensus` and `volunteers` work with."""
_OWN = (
    "id task_id member_id phase step again withdrawn points at seconds confidence suggested".split()
)
# An uploaded column with one of these names would be misread as a rating's.
_TAKEN = [*map(column_key, COLUMNS), *TASK, *PERSON, *GOLD, *SECOND_KEYS]
_TAKEN += [alias for aliases in OPTIONAL.values() for alias in aliases]
_ratings = tables.ratings.c


@dataclass
class Written:
    """The ratings in a file, those that count, and whether any of those has a gold answer."""

    ratings: int = 0
    counted: int = 0
    gold: bool = False


def _unlike_rows(text: str) -> str | None:
    """Lines with a row's commas would be read as a quote that is not closed, so they are joined."""
    return (text.replace("\n", " ") if text.count(",") >= len(COLUMNS) - 1 else text) or None


def describe_notes(notes: dict[str, Any]) -> tuple[str | None, ...]:
    """Return the comment, the views with their capture dates, and the measures as JSON."""
    views = (
        own["view"] + f" ({own['captured']})" * bool(own["captured"])
        for own in notes.get("seen", [])
    )
    measures = (
        json.dumps(notes["measures"], separators=(",", ":")) if notes.get("measures") else None
    )
    return _unlike_rows(notes.get("comment", "")), _unlike_rows("; ".join(views)), measures


def _people(campaign: Campaign) -> pd.DataFrame:
    known, members = {own.id: own for own in People(campaign.store).all()}, members_of(campaign)
    rows = [
        {"person": known[member.person_id].name, "simulated": known[member.person_id].simulated}
        | {
            key: known[member.person_id].facts.get(key) or None
            for key in ("education", "experience")
        }
        | {"group": group_name(member.progress.group), "excluded": member.excluded}
        for member in members
    ]
    names = ["person", "simulated", "education", "experience", "group", "excluded"]
    return pd.DataFrame(rows, [member.id for member in members], names)


def _materials(campaign: Campaign) -> pd.Series:
    """Return what each member's cycles added, by the member's id and the step."""
    added = {
        (member.id, step): " and ".join(cycle.unlocks) or None
        for member in members_of(campaign)
        for step, cycle in enumerate(campaign.plan.training.cycles_of(member.progress.group or 0))
    }
    return pd.Series(added or {(0, 0): None}, dtype="str")


def _pieces(campaign: Campaign, phase: Phase | None, run: Execution) -> Iterator[pd.DataFrame]:
    """Yield the ratings that there were at the start, oldest first."""
    texts = (cast(_ratings.choices, Text), cast(_ratings.notes, Text))
    query = select(*(_ratings[name] for name in _OWN), *texts).order_by(_ratings.id)
    query = query.filter_by(phase=phase) if phase else query
    for rows, reached, end in in_pieces(campaign, tables.ratings, query):
        run.reach("Writing", reached, end)
        if rows:
            yield pd.DataFrame([*map(tuple, rows)], columns=[*_OWN, "choices", "notes"])


class _Rows:
    """Turns stored ratings into rows of the file, one for each season."""

    def __init__(self, campaign: Campaign, phase: Phase | None) -> None:
        self._campaign, self._phase = campaign, phase or "work"
        tasks = read_tasks(campaign, "name", "use", "lon", "lat", "extra")
        extras = extra_columns(campaign, tasks.pop("extra"), _TAKEN)
        tasks = inert_table(tasks.rename(columns={"name": "task"}).join(extras))
        people, self._materials = inert_table(_people(campaign)), _materials(campaign)
        self._tasks, self._people = tasks, people
        self.names = BRIEF.split() if phase else [*COLUMNS, *tasks.columns[4:]]

    def _answers(self, own: pd.DataFrame, counts: Any) -> pd.DataFrame:
        campaign, seasons = self._campaign, self._campaign.plan.seasons or [""]
        which, texts = pd.factorize(own["choices"])
        choices = pd.Series([choice for text in texts for choice in json.loads(text)], dtype=object)
        kinds = {"answer": choices.map(label_of), "class_name": class_names(campaign, choices)}
        table = inert_table(pd.DataFrame(kinds | {"season": seasons * len(texts)}).astype("str"))
        table = table.iloc[(which[:, None] * len(seasons) + np.arange(len(seasons))).ravel()]
        table = table.reset_index(drop=True)
        return table.assign(label=table["answer"].where(counts.repeat(len(seasons))))

    def _facts(self, own: pd.DataFrame) -> pd.DataFrame:
        training, noted = own["phase"] != "work", own["notes"].dropna()
        table = own[["phase", "withdrawn", "points"]].assign(
            cycle=own["step"].astype("Int64").where(training),
            material=self._materials.reindex(
                pd.MultiIndex.from_frame(own.loc[training, ["member_id", "step"]])
            ).set_axis(own.index[training]),
            time=iso_times(own["at"]),
            seconds=own["seconds"].astype(float).round(3),
            confidence=own["confidence"].astype("Int64"),
            suggestion=own["suggested"].astype("Int64"),
            repeat=own["again"],
        )
        notes = [describe_notes(json.loads(text) or {}) for text in noted]
        said = pd.DataFrame(notes, noted.index, ["comment", "seen", "measures"], "str")
        return table.join(inert_table(said))

    def of(self, own: pd.DataFrame) -> pd.DataFrame:
        tasks, people = self._tasks.loc[own["task_id"]], self._people.loc[own["member_id"]]
        parts = [self._facts(own), tasks.set_axis(own.index), people.set_axis(own.index)]
        table = pd.concat(parts, axis=1)
        counts = (table["phase"] == self._phase) & ~table["withdrawn"] & ~table["excluded"]
        table = table.loc[table.index.repeat(self._campaign.plan.labels)].reset_index(drop=True)
        return table.join(self._answers(own, counts.to_numpy()))


def write_ratings(
    campaign: Campaign, path: Path, phase: Phase | None, execution: Execution
) -> Written:
    """Write every rating or, in brief, those of one phase that count.

    `answer` is what was given. `label` repeats it only where it counts: in the work, not withdrawn,
    and by someone who is not excluded. So `consensus` takes the whole file as it is.
    """
    rows, written, labels = None, Written(), campaign.plan.labels
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)
        for piece in _pieces(campaign, phase, execution):
            first = rows is None
            rows = rows or _Rows(campaign, phase)  # after the end is fixed, so that none is unknown
            table = rows.of(piece)
            counts = table["label"].notna()
            written.gold |= bool((table.loc[counts, "use"] == gold_use(phase)).any())
            table = table.loc[counts, rows.names] if phase else table[rows.names]
            written.ratings += len(table) // labels
            written.counted += int(counts.sum()) // labels
            options = csv.WriteOptions(include_header=first)
            csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file, options)
    return written


def gold_use(phase: Phase | None) -> str:
    """Return the use of the tasks whose answers are known in a phase."""
    return "gold" if phase in (None, "work") else str(phase)


def gold_table(campaign: Campaign, phase: Phase | None) -> pd.DataFrame:
    """Return the known answers of a phase's tasks. Experts' rulings on the work are no gold."""
    tasks, seasons = read_tasks(campaign, "name", "use", "gold"), campaign.plan.seasons
    rows = [
        (task.name, code, campaign.legend.title(code), season)
        for task in tasks[tasks["use"] == gold_use(phase)].itertuples()
        for code, season in zip(task.gold, seasons or [""], strict=True)
    ]
    table = pd.DataFrame(rows, columns=["task", "label", "class_name", "season"])
    return table if seasons else table.drop(columns="season")
