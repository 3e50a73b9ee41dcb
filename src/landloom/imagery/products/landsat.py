"""Landsat 4 to 9 Collection 2, at Level-2 and Level-1."""

import json
import math
import re
from collections import defaultdict
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

from landloom.errors import ImageryError
from landloom.imagery.clouds import QA_PIXEL
from landloom.imagery.product import SURFACE, TOP, Asset, Product
from landloom.imagery.products.holders import Holder
from landloom.imagery.sensors import SENSORS, sensor_named

_ID = r"L[CEOT]0[45789]_L[12]\w\w_\d{6}_\d{8}_\d{8}_02_\w\w"
BAND_FILE = re.compile(rf"({_ID})_((?:S[RT]_)?B\d+|QA_PIXEL)\.TIFF?$", re.IGNORECASE)
REFLECTANCE, KELVIN = (2.75e-5, -0.2), (0.00341802, 149.0)
"""The scale and offset of every Level-2 product."""
_METADATA = re.compile(rf"({_ID})_MTL\.(xml|json|txt)$", re.IGNORECASE)

Groups = dict[str, dict[str, Any]]


def _groups(content: bytes, form: str) -> Groups:
    """Keys repeat between the groups of an MTL, with other values, so they are kept apart."""
    if form == "json":
        return json.loads(content)["LANDSAT_METADATA_FILE"]
    if form == "xml":
        return {
            own.tag: {key.tag: key.text for key in own} for own in ElementTree.fromstring(content)
        }
    if b"END_GROUP = LANDSAT_METADATA_FILE" not in content:
        raise ValueError("it has no end")
    groups: Groups = defaultdict(dict)
    group = ""
    for key, value in re.findall(r'^\s*(\w+) = "?(.*?)"?\s*$', content.decode(), re.MULTILINE):
        group = value if key == "GROUP" else group
        groups[group][key] = value
    return dict(groups)


def _scaling(groups: Groups, band: str) -> tuple[float, float]:
    number = band.rpartition("B")[2]
    if not band.startswith("S"):
        own, height = (
            groups["LEVEL1_RADIOMETRIC_RESCALING"],
            groups["IMAGE_ATTRIBUTES"]["SUN_ELEVATION"],
        )
        sun = math.sin(math.radians(float(height)))
        return float(own[f"REFLECTANCE_MULT_BAND_{number}"]) / sun, float(
            own[f"REFLECTANCE_ADD_BAND_{number}"]
        ) / sun
    if not groups:
        return REFLECTANCE if band.startswith("SR") else KELVIN
    kind, key = ("REFLECTANCE", number) if band.startswith("SR") else ("TEMPERATURE", band)
    own = groups[f"LEVEL2_SURFACE_{kind}_PARAMETERS"]
    return float(own[f"{kind}_MULT_BAND_{key}"]), float(own[f"{kind}_ADD_BAND_{key}"])


def _product(holder: Holder, name: str, files: dict[str, str], groups: Groups) -> Product:
    sensor, is_surface, assets = sensor_named(name[:4]), name[5:7] == "L2", dict[str, Asset]()
    for common, (number, _) in SENSORS[sensor].bands.items():
        prefix = "ST_" if common == "thermal" else "SR_" if is_surface else ""
        if (band := prefix + number) in files:
            scale, offset = _scaling(groups, band)
            assets[common] = holder.asset(files[band], scale=scale, offset=offset, nodata=0)
    about, mask = groups.get("IMAGE_ATTRIBUTES"), files.get(QA_PIXEL)
    time = (
        f"{about['DATE_ACQUIRED']}T{about['SCENE_CENTER_TIME']}" if about else f"{name[17:25]}T00Z"
    )
    return Product(
        name=name,
        sensor=sensor,
        quantity=SURFACE if is_surface else TOP,
        platform=f"landsat-{name[3]}",
        time=datetime.fromisoformat(time),
        version=name[26:34],
        cloud_cover=float(about["CLOUD_COVER"]) if about else None,
        assets=assets,
        mask=(QA_PIXEL, holder.asset(mask) if mask else None),
        source=str(holder.path),
    )


def products_in(holder: Holder) -> list[Product]:
    """Return the products whose files are there. Level-2 needs no MTL: its scaling is fixed."""
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for member in holder.members:
        if found := BAND_FILE.match(PurePosixPath(member).name) or _METADATA.match(
            PurePosixPath(member).name
        ):
            files[found[1].upper()][found[2].upper()] = member
    products = []
    for name, own in sorted(files.items()):
        form = next((form for form in ("XML", "JSON", "TXT") if form in own), "")
        if not form and name[5:7] == "L1":
            raise ImageryError(f"{holder.path} lacks {name}_MTL.xml, which Level-1 needs.")
        with holder.parsing(own.get(form, name)):
            groups = _groups(holder.read(own[form]), form.lower()) if form else {}
            products.append(_product(holder, name, own, groups))
    return products
