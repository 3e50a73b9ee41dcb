"""Collect Earth Online's sample and plot exports, whose columns differ from year to year."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from landloom.crowd.reading.columns import Sheet, is_blank, is_true, numbers, tidy
from landloom.crowd.reading.questions import choose_question
from landloom.errors import RatingsError, counted, listing
from landloom.geodata.tables import column_key, find_column

_PERSON = ("email", "userid")
_NOT_ASKED = re.compile(
    r"(plot|sample|sampleinternal|user)id|(center)?(lon|lat)|email|shape|sizem|sample(points|geom)"
    r"|flagged(reason)?|analyses|confidence(comment)?|used(kml|geodash)|collectiontime"
    r"|analysisduration|imagery(title|attributions)|.*securewatch.*|guestinterpreters"
)
_KEPT = {
    "time": ["collectiontime"],
    "seconds": ["analysisduration"],
    "confidence": ["confidence"],
    "lon": ["lon", "centerlon"],
    "lat": ["lat", "centerlat"],
}
_SAME_PLACE = 1e-5  # degrees: about a metre, and more than a spreadsheet rounds away


def is_export(header: Collection[str]) -> bool:
    """Whether a header is that of an export."""
    return all(find_column(header, names) for names in (["plotid"], ["flagged"], _PERSON))


def _asked(name: str) -> str:
    """Either side of 'Question:Answer' may hold colons, but people put a space after theirs."""
    found = re.match(r"(.+):(?! )", name) or re.match(r"(.+):", name)
    return found[1] if found else name


def _questions(sheet: Sheet, wanted: str | None) -> dict[str, list[str]]:
    """A plot export has a column of percentages for each 'Question:Answer'."""
    names = [
        name
        for name in sheet.frame
        if not (_NOT_ASKED.fullmatch(column_key(name)) or re.match("(?i)(pl|smpl)_", name))
    ]
    if sheet.find(["sampleid"]):
        return {name: [name] for name in names}
    shares = [name for name in names if ":" in name.rstrip(":")]
    asked, questions = sorted(map(_asked, shares), key=len), dict[str, list[str]]()
    for name in shares if shares and not wanted else names:  # the rest are free text
        question = next((own for own in asked if name.startswith(f"{own}:")), name)
        questions.setdefault(question, []).append(name)
    return questions


def _dominant(sheet: Sheet, question: str, columns: list[str], notes: list[str]) -> pd.Series:
    shares = np.column_stack([numbers(sheet.frame[name]) for name in columns])
    blank = np.column_stack([is_blank(sheet.frame[name]) for name in columns])
    if (bad := (np.isnan(shares) & ~blank).any(axis=1)).any():
        raise RatingsError(f"There is text in place of a percentage on {sheet.where(bad)}.")
    shares = np.nan_to_num(shares)
    most = shares.max(axis=1)
    split = ((shares == most[:, None]).sum(axis=1) > 1) & (most > 0)
    if split.any():
        notes.append(
            f"Took {counted(int(split.sum()), 'plot')} as maybe, where no one class covers most: "
            f"{sheet.where(split)}."
        )
    answers = np.array([name[len(question) + 1 :] for name in columns])[shares.argmax(axis=1)]
    return pd.Series(np.where(split, "maybe", np.where(most > 0, answers, "")), sheet.frame.index)


def _task_names(sheet: Sheet) -> pd.Series:
    """Until 2020 the ids that were uploaded are in pl_ and smpl_ columns, and differ from CEO's."""
    is_old = any(name.lower() == "plot_id" for name in sheet.frame) and sheet.find(["sampleid"])
    plots = tidy(sheet.frame[sheet.find(["plplotid", "plotid"] if is_old else ["plotid"])])
    if not (column := sheet.find(["smplsampleid", "sampleid"])):
        return plots
    samples = tidy(sheet.frame[column])
    return plots + "/" + samples if samples.groupby(plots).nunique().max() > 1 else plots


def export_rows(sheet: Sheet, wanted: str | None, notes: list[str]) -> tuple[pd.DataFrame, str]:
    """Return an export's answers to one question, and that. A flagged plot is 'cannot tell'."""
    frame, questions = sheet.frame, _questions(sheet, wanted)
    question = choose_question(list(questions), wanted, sheet.name)
    columns = questions[question]
    labels = (
        tidy(frame[question])
        if columns == [question]
        else _dominant(sheet, question, columns, notes)
    )
    kept = {key: frame[name] for key, aliases in _KEPT.items() if (name := sheet.find(aliases))}
    rows = pd.DataFrame(
        {
            "task": _task_names(sheet),
            "person": frame[sheet.find(_PERSON)],
            "label": labels.mask(is_true(frame[sheet.find(["flagged"])]), "cannot tell"),
            **kept,
        }
    )
    return rows, question


def compare_questions(asked: list[tuple[str, str]], wanted: str | None, notes: list[str]) -> None:
    """Pool files, each a name and its question, that differ only if the user chose them."""
    kinds = {column_key(question): f"'{question[:90]}' in {name}" for name, question in asked[::-1]}
    if len(kinds) < 2:
        return
    shown = listing(reversed(kinds.values()), 6)
    if not wanted:
        raise RatingsError(
            f"The files ask different questions: {shown}. If they mean the same, give a word that "
            "they share with --column, or name their columns alike."
        )
    notes.append(f"Pooled the answers to different questions: {shown}.")


def match_places(sheets: list[Sheet], notes: list[str]) -> None:
    """Rename tasks so that one place is one task, since each project numbers its plots itself."""
    if len(sheets) < 2 or not all({"lon", "lat"} <= set(sheet.frame) for sheet in sheets):
        return
    from scipy.spatial import KDTree

    known, renamed = pd.DataFrame({"task": pd.Series(dtype="str"), "lon": [], "lat": []}), 0
    for number, sheet in enumerate(sheets, start=1):
        own = sheet.frame.drop_duplicates("task")[["task", "lon", "lat"]].dropna()
        before = known.set_index("task").reindex(own["task"]).to_numpy()
        places, names = own[["lon", "lat"]].to_numpy(), own["task"].to_numpy(object, copy=True)
        same = np.abs(before - places).max(axis=1) <= _SAME_PLACE
        gaps, nearest = KDTree(known[["lon", "lat"]].to_numpy()).query(places)
        moved = ~same & (gaps <= _SAME_PLACE)
        clash = ~same & ~moved & ~np.isnan(before[:, 0])
        names[moved] = known["task"].to_numpy(object)[nearest[moved]]
        names[clash] += f" ({number}: {Path(sheet.name).stem})"
        renamed += int(clash.sum())
        mapping = dict(zip(own["task"], names, strict=True))
        sheet.frame["task"] = sheet.frame["task"].map(mapping).fillna(sheet.frame["task"])
        known = pd.concat([known, own.assign(task=names)[~same & ~moved]])
    if renamed:
        notes.append(
            f"Added the file's name to {counted(renamed, 'plot')} whose id another file uses for "
            "another place."
        )
