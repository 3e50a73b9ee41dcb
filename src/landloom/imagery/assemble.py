"""Making one image of many files: one footprint stacks, adjacent ones mosaic."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import union

from landloom.errors import ImageryError, OptionError, listing
from landloom.geodata.grid import Grid
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import Raster, inspect
from landloom.imagery.embeddings import ALPHAEARTH, embedding_of, unpacked
from landloom.imagery.image import Image
from landloom.imagery.layers import Layer
from landloom.imagery.names import band_key, capture_dates, name_bands

Boxes = NDArray[np.float64]

MAX_FILES = 10_000
MAX_BANDS = 4_096
_SAME_PLACE = 0.8  # of the two footprints' union
_ADJACENT = 0.4  # of the smaller footprint; neighbouring Sentinel-2 tiles share about a tenth
_LEAST_FILL = 0.02  # of the mosaic's extent


class Described(NamedTuple):
    """A file, the days that it names, the embedding that it holds, and Landloom's own records."""

    raster: Raster
    days: list[str]
    embedding: str | None
    records: dict[str, Any]


def describe(paths: Sequence[str]) -> list[Described]:
    """Open each file, and each variable of one that has several."""
    if len(paths) > MAX_FILES:
        raise OptionError(f"An image is made of 1 to {MAX_FILES:,} files, not {len(paths):,}.")
    return [found for path in paths for found in inspect(path, partial(_describe, path))]


def _describe(path: str, dataset: Any) -> list[Described]:
    if not dataset.count:
        if not dataset.subdatasets:
            raise ImageryError(f"{path} holds no raster bands.")
        return describe(dataset.subdatasets)
    raster, tags = (
        replace(Raster.of(dataset), path=path),
        dataset.tags() | dataset.tags(ns="IMAGERY"),
    )
    embedding, records = embedding_of(raster, tags), read_records(dataset)
    raster = unpacked(raster) if embedding == ALPHAEARTH else raster
    return [
        Described(raster, records.get("dates") or capture_dates(raster, tags), embedding, records)
    ]


def _areas(boxes: Boxes) -> Boxes:
    return np.prod((boxes[..., 2:] - boxes[..., :2]).clip(0), axis=-1)


def _shared(box: Boxes, others: Boxes) -> Boxes:
    return _areas(
        np.hstack([np.maximum(box[:2], others[:, :2]), np.minimum(box[2:], others[:, 2:])])
    )


def sites_of(boxes: Boxes) -> list[list[int]]:
    """Group files by footprint."""
    sites: list[list[int]] = []
    for index, box in enumerate(boxes):
        firsts = boxes[[site[0] for site in sites]]
        shared = _shared(box, firsts)
        alike = np.flatnonzero(shared >= _SAME_PLACE * (_areas(box) + _areas(firsts) - shared))
        if len(alike):
            sites[alike[0]].append(index)
        else:
            sites.append([index])
    return sites


def arrange(rasters: Sequence[Raster], mosaic: bool) -> Image:
    """Return the image that some files form, on the finest grid among them."""
    boxes = np.array([raster.grid.bounds(rasters[0].grid.crs) for raster in rasters])
    sites = [[index] for index in range(len(rasters))] if mosaic else sites_of(boxes)
    named = {
        index: names
        for site in sites
        for index, names in zip(site, name_bands([rasters[i] for i in site]), strict=True)
    }
    groups: dict[frozenset[str] | int, list[int]] = {}
    for index, raster in enumerate(rasters):
        names = named[index]
        groups.setdefault(
            frozenset(map(band_key, names)) if names else len(raster.bands), []
        ).append(index)
    members = list(groups.values())
    main = _check_cover(rasters, boxes, members, mosaic)
    layers = [_layer([rasters[i] for i in group], [named[i] for i in group]) for group in members]
    bands = tuple(name for layer in layers for name in layer.names)
    if len(bands) > MAX_BANDS:
        raise ImageryError(f"These files hold {len(bands):,} bands; the limit is {MAX_BANDS:,}.")
    if len(set(map(band_key, bands))) < len(bands):
        sets = (f"{layer.rasters[0].name} ({listing(layer.names, 4)})" for layer in layers)
        raise ImageryError(
            "These files do not form one image, since they hold different sets of the same bands: "
            f"{listing(sets)}."
        )
    lone = (layer for layer, group in zip(layers, members, strict=True) if not named[group[0]])
    unnamed = frozenset(name for layer in lone for name in layer.names)
    return Image(_common_grid([layers[i] for i in main]), tuple(layers), bands, unnamed)


def _layer(tiles: Sequence[Raster], names: Sequence[list[str] | None]) -> Layer:
    if not names[0]:
        return Layer(tuple(f"band_{band.index}" for band in tiles[0].bands), tuple(tiles))
    aligned = []
    for tile, own in zip(tiles, names, strict=True):
        by_key = dict(zip(map(band_key, own or ()), tile.bands, strict=True))
        aligned.append(replace(tile, bands=tuple(by_key[band_key(name)] for name in names[0])))
    return Layer(tuple(names[0]), tuple(aligned))


def _check_cover(
    rasters: Sequence[Raster], boxes: Boxes, layers: Sequence[list[int]], mosaic: bool
) -> list[int]:
    """Refuse a set that is neither a stack nor a mosaic; return the layers that set the extent."""
    for group in [] if mosaic else layers:
        for position, index in enumerate(group):
            earlier = boxes[group[:position]]
            shares = _shared(boxes[index], earlier) / np.minimum(
                _areas(boxes[index]), _areas(earlier)
            )
            if (shares > _ADJACENT).any():
                raise ImageryError(
                    f"{rasters[group[shares.argmax()]].name} and {rasters[index].name} overlap by "
                    f"{shares.max():.0%}: too much for adjacent tiles, too little for bands of one "
                    "scene. Crop them to one extent to stack them, or add --mosaic to join them."
                )

    def cover(group: list[int], other: list[int]) -> Boxes:
        return np.array([_shared(boxes[i], boxes[other]).sum() for i in group]) / _areas(
            boxes[group]
        )

    # The footprint that most bands have, and not that of a wider elevation model, is the image's.
    sizes = np.array([_areas(boxes[group]).sum() for group in layers])
    counts = np.array([len(rasters[group[0]].bands) for group in layers])
    alike = np.minimum.outer(sizes, sizes) >= _SAME_PLACE * np.maximum.outer(sizes, sizes)
    chosen = max(
        range(len(layers)), key=lambda i: (counts[alike[i]].sum(), len(layers[i]), -sizes[i])
    )
    wanted = layers[chosen]
    for group in layers:
        if (shares := cover(wanted, group)).min() < _SAME_PLACE:
            raise ImageryError(
                f"{rasters[wanted[shares.argmin()]].name} and {rasters[group[0]].name} do not form "
                "one image: they hold different bands, and do not cover the same ground. "
                "Bands of one scene need one footprint, and tiles need the same bands."
            )
    return np.flatnonzero(alike[chosen]).tolist()


def _common_grid(layers: Sequence[Layer]) -> Grid:
    """Return the grid of the finest tile, extended over the other tiles of its layer."""
    tiles = [(layer, tile) for layer in layers for tile in layer.rasters]
    if len(tiles) == 1:
        return tiles[0][1].grid
    metres = {grid: grid.pixel_metres() for grid in {tile.grid for _, tile in tiles}}
    finest = min(metres.values())
    layer, base = next(pair for pair in tiles if metres[pair[1].grid] < 1.1 * finest)
    return grid_over(base.grid, [(tile.name, tile.grid) for tile in layer.rasters])


def grid_over(base: Grid, others: Sequence[tuple[str, Grid]]) -> Grid:
    """Extend a grid over some named ones, which include it."""
    windows = [base.window_around(grid.bounds(base.crs)) for _, grid in others]
    extent = base.window if len(windows) == 1 else union(*windows)
    if sum(w.width * w.height for w in windows) < _LEAST_FILL * extent.width * extent.height:
        raise ImageryError(
            f"{listing(dict(others))} lie too far apart to be tiles of one image. "
            "Use them one at a time."
        )
    return base.part(extent)
