"""Reading legends: the built-in ones, tables, TOML, QGIS styles, and those that maps carry."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from landloom.errors import LegendError, listing
from landloom.geodata.maps import read_records
from landloom.geodata.rasters import StrPath, open_raster
from landloom.geodata.tables import (
    TABLE_SUFFIXES,
    cell_text,
    find_column,
    is_missing,
    read_bytes,
    read_table,
    read_text,
    whole_number,
)
from landloom.legend import LandClass, Legend, name_key

BUILT_IN = ("chile", "cropland", "ipcc", "worldcover")
_FIELDS = {
    "code": ("code", "classcode", "value", "pixelvalue", "classid", "classvalue", "gridcode", "id"),
    "name": ("name", "classname", "label", "class", "landcover", "category"),
    "colour": ("colour", "color", "hex", "hexcolor", "hexcolour", "colorcode", "colourcode", "rgb"),
    "parent": ("parent", "parentcode", "parentid", "parentname", "parentclass"),
    "description": ("description", "definition"),
}
_CHANNELS = (("red", "r"), ("green", "g"), ("blue", "b"))

Record = Mapping[str, Any]


def read_legend(source: Legend | StrPath) -> Legend:
    """Return a legend by its built-in name, or from a table, TOML, a QGIS style or a map."""
    if isinstance(source, Legend):
        return source
    if (name := str(source).lower()) in BUILT_IN:
        text = files("landloom.legend").joinpath(f"builtin/{name}.toml").read_text("utf-8")
        return _from_records(tomllib.loads(text)["classes"])
    path = Path(source)
    readers = {".toml": _from_toml, ".qml": _from_style, ".tif": _from_map, ".tiff": _from_map}
    reader = {**readers, **dict.fromkeys(TABLE_SUFFIXES, _from_table)}.get(path.suffix.lower())
    if reader is None:
        raise LegendError(
            f"'{source}' is not a legend. Give a .csv, .xlsx, .toml or .qml file, "
            f"or one of {listing(BUILT_IN)}."
        )
    try:
        return reader(path)
    except (LegendError, tomllib.TOMLDecodeError, ElementTree.ParseError, RecursionError) as error:
        raise LegendError(f"In the legend {path}: {str(error).rstrip('.')}.") from error


def _fields(record: Record) -> dict[str, str]:
    def cell(aliases: Sequence[str]) -> str:
        text = cell_text(record.get(find_column(record, aliases) or ""))
        return "" if is_missing(text) else text

    fields = {field: cell(aliases) for field, aliases in _FIELDS.items()}
    if not fields["colour"] and all(channels := [cell(aliases) for aliases in _CHANNELS]):
        fields["colour"] = ",".join(channels)
    if whole_number(fields["name"]) is not None and not fields["code"]:
        fields["code"] = fields["name"]
    return fields


def _from_records(records: Sequence[Record]) -> Legend:
    rows = [row for row in map(_fields, records) if any(row.values())]
    numbered = any(row["code"] for row in rows)
    classes = []
    for position, row in enumerate(rows, start=1):
        code = whole_number(row["code"]) if numbered else position
        if code is None:
            raise LegendError(f"The code of '{row['name']}' is '{row['code']}', not a whole number")
        name = row["name"] or row["description"] or str(code)
        classes.append(LandClass(code, name, row["colour"], None, row["description"]))
    return Legend(
        replace(entry, parent=_parent_code(row["parent"], classes))
        for entry, row in zip(classes, rows, strict=True)
    )


def _parent_code(text: str, classes: Sequence[LandClass]) -> int | None:
    if not text or whole_number(text) is not None:
        return whole_number(text)
    named = [entry.code for entry in classes if name_key(entry.name) == name_key(text)]
    if len(named) != 1:
        raise LegendError(f"The parent '{text}' is the name of {len(named)} classes. Give its code")
    return named[0]


def _from_table(path: Path) -> Legend:
    def is_header(names: Collection[str]) -> bool:
        found = {field for field, aliases in _FIELDS.items() if find_column(names, aliases)}
        return len(found) > 1 and bool(found & {"code", "name"})

    table = read_table(path, is_header, needs="the columns 'code' and 'name'")
    return _from_records([dict(zip(table.columns, row, strict=True)) for row in table.rows])


def _from_toml(path: Path) -> Legend:
    document = tomllib.loads(read_text(path))
    classes = document.get(find_column(document, ("classes", "class")) or "")
    if not isinstance(classes, list) or not all(isinstance(entry, dict) for entry in classes):
        raise LegendError("Write each class as a [[classes]] table with a code and a name")
    return _from_records(classes)


def _from_style(path: Path) -> Legend:
    root = ElementTree.fromstring(read_bytes(path))
    entries = [*root.iterfind(".//paletteEntry"), *root.iterfind(".//colorrampshader/item")]
    records = [dict(entry.attrib) for entry in entries] or _vector_categories(root)
    if not records:
        raise LegendError("The style lists no classes. Save a paletted or categorised style")
    return _from_records(records)


def _vector_categories(root: ElementTree.Element) -> list[dict[str, str]]:
    colours = {
        symbol.get("name"): option.get("value") or option.get("v", "")
        for symbol in root.iterfind(".//renderer-v2/symbols/symbol")
        for option in symbol.iter()
        if "color" in (option.get("name"), option.get("k"))
    }
    records = []
    for category in root.iterfind(".//renderer-v2/categories/category"):
        value, colour = category.get("value", ""), colours.get(category.get("symbol"), "")
        if whole_number(value) is not None:
            records.append({"code": value, "name": category.get("label", ""), "colour": colour})
        elif not is_missing(value):
            records.append({"name": value, "colour": colour})
    return records


def _from_map(path: Path) -> Legend:
    with open_raster(path) as dataset:
        records = read_records(dataset).get("legend")
    if not records:
        raise LegendError("This raster carries no legend. Give its .qml style or a table")
    return Legend.from_records(records)
