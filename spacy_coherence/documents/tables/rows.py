"""Make a Document from each row of a table, with its text, id and other fields."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any, TypeAlias

from ...errors import InputError
from ...lang.en.labels import TASK_LABEL, TITLE_WORD, WRITER_COLUMN
from ...records import Fields
from ..document import Document, Row, with_context
from ..formats.markdown import parse_markdown
from ..formats.thoughts import without_thoughts
from ..positions import SourceMap
from ..prose import Prose
from ..source import MAX_CHARS, TOO_LONG, ReadOptions, Source
from . import logs
from .cells import MISSING, beside, column_of, listed, same_name, trail
from .columns import choose_text_column, distinct_names, is_prose, take_sample
from .header import Cells, Header, find_header

Locate: TypeAlias = Callable[[Row, str], SourceMap | None]
"""Maps a text in a row to its place in the file."""

_NAME = re.compile(r"\s*[^\W\d_][^\s\d@]{0,30}( [^\s\d]{1,30}){0,4}\s*")


def read_named_rows(
    rows: Iterator[Row], source: Source, locate: Locate | None = None
) -> Iterator[Document]:
    """Read rows that name their own fields, as those of JSON and Parquet do."""
    options, head = source.options, take_sample(rows, lambda row: row.size)
    reader = RowReader(source.name, options, options.text_column or "text", locate)
    if sample := [row.as_dict() for row in head if row.error is None]:
        names = list(dict.fromkeys(chain.from_iterable(sample)))
        reader.text_path = choose_text_column(names, sample, options)
    return (reader.document(row, row.as_dict()) for row in chain(head, rows))


@dataclass
class RowReader:
    """Reads the text in each row of a file or a sheet, and keeps its other values."""

    name: str
    options: ReadOptions
    text_path: str
    """The text's column or dotted path. A row from a model's log may use another."""
    locate: Locate | None = None

    def document(self, row: Row, values: Fields) -> Document:
        name, options = f"{self.name}:{row.line}", self.options
        if row.error:
            return Document.failed(name, row.error, row)
        try:
            values = _as_json(values)
        except RecursionError:
            return Document.failed(name, "This row is nested too deeply.", row)
        id_column, row_id = trail(values, options.id_column or "id")[-1]
        has_id = row_id not in (None, "", MISSING)
        fields = {key: value for key, value in values.items() if key != id_column}
        writer = _find_writer(values.items(), has_id=has_id)
        row_id = row_id if has_id else name
        document = Document(row_id, name, fields=fields, row=row, writer=writer)
        try:
            if isinstance(row.original, str) and row.size > MAX_CHARS:
                fields.pop(column_of(values, self.text_path), None)
                raise InputError(TOO_LONG)
            path = self.text_path
            if not options.text_column:
                path = logs.find_text(values, options.context_column) or path
            steps = trail(values, path)
            others = (*fields.items(), *beside(steps))
            fields = {k: v for k, v in others if k not in (steps[0][0], id_column)}
            document = replace(document, fields=fields, column=path)
            return self._with_text(document, values, steps[-1][1])
        except InputError as error:
            return replace(document, error=str(error))

    def _with_text(self, document: Document, values: Fields, content: Any) -> Document:
        path, prompt, options = str(document.column), None, self.options
        parse: Callable[[str], Prose] = options.markup
        if len(str(content)) > MAX_CHARS:
            raise InputError(TOO_LONG)
        if isinstance(content, list) and same_name(path, "sentences"):
            prose = Prose(" ".join(map(str, content)))
            document = replace(document, prose=prose, annotated=content)
        else:
            if exchange := logs.read_answer(values, path):
                parse = parse if options.markup.name else parse_markdown
                content, prompt = exchange
            elif content is MISSING:
                raise InputError(f"The field {path!r} is missing.")
            elif not isinstance(content, str):
                raise InputError(f"The field {path!r} is {content!r:.40}, not a text.")
            row, text = document.row, content
            if exchange or logs.names_answer(path):
                text = without_thoughts(text)
                prompt = prompt or logs.find_prompt(values)
            source_map = self.locate(row, content) if self.locate and row else None
            document = replace(document, prose=parse(text), source_map=source_map)
        if options.context_column is not None:
            prompt = logs.read_prompt(values, options.context_column)
        return with_context(document, prompt, parse)


class Table(RowReader):
    """A reader of CSV or Excel, which works out the columns from the first rows.

    head: The cells of the first non-empty rows, by line number. An empty cell is "".
    name: The table's name in messages.
    numbers: Each column's number in the file, used to name unnamed columns.
    """

    def __init__(
        self,
        head: Mapping[int, Cells],
        name: str,
        options: ReadOptions,
        numbers: Sequence[int] = range(1, 10**9),
    ) -> None:
        lines, rows = list(head), list(head.values())
        header = find_header(rows, options.text_column)
        first, below = header.first, header.first + header.n_rows
        self._first_line, self.header_lines = lines[first], lines[first:below]
        self._headings, sample = rows[first:below], rows[below:]

        typed = _typed_names(self._headings, sample)
        self.names = names = distinct_names([cell.strip() for cell in typed], numbers)
        # A copy of the table keeps any spaces around the names.
        self.typed_names = distinct_names(typed, numbers)
        # Extra column titles, such as a survey's questions, used to find the writer.
        is_survey = header.n_rows > 1
        self._captions = rows[first + 1] if is_survey else _caption_names(typed, sample)
        # A spreadsheet may save thousands of empty columns, which are passed over.
        filled = (n for row in (typed, *sample) for n, c in enumerate(row) if c != "")
        self._used = sorted({n for n in filled if n < len(typed)})

        used = [names[index] for index in self._used]
        values = [{names[i]: r[i] for i in self._used if i < len(r)} for r in sample]
        super().__init__(name, options, choose_text_column(used, values, options))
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
        column, is_guessed = self.text_column, not self.options.text_column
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

    def name_cells(self, cells: Cells) -> Fields:
        """Map the columns' names to a row's cells, without the columns never used."""
        values = {self.names[index]: cells[index] for index in self._used}
        if len(cells) - cells.count("") > sum(cell != "" for cell in values.values()):
            named = zip(self.names, cells, strict=True)
            values |= {name: cell for name, cell in named if cell != ""}
        return values

    def document(self, row: Row, values: Fields) -> Document:
        """Make a row's document from its `values`, as `name_cells` gives them."""
        document = super().document(row, values)
        cells = (values.get(name, "") for name in self.names)
        captioned = zip(map(str, self._captions), cells, strict=False)
        writer = _find_writer(captioned, has_id=True)
        return replace(document, writer=writer) if writer else document


def _typed_names(headings: list[Cells], sample: list[Cells]) -> list[str]:
    if not headings:
        widths = Counter(len(cells) for cells in sample if any(map(is_prose, cells)))
        return [""] * max(widths, key=widths.__getitem__, default=0)
    names = list(map(str, headings[0]))
    if sum(name.strip() == "text" for name in names) > 1:
        raise InputError("Two columns are named 'text'. Rename one of them.")
    return names


def _caption_names(header: list[str], rows: list[Cells]) -> list[str]:
    """Return captions that label a leading, unnamed column of people's names "name"."""
    columns = zip_longest(*rows, fillvalue="")
    for index, (name, cells) in enumerate(zip(header, columns, strict=False)):
        is_title = TITLE_WORD.search(name) and not any(header[1:])
        if name.strip() and not (is_title or TASK_LABEL.fullmatch(name)):
            break
        filled = [str(cell) for cell in cells if cell != ""]
        if 2 * len(set(filled)) > len(cells) and all(map(_NAME.fullmatch, filled)):
            return [""] * index + ["name"]
    return []


def _find_writer(cells: Iterable[tuple[str, Any]], *, has_id: bool) -> str | None:
    """Find the writer's name in a row. Unless it `has_id`, a student number will do."""
    filled = {
        heading: str(value).strip()
        for heading, value in cells
        if isinstance(value, str | int) and WRITER_COLUMN.fullmatch(heading.strip())
    }
    named = (cell for key, cell in filled.items() if not key.lower().endswith("id"))
    names = dict.fromkeys(n for n in named if n and not any(map(str.isdigit, n)))
    # A sheet may have the full name as well as its parts.
    whole = [n for n in names if not any(f" {n} " in f" {o} " for o in names if o != n)]
    return " ".join(whole or filter(None, () if has_id else filled.values())) or None


def _as_json(value: Any) -> Any:
    """Convert a value to what JSON can hold. The Row keeps the original."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value if isinstance(value, str | int | None) else str(value)
