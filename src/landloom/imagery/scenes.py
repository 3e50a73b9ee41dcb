"""One scene as an image: a product, or loose files with whatever can be told of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from landloom.errors import ImageryError, OptionError, listing
from landloom.geodata.grid import Grid
from landloom.geodata.rasters import Raster, inspect, probe, with_nodata
from landloom.imagery.assemble import Described, arrange, grid_over, sites_of
from landloom.imagery.clouds import Clouds, Masking, kind_by_name
from landloom.imagery.embeddings import TESSERA
from landloom.imagery.image import Image
from landloom.imagery.layers import Joined, Layer
from landloom.imagery.names import band_key, name_bands, parse_dates, time_in
from landloom.imagery.product import Product
from landloom.imagery.products import ITEM
from landloom.imagery.reading import Reading
from landloom.imagery.sensors import SENSORS, common_name, guess_sensor, sensor_named

_ONE_PASS = timedelta(minutes=20)  # the next orbit is 100 minutes later
_OTHER_UNITS = 100  # times the typical value
_NO_REFLECTANCE = ("thermal", "elevation")


def _overrides(name: str, how: Reading) -> dict[str, Any]:
    given = {"scale": how.scale, "offset": how.offset}
    return (
        {}
        if common_name(name, None) in _NO_REFLECTANCE
        else {k: v for k, v in given.items() if v is not None}
    )


def _clouds_of(product: Product, masking: Masking) -> Clouds | None:
    if not product.mask or not masking.hide:
        return None
    kind, asset = product.mask
    if not asset:
        raise ImageryError(
            f"{product.name} lacks its cloud mask, {kind}. Download it, or go on with --mask none."
        )
    return Clouds(asset.describe(), kind, masking)


def product_image(product: Product, how: Reading) -> Image:
    """Return a product's usual bands, or those asked for, as reflectance with clouds masked."""
    assets = {name: replace(a, **_overrides(name, how)) for name, a in product.assets.items()}
    assets = {name: replace(a, scale=a.scale or 1) if a.offset else a for name, a in assets.items()}
    sensor = SENSORS.get(product.sensor or "")
    usual = sensor.usual if sensor else tuple(assets)
    if Path(product.source).name == ITEM and not set(usual) <= set(assets):
        usual = tuple(assets)  # it was fetched with --bands
    asked = how.bands or usual
    wanted = list(dict.fromkeys(common_name(name, product.sensor) for name in asked))
    if not wanted or not set(wanted) <= set(assets):
        numbers = {n: f"{n} ({band})" for n, (band, _) in sensor.bands.items()} if sensor else {}
        remedy = f"Download it again, or choose with --bands among {listing(assets, 30)}."
        lacking = listing(numbers.get(name, name) for name in wanted if name not in assets)
        raise ImageryError(
            f"{product.name} lacks {lacking or 'bands'}. {remedy if assets else 'It holds none.'}"
        )
    layers = tuple(Layer((name,), (assets[name].describe(),)) for name in wanted)
    grid = min(
        (layer.rasters[0].grid for layer in layers), key=lambda own: abs(own.transform.determinant)
    )
    notes = () if how.offset is not None else product.notes
    return Image(
        grid,
        layers,
        tuple(wanted),
        dates=(f"{product.time:%Y-%m-%d}",) if product.time else (),
        notes=tuple(f"{product.name}: {note}" for note in notes),
        product=replace(product, assets=assets),
        clouds=_clouds_of(product, Masking.of(how.mask, how.widen)),
    )


def _scaling(files: Sequence[Described], how: Reading) -> Reading:
    """Return the options with the scaling to apply: the user's, or a model's to plain values."""
    scaled = [f.raster.name for f in files if f.records.get("scaled") or f.records.get("quantity")]
    if scaled and (how.scale, how.offset) != (None, None):
        raise OptionError(f"{scaled[0]} holds true values already. Leave out --scale and --offset.")
    declared = scaled or any(band.is_scaled for file in files for band in file.raster.bands)
    names = [name for own in name_bands([f.raster for f in files]) for name in own or ()]
    is_alike = guess_sensor(names, [f.raster.name for f in files]) in (None, how.named_as)
    if (
        how.trained_scaling
        and is_alike
        and not declared
        and (how.scale, how.offset) == (None, None)
    ):
        return replace(how, scale=how.trained_scaling[0], offset=how.trained_scaling[1])
    return how


def _relabelled(image: Image, how: Reading) -> Image:
    """Apply the user's names, scale and offset to loose files."""
    names = dict(zip(image.bands, map(str.strip, how.band_names or image.bands), strict=False))
    if len(set(map(band_key, how.band_names or image.bands))) != len(image.bands):
        raise OptionError(
            f"--band-names needs a different name for each of {listing(image.bands, 30)}."
        )

    def rescaled(raster: Raster, own: Sequence[str]) -> Raster:
        bands = (replace(b, **_overrides(n, how)) for b, n in zip(raster.bands, own, strict=True))
        return replace(raster, bands=tuple(bands))

    layers = [
        Layer(tuple(names[n] for n in layer.names), tuple(layer.rasters)) for layer in image.layers
    ]
    return replace(
        image,
        layers=tuple(
            Layer(own.names, tuple(rescaled(r, own.names) for r in own.rasters)) for own in layers
        ),
        bands=tuple(names.values()),
        unnamed=frozenset() if how.band_names else image.unnamed,
    )


def _product_of(image: Image, files: Sequence[Described], how: Reading) -> Product:
    if len(embeddings := {file.embedding for file in files} - {None}) > 1:
        raise ImageryError(
            f"These files mix {listing(sorted(map(str, embeddings)))}, which do not compare."
        )
    records, named = files[0].records, [name for name in image.bands if name not in image.unnamed]
    guessed = records.get("sensor") or guess_sensor(named, [file.raster.name for file in files])
    sensor = sensor_named(how.sensor) if how.sensor else guessed
    return Product(sensor=sensor, quantity=records.get("quantity") or next(iter(embeddings), None))


def mask_among(
    masks: Sequence[Described], grid: Grid, how: Reading, bands: int = 1
) -> Clouds | None:
    """Return the finest of some masks that has so many bands, and lies where a grid does."""
    masking, box = Masking.of(how.mask, how.widen), grid.bounds()
    fitting = [
        own.raster
        for own in masks
        if len(own.raster.bands) == bands
        and len(sites_of(np.array([box, own.raster.grid.bounds(grid.crs)]))) == 1
    ]
    finest = max(fitting, key=lambda raster: raster.grid.width, default=None)
    return (
        Clouds(finest, str(kind_by_name(finest.name)), masking) if finest and masking.hide else None
    )


def _mask_inside(image: Image, how: Reading) -> Image:
    """A band named SCL or QA_PIXEL, as Earth Engine exports one, is the mask and no measurement."""
    masking = Masking.of(how.mask, how.widen)
    name = next((name for name in image.bands if kind_by_name(name) and len(name) < 11), None)
    if not name or not masking.hide or len(image.bands) == 1:
        return image
    clouds = Clouds(image.select([name]).rasters[0], str(kind_by_name(name)), masking)
    return replace(image, bands=tuple(own for own in image.bands if own != name), clouds=clouds)


def _tile(files: Sequence[Described], given: Reading, masks: Sequence[Described]) -> Image:
    how = _scaling(files, given)
    image = _relabelled(
        arrange([with_nodata(f.raster, how.nodata) for f in files], how.mosaic), how
    )
    image = _mask_inside(replace(image, product=_product_of(image, files, how)), how)
    image = image.select(how.bands) if how.bands else image
    used = set(image.paths)
    days = sorted({day for file in files if file.raster.path in used for day in file.days})
    undeclared = how.nodata is None and not any(raster.marks_nodata for raster in image.rasters)
    has_holes = (image.product.quantity or "").startswith(TESSERA)  # stored as zeros
    is_one = len(days) < 2 or "method" in files[0].records
    clouds = image.clouds or (mask_among(masks, image.grid, how) if is_one else None)
    dates = parse_dates(how.date) if how.date else days
    notes = [f"Masked clouds by {clouds.raster.name}."] if clouds else []
    if masks and not clouds and Masking.of(how.mask, how.widen).hide:
        why = "it does not fit" if is_one else "each date is a band here. --features stats uses it"
        notes.append(f"Clouds are not masked by {masks[0].raster.name}: {why}.")
    if how is not given:
        notes.append(
            "Applied the scale and offset that were given in training. --offset overrules."
        )
    return replace(
        image,
        dates=tuple(dates),
        zeros_empty=(undeclared or has_holes) and len(image.bands) >= 3,
        product=replace(
            image.product, time=time_in(dates[len(dates) // 2]) if dates and is_one else None
        ),
        clouds=clouds,
        notes=tuple(notes),
    )


def by_site(files: Sequence[Described]) -> list[list[Described]]:
    """Group files by footprint."""
    boxes = np.array([file.raster.grid.bounds(files[0].raster.grid.crs) for file in files])
    return [[files[index] for index in site] for site in sites_of(boxes)]


def loose_image(files: Sequence[Described], how: Reading, masks: Sequence[Described] = ()) -> Image:
    """Return the image that some plain rasters form. Tiles that have masks each keep their own."""
    image = _tile(files, how, masks)
    if (masks or image.clouds) and all(len(part.rasters) > 1 for part in image.parts):
        return joined(
            [
                _tile(own, how, masks)
                for own in ([[f] for f in files] if how.mosaic else by_site(files))
            ]
        )
    return image


def name_of(scene: Image) -> str:
    """Return what to call a scene in a message."""
    paths = {Path(raster.path) for raster in scene.rasters}
    return scene.product.name or (
        scene.rasters[0].name if len(paths) == 1 else min(paths).parent.name
    )


def passes(scenes: Sequence[Image]) -> list[list[Image]]:
    """Group dated products by the satellite's pass, with the newest processing first in each."""
    groups: list[list[Image]] = []
    for scene in sorted(scenes, key=lambda own: (own.product.platform, own.product.time)):
        last, own = groups[-1][-1].product if groups else Product(), scene.product
        if (
            last.time
            and own.time
            and last.platform == own.platform
            and own.time - last.time < _ONE_PASS
        ):
            groups[-1].append(scene)
        else:
            groups.append([scene])
    by_name = (sorted(group, key=name_of) for group in groups)
    return [sorted(group, key=lambda own: own.product.version, reverse=True) for group in by_name]


def common_grid(scenes: Sequence[Image]) -> Grid:
    """Return the finest grid in the commonest CRS, extended over all the scenes."""
    grids = Counter(scene.grid for scene in scenes)
    metres, crss = (
        {grid: grid.pixel_metres() for grid in grids},
        Counter(s.grid.crs for s in scenes),
    )
    fine = [grid for grid in grids if metres[grid] < 1.1 * min(metres.values())]
    base = max(fine, key=lambda grid: crss[grid.crs])
    return base if len(grids) == 1 else grid_over(base, [(name_of(s), s.grid) for s in scenes])


def joined(scenes: Sequence[Image]) -> Image:
    """Return scenes as one image, in which earlier ones lie on top."""
    first = scenes[0]
    if len(scenes) == 1:
        return first
    check_alike(scenes)
    spare = [name for name in first.available if all(scene.find(name) for scene in scenes)]
    return Image(
        common_grid(scenes),
        (Joined(tuple(dict.fromkeys([*first.bands, *spare])), tuple(scenes)),),
        first.bands,
        first.unnamed,
        dates=tuple(sorted({day for scene in scenes for day in scene.dates})),
        notes=tuple(dict.fromkeys(note for scene in scenes for note in scene.notes)),
        product=replace(first.product, assets={}),
    )


def _typical(scene: Image) -> float:
    raster, band = scene.rasters[0], scene.rasters[0].bands[0]
    values = inspect(raster.path, lambda file: probe(file, band.index), raster.access).astype(float)
    values = np.abs(values[(values != band.nodata) & (values != 0)] * band.scale + band.offset)
    return float(np.median(values[values < 1e30])) if (values < 1e30).any() else np.nan


def check_alike(scenes: Sequence[Image]) -> None:
    """Refuse scenes whose values do not mean the same."""
    kinds: dict[str, Image] = {}
    for scene in scenes:
        is_raw = scene.dtype.kind != "f"
        kinds.setdefault(
            scene.product.quantity or ("stored integers" if is_raw else "floats"), scene
        )
    # Floats with no stated meaning may be any of the others, if they are of like size.
    sizes = [_typical(scene) for scene in kinds.values()] if len(kinds) > 1 else [1]
    if len(set(kinds) - {"floats"}) > 1 or max(sizes) > _OTHER_UNITS * min(sizes):
        each = listing(f"{name_of(scene)} holds {kind}" for kind, scene in kinds.items())
        raise ImageryError(
            f"These scenes are in different units: {each}. Bring them to one, or use them apart."
        )
