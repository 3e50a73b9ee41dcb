"""A page for a few places: chips by date, the spectral curve, and short and long series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from rasterio.windows import Window

from landloom.errors import OptionError
from landloom.geodata.windows import Execution
from landloom.imagery.albums import Chip, Views, cut_chips
from landloom.imagery.sensors import SENSORS, SENTINEL_2
from landloom.imagery.series import Series
from landloom.reports.page import render
from landloom.reports.pictures import data_address
from landloom.reports.plots import STYLE, address

_MOST_DATES = 36
_LINE, _CLOUD, _OTHER = "#0b6b63", "#c2570c", "#3b6ea5"


@dataclass(frozen=True, eq=False)
class Sheet:
    """What the page is made of: `rows` and `others` are profiles of the `points`."""

    series: Series
    views: Views
    points: pd.DataFrame
    rows: pd.DataFrame
    indices: Sequence[str]
    others: Sequence[pd.DataFrame]
    year: int | None

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        return pd.to_datetime(list(self.series.times), utc=True)

    @cached_property
    def recent(self) -> pd.DatetimeIndex:
        """The times of the two years that are shown closely; all, if none is known."""
        times = self.times
        if self.year is None:
            return times[~(times <= times.max() - pd.Timedelta(days=730))]
        if not len(chosen := times[times.year.isin([self.year - 1, self.year])]):
            raise OptionError(f"There is no scene of {self.year - 1} or {self.year}.")
        return chosen


def _curve(sheet: Sheet, rows: pd.DataFrame) -> str | None:
    """Each clear date's spectrum, and their median. Bands go by wavelength, where it is known."""
    product, clear = sheet.series.product, rows[~rows["cloudy"] & rows["time"].isin(sheet.recent)]
    known = {b: nm for b in sheet.series.bands if (nm := product.wavelength(b)) and nm < 3_000}
    named = filter(None, map(sheet.series.find, SENSORS[SENTINEL_2].bands))  # from blue onwards
    colours = [band for band in dict.fromkeys(named) if band in sheet.series.bands]
    bands = sorted(known, key=known.__getitem__) or colours or list(sheet.series.bands)
    if len(bands) < 3 or clear.empty:
        return None
    figure = Figure(figsize=(5.6, 2.9), layout="constrained")
    axes, places = figure.add_subplot(), [known.get(b, n) for n, b in enumerate(bands)]
    axes.plot(places, clear[bands].to_numpy().T, color=_LINE, alpha=0.18, linewidth=1)
    axes.plot(places, clear[bands].median(), "o-", color=_LINE, markersize=4)
    if known:
        axes.set_xlabel("Wavelength, nm")
    else:
        axes.set_xticks(places[:: len(bands) // 8 + 1], bands[:: len(bands) // 8 + 1])
    axes.set_ylabel(product.quantity or "Value")
    return address(figure)


def _series(sheet: Sheet, point: int, span: pd.DatetimeIndex) -> str | None:
    """A panel for each index and each other series, on one axis of time."""
    if span.nunique() < 2:
        return None
    margin = (span.max() - span.min()) / 40
    start, end = span.min() - margin, span.max() + margin
    panels = [(name, sheet.rows) for name in sheet.indices or sheet.series.bands[:1]]
    panels += [(name, t) for t in sheet.others for name in t.columns.drop(["point", "time"])]
    figure = Figure(figsize=(5.6, max(2.9, 1.5 * len(panels))), layout="constrained")
    stacked = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (name, table) in zip(stacked, panels, strict=True):
        own = table[(table["point"] == point) & table["time"].between(start, end)]
        own, style = own.sort_values("time"), {"markersize": 3.5, "linewidth": 1.2}
        if "cloudy" not in own:
            axes.plot(own["time"], own[name], ".-", color=_OTHER, **style)
        else:
            clear, cloudy = own[~own["cloudy"]], own[own["cloudy"]]
            axes.plot(clear["time"], clear[name], "o-", color=_LINE, **style)
            axes.plot(cloudy["time"], cloudy[name], "x", color=_CLOUD, markersize=5)
        axes.set_ylabel(name[:24])
    stacked[-1].set_xlim(start, end)
    stacked[-1].xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=8))
    stacked[-1].xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return address(figure)


def _place(sheet: Sheet, point: int, chips: Sequence[Chip]) -> dict[str, Any]:
    rows = sheet.rows[sheet.rows["point"] == point]
    cloudy = sheet.times.isin(rows["time"][rows["cloudy"]])
    shown = [
        {
            "day": f"{time:%Y-%m-%d}" if (time := sheet.series.times[chip.date]) else "Undated",
            "cloudy": cloudy[chip.date],
            "pictures": {t: data_address(p, photograph=True) for t, p in chip.pictures.items()},
        }
        for chip in chips
    ]
    is_longer = len(sheet.recent) < len(sheet.times)
    charts = {
        "Spectrum on each clear date, and the median": _curve(sheet, rows),
        f"{'Two years' if is_longer else 'All dates'}; a cross is a cloudy date": _series(
            sheet, point, sheet.recent
        ),
        "All years": _series(sheet, point, sheet.times) if is_longer else None,
    }
    charts = {caption: chart for caption, chart in charts.items() if chart}
    return {**sheet.points.loc[point].to_dict(), "chips": shown, "charts": charts}


def places_report(
    sheet: Sheet, windows: Mapping[int, Window], notes: Sequence[str], execution: Execution
) -> str:
    """Return the page of the places that have a window."""
    dates = np.flatnonzero(sheet.times.isin(sheet.recent))
    some = dates[np.unique(np.linspace(0, len(dates) - 1, _MOST_DATES).round().astype(int))]
    chips = list(cut_chips(sheet.series, sheet.views, windows, some.tolist(), execution))
    places = []
    with mpl.rc_context(STYLE):
        for done, point in enumerate(windows):
            execution.reach("Drawing the page", done, len(windows))
            places.append(_place(sheet, point, [chip for chip in chips if chip.point == point]))
    side = next(iter(windows.values())).width
    return render(
        "places.html",
        places=places,
        views={title: bands for title, (bands, _) in sheet.views.items()},
        metres=round(side * sheet.series.grid.pixel_metres()),
        centre=(side // 2 + 0.5) / side,
        dates=(len(some), len(sheet.times)),
        notes=notes,
    )
