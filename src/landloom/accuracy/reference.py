"""Reading reference data: points, and the answers that one or more interpreters gave for each."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from landloom.accuracy.samples import DESIGN_COLUMNS, Recipe, read_sample
from landloom.errors import LabelError, TableError, counted, listing
from landloom.geodata.class_column import (
    CANNOT_TELL_WORDS,
    MAYBE_WORDS,
    Label,
    parse_column,
    read_class_column,
)
from landloom.geodata.coordinates import number_column
from landloom.geodata.tables import (
    TABLE_SUFFIXES,
    Table,
    cell_text,
    column_key,
    find_column,
    read_table,
    whole_number,
)
from landloom.geodata.vectors import Features, read_features
from landloom.legend import name_key

_IDS = ("plotid", "id", "pointid", "plot", "sampleid", "name")
_PEOPLE = ("email", "interpreter", "operator", "user", "person", "labeller", "labeler", "rater")
_DATES = ("referencedate", "refdate", "imagerydate", "date", "year")
_REFERENCE = re.compile(r"reference\d*")
# What tools and designs add to a table, and which is never the answer.
_BESIDE = re.compile(
    r"(map|strat|pl_|smpl_|imagery|flagged|used_|(sample|plot|point)_?id|sample_|collection_|analysis_|weight|shape$).*"
    r"|.*(email|interpreters?|securewatch.*)"
)


@dataclass(frozen=True)
class Reference:
    """Reference data, with one row for each point.

    Attributes:
        features: The points, and the first row's attributes of each.
        ids: What to call each.
        recipe: The design, if Landloom drew them.
        answers: For each, the share of each label; empty where there is none.
        interpreters: How many answers each one's shares are the mean of.
        seen: Whether someone has looked at it, even if only to say 'cannot tell'.
        names: The names of integer labels, where the table gives them.
        years: Of the evidence for each, or NaN.
        source: What to call the answers' source.
        paths: The files that were read.
    """

    features: Features
    ids: NDArray[np.str_]
    recipe: Recipe | None
    answers: list[dict[Label, float]]
    interpreters: NDArray[np.int64]
    seen: NDArray[np.bool_]
    names: dict[int, str]
    years: NDArray[np.float64]
    source: str
    paths: list[Any]


def numbers(table: pd.DataFrame, column: str, name: str) -> NDArray[np.float64]:
    """Return a column as numbers, however they were typed; NaN where a cell is empty."""
    cells = [[cell_text(cell) if pd.notna(cell) else ""] for cell in table[column]]
    return number_column(Table([column], cells, list(table.index)), column, name)


def choose_column(table: pd.DataFrame, wanted: str, name: str) -> str:
    """Return the column that a user named, whatever its case."""
    found = wanted if wanted in table else find_column(table, [column_key(wanted)])
    if not found:
        raise LabelError(f"{name} has no column '{wanted}'. It has {listing(table, 30)}.")
    return found


def _label_columns(
    table: pd.DataFrame, wanted: str | None, name: str
) -> tuple[list[str], dict[int, str]]:
    ours = [column for column in table if _REFERENCE.fullmatch(column_key(column))]
    if wanted and wanted not in table and "," in wanted:
        return [choose_column(table, part, name) for part in wanted.split(",")], {}
    if ours and not wanted:
        return ours, {}
    beside = [
        c
        for c in table
        if c in DESIGN_COLUMNS or _BESIDE.fullmatch(c.lower()) or column_key(c) in _PEOPLE
    ]
    candidates = table.drop(columns=[c for c in beside if column_key(c) != column_key(wanted)])
    found = read_class_column(candidates, wanted and choose_column(table, wanted, name), name)
    return [found.name], found.names


def _label_answers(table: pd.DataFrame, columns: list[str]) -> list[list[dict[Label, float]]]:
    """Return each row's answers; 'cannot tell' is an answer with no label."""
    flag = find_column(table, ["flagged"])
    flagged = table[flag].astype(str).str.lower().eq("true") if flag else [False] * len(table)

    def answer(label: Label) -> dict[Label, float]:
        number = whole_number(str(label))
        unsure = any(w.fullmatch(name_key(str(label))) for w in (MAYBE_WORDS, CANNOT_TELL_WORDS))
        return {} if unsure else {label if number is None else number: 1.0}

    rows = zip(*(parse_column(column, table[column]).labels for column in columns), strict=True)
    return [
        [{}] if skip else [answer(label) for label in row if label is not None]
        for row, skip in zip(rows, flagged, strict=True)
    ]


def _fraction_answers(
    table: pd.DataFrame, wanted: str, name: str
) -> list[list[dict[Label, float]]]:
    """Read a column for each class: those listed, or all that start with a question's name."""
    columns = [c for c in table if name_key(c).startswith(name_key(wanted))]
    if not columns:
        columns = [choose_column(table, part, name) for part in wanted.split(",")]
        labels = [column.split(":")[-1].strip() for column in columns]
    else:
        labels = [column[len(wanted) :].strip(" :_") for column in columns]
    shares = np.nan_to_num(np.column_stack([numbers(table, column, name) for column in columns]))
    totals = shares.sum(axis=1)
    whole = 100 if totals.max() > 2 else 1
    if (odd := ((totals > 0) & (abs(totals / whole - 1) > 0.05)) | (shares < 0).any(axis=1)).any():
        raise LabelError(
            f"In {name}, the fractions under {listing(columns, 4)} do not add up to {whole} on "
            f"line {listing(table.index[odd], 6)}. Give a column for every class."
        )
    keys = [label if whole_number(label) is None else int(label) for label in labels]
    rows = (
        dict(zip(keys, row / total, strict=True)) if total else None
        for row, total in zip(shares, totals, strict=True)
    )
    return [[{k: v for k, v in row.items() if v}] if row else [] for row in rows]


def _ids(table: pd.DataFrame, aliases: tuple[str, ...] = _IDS) -> NDArray[np.str_] | None:
    column = find_column(table, aliases)
    return (
        None
        if column is None
        else np.array(list(map(str, parse_column(column, table[column]).labels)))
    )


def _answer_sheet(source: Any, layer: str | None) -> tuple[pd.DataFrame, str]:
    if isinstance(source, pd.DataFrame):
        return pd.DataFrame(source).drop(columns="geometry", errors="ignore"), "the data frame"
    if Path(source).suffix.lower() not in TABLE_SUFFIXES:
        features = read_features(source, layer=layer)
        return features.attributes, features.name
    table = read_table(
        source,
        lambda row: bool(find_column(row, _IDS)),
        needs="a column 'id' or 'plotid'",
        sheet=layer,
    )
    return pd.DataFrame(table.rows, table.lines, table.columns), Path(source).name


def _points_of_rows(features: Features, recipe: Recipe | None) -> NDArray[np.intp]:
    """Rows are one point if they share a sample's id, or a place but not an interpreter."""
    table = features.attributes
    if recipe:
        return pd.factorize(numbers(table, "id", features.name))[0]
    if find_column(table, _PEOPLE):
        return pd.factorize(shapely.to_wkb(features.shapes), use_na_sentinel=False)[0]
    return np.arange(len(table))


def read_reference(
    source: Any,
    *,
    sample: Any = None,
    column: str | None = None,
    fractions: str | None = None,
    layer: str | None = None,
    crs: Any = None,
) -> Reference:
    """Read reference points or plots.

    Args:
        source: A file or data frame of places with their classes.
        sample: The sample that `source` answers by id, if it does not hold the design itself.
        column: The column of classes, or several with commas for several interpreters.
        fractions: For plots: the start of the names of the classes' columns, or those columns.
        layer: The layer or sheet, where there are several.
        crs: The CRS of the places, if the source says none or the wrong one.
    """
    if isinstance(source, Reference):
        return source
    if sample is None:
        features, recipe = read_sample(source, layer=layer, crs=crs)
    else:
        features, recipe = read_sample(sample, crs=crs)
    owners = _points_of_rows(features, recipe)
    table, name = features.attributes, features.name
    points = features.keep(~pd.Series(owners).duplicated().to_numpy())
    ids = _ids(points.attributes, ("id",) if recipe else _IDS[:-1])
    has_ids = ids is not None and len(set(ids)) == len(ids)
    if ids is None or not has_ids:
        ids = points.attributes.index.to_numpy().astype(str)
    if sample is not None:
        table, name = _answer_sheet(source, layer)
        if (given := _ids(table)) is None or not has_ids:
            raise TableError(f"{name} and {points.name} need a column of ids to be joined by.")
        if ((owners := pd.Index(ids).get_indexer(given)) < 0).any():
            strangers = np.unique(given[owners < 0])
            raise TableError(
                f"{name} has {counted(len(strangers), 'id')} not in {points.name}: "
                f"{listing(strangers, 6)}."
            )
    names: dict[int, str] = {}
    if fractions:
        rows = _fraction_answers(table, fractions, name)
    else:
        answers = table if sample is None else table.drop(columns=find_column(table, _IDS))
        columns, names = _label_columns(answers, column, name)
        rows = _label_answers(table, columns)
    given_for: list[list[dict[Label, float]]] = [[] for _ in ids]
    for owner, row in zip(owners, rows, strict=True):
        given_for[owner] += row
    counts, years = np.array([sum(map(bool, row)) for row in given_for]), np.full(len(ids), np.nan)
    if dated := find_column(table, _DATES):
        years[owners] = table[dated].astype(str).str.extract(r"((?:19|20)\d\d)")[0].astype(float)
    seen = np.array([bool(row) for row in given_for])
    return Reference(
        points,
        ids,
        recipe,
        list(map(_mean, given_for)),
        counts,
        seen,
        names,
        years,
        name,
        [source, sample],
    )


def _mean(answers: list[dict[Label, float]]) -> dict[Label, float]:
    sums: Counter[Label] = Counter()
    for answer in answers:
        sums.update(answer)
    return {label: share / sum(map(bool, answers)) for label, share in sums.items()}
