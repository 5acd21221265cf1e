"""Work out a table's columns from its first rows, for CSV and Excel alike."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from ...errors import InputError
from ...lang.en.labels import TASK_LABEL, TITLE_WORD
from ..document import Document, Row
from ..source import ReadOptions
from .cells import column_of, listed
from .columns import choose_text_column, distinct_names, is_prose
from .header import Cells, Header, find_header
from .rows import Locate, find_writer, row_document

_NAME = re.compile(r"\s*[^\W\d_][^\s\d@]{0,30}( [^\s\d]{1,30}){0,4}\s*")


class Table:
    """A table's header and columns, by which its rows become documents.

    head: The cells of its first rows that hold something, by line. An empty one is "".
    name: Its name in messages.
    numbers: The columns' numbers in the file.
    """

    def __init__(
        self,
        head: Mapping[int, Cells],
        name: str,
        options: ReadOptions,
        numbers: Sequence[int] = range(1, 10**9),
    ) -> None:
        self._name, self._options = name, options
        lines, rows = list(head), list(head.values())
        header = find_header(rows, options.text_column)
        first, below = header.first, header.first + header.n_rows
        self._first_line, self.header_lines = lines[first], lines[first:below]
        self._headings, sample = rows[first:below], rows[below:]

        typed = _typed_names(self._headings, sample)
        self.names = names = distinct_names([cell.strip() for cell in typed], numbers)
        # A copy of the table keeps any spaces around the names.
        self.typed_names = distinct_names(typed, numbers)
        # What each column holds, where its name doesn't say: a survey's questions.
        is_survey = header.n_rows > 1
        self._captions = rows[first + 1] if is_survey else _caption_names(typed, sample)
        # A spreadsheet may save thousands of empty columns, which are passed over.
        self._used = _filled_columns([typed, *sample], len(typed))

        used = [names[index] for index in self._used]
        values = [{names[i]: r[i] for i in self._used if i < len(r)} for r in sample]
        self.text_path = choose_text_column(used, values, options)
        self.text_column = column_of(used, self.text_path)
        self.text_index = names.index(self.text_column)
        if header.certainty == "unknown":
            raise InputError(
                f"Line {lines[first]}, with {listed(names)}, could be the "
                "header or the first row. If it is the header, pass "
                f"`text_column={self.text_path!r}`, and if not, "
                f"`text_column='column_{numbers[self.text_index]}'`."
            )
        if doubt := self._describe_doubt(header, rows[:first], lines[first - 1]):
            warnings.warn(f"{name}: {doubt}", stacklevel=1)

    def _describe_doubt(
        self, header: Header, title: list[Cells], last_title_line: int
    ) -> str | None:
        column, is_guessed = self.text_column, not self._options.text_column
        if is_guessed and not header.n_rows:
            return (
                "it seems to have no header, so its first row is read as a text too. "
                "If that is wrong, pass the text column's name to `text_column`."
            )
        if is_guessed and header.certainty == "likely" and is_prose(column):
            return (
                f"its first row, with {column[:40]!r}…, is taken for the header. If "
                "that is a text, add a row above it that names the column 'text'."
            )
        if any(is_prose(cell) and len(cell) > 200 for row in title for cell in row):
            return "the prose above its header is not read. Move it into a row."
        if any(len(row) - row.count("") >= len(self._used) > 1 for row in title):
            return f"its lines up to {last_title_line} are taken for a title."
        return None

    def is_heading(self, line: int, cells: Cells) -> bool:
        """Check whether a row is a title, the header, or a repeat of the header."""
        return line < self._first_line or cells in self._headings

    def name_cells(self, cells: Cells) -> dict[str, Any]:
        """Map the columns' names to a row's cells, without the columns never used."""
        values = {self.names[index]: cells[index] for index in self._used}
        if len(cells) - cells.count("") > sum(cell != "" for cell in values.values()):
            named = zip(self.names, cells, strict=True)
            values |= {name: cell for name, cell in named if cell != ""}
        return values

    def document(
        self, row: Row, values: Mapping[str, Any], locate: Locate | None = None
    ) -> Document:
        """Make a row's document from its `values`, as `name_cells` gives them."""
        path, options = self.text_path, self._options
        document = row_document(row, values, path, self._name, options, locate)
        cells = (values.get(name, "") for name in self.names)
        captioned = zip(map(str, self._captions), cells, strict=False)
        writer = find_writer(captioned, has_id=True)
        return replace(document, writer=writer) if writer else document


def _typed_names(headings: list[Cells], sample: list[Cells]) -> list[str]:
    """List the header's cells or, without a header, an empty name for each column."""
    if not headings:
        widths = Counter(len(cells) for cells in sample if any(map(is_prose, cells)))
        return [""] * max(widths, key=widths.__getitem__, default=0)
    names = list(map(str, headings[0]))
    if sum(name.strip() == "text" for name in names) > 1:
        raise InputError("Two columns are named 'text'. Rename one of them.")
    return names


def _filled_columns(rows: list[Cells], width: int) -> list[int]:
    return sorted({i for row in rows for i, c in enumerate(row[:width]) if c != ""})


def _caption_names(header: list[str], rows: list[Cells]) -> list[str]:
    """Give a caption to an unnamed column of names that opens the table."""
    columns = zip_longest(*rows, fillvalue="")
    for index, (name, cells) in enumerate(zip(header, columns, strict=False)):
        is_title = TITLE_WORD.search(name) and not any(header[1:])
        if name.strip() and not (is_title or TASK_LABEL.fullmatch(name)):
            break
        filled = [str(cell) for cell in cells if cell != ""]
        if 2 * len(set(filled)) > len(cells) and all(map(_NAME.fullmatch, filled)):
            return [""] * index + ["name"]
    return []
