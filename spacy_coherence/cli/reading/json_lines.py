"""JSON Lines: an object a line."""

import json
import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from .columns import (
    SAMPLE_ROWS,
    check_id_column,
    choose_text_column,
    row_document,
    same_name,
)
from .documents import Document, InputError, ReadOptions
from .streams import TOO_LONG, check_decoded, read_lines

_ONE_A_LINE = 'Each line must be one object, such as {"text": "..."}.'


def read_json_lines(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[Document]:
    rows = _rows(file, name, options)
    head = list(islice(rows, SAMPLE_ROWS))
    sample = [row for _, row in head if isinstance(row, dict)]
    column = _text_field(sample, options) if sample else options.text_column or "text"
    for source, row in chain(head, rows):
        if isinstance(row, dict):
            yield row_document(row, column, source, options.id_column)
        else:
            yield Document.failed(source, row)


def _text_field(sample: list[dict[str, Any]], options: ReadOptions) -> str:
    names = list(dict.fromkeys(chain.from_iterable(sample)))
    check_id_column(names, options.id_column)
    for name in [options.text_column] if options.text_column else ["text", "sentences"]:
        if any(same_name(found, name) for found in names):
            return name
    return choose_text_column(names, sample, options.text_column)


def _rows(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
    for number, line in read_lines(file, options.encoding):
        if number == 1 and line and line.strip() in ("[", "{", "[{"):
            raise InputError(f"This is JSON, and not JSON Lines. {_ONE_A_LINE}")
        if line is None or line.strip():
            try:
                yield f"{name}:{number}", _parse(line)
            except InputError as error:
                yield f"{name}:{number}", error


def _parse(line: str | None) -> dict[str, Any]:
    if line is None:
        raise InputError(TOO_LONG)
    check_decoded(line)
    try:
        row = json.loads(
            line.strip(), parse_constant=_finite, parse_float=_finite, strict=False
        )
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "it is too large or too deep")
        raise InputError(
            f"This line is not valid JSON ({reason}). {_ONE_A_LINE}"
        ) from None
    if not isinstance(row, dict):
        raise InputError(f"This line is not a JSON object. {_ONE_A_LINE}")
    return row


def _finite(number: str) -> float | None:
    """Python writes NaN for a missing value, but JSON has no such thing."""
    return value if math.isfinite(value := float(number)) else None
