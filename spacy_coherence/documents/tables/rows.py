"""Make a Document from a row's values: its text, id, context and other fields."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

from ...errors import InputError
from ...lang.en.labels import WRITER_COLUMN
from ..document import Document, Row, with_context
from ..formats.markdown import parse_markdown
from ..formats.thoughts import without_thoughts
from ..positions import SourceMap
from ..prose import Prose
from ..source import MAX_CHARS, TOO_LONG, ReadOptions, Source
from . import chats, logs
from .cells import MISSING, beside, column_of, look_up, same_name, trail, unpacked
from .columns import choose_text_column, path_by_shape, take_sample

Locate: TypeAlias = Callable[[Row, str], SourceMap | None]
"""Maps a text in a row to its place in the file."""


def read_named_rows(
    rows: Iterator[Row], source: Source, locate: Locate | None = None
) -> Iterator[Document]:
    """Read rows that name their own fields, as those of JSON and Parquet do."""
    options, head = source.options, take_sample(rows, lambda row: row.size)
    column = options.text_column or "text"
    if sample := [row.as_dict() for row in head if row.error is None]:
        names = list(dict.fromkeys(chain.from_iterable(sample)))
        column = choose_text_column(names, sample, options)
    for row in chain(head, rows):
        yield row_document(row, row.as_dict(), column, source.name, options, locate)


def row_document(
    row: Row,
    values: Mapping[str, Any],
    column: str,
    table: str,
    options: ReadOptions,
    locate: Locate | None,
) -> Document:
    """Read a row's text, and keep its other values beside it.

    column: The text's column, unless the row is a log that has its answer elsewhere.
    table: The name of its file or sheet, for messages.
    """
    name = f"{table}:{row.line}"
    if row.error:
        return Document.failed(name, row.error, row)
    try:
        values = _as_json(values)
    except RecursionError:
        return Document.failed(name, "This row is nested too deeply.", row)
    id_column, row_id = trail(values, options.id_column or "id")[-1]
    has_id = row_id not in (None, "", MISSING)
    fields = {key: value for key, value in values.items() if key != id_column}
    writer = find_writer(values.items(), has_id=has_id)
    row_id = row_id if has_id else name
    document = Document(row_id, name, fields=fields, row=row, writer=writer)
    try:
        if isinstance(row.original, str) and row.size > MAX_CHARS:
            fields.pop(column_of(values, column), None)
            raise InputError(TOO_LONG)
        path = (not options.text_column and path_by_shape(values, options)) or column
        steps = trail(values, path)
        taken = (steps[0][0], id_column)
        fields = {k: v for k, v in (*fields.items(), *beside(steps)) if k not in taken}
        document = replace(document, fields=fields, column=path)
        return _with_text(document, values, steps[-1][1], options, locate)
    except InputError as error:
        return replace(document, error=str(error))


def _with_text(
    document: Document,
    values: Mapping[str, Any],
    content: Any,
    options: ReadOptions,
    locate: Locate | None,
) -> Document:
    path, prompt = str(document.column), None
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
        elif not isinstance(content, str):
            found = "missing" if content is MISSING else f"{content!r:.40}, not a text"
            raise InputError(f"The field {path!r} is {found}.")
        text = content
        if exchange or logs.names_answer(path):
            text, prompt = without_thoughts(text), prompt or logs.find_prompt(values)
        source_map = locate(document.row, content) if locate and document.row else None
        document = replace(document, prose=parse(text), source_map=source_map)
    if options.context_column is not None:
        prompt = _read_context(look_up(values, options.context_column))
    return with_context(document, prompt, parse)


def _read_context(cell: Any) -> Any:
    value = unpacked(cell)
    if chats.is_chat(value) or chats.is_turn(value) or chats.is_parts(value):
        return chats.prompt_of(value)
    return None if cell is MISSING or value == [] else cell


def find_writer(cells: Iterable[tuple[str, Any]], *, has_id: bool) -> str | None:
    """Find the writer's name among a row's headings and cells.

    has_id: If the row has none, a pupil's number will do for a name.
    """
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
