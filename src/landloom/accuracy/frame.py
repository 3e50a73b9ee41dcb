"""The sampling frame: every mapped pixel once, with its true area, read window by window."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rasterio.warp import transform as transform_points
from rasterio.windows import Window

from landloom.accuracy.cells import sweep
from landloom.accuracy.tiles import Facts, Tile
from landloom.errors import ImageryError
from landloom.geodata.class_maps import ClassMap
from landloom.geodata.grid import LON_LAT
from landloom.geodata.rasters import Raster, StrPath, open_raster
from landloom.geodata.regrid import OpenFiles, Placement
from landloom.geodata.windows import Execution, Plan, map_windows, plan_windows
from landloom.legend import MAX_CLASSES

_FACTS = ("code", "zone", "other", "near", "rival", "sure", "block")
# A seed must give the same points on every machine, so windows never follow the cores.
_FIXED = Execution(workers=2)


@dataclass(frozen=True)
class Census:
    """The frame in cells: pixels of one window that share all their facts.

    Attributes:
        piece: Each cell's window, by its position in the frame.
        key: Its key there.
        facts: What its pixels share.
        pixels: How many they are.
        hectares: Their ground area.
    """

    piece: NDArray[np.intp]
    key: NDArray[np.intp]
    facts: Facts
    pixels: NDArray[np.int64]
    hectares: NDArray[np.float64]

    def totals(self, *names: str) -> dict[tuple[int, ...], tuple[int, float]]:
        """Return the pixels and hectares of each combination of some facts, in their order."""
        kinds, index = np.unique([self.facts[name] for name in names], axis=1, return_inverse=True)
        sums = (np.bincount(index.ravel(), amounts) for amounts in (self.pixels, self.hectares))
        rows = zip(kinds.T.tolist(), *sums, strict=True)
        return {tuple(kind): (round(pixels), float(area)) for kind, pixels, area in rows}

    def fingerprint(self) -> str:
        """Return a short digest that changes with almost any change to the frame."""
        parts = np.array([self.piece, self.pixels, *self.facts.values()], "<i8")
        return hashlib.sha256(parts.tobytes()).hexdigest()[:12]


class Places(NamedTuple):
    """Pixels of the frame: (tile, column, row), their centres in degrees, and their hectares."""

    pixels: NDArray[np.int64]
    lon_lat: NDArray[np.float64]
    hectares: NDArray[np.float64]


def _describe(path: StrPath) -> Raster:
    with open_raster(path) as dataset:
        return Raster.of(dataset)


def _regions(source: Any, **options: Any) -> Any:
    if source is None:
        return None
    from landloom.geodata.boundary import Regions  # the vector libraries take a while to load

    return Regions.read(source, **options)


class Frame:
    """The pixels of a map that have data and lie inside the area. Use it in a `with` block.

    Args:
        chart: The map.
        execution: How the work runs.
        area: A boundary.
        zones: Polygons, such as provinces, for the fact 'zone'.
        zone_column: Their names.
        strata: A raster of codes, for the fact 'other'.
        buffer: A code and a distance in pixels, for the fact 'near'.
        beliefs: For each tile, its probabilities or confidence, for 'rival', 'sure' and 'block'.

    Attributes:
        zone_names: By the value of 'zone'; empty without zones.
    """

    def __init__(
        self,
        chart: ClassMap,
        execution: Execution,
        *,
        area: Any = None,
        zones: Any = None,
        zone_column: str | None = None,
        strata: StrPath | None = None,
        buffer: tuple[int, float] | None = None,
        beliefs: Sequence[StrPath] = (),
    ) -> None:
        self.chart, self._execution, self._files = chart, execution, OpenFiles()
        grids = [raster.grid for raster in chart.tiles]
        area, zones = _regions(area), _regions(zones, named=True, column=zone_column)
        areas, zonings = (r.on_each(grids) if r else [None] * len(grids) for r in (area, zones))
        self.zone_names: list[str] = zones.names if zones else []
        other = _describe(strata) if strata else None
        self._tiles: list[Tile] = []
        for number, (raster, grid) in enumerate(zip(chart.tiles, grids, strict=True)):
            earlier = (Placement(cover, grid) for cover in chart.tiles[:number])
            tile = Tile(
                raster,
                self._files,
                [cover for cover in earlier if cover.extent],
                area=areas[number],
                zones=zonings[number],
                strata=Placement(other, grid) if other else None,
                buffer=buffer,
                beliefs=Placement(_describe(beliefs[number]), grid) if beliefs else None,
                number=number,
            )
            self._tiles.append(tile)
        used = [tile for tile in self._tiles if tile.area or not area]
        self._pieces = [(tile, window) for tile in used for window in self._plan(tile).windows]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def _plan(self, tile: Tile) -> Plan:
        extent = tile.area.extent if tile.area else tile.grid.window
        cost, pixels = (6, 1 << 22) if tile.is_plain else (self._pixel_bytes(tile), 1 << 20)
        plan = plan_windows(extent, tile.raster.block, cost, _FIXED, pixels)
        return plan.only(tile.area.touches) if tile.area else plan

    @staticmethod
    def _pixel_bytes(tile: Tile) -> int:
        return 64 + (4 * len(tile.beliefs.raster.bands) if tile.beliefs else 0)

    def _each(self, work: Any, pieces: Sequence[int], stage: str) -> list[Any]:
        workers = min(self._execution.workers, max(1, int(self._execution.memory_mb) // 64))
        with map_windows(work, Plan(pieces, workers), self._execution, stage=stage) as results:
            return [result for _, result in results]

    def census(self) -> Census:
        """Read the whole frame once."""

        def count(piece: int) -> list[NDArray[Any]]:
            tile, window = self._pieces[piece]
            keys, bound, facts, ignored = tile.keys(window)
            found = sweep(keys, bound, tile.areas.within(window), tile.areas.run)[0]
            key, pixels, hectares, examples = (column[found.keys != ignored] for column in found)
            place, none = np.divmod(examples, window.width), np.zeros(len(key), np.int64)
            shared = [facts[name][place] + none if name in facts else none for name in _FACTS]
            return [none + piece, key, pixels, hectares, *shared]

        parts = self._each(count, range(len(self._pieces)), "Measuring the map")
        piece, key, pixels, hectares, *shared = map(np.concatenate, zip(*parts, strict=True))
        if not len(key):
            raise ImageryError(f"{self.chart.name} has no mapped pixel here: all is nodata.")
        if len(np.unique(shared[0])) > MAX_CLASSES:
            raise ImageryError(
                f"{self.chart.name} has over {MAX_CLASSES:,} different values, "
                "so it holds measurements and not class codes."
            )
        return Census(piece, key, dict(zip(_FACTS, shared, strict=True)), pixels, hectares)

    def locate(self, census: Census, cells: NDArray[np.intp], shares: NDArray[Any]) -> Places:
        """Return the pixel that lies a share of the way through the area of each of some cells."""
        offsets, pieces = shares * census.hectares[cells] * (1 - 1e-9), census.piece[cells]
        places = Places(
            np.zeros((len(cells), 3), np.int64), np.zeros((len(cells), 2)), np.zeros(len(cells))
        )

        def find(piece: int) -> None:
            (tile, window), here = self._pieces[piece], pieces == piece
            (keys, bound, *_) = tile.keys(window)
            areas = tile.areas.within(window)
            run = tile.areas.run
            found = sweep(keys, bound, areas, run, census.key[cells[here]], offsets[here])[1]
            rows, columns = np.divmod(found, window.width)
            places.hectares[here] = areas[rows, columns // run]
            places.pixels[here] = np.column_stack([0 * rows, columns, rows])
            places.pixels[here] += (tile.number, window.col_off, window.row_off)

        self._each(find, np.unique(pieces).tolist(), "Placing the points")
        for number in np.unique(places.pixels[:, 0]).tolist():
            here, grid = places.pixels[:, 0] == number, self._tiles[number].grid
            xs, ys = grid.transform @ tuple(places.pixels[here, 1:].T + 0.5)
            places.lon_lat[here] = np.transpose(transform_points(grid.crs, LON_LAT, xs, ys))
        return places

    def at(self, lon_lat: NDArray[np.float64]) -> tuple[Facts, NDArray[np.bool_]]:
        """Return the facts at places in degrees, and which of the places are in the frame."""
        from pyproj import Transformer

        cells = {}
        for tile in self._tiles:
            xs, ys = Transformer.from_crs(LON_LAT, tile.grid.crs, always_xy=True).transform(
                *lon_lat.T
            )
            with np.errstate(invalid="ignore"):
                cells[tile.number] = np.floor(~tile.grid.transform @ (np.array(xs), np.array(ys)))

        def look(piece: int) -> tuple[Any, Facts]:
            tile, window = self._pieces[piece]
            (top, bottom), (left, right) = window.toranges()
            x, y = cells[tile.number]
            here = np.flatnonzero((x >= left) & (x < right) & (y >= top) & (y < bottom))
            if not len(here):
                return here, {}
            x, y = x[here].astype(int), y[here].astype(int)
            left, top = int(x.min()), int(y.min())
            facts, valid = tile.facts(Window(left, top, int(np.ptp(x)) + 1, int(np.ptp(y)) + 1))
            kept = valid[y - top, x - left]
            return here[kept], {name: fact[y - top, x - left][kept] for name, fact in facts.items()}

        facts = {name: np.zeros(len(lon_lat), np.int64) for name in _FACTS}
        inside = np.zeros(len(lon_lat), bool)
        for here, found in self._each(look, range(len(self._pieces)), "Reading the map")[::-1]:
            inside[here] = True
            for name, values in found.items():
                facts[name][here] = values
        return facts, inside
