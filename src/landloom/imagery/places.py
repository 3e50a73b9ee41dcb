"""Every date's values at many places, decoding each stored block once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from rasterio.windows import Window

from landloom.errors import OptionError
from landloom.geodata.grid import Grid
from landloom.geodata.regrid import OpenFiles
from landloom.geodata.windows import Execution, Plan, map_windows, plan_windows
from landloom.imagery.chips import pixels_at
from landloom.imagery.clouds import CLEAR, CLOUDY, EMPTY, CloudReader
from landloom.imagery.features.formulas import Formula
from landloom.imagery.image import Image
from landloom.imagery.layers import Joined
from landloom.imagery.series import Series, SeriesReader

Integers = NDArray[np.int64]

_CELL_PIXELS = 1 << 16  # smaller blocks, such as single rows, are read several at a time


def on_grid(grid: Grid, columns: Integers, rows: Integers) -> NDArray[np.bool_]:
    """Return which pixels a grid has."""
    return (columns >= 0) & (columns < grid.width) & (rows >= 0) & (rows < grid.height)


def _is_joined(scene: Image) -> bool:
    return any(isinstance(part, Joined) for part in scene.parts)


class _Sampler:
    """Reads places from dates that are stored together: a stack's, or else one."""

    def __init__(self, series: Series, dates: slice) -> None:
        own = series.take(range(dates.start, dates.stop))
        self.dates, self._files = dates, OpenFiles()
        self.reader = replace(own, masked=False).open(self._files)
        first, self._clouds, self._masked = own.scenes[0], None, None
        if len(own.scenes) == 1 and first.clouds and not _is_joined(first):
            self._clouds = CloudReader(first.clouds, own.grid, self._files)
        elif any(scene.clouds or _is_joined(scene) for scene in own.scenes):
            # Where tiles overlap, the one that is clear need not be the one on top.
            self._masked = replace(own, masked=True).open(self._files)

    def close(self) -> None:
        self._files.close()

    def sample(self, columns: Integers, rows: Integers) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return values (bands, dates, places), and states (dates, places)."""
        left, top = int(columns.min()), int(rows.min())
        window = Window(left, top, int(columns.max()) - left + 1, int(rows.max()) - top + 1)
        places = np.s_[..., rows - top, columns - left]

        def pick(reader: SeriesReader) -> tuple[NDArray[Any], NDArray[np.bool_]]:
            whole = reader.read(window)
            clear = whole.clear[places]
            row = whole._replace(values=whole.values[places][:, :, None], clear=clear[:, None])
            return np.stack([row.band(band)[:, 0] for band in range(row.values.shape[1])]), clear

        values, clear = pick(self._masked or self.reader)
        if self._clouds:
            return values, np.where(clear, self._clouds.read(window)[places], EMPTY)
        seen = clear
        if self._masked and not clear.all():
            shown, seen = pick(self.reader)
            values = np.where(clear, values, shown)
        return values, np.select([clear, seen], [CLEAR, CLOUDY], EMPTY)


class _Cell(NamedTuple):
    """The places in one block of one sampler's files."""

    sampler: _Sampler
    points: Integers
    columns: Integers
    rows: Integers


def _sample(cell: _Cell) -> tuple[NDArray[Any], NDArray[Any]]:
    return cell.sampler.sample(cell.columns, cell.rows)


def _stored_together(series: Series) -> Iterator[slice]:
    start = 0
    for _, scenes in groupby(series.scenes, lambda scene: scene.paths):
        yield slice(start, start := start + len(list(scenes)))


def _plan(samplers: Sequence[_Sampler], grid: Grid, pixels: Integers, execution: Execution) -> Plan:
    inside = np.flatnonzero(on_grid(grid, *pixels))
    cuts: dict[Any, list[tuple[Integers, ...]]] = {}
    cells, workers = list[_Cell](), execution.workers
    for sampler in samplers if len(inside) else ():
        block, pixel_bytes = kind = sampler.reader.block, sampler.reader.pixel_bytes
        if kind not in cuts:
            plan = plan_windows(grid.window, block, 2 * pixel_bytes, execution, _CELL_PIXELS)
            workers, first = min(workers, plan.workers), plan.windows[0]
            keys = pixels[1, inside] // first.height * grid.width + pixels[0, inside] // first.width
            order = np.argsort(keys, kind="stable")
            groups = np.split(inside[order], np.flatnonzero(np.diff(keys[order])) + 1)
            cuts[kind] = [(points, *pixels[:, points]) for points in groups]
        cells += [_Cell(sampler, *cut) for cut in cuts[kind]]
    return Plan(cells, workers)


def _read(
    series: Series, pixels: Integers, execution: Execution
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return values (bands, dates, places), and states (dates, places)."""
    states = np.full((len(series.scenes), pixels.shape[1]), EMPTY, np.uint8)
    values = np.empty((len(series.bands), *states.shape), np.float32)
    samplers = [_Sampler(series, dates) for dates in _stored_together(series)]
    with ExitStack() as opened:
        for sampler in samplers:
            opened.callback(sampler.close)
        plan = _plan(samplers, series.grid, pixels, execution)
        with map_windows(_sample, plan, execution, stage="Reading the places") as results:
            for sampler, cells in groupby(results, lambda result: result[0].sampler):
                for cell, (own, state) in cells:
                    values[:, sampler.dates, cell.points] = own
                    states[sampler.dates, cell.points] = state
                sampler.close()  # a long series has more files than may be open at once
    return values, states


def profiles(
    series: Series,
    lons: ArrayLike,
    lats: ArrayLike,
    indices: Sequence[str] = ("ndvi",),
    execution: Execution | None = None,
) -> pd.DataFrame:
    """Return a row for each place and date with data, cloudy or not.

    Its columns are `point` (from 0), `time`, `cloudy`, the bands and the indices. A place outside
    the series has no rows.

    Args:
        series: The imagery.
        lons: Each place's longitude.
        lats: And latitude.
        indices: Names of indices, or expressions of bands.
        execution: How to run.
    """
    if np.size(lons) != np.size(lats):
        raise OptionError(
            f"There are {np.size(lons):,} longitudes and {np.size(lats):,} latitudes."
        )
    formulas = {text: Formula.parse(text, series) for text in indices if text not in series.bands}
    inputs = [name for formula in formulas.values() for name in formula.inputs]
    wide = series.select(list(dict.fromkeys([*series.bands, *inputs])))
    values, states = _read(wide, pixels_at(series.grid, lons, lats), execution or Execution())
    points, dates = np.nonzero(states.T != EMPTY)
    bands = {name: layer[dates, points] for name, layer in zip(wide.bands, values, strict=True)}
    table = {
        "point": points,
        "time": pd.to_datetime(list(series.times), utc=True)[dates],
        "cloudy": states[dates, points] == CLOUDY,
        **{name: bands[name] for name in series.bands},
        **{text: formula.evaluate(bands) for text, formula in formulas.items()},
    }
    return pd.DataFrame(table, copy=False)
