"""Read CSV and TSV files, detecting the separator."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from importlib.util import find_spec, module_from_spec
from itertools import chain, dropwhile, islice
from typing import Any

from ...errors import InputError
from ...lang.en.labels import TEXT_COLUMN
from ..document import Document, Row
from ..positions import Anchors, SourceMap
from ..prose import ends_a_sentence
from ..source import MAX_HELD_CHARS, NOT_TEXT, TOO_LONG, UNDECODED, NumberedLine, Source
from ..tables.cells import same_name
from ..tables.columns import SAMPLE_ROWS, is_mostly_prose, is_prose, take_sample
from ..tables.header import Cells, find_header
from ..tables.rows import Table

_SEPARATORS = ",;\t|"
# A dummy separator, used to parse a table that has only one column.
_NO_SEPARATOR = "\x1f"
_NOT_CLOSED = (
    "A quoted cell is not closed, or goes on after its closing quote. "
    'Write a quote inside a cell as "".'
)
_ONE_OR_MORE = (
    "A quote joins lines that could each be a row. If they are, put quotes around "
    'each text, with "" for a quote inside. If not, save the table as .csv.'
)


@cache
def _csv() -> Any:
    """Load a separate copy of the csv parser, so our cell limit affects no one else."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_HELD_CHARS)
    return module


def read_delimited(source: Source) -> Iterator[Document]:
    mended = ((number, line and source.mend(line)) for number, line in source.lines())
    lines = dropwhile(_is_preamble, mended)
    head = take_sample(lines, lambda line: len(line[1] or ""), 5 * SAMPLE_ROWS)
    # Sniffers count punctuation, so the commas in prose mislead them. Instead, try each
    # separator and pick the one that best yields a header and a text column.
    present = [s for s in _SEPARATORS if any(s in (line or "") for _, line in head)]
    (_, is_spaced), separator = max(
        (_fit(head, separator, source.options.text_column), separator)
        for separator in [*present, _NO_SEPARATOR]
    )
    return _read_rows(_rows(chain(head, lines), separator, is_spaced, source), source)


def _read_rows(rows: Iterator[Row], source: Source) -> Iterator[Document]:
    if not (head := take_sample(rows, lambda row: row.size)):
        return
    if not (sound := {row.line: row.values for row in head if row.error is None}):
        raise InputError(head[0].error)
    table = Table(sound, source.name, source.options)
    header = "".join(row.original for row in head if row.line in table.header_lines)
    header = header and source.byte_order_mark + header
    width, table.locate = len(table.names), partial(_locate, table.text_index)
    for row in chain(head, rows):
        if row.error is None and table.is_heading(row.line, row.values):
            continue
        if error := row.error or _find_fault(row, table, header):
            row = row._replace(values=(), header=header, error=error)
            yield table.document(row, {})
        else:
            cells = [*row.values[:width], *[""] * (width - len(row.values))]
            row = row._replace(names=table.typed_names, values=cells, header=header)
            yield table.document(row, table.name_cells(cells))


def _is_preamble(line: NumberedLine) -> bool:
    return str(line[1]).isspace() or str(line[1]).lstrip('"').startswith("sep=")


def is_tab_separated(source: Source) -> bool:
    """Check whether a .txt file is a table, with a header over a column of texts."""
    head, wanted = source.head(), source.options.text_column
    is_utf16 = source.encoding.startswith("utf-16")
    lines = head.splitlines(keepends=True)
    if len(lines) > 1 and same_name(lines[0], wanted or "text"):
        # A table of one column, if Excel wrote it or the user says so.
        return wanted is not None or is_utf16
    if is_utf16 and len(lines) > 2 and TEXT_COLUMN.fullmatch(lines[0].strip()):
        # Excel quotes a cell that has a comma, and leaves no line empty.
        return all(map(str.strip, lines)) and any(line[0] == '"' for line in lines)
    parsed = _sample(enumerate(lines, 1), "\t") if "\t" in head[:2000] else []
    # Require two filled cells, since a tab-indented paragraph has only one.
    rows = [cells for cells in parsed if sum(map(bool, cells)) > 1]
    return len(rows) >= max(2, 0.6 * len(parsed)) and any(
        not is_prose(name)
        and (same_name(name, wanted or "text") or is_mostly_prose(cells))
        for name, *cells in zip(*rows, strict=False)
    )


def _sample(lines: Iterable[NumberedLine], separator: str) -> list[Cells]:
    rows = islice(_rows(lines, separator), SAMPLE_ROWS)
    return [row.values for row in rows if row.error is None]


def _fit(
    lines: list[NumberedLine], separator: str, text_column: str | None
) -> tuple[tuple[int, ...], bool]:
    """Return a sort key for a separator's fit, and whether a space follows it."""
    if not (rows := _sample(lines, separator)):
        return (), False
    first, has_header, _ = find_header(rows, text_column)
    # A first row of data may lack its last cells.
    texts = (cells for cells in rows[first:] if any(map(is_prose, cells)))
    header = rows[first] if has_header else next(texts, rows[first])
    names_text = any(same_name(cell, text_column or "text") for cell in header)
    n_fitting = sum(len(cells) == len(header) for cells in rows)
    is_spaced = {c[:1] for c in header[1:]} - {""} == {" "}
    # If every comma is followed by a space, the "header" may be a sentence split up.
    is_cut_prose = is_spaced and any(map(is_prose, header)) and not names_text
    n_short = sum(len(c) < len(header) and not any(map(is_prose, c)) for c in rows)
    is_regular = bool(has_header) or n_fitting + n_short >= 0.8 * len(rows[first:])
    has_columns = len(header) > 1 and is_regular and not is_cut_prose
    is_whole = separator == _NO_SEPARATOR
    return (names_text, has_columns, n_fitting, len(header), is_whole), is_spaced


def _rows(
    lines: Iterable[NumberedLine],
    separator: str,
    is_spaced: bool = False,
    source: Source | None = None,
) -> Iterator[Row]:
    """Parse the non-empty rows. After a stray quote, resume at the next line."""
    csv, remaining = _csv(), iter(lines)
    put_back: deque[NumberedLine] = deque()
    taken: list[NumberedLine] = []

    def take() -> str:
        taken.append(put_back.popleft() if put_back else next(remaining))
        if (line := taken[-1][1]) is None:
            raise csv.Error
        return line

    options = {"delimiter": separator, "strict": True, "skipinitialspace": is_spaced}
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(iter(take, None), **options), None)
        except csv.Error as error:
            if source and source.is_cut_short and "end of data" in str(error):
                return
            put_back.extendleft(reversed(taken[1:]))
            yield _row(*taken[0], None, separator)
            continue
        if cells is None:
            return
        if "".join(cells).strip():
            original = "".join(str(line) for _, line in taken)
            yield _row(taken[0][0], original, cells, separator)


def _row(line: int, original: str | None, cells: Cells | None, separator: str) -> Row:
    """Make a row, with an error if need be. `cells` is None if a quote is broken."""
    row = Row("tsv" if separator == "\t" else "csv", line, original=original)
    if original is None:
        return row._replace(error=TOO_LONG)
    if cells is None:
        if separator not in ("\t", _NO_SEPARATOR):
            return row._replace(error=_NOT_CLOSED)
        # Such files seldom quote their cells, so the quote is part of the text.
        cells = original.rstrip("\r\n").split(separator)
    if separator == "\t" and _could_be_rows(original, cells):
        return row._replace(error=_ONE_OR_MORE)
    if UNDECODED.search(original):
        return row._replace(error=NOT_TEXT)
    return row._replace(values=cells)


def _could_be_rows(original: str, cells: Cells) -> bool:
    """Check whether a quoted cell may be whole rows of a TSV that has no quoting."""
    lines = original.removesuffix("\n").split("\n")
    rows = (line.count("\t") == len(cells) - 1 and line[0] != "\t" for line in lines)
    return min(len(lines), len(cells)) > 1 and original.count('"') == 2 and all(rows)


def _find_fault(row: Row, table: Table, header: str) -> str | None:
    """Return an error message if an unquoted separator has split the row's text."""
    cells, n_names = row.values, len(table.names)
    text, after = [*cells[table.text_index : table.text_index + 2], "", ""][:2]
    fix = "Put quotes around a text that holds the separator."
    quoted = '"{}"'.format(text.replace('"', '""'))
    is_bare = after.strip() and quoted not in row.original
    is_cut = is_bare and not ends_a_sentence(text)
    # Some programs end every row with a separator, but not the header.
    if "".join(cells[n_names:]).strip() or (len(cells) > n_names and is_cut):
        return f"This row has {len(cells)} cells and the header has {n_names}. {fix}"
    if not (is_bare and after[0] == " ") or "\t" in header:
        return None
    is_mid_sentence = after[1].islower() and " " in after.strip()
    if is_mid_sentence or (is_cut and ends_a_sentence(after)):
        return f"This row's text seems to go on in the next cell. {fix}"
    return None


def _locate(index: int, row: Row, text: str) -> SourceMap | None:
    find = partial(_find_cell, row.values[: index + 1])
    is_whole_cell = text == row.values[index]
    return SourceMap(row.original, row.line, find) if is_whole_cell else None


def _find_cell(cells: Cells, lines: str) -> Anchors:
    """Find the anchors of `cells[-1]` in a raw CSV row that starts with `cells`."""
    start = end = 0
    is_doubled = False
    for cell in cells:
        doubled = cell.replace('"', '""')
        start = lines.find(f'"{doubled}"', end, end + len(doubled) + 8)
        is_doubled = start >= 0
        start = start + 1 if is_doubled else max(end, lines.find(cell, end))
        end = start + (len(doubled) + 1 if is_doubled else len(cell)) + 1
    quotes = [i for i, char in enumerate(cells[-1]) if char == '"' and is_doubled]
    return [(0, start), *((i + 1, start + i + n + 1) for n, i in enumerate(quotes, 1))]
