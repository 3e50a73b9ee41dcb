"""Finding the places in a table: two columns of coordinates, or one of geometry."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from landloom.errors import TableError, listing
from landloom.geodata.tables import Table, column_key, find_column, is_missing

_LONGITUDE = ("longitude", "lon", "long", "lng", "longitud", "decimallongitude", "centerlon")
_LATITUDE = ("latitude", "lat", "latitud", "decimallatitude", "centerlat")
_X = (
    "x",
    "easting",
    "east",
    "xcoord",
    "xcoordinate",
    "coordx",
    "pointx",
    "centerx",
    "utmx",
    "utme",
)
_Y = (
    "y",
    "northing",
    "north",
    "ycoord",
    "ycoordinate",
    "coordy",
    "pointy",
    "centery",
    "utmy",
    "utmn",
)
_GEOMETRY = ("geometry", "wkt", "geom", "thegeom", "wktgeom", "geo", "samplegeom")
NEEDED = "coordinates: 'longitude' and 'latitude', 'x' and 'y', or 'geometry'"

_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEW+-]?) ?{_PART} ?(?:[°º] ?(?:{_PART} ?['′’] ?(?:{_PART} ?(?:[\"″”]|''))?)?)? ?([NSEW]?)"
)


def _by_word(names: Collection[str], words: Sequence[str]) -> str | None:
    """Return the one column, such as 'gps_lat', that has one of these words in its name."""
    found = [n for n in names if set(map(column_key, re.split(r"[\W_]", str(n)))) & set(words)]
    return found[0] if len(found) == 1 else None


def place_columns(names: Collection[str]) -> tuple[list[str], bool]:
    """Return the columns that give each row's place, and whether they are known to be degrees."""
    choices = [
        ([find_column(names, _LONGITUDE), find_column(names, _LATITUDE)], True),
        ([find_column(names, _X), find_column(names, _Y)], False),
        ([find_column(names, _GEOMETRY)], False),
        ([_by_word(names, _LONGITUDE), _by_word(names, _LATITUDE)], True),
    ]
    for columns, degrees in choices:
        if all(columns) and len(set(columns)) == len(columns):
            return [name for name in columns if name], degrees
    return [], False


def parse_number(text: str) -> float:
    """Parse a number with either decimal mark, or degrees, minutes and seconds."""
    text = text.replace("−", "-").upper().lstrip("'")
    if angle := _ANGLE.fullmatch(text):
        before, *parts, after = angle.groups("0")
        size = sum(float(part.replace(",", ".")) / 60**i for i, part in enumerate(parts))
        return -size if {before, after} & {"-", "S", "W"} else size
    text = re.sub(r"[ '’]", "", text)
    marks = re.findall(r"[.,]", text)
    if len(marks) > 1:  # thousands are grouped, by whichever mark comes first
        text = text.replace(marks[0], "")
    number = float(text.replace(",", "."))
    if not np.isfinite(number):
        raise ValueError(text)
    return number


def number_column(table: Table, column: str, name: str) -> NDArray[np.float64]:
    """Return a column as numbers, with NaN where a cell is empty."""
    numbers = np.full(len(table.rows), np.nan)
    for row, text in enumerate(table.column(column)):
        try:
            numbers[row] = np.nan if is_missing(text) else parse_number(text)
        except ValueError:
            raise TableError(
                f"Line {table.lines[row]} of {name} has '{text}' under '{column}', "
                "which is not a number."
            ) from None
    return numbers


def table_geometry(table: Table, columns: Sequence[str], name: str) -> NDArray[Any]:
    """Return a geometry for each row, or None where its place is left empty."""
    if len(columns) == 2:
        x, y = (number_column(table, column, name) for column in columns)
        points = shapely.points(x, y)
        points[np.isnan(x + y)] = None
        return points
    texts = table.column(columns[0])
    parsers = (shapely.from_geojson if text[:1] == "{" else shapely.from_wkt for text in texts)
    shapes = [parse(text, on_invalid="ignore") for parse, text in zip(parsers, texts, strict=True)]
    cells = zip(table.lines, texts, shapes, strict=True)
    if bad := [line for line, text, shape in cells if shape is None and not is_missing(text)]:
        raise TableError(f"In {name}, '{columns[0]}' is not WKT or GeoJSON on line {listing(bad)}.")
    return np.array(shapes, dtype=object)
