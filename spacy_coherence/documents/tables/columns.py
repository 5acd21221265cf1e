"""Choose the text column from a table's first rows."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from ...errors import InputError
from ...lang.en.labels import ABOUT_TEXT, NO_WORK, TEXT_COLUMN
from ...lang.scripts import is_unspaced, split_words
from ...records import Fields
from ..document import Document
from ..source import MAX_CHARS, ReadOptions
from . import logs
from .cells import MISSING, column_of, listed, look_up, same_name, trail

SAMPLE_ROWS = 100
_PROSE_WORDS = 6
# Unspaced scripts need twice the words: word breaks are guessed, and names are long.
_UNSPACED_WORDS, _HEAD_CHARS = 12, 100

T = TypeVar("T")


class NoSuchColumn(InputError):
    """Raised when no column matches. Several matches raise a plain InputError."""


def take_sample(
    rows: Iterator[T], size: Callable[[T], int], n_rows: int = SAMPLE_ROWS
) -> list[T]:
    """Take the first `n_rows` rows, or fewer if they are huge."""
    sample, n_chars = [], 0
    for row in islice(rows, n_rows):
        sample.append(row)
        if (n_chars := n_chars + size(row)) > 4 * MAX_CHARS:
            break
    return sample


def distinct_names(names: Sequence[str], numbers: Iterable[int]) -> list[str]:
    """Make column names unique by adding the number to an empty or repeated one."""
    counts, distinct = Counter(names), []
    for name, number in zip(names, numbers, strict=False):
        if not name or counts[name] > 1:
            name = free_name(f"{name or 'column'}_{number}", counts)
            counts[name] = 1
        distinct.append(name)
    return distinct


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def is_prose(cell: object) -> bool:
    if not isinstance(cell, str):
        return False
    head = cell[:_HEAD_CHARS]
    return len(cell.split(None, _PROSE_WORDS)) >= _PROSE_WORDS or (
        is_unspaced(head) and len(split_words(head)) >= _UNSPACED_WORDS
    )


def is_mostly_prose(cells: Iterable[Any]) -> bool:
    """Check whether at least a third of the cells are prose, ignoring "absent" etc."""
    filled = [cell for cell in cells if cell not in (None, "")]
    n_others = sum(not (is_prose(cell) or _is_no_work(cell)) for cell in filled)
    return sum(map(is_prose, filled)) >= max(1, n_others / 2)


def _is_no_work(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) < 60 and bool(NO_WORK.fullmatch(cell))


def choose_text_column(
    names: list[str], sample: list[Fields], options: ReadOptions
) -> str:
    """Choose `text_column`, else "text", else the only prose or a model's answer."""
    if options.on_columns:
        options.on_columns(names)
    for option in ("id_column", "context_column"):
        other = getattr(options, option)
        if other is not None and column_of(names, other) not in names:
            raise _missing(f"No column is named {other!r}.", names, option)
    if options.text_column or any(same_name(name, "text") for name in names):
        return _find_named(names, sample, options.text_column or "text")
    paths, doubts, others = [], [], []
    for row in sample:
        try:
            if path := logs.find_text(row, options.context_column):
                paths.append(path)
            else:
                others.append(row)
        except InputError as error:
            doubts.append(error)
    try:
        return _find_prose(names, others, options.context_column)
    except InputError as error:
        if paths:
            return paths[0]
        raise (doubts[0] if doubts else error) from None


def _missing(why: str, names: Sequence[str], option: str = "text_column") -> InputError:
    return NoSuchColumn(f"{why} Name one of {listed(names)} with `{option}`.")


def _find_named(names: list[str], sample: list[Fields], wanted: str) -> str:
    if wanted in names:
        return wanted
    # A quiz export uses a whole question as a column name, so accept a prefix of one.
    asking = [n for n in names if is_prose(n) and same_name(n[: len(wanted)], wanted)]
    if matches := [name for name in names if same_name(name, wanted)] or asking:
        logs.refuse_several(matches)
        return matches[0]
    if column_of(names, wanted) not in names:
        raise _missing(f"No column is named {wanted!r}.", names)
    if sample and all(look_up(row, wanted) is MISSING for row in sample):
        steps = [step for step in trail(sample[0], wanted) if step[1] is not MISSING]
        key, value = steps[-1] if steps else (wanted, None)
        held = listed(list(value)) if isinstance(value, dict) else f"{value!r:.60}"
        message = f"No row has {wanted!r}. In the first, {key!r} holds {held}."
        raise NoSuchColumn(message)
    return wanted


def _find_prose(names: list[str], sample: list[Fields], context: str | None) -> str:
    """Find the only prose column. Raise an error if it's a prompt or is ambiguous."""
    free = [name for name in names if not (context and same_name(name, context))]
    prose = [name for name in free if is_mostly_prose(r.get(name) for r in sample)]
    # Most texts may be very short, so fall back on a likely name with some prose.
    likely = filter(TEXT_COLUMN.search, free)
    prose = prose or [n for n in likely if any(is_prose(r.get(n)) for r in sample)]
    if not prose:
        raise _missing("No column is named 'text' or holds prose.", names)
    texts = [name for name in prose if not logs.BESIDE_ANSWER.fullmatch(name)]
    if not texts:
        doubt = "which may be the text or what led to it"
        raise _missing(f"The only prose is in {listed(prose)}, {doubt}.", names)
    texts = [name for name in texts if not ABOUT_TEXT.fullmatch(name)]
    if len(texts) == 1 and TEXT_COLUMN.search(texts[0]):
        return texts[0]
    answers = filter(logs.ANSWER.fullmatch, free)
    short = [n for n in answers if any(isinstance(r.get(n), str) for r in sample)]
    logs.refuse_several(list(dict.fromkeys(prose + short)))
    return prose[0]


def require_columns(
    documents: Iterable[Document], **columns: str | None
) -> Iterator[Document]:
    """Check that the first documents have these columns, and return all the documents.

    columns: The column names, keyed by the option to mention in an error.
    """
    documents = iter(documents)
    head = take_sample(documents, lambda d: d.row.size if d.row else 0)
    rows = [document.fields for document in head]
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if any(document.error is None for document in head):
        for option, name in columns.items():
            if name is not None and all(look_up(r, name) is MISSING for r in rows):
                fix = "Give a table or JSON Lines with a text in each row."
                fix = f"Name one of {listed(names)}." if names else fix
                raise InputError(f"`{option}`: no column is named {name!r}. {fix}")
    return chain(head, documents)
