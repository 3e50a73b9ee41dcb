"""Tables of millions of rows, read by Arrow under the rules of `read_table`."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from landloom.errors import TableError
from landloom.geodata.tables import (
    SEPARATORS,
    WORKBOOK_SUFFIXES,
    Header,
    Table,
    read_table,
    read_text,
    split_text,
)

_HEAD = 1 << 20


def _as_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table.rows, table.lines, table.columns, dtype="str")


def _split(text: str, separator: str, header: Header) -> tuple[pd.DataFrame, dict[int, Any]]:
    """Return the rows that are as long as the header, and the others, each by its number."""
    ragged: dict[int, Any] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number] = next(iter(split_text(row.text, separator)), [])
        return "skip"

    def parse(handler: Any) -> pd.DataFrame:
        names = [str(index) for index in range(len(header.cells))]
        return csv.read_csv(
            data,
            csv.ReadOptions(use_threads=not handler, column_names=names, block_size=8 << 20),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values='"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).to_pandas()

    data = pa.py_buffer(text.encode())
    try:
        frame = parse(None)
    except pa.ArrowInvalid:  # only one thread can number the rows
        try:
            frame = parse(set_aside)
        except pa.ArrowInvalid as error:
            raise TableError(
                f"A row of {header.path} is over 8 MB long. Is a quote not closed?"
            ) from error
    frame.index = pd.RangeIndex(1, len(frame) + len(ragged) + 1).difference(list(ragged))
    return frame.loc[header.line + 1 :], {n: row for n, row in ragged.items() if n > header.line}


def _refuse_open_quote(cells: pd.Series, separator: str, header: Header) -> None:
    """A quote that is not closed takes in the rows after it."""
    mark = re.escape(separator)
    row = rf"\n(?:[^\n{mark}]*{mark}){{{len(header.cells) - 1}}}[^\n{mark} ]"
    if len(lines := cells.index[cells.str.contains(row)]):
        raise TableError(f"Line {lines[0]} of {header.path} opens a quote that it does not close.")


def _below(text: str, separator: str, header: Header) -> pd.DataFrame:
    frame, odd = _split(text, separator, header)
    if '"' in text:
        last = pd.Series({line: row[-1] for line, row in odd.items() if row}, dtype="str")
        for cells in (last, *(column for _, column in frame.items())):
            _refuse_open_quote(cells, separator, header)
    # The few rows that `Header.table` might leave out are shown to it.
    first, name = pa.array(frame.iloc[:, header.named[0]]), header.cells[header.named[0]]
    unusual = compute.match_substring_regex(first, r"^(?:[^\pL\pN]|$|(?i:total))")
    doubtful = np.asarray(compute.or_(unusual, compute.equal(first, name)))
    odd |= zip(frame.index[doubtful], frame[doubtful].to_numpy(), strict=True)
    kept = _as_frame(header.table(sorted(odd.items(), key=lambda item: item[0])))
    frame = frame.iloc[:, header.named].set_axis(kept.columns, axis=1)
    return pd.concat([frame[~doubtful], kept]).sort_index() if odd else frame


def read_frame(
    path: Path, is_header: Callable[[Collection[str]], bool], *, needs: str, sheet: str | None
) -> pd.DataFrame:
    """Return a table's cells as text, indexed by line. They may still need `cell_text`."""
    text = "" if path.suffix.lower() in WORKBOOK_SUFFIXES else read_text(path)
    head = text[:_HEAD]
    for separator in SEPARATORS.strip(" "):
        header = Header.find(path, split_text(head, separator), is_header)
        # Arrow takes a quote after a space as text.
        if (
            header
            and f'{separator} "' not in head
            and len(frame := _below(text, separator, header))
        ):
            return frame
    return _as_frame(read_table(path, is_header, needs=needs, sheet=sheet))
