"""Rasters of embeddings: AlphaEarth's and TESSERA's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from landloom.geodata.rasters import Raster

ALPHAEARTH, TESSERA = "AlphaEarth", "TESSERA"
ALPHAEARTH_BANDS, ALPHAEARTH_EMPTY, ALPHAEARTH_UNIT = 64, -128, 127.5
_TESSERA_BANDS = 128


def embedding_of(raster: Raster, tags: Mapping[str, str]) -> str | None:
    """Return which embedding a raster holds, with its version if it states one."""
    count, dtype = len(raster.bands), raster.bands[0].dtype
    if count == ALPHAEARTH_BANDS and (dtype == "int8" or raster.bands[0].description == "A00"):
        return ALPHAEARTH
    said = " ".join([raster.name, raster.bands[0].description, *tags]).lower()
    if (
        count == _TESSERA_BANDS
        and dtype == "float32"
        and ("tessera" in said or said.startswith("grid_"))
    ):
        keys = (key for key in sorted(tags) if key.upper().endswith(("DATASET_VERSION", "VARIANT")))
        return " ".join([TESSERA, *(tags[key] for key in keys)])
    return None


def unpacked(raster: Raster) -> Raster:
    """AlphaEarth's bytes hold square roots: a value is sign(q) × (q / 127.5)²."""
    if raster.bands[0].dtype != "int8":
        return raster
    packing: Mapping[str, Any] = {
        "scale": 1 / ALPHAEARTH_UNIT,
        "offset": 0,
        "nodata": ALPHAEARTH_EMPTY,
    }
    return replace(
        raster, bands=tuple(replace(band, **packing, squared=True) for band in raster.bands)
    )
