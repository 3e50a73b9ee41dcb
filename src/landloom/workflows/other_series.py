"""Series that go beside the imagery's, such as rainfall: from a stack, or from a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from landloom.errors import TableError, counted, listing
from landloom.geodata.coordinates import number_column
from landloom.geodata.tables import TABLE_SUFFIXES, column_key, find_column, read_table
from landloom.geodata.windows import Execution
from landloom.imagery import open_series
from landloom.imagery.places import profiles

IDS = ("point", "pointid", "id", "plotid", "sampleid", "task", "name")
_TIMES = ("time", "date", "datetime", "timestamp", "day", "month", "year")
_YEAR_FIRST = re.compile(r"\d{4}($|[-/.]\d|\d{4}$)")


def _from_table(name: str, path: Path, ids: Sequence[str]) -> pd.DataFrame:
    """A table with no column of points holds for all of them."""
    table = read_table(path, lambda row: bool(find_column(row, _TIMES)), needs="a column 'date'")
    time, point = find_column(table.columns, _TIMES), find_column(table.columns, IDS)
    rest = [column for column in table.columns if column not in (time, point)]
    column = find_column(rest, [column_key(name), "value"]) or (rest[0] if len(rest) == 1 else None)
    if not column:
        raise TableError(
            f"{path} needs a column '{name}' or 'value'. It has {listing(table.columns)}."
        )
    texts = pd.Series(table.column(time))
    times = pd.to_datetime(texts, utc=True, format="ISO8601", errors="coerce")
    if (bad := times.isna() | ~texts.str.match(_YEAR_FIRST)).any():
        raise TableError(
            f"Line {table.lines[bad.argmax()]} of {path} has '{texts[bad.argmax()]}' under "
            f"'{time}'. Write dates like 2021-06-30."
        )
    rows = pd.DataFrame({"time": times, name: number_column(table, column, str(path))})
    if point:
        rows["point"] = pd.Index(ids).get_indexer(table.column(point))
        if (rows := rows[rows["point"] >= 0]).empty:
            raise TableError(f"No point of {path} is among the places: {listing(ids, 5)}.")
    if (again := rows.drop(columns=name).duplicated()).any():
        raise TableError(
            f"Line {table.lines[again.idxmax()]} of {path} repeats a date. Give each once, or for "
            "each place with a column 'point'."
        )
    return rows if point else pd.DataFrame({"point": np.arange(len(ids))}).merge(rows, how="cross")


def read_other(
    name: str, source: Any, points: pd.DataFrame, execution: Execution, notes: list[str]
) -> pd.DataFrame:
    """Return `point`, `time`, and a column `name`; for a stack of several bands, one for each."""
    if isinstance(source, str | Path) and Path(source).suffix.lower() in TABLE_SUFFIXES:
        rows = _from_table(name, Path(source), points["point"].tolist())
    else:
        series = open_series(source)
        if None in series.times:
            raise TableError(f"The dates of {source} are not known, so it is no series.")
        rows = profiles(series, points["lon"], points["lat"], (), execution)
        titles = {b: f"{name}_{b}" if len(series.bands) > 1 else name for b in series.bands}
        rows = rows[~rows["cloudy"]].drop(columns="cloudy").rename(columns=titles)
    if len(lacking := points["point"].drop(rows["point"].unique())):
        notes.append(
            f"There is no {name} for {counted(len(lacking), 'point')}: {listing(lacking)}."
        )
    return rows
