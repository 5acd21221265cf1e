"""JSON Lines: an object a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from .columns import SAMPLE_ROWS, choose_text_column, row_document, same_name
from .documents import Document, InputError, ReadOptions
from .streams import TOO_LONG, check_decoded, read_lines


def read_json_lines(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[Document]:
    rows = _rows(file, name, options)
    head = list(islice(rows, SAMPLE_ROWS))
    sample = [row for _, row in head if isinstance(row, dict)]
    column = _text_field(sample, options) if sample else options.text_column or "text"
    for source, row in chain(head, rows):
        if isinstance(row, dict):
            yield row_document(row, column, source)
        else:
            yield Document.failed(source, row)


def _text_field(sample: list[dict[str, Any]], options: ReadOptions) -> str:
    names = list(dict.fromkeys(chain.from_iterable(sample)))
    for name in [options.text_column] if options.text_column else ["text", "sentences"]:
        if any(same_name(found, name) for found in names):
            return name
    return choose_text_column(names, sample, options.text_column)


def _rows(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
    for number, line in read_lines(file, options.encoding):
        if line is None or line.strip():
            try:
                yield f"{name}:{number}", _parse(line)
            except InputError as error:
                yield f"{name}:{number}", error


def _parse(line: str | None) -> dict[str, Any]:
    if line is None:
        raise InputError(TOO_LONG)
    check_decoded(line)
    fix = 'Each line must be one object, such as {"text": "..."}.'
    try:
        # Python writes NaN for a missing value, but JSON has no such thing.
        row = json.loads(line.strip(), parse_constant=lambda _: None, strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "it is too large or too deep")
        raise InputError(f"This line is not valid JSON ({reason}). {fix}") from None
    if not isinstance(row, dict):
        raise InputError(f"This line is not a JSON object. {fix}")
    return row
