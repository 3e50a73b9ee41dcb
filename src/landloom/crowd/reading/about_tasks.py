"""Tables with a row for each task: gold answers, a model's labels or probabilities, and lists."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, load_workbook

from landloom.crowd.ratings import CANNOT_TELL, MAYBE, NONE, Flags, Floats, Integers, Ratings
from landloom.crowd.reading.answers import code_in
from landloom.crowd.reading.columns import (
    GOLD,
    LABEL,
    OPTIONAL,
    PERSON,
    TASK,
    Sheet,
    id_key,
    is_validation,
    numbers,
    tidy,
)
from landloom.crowd.reading.layouts import Columns
from landloom.crowd.reading.task_names import joined
from landloom.errors import RatingsError, TableError, counted, listing
from landloom.geodata.tables import WORKBOOK_SUFFIXES, column_key, is_missing, label_key

_TOGETHER = r"(?i)|both|agreed|joint|together|final"
_PREDICTED = ["prediction", "predicted", "predictedlabel", "predictedclass"]


def open_sheet(source: Any, task: tuple[str, ...], holding: str, layer: str | None = None) -> Sheet:
    """Read a file, a data frame, or a series or mapping from tasks; call its tasks `task`.

    They are in the columns that the ratings have them in, `task`, or else in a usual one.
    """
    if isinstance(source, dict | pd.Series):
        source = pd.Series(source, name="label").rename_axis("task").reset_index()
    own, needs = Columns(task), f"a column 'task' and {holding}"
    sheet = Sheet.read(source, lambda row: own.fit(row) or Columns().fit(row), needs, layer)
    keys = [column_key(name) for name in task]
    first = sheet.find([*keys[:1], *TASK])
    if not first:
        raise RatingsError(f"{sheet.name} needs {needs}. It has {listing(sheet.frame)}.")
    names = list(dict.fromkeys([first, *sheet.find_all(keys[1:])]))
    if column_key(first) not in keys and tidy(sheet.frame[first]).str.contains("/").all():
        names = [first]  # joined already, as `consensus` writes them
    return Sheet(
        sheet.frame.drop(columns=names).assign(task=joined(sheet.frame, names)), sheet.name
    )


def open_gold(source: Any, task: tuple[str, ...], taken: str | None) -> Sheet:
    """Of a workbook's sheets, take the one that fits and is not `taken` by the ratings."""
    holding, fitting = "the gold labels", {}
    if isinstance(source, str | Path) and Path(source).suffix.lower() in WORKBOOK_SUFFIXES:
        with suppress(CalamineError, OSError), load_workbook(source) as book:
            for name in book.sheet_names:
                with suppress(TableError):
                    fitting[name] = open_sheet(source, task, holding, name)
    if len(fitting) < 2:
        return open_sheet(source, task, holding)
    others = [name for name in fitting if name != taken]
    likely = [name for name in others if re.search("(?i)gold|truth|expert|reference", name)]
    if len(likely or others) > 1:
        raise RatingsError(
            f"Several sheets of {source} could be gold: {listing(others)}. Name one 'gold'."
        )
    return fitting[(likely or others)[0]]


def positions(names: pd.Series, known: pd.Series) -> Integers:
    """Return where each name is among distinct known ones, or -1; if need be by `id_key`."""
    found = pd.Index(known).get_indexer(names)
    if (found < 0).any():
        keys = pd.Series(np.arange(len(known)), list(map(id_key, known.tolist())))
        keys = keys[~keys.index.duplicated(keep=False)]
        found[found < 0] = keys.reindex(map(id_key, names[found < 0].tolist()), fill_value=-1)
    return found


def locate(sheet: Sheet, tasks: pd.DataFrame, notes: list[str]) -> Integers:
    """Return the task that each row is about, or -1."""
    names, known = sheet.frame["task"], tasks["task"]
    if "season" in tasks:
        if not (season := sheet.find(["season"])):
            raise RatingsError(
                f"The ratings are by season, so {sheet.name} needs a column 'season'."
            )
        names, known = names + " in " + tidy(sheet.frame[season]), known + " in " + tasks["season"]
    found = positions(names, known)
    if (found < 0).all():
        raise RatingsError(
            f"No task of {sheet.name} was rated. It has {listing(names[:3])}; the ratings have "
            f"{listing(known[:3])}."
        )
    if len(strays := names[found < 0].unique()):
        notes.append(
            f"Nobody rated {counted(len(strays), 'task')} of {sheet.name}: {listing(strays, 5)}."
        )
    return found


def label_cells(sheet: Sheet, aliases: list[str], wanted: str | None = None) -> pd.Series:
    """Return the column of labels: one with a usual name, the ratings' one, or the only one."""
    rest = [name for name in sheet.frame if name != "task"]
    name = sheet.find(aliases) or (
        wanted if wanted in rest else rest[0] if len(rest) == 1 else None
    )
    if not name:
        raise RatingsError(f"{sheet.name} needs a column 'label'. It has {listing(sheet.frame)}.")
    return tidy(sheet.frame[name])


def _truth_names(sheet: Sheet) -> list[str]:
    """In the labels that `consensus` writes, the column 'gold' is no label."""
    return GOLD[1:] if sheet.find(["calibrated"]) else GOLD


def gold_cells(sheet: Sheet, wanted: str | None) -> pd.Series:
    """Return the gold labels; beside people's own, they are in a column such as 'truth'."""
    expert = ["expert"] if not sheet.find(LABEL) else []
    return label_cells(sheet, [*_truth_names(sheet), *expert, *LABEL], wanted)


def settle_gold(
    files: Sequence[tuple[Sheet, Integers]], tasks: pd.DataFrame, notes: list[str]
) -> Integers:
    """Return each task's gold answer, from some sheets and their rows' answers.

    Experts rate apart. Where they differ, or all say maybe, a task waits for a row of their joint
    decision, which has no expert's name or one such as 'both'.
    """
    parts, expert = [], False
    for sheet, answers in files:
        own = pd.DataFrame({"task": locate(sheet, tasks, notes), "answer": answers, "joint": False})
        if not sheet.find(GOLD) and sheet.find(LABEL) and (who := sheet.find(["expert", *PERSON])):
            own["joint"], expert = (
                tidy(sheet.frame[who]).str.fullmatch(_TOGETHER).to_numpy(bool),
                True,
            )
        parts.append(own)
    rows = pd.concat(parts, ignore_index=True)
    rows = rows[(rows["task"] >= 0) & (rows["answer"] != NONE)]
    rows = rows[rows["joint"] == rows.groupby("task")["joint"].transform("max")]
    ends = rows[rows["answer"] != MAYBE].groupby("task")["answer"].agg(["min", "max"])
    agreed = ends["min"][ends["min"] == ends["max"]]
    if not expert and len(agreed) < len(ends):
        twice = listing(tasks["task"][ends.index.difference(agreed.index)], 8)
        raise RatingsError(
            f"There are different answers for {twice} in {listing(own.name for own, _ in files)}. "
            "Keep one, or add a column 'expert'."
        )
    gold = np.full(len(tasks), NONE, np.int16)
    gold[rows["task"]] = MAYBE
    gold[agreed.index] = agreed
    if len(waiting := tasks["task"][gold == MAYBE]):
        notes.append(
            f"The experts differ or are unsure on {counted(len(waiting), 'task')}: "
            f"{listing(waiting, 8)}. Such a task is not gold until they decide together."
        )
    if unclassifiable := int((gold == CANNOT_TELL).sum()):
        notes.append(f"The experts cannot classify {counted(unclassifiable, 'task')}.")
    return gold


def _codes(cells: pd.Series, ratings: Ratings, sheet: Sheet) -> pd.Series:
    """Return codes; NaN for a label that no person gave, or that the legend lacks."""
    legend = ratings.legend
    named = {label_key(entry.name): entry.code for entry in legend}
    known = {
        text: named.get(label_key(text))
        if ratings.by_name and text.isdigit()
        else code_in(legend, text)
        for text in cells.unique()
    }
    if (codes := cells.map(known).astype(float)).isna().all():
        raise RatingsError(
            f"No class of {sheet.name} ({listing(known, 5)}) is among the ratings' "
            f"({listing(ratings.names, 5)})."
        )
    return codes


def read_models(sources: list[Any], ratings: Ratings) -> pd.DataFrame:
    """Return `model`, `task` and `code`, and `samples` and `training_seconds` if they are given."""
    parts = []
    for source in sources:
        sheet = open_sheet(source, ratings.task_columns, "a model's labels")
        cells, name = label_cells(sheet, [*_PREDICTED, *LABEL]), sheet.find(["model"])
        stem = Path(sheet.name).stem if isinstance(source, str | Path) else "model"
        part = {
            "model": tidy(sheet.frame[name]) if name else stem,
            "task": locate(sheet, ratings.tasks, ratings.notes),
            "code": _codes(cells, ratings, sheet),
        }
        for key in ("samples", "training_seconds"):
            name = sheet.find([key.replace("_", "")])
            part[key] = numbers(sheet.frame[name]) if name else np.nan
        parts.append(pd.DataFrame(part)[~cells.map(is_missing)].query("task >= 0"))
    return pd.concat(parts, ignore_index=True)


def _spread(sheet: Sheet, ratings: Ratings) -> tuple[list[int], Floats]:
    """Return codes and their probabilities, from a column for each or a label and a confidence."""
    names = pd.Series([name for name in sheet.frame if name != "task"])
    if (column := sheet.find(["confidence", "probability", "score"])) and sheet.find(
        [*_PREDICTED, *LABEL]
    ):
        codes = _codes(label_cells(sheet, [*_PREDICTED, *LABEL]), ratings, sheet).to_numpy()
        every = list(dict.fromkeys([*ratings.codes, *codes[~np.isnan(codes)].astype(int)]))
        own, sure = codes[:, None] == every, numbers(sheet.frame[column])[:, None]
        sure = sure / (100 if np.nanmax(sure) > 1 else 1)
        return every, np.where(own, sure, (1 - sure) / max(len(every) - 1, 1))
    codes = _codes(
        names.map(lambda n: re.sub(r"(?i)^(p|prob|probability)[ _:]", "", n)), ratings, sheet
    )
    return list(codes.dropna().astype(int)), np.column_stack(
        [numbers(sheet.frame[n]) for n in names[codes.notna()]]
    )


def read_prior(sheet: Sheet, ratings: Ratings) -> Floats:
    """Return (tasks, classes in use) of a model's probabilities; NaN for a task with none."""
    codes, given = _spread(sheet, ratings)
    if (bad := ~(given >= 0).all(axis=1) & ~np.isnan(given).all(axis=1)).any():
        raise RatingsError(f"A probability is missing or negative on {sheet.where(bad)}.")
    # A fine class counts for the finest in use that holds it; a broad one is split among its own.
    lines = {
        code: [e.code for e in ratings.legend.lineage(code)] for code in (*codes, *ratings.codes)
    }
    shares = np.zeros((len(codes), len(ratings.codes)))
    for row, code in zip(shares, codes, strict=True):
        above = [c for c in lines[code] if c in ratings.codes][-1:]
        row[:] = [c in above or (code in lines[c] and c not in codes) for c in ratings.codes]
    if len(lacking := np.array(ratings.names)[~shares.any(axis=0)]):
        raise RatingsError(f"{sheet.name} has no column of probabilities for {listing(lacking)}.")
    tasks, prior = (
        locate(sheet, ratings.tasks, ratings.notes),
        np.full((len(ratings.tasks), len(ratings.codes)), np.nan),
    )
    rows = pd.DataFrame(given).assign(task=tasks)[tasks >= 0].drop_duplicates()
    if len(twice := rows["task"][rows["task"].duplicated()]):
        where = sheet.where(np.isin(tasks, twice))
        raise RatingsError(f"A task has different probabilities on {where}. Keep one row for each.")
    with np.errstate(invalid="ignore"):
        prior[tasks[tasks >= 0]] = (given @ (shares / shares.sum(axis=1, keepdims=True).clip(1)))[
            tasks >= 0
        ]
        return prior / prior.sum(axis=1, keepdims=True)


def read_listed(source: Any, ratings: Ratings) -> Flags:
    """Return which tasks a table, a sample or a list holds; with a column `validation`, marks."""
    if isinstance(source, str | Path):
        source = _listed_in(Path(source))
    elif not isinstance(source, pd.DataFrame):
        source = pd.DataFrame({"task": list(source)})
    sheet, names = (
        open_sheet(source, ratings.task_columns, "anything"),
        pd.Series(ratings.tasks["task"].unique()),
    )
    found = locate(sheet, names.to_frame("task"), ratings.notes)
    if column := sheet.find(OPTIONAL["validation"]):
        found = found[is_validation(sheet.frame[column], sheet.name)]
    return ratings.tasks["task"].isin(names[found[found >= 0]]).to_numpy()


def _listed_in(path: Path) -> Any:
    from landloom.geodata.tables import TABLE_SUFFIXES, read_text

    if path.suffix.lower() not in TABLE_SUFFIXES:
        from landloom.geodata.vectors import read_features

        return read_features(path).attributes.reset_index(drop=True)
    if path.suffix.lower() in WORKBOOK_SUFFIXES or re.search("[,;\t|]", text := read_text(path)):
        return path
    lines = [line for line in text.splitlines() if line.strip()]
    return pd.DataFrame({"task": lines[Columns().fit(lines[:1]) :]})
