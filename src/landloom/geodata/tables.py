"""Tables as people save them: any separator, a title above the header, empty rows, Excel."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from landloom.errors import TableError, listing
from landloom.geodata.rasters import StrPath
from landloom.legend import name_key

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
MAX_BYTES = 500 << 20
SEPARATORS = ",;\t| "
_HEADER_WITHIN_ROWS = 50
_RISKY = r"[=+\-@\t\r]"  # at the start of a cell
_NEGATIVE = r"-\d+([.,]\d+)?([eE][+-]?\d+)?\Z"
_UNSEEN = re.compile(r"[\x00-\x1f\ufeff\u200b]")
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<null>", "-", "?"})

Rows = Iterable[Sequence[Any]]


def column_key(name: object) -> str:
    """Reduce a column's name to what identifies it: 'Class Name ' and 'class_name' are one."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def find_column(columns: Iterable[str], aliases: Sequence[str]) -> str | None:
    """Return the column with the first of these keys, ignoring a unit in brackets after it."""
    keyed = {
        column_key(re.sub(r"[(\[].*", "", str(name))): name for name in reversed(list(columns))
    }
    return next((keyed[alias] for alias in aliases if alias in keyed), None)


def is_missing(text: str) -> bool:
    """Return whether a cell says, in any usual way, that it has no value."""
    return text.strip().casefold() in _MISSING


def whole_number(text: str) -> int | None:
    """Return the integer in '3', '03', '3.0', '3,0' or '3E+00'; '3,000' is ambiguous."""
    text = text.replace("−", "-")
    if found := re.fullmatch(r"([+-]?\d{1,18})(?:[.,](?:0{1,2}|0{4,}))?", text):
        return int(found[1])
    scientific = re.fullmatch(r"[+-]?\d(\.\d+)?[eE][+-]\d\d?", text) and float(text).is_integer()
    return int(float(text)) if scientific else None


def label_key(label: object) -> str:
    """Reduce a class's name or code to what identifies it."""
    number = whole_number(str(label))
    return name_key(str(label)) if number is None else str(number)


def cell_text(value: Any) -> str:
    """Return a value as tidy text. Spreadsheets and shapefiles keep integers as floats."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else " ".join(_UNSEEN.sub(" ", str(value)).split())


@dataclass(frozen=True)
class Table:
    """Cells as text.

    Attributes:
        columns: The header's names.
        rows: Each as long as `columns`; none is empty.
        lines: Each row's number in the file, for messages.
    """

    columns: list[str]
    rows: list[list[str]]
    lines: list[int]

    def column(self, name: str | None) -> list[str]:
        """Return a column's cells; for None, empty ones."""
        if name is None:
            return [""] * len(self.rows)
        index = self.columns.index(name)
        return [row[index] for row in self.rows]


def read_bytes(path: Path) -> bytes:
    """Read a small file whole."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise TableError(f"There is no file {path}.") from error
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """Read a text file in the encodings that editors and spreadsheets write."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(read_bytes(path), cp_isolation=encodings, threshold=1).best()
    if text is None:
        raise TableError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(text)


def _sheet_rows(book: CalamineWorkbook, name: str, *, merges: bool) -> Rows:
    """A cell merged down a column, such as one class for many rows, is given to each row."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def split_text(text: str, separator: str) -> Rows:
    """Return the rows of delimited text."""
    csv.field_size_limit(MAX_BYTES)  # a cell may hold a whole polygon
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _readings(path: Path, sheet: str | None) -> Iterator[tuple[str, Rows]]:
    """Yield each way to take a file as rows: its sheets by name, or its text by separator."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        text = read_text(path)
        yield from (("", split_text(text, separator)) for separator in SEPARATORS)
        return
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        if sheet and sheet not in book.sheet_names:
            raise TableError(f"{path} has no sheet '{sheet}'. It has {listing(book.sheet_names)}.")
        for name in [sheet] if sheet else book.sheet_names:
            yield name, _sheet_rows(book, name, merges=path.suffix.lower() != ".ods")
    except CalamineError as error:
        raise TableError(f"{path} cannot be read as a spreadsheet: {error}.") from error


def _is_total(cells: list[str]) -> bool:
    """Sums follow a total's title. 'Total, Ana, crop' is about something named Total."""
    title, *rest = [cell for cell in cells if cell] or [""]
    if title.casefold() not in ("total", "totals"):
        return False
    return len(rest) < 2 or not any(cell[0].isalpha() and not is_missing(cell) for cell in rest)


@dataclass
class Header:
    """The row that names a file's columns, and the places of those that count."""

    path: Path
    line: int
    cells: list[str]
    named: list[int]

    @classmethod
    def find(
        cls, path: Path, rows: Rows, is_header: Callable[[list[str]], bool], fewest: int = 2
    ) -> Self | None:
        """Read rows up to the header, if one is near the top."""
        for line, row in enumerate(islice(rows, _HEADER_WITHIN_ROWS), start=1):
            cells = [cell_text(cell) for cell in row]
            if len(names := list(filter(None, cells))) >= fewest and is_header(cells):
                if repeated := [name for name, count in Counter(names).items() if count > 1]:
                    raise TableError(
                        f"{path} has more than one column named {listing(repeated)}. Rename one."
                    )
                return cls(path, line, cells, [index for index, name in enumerate(cells) if name])
        return None

    def table(self, below: Iterable[tuple[int, Sequence[Any]]]) -> Table:
        """Keep those numbered rows that are not empty, a comment, a total or the header again."""
        table = Table([self.cells[index] for index in self.named], [], [])
        for line, given in below:
            row = [cell_text(cell) for cell in given]
            is_comment = bool(row) and row[0].startswith("# ")
            if any(row[len(self.cells) :]) and not is_comment:
                raise TableError(
                    f"Line {line} of {self.path} has {len(row)} cells, but its header has "
                    f"{len(self.cells)}. Put quotes around a cell that holds the separator."
                )
            cells = [row[index] if index < len(row) else "" for index in self.named]
            if any(cells) and cells != table.columns and not is_comment and not _is_total(cells):
                table.rows.append(cells)
                table.lines.append(line)
        return table


def _below_header(
    path: Path, rows: Rows, is_header: Callable[[list[str]], bool], corner: bool, fewest: int
) -> Table | None:
    if not (header := Header.find(path, rest := iter(rows), is_header, fewest)):
        return None
    below, first = list(enumerate(rest, start=header.line + 1)), header.named[0]
    if corner and first and any(any(map(cell_text, row[first - 1 : first])) for _, row in below):
        header.named.insert(0, first - 1)
    return header.table(below)


def read_table(
    source: StrPath,
    is_header: Callable[[Collection[str]], bool],
    *,
    needs: str,
    sheet: str | None = None,
    corner: bool = False,
    fewest: int = 2,
) -> Table:
    """Read a delimited text file or a spreadsheet.

    Args:
        source: The file.
        is_header: Whether a row holds the names that the caller needs. It settles the separator,
            the sheet and the header's row.
        needs: Those names in words, for the message when no row has them.
        sheet: The sheet, where several would do.
        corner: Keep a first column that has no name, as a matrix has.
        fewest: How many columns a header has at least.
    """
    path, tables = Path(source), {}
    for name, rows in _readings(path, sheet):
        if name not in tables and (table := _below_header(path, rows, is_header, corner, fewest)):
            tables[name] = table
    if not tables:
        raise TableError(f"{path} has no header row with {needs}.")
    filled = {name: table for name, table in tables.items() if table.rows}
    if not filled:
        raise TableError(f"{path} has a header but no rows.")
    if len(filled) > 1:
        raise TableError(f"Several sheets of {path} would do: {listing(filled)}. Use --layer.")
    return next(iter(filled.values()))


def inert_table(frame: Any) -> Any:
    """Return a data frame whose text a spreadsheet shows, and runs none of."""

    def inert(cell: Any) -> Any:
        return (
            f"'{cell}"
            if isinstance(cell, str) and re.match(f"(?!{_NEGATIVE}){_RISKY}", cell)
            else cell
        )

    safe = frame.copy()
    for name, cells in frame.select_dtypes(exclude=["number", "bool", "datetime"]).items():
        if cells.astype("str").str.match(_RISKY).any():
            safe[name] = cells.astype(object).map(inert, na_action="ignore")
    return safe.rename(columns=inert)


def write_table(frame: Any, path: Path) -> None:
    """Write a data frame as CSV that is safe to open in a spreadsheet."""
    inert_table(frame).to_csv(path, index=False, encoding="utf-8-sig")
