"""Thumbnails and map tiles.

A scene is drawn from an 8-bit copy with overviews, kept in the project. That is instant whatever
format the scene has, and still works when the project has moved without it.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

import numpy as np
import rasterio
from affine import Affine
from numpy.typing import NDArray
from PIL import Image
from rasterio.enums import Resampling
from rasterio.warp import reproject
from rasterio.windows import Window

from landloom.errors import ProjectError
from landloom.geodata.grid import EQUATOR_RADIUS, Grid, overlap, with_halo
from landloom.geodata.rasters import GDAL_ERRORS, reading, root_cause
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.display import Stretch
from landloom.manifold.patches import Chip, Patches, PicturePatches, ScenePatches
from landloom.manifold.patches.base import Corners
from landloom.manifold.patches.scenes import origins_of
from landloom.manifold.space import Rows
from landloom.manifold.vectors import Vectors
from landloom.project.sources import COPY, Source

Bytes = NDArray[np.uint8]
"""(3, rows, columns); 0 in every band is empty."""

TILE, _MOST_BANDS, _MOST_CHIPS = 256, 16, 100
_MERCATOR, _HALF_WORLD = "EPSG:3857", math.pi * EQUATOR_RADIUS


def shown_bands(count: int, rgb: Sequence[int]) -> list[int]:
    """Return the bands that can be shown: all, or of very many an even choice."""
    return sorted(
        {*rgb, *np.linspace(0, count - 1, min(count, _MOST_BANDS)).round().astype(int).tolist()}
    )


def to_mercator(places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn (…, 2) longitudes and latitudes into the metres of web maps."""
    lons, lats = np.radians(places[..., 0]), np.radians(places[..., 1].clip(-89, 89))
    return EQUATOR_RADIUS * np.stack([lons, np.arcsinh(np.tan(lats))], axis=-1)


def _some_values(chip: Chip) -> NDArray[Any]:
    values = chip.values.reshape(len(chip.values), -1)
    values = values if chip.valid is None else values[:, chip.valid.ravel()]
    return values[:, :: 1 + values.shape[1] // 251].astype(np.float32)


def fit_stretch(patches: Patches, execution: Execution) -> Stretch:
    """Return how to show a source. Colour pictures of bytes are shown as they are."""
    if patches.dtype == np.uint8 and (
        len(patches.bands) == 3 or isinstance(patches, PicturePatches)
    ):
        return Stretch([0] * len(patches.bands), [255] * len(patches.bands), 1)
    return Stretch.of(np.hstack(patches.sample(1_000, _some_values, execution)))


def _stretched(values: NDArray[Any], valid: Any, stretch: Stretch, bands: Sequence[int]) -> Bytes:
    shown = np.stack([stretch.apply(values[band], band) for band in bands]).clip(1)
    return shown if valid is None else shown * valid


def tints_of(source: Source, vectors: Vectors) -> NDArray[np.uint8]:
    """Return the colour of each patch, (patches, 3); grey without imagery."""
    if vectors.tints is None or not source.recipe.stretch:
        return np.full((len(vectors), 3), 128, np.uint8)
    stretch = Stretch(*source.recipe.stretch)
    return np.column_stack([*map(stretch.apply, vectors.tints.T, source.recipe.rgb)])


def write_copy(scene: ScenePatches, stretch: Stretch, folder: Path, execution: Execution) -> None:
    """Write the copy of a scene that is shown."""
    grid, bands = scene.image.grid, shown_bands(len(scene.bands), scene.colours.rgb)
    profile = {
        "crs": grid.crs,
        "transform": grid.transform,
        "width": grid.width,
        "height": grid.height,
    }
    profile |= {"count": len(bands), "dtype": "uint8", "nodata": 0, "photometric": "MINISBLACK"}
    profile |= {
        "tiled": True,
        "interleave": "band",
        "compress": "ZSTD",
        "zstd_level": 1,
        "bigtiff": "IF_SAFER",
    }
    try:
        with scene.image.open() as reader, rasterio.open(folder / COPY, "w", **profile) as copy:
            block = (max(TILE, reader.block[0] // TILE * TILE), -(-reader.block[1] // TILE) * TILE)
            plan = plan_windows(grid.window, block, reader.pixel_bytes + 3 * len(bands), execution)

            def work(window: Window) -> Bytes:
                return _stretched(*reader.read(window), stretch, bands)

            with map_windows(work, plan, execution, stage="Preparing the view") as results:
                for window, shown in results:
                    copy.write(shown, window=window)
            levels = math.ceil(math.log2(max(grid.width, grid.height, TILE) / TILE))
            with rasterio.Env(ZSTD_LEVEL_OVERVIEW=1):
                copy.build_overviews([2 << level for level in range(levels)], Resampling.average)
    except GDAL_ERRORS as error:
        raise ProjectError(
            f"Cannot write in {folder}; the disk may be full ({root_cause(error)})."
        ) from error


def to_picture(shown: Bytes) -> Image.Image:
    """Return a picture that is transparent where empty."""
    return Image.fromarray(np.dstack([*shown, shown.any(axis=0) * np.uint8(255)]))


def tile_grid(zoom: int, x: int, y: int) -> Grid:
    """Return the grid of a web map's tile."""
    step = 2 * _HALF_WORLD / 2**zoom / TILE
    left, top = x * TILE * step - _HALF_WORLD, _HALF_WORLD - y * TILE * step
    return Grid(_MERCATOR, Affine(step, 0, left, 0, -step, top), TILE, TILE)


def _paint(shown: Bytes, place: Grid, tile: Grid, canvas: Bytes) -> None:
    where = {
        "src_transform": place.transform,
        "src_crs": place.crs,
        "dst_transform": tile.transform,
        "dst_crs": tile.crs,
    }
    reproject(
        shown, canvas, src_nodata=0, init_dest_nodata=False, resampling=Resampling.bilinear, **where
    )


class SourceView:
    """Draws one source, from any number of threads. Bands are positions among the source's."""

    def __init__(self, source: Source, ids: list[str], corners: Corners | None) -> None:
        self._source, self._recipe, self._ids, self._corners = source, source.recipe, ids, corners
        self._idle: LifoQueue[Any] = LifoQueue()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    @contextmanager
    def _copy(self) -> Iterator[Any]:
        """Lend an open copy, whose decoded blocks GDAL keeps for the next caller."""
        with reading(path := self._source.folder / COPY):
            try:
                dataset = self._idle.get_nowait()
            except Empty:
                dataset = rasterio.open(path)
            try:
                yield dataset
            finally:
                self._idle.put(dataset)

    @cached_property
    def _pictures(self) -> Any:
        return self._source.open(self._ids)

    def _bands(self, bands: Sequence[int]) -> list[int]:
        known = shown_bands(len(self._recipe.bands), self._recipe.rgb)
        return list(bands if bands and set(bands) <= set(known) else self._recipe.rgb)

    def _read_copy(self, copy: Any, bands: Sequence[int], window: Window, **options: Any) -> Bytes:
        known = shown_bands(len(self._recipe.bands), self._recipe.rgb)
        return copy.read(
            [known.index(band) + 1 for band in self._bands(bands)], window=window, **options
        )

    def _read_picture(self, row: int, bands: Sequence[int]) -> tuple[Bytes, Grid | None]:
        chip = self._pictures.chip(self._ids[row])
        if not isinstance(chip, Chip) or not self._recipe.stretch:
            return np.zeros((3, 1, 1), np.uint8), None
        return _stretched(
            chip.values, chip.valid, Stretch(*self._recipe.stretch), self._bands(bands)
        ), chip.grid

    def thumbnails(self, rows: Rows, bands: Sequence[int], side: int) -> Iterator[Image.Image]:
        """Yield a square picture of each row."""
        if self._recipe.kind != "scene":
            for row in rows:
                yield to_picture(self._read_picture(row, bands)[0]).resize((side, side))
            return
        size = self._recipe.side
        with self._copy() as copy:
            for top, left in origins_of([self._ids[row] for row in rows]).tolist():
                shown = self._read_copy(
                    copy,
                    bands,
                    overlap(Window(left, top, size, size), Window(0, 0, copy.width, copy.height)),
                )
                yield to_picture(shown).crop((0, 0, size, size)).resize((side, side))

    @cached_property
    def _boxes(self) -> NDArray[np.float64]:
        places = to_mercator(self._corners) if self._corners is not None else np.empty((0, 4, 2))
        return np.hstack([places.min(axis=1), places.max(axis=1)])

    def paint(self, zoom: int, x: int, y: int, bands: Sequence[int], canvas: Bytes) -> None:
        """Draw what the source has of a web map's tile."""
        tile = tile_grid(zoom, x, y)
        left, bottom, right, top = tile.bounds()
        lefts, bottoms, rights, tops = self._boxes.T
        away = 2 * _HALF_WORLD * np.round((lefts - left) / (2 * _HALF_WORLD)) * (zoom > 1)
        near = np.flatnonzero(
            (lefts - away < right) & (rights - away > left) & (bottoms < top) & (tops > bottom)
        )
        if self._recipe.kind == "scene" and len(near):
            self._paint_scene(near, tile, bands, canvas)
        elif self._recipe.kind == "pictures":
            for row in near[(rights - lefts)[near] > 6 * tile.transform.a][:_MOST_CHIPS]:
                shown, place = self._read_picture(row, bands)
                if place:
                    _paint(shown, place, tile, canvas)

    @cached_property
    def _origins(self) -> NDArray[np.int64]:
        return origins_of(self._ids)

    def _paint_scene(self, near: Rows, tile: Grid, bands: Sequence[int], canvas: Bytes) -> None:
        origins, size = self._origins[near], self._recipe.side
        (top, left), (height, width) = (
            origins.min(axis=0).tolist(),
            (np.ptp(origins, axis=0) + size).tolist(),
        )
        patch_metres = self._boxes[near, 3].max() - self._boxes[near, 1].min()
        coarser = max(1, int(tile.transform.a * height / patch_metres))
        with self._copy() as copy:
            grid = Grid.of(copy)
            window: Window = overlap(
                with_halo(Window(left, top, width, height), 2 * coarser), grid.window
            )
            shape = (3, -(-window.height // coarser), -(-window.width // coarser))
            shown = self._read_copy(copy, bands, window, out_shape=shape)
        scale = Affine.scale(window.width / shape[2], window.height / shape[1])
        _paint(
            shown,
            Grid(grid.crs, grid.part(window).transform @ scale, shape[2], shape[1]),
            tile,
            canvas,
        )
