"""Read JSON Lines, which has an object on each line, or a JSON list of objects."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from ...errors import InputError
from ..document import Document, Row
from ..positions import JSON_STRING, Anchors, SourceMap, string_anchors
from ..source import MAX_CHARS, MAX_HELD_CHARS, NOT_TEXT, TOO_LONG, UNDECODED, Source
from ..tables import chats, logs
from ..tables.rows import read_named_rows

_ONE_A_LINE = 'Each line must be one object, such as {"text": "..."}.'
_DECODER, _LENIENT_DECODER = json.JSONDecoder(), json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,]*")
_LINE_BREAK = re.compile(r"[\r\n]\s*")
_OF_LINES = re.compile(r"(?i)\.(jsonl|ndjson)(\.\w+)?$")
_CHUNK_CHARS = 2**16


def read_json(source: Source) -> Iterator[Document]:
    if _is_one_document(source):
        return read_named_rows(_items(source), source)
    lines = source.lines()
    rows = (_parse(n, line) for n, line in lines if line is None or line.strip())
    return read_named_rows(rows, source, _locate)


def _is_one_document(source: Source) -> bool:
    """Check whether a file is one JSON list or multi-line object, not JSON Lines."""
    first, _, rest = source.head().strip().partition("\n")
    first = first.strip()
    if first in ("[", "{", "[{"):
        return True
    is_whole = first.endswith("]") and rest.lstrip().startswith(("[", "{"))
    return first.startswith("[") and not (is_whole or _OF_LINES.search(source.name))


def _parse(number: int, line: str | None) -> Row:
    row = Row("jsonl", number, original=line)
    if line is None or UNDECODED.search(line):
        return row._replace(error=TOO_LONG if line is None else NOT_TEXT)
    try:
        value = _LENIENT_DECODER.decode(line.strip())
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", "it is too large or too deep")
        why = why.removesuffix(" at").removesuffix(" starting")
        return row._replace(error=f"This line is not valid JSON ({why}). {_ONE_A_LINE}")
    if chats.is_chat(value):
        value = {logs.CHATS[0]: value}
    if not isinstance(value, dict):
        return row._replace(error=f"This line is not a JSON object. {_ONE_A_LINE}")
    return row._replace(names=list(value), values=list(value.values()))


def _items(source: Source) -> Iterator[Row]:
    """Stream a JSON list's items as rows, as if each were a line of JSON Lines."""
    with source.decoding() as stream:
        items = _split(stream)
        head, size = [], 0
        for value, line in items:
            head.append((value, line))
            if not chats.is_turn(value) or (size := size + len(line)) > MAX_CHARS:
                break
        else:
            turns = [value for value, _ in head]
            if not source.options.text_column and chats.is_one_chat(turns):
                head = [(turns, f"[{', '.join(line for _, line in head)}]")]
        for number, (value, line) in enumerate(chain(head, items), 1):
            is_text = isinstance(value, str)
            yield _parse(number, json.dumps({"text": value}) if is_text else line)


def _split(stream: IO[str]) -> Iterator[tuple[Any, str]]:
    text = stream.read(_CHUNK_CHARS).lstrip("\ufeff \t\r\n")
    is_open = text.startswith("[")
    start, number = int(is_open), 1
    while True:
        start = _BETWEEN.match(text, start).end()  # type: ignore[union-attr]
        if is_open and text.startswith("]", start):
            start, is_open = start + 1, False
            continue
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # The item may just be incomplete. Doubling each read keeps this linear.
            text, start = text[start:], 0
            is_held = len(text) < MAX_HELD_CHARS
            if more := is_held and stream.read(max(_CHUNK_CHARS, len(text))):
                text += more
                continue
            if not (text or is_open):
                return
            why = getattr(error, "msg", "it is too deep") if text else "it is cut off"
            raise InputError(
                f"From item {number} on, this is not valid JSON ({why}), or the "
                "item is too large. Save it again, or as JSON Lines."
            ) from None
        yield value, _LINE_BREAK.sub(" ", text[start:end])
        start, number = end, number + 1


def _locate(row: Row, text: str) -> SourceMap:
    return SourceMap(row.original, row.line, partial(_find_string, text))


def _find_string(text: str, line: str) -> Anchors:
    for string in JSON_STRING.finditer(line):
        if _LENIENT_DECODER.decode(string[0]) == text:
            return string_anchors(string)
    # A text joined from several parts matches no string, so point at the row's start.
    return [(offset, 0) for offset in range(len(text) + 1)]
