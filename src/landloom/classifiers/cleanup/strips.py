"""Maps as strips of whole rows, in which a pixel is its class's number and 0 is nodata.

Strips meet only above and below, which keeps patches that cross them simple to join.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from landloom.compiling import kernel
from landloom.errors import ImageryError
from landloom.geodata.cog import TILE
from landloom.geodata.grid import Grid, overlap, relative, same_crs
from landloom.geodata.ground import PixelAreas
from landloom.geodata.rasters import Raster
from landloom.geodata.regrid import OpenFiles, Pixels, Placement
from landloom.geodata.windows import Execution, map_windows, plan_rows

T = TypeVar("T")
Numbers = NDArray[np.uint16]
Rows = Callable[[int, int], Numbers]
"""Returns a map's rows from one to just before another."""

NEARLY = 1 + 1e-5
"""Areas are interpolated and rounded, so one this close to a limit has reached it."""
_UNITS_A_PIXEL = 1 << 20
_MOST_EMPTY = 50
_FEWEST_ROWS = 128


def is_aligned(first: Grid, second: Grid) -> bool:
    """Return whether two grids' pixels would coincide, if both went on for ever."""
    if not same_crs(first.crs, second.crs):
        return False
    corners = np.array([[0, second.width, 0], [0, 0, second.height]])
    found = np.array((~first.transform @ second.transform) @ tuple(corners))
    return bool(np.allclose(found - corners, np.round(found[:, :1]), rtol=0, atol=0.01))


def joint_grid(tiles: Sequence[Raster]) -> Grid:
    """Return the grid that holds all of a map's tiles."""
    first = tiles[0].grid
    if odd := [tile.name for tile in tiles if not is_aligned(first, tile.grid)]:
        raise ImageryError(
            f"{odd[0]} and {tiles[0].name} are on different grids, so they cannot make one file. "
            "Give them one at a time, or warp them to one grid by nearest neighbour."
        )
    (top, bottom), (left, right) = np.transpose(
        [first.window_of(tile.grid).toranges() for tile in tiles], (1, 2, 0)
    ).tolist()
    whole = Window(min(left), min(top), max(right) - min(left), max(bottom) - min(top))
    if whole.width * whole.height > _MOST_EMPTY * sum(t.grid.width * t.grid.height for t in tiles):
        raise ImageryError("These tiles lie far apart. Give them one at a time.")
    return first.part(whole)


class Mosaic:
    """Tiles on one grid. Where they overlap, the first with data counts."""

    def __init__(self, tiles: Sequence[Raster], grid: Grid, files: OpenFiles) -> None:
        self._grid, self._files = grid, files
        self._placed = [Placement(tile, grid) for tile in tiles]
        self._dtype = np.result_type(*(tile.bands[0].dtype for tile in tiles))

    def read(self, top: int, bottom: int) -> Pixels:
        window = Window(0, top, self._grid.width, bottom - top)
        parts = [
            (p, part) for p in self._placed if p.extent and (part := overlap(p.extent, window))
        ]
        if [part for _, part in parts] == [window]:
            return self._files.read(*parts[0])
        shape = (len(self._placed[0].raster.bands), window.height, window.width)
        whole = Pixels(np.zeros(shape, self._dtype), np.zeros(shape[1:], bool))
        for placement, part in reversed(parts):
            values, valid = self._files.read(placement, part)
            place = relative(part, window).toslices()
            np.copyto(whole.values[(..., *place)], values, where=valid)
            whole.valid[place] |= valid
        return whole

    def numbered(self, numbers: Mapping[int, int]) -> Rows:
        """Return the map with a number in place of each code, all of which must have one."""
        codes = np.array(sorted(numbers))
        in_order = np.array([numbers[code] for code in codes.tolist()], np.uint16)
        direct, small = np.zeros(1 << 16, np.uint16), (codes >= 0) & (codes < 1 << 16)
        direct[codes[small]] = in_order[small]

        def rows(top: int, bottom: int) -> Numbers:
            (values,), valid = self.read(top, bottom)
            if values.dtype in (np.uint8, np.uint16):
                return translated(values, direct) * valid
            return in_order.take(np.searchsorted(codes, values), mode="clip") * valid

        return rows


@kernel
def _translate(keys: Any, table: Any, found: Any) -> None:
    for i in range(len(keys)):
        found[i] = table[np.uint32(keys[i])]


def translated(keys: NDArray[Any], table: NDArray[Any]) -> NDArray[Any]:
    """Return `table[keys]`, without NumPy's copy of the keys in eight bytes each."""
    found = np.empty(keys.shape, table.dtype)
    _translate(keys.ravel(), table, found.ravel())
    return found


@kernel
def _tally(keys: Any, units: Any, run: int, pixels: Any, areas: Any) -> None:
    width = keys.shape[1]
    for y in range(len(keys)):
        for part in range(units.shape[1]):
            row, start = keys[y, part * run : min(width, (part + 1) * run)], 0
            for x in range(1, len(row) + 1):
                if x == len(row) or row[x] != row[start]:
                    pixels[row[start]] += x - start
                    areas[row[start]] += (x - start) * units[y, part]
                    start = x


class Strips:
    """A grid cut into strips that fit in memory.

    Attributes:
        spans: The rows of each.
        unit: The hectares in which areas are counted. Whole numbers add up alike in any order.
    """

    def __init__(self, grid: Grid, execution: Execution, pixel_bytes: int = 32) -> None:
        self.grid, self._execution = grid, execution
        affordable = execution.memory_mb * 2**20 / (pixel_bytes * grid.width)
        # Thin strips decode each block of the file many times, which more workers do not repay.
        workers = min(execution.workers, max(2, int(affordable / _FEWEST_ROWS)))
        rows = min(TILE, 1 << int(math.log2(max(affordable / workers, 2))))
        self._plan = plan_rows(grid.height, rows, replace(execution, workers=workers))
        self.spans: Sequence[slice] = self._plan.windows
        self._areas = PixelAreas(grid)
        middle = Window(grid.width // 2, grid.height // 2, 1, 1)
        self.unit = float(self._areas.within(middle)[0, 0]) / _UNITS_A_PIXEL

    def each(
        self, work: Callable[[slice], T], stage: str
    ) -> AbstractContextManager[Iterator[tuple[slice, T]]]:
        """Do `map_windows` over the strips."""
        return map_windows(work, self._plan, self._execution, stage=stage)

    def window(self, span: slice) -> Window:
        return Window(0, span.start, self.grid.width, span.stop - span.start)

    def tally(self, keys: NDArray[Any], span: slice, bound: int) -> NDArray[np.int64]:
        """Return the pixels, and the units of area, that each key has in a strip."""
        units = np.rint(self._areas.within(self.window(span)) / self.unit).astype(np.int64)
        sums = np.zeros((2, bound), np.int64)
        _tally(keys[: len(units)], units, self._areas.run, sums[0], sums[1])
        return sums


class Draft:
    """A map kept on disk between passes, as bare bytes."""

    def __init__(self, path: Path, width: int, classes: int) -> None:
        self._path, self._width, self._dtype = path, width, np.min_scalar_type(classes)

    def fill(self, strips: Strips, work: Callable[[slice], Numbers], stage: str) -> Rows:
        with self._path.open("wb") as file, strips.each(work, stage) as results:
            for _, numbers in results:
                file.write(numbers.astype(self._dtype).data)
        return self._read

    def _read(self, top: int, bottom: int) -> Numbers:
        count, start = (bottom - top) * self._width, top * self._width * self._dtype.itemsize
        stored = np.fromfile(self._path, self._dtype, count, offset=start)
        return stored.reshape(-1, self._width).astype(np.uint16, copy=False)
