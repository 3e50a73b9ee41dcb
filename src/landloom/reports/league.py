"""The report on a comparison of methods."""

import math
from collections import Counter
from itertools import cycle

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from rasterio.warp import transform

from landloom.classifiers.league import Standing
from landloom.classifiers.methods.tuning import in_words
from landloom.classifiers.suspects import LEAST_LEAD
from landloom.errors import counted
from landloom.geodata.grid import LON_LAT
from landloom.imagery.quicklook import Quicklook
from landloom.reports.comparison import Comparison
from landloom.reports.page import render
from landloom.reports.pictures import Frame, data_address, dots_path, outline_path
from landloom.reports.plots import STYLE, address

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1c252c")
_MARKS = {"o": "●", "s": "■", "^": "▲", "D": "◆"}
_MOST_SUSPECTS = 200


def _curves(rows: list[Standing], unit: str) -> tuple[str, list[tuple[str, str, str]]]:
    """Return the chart, and its key: each method's name, colour and mark."""
    key = []
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(5.6, 3.9), layout="constrained")
        axes = figure.add_subplot()
        for row, colour, mark in zip(rows, cycle(_COLOURS), cycle(_MARKS), strict=False):
            groups, _, accuracy = np.transpose(row.curve)
            axes.plot(groups, accuracy, color=colour, marker=mark, markersize=5, linewidth=1.6)
            key.append((row.method, colour, _MARKS[mark]))
        axes.set_xlim(left=0)
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
        axes.set_xlabel(f"{counted(2, unit)[2:].capitalize()} trained on")
        axes.set_ylabel("Held-out accuracy")
        return address(figure), key


def _choices(row: Standing) -> list[tuple[str, int]]:
    return Counter(in_words(own) or "the usual settings" for own in row.tuned).most_common()


def league_report(result: Comparison, picture: Quicklook) -> str:
    """Return the page. The picture covers the whole image."""
    data, ran = result.split.data, [row for row in result.standings if row.accuracy]
    lowest = min(row.accuracy.low for row in ran if row.accuracy)
    places = [[s.longitude for s in result.suspects], [s.latitude for s in result.suspects]]
    cells = ~data.grid.transform @ tuple(np.array(transform(LON_LAT, data.grid.crs, *places)))
    curves, key = _curves(ran, result.split.unit)
    return render(
        "league.html",
        facts=result.to_dict(),
        ran=ran,
        failed=result.standings[len(ran) :],
        labels=result.labels,
        legend=data.legend,
        floor=min(math.floor(lowest * 10) / 10, 0.9),
        curves=curves,
        key=key,
        choices={row.method: _choices(row) for row in ran if row.tuned},
        suspects=result.suspects[:_MOST_SUSPECTS],
        lead=LEAST_LEAD,
        frame=Frame.of(data.grid),
        imagery_picture=data_address(picture.rgba, photograph=True),
        outlines=outline_path(data.outlines, max(data.grid.width, data.grid.height) / 3000),
        dots=dots_path(data.loose_cells + 0.5),
        doubted=dots_path(np.column_stack(cells)),
    )
