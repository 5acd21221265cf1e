"""Run a pipeline over a batch, keeping plain records and no Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import nullcontext
from functools import cache
from typing import Any, TypeAlias, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.from_sentences import from_sentences

Record: TypeAlias = dict[str, Any]
Content: TypeAlias = str | list[str] | bytes
"""A text, its sentences, or a serialised Doc."""

Item = TypeVar("Item")

# The tokenizer's cache doesn't fill inside a memory zone, so the first words stay.
_PERMANENT_WORDS = 30_000


def bounded_batches(
    items: Iterable[Item],
    content_of: Callable[[Item], object],
    max_items: int = 256,
    max_size: int = 200_000,
) -> Iterator[list[Item]]:
    """Batches of a bounded number of texts, and of characters."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(content) if isinstance(content := content_of(item), Sized) else 0
        if size >= max_size or len(batch) == max_items:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def process(
    nlp: Language,
    contents: Sequence[Content | Exception],
    describe: Callable[[int, Doc], Record],
) -> list[Record | Exception]:
    """What `describe` says of each text, given its index and Doc, or the error."""
    readable = [(i, c) for i, c in enumerate(contents) if not isinstance(c, Exception)]
    zone = nlp.memory_zone() if len(nlp.vocab) > _PERMANENT_WORDS else nullcontext()
    # The matrices are too small to gain from threads, and workers would clash.
    with zone, _thread_pools().limit(limits=1, user_api="blas"):
        results = iter(_try_batch(nlp, readable, describe))
    return [c if isinstance(c, Exception) else next(results) for c in contents]


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _try_batch(
    nlp: Language,
    batch: list[tuple[int, Content]],
    describe: Callable[[int, Doc], Record],
) -> list[Record | Exception]:
    try:
        docs = run_pipeline(nlp, [content for _, content in batch])
        return [describe(i, doc) for (i, _), doc in zip(batch, docs, strict=True)]
    except Exception as error:
        if len(batch) == 1:
            # The traceback would keep Docs alive past the end of their zone.
            return [ValueError(str(error))]
    halves = (batch[: len(batch) // 2], batch[len(batch) // 2 :])
    return [result for half in halves for result in _try_batch(nlp, half, describe)]


def run_pipeline(nlp: Language, contents: list[Content]) -> list[Doc]:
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
