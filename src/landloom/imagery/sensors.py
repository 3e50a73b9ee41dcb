"""The bands of each sensor, and the common names that make them comparable."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from landloom.errors import OptionError, listing
from landloom.imagery.names import band_key


class Sensor(NamedTuple):
    """Each common name's band and central wavelength in nm, and the bands that are read unasked."""

    title: str
    bands: dict[str, tuple[str, float]]
    usual: tuple[str, ...]


def _bands(text: str) -> dict[str, tuple[str, float]]:
    return {name: (band, float(nm)) for name, band, nm in map(str.split, text.split(","))}


_SIX = ("blue", "green", "red", "nir", "swir16", "swir22")
SENTINEL_2, LANDSAT_TM, LANDSAT_OLI = "sentinel-2", "landsat-tm", "landsat-oli"
SENSORS = {
    SENTINEL_2: Sensor(
        "Sentinel-2",
        _bands(
            "coastal B01 442.7, blue B02 492.7, green B03 559.8, red B04 664.6, rededge1 B05 704.1,"
            "rededge2 B06 740.5, rededge3 B07 782.8, nir B08 832.8, nir08 B8A 864.7,"
            "nir09 B09 945.1, cirrus B10 1373.5, swir16 B11 1613.7, swir22 B12 2202.4"
        ),
        (*_SIX[:3], "rededge1", "rededge2", "rededge3", "nir", "nir08", *_SIX[4:]),
    ),
    LANDSAT_TM: Sensor(
        "Landsat 4 to 7",
        _bands(
            "blue B1 485, green B2 560, red B3 660, nir B4 835, swir16 B5 1650, swir22 B7 2215,"
            "thermal B6 11450"
        ),
        _SIX,
    ),
    LANDSAT_OLI: Sensor(
        "Landsat 8 or 9",
        _bands(
            "coastal B1 443, blue B2 482, green B3 561, red B4 655, nir B5 865, swir16 B6 1609,"
            "swir22 B7 2201, cirrus B9 1373, thermal B10 10895"
        ),
        _SIX,
    ),
}
_SYNONYMS = {
    **dict.fromkeys(("lwir", "lwir11"), "thermal"),
    **dict.fromkeys(("dem", "srtm", "dtm"), "elevation"),
    **dict.fromkeys(("swir2", "mir"), "swir22"),
    "swir1": "swir16",
}


def sensor_named(name: str) -> str:
    """Return the sensor of a name such as 'landsat-7', 'LANDSAT_9', 'Sentinel-2B' or 's2'."""
    key = re.sub(r"[\W_]", "", name.casefold())
    if re.match("sentinel2|s2", key):
        return SENTINEL_2
    if found := re.fullmatch(r"(?:landsat|l[ceot]?)(?:0?([457]|e?tm)|0?[89]|oli)", key):
        return LANDSAT_TM if found[1] else LANDSAT_OLI
    raise OptionError(f"There is no sensor '{name}'. There are {listing(SENSORS)}, and landsat-8.")


@lru_cache(4_096)
def common_name(band: str, sensor: str | None) -> str:
    """Return a band's common name or, if it has none, its `band_key`."""
    key = re.sub(r"^s[rt]_(?=b\d)|(?<=red)[ _-](?=edge)|(?<=edge)[ _-]", "", band_key(band))
    if sensor not in SENSORS:
        return _SYNONYMS.get(key, key)
    numbered = {band_key(own): name for name, (own, _) in SENSORS[sensor].bands.items()}
    landsat = {} if sensor == SENTINEL_2 else {"nir08": "nir"}
    return (_SYNONYMS | numbered | landsat).get(key, key)


def guess_sensor(bands: Collection[str], files: Sequence[str]) -> str | None:
    """Tell the sensor of loose files, where their names or their set of bands leave no doubt."""
    keys = {common_name(band, None) for band in bands}
    platforms = {found[1] for name in files if (found := re.match(r"L[CEOT](0[45789])_", name))}
    if len(sensors := {sensor_named(f"landsat{number}") for number in platforms}) == 1:
        return sensors.pop()
    is_long = len(keys) > 14  # such as a hyperspectral image's
    if not is_long and (
        keys & {"b8a"} or {"b2", "b8", "b12"} <= keys or {"B04", "B08"} <= set(bands)
    ):
        return SENTINEL_2
    numbers = "".join(sorted(key[1:] for key in keys if re.fullmatch(r"b\d+", key)))
    return {"123457": LANDSAT_TM, "234567": LANDSAT_OLI}.get(numbers)
