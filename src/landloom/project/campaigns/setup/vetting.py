"""Making sure that an uploaded file is what its name says, and points to nothing else.

GDAL chooses a driver by a file's first bytes, and some drivers read other files and addresses. So a
binary file must begin as its format does, and a text file that GDAL will read is written anew, with
nothing but its shapes and attributes.
"""

import json
import re
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from landloom.errors import CampaignError
from landloom.geodata.tables import read_text

MAX_DATA_BYTES, MAX_CELLS = 200 << 20, 30_000_000
PHOTOGRAPH_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF", "TIFF")
LEGENDS = (".toml", ".qml")
_CRS_NAME = re.compile(r"urn:ogc:def:crs:\w+:[\d.]*:\w+|(EPSG|OGC):\w+", re.IGNORECASE)
_NAMES_A_FILE = re.compile(r"grids(?!=@null[ \"])|parameterfile|geoidmodel|init *=|file *=", re.I)
_PLAIN_SQL = re.compile(
    r"CREATE (TABLE|(UNIQUE )?INDEX|TRIGGER)\s.*"
    r'|CREATE VIRTUAL TABLE ("[^"]+"|\w+) USING rtree\([\w, ]+\)',
    re.IGNORECASE | re.DOTALL,
)
_DAMAGE = (
    *(ValueError, TypeError, KeyError, AttributeError, RecursionError, SyntaxError, OSError),
    *(sqlite3.Error, zipfile.BadZipFile, NotImplementedError, EOFError, LookupError),
)


class _RefusedError(Exception):
    """Ends the sentence 'NAME is refused: it …'."""


def _begins(magic: bytes) -> Callable[[Path], None]:
    def check(path: Path) -> None:
        with path.open("rb") as file:
            if file.read(len(magic)) != magic:
                raise ValueError(magic)

    return check


def _plain_crs(text: str) -> None:
    if _NAMES_A_FILE.search(text):
        raise _RefusedError("has a CRS that refers to other files")


def _projection(path: Path) -> None:
    text = read_text(path).strip()
    _plain_crs(text)
    if text and not re.match(r"[A-Za-z_]+ ?\[", text):
        raise ValueError(text)


def _geometry(shape: Any) -> Any:
    if shape is None:
        return None
    if shape["type"] == "GeometryCollection":
        return {"type": shape["type"], "geometries": [*map(_geometry, shape["geometries"])]}
    return {"type": shape["type"], "coordinates": shape["coordinates"]}


def _feature(given: Any) -> dict[str, Any]:
    named = {"id": given["id"]} if isinstance(given.get("id"), str) else {}
    properties = named | (given.get("properties") or {})
    return {"type": "Feature", "geometry": _geometry(given["geometry"]), "properties": properties}


def _geojson(path: Path) -> None:
    given = json.loads(read_text(path))
    clean: dict[str, Any] = {"type": "FeatureCollection"}
    if crs := given.get("crs"):
        if crs["type"] != "name" or not _CRS_NAME.fullmatch(name := crs["properties"]["name"]):
            raise _RefusedError("links to its CRS. Name the CRS by its EPSG code")
        clean["crs"] = {"type": "name", "properties": {"name": name}}
    features = [given] if given["type"] == "Feature" else given["features"]
    clean["features"] = [*map(_feature, features)]
    path.write_text(json.dumps(clean).replace("<", "\\u003c"), encoding="ascii")


class _NoEntities(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        if (name, system) != ("qgis", "SYSTEM"):  # as every QGIS style begins
            raise _RefusedError("declares XML entities or a document type")


def _xml(path: Path) -> ElementTree.Element:
    if "<!ENTITY" in read_text(path):
        raise _RefusedError("declares XML entities or a document type")
    return ElementTree.fromstring(path.read_bytes(), ElementTree.XMLParser(target=_NoEntities()))


def _kml(path: Path) -> None:
    root = _xml(path)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.tag == "NetworkLink":
            raise _RefusedError("has a network link. Save the places themselves in it")
        if element.tag in ("styleUrl", "href"):
            element.text = ""
        element.attrib = {
            key: value
            for key, value in element.attrib.items()
            if key in ("id", "name", "type") or (key == "schemaUrl" and value.startswith("#"))
        }
    if root.tag != "kml":
        raise ValueError(root.tag)
    root.attrib = {"xmlns": "http://www.opengis.net/kml/2.2"}
    root.text = " " * 16_384  # all that any driver looks at before it takes a file
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _geopackage(path: Path) -> None:
    _begins(b"SQLite format 3\0")(path)
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"):
            if not _PLAIN_SQL.fullmatch(sql):
                raise _RefusedError("has views or virtual tables. Save the layer in a new file")
        database.execute("SELECT table_name FROM gpkg_contents")
        for row in database.execute("SELECT * FROM gpkg_spatial_ref_sys"):
            _plain_crs(" ".join(map(str, row)))


def _workbook(path: Path) -> None:
    """A sheet is read as a full grid, up to its farthest cell."""
    with zipfile.ZipFile(path) as book:
        book.getinfo("xl/workbook.xml")
        if sum(member.file_size for member in book.infolist()) > 2 * MAX_DATA_BYTES:
            raise _RefusedError(f"unpacks to more than {2 * MAX_DATA_BYTES >> 20} MB")
        for name in book.namelist():
            rows = columns = 0
            for cell in re.finditer(rb"""\br\s*=\s*["']([A-Za-z]*)(\d+)""", book.read(name)):
                column = sum(26**n * (c % 32) for n, c in enumerate(cell[1][::-1][:8]))
                rows, columns = max(rows, int(cell[2][:18])), max(columns, column)
            if rows * columns > MAX_CELLS:
                raise _RefusedError(f"has a sheet of more than {MAX_CELLS:,} cells")


def _photograph(path: Path) -> None:
    try:
        Image.open(path, formats=PHOTOGRAPH_FORMATS).close()
    except Image.DecompressionBombError:
        raise _RefusedError("has too many pixels") from None


def _text(path: Path) -> None:
    """Python reads these, and follows nothing in them."""


DATA: dict[str, Callable[[Path], object]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".toml"), _text),
    **dict.fromkeys((".geojson", ".json"), _geojson),
    ".xlsx": _workbook,
    ".gpkg": _geopackage,
    ".kml": _kml,
    ".qml": _xml,
    ".shp": _begins(b"\0\0\x27\x0a"),
}
COMPANIONS: dict[str, Callable[[Path], object]] = {
    ".shx": _begins(b"\0\0\x27\x0a"),
    ".prj": _projection,
    **dict.fromkeys((".dbf", ".cpg"), _text),
}
PHOTOGRAPHS = dict.fromkeys(
    (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".avif", ".tif", ".tiff"), _photograph
)
CHECKS = DATA | COMPANIONS | PHOTOGRAPHS


def vet(path: Path, name: str) -> None:
    """Refuse a file with one of the endings in `CHECKS`, or leave it safe to read."""
    suffix = path.suffix.lower()
    try:
        if suffix not in PHOTOGRAPHS and path.stat().st_size > MAX_DATA_BYTES:
            raise _RefusedError(f"is larger than the limit of {MAX_DATA_BYTES >> 20} MB")
        CHECKS[suffix](path)
    except _RefusedError as error:
        raise CampaignError(f"{name} is refused: it {error}.") from None
    except _DAMAGE as error:
        is_told = isinstance(error, json.JSONDecodeError | ElementTree.ParseError)
        cause = f" ({error})" if is_told else ""
        raise CampaignError(f"{name} is damaged, or is not a {suffix} file{cause}.") from error
