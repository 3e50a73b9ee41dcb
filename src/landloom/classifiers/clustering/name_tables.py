"""Reading a table that gives clusters their names."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from landloom.errors import TableError, listing
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import (
    Table,
    cell_text,
    find_column,
    is_missing,
    label_key,
    read_table,
    whole_number,
)

_CLUSTER = ("cluster", "clusters", "clusterid", "clusternumber", "clusterno", "clustercode")
_NUMBER = ("value", "pixelvalue", "number", "id", "code")
_NAME = ("name", "classname", "class", "label", "landcover", "category", "clustername")
_CODE = ("code", "classcode", "classid")
_COLOUR = ("colour", "color")
_OWN_NAME = re.compile(r"cluster[ _]?\d+", re.IGNORECASE)

NameSource = StrPath | Mapping[int, str | int]


class Name(NamedTuple):
    """What one row says of one cluster. `place` finds the row, and `means` are by band."""

    cluster: int
    name: str
    code: int | None
    colour: str
    place: str
    means: dict[str, float]


def _clusters(cell: str, place: str) -> Iterator[int]:
    """Read '3', 'Cluster 3', or several such as '1, 4, 6-8'."""
    text = re.sub(r"clusters?[ _]?|#", "", cell.casefold()).strip()
    if (number := whole_number(text)) is not None:
        yield number
        return
    for part in re.split(r"(?:[,;+& ]|and)+", re.sub(r" ?(-|–|to) ?", "-", text)):
        span = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise TableError(
                f"{place} has '{cell}' for its cluster. Write a number, or several like 1, 4, 6-8."
            )
        yield from range(int(span[1]), int(span[2] or span[1]) + 1)


def _cells(table: Table, column: str | None) -> list[str]:
    return ["" if is_missing(c) or _OWN_NAME.fullmatch(c) else c for c in table.column(column)]


def _columns(table: Table, source: StrPath) -> tuple[str | None, str, str | None]:
    """Return those of the clusters, of the names, and of the classes' codes."""
    clusters = find_column(table.columns, _CLUSTER + _NUMBER)
    others = [name for name in table.columns if name != clusters and any(_cells(table, name))]
    filled = [name for name in others if find_column([name], _NAME + _CODE)]
    numbers = [n for n in filled if None not in map(whole_number, filter(None, _cells(table, n)))]
    names = [name for name in filled if name not in numbers and find_column([name], _NAME)]
    if not (names := names or numbers):
        raise TableError(f"{source} names no cluster. Fill in its column 'name'.")
    if len(names) > 1:
        raise TableError(f"Several columns of {source} hold names: {listing(names)}. Keep one.")
    codes = [name for name in filled if name != names[0]] or numbers
    return clusters, names[0], codes[0] if codes else None


def _means(columns: list[str], row: list[str]) -> dict[str, float]:
    """Return those that `--table` wrote, if they are still plain numbers."""
    return {
        column.removeprefix("mean_"): float(cell.replace(",", "."))
        for column, cell in zip(columns, row, strict=True)
        if column.startswith("mean_") and re.fullmatch(r"-?\d+([.,]\d+)?", cell)
    }


def _from_table(source: StrPath) -> Iterator[Name]:
    def is_header(names: Collection[str]) -> bool:
        clusters = find_column(names, _CLUSTER + _NUMBER)
        return bool(clusters and find_column(set(names) - {clusters}, _NAME + _CODE))

    table = read_table(source, is_header, needs="the columns 'cluster' and 'name'")
    clusters, *others = *_columns(table, source), find_column(table.columns, _COLOUR)
    cells = table.column(clusters), *(_cells(table, column) for column in others)
    for line, row, cell, name, code, colour in zip(table.lines, table.rows, *cells, strict=True):
        place = f"Line {line} of {source}"
        if code and whole_number(code) is None:
            raise TableError(f"{place} has the code '{code}', which is not a whole number.")
        for cluster in _clusters(cell, place) if name or code else ():
            number = whole_number(code)
            shown = name if name and name != code else str(number)
            yield Name(cluster, shown, number, colour, place, _means(table.columns, row))


def _from_mapping(names: Mapping[Any, Any]) -> Iterator[Name]:
    for key, value in names.items():
        name, place = cell_text(value), f"The entry {key!r}"
        for cluster in () if is_missing(name) else _clusters(cell_text(key), place):
            yield Name(cluster, name, whole_number(name), "", place, {})


def read_names(source: NameSource) -> dict[int, Name]:
    """Return the name of each cluster that has one, from a table's file or a mapping."""
    names: dict[int, Name] = {}
    for row in _from_mapping(source) if isinstance(source, Mapping) else _from_table(source):
        if label_key((first := names.setdefault(row.cluster, row)).name) != label_key(row.name):
            raise TableError(
                f"{row.place} calls cluster {row.cluster} '{row.name}', but it is already "
                f"'{first.name}'. Give each cluster one name."
            )
    return names
