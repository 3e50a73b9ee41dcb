"""Chips of many places, date by date."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.geodata.regrid import Pixels
from landloom.geodata.windows import Execution, Plan, map_windows
from landloom.imagery.chips import Bands, colour, combinations, stable_stretch
from landloom.imagery.display import Stretch
from landloom.imagery.series import Series

Views = Mapping[str, tuple[Bands, Stretch]]

_BATCH_PIXELS, _NEAR = 1 << 20, 512


class Chip(NamedTuple):
    """A place and a date, by position, and each view's bytes (rows, columns, 4)."""

    point: int
    date: int
    pictures: dict[str, NDArray[np.uint8]]


def usual_views(series: Series) -> Views:
    """Return true and false colour or, without their bands, the best two that there are."""
    best = list(combinations(series).items())[:2]
    return {title: (bands, stable_stretch(series, bands)) for title, bands in best}


def _cut(series: Series, views: Views, batch: tuple[int, Mapping[int, Window]]) -> list[Chip]:
    date, windows = batch
    scene = series.scenes[date].select([name for bands, _ in views.values() for name in bands])
    found = []
    with replace(scene, masked=False).open() as reader:
        for point, window in windows.items():
            (values, valid), pictures = reader.read(window), {}
            for title, (bands, stretch) in views.items() if valid.any() else ():
                own = values[[scene.bands.index(str(scene.find(name))) for name in bands]]
                rgb = colour(Pixels(own, valid), stretch)
                pictures[title] = np.dstack([*rgb, valid * np.uint8(255)])
            found += [Chip(point, date, pictures)] if pictures else []
    return found


def cut_chips(
    series: Series,
    views: Views,
    windows: Mapping[int, Window],
    dates: Sequence[int],
    execution: Execution,
) -> Iterator[Chip]:
    """Yield each place's chip on each date where it has data; `windows` are alike in size."""
    # Neighbours go together, so that GDAL still holds their blocks.
    order = sorted(windows, key=lambda n: (windows[n].row_off // _NEAR, windows[n].col_off))
    size = max(1, _BATCH_PIXELS // windows[order[0]].width ** 2)
    groups = [{n: windows[n] for n in order[i : i + size]} for i in range(0, len(order), size)]
    plan = Plan([(date, group) for date in dates for group in groups], execution.workers)
    with map_windows(partial(_cut, series, views), plan, execution, stage="Cutting chips") as done:
        for _, chips in done:
            yield from chips
