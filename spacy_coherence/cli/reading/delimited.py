"""CSV and TSV, with whichever separator the file turns out to have."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from .columns import SAMPLE_ROWS, is_prose, same_name
from .documents import Document, InputError, ReadOptions
from .streams import MAX_CHARS, TOO_LONG, check_decoded, read_lines
from .tables import Row, find_header, read_table

Line = tuple[int, str | None]

_SEPARATORS = ",;\t|"
# Stands for no separator, in a table of one column.
_UNIT_SEPARATOR = "\x1f"


def read_delimited(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[Document]:
    csv.field_size_limit(MAX_CHARS)
    lines = (
        (number, line)
        for number, line in read_lines(file, options.encoding)
        # Excel's hint at the separator is no part of the table.
        if number > 1 or not (line or "").lstrip('"').startswith("sep=")
    )
    head = list(islice(lines, 5 * SAMPLE_ROWS))
    # csv.Sniffer is misled by the commas and apostrophes of prose.
    separator = max(
        _SEPARATORS + _UNIT_SEPARATOR, key=lambda s: _fit(head, s, options.text_column)
    )
    yield from read_table(_rows(chain(head, lines), separator), name, options)


def _fit(lines: list[Line], separator: str, text_column: str | None) -> tuple:
    """How well a separator makes a table of the lines: higher is better."""
    parsed = [
        cells for _, cells in islice(_rows(lines, separator), SAMPLE_ROWS) if cells
    ]
    rows = [cells for cells in parsed if not isinstance(cells, InputError)]
    rows = [cells for cells in rows if any(map(str.strip, cells))]
    if not rows:
        return ()
    header = rows[find_header(rows, text_column)]
    names_text = any(same_name(cell, text_column or "text") for cell in header)
    has_columns = len(header) > 1 and (names_text or not any(map(is_prose, header)))
    n_fitting = sum(len(cells) == len(header) for cells in rows)
    return names_text, has_columns, n_fitting, len(header), separator == _UNIT_SEPARATOR


def _rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Parse the lines. After a stray quote, go on from the line below it."""
    source = iter(lines)
    put_back: deque[Line] = deque()
    taken: list[Line] = []

    def take() -> str:
        taken.append(put_back.popleft() if put_back else next(source))
        line = taken[-1][1]
        if line is None:
            raise csv.Error
        return line

    def start_reader() -> Iterator[list[str]]:
        return csv.reader(
            iter(take, None), delimiter=separator, strict=True, skipinitialspace=True
        )

    reader = start_reader()
    while True:
        taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            put_back.extendleft(reversed(taken[1:]))
            reader = start_reader()
            yield taken[0][0], _without_quoting(taken[0][1], separator)
            continue
        if cells is None:
            return
        if separator == "\t" and _are_whole_rows(taken, len(cells)):
            yield from ((n, _without_quoting(line, separator)) for n, line in taken)
        else:
            yield taken[0][0], _decoded(cells)


def _are_whole_rows(lines: list[Line], n_cells: int) -> bool:
    """Whether lines that a quote joins are each a row, as in a TSV with no quoting."""
    rows = [str(line).split("\t") for _, line in lines]
    return min(len(rows), n_cells) > 1 and all(
        len(cells) == n_cells and cells[0] for cells in rows
    )


def _without_quoting(line: str | None, separator: str) -> list[str] | InputError:
    if line is None:
        return InputError(TOO_LONG)
    if separator in ("\t", _UNIT_SEPARATOR):
        # Such files seldom quote their cells, so the quote is the text's own.
        return _decoded(line.rstrip("\r\n").split(separator))
    return InputError(
        "A quoted cell is not closed, or goes on after its closing quote. "
        'Write a quote inside a cell as "".'
    )


def _decoded(cells: list[str]) -> list[str] | InputError:
    try:
        return list(map(check_decoded, cells))
    except InputError as error:
        return error
