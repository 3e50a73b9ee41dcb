"""Sentinel-2's SAFE format, at Level-2A and Level-1C."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from xml.etree import ElementTree

from landloom.errors import ImageryError
from landloom.imagery.clouds import SCL
from landloom.imagery.product import SURFACE, TOP, Product
from landloom.imagery.products.holders import Holder
from landloom.imagery.sensors import SENSORS, SENTINEL_2

SATURATED = 65_535
_METADATA = re.compile(r"(.*/)?MTD_MSIL(1C|2A)\.xml")
_IMAGE = re.compile(r"GRANULE/[^/]+/IMG_DATA/.*_(B\d\d|B8A|SCL)(?:_(\d\d)m)?\.(?:jp2|tiff?)", re.I)
_BANDS = SENSORS[SENTINEL_2].bands  # in the order of the metadata's band_id


def _finest_files(holder: Holder, root: str) -> dict[str, str]:
    """Return each band's file at its own resolution; a coarser copy does not stand in for it."""
    native = {"B01": "60", "B09": "60"} | dict.fromkeys(("B02", "B03", "B04", "B08"), "10")
    inside = (name for name in holder.members if name.startswith(root))
    found = ((name, _IMAGE.fullmatch(name[len(root) :])) for name in inside)
    return {
        m[1].upper(): name
        for name, m in found
        if m and m[2] in (None, native.get(m[1].upper(), "20"))
    }


def _product(holder: Holder, member: str, root: str, level: str) -> Product:
    document, files = ElementTree.fromstring(holder.read(member)), _finest_files(holder, root)

    def text(*tags: str) -> str:
        if found := next(filter(None, (document.findtext(f".//{tag}") for tag in tags)), None):
            return found
        raise ValueError(f"it has no {tags[0]}")

    divisor = float(
        text("BOA_QUANTIFICATION_VALUE", "QUANTIFICATION_VALUE", "L2A_BOA_QUANTIFICATION_VALUE")
    )
    shifts = (*document.iter("BOA_ADD_OFFSET"), *document.iter("RADIO_ADD_OFFSET"))
    offsets = {int(shift.attrib["band_id"]): float(shift.text or "") / divisor for shift in shifts}
    centres = [float(centre.text or "") for centre in document.iter("CENTRAL")]
    values = {"scale": 1 / divisor, "nodata": 0, "saturated": SATURATED}
    assets = {
        name: holder.asset(files[band], offset=offsets.get(place, 0), **values)
        for place, (name, (band, _)) in enumerate(_BANDS.items())
        if band in files
    }
    cover = document.findtext(".//Cloud_Coverage_Assessment")
    return Product(
        name=PurePosixPath(text("PRODUCT_URI", "PRODUCT_URI_2A")).stem,
        sensor=SENTINEL_2,
        quantity=SURFACE if level == "2A" else TOP,
        platform=text("SPACECRAFT_NAME").lower(),
        time=datetime.fromisoformat(text("PRODUCT_START_TIME")),
        version=f"{text('PROCESSING_BASELINE')} {text('GENERATION_TIME')}",
        cloud_cover=float(cover) if cover else None,
        assets=assets,
        wavelengths=dict(zip(_BANDS, centres, strict=False)),
        mask=(SCL, holder.asset(files[SCL]) if SCL in files else None) if level == "2A" else None,
        source=str(holder.path),
        notes=() if level == "2A" else ("Level-1C has no SCL, so its clouds are not masked.",),
    )


def products_in(holder: Holder) -> list[Product]:
    """Return the products whose metadata is there. It gives the offset, which no date can."""
    products = []
    for found in filter(None, map(_METADATA.fullmatch, holder.members)):
        with holder.parsing(found[0]):
            products.append(_product(holder, found[0], found[1] or "", found[2]))
    if not products and any(map(_IMAGE.search, holder.members)):
        raise ImageryError(
            f"{holder.path} lacks MTD_MSIL2A.xml or MTD_MSIL1C.xml. Download it again."
        )
    return products
