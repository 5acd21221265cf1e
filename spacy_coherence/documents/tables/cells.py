"""Look up a row's cells by name or dotted path, and read them as labels or numbers."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ...errors import InputError
from ..document import Document

MISSING: Any = object()

_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' \xa0\u202f])\d{3}(\1\d{3})*([.,]\d+)?")


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:30])


def same_name(cell: object, name: str) -> bool:
    return str(cell).strip().casefold() == name.strip().casefold()


def find_key(row: Iterable[str], name: str) -> str:
    """Return a name as the row spells it, ignoring case, or unchanged if absent."""
    return name if name in row else next((k for k in row if same_name(k, name)), name)


def column_of(names: Iterable[str], path: str) -> str:
    """Find the column in which a path starts. A column's name may itself have a dot."""
    key = find_key(names, path)
    return key if key in names else find_key(names, path.partition(".")[0])


def trail(row: Mapping[str, Any], path: str) -> list[tuple[str, Any]]:
    """Return (path, value) for each step of a dotted path, with MISSING if absent."""
    column = column_of(row, path)
    steps = [(column, row.get(column, MISSING))]
    for part in [] if same_name(column, path) else path.split(".")[1:]:
        name, value = steps.pop()
        value = unpacked(value)
        steps += [(name, value), (f"{name}.{part}", _step(value, part))]
    return steps


def look_up(row: Mapping[str, Any], path: str) -> Any:
    return trail(row, path)[-1][1]


def beside(steps: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield (path, value) for the scalar siblings of each step that `trail` took."""
    for (name, value), (_, below) in pairwise(steps):
        for key, item in value.items() if isinstance(value, dict) else ():
            if item is not below and not isinstance(item, dict | list):
                yield f"{name}.{key}", item


def unpacked(value: Any) -> Any:
    """Parse a cell that holds a list or an object, as JSON or as pandas prints it."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if value.startswith(("[{'", "{'")):
                # Round-trip through JSON, so that every key is a string.
                return json.loads(json.dumps(ast.literal_eval(value)))
            return json.loads(value)
    return value


def _step(value: Any, part: str) -> Any:
    if isinstance(value, dict):
        return value.get(find_key(value, part), MISSING)
    try:
        return value[int(part)] if isinstance(value, list) else MISSING
    except (ValueError, IndexError):
        return MISSING


def read_cell(document: Document, column: str) -> Any:
    """Get a cell's value by its column or path, or None if it is empty or missing."""
    if (value := look_up(document.fields, column)) is MISSING:
        return None
    return (value.strip() or None) if isinstance(value, str) else value


def read_label(document: Document, column: str) -> str | None:
    """Read a cell as a string, so that 1 and "1" are the same group."""
    value = read_cell(document, column)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, default=str, ensure_ascii=False)


def fold_label(label: str) -> str:
    """Normalize a label's letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def read_group(document: Document, column: str) -> str | None:
    """Read a cell as a normalized label, for comparing and never for display."""
    label = read_label(document, column)
    return label and fold_label(label)


def parse_number(value: object) -> float:
    """Parse a number with a decimal point or comma, and any thousands separator."""
    text = str(value).strip().rstrip("% ").replace("−", "-")
    if _AMBIGUOUS.fullmatch(text):
        as_whole, as_decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(
            f"The rating {text!r} could be {as_whole} or {as_decimal}. Write it as one "
            "of those."
        )
    # A single point, as in "1.234", is a decimal point.
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] != "." or grouped[2] or grouped[3]):
        is_twice_used = (grouped[3] or "").startswith(grouped[1])
        text = text if is_twice_used else text.replace(grouped[1], "")
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    raise InputError(
        f"The rating {value!r:.40} is not a number. Mend it, or leave it empty."
    )
