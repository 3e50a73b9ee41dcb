"""The small tables of an assessment: error matrices, amounts by class, and crosswalks."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landloom.errors import TableError, listing
from landloom.geodata.coordinates import number_column
from landloom.geodata.rasters import StrPath
from landloom.geodata.tables import (
    Table,
    column_key,
    find_column,
    label_key,
    read_table,
    whole_number,
)

_NAMES = (
    "class",
    "stratum",
    "strata",
    "name",
    "classname",
    "mapclass",
    "label",
    "code",
    "value",
    "id",
)
AREA = ("area", "areaha", "hectares", "ha", "mappedarea", "areakm2", "km2", "aream2")
PIXELS = ("pixels", "count", "pixelcount", "npixels", "size")
POINTS = ("points", "n", "samples", "size", "count")
_MARGIN = re.compile(
    r"(grand|row|col|column)?(totals?|sums?|all)|(users?|producers?|overall)acc.*|ua|pa|kappa"
)
_GROUPED = re.compile(r"\d{1,3}([., '’]\d{3})+")


def _is_margin(name: str) -> bool:
    return bool(_MARGIN.fullmatch(column_key(name)))


def _count(text: str) -> int | None:
    if text in ("", "-", "–"):
        return 0
    grouped = _GROUPED.fullmatch(text) and not re.fullmatch(r"0.*", text)
    count = int(re.sub(r"\D", "", text)) if grouped else whole_number(text)
    return count if count is not None and count >= 0 else None


def read_matrix(source: StrPath) -> tuple[list[str], NDArray[np.int64]]:
    """Read counts with map classes in rows and reference classes in columns; match them by name."""
    table = read_table(
        source,
        lambda row: sum(map(bool, list(row)[1:])) > 1,
        needs="the reference classes' names",
        corner=True,
    )
    names = table.column(table.columns[0])
    known = {label_key(name) for name in names} & {label_key(name) for name in table.columns}

    def is_class(name: str, cells: Sequence[str]) -> bool:
        counts = any(re.search(r"\d", cell) for cell in cells)
        return bool(name) and not _is_margin(name) and (counts or label_key(name) in known)

    rows = [index for index, row in enumerate(table.rows) if is_class(row[0], row[1:])]
    columns = [name for name in table.columns[1:] if is_class(name, table.column(name))]
    mapped = [names[index] for index in rows]
    for side in (mapped, columns):
        if len(set(map(label_key, side))) < len(side):
            raise TableError(f"In {source}, a class is listed twice among {listing(side)}.")
    if not set(map(label_key, mapped)) & set(map(label_key, columns)):
        raise TableError(
            f"In {source}, the rows ({listing(mapped, 4)}) and the columns ({listing(columns, 4)}) "
            "share no name. Put the classes' names in the first row and in the first column."
        )
    classes: dict[str, str] = {}
    for name in (*mapped, *columns):
        classes.setdefault(label_key(name), name)
    order, cells = list(classes), np.zeros((len(classes), len(classes)), np.int64)
    for column in columns:
        for index in rows:
            if (count := _count(text := table.column(column)[index])) is None:
                raise TableError(
                    f"Line {table.lines[index]} of {source} has '{text}' under '{column}'. "
                    "An error matrix holds counts of points."
                )
            cells[order.index(label_key(names[index])), order.index(label_key(column))] = count
    if not cells.any():
        raise TableError(f"{source} counts no points.")
    return list(classes.values()), cells


def _amounts(table: Table, column: str, source: StrPath) -> NDArray[np.float64]:
    """Read numbers where '18,000' may be 18 or 18000: other cells must say which mark is which."""
    texts = table.column(column)
    unsure = [text for text in texts if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)]
    numbers = number_column(table, column, Path(source).name)
    for mark in {text[-4] for text in unsure}:
        other, rest = "," if mark == "." else ".", [text for text in texts if text not in unsure]
        groups = any(
            re.search(rf"\{mark}\d{{3}}[.,]", t) or re.search(rf"\{other}(\d\d?|\d{{4,}})$", t)
            for t in rest
        )
        decimal = any(re.search(rf"^(0|\d{{4,}})\{mark}|\{mark}(\d\d?|\d{{4,}})$", t) for t in rest)
        if not groups and not decimal and (mark == "," or all(t.endswith("0") for t in unsure)):
            raise TableError(
                f"In {source}, '{unsure[0]}' under '{column}' may have a decimal mark or a "
                "thousands mark. Save the numbers without thousands marks."
            )
        if groups:
            numbers[[text in unsure and text[-4] == mark for text in texts]] *= 1000
    return numbers


class Amounts:
    """A number for each class or stratum, which may be looked up by any of its table's names.

    Attributes:
        column: The column that was read.
    """

    def __init__(self, source: StrPath, aliases: Sequence[str]) -> None:
        def is_header(row: Collection[str]) -> bool:
            return bool(find_column(row, _NAMES) and find_column(row, aliases))

        table = read_table(source, is_header, needs=f"the columns 'class' and '{aliases[0]}'")
        self._source, self.column = source, str(find_column(table.columns, aliases))
        namers = [
            table.column(name) for alias in _NAMES if (name := find_column(table.columns, [alias]))
        ]
        kept = [
            row for row in range(len(table.rows)) if not any(_is_margin(n[row]) for n in namers)
        ]
        self._names = [[names[row] for row in kept] for names in namers]
        self._values = _amounts(table, self.column, source)[kept] * self._hectares()
        for name, value in zip(self._names[0], self._values, strict=True):
            if not value >= 0:
                raise TableError(f"In {source}, '{name}' needs zero or more as '{self.column}'.")

    def _hectares(self) -> float:
        unit = column_key(self.column).replace("²", "2")
        return 100 if re.search("km2|sqkm", unit) else 1e-4 if re.search("m2$|sqm$", unit) else 1

    def of(self, *spellings: Sequence[Any], needed: Any = True) -> NDArray[np.float64]:
        """Return the numbers of some classes, given in one or more spellings, such as by code.

        The table must list those that are `needed`, and no others with an amount.
        """
        pairs = [(asked, names) for asked in spellings for names in self._names]
        asked, names = max(
            pairs, key=lambda p: len(set(map(label_key, p[0])) & set(map(label_key, p[1])))
        )
        amounts = dict(zip(map(label_key, names), self._values, strict=True))
        keys = list(map(label_key, asked))
        if len(amounts) < len(names):
            raise TableError(f"{self._source} lists a class twice: {listing(names)}.")
        absent = np.array([key not in amounts for key in keys]) & needed
        if absent.any():
            lacking = listing(np.array(spellings[0])[absent])
            raise TableError(
                f"{self._source} gives nothing for {lacking}. It lists {listing(names)}."
            )
        if unused := [
            name for name in names if label_key(name) not in keys and amounts[label_key(name)]
        ]:
            raise TableError(
                f"{self._source} lists {listing(unused)}, but the strata here are "
                f"{listing(spellings[0])}. Every stratum needs points: merge it with another, "
                "or add some."
            )
        return np.array([amounts.get(key, 0) for key in keys], float)


def read_crosswalk(source: StrPath) -> list[tuple[str, str]]:
    """Read pairs of a map class and a reference class that mean the same."""
    sides = (
        ("map", "mapclass", "mapcode", "to"),
        ("reference", "referenceclass", "ref", "refclass", "from"),
    )
    table = read_table(
        source,
        lambda row: all(find_column(row, side) for side in sides),
        needs="the columns 'map' and 'reference'",
    )
    mapped, reference = (table.column(find_column(table.columns, side)) for side in sides)
    return [pair for pair in zip(mapped, reference, strict=True) if all(pair)]
