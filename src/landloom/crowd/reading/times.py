"""Times of ratings, however they are spelled, as seconds."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from landloom.crowd.ratings import Floats
from landloom.crowd.reading.columns import Sheet, is_blank, numbers

_DAY_OR_MONTH = r"(\d\d?)([-/.])(\d\d?)[-/.](?:\d\d){1,2}\b"
_EXCEL_DAYS, _EXCEL_EPOCH = (20_000, 80_000), 25_569
_LONGEST_RATING = 600  # seconds


def _seconds(stamps: pd.Series) -> Floats:
    return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float, copy=True)


def _parsed(cells: pd.Series, *, day_first: bool) -> Floats:
    """Read with the first cell's format, which is quick, and then those that differ from it."""
    options = {"errors": "coerce", "utc": True, "dayfirst": day_first}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        times = _seconds(pd.to_datetime(cells, **options))
        rest = np.isnan(times)
        times[rest] = _seconds(pd.to_datetime(cells[rest], format="mixed", **options))
    return times


def _from_numbers(values: Floats) -> Floats:
    """Take spreadsheets' days and Unix milliseconds to seconds."""
    if (middle := np.nanmedian(values)) > 1e11:
        return values / 1000
    is_days = _EXCEL_DAYS[0] < middle < _EXCEL_DAYS[1] and np.nanmin(values) > _EXCEL_DAYS[0]
    return np.round((values - _EXCEL_EPOCH) * 86_400, 3) if is_days else values


def _from_text(cells: pd.Series) -> Floats | None:
    """Return None where day and month may be either way round, and the order depends on it."""
    example = cells.iloc[0]
    if re.fullmatch(r"[\d.,]+", example) and not re.match(_DAY_OR_MONTH, example):
        return _from_numbers(numbers(cells))
    if not re.match(_DAY_OR_MONTH, example):
        try:
            return pa.array(cells).cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 1e6
        except pa.ArrowInvalid:
            return _parsed(cells, day_first=False)
    parts = pd.Series(cells.str[:10].unique()).str.extract(_DAY_OR_MONTH).dropna()
    day_first = (parts[0].astype(int) > 12).any() or (parts[1] == ".").all()
    times = _parsed(cells, day_first=day_first)
    if day_first or (parts[2].astype(int) > 12).any():
        return times
    one, other = (np.argsort(t, kind="stable") for t in (times, _parsed(cells, day_first=True)))
    return times if np.array_equal(one, other) else None


def are_durations(frame: pd.DataFrame) -> bool:
    """Whether the `time` of some ratings is small, and goes down about as often as up."""
    times = frame["time"]
    if times.isna().all() or not 0 <= times.median() <= _LONGEST_RATING:
        return False
    steps = (times.groupby(frame["person"].to_numpy()) if "person" in frame else times).diff()
    return bool(
        (steps <= 0).sum() > steps.count() / 4 and (steps < 0).sum() >= (steps > 0).sum() / 4
    )


def read_times(sheet: Sheet, column: str, notes: list[str]) -> Floats:
    """Return seconds since 1970, and NaN where a cell is empty or is noted as unreadable."""
    cells = sheet.frame[column]
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _seconds(pd.to_datetime(cells, utc=True))
    if pd.api.types.is_numeric_dtype(cells) and cells.notna().any():
        return _from_numbers(numbers(cells))
    cells = cells.astype("str").fillna("").str.strip().str.removesuffix(" UTC").str.rstrip("Z")
    times, given = np.full(len(cells), np.nan), (cells.str.len() > 0).to_numpy()
    if (found := _from_text(cells[given]) if given.any() else times[given]) is None:
        notes.append(
            f"In {sheet.name}, '{cells[given].iloc[0]}' under '{column}' may have the day or the "
            "month first, so times are not used. Write them like 2025-03-31 14:05."
        )
        return times
    times[given] = found
    unread = np.isnan(times) & given
    unread[unread] = ~is_blank(cells[unread])
    if unread.any():
        notes.append(
            f"'{cells[unread].iloc[0]}' under '{column}' is not a time, so the ratings on "
            f"{sheet.where(unread)} count without one."
        )
    return times
