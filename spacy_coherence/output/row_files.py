"""Copy the input's rows into files, refusing any value that a format would change."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ..documents.document import Document, Row
from ..documents.reading import format_of
from ..documents.source import UNDECODED
from ..errors import InputError, require_extra
from .drafts import open_draft
from .temporary import Spool

FORMATS = ("jsonl", "csv", "tsv", "parquet")
UNPARSED = "unparsed_row"
"""The column that holds an unparsable row's raw text when it changes format."""

_CHUNK_ROWS, _CHUNK_CHARS = 1000, 4_000_000
# Text that a spreadsheet would run as a formula. A list item like "- milk" is safe.
_FORMULA = re.compile(r"\s*(=|[-+@].*?(\w\(|\|))", re.S)
_SEPARATORS = {"csv": ",", "tsv": "\t"}


def check_row_file(path: Path) -> None:
    if format_of(path) not in FORMATS:
        raise InputError(
            f"Can't write rows to {path}. Name it .jsonl, .csv, .tsv or .parquet."
        )
    if format_of(path) == "parquet":
        require_extra("pyarrow", "parquet", "A Parquet file")


def write_rows(routed: Iterable[tuple[Document, int]], drafts: Sequence[Path]) -> None:
    """Copy each document's row to `drafts[index]`, skipping indices past the end."""
    with ExitStack() as stack:
        files = [_RowFile(path, stack) for path in drafts]
        # An output that gets no rows takes its columns from the input's first row.
        first: list[Row] = []
        n_rows = n_chars = 0
        for document, index in routed:
            row = _row_of(document)
            # Count skipped rows too, as a Parquet row keeps its whole batch in memory.
            n_rows, n_chars = n_rows + 1, n_chars + row.size
            if n_rows > _CHUNK_ROWS or n_chars > _CHUNK_CHARS:
                n_rows, n_chars = 1, row.size
                for file in files:
                    file.flush()
            if not first and (document.row is None or document.row.names):
                first.append(row)
            try:
                if index < len(files):
                    files[index].add(row)
            except InputError as error:
                raise InputError(f"{document.source}: {error}") from None
        for file in files:
            file.finish(first)


def _row_of(document: Document) -> Row:
    row = document.row
    if row is None:
        return Row("", 0, ["id", "text"], [document.id, document.text])
    if row.names:
        return row
    if row.original is None:
        return row._replace(names=[UNPARSED], values=[InputError(document.error)])
    text = _encode(row.original).decode("utf-8", "backslashreplace")
    return row._replace(names=[UNPARSED], values=[text.rstrip("\r\n")])


def _check_values(row: Row, kind: str) -> None:
    fix = f"so it can't go into .{kind}. Write .jsonl."
    for name, value in zip(row.names, row.values, strict=True):
        if isinstance(value, InputError):
            raise InputError(f"This row can't be copied. {value}")
        if kind not in _SEPARATORS or row.format in _SEPARATORS:
            continue
        for text in (name, _csv_cell(value)):
            if _FORMULA.match(text):
                why = f"A spreadsheet would run {text!r:.40} as a formula"
                raise InputError(f"{why}, {fix}")
            if UNDECODED.search(text):
                why = f"The column {name!r} has a code that is not text"
                raise InputError(f"{why}, {fix}")


def _encode(line: str) -> bytes:
    """Encode a line with a line ending. Bytes that didn't decode are restored."""
    ended = line if not line or line.endswith(("\n", "\r")) else f"{line}\n"
    return ended.encode("utf-8", "surrogateescape")


def _as_text(value: object) -> str:
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeError:
        raise InputError("It has bytes that are not text. Write .parquet.") from None


def _json_line(row: Row) -> bytes:
    if row.format == "jsonl":
        return _encode(row.original)
    try:
        line = json.dumps(
            row.as_dict(), ensure_ascii=False, allow_nan=False, default=_as_text
        )
    except InputError:
        raise
    except ValueError:
        raise InputError("JSON has no NaN or Infinity. Write .parquet.") from None
    return _encode(line)


def _csv_cell(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_as_text)
    return "" if value is None else _as_text(value)


def _csv_line(cells: list[str], kind: str) -> bytes:
    # Unquoted, a leading space would read as a split text or as separator padding.
    is_spaced = any(cell.startswith(" ") for cell in cells)
    quoting: Any = csv.QUOTE_ALL if is_spaced else csv.QUOTE_MINIMAL
    line = io.StringIO()
    csv.writer(line, delimiter=_SEPARATORS[kind], quoting=quoting).writerow(cells)
    return _encode(line.getvalue())


class _RowFile:
    """An output file. Except in JSONL, rows are spooled until all columns are known."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._file, self._kind = stack.enter_context(open_draft(path)), format_of(path)
        self._spool = stack.enter_context(closing(Spool(path)))
        self._chunk: list[Row] = []
        self._names: dict[str, None] = {}
        self._layouts: set[tuple[str, str | None]] = set()
        if self._kind == "parquet":
            from .parquet_rows import ParquetColumns

            self._parquet = ParquetColumns()

    def add(self, row: Row) -> None:
        if row.format != self._kind or row.original is None:
            _check_values(row, self._kind)
        if self._kind == "jsonl":
            self._file.write(_json_line(row))
        else:
            self._chunk.append(row)

    def flush(self) -> None:
        if self._chunk:
            self._note(self._chunk)
            self._spool.add(self._chunk)
            self._chunk = []

    def _note(self, rows: list[Row]) -> None:
        for row in rows:
            self._names.update(dict.fromkeys(row.names))
            self._layouts.add((row.format, row.header))
        if self._kind == "parquet":
            self._parquet.note(rows)

    def finish(self, pattern: list[Row]) -> None:
        """Write the spooled rows. If there are none, use the columns of `pattern`."""
        self.flush()
        if not self._layouts and self._kind != "jsonl":
            with suppress(InputError):
                self._note(pattern)
        file, rows = self._file, chain.from_iterable(self._spool)
        if self._kind == "parquet":
            self._parquet.write(self._spool, file)
        elif [format for format, _ in self._layouts] == [self._kind]:
            # All rows have the output's format and one header, so copy the raw lines.
            file.write(_encode(next(iter(self._layouts))[1] or ""))
            file.writelines(_encode(row.original) for row in rows)
        elif self._names:
            file.write(_csv_line(list(self._names), self._kind))
            for values in map(Row.as_dict, rows):
                cells = [_csv_cell(values.get(name)) for name in self._names]
                file.write(_csv_line(cells, self._kind))
