"""Joining the rows of every source, and what is known about tasks and people, as `Ratings`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.ratings import NONE, Integers, Ratings
from landloom.crowd.reading.about_tasks import gold_cells, open_gold, settle_gold
from landloom.crowd.reading.answers import Vocabulary, Wording, class_key
from landloom.crowd.reading.columns import (
    GOLD,
    OPTIONAL,
    PERSON,
    TASK,
    Sheet,
    as_names,
    distinct,
    id_key,
    tidy,
    validation_marks,
)
from landloom.crowd.reading.layouts import Columns, parse_numbers, read_sheets, usual_names
from landloom.crowd.reading.task_names import joined, second_keys
from landloom.errors import RatingsError, counted, listing
from landloom.geodata.legends import read_legend
from landloom.geodata.tables import column_key, find_column, is_missing, label_key

_MOST_VALUES = 30  # of a fact or of cycles; more is no grouping
_KEYS = {
    "session": OPTIONAL["session"],
    "task": TASK,
    "person": [*PERSON, "name"],
    "cycle": OPTIONAL["cycle"],
}
_STAGES = {"pre": "0", "before": "0", "post": "9", "after": "9"}
_NUMBER = re.compile(r"(?:^-)?\d+(?:\.\d+)?")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)")


def listed(sources: Any) -> list[Any]:
    """Return one source, several or None as a list."""
    return (
        [] if sources is None else list(sources) if isinstance(sources, list | tuple) else [sources]
    )


def _with_details(rows: pd.DataFrame, source: Any, notes: list[str]) -> pd.DataFrame:
    """Add the columns of a table about sessions, tasks, people, or a group's cycles."""
    sheet = Sheet.read(
        source,
        lambda header: any(find_column(header, aliases) for aliases in _KEYS.values()),
        "a column 'person', 'task', 'session' or 'cycle'",
    )
    names = usual_names(sheet, task=sheet.find(TASK), person=sheet.find(_KEYS["person"]))
    sheet = parse_numbers(Sheet(sheet.frame.rename(columns=names), sheet.name), notes)
    if not (keys := [key for key in _KEYS if key in sheet.frame and key in rows][:1]):
        raise RatingsError(f"{sheet.name} shares no column with the ratings: {listing(rows)}.")
    pairs = [(keys[0], keys[0])]
    groups = (find_column(rows, ["group"]), sheet.find(["group"]))
    pairs += [(str(groups[0]), str(groups[1]))] if keys == ["cycle"] and all(groups) else []

    def index(frame: pd.DataFrame, columns: list[str]) -> pd.MultiIndex:
        parts = [distinct(frame[name]) for name in columns]
        coded = [pd.factorize(np.array([id_key(t) for t in texts], object)) for _, texts in parts]
        codes = [own[places] for (own, _), (places, _) in zip(coded, parts, strict=True)]
        return pd.MultiIndex([level for _, level in coded], codes, verify_integrity=False)

    ours, theirs = (list(side) for side in zip(*pairs, strict=True))
    table = Sheet(sheet.frame.drop_duplicates(), sheet.name)
    if (known := index(table.frame, theirs)).has_duplicates:
        raise RatingsError(f"A {keys[0]} is listed again on {table.where(known.duplicated())}.")
    if ((found := known.get_indexer(index(rows, ours))) < 0).all():
        raise RatingsError(f"No {keys[0]} of {sheet.name} is in the ratings.")
    if len(lacking := rows[keys[0]][found < 0].unique()):
        notes.append(f"{sheet.name} lacks the {keys[0]} {listing(lacking, 5)}.")
    new = [name for name in table.frame if name not in rows and name not in theirs]
    return rows.assign(
        **{name: table.frame[name].array.take(found, allow_fill=True) for name in new}
    )


def _ids(
    rows: pd.DataFrame, kind: str, sheets: list[Sheet], notes: list[str]
) -> tuple[Integers, pd.Series]:
    """Return positions and names. Two spellings are one, unless they meet in one task or person."""
    places, texts = distinct(rows[kind])
    if "" in texts:
        blanks = ((sheet, (tidy(sheet.frame[kind]) == "").to_numpy()) for sheet in sheets)
        where = "; ".join(sheet.where(blank) for sheet, blank in blanks if blank.any())
        raise RatingsError(f"There is a label with no {kind} on {where}. Fill it in, or remove it.")
    if all(text.endswith(".0") and text[:-2].isdigit() for text in texts):  # saved as floats
        texts = [text[:-2] for text in texts]
    keys = texts if pd.api.types.is_integer_dtype(rows[kind]) else list(map(id_key, texts))
    merged, _ = pd.factorize(np.array(keys, object))
    if merged[-1] + 1 == len(texts):
        return places, pd.Series(texts, dtype="str")
    exact, spellings = pd.factorize(np.array(texts, object))
    if kind == "task" and len(spellings) > merged.max() + 1:
        met = pd.DataFrame({"key": merged[places], "by": rows["person"], "as": exact[places]})
        if met.drop_duplicates().duplicated(["key", "by"]).mean() > 0.01 or _is_case_coded(
            spellings
        ):
            merged = exact
    uses = pd.DataFrame({"key": merged, "text": texts, "count": np.bincount(places)})
    uses["count"] = uses.groupby("text")["count"].transform("sum") - uses["text"].str.len() / 1e6
    usual = uses.sort_values("count", ascending=False, kind="stable").groupby("key")["text"].first()
    if len(others := uses["text"][uses["text"] != usual.to_numpy()[merged]].unique()):
        notes.append(
            f"Took {counted(len(others), 'spelling')} as another's {kind}: {listing(others, 5)}."
        )
    return merged[places], usual.astype("str").reset_index(drop=True)


def _is_case_coded(ids: Collection[str]) -> bool:
    """Whether ids are like 'aZ3k', where case carries meaning."""
    return sum(bool(re.search(r"[a-z]\d*[A-Z]", name)) for name in ids) > len(ids) / 4


def _categories(cells: pd.Series, *, ordered: bool = False, dated: bool = False) -> pd.Categorical:
    """Return cells with one spelling of each value; in order of their numbers, if all have one.

    Values that may be `dated` go by number only if each has just one, and names no month.
    """
    places, texts = distinct(cells)
    usual: dict[str, str] = {}
    for text in texts:
        if not is_missing(text):
            key = label_key(text)
            usual.setdefault(key, key if key.lstrip("-").isdigit() else text)
    keys = list(usual)
    ranks = [_NUMBER.findall(_STAGES.get(re.split(r"\W", key)[0], key)) for key in keys]
    unclear = dated and (any(own[1:] for own in ranks) or all(map(_MONTH.search, keys)))
    if all(ranks) and not unclear:
        keys = [k for _, k in sorted((float(r[0]), k) for r, k in zip(ranks, keys, strict=True))]
    elif not ordered:
        keys.sort()
    codes = pd.Index(keys).get_indexer([label_key(text) for text in texts])
    return pd.Categorical.from_codes(codes[places], [usual[key] for key in keys])


def _facts(rows: pd.DataFrame, person: Integers, count: int) -> dict[str, Any]:
    """A fact is any other column that has one value for each person, and few values."""
    facts = {}
    for name in rows.columns.difference(["task", "person", "label", *OPTIONAL], sort=False):
        if column_key(name) in GOLD or rows[name].nunique() > 3 * _MOST_VALUES:
            continue
        values = _categories(rows[name])
        codes, given = np.full(count, -1), values.codes >= 0
        codes[person[given]] = values.codes[given]
        if (codes[person] == values.codes)[given].all() and 1 < len(values.categories) <= min(
            _MOST_VALUES, count - 1
        ):
            facts["group" if column_key(name) == "group" else name] = pd.Categorical.from_codes(
                codes, values.categories
            )
    return facts


def _timing(rows: pd.DataFrame, person: Integers) -> dict[str, Any]:
    """A session's duration is split among its ratings."""
    found = {key: rows[key].to_numpy() for key in ("time", "seconds") if key in rows}
    if "start" in rows and "end" in rows:
        sharing = rows["start"].groupby([person, rows["start"].fillna(0)]).transform("size")
        found = {"time": rows["end"], "seconds": (rows["end"] - rows["start"]) / sharing} | found
    return {key: np.asarray(cells) for key, cells in found.items() if not np.isnan(cells).all()}


def _tasks(rows: pd.DataFrame, task: Integers, names: pd.Series) -> tuple[Integers, pd.DataFrame]:
    tasks = names.to_frame("task")
    for key in rows.columns.intersection(["lon", "lat"]):
        tasks[key] = rows[key].groupby(task).first()
    if "validation" in rows:
        order = np.argsort(validation_marks(rows["validation"]), kind="stable")
        telling = pd.Series(order).groupby(task[order]).last()  # one mark is enough
        tasks["validation"] = rows["validation"].array.take(telling.to_numpy())
    if "season" in rows:
        seasons = _categories(rows["season"], ordered=True).add_categories("").fillna("")
        count = len(seasons.categories)
        own, pairs = pd.factorize(task.astype(np.int64) * count + seasons.codes, sort=True)
        if len(pairs) > len(tasks):
            tasks = tasks.iloc[pairs // count].assign(season=seasons.categories[pairs % count])
            return own, tasks.reset_index(drop=True)
    return task, tasks


def _groupings(rows: pd.DataFrame, notes: list[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key in rows.columns.intersection(["cycle", "material", "confidence"]):
        if len((values := _categories(rows[key], ordered=True, dated=key == "cycle")).categories):
            found[key] = values
    if "cycle" in found and (blank := found["cycle"].isna()).any():
        raise RatingsError(
            f"There is no cycle on line {listing(rows['line'][blank], 8)}. Fill it in."
        )
    if "cycle" in found and len(found["cycle"].categories) > _MOST_VALUES:
        notes.append(f"There are more than {_MOST_VALUES} cycles, so they are taken as one.")
        del found["cycle"]
    if "session" in rows:
        found["session"] = pd.factorize(rows["session"])[0]
    return found


def _check_shared(rated: list[str], gold: pd.Series, wording: Wording, notes: list[str]) -> None:
    """Without a legend, a gold label that nobody gave is most likely spelled another way."""
    given = {class_key(text) for text in rated}
    classes = [text for text in gold.unique() if wording.kind(text) == 0]
    strange = [text for text in classes if class_key(text) not in given]
    if classes and strange == classes:
        raise RatingsError(
            f"The gold labels ({listing(classes, 5)}) are not among the ratings' "
            f"({listing(dict.fromkeys(rated), 5)}). Spell them alike, or give a --legend with both."
        )
    if strange:
        notes.append(f"Nobody gave the gold label {listing(strange, 5)}. Check its spelling.")


def _check_used(wording: Wording, texts: list[str], notes: list[str]) -> None:
    given = set(map(class_key, texts))
    for option, own in (("--maybe", wording.maybe), ("--cannot-tell", wording.cannot_tell)):
        if unused := [label for label in own if class_key(label) not in given]:
            notes.append(f"Nobody gave the {option} label {listing(unused)}. Check its spelling.")


def read_ratings(
    sources: Any,
    *,
    gold: Any = None,
    details: Any = None,
    legend: Any = None,
    column: str | None = None,
    task_column: str | Collection[str] | None = None,
    person_column: str | Collection[str] | None = None,
    layer: str | None = None,
    maybe: object = (),
    cannot_tell: object = (),
) -> Ratings:
    """Read a crowd's ratings.

    Args:
        sources: One or more files or data frames: a row for each rating, a column for each person,
            or exports of Collect Earth Online or Zooniverse.
        gold: Known answers: one or more tables of tasks and labels, or a mapping.
        details: Tables of more columns, each about people, tasks, sessions or cycles.
        legend: The classes and their parents.
        column: The column of labels, or some words of an export's question.
        task_column: The column of tasks, if it has no usual name; or several that name one.
        person_column: The column of people; or a column for each person.
        layer: The sheet, where several would do.
        maybe: Labels that mean 'maybe', beside the usual words.
        cannot_tell: Likewise, 'cannot tell'.
    """
    notes: list[str] = []
    wording = Wording(legend and read_legend(legend), as_names(maybe), as_names(cannot_tell))
    paths = [Path(s).resolve() for s in listed(sources) if not isinstance(s, pd.DataFrame)]
    if len(set(paths)) < len(paths) or not listed(sources):
        raise RatingsError("Give at least one file of ratings, and each only once.")
    columns = Columns(as_names(task_column), person_column, column, layer)
    sheets, named, truth = read_sheets(listed(sources), columns, notes)
    if not len(rows := pd.concat([sheet.frame for sheet in sheets])):
        raise RatingsError(f"No row of {listing(sheet.name for sheet in sheets)} has an answer.")
    rows = rows.drop(columns="line", errors="ignore").reset_index(names="line")
    for source in listed(details):
        rows = _with_details(rows, source, notes)
    if named and not columns.task and (more := second_keys(rows, named[0], notes)):
        rows["task"], named = joined(rows, ["task", *more]), (*named, *more)
    person, people = _ids(rows, "person", sheets, notes)
    task, tasks = _tasks(rows, *_ids(rows, "task", sheets, notes))
    places, texts = distinct(rows["label"])
    uses = list(zip(texts, np.bincount(places).tolist(), strict=True))
    experts = [open_gold(source, named, layer) for source in listed(gold)]
    known = [gold_cells(sheet, column) for sheet in experts]
    uses += [(text, 0) for cells in known for text in cells.unique()]
    vocabulary = Vocabulary(wording, uses)
    _check_used(wording, [text for text, _ in uses], notes)
    if experts and not wording.legend:
        _check_shared(texts, pd.concat(known), wording, notes)
    if truth and not experts:
        notes.append(
            f"The column '{truth}' is not used. If it is gold, give this file as --gold too."
        )
    files = [
        (s, vocabulary.answers(cells.tolist())) for s, cells in zip(experts, known, strict=True)
    ]
    tasks["gold"] = settle_gold(files, tasks, notes) if files else np.int16(NONE)
    main: dict[str, Any] = {"task": task.astype(np.int32), "person": person.astype(np.int32)}
    main["answer"] = vocabulary.answers(texts)[places]
    table = pd.DataFrame(main | _timing(rows, person) | _groupings(rows, notes), copy=False)
    if "time" in table and not table["time"].is_monotonic_increasing:
        table = table.iloc[np.argsort(table["time"].ffill().bfill().to_numpy(), kind="stable")]
    facts = pd.DataFrame(
        {"person": people, **_facts(rows.drop(columns="line"), person, len(people))}
    )
    return Ratings(
        table, tasks, facts, vocabulary.legend, vocabulary.codes, vocabulary.by_name, notes, named
    )
