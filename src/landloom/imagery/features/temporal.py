"""The part of an image that sums up a series: statistics, months, or regular steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
from rasterio.windows import Window

from landloom.errors import ImageryError, OptionError, check_range
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels
from landloom.imagery.features.formulas import Formula
from landloom.imagery.image import Image
from landloom.imagery.layers import FLOAT
from landloom.imagery.periods import Period
from landloom.imagery.reducing import clear_counts, interpolated, percentiles
from landloom.imagery.series import Floats, Series, Stack

_EVERY = re.compile(r"every:(\d{1,4})(?::(\d\d)-(\d\d):(\d{1,4}))?")
_STATS = ("p10", "median", "p90", "mean", "std")


@dataclass(frozen=True)
class Summary:
    """One way to sum up a variable.

    Attributes:
        text: As a recipe keeps it.
        suffixes: Of its bands.
        steps: For a regular series, their times.
    """

    text: str
    suffixes: tuple[str, ...]
    steps: tuple[datetime, ...] = ()

    @classmethod
    def parse(cls, text: str, series: Series, period: Period | None) -> "Summary":
        if text in ("median", "stats"):
            return cls(text, ("",) if text == "median" else tuple(f"_{name}" for name in _STATS))
        times = series.dated(f"The feature '{text}'")
        if text == "monthly":
            return cls(text, tuple(f"_m{month:02}" for month in range(1, 13)))
        if not (found := _EVERY.fullmatch(text)):
            raise OptionError(f"Write '{text}' with a number of days, as in every:16.")
        check_range("The days between steps", days := int(found[1]), 1, 366)
        first, last = period or (times[0].date(), times[-1].date())
        start, count = (
            (first, (last - first).days // days + 1)
            if not found[2]
            else _again(found, first, times)
        )
        check_range("The number of steps", count, 1, 1_000)
        noon = datetime(start.year, start.month, start.day, 12, tzinfo=UTC)
        steps = tuple(noon + timedelta(days * step) for step in range(count))
        return cls(
            f"every:{days}:{start:%m-%d}:{count}",
            tuple(f"_t{n + 1:02}" for n in range(count)),
            steps,
        )

    def of(self, values: Floats, times: Sequence[datetime]) -> Iterator[Floats]:
        """Yield its bands from (dates, rows, columns), with NaN where not clear."""
        stack = Stack.of(values)
        if self.steps:
            days = [
                [(own - self.steps[0]) / timedelta(1) for own in side]
                for side in (times, self.steps)
            ]
            yield from interpolated(values, *days)
        elif self.text == "monthly":
            months = np.array([time.month for time in times])
            medians = [
                percentiles(stack, [50], np.flatnonzero(months == m))[0, 0] for m in range(1, 13)
            ]
            yield from interpolated(
                np.array(medians * 3), range(-12, 24), range(12)
            )  # round the year
        else:
            yield from percentiles(stack, [50] if self.text == "median" else [10, 50, 90])[0]
        if self.text == "stats":
            count = clear_counts(stack.clear).clip(1)
            mean = sum(np.nan_to_num(own) for own in values) / count
            yield from (
                mean,
                np.sqrt(sum(np.nan_to_num(own - mean) ** 2 for own in values) / count),
            )


def _again(found: re.Match[str], first: date, times: Sequence[datetime]) -> tuple[date, int]:
    """Put a model's steps at the same time of the year in which this series starts."""
    (month, day), count = (int(found[2]), int(found[3])), int(found[4])
    check_range("The month", month, 1, 12)
    starts = (date(first.year + shift, month, 1) + timedelta(day - 1) for shift in (-1, 0, 1))
    start, span = (
        min(starts, key=lambda own: abs(own - first)),
        timedelta((count - 1) * int(found[1])),
    )
    if min(times[-1].date(), start + span) - max(times[0].date(), start) < 0.6 * span:
        raise ImageryError(
            f"The model needs dates from {start} to {start + span}, but the series runs from "
            f"{times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}. Choose the right year with --period."
        )
    return start, count


@dataclass(frozen=True)
class Summaries:
    """Each summary of each variable, which is a band or a formula worked out for every date."""

    series: Series
    variables: tuple[tuple[str, Formula], ...]
    summaries: tuple[Summary, ...]
    names: tuple[str, ...]
    dtype = FLOAT

    @classmethod
    def of(
        cls, series: Series, variables: dict[str, Formula], summaries: Sequence[Summary]
    ) -> "Summaries":
        names = (name + end for name in variables for own in summaries for end in own.suffixes)
        return cls(series, tuple(variables.items()), tuple(summaries), tuple(dict.fromkeys(names)))

    @property
    def rasters(self) -> list[Raster]:
        return list({r.path: r for scene in self.series.scenes for r in scene.rasters}.values())

    def subset(self, positions: Sequence[int]) -> "Summaries":
        names, ends = (
            tuple(self.names[i] for i in positions),
            [e for s in self.summaries for e in s.suffixes],
        )
        used = tuple(
            own for own in self.variables if not set(names).isdisjoint(own[0] + e for e in ends)
        )
        series = self.series.select([band for _, formula in used for band in formula.inputs])
        return replace(self, series=series, variables=used, names=names)

    def open(self, image: Image, files: OpenFiles) -> "SummariesReader":
        return SummariesReader(self, replace(self.series, grid=image.grid), files)


class SummariesReader:
    """A pixel that is never clear has no data."""

    def __init__(self, part: Summaries, series: Series, files: OpenFiles) -> None:
        self._part, self._reader, self._times = (
            part,
            series.open(files),
            [t for t in series.times if t],
        )
        self.block = self._reader.block
        widest = max(len(summary.suffixes) for summary in part.summaries)
        self.pixel_bytes = self._reader.pixel_bytes + 24 * len(series.scenes) + 36 * widest

    def read(self, window: Window) -> Pixels:
        stack, bands = self._reader.read(window), self._reader.series.bands
        places = {name: place for place, name in enumerate(self._part.names)}
        result = np.empty((len(places), window.height, window.width), FLOAT)
        for name, formula in self._part.variables:
            values = formula.evaluate(
                {band: stack.band(bands.index(band)) for band in formula.inputs}
            )
            values[np.isinf(values)] = np.nan
            for summary in self._part.summaries:
                for end, own in zip(summary.suffixes, summary.of(values, self._times), strict=True):
                    if name + end in places:
                        result[places[name + end]] = own
        valid = np.isfinite(result).all(axis=0) & stack.clear.any(axis=0)
        return Pixels(result, np.asarray(valid))
