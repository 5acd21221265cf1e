"""Run a pipeline over a batch, keeping plain records and no Docs."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeAlias

from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.from_sentences import from_sentences

Record: TypeAlias = dict[str, Any]
Content: TypeAlias = str | list[str] | bytes
"""A text, its sentences, or a serialised Doc."""

# The tokenizer's cache doesn't fill inside a memory zone, so the first words stay.
_PERMANENT_WORDS = 30_000


def process(
    nlp: Language, contents: Sequence[Content], describe: Callable[[int, Doc], Record]
) -> list[Record | Exception]:
    """What `describe` says of each text, given its index and Doc, or the error."""
    is_warm = len(nlp.vocab) > _PERMANENT_WORDS
    with nlp.memory_zone() if is_warm else nullcontext():
        return _try_batch(nlp, contents, describe, range(len(contents)))


def _try_batch(
    nlp: Language,
    contents: Sequence[Content],
    describe: Callable[[int, Doc], Record],
    indices: range,
) -> list[Record | Exception]:
    try:
        docs = _run(nlp, [contents[index] for index in indices])
        return [describe(index, doc) for index, doc in zip(indices, docs, strict=True)]
    except Exception as error:
        if len(indices) == 1:
            # The traceback would keep Docs alive past the end of their zone.
            return [ValueError(str(error))]
    middle = len(indices) // 2
    halves = (indices[:middle], indices[middle:])
    return [r for half in halves for r in _try_batch(nlp, contents, describe, half)]


def _run(nlp: Language, contents: list[Content]) -> list[Doc]:
    whole = [_make_doc(nlp, c) for c in contents if not isinstance(c, list)]
    docs = nlp.pipe(whole)
    return [
        from_sentences(nlp, c) if isinstance(c, list) else next(docs) for c in contents
    ]


def _make_doc(nlp: Language, content: str | bytes) -> Doc:
    doc = Doc(nlp.vocab).from_bytes(content) if isinstance(content, bytes) else None
    length = len(content if doc is None else doc.text)
    if length > nlp.max_length:
        raise ValueError(
            f"The text has {length:,} characters, and the limit is "
            f"{nlp.max_length:,}. Split it."
        )
    try:
        return nlp.make_doc(str(content)) if doc is None else doc
    except UnicodeEncodeError:
        raise ValueError(
            "The text holds half of a surrogate pair, which is not Unicode. Remove it."
        ) from None
