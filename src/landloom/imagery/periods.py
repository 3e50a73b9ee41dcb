"""Spans of days, as people write them and as composites group by."""

import calendar
import re
from datetime import date, datetime
from typing import NamedTuple

from landloom.errors import OptionError, listing

GROUPINGS = ("year", "season", "month")
_SEASONS = ("DJF", "MAM", "JJA", "SON")


def _ends(text: str) -> tuple[date, date]:
    if not (found := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip())):
        raise ValueError(text)
    year, month, day = (part and int(part) for part in found.groups())
    first = date(int(year), 1 if month is None else int(month), 1 if day is None else int(day))
    last = int(month or 12)
    return first, date(first.year, last, int(day or calendar.monthrange(first.year, last)[1]))


class Period(NamedTuple):
    """The first and the last day."""

    start: date
    end: date

    @classmethod
    def parse(cls, text: object) -> "Period":
        """Read a year, a month or a day, or two of them with a slash between."""
        if isinstance(text, Period):
            return text
        parts = list(map(str, text)) if isinstance(text, tuple | list) else str(text).split("/")
        try:
            period = cls(_ends(parts[0])[0], _ends(parts[-1])[1])
        except (ValueError, IndexError):
            parts = []
        if not 0 < len(parts) < 3:
            raise OptionError(
                f"'{text}' is no period. Write 2021, 2021-06 or 2021-06-01/2021-08-31."
            )
        if period.end < period.start:
            raise OptionError(f"The period '{text}' ends before it starts.")
        return period

    def holds(self, time: datetime) -> bool:
        return self.start <= time.date() <= self.end

    def __str__(self) -> str:
        return f"{self.start}/{self.end}"


def group_of(time: datetime, by: str) -> str:
    """Name a time's year, season or month. December belongs to the next year's DJF."""
    if by not in GROUPINGS:
        raise OptionError(f"--by is {listing(GROUPINGS)}; not '{by}'.")
    if by == "season":
        return f"{time.year + (time.month == 12)}-{_SEASONS[time.month % 12 // 3]}"
    return f"{time:%Y}" if by == "year" else f"{time:%Y-%m}"
