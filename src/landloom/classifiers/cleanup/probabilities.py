"""Finding the probabilities that belong to a map."""

from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from landloom.classifiers.cleanup.strips import is_aligned
from landloom.errors import ImageryError, LegendError, OptionError, listing
from landloom.geodata.class_maps import ClassMap
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import Raster, StrPath, open_raster, probe_windows
from landloom.geodata.regrid import read_pixels

_MOST_AT_ODDS = 0.02


def probability_paths(chart: ClassMap, given: StrPath | Sequence[StrPath] | None) -> list[StrPath]:
    """Return the files given, or else those written with the map."""
    if given:
        return [given] if isinstance(given, str | PathLike) else list(given)
    names = [record.get("companions", {}).get("probabilities") for record in chart.records]
    if not all(names):
        raise OptionError(
            f"Smoothing needs every class's probability, and {chart.name} names no such file. Make "
            "the map with --probabilities, give them with that option here, or use --majority."
        )
    return [Path(t.path).parent / name for t, name in zip(chart.tiles, names, strict=True)]


def _band_codes(dataset: Any, chart: ClassMap, present: Collection[int]) -> list[int]:
    """Return the class of each band of probabilities: from its records, or the bands' names."""
    records, name, legend = read_records(dataset), Path(dataset.name).name, chart.legend(present)
    if records.get("kind", "probabilities") != "probabilities" or dataset.count < 2:
        raise ImageryError(f"{name} does not hold a band of probabilities for each class.")
    if not all(dataset.descriptions):
        raise ImageryError(
            f"The bands of {name} have no names, so their classes are unknown. Describe each by "
            "its class's name or code, as with `rio edit-info --bidx 1 --description Forest`."
        )
    try:
        return [legend.code_of(text) for text in dataset.descriptions]
    except LegendError as error:
        if set(present) <= set(codes := records.get("codes", ())) <= set(legend.codes):
            return codes  # the map has since been given other names
        raise ImageryError(f"{name} is not about the classes of this map. {error}") from error


def read_probabilities(
    paths: Sequence[StrPath], chart: ClassMap, present: Collection[int]
) -> tuple[list[Raster], list[int]]:
    """Return each tile's probabilities, and the code of each band."""
    rasters, orders = [], []
    for path in paths:
        with open_raster(path) as dataset:
            orders.append(_band_codes(dataset, chart, present))
            rasters.append(Raster.unplaced(dataset, Raster.of(dataset).grid))
    grids = [tile.grid for tile in chart.tiles]
    if len(rasters) != len(grids) or not all(
        is_aligned(grid, raster.grid) and grid.window_of(raster.grid) == grid.window
        for grid, raster in zip(grids, rasters, strict=True)
    ):
        raise ImageryError(
            f"{listing(raster.name for raster in rasters)} must lie on the same pixels as "
            f"{chart.name}, a file for each tile. Give the probabilities of this map."
        )
    if any(order != orders[0] for order in orders):
        raise ImageryError("The tiles' probabilities have different bands. Smooth them one by one.")
    return rasters, orders[0]


def mismatch_notes(chart: ClassMap, rasters: Sequence[Raster], codes: Sequence[int]) -> list[str]:
    """Say if probabilities often favour other classes than the map's, as another run's would."""
    at_odds = checked = 0
    for tile, raster in zip(chart.tiles, rasters, strict=True):
        with open_raster(tile.path) as own, open_raster(raster.path) as theirs:
            for window in probe_windows(tile.grid.window):
                (mapped,), valid = read_pixels(own, tile, window)
                shares, known = read_pixels(theirs, raster, window)
                is_own = mapped == np.reshape(codes, (-1, 1, 1))
                valid &= known & is_own.any(axis=0)
                at_odds += (valid & ~(is_own & (shares == shares.max(axis=0))).any(axis=0)).sum()
                checked += valid.sum()
    if at_odds <= _MOST_AT_ODDS * checked:
        return []
    return [
        f"At {at_odds / checked:.0%} of the pixels checked, {listing(r.name for r in rasters)} "
        f"favours another class than {chart.name}, and smoothing follows the probabilities. "
        "Check that they were written with this map."
    ]
