"""Run a pipeline over a batch, keeping plain records and no Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..documents.document import Content, Document
from ..errors import InputError
from ..inputs import run_pipeline

Result = TypeVar("Result")

# The tokenizer's cache doesn't fill inside a memory zone, so the first words stay.
_PERMANENT_WORDS = 30_000


def bounded_batches(
    documents: Iterable[Document], max_items: int = 256, max_size: int = 70_000
) -> Iterator[list[Document]]:
    """Group documents into batches, limited in both texts and characters."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.content or "")
        # A row's other columns take memory too, though no time.
        size += document.row.size // 20 if document.row else 0
        if size >= max_size or len(batch) == max_items:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def process(
    nlp: Language,
    items: Sequence[Document | Content],
    describe: Callable[[int, Doc], Result],
) -> list[Result | Exception]:
    """Run the pipeline, and return each text's `describe(index, doc)` or InputError.

    Any other error is a bug, and is raised. Threads must take turns with a pipeline:
    the end of one's memory zone would free words that another is still reading.
    """
    errors = [item.error if isinstance(item, Document) else None for item in items]
    readable = [item for item, error in zip(items, errors, strict=True) if not error]
    zone = nlp.memory_zone() if len(nlp.vocab) > _PERMANENT_WORDS else nullcontext()
    with zone, _one_blas_thread():
        docs = iter(_try_batch(nlp, readable))
        found = (InputError(error) if error else next(docs) for error in errors)
        return [
            _try(describe, index, doc) if isinstance(doc, Doc) else doc
            for index, doc in enumerate(found)
        ]


def _try_batch(nlp: Language, items: list[Document | Content]) -> list[Doc | Exception]:
    """Process a batch. If a text makes it fail, retry each half separately."""
    docs = _try(run_pipeline, nlp, items)
    if not isinstance(docs, Exception):
        return list(docs)
    if half := len(items) // 2:
        return _try_batch(nlp, items[:half]) + _try_batch(nlp, items[half:])
    return [docs]


def _try(function: Callable[..., Result], *args: Any) -> Result | Exception:
    try:
        return function(*args)
    except InputError as error:
        # A traceback would keep Docs alive past the end of their memory zone.
        return InputError(str(error))


def _one_blas_thread() -> AbstractContextManager:
    """Limit BLAS to one thread: the matrices are small, and workers would compete."""
    # Leave it if it is at 1: another thread may have set that, and will undo it.
    if all(library.num_threads == 1 for library in _find_blas().lib_controllers):
        return nullcontext()
    return _find_blas().limit(limits=1)


@cache
def _find_blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
