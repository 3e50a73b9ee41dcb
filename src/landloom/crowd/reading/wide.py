"""Tables with a row for each task, and a column for each person."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from landloom.crowd.reading.columns import GOLD, Sheet, distinct, is_unanswered
from landloom.crowd.reading.task_names import SECOND_KEYS
from landloom.errors import RatingsError, counted, listing
from landloom.geodata.tables import column_key, is_missing, label_key

_NOBODY = re.compile(r"[xy]|group|set|map(class|code)|expert|geometry|index|f?id|unnamed\d+")
# These mark a column as nobody's even within a longer name, such as 'ann_confidence'.
_NOBODYS_WORD = re.compile(
    r"notes?|comments?|remarks?|strat(um|a)|map(ped)?|pl|smpl|consensus|majority|final|agreed"
    r"|model|pred(icted|iction)?|gold|truth|true|reference|conf(idence)?|certainty|sec(ond)?s"
    r"|duration|time(stamp)?|date|flag(ged)?|agreement|votes|total"
)


def _is_nobody(name: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    key = column_key(name)
    return key in GOLD or bool(_NOBODY.fullmatch(key)) or any(map(_NOBODYS_WORD.fullmatch, words))


def _people_columns(sheet: Sheet, taken: Collection[str], notes: list[str]) -> list[str]:
    """A person's column holds labels that other columns hold too, or repeats its own."""
    others = [name for name in sheet.frame if name not in taken]
    labels, sizes = {}, {}
    for name in others:
        if not _is_nobody(name):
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
    rest = listing(name for name in others if name not in people)
    notes.append(
        f"In {sheet.name}, the people are the columns {listing(people)}{rest and '; not '}{rest}. "
        "--person-column takes another list."
    )
    return people


def wide_rows(
    sheet: Sheet, names: dict[str, str], people: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Return a row for each answer; `names` renames the columns that describe the tasks."""
    frame, parts = sheet.frame, []
    names = {key: key for key in sheet.find_all(SECOND_KEYS) if key != "task"} | names
    names = {name: key for name, key in names.items() if name not in people}
    about = frame[list(names)].rename(columns=names).drop(columns="seconds", errors="ignore")
    unrated = np.ones(len(frame), bool)
    for person in people or _people_columns(sheet, names, notes):
        answered = ~is_unanswered(frame[person])
        places, texts = distinct(frame[person][answered])
        parts.append(about[answered].assign(person=person, label=np.array(texts, object)[places]))
        unrated &= ~answered
    if count := int(unrated.sum()):
        notes.append(f"Left out {counted(count, 'task')} with no answer: {sheet.where(unrated)}.")
    return pd.concat(parts).sort_index(kind="stable")
