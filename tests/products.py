"""Tiny products: real metadata, with bands of known values written beside it."""

import json
import re
import shutil
import tarfile
import zipfile
from xml.etree import ElementTree

import numpy as np
import shapely
from rasterio.warp import transform_bounds
from synthetic import CRS, TRANSFORM, shifted, write_raster

SIDE = 36  # pixels of 10 m
SIX = ["blue", "green", "red", "nir", "swir16", "swir22"]
S2 = {"coastal": "B01", "blue": "B02", "green": "B03", "red": "B04", "rededge1": "B05", "rededge2": "B06", "rededge3": "B07", "nir": "B08", "nir08": "B8A", "nir09": "B09", "cirrus": "B10", "swir16": "B11", "swir22": "B12"}  # fmt: skip
METRES = dict.fromkeys(["B02", "B03", "B04", "B08"], 10) | dict.fromkeys(["B01", "B09", "B10"], 60)
TM = {"blue": 1, "green": 2, "red": 3, "nir": 4, "swir16": 5, "swir22": 7}
OLI = {"coastal": 1, "blue": 2, "green": 3, "red": 4, "nir": 5, "swir16": 6, "swir22": 7}
LEVELS = {name: 0.03 + 0.02 * place for place, name in enumerate(S2)}
"""The reflectance of each band, so that a band under another's name shows."""
KELVIN, CLEAR_SCL, CLEAR_QA = 290, 4, 21824
ITEMS = {
    "earth-search": "earth_search_v1/sentinel-2-l2a__S2B_20EPT_20250731_0_L2A.json",
    "earth-search-c1": "earth_search_v1/sentinel-2-c1-l2a__S2B_T20EPT_20250731T131905_L2A.json",
    "earth-search-landsat": "earth_search_v1/landsat-c2-l2__LC08_L2SP_033032_20231008_02_T1.json",
    "planetary-2019": "planetary_computer/S2B_MSIL2A_20190629T212529_R043_T06VVN_20201006T080531.json",
    "planetary": "planetary_computer/sentinel-2-l2a-pc.json",
    "planetary-landsat": "planetary_computer/landsat-c2-l2-pc.json",
    "planetary-landsat-sr": "planetary_computer/landsat-c2-l2__LC09_L2SR_084082_20250722_02_T1.json",
}  # fmt: skip


def level(name, side):
    return np.full((side, side), LEVELS[name])


def sentinel_dn(reflectance, shift):
    return np.round(reflectance * 10_000 + shift).astype("uint16")


def landsat_dn(reflectance):
    return np.round((reflectance + 0.2) / 2.75e-5).astype("uint16")


def kelvin_dn(side):
    return np.full((side, side), round((KELVIN - 149) / 0.00341802), "uint16")


def write_band(path, values, metres, **options):
    if path.suffix == ".jp2":
        options |= {"driver": "JP2OpenJPEG", "quality": 100, "reversible": "YES"}
    return write_raster(path, values, transform=shifted(0, 0, metres / 10), **options)


def metadata(data, pattern):
    (found,) = (data / "imagery/metadata").glob(pattern)
    return found


def safe(data, folder, baseline, shift, *, reflectance=level, scl=None):
    """A SAFE with the files that its metadata lists. A band's coarser copies hold false values."""
    source = metadata(data, f"sentinel2/*_N{baseline}_*.SAFE")
    (xml,), root = source.glob("MTD_MSIL*.xml"), folder / source.name
    root.mkdir(parents=True)
    shutil.copyfile(xml, root / xml.name)
    names = {band: name for name, band in S2.items()}
    for entry in ElementTree.parse(xml).iter("IMAGE_FILE"):
        band, stated = re.search(r"_([A-Z0-9]{3})(?:_(\d\d)m)?$", entry.text).groups()
        metres = int(stated or METRES.get(band, 20))
        side = SIDE * 10 // metres
        if metres != METRES.get(band, 20) or band not in (*names, "SCL"):
            values = np.full((side, side), 9, "uint16")
        elif band == "SCL":
            values = np.full((side, side), CLEAR_SCL, "uint8") if scl is None else scl
        else:
            values = sentinel_dn(reflectance(names[band], side), shift)
        write_band(root / f"{entry.text}.jp2", values, metres)
    return root


def landsat(data, folder, platform, form="xml", *, reflectance=level, qa=None):
    """A Level-2 folder with one form of its MTL."""
    (source,) = (data / "imagery").glob(f"**/{platform}_*_MTL.{form}")
    name, side = source.name.partition("_MTL")[0], SIDE // 3
    root, is_oli = folder / name, platform.startswith("LC")
    for band, number in (OLI if is_oli else TM).items():
        write_band(root / f"{name}_SR_B{number}.TIF", landsat_dn(reflectance(band, side)), 30)
    write_band(root / f"{name}_ST_B{10 if is_oli else 6}.TIF", kelvin_dn(side), 30)
    qa = np.full((side, side), CLEAR_QA, "uint16") if qa is None else qa
    write_band(root / f"{name}_QA_PIXEL.TIF", qa, 30, nodata=1)
    shutil.copyfile(source, root / source.name)
    return root


def zipped(root):
    with zipfile.ZipFile(path := root.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for member in sorted(root.rglob("*")):
            archive.write(member, member.relative_to(root.parent))
    return path


def tarred(root, suffix=".tar", prefix=""):
    path = root.with_suffix(suffix)
    with tarfile.open(path, "w:gz" if suffix.endswith("gz") else "w") as archive:
        for member in sorted(root.iterdir()):
            archive.add(member, prefix + member.name)
    return path


def real_items(data, kind):
    document = json.loads(metadata(data, f"stac/{ITEMS[kind]}").read_text("utf-8"))
    return document if isinstance(document, list) else [document]


def degrees(left, top, right, bottom):
    """Return the bounds of a rectangle of the 10 m pixels."""
    corners = (*(TRANSFORM @ (left, bottom)), *(TRANSFORM @ (right, top)))
    return transform_bounds(CRS, "EPSG:4326", *corners)


def outline(bounds):
    return {"bbox": list(bounds), "geometry": shapely.geometry.mapping(shapely.box(*bounds))}


def with_files(item, folder, href, shift=0, *, reflectance=level, side=SIDE, only=None, mask=None):
    """Return an item moved to the tests' place, with a COG for each band, or `only` for some.

    Every asset then has the address that `href` gives for its path, so none leads off the machine.
    """
    is_landsat, assets = item["id"].startswith("L"), {}
    names = {"nir08": "nir"} if is_landsat else {band: name for name, band in S2.items()}
    for key, entry in item["assets"].items():
        name, path = names.get(key, key.lower()), folder / f"{key}.tif"
        assets[key] = entry | {"href": href(path)}
        metres = 30 if is_landsat else METRES.get(S2.get(name), 20)
        own = side * 10 // metres
        if name in ("scl", "qa_pixel"):
            clear = np.uint16(CLEAR_QA) if is_landsat else np.uint8(CLEAR_SCL)
            values = np.full((own, own), clear) if mask is None else mask
        elif name == "lwir11":
            values = kelvin_dn(own)
        elif name in (only or S2):
            true = reflectance(name, own)
            values = landsat_dn(true) if is_landsat else sentinel_dn(true, shift)
        else:
            continue
        write_band(path, values, metres, driver="COG", blocksize=128, compress="NONE")
    return item | outline(degrees(0, 0, side, side)) | {"assets": assets}


def changed(item, name=None, **properties):
    """Return an item with other properties; `__` stands for a colon, and None removes one."""
    merged = item["properties"] | {k.replace("__", ":"): v for k, v in properties.items()}
    kept = {key: value for key, value in merged.items() if value is not None}
    return item | {"id": name or item["id"], "properties": kept}


def assert_levels(image, bands=None, atol=2e-5):
    """Check that every pixel of every band has its true reflectance."""
    values, valid = image.read()
    assert list(image.bands) == (bands or list(image.bands))
    assert values.dtype == np.float32
    assert valid.all()
    for name, layer in zip(image.bands, values, strict=True):
        np.testing.assert_allclose(layer, LEVELS[name], atol=atol, err_msg=name)
