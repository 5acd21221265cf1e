"""Rows of cells to documents: find the header under any title, then the text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from .columns import (
    SAMPLE_ROWS,
    check_id_column,
    choose_text_column,
    is_prose,
    row_document,
    same_name,
)
from .documents import Document, InputError, ReadOptions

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
    check_id_column(names, options.id_column)
    for number, cells in chain(head, filled):
        source = f"{name}:{number}"
        if isinstance(cells, InputError):
            yield Document.failed(source, cells)
        elif number > header_line and cells != header:
            yield _document(cells, names, column, source, options.id_column)


def width(cells: Cells) -> int:
    """The number of cells up to the last that holds something."""
    return max((i for i, cell in enumerate(cells, 1) if str(cell).strip()), default=0)


def find_header(rows: Sequence[Cells], text_column: str | None) -> int:
    """The row that names the text column, else the first as full as most rows."""
    counts = [sum(bool(str(cell).strip()) for cell in cells) for cells in rows]
    usual = max(Counter(counts).items(), key=lambda item: item[::-1])[0]
    # pandas leaves the name of its index column empty.
    widths = [c + (not str(r[0]).strip()) for c, r in zip(counts, rows, strict=True)]
    full = next(index for index, found in enumerate(widths) if found >= usual)
    # A header that leaves a column unnamed is less full than the data under it.
    if full and counts[full - 1] > 1 and _is_data(rows[full]):
        full -= not _is_data(rows[full - 1])
    for index, cells in enumerate(rows):
        names_text = any(same_name(cell, text_column or "text") for cell in cells)
        # Further down, "text" may be a value, as in a column `type`.
        if names_text and (index <= full or not _is_data(cells)):
            return index
        if any(map(is_prose, cells[1:])):
            break
    return full


def _is_data(cells: Cells) -> bool:
    """Whether a row has prose, or starts with a number."""
    return any(map(is_prose, cells)) or str(cells[0]).strip().isdigit()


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
            f"The table seems to have no header: its first row has {column[:40]!r}… "
            "Add a row that names that column 'text' or, if this is its name, pass it "
            "to --text-column."
        )
    return column


def _document(
    cells: Cells, names: list[str], column: str, source: str, id_column: str | None
) -> Document:
    if width(cells) > len(names):
        return Document.failed(
            source,
            f"This row has {width(cells)} cells and the header has {len(names)}. "
            "Put quotes around a text that holds the separator.",
        )
    row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
    return row_document(row, column, source, id_column)
