"""`info`: what was understood of some imagery."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from rasterio.crs import CRS
from rasterio.windows import Window

from landloom.errors import ImageryError
from landloom.geodata.grid import LON_LAT
from landloom.geodata.rasters import Raster, gdal_settings, inspect
from landloom.imagery import Image, ImageSource, open_image, open_series
from landloom.imagery.features.formulas import usable_indices
from landloom.imagery.features.recipes import sample_pixels
from landloom.imagery.layers import Joined, Layer
from landloom.imagery.opening import SeveralDatesError
from landloom.imagery.scenes import name_of
from landloom.imagery.sensors import SENSORS, SENTINEL_2, common_name


def _check_end(raster: Raster) -> None:
    """A download that was cut short opens well, and fails only at its last pixels."""
    corner = Window(raster.grid.width - 1, raster.grid.height - 1, 1, 1)
    inspect(
        raster.path, lambda file: file.read(raster.bands[-1].index, window=corner), raster.access
    )


def _band(image: Image, name: str, values: Any) -> dict[str, Any]:
    part, product = image.select([name]).parts[0], image.product
    common = common_name(name, product.sensor)
    numbered = SENSORS[product.sensor].bands.get(common) if product.sensor else None
    facts: dict[str, Any] = {
        "name": name,
        "common_name": common if numbered else None,
        "band": numbered and numbered[0],
    }
    facts |= {"wavelength_nm": product.wavelength(name)}
    stored: dict[str, Any] = dict.fromkeys(("file", "pixel_metres", "scale", "offset", "nodata"))
    if isinstance(part, Layer | Joined):
        raster, band = part.rasters[0], part.rasters[0].bands[0]
        nodata = None if band.nodata is None or np.isnan(band.nodata) else band.nodata
        stored = {"file": raster.name, "pixel_metres": round(raster.grid.pixel_metres(), 1)}
        stored |= {"scale": band.scale, "offset": band.offset, "nodata": nodata}
    typical = np.percentile(values, (1, 50, 99)).tolist() if len(values) else [None] * 3
    return facts | stored | dict(zip(("low", "median", "high"), typical, strict=True))


def _image_or_series(source: Any, reading: dict[str, Any]) -> Any:
    if isinstance(source, Image) or any(reading.get(key) for key in ("features", "dem", "rasters")):
        return open_image(source, **reading)
    try:
        series = open_series(source, **reading)
    except ImageryError:
        with suppress(SeveralDatesError):
            return open_image(source, **reading)
        raise
    is_series = reading.get("period") or (
        len(series.scenes) > 1 and len(set(series.times) - {None}) > 1
    )
    if not is_series:
        with suppress(ImageryError):
            return open_image(source, **reading)
    return series


def info(source: ImageSource, **reading: Any) -> dict[str, Any]:
    """Say how imagery is read: its sensor, grid, dates, mask and bands, and some of their values.

    Of a series, the bands' values are those of its first scene with any clear pixel.
    """
    with gdal_settings():
        found = _image_or_series(source, reading)
        scenes, grid, product = getattr(found, "scenes", [found]), found.grid, found.product
        for raster in {
            raster.path: raster for scene in scenes for raster in scene.rasters
        }.values():
            _check_end(raster)
        samples = ((scene, sample_pixels(scene, 3)) for scene in scenes[:10])
        image, values = next(
            (pair for pair in samples if pair[1].size), (scenes[0], np.empty((len(found.bands), 0)))
        )
        bands = [_band(image, *pair) for pair in zip(image.bands, values, strict=True)]
        seen = sample_pixels(replace(image, masked=False).select(image.bands[:1]), 3).shape[1]
    notes = list(found.notes)
    if (
        product.sensor == SENTINEL_2
        and not product.quantity
        and min(b["low"] or 0 for b in bands) > 1_000
    ):
        notes.append(
            "No value is under 1,000, so the offset is probably still in them. "
            "Try --scale 0.0001 --offset -0.1."
        )
    crs = CRS.from_user_input(grid.crs)
    return {
        "name": name_of(image) if len(scenes) == 1 else None,
        "sensor": product.sensor,
        "values": product.quantity,
        "crs": ":".join(crs.to_authority() or ()) or grid.crs,
        "width": grid.width,
        "height": grid.height,
        "pixel_metres": round(grid.pixel_metres(), 2),
        "bounds": grid.bounds(LON_LAT),
        "dates": list(found.dates),
        "scenes": [
            {
                "name": name_of(s),
                "time": s.product.time and s.product.time.isoformat(),
                "cloud_cover": s.product.cloud_cover,
            }
            for s in scenes
        ],
        "mask": image.clouds and {"kind": image.clouds.kind, **vars(image.clouds.masking)},
        "clear_share": values.shape[1] / seen if seen and len(scenes) == 1 else None,
        "bands": bands,
        "other_bands": [name for name in found.available if name not in found.bands],
        "indices": usable_indices(found),
        "notes": notes,
    }
