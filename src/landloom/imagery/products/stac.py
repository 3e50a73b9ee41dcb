"""STAC items, and the offset that their Sentinel-2 pixels really have."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import numpy as np

from landloom.errors import ImageryError, OptionError
from landloom.geodata.rasters import inspect, probe, shown_path
from landloom.geodata.remote import download, is_remote, without_secrets
from landloom.geodata.tables import read_bytes
from landloom.imagery.clouds import QA_PIXEL, SCL
from landloom.imagery.product import SURFACE, TOP, Asset, Product
from landloom.imagery.products.holders import access_for
from landloom.imagery.products.landsat import KELVIN, REFLECTANCE
from landloom.imagery.products.sentinel2 import SATURATED
from landloom.imagery.sensors import SENSORS, SENTINEL_2, common_name, sensor_named

Item = dict[str, Any]

PLANETARY_COMPUTER = "https://planetarycomputer.microsoft.com/api"
SETTLED = "landloom:settled"
"""A property of fetched items: what was decided, whose result their bands now declare."""
BLOB_HOST = re.compile(r"([a-z0-9]+)\.blob\.core\.windows\.net")
_NOT_BANDS = {"thumbnail", "overview", "visual", "metadata", "tiles"}
_DARK, _DARK_SHARE = 800, 0.01


class UnknownOffsetError(ImageryError):
    """A Sentinel-2 item says nothing from which its offset follows."""


def _tokens(href: str) -> str | None:
    parts = urlsplit(href)
    if not (host := BLOB_HOST.fullmatch(parts.hostname or "")):
        return None
    service = os.environ.get("PC_SDK_SAS_URL", f"{PLANETARY_COMPUTER}/sas/v1/token")
    return f"{service}/{host[1]}/{parts.path.split('/')[1]}"


def _locate(entry: Item, item: Item, base: str) -> str:
    """Return an asset's address. An item from the web can name nothing on this machine."""
    href, name = entry["href"], item["id"]
    if href.startswith("s3://"):
        if (item["properties"] | entry).get(
            "storage:requester_pays", True
        ) and "copernicus-dem" not in href:
            raise ImageryError(
                f"The files of {name} are in a bucket where the requester pays. "
                "Take it from --catalog planetary-computer."
            )
        bucket, _, key = href[5:].partition("/")
        return f"https://{bucket}.s3.amazonaws.com/{key}"
    if is_remote(address := urljoin(base, href) if is_remote(base) else href):
        return address
    if is_remote(base) or href.startswith("/vsi") or len(urlsplit(href).scheme) > 1:
        raise ImageryError(
            f"{name} points to '{shown_path(href)}', which is no web address or plain file."
        )
    return os.path.normpath(Path(base).parent / href)


def _bands(entry: Item) -> list[Item]:
    """Return each band's fields without their prefixes, from STAC 1.0 or 1.1."""
    lists = [entry.get(key) or [] for key in ("eo:bands", "raster:bands", "bands")]
    merged = [
        entry | {k: v for own in lists for band in own[place : place + 1] for k, v in band.items()}
        for place in range(max(1, *map(len, lists)))
    ]
    return [{key.rpartition(":")[2]: value for key, value in band.items()} for band in merged]


def _is_raster(entry: Item) -> bool:
    named = urlsplit(entry["href"]).path.lower().endswith((".tif", ".tiff", ".jp2"))
    typed = bool(re.search("tiff|jp2", entry.get("type", "")))
    return (named or typed) and not _NOT_BANDS & set(entry.get("roles", ()))


def _sensor(item: Item) -> str | None:
    for name in (item["properties"].get("platform"), item["id"][:4], item.get("collection")):
        with suppress(OptionError):
            return sensor_named(name or "")
    return None


def _assets(
    item: Item, base: str, sensor: str | None, sign: bool
) -> tuple[dict[str, Asset], dict[str, float]]:
    assets, wavelengths = dict[str, Asset](), dict[str, float]()
    wanted = {*SENSORS[sensor].bands, "scl", "qa_pixel"} if sensor else None
    for key, entry in item["assets"].items():
        for index, band in enumerate(bands := _bands(entry) if _is_raster(entry) else [], start=1):
            stated = band.get("common_name") or band.get("name")
            options = (
                [key.removesuffix("-jp2"), stated]
                if len(bands) == 1
                else [stated or f"{key}_{index}"]
            )
            options = [common_name(option, sensor) for option in options if option]
            name = next((o for o in options if o in wanted), None) if wanted else options[-1]
            if not name or name in assets or (key.endswith("-jp2") and key[:-4] in item["assets"]):
                continue
            path, nodata = _locate(entry, item, base), band.get("nodata")
            scale = band.get("scale", 1 if "offset" in band else None)
            values = [None if number is None else float(number) for number in (scale, nodata)]
            access = access_for(path, _tokens(path) if sign else None)
            assets[name] = Asset(
                path, access, values[0], float(band.get("offset", 0)), values[1], index=index
            )
            if band.get("center_wavelength") and not sensor:
                wavelengths[name] = 1000 * float(band["center_wavelength"])
    return assets, wavelengths


def _is_dark(asset: Asset) -> bool:
    """Whether many values lie well below 1,000, which they cannot with the offset still in."""

    def sample(dataset: Any) -> Any:
        reduced = dataset.overviews(1) or max(dataset.shape) <= 2_048
        shape = tuple(min(side, 400) for side in dataset.shape)
        return dataset.read(1, out_shape=shape) if reduced else probe(dataset, 1)

    values = inspect(asset.path, sample, asset.access)
    return bool(
        np.count_nonzero((values > 0) & (values < _DARK)) > _DARK_SHARE * np.count_nonzero(values)
    )


def _sentinel_offset(item: Item, assets: dict[str, Asset], look: bool) -> tuple[float, str]:
    """Return the offset and why. Earth Search declares one on pixels that have lost it."""
    properties = item["properties"]
    named = re.search(r"_N(\d\d)\.?(\d\d)", f"{properties.get('s2:product_uri')} {item['id']}")
    baseline = properties.get("s2:processing_baseline") or (named and f"{named[1]}.{named[2]}")
    applied = properties.get("earthsearch:boa_offset_applied")
    declared = next((asset.offset for asset in assets.values() if asset.scale), None)
    if baseline and float(baseline) < 4:
        return 0, ""
    if applied:
        return 0, "Earth Search has removed the offset already, so the one it declares is not used."
    if not baseline and declared is None and look:
        raise UnknownOffsetError(
            f"{item['id']} does not state its baseline. Give --offset -0.1 or 0."
        )
    if baseline and applied is None and declared == 0:
        return 0, f"It declares no offset, unlike baseline {baseline}; --offset -0.1 overrules."
    if applied is None or not look:
        return -0.1 if declared is None else declared, ""
    if any(_is_dark(assets[name]) for name in ("red", "nir", "swir22", "blue") if name in assets):
        return 0, "Its dark pixels show that the offset was removed already, though it says not."
    return -0.1, "It has no pixels dark enough to doubt its offset of -0.1; --offset 0 overrules."


def _product(item: Item, base: str, sign: bool, look: bool) -> Product:
    properties, sensor = item["properties"], _sensor(item)
    assets, wavelengths = _assets(item, base, sensor, sign)
    masks = {kind: assets.pop(kind.lower(), None) for kind in (SCL, QA_PIXEL)}
    about = f"{item['id']} {item.get('collection')} {properties.get('s2:product_type')}"
    is_top, why = bool(re.search("L1C|MSI1C|_L1[TG]|-l1", about)), properties.get(SETTLED, "")
    if sensor == SENTINEL_2:
        settled = SETTLED in properties
        offset, why = (0, why) if settled else _sentinel_offset(item, assets, look)
        assets = {
            name: replace(
                a,
                scale=a.scale or 1e-4,
                offset=a.offset if settled else offset,
                nodata=0,
                saturated=SATURATED,
            )
            for name, a in assets.items()
        }
    elif sensor and re.search("_L2S[PR]_|c2-?l2", about):  # other Landsat has other scales
        for name, asset in assets.items():
            fixed = KELVIN if name == "thermal" else REFLECTANCE
            scale, offset = (asset.scale, asset.offset) if asset.scale else fixed
            assets[name] = replace(asset, scale=scale, offset=offset, nodata=0)
    order = list(SENSORS[sensor].bands if sensor else assets)
    kind = next((k for k in masks if masks[k]), None)
    kind = kind or (sensor and not is_top and (SCL if sensor == SENTINEL_2 else QA_PIXEL)) or None
    time = datetime.fromisoformat(properties.get("datetime") or properties["start_datetime"])
    cover = properties.get("eo:cloud_cover")
    versions = (
        "s2:processing_baseline",
        "s2:generation_time",
        "landsat:product_generated",
        "created",
    )
    return Product(
        name=str(item["id"]),
        sensor=sensor,
        quantity=(TOP if is_top else SURFACE)
        if sensor == SENTINEL_2 or (sensor and not is_top)
        else None,
        platform=str(properties.get("platform", "")).lower(),
        time=time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC),
        version=" ".join(str(properties[key]) for key in versions if key in properties),
        cloud_cover=None if cover is None else float(cover),
        assets={name: assets[name] for name in order if name in assets},
        wavelengths=wavelengths,
        mask=(kind, masks[kind]) if kind else None,
        source=base,
        notes=(why,) if why else (),
    )


def item_product(item: Item, base: str, *, look: bool = True) -> Product:
    """Return an item as a product.

    Args:
        item: Its JSON.
        base: The file or address that it came from.
        look: Read some pixels, where only they can tell the offset.
    """
    sign = urlsplit(PLANETARY_COMPUTER).netloc in base + json.dumps(item)
    try:
        return _product(item, base, sign, look)
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        cause = without_secrets(repr(error))
        raise ImageryError(
            f"{shown_path(base)} holds an item that is not valid STAC: {cause}."
        ) from error


def read_items(source: str, *, look: bool = True) -> list[Product]:
    """Return the products in a file or at an address: an item, a list, or a search's result."""
    try:
        document = json.loads(download(source) if is_remote(source) else read_bytes(Path(source)))
        items = document if isinstance(document, list) else document.get("features", [document])
        if not items or not all("assets" in item for item in items):
            raise ValueError("it has no assets")
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ImageryError(
            f"{shown_path(source)} is not a STAC item, or is truncated: {error}."
        ) from error
    return [item_product(item, source, look=look) for item in items]
