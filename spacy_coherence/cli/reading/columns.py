"""Find the text and the id among a row's columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .documents import Document, InputError

SAMPLE_ROWS = 100
_PROSE_WORDS = 6


def same_name(cell: object, name: str) -> bool:
    return str(cell).strip().casefold() == name.strip().casefold()


def is_prose(cell: object) -> bool:
    return isinstance(cell, str) and len(cell.split(None, _PROSE_WORDS)) >= _PROSE_WORDS


class NoSuchColumn(InputError):
    """No column fits, as opposed to several."""


def choose_text_column(
    names: Sequence[str], sample: Sequence[Mapping[str, Any]], wanted: str | None
) -> str:
    """The column that was asked for, else `text`, else the only one with prose."""
    candidates = [name for name in names if same_name(name, wanted or "text")]
    if wanted in candidates:
        return wanted
    if not candidates and wanted is None:
        candidates = [n for n in names if _is_mostly_prose(r.get(n) for r in sample)]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"The text could be in any of the columns {listed(candidates)}. "
            "Name one with --text-column."
        )
    problem = f"is named {wanted!r}" if wanted else "is named 'text' or holds prose"
    raise NoSuchColumn(
        f"No column {problem}. Name one of {listed(names)} with --text-column."
    )


def _is_mostly_prose(cells: Iterable[Any]) -> bool:
    filled = [is_prose(cell) for cell in cells if cell not in (None, "")]
    return bool(filled) and sum(filled) >= len(filled) / 3


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:30])


def check_id_column(names: Sequence[str], wanted: str | None) -> None:
    if wanted is not None and not any(same_name(name, wanted) for name in names):
        raise NoSuchColumn(
            f"No column is named {wanted!r}. "
            f"Name one of {listed(names)} with --id-column."
        )


def row_document(
    row: Mapping[str, Any], column: str, source: str, id_column: str | None
) -> Document:
    """Names match in any letter case, since JSON rows needn't agree on it."""
    fields = dict(row)
    text_key, id_key = find_key(fields, column), find_key(fields, id_column or "id")
    content = fields.pop(text_key, None)
    own_id = fields.pop(id_key, None)
    own_id = source if own_id in (None, "") else own_id
    is_sentences = isinstance(content, list) and same_name(column, "sentences")
    if isinstance(content, str) or is_sentences:
        return Document(own_id, source, content, fields)
    found = f"{content!r:.40}, not a text" if text_key in row else "missing"
    return Document(own_id, source, None, fields, f"The field {column!r} is {found}.")


def find_key(row: Mapping[str, Any], name: str) -> str:
    return name if name in row else next((k for k in row if same_name(k, name)), name)
