"""Rows of cells to documents: find the header under any title, then the text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from itertools import chain, islice, zip_longest
from typing import IO, Any

from .columns import (
    SAMPLE_ROWS,
    NoTextColumn,
    choose_text_column,
    is_prose,
    row_document,
    same_name,
)
from .documents import Document, InputError, ReadOptions
from .streams import open_archive

Cells = Sequence[Any]
Row = tuple[int, Cells | InputError]
"""A line number, with the cells that start on it or the reason that there are none."""


def read_table(
    rows: Iterable[Row], name: str, options: ReadOptions
) -> Iterator[Document]:
    filled = (row for row in rows if isinstance(row[1], InputError) or width(row[1]))
    head = list(islice(filled, SAMPLE_ROWS))
    if not head:
        return
    sound = [(n, cells) for n, cells in head if not isinstance(cells, InputError)]
    if not sound:
        raise InputError(head[0][1])
    index = find_header([cells for _, cells in sound], options.text_column)
    header_line, header = sound[index]
    names = _column_names(header)
    sample = [dict(zip(names, cells, strict=False)) for _, cells in sound[index + 1 :]]
    column = _text_column(names, sample, options.text_column)
    for number, cells in chain(head, filled):
        source = f"{name}:{number}"
        if isinstance(cells, InputError):
            yield Document.failed(source, cells)
        elif number > header_line and cells != header:
            yield _document(cells, names, column, source)


def width(cells: Cells) -> int:
    """The number of cells up to the last that holds something."""
    return max((i for i, cell in enumerate(cells, 1) if str(cell).strip()), default=0)


def find_header(rows: Sequence[Cells], text_column: str | None) -> int:
    """The row that names the text column, else the first as full as most rows."""
    for index, cells in enumerate(rows):
        if any(same_name(cell, text_column or "text") for cell in cells):
            return index
        if any(map(is_prose, cells[1:])):
            break
    counts = [sum(bool(str(cell).strip()) for cell in cells) for cells in rows]
    # pandas leaves the name of its index column empty.
    widths = [c + (not str(r[0]).strip()) for c, r in zip(counts, rows, strict=True)]
    usual = max(Counter(counts).items(), key=lambda item: item[::-1])[0]
    return next(index for index, found in enumerate(widths) if found >= usual)


def _column_names(header: Cells) -> list[str]:
    names = [str(cell).strip() for cell in header]
    unnamed = [not name for name in names]
    twice = {name for name, count in Counter(names).items() if count > 1}
    if any(same_name(name, "text") for name in twice):
        raise InputError("Two columns are named 'text'. Rename one of them.")
    return [
        f"{name or 'column'}_{number}" if is_unnamed or name in twice else name
        for number, (name, is_unnamed) in enumerate(zip(names, unnamed, strict=True), 1)
    ]


def _text_column(
    names: list[str], sample: list[dict[str, Any]], wanted: str | None
) -> str:
    column = choose_text_column(names, sample, wanted)
    if wanted is None and is_prose(column):
        raise InputError(
            f"The table seems to have no header: its first row has {column!r:.60}. "
            "Add a row that names that column 'text' or, if this is its name, pass it "
            "to --text-column."
        )
    return column


def _document(cells: Cells, names: list[str], column: str, source: str) -> Document:
    if width(cells) > len(names):
        return Document.failed(
            source,
            f"This row has {width(cells)} cells and the header has {len(names)}. "
            "Put quotes around a text that holds the separator.",
        )
    row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
    return row_document(row, column, source)


def read_xlsx(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    """Every visible sheet that has a text column."""
    import openpyxl

    archive = open_archive(file, max_xml_mb=500)
    workbook = openpyxl.load_workbook(archive, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    failures, has_text = [], False
    for sheet in sheets:
        source = name if len(sheets) == 1 else f"{name}:{sheet.title}"
        # Some programs record the wrong size, which would cut rows off.
        sheet.reset_dimensions()
        rows = ([_value(cell) for cell in row] for row in sheet.values)
        try:
            for document in read_table(enumerate(rows, 1), source, options):
                has_text = True
                yield document
        except NoTextColumn as error:
            failures.append(Document.failed(source, error))
        except InputError as error:
            yield Document.failed(source, error)
    if not has_text:
        yield from failures


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, str):
        # Excel writes a carriage return as _x000D_.
        return unescape(cell)
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    return "" if cell is None else cell
