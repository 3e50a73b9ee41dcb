"""The charts of the game study and of the training study."""

import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from landloom.crowd.trends import Scale
from landloom.reports.plots import INK, STYLE, address

P = ParamSpec("P")
Record = Mapping[str, Any]

_ACCENT, _FLAGGED, _PALE = "#0b6b63", "#d55e00", "#a9b4bc"
_SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f6000", "#555555")
_PERCENT = "{:g}%"


def _chart(draw: Callable[Concatenate[Any, P], None]) -> Callable[P, str]:
    """Give a function axes whose heights are shares, and return its picture."""

    @wraps(draw)
    def picture(*args: P.args, **options: P.kwargs) -> str:
        # The browser draws the text, with fonts that Matplotlib may lack.
        with mpl.rc_context(STYLE | {"legend.frameon": False}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            figure = Figure(figsize=(4.8, 3.6))
            axes = figure.add_axes((0.16, 0.15, 0.8, 0.76))
            _as_percent(axes.yaxis)
            draw(axes, *args, **options)
            return address(figure)

    return picture


def _as_percent(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: _PERCENT.format(round(100 * share, 4))))


def _logarithmic(axes: Any) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,))
    axes.xaxis.set_major_locator(MaxNLocator(5) if high < 5 * low else ticks)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def _short(text: object, width: int = 44) -> str:
    """Matplotlib would hide a label that starts with an underscore."""
    text = str(text).replace("_", " ")
    return text if len(text) <= width else text[: width - 1] + "…"


def _key(axes: Any) -> None:
    if count := len(axes.get_legend_handles_labels()[0]):
        place = {"loc": "lower left", "bbox_to_anchor": (-0.12, 0.99), "borderaxespad": 0}
        spacing = {
            "handlelength": 1.4,
            "columnspacing": 1,
            "handletextpad": 0.4,
            "labelspacing": 0.1,
        }
        axes.legend(ncols=min(count, 4), fontsize=8.5, labelcolor=INK, **place, **spacing)


def _shares(figures: Sequence[Record]) -> tuple[Any, Any]:
    values = np.array([[f["estimate"], f["low"], f["high"]] for f in figures], float).T
    return values[0], np.abs(values[1:] - values[0])


def _within_shares(low: float, high: float) -> tuple[float, float]:
    margin = max(0.04 * (high - low), 0.01)
    return low - margin, min(high + margin, 1 + margin / 2)


@_chart
def people_plot(axes: Any, people: pd.DataFrame, trend: Record, titles: tuple[str, str]) -> None:
    """A point for each person, sized by their ratings, with the fits and any 1:1 line."""
    own, scales = (
        people.dropna(subset=[trend["x"], trend["y"]]),
        [Scale(**trend[f"{a}_scale"]) for a in "xy"],
    )
    is_log, shift = scales[0].name == "log", scales[0].offset * (scales[0].name == "log")
    x, y, flagged = (
        own[trend["x"]].to_numpy(),
        own[trend["y"]].to_numpy(),
        (own["flags"] != "").to_numpy(),
    )
    sizes = 6 + 110 * np.sqrt(own["ratings"] / own["ratings"].max()).to_numpy() * (
        0.6 if len(own) > 300 else 1
    )
    for chosen, colour, label in ((~flagged, _ACCENT, None), (flagged, _FLAGGED, "flagged")):
        if chosen.any():
            style = {
                "alpha": 0.35 if len(own) > 100 else 0.6,
                "linewidths": 0,
                "rasterized": len(own) > 500,
            }
            axes.scatter(x[chosen] + shift, y[chosen], sizes[chosen], colour, label=label, **style)
    places = np.linspace(scales[0].forward(x.min()), scales[0].forward(x.max()), 80)
    for name, line in trend["fits"].items():
        label = {"quantile_0.1": "quantiles 0.1, 0.5, 0.9"}.get(
            name, None if "0." in name else _short(name)
        )
        heights = scales[1].back(line["intercept"] + line["slope"] * places)
        stroke, width = ("--", 1) if "0." in name else ("-", 1.6)
        axes.plot(scales[0].back(places) + shift, heights, stroke, color=INK, label=label, lw=width)
    if is_log:
        _logarithmic(axes)
        axes.set_ylim(_within_shares(y.min(), y.max()))
    else:
        ends = _within_shares(min(x.min(), y.min()), 1)
        axes.plot(ends, ends, color=_PALE, linewidth=1, label="1:1", zorder=0)
        axes.set(xlim=ends, ylim=ends)
    if trend["x"] != "ratings":
        _as_percent(axes.xaxis)
    axes.set(
        xlabel=_short(titles[0]) + (f" + {shift:.2%}" if shift else ""),
        ylabel=_short(titles[1], 36),
    )
    _key(axes)


@_chart
def learning_plot(axes: Any, blocks: Sequence[Record]) -> None:
    """Majority agreement for each hundred ratings."""
    places = [block["from"] + 49 for block in blocks]
    axes.plot(
        places,
        _shares([b["majority_agreement"] for b in blocks])[0],
        "o-",
        color=_ACCENT,
        markersize=3,
    )
    low, high = axes.get_ylim()
    axes.set(
        xlabel="Ratings given so far",
        ylabel="Majority agreement",
        ylim=(min(low, high - 0.1), high),
    )


@_chart
def series_plot(
    axes: Any,
    names: Sequence[str],
    series: Mapping[str, Mapping[str, Record]],
    title: str,
    *,
    bars: bool,
) -> None:
    """Accuracy with intervals, for each name, as bars side by side or as lines."""
    width = (0.8 if bars else 0.25) / len(series)
    for index, (label, figures) in enumerate(list(series.items())[: len(_SERIES)]):
        places = (
            np.array([names.index(name) for name in figures])
            + (index - (len(series) - 1) / 2) * width
        )
        heights, spans = _shares(list(figures.values()))
        label = _short(label, 40 // min(len(series), 4) + 2) if len(series) > 1 else ""
        if bars:
            colour = (_PALE, _ACCENT)[index - len(series)]
            axes.bar(places, heights, width * 0.94, color=colour, label=label, zorder=2)
            axes.errorbar(places, heights, spans, fmt="none", ecolor=INK, elinewidth=1.2, zorder=3)
        else:
            style = {
                "color": _SERIES[index] if len(series) > 1 else _ACCENT,
                "markersize": 4,
                "elinewidth": 1,
            }
            axes.errorbar(places, heights, spans, fmt="o-", label=label, **style)
    room = max(6, 48 // len(names))
    ticks = ["\n".join(textwrap.wrap(_short(name, 2 * room), room)[:2]) for name in names]
    axes.set_xticks(range(len(names)), ticks, fontsize=10 if len(names) < 8 else 7)
    axes.set(xlabel="" if any("\n" in t for t in ticks) else _short(title), ylabel="Accuracy")
    axes.set_ylim(max(axes.get_ylim()[0], 0), 1 if bars else min(axes.get_ylim()[1], 1.01))
    _key(axes)


@_chart
def consistency_plot(axes: Any, bins: Sequence[Record], trend: Record | None) -> None:
    """The group label's accuracy in each tenth of consistency, with its trend."""
    places = np.array([own["consistency"] for own in bins])
    heights, spans = _shares([own["accuracy"] for own in bins])
    axes.bar(places, heights, 0.085, color=_ACCENT, alpha=0.75, zorder=2)
    axes.errorbar(places, heights, spans, fmt="none", ecolor=INK, elinewidth=1.2, zorder=3)
    if trend:
        line = trend["intercept"] + trend["slope"] * places
        axes.plot(places, line, color=_FLAGGED, label="trend", zorder=4)
    axes.set_xticks(
        places, [f"{own['consistency']:.1f}\n({own['gold_tasks']:,})" for own in bins], fontsize=8.5
    )
    axes.set(ylim=(0, 1.02), ylabel="Accuracy of the group's label")
    _key(axes)


@_chart
def models_plot(axes: Any, models: pd.DataFrame, column: str) -> None:
    """Models' accuracy, or their training time, by the size of their sample."""
    for colour, (name, own) in zip(_SERIES, models.groupby("model", sort=False), strict=False):
        own = own.sort_values("samples")
        axes.plot(
            own["samples"], own[column], "o-", color=colour, label=_short(name, 16), markersize=4
        )
    if column == "share":
        axes.axhline(
            models["people_accuracy"].mean(), color=INK, linestyle="--", linewidth=1, label="people"
        )
    else:
        axes.yaxis.set_major_formatter("{x:,g}")
    axes.set(
        xlabel="Training samples", ylabel="Accuracy" if column == "share" else "Seconds to train"
    )
    axes.set_ylim(bottom=0)
    _key(axes)
