"""Making one image of many files: one footprint stacks, adjacent ones mosaic."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import union

from landloom.errors import ImageryError, OptionError, listing
from landloom.geodata.grid import Grid
from landloom.geodata.rasters import Raster, StrPath, open_raster, with_nodata
from landloom.imagery.folders import imagery_in
from landloom.imagery.image import Image
from landloom.imagery.layers import Layer
from landloom.imagery.names import band_key, capture_dates, name_bands, parse_dates

ImageSource = Image | StrPath | Iterable[StrPath]
Boxes = NDArray[np.float64]

MAX_FILES = 10_000
MAX_BANDS = 4_096
_SAME_PLACE = 0.8  # of the two footprints' union
_ADJACENT = 0.4  # of the smaller footprint; neighbouring Sentinel-2 tiles share about a tenth
_LEAST_FILL = 0.02  # of the mosaic's extent


def open_image(
    source: ImageSource,
    *,
    bands: Sequence[str] | None = None,
    nodata: float | Literal["none"] | None = None,
    date: str | None = None,
    mosaic: bool = False,
    exclude: Collection[StrPath] = (),
) -> Image:
    """Assemble an image on the finest grid among its files. Almost no pixels are read.

    Args:
        source: A raster, a folder of them, or several of either.
        bands: Keep only these, in this order.
        nodata: The value of empty pixels in files that declare none. By default, a pixel of such
            files is empty when it is zero in all of three or more bands; 'none' turns that off.
        date: When it was captured, such as '2021-07-08', if the files do not say.
        mosaic: Join files with the same bands however much they overlap; earlier ones lie on top.
        exclude: Files in a folder that are not part of the image.
    """
    if isinstance(source, Image):
        return source.select(bands) if bands else source
    paths, notes = _list_files(source, {Path(path).resolve() for path in exclude})
    described = [pair for path in paths for pair in _describe(path)]
    rasters = [with_nodata(raster, nodata) for raster, _ in described]
    image = _arrange(rasters, mosaic)
    image = image.select(bands) if bands else image
    used = set(image.paths)
    found = {day for raster, days in described if raster.path in used for day in days}
    undeclared = nodata is None and not any(raster.marks_nodata for raster in image.rasters)
    return replace(
        image,
        dates=tuple(parse_dates(date) if date else sorted(found)),
        zeros_empty=undeclared and len(image.bands) >= 3,
        notes=tuple(notes),
    )


def _list_files(
    source: StrPath | Iterable[StrPath], exclude: Collection[Path]
) -> tuple[list[str], list[str]]:
    paths: list[StrPath] = []
    notes: list[str] = []
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        if Path(item).is_dir():
            inside, remarks = imagery_in(Path(item), exclude)
            paths += inside
            notes += remarks
        else:
            paths.append(item)
    if not 0 < len(paths) <= MAX_FILES:
        raise OptionError(f"An image is made of 1 to {MAX_FILES:,} files, not {len(paths):,}.")
    # Absolute, so that the image still reads after a change of directory.
    names = (str(Path(p).absolute()) if Path(p).exists() else os.fspath(p) for p in paths)
    return list(dict.fromkeys(names)), notes


def _describe(path: str) -> list[tuple[Raster, list[str]]]:
    with open_raster(path) as dataset:
        if dataset.count:
            raster = Raster.of(dataset)
            return [(raster, capture_dates(raster, dataset.tags() | dataset.tags(ns="IMAGERY")))]
        if not (variables := dataset.subdatasets):
            raise ImageryError(f"{path} holds no raster bands.")
    return [pair for variable in variables for pair in _describe(variable)]


def _areas(boxes: Boxes) -> Boxes:
    return np.prod((boxes[..., 2:] - boxes[..., :2]).clip(0), axis=-1)


def _shared(box: Boxes, others: Boxes) -> Boxes:
    return _areas(
        np.hstack([np.maximum(box[:2], others[:, :2]), np.minimum(box[2:], others[:, 2:])])
    )


def _sites(boxes: Boxes) -> list[list[int]]:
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


def _arrange(rasters: Sequence[Raster], mosaic: bool) -> Image:
    boxes = np.array([raster.grid.bounds(rasters[0].grid.crs) for raster in rasters])
    sites = [[index] for index in range(len(rasters))] if mosaic else _sites(boxes)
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
        raise ImageryError(
            f"These files do not form one image, since they hold different sets of the same bands: "
            f"{listing(f'{layer.rasters[0].name} ({listing(layer.names, 4)})' for layer in layers)}."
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
    windows = [base.grid.window_around(tile.grid.bounds(base.grid.crs)) for tile in layer.rasters]
    extent = base.grid.window if len(windows) == 1 else union(*windows)
    if sum(w.width * w.height for w in windows) < _LEAST_FILL * extent.width * extent.height:
        raise ImageryError(
            f"{listing(tile.name for tile in layer.rasters)} lie too far apart to be tiles of one "
            "image. Map them one at a time."
        )
    return base.grid.part(extent)
