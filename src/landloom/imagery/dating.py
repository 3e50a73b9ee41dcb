"""Making a series of products, dated files, or files with a band for each date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from landloom.errors import ImageryError, counted, listing
from landloom.geodata.grid import overlap
from landloom.imagery.assemble import Described, describe, sites_of
from landloom.imagery.clouds import kind_by_name
from landloom.imagery.image import Image
from landloom.imagery.layers import Layer
from landloom.imagery.names import band_in_name, described, first_day, time_in
from landloom.imagery.periods import Period
from landloom.imagery.product import Product
from landloom.imagery.reading import Reading
from landloom.imagery.scenes import (
    by_site,
    check_alike,
    common_grid,
    joined,
    loose_image,
    mask_among,
    name_of,
    passes,
)
from landloom.imagery.sensors import common_name
from landloom.imagery.series import Series
from landloom.imagery.sources import Sources, gather

MAX_DATES = 5_000
_TIMELINES = re.compile(r"(timeline|timestamps|dates)(\.(txt|csv|json))?", re.IGNORECASE)
_NO_MEASURE = {"doy"}  # MODIS's day of capture


def _timeline(path: Path) -> list[datetime]:
    from landloom.geodata.tables import read_text

    return list(
        filter(None, map(time_in, re.split(r"[\r\n,;]", read_text(path).replace("/", "-"))))
    )


def _band_times(file: Described, how: Reading) -> list[datetime] | None:
    """Return the date of each band, if a file has a band for each."""
    count, folder = len(file.raster.bands), Path(file.raster.path).parent
    named = list(filter(None, (time_in(band.description) for band in file.raster.bands)))
    if (
        how.timeline
        and count > 1
        and not described(file.raster)
        and len(times := _timeline(Path(how.timeline))) == count
    ):
        return times
    if count == len(named) and len(set(named)) > count / 2 and count > 1:
        return named
    beside = (
        [p for p in folder.iterdir() if _TIMELINES.fullmatch(p.name) and p.is_file()]
        if count > 1 and folder.is_dir() and not described(file.raster)
        else []
    )
    return next((times for times in map(_timeline, beside) if len(times) == count), None)


def _from_stacks(
    stacks: list[tuple[Described, list[datetime]]], how: Reading, masks: list[str], notes: list[str]
) -> list[Image]:
    first, times = stacks[0]
    if other := next((file for file, own in stacks if own != times), None):
        raise ImageryError(f"{first.raster.name} and {other.raster.name} have different dates.")
    beside = (
        p for p in sorted(Path(first.raster.path).parent.glob("*.tif*")) if p.suffix[1:4] == "tif"
    )
    named = masks or [str(path) for path in beside if kind_by_name(path.name)]
    clouds = mask_among(describe(named), first.raster.grid, how, len(times))
    notes += [f"Masked clouds by {clouds.raster.name}."] if clouds else []
    if not how.bands:
        stacks = [
            own for own in stacks if Path(own[0].raster.name).stem not in _NO_MEASURE
        ] or stacks
    firsts = []
    for file, _ in stacks:
        name = band_in_name(file.raster.name) or Path(file.raster.name).stem
        firsts.append(
            file._replace(
                raster=replace(
                    file.raster, bands=(replace(file.raster.bands[0], description=name),)
                )
            )
        )
    base = replace(loose_image(firsts, how), zeros_empty=False)
    scenes = []
    for place, time in enumerate(times, start=1):

        def at(raster: Any, index: int = place) -> Any:
            return replace(raster, bands=(replace(raster.bands[0], index=index),))

        layers = tuple(Layer(part.names, tuple(map(at, part.rasters))) for part in base.layers)
        mask = clouds and replace(clouds, raster=at(clouds.raster))
        product = replace(base.product, time=time)
        scenes.append(
            replace(base, layers=layers, clouds=mask, dates=(f"{time:%Y-%m-%d}",), product=product)
        )
    return scenes


def _band_of(file: Described) -> str | None:
    return band_in_name(file.raster.name) if len(file.raster.bands) == 1 else None


def _split(files: Sequence[Described]) -> list[list[Described]]:
    """Files of one day are one scene, unless two hold the same bands of the same place."""
    days: dict[Any, list[Described]] = defaultdict(list)
    for file in files:
        own_day = first_day(file.raster.name) or (file.days[0] if len(file.days) == 1 else None)
        days[
            own_day or (None if _band_of(file) else file.raster.path), Path(file.raster.path).parent
        ].append(file)
    scenes: list[list[Described]] = []
    for site in (site for own in days.values() for site in by_site(own)):
        is_one, by_name = len(set(map(_band_of, site))) == len(site), defaultdict(list)
        for file in site:
            stem = Path(file.raster.name).stem.casefold()
            by_name["" if is_one else stem.replace((_band_of(file) or "").casefold(), "")].append(
                file
            )
        scenes += by_name.values()
    return scenes


def _tiles_joined(scenes: list[Image]) -> list[Image]:
    """Tiles of one day are one observation, also where they overlap. One footprint twice is two."""
    groups: list[list[Image]] = []
    by_day: dict[Any, list[list[Image]]] = defaultdict(list)
    for scene in scenes:
        for group in by_day[scene.dates, scene.product.sensor] if scene.dates else ():
            boxes = np.array([own.grid.bounds(scene.grid.crs) for own in (*group, scene)])
            if len(sites_of(boxes)) > len(group):
                group.append(scene)
                break
        else:
            groups.append([scene])
            by_day[scene.dates, scene.product.sensor].append(groups[-1])
    return list(map(joined, groups))


def _from_files(found: Sources, how: Reading, notes: list[str]) -> list[Image]:
    masks = [*found.masks, *(path for path in found.files if kind_by_name(path))]
    groups = [describe([path for path in group if path not in masks]) for group in found.groups]
    groups = [[file for file in group if file.records.get("kind") != "count"] for group in groups]
    files = [file for group in groups for file in group]
    fixed = [f for f in files if common_name(_band_of(f) or "", None) == "elevation"]
    fixed = fixed if found.products or len(fixed) < len(files) else []
    found.dem = found.dem or (Path(fixed[0].raster.path) if len(fixed) == 1 else None)
    if stacks := [(file, times) for file in files if (times := _band_times(file, how))]:
        if rest := [
            f.raster.name
            for f in files
            if f not in fixed and all(f is not own for own, _ in stacks)
        ]:
            notes.append(
                f"Left out {listing(rest)}, with no band for each date. Add them by --raster."
            )
        return _from_stacks(stacks, how, masks, notes)
    scenes, parts = (
        [],
        [own for group in groups for own in _split([f for f in group if f not in fixed])],
    )
    days_in = defaultdict(set)
    for file in (own[0] for own in parts):
        days_in[Path(file.raster.path).parent].add(first_day(file.raster.name))
    for own in parts:
        folder, days = Path(own[0].raster.path).parent, {first_day(own[0].raster.name)}
        days |= {None} if len(days_in[folder]) == 1 else set()  # a mask needs no date then
        near = [m for m in masks if Path(m).parent == folder and first_day(Path(m).name) in days]
        dated = replace(how, date=how.date if len(parts) == 1 else None)
        scenes.append(loose_image(own, dated, describe(near)))
    if how.timeline:
        if len(times := _timeline(Path(how.timeline))) != len(scenes):
            raise ImageryError(
                f"{how.timeline} has {counted(len(times), 'date')} like 2021-07-08, for "
                f"{counted(len(scenes), 'scene')} of {counted(len(scenes[0].bands), 'band')}."
            )
        pairs = zip(scenes, times, strict=True)
        scenes = [
            replace(s, dates=(f"{t:%Y-%m-%d}",), product=replace(s.product, time=t))
            for s, t in pairs
        ]
    if masked := sum(bool(scene.clouds) for scene in scenes):
        notes.append(
            f"Masked clouds in {masked} of {len(scenes):,} scenes by the files beside them."
        )
    notes += dict.fromkeys(n for scene in scenes for n in scene.notes if not n.startswith("Masked"))
    return _tiles_joined([replace(scene, notes=()) for scene in scenes])


def _shared_bands(scenes: Sequence[Image], notes: list[str]) -> list[str]:
    """Sensors may differ in their bands, but a scene must not lack one that its like have."""
    by_sensor: dict[Any, Image] = {}
    for scene in sorted(scenes, key=lambda own: -len(own.bands)):
        fullest = by_sensor.setdefault(scene.product.sensor or next(iter(by_sensor), None), scene)
        if lacking := [name for name in fullest.bands if not scene.find(name)]:
            raise ImageryError(
                f"{name_of(scene)} lacks {listing(lacking)}, which {name_of(fullest)} has. "
                "Add the band, or choose others with --bands."
            )
    first = scenes[0]
    shared = [n for n in first.bands if all(s.find(n, first.product.sensor) for s in scenes)]
    if not shared:
        each = listing(f"{name_of(own)} has {listing(own.bands, 4)}" for own in by_sensor.values())
        raise ImageryError(f"These scenes share no band: {each}. Name them with --band-names.")
    if any(len(scene.bands) > len(shared) for scene in scenes):
        notes.append(f"Kept the bands that every sensor has: {listing(shared)}.")
    return shared


def _within(scenes: list[Image], period: Period, series: Series) -> list[Image]:
    times = series.dated("--period")
    if not (
        kept := [scene for scene, time in zip(scenes, times, strict=True) if period.holds(time)]
    ):
        span = f"{min(times):%Y-%m-%d} to {max(times):%Y-%m-%d}"
        raise ImageryError(f"No scene is of {period}. They are from {span}.")
    return kept


def over_area(series: Series, area: Any) -> tuple[Series, Any]:
    """Return the series without the scenes that miss an area, and the area's `Boundary`."""
    from landloom.geodata.boundary import Boundary, Regions

    boundary = Boundary(Regions.read(area), series.grid)

    def touches(scene: Image) -> bool:
        windows = (series.grid.window_around(r.grid.bounds(series.grid.crs)) for r in scene.rasters)
        return any(
            (part := overlap(own, boundary.extent)) and boundary.touches(part) for own in windows
        )

    inside = [place for place, scene in enumerate(series.scenes) if touches(scene)]
    outside = listing(name_of(s) for place, s in enumerate(series.scenes) if place not in inside)
    if not inside:
        raise ImageryError(f"{outside} lie outside the area.")
    notes = (f"Left out {outside}, outside the area.",) * bool(outside)
    return replace(series.take(inside), notes=series.notes + notes), boundary


def open_series(source: Any, **reading: Any) -> Series:
    """Put scenes of several dates on one grid. Almost no pixels are read.

    Args:
        source: Products, folders of bands, dated files, folders of any of those, or files with a
            band for each date.
        **reading: The fields of `Reading`.
    """
    how = Reading.of(reading)
    if isinstance(source, Series):
        scenes, notes, dem = list(source.scenes), list(source.notes), source.dem
    elif isinstance(source, Image) or (
        isinstance(source, list | tuple) and any(isinstance(s, Image) for s in source)
    ):
        scenes, notes, dem = [source] if isinstance(source, Image) else list(source), [], None
    else:
        found, notes = gather(source, how, deep=True), []
        scenes = [*map(joined, passes(found.scenes(how))), *_from_files(found, how, notes)]
        notes += [n for n in found.notes if not any(Path(mask).name in n for mask in found.masks)]
        notes += dict.fromkeys(note for scene in scenes for note in scene.notes)
        dem = str(found.dem) if found.dem else None
    if not 0 < len(scenes) <= MAX_DATES:
        raise ImageryError(f"A series has 1 to {MAX_DATES:,} dates, not {len(scenes):,}.")
    if how.period:
        scenes = _within(
            scenes, Period.parse(how.period), Series(scenes[0].grid, (), tuple(scenes), Product())
        )
    if all(scene.product.time for scene in scenes):
        scenes.sort(key=lambda scene: scene.product.time or datetime.min)
    check_alike(scenes)
    first, bands = scenes[0].product, how.bands or _shared_bands(scenes, notes)
    grid = source.grid if isinstance(source, Series) else common_grid(scenes)
    product = Product(sensor=first.sensor, quantity=first.quantity, wavelengths=first.wavelengths)
    return Series(grid, (), tuple(scenes), product, tuple(notes), dem=dem).select(bands).on(grid)
