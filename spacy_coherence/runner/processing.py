"""Run a pipeline over batches of documents, in one process or several."""

import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache
from multiprocessing import parent_process
from typing import Any, TypeAlias, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import ThreadpoolController, threadpool_limits

from ..documents.document import Content, Document
from ..errors import InputError
from ..inputs import run_pipeline
from ..threads import share_threads

Result = TypeVar("Result")
_Work: TypeAlias = Callable[[list[Document]], Iterable[Any]]

# Memory zones start at this vocab size, as the tokenizer's cache can't fill in one.
_PERMANENT_WORDS = 30_000
# The function that a worker process applies to each batch.
_work: _Work


def bounded_batches(
    documents: Iterable[Document], max_items: int = 256, max_size: int = 70_000
) -> Iterator[list[Document]]:
    """Group documents into batches, limited in both texts and characters."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.content or "")
        # A row's other columns count for less, as they take memory but no scoring time.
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

    Any other error is a bug, and is raised. Only one thread at a time may use `nlp`:
    leaving a memory zone would free strings that another thread is still reading.
    """
    errors = [item.error if isinstance(item, Document) else None for item in items]
    readable = [item for item, error in zip(items, errors, strict=True) if not error]
    zone = nlp.memory_zone() if len(nlp.vocab) > _PERMANENT_WORDS else nullcontext()
    with zone, _one_blas_thread():
        docs = iter(_try_batch(nlp, readable))
        results = (InputError(error) if error else next(docs) for error in errors)
        return [
            _try(describe, index, doc) if isinstance(doc, Doc) else doc
            for index, doc in enumerate(results)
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
    # Leave a limit of 1 alone: another thread may have set it, and will restore it.
    if all(library.num_threads == 1 for library in _find_blas().lib_controllers):
        return nullcontext()
    return _find_blas().limit(limits=1)


@cache
def _find_blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def make_records(
    work: _Work, batches: Iterable[list[Document]], n_process: int
) -> Iterator[tuple[Document, Any]]:
    """Yield each document with the record that `work` made for it, in order."""
    for batch, records in _map_batches(work, batches, n_process):
        for document, record in zip(batch, records, strict=True):
            record.is_blank = document.text is not None and not document.text.strip()
            # A pipe is empty when the command before it has failed.
            is_empty_pipe = record.is_blank and document.path == "stdin"
            has_failed = document.error is not None or is_empty_pipe
            record.is_unread = document.row is None and has_failed
            record.columns, record.styles = document.fields, document.styles
            record.source, record.writer = document.source, document.writer
            yield document, record


def _map_batches(
    work: _Work, batches: Iterable[list[Document]], n_process: int
) -> Iterator[tuple[list[Document], Iterable[Any]]]:
    if n_process == 1:
        yield from ((batch, work(batch)) for batch in batches)
        return
    pool = ProcessPoolExecutor(
        n_process, initializer=_start_worker, initargs=(work, n_process)
    )
    # Only a few batches are in flight; `pool.map` would read all the input first.
    pending: deque[tuple[list[Document], Future]] = deque()
    try:
        for batch in batches:
            # Don't send workers the row or the source map: both are large and unused.
            light = [replace(document, row=None, source_map=None) for document in batch]
            pending.append((batch, pool.submit(_work_in_worker, light)))
            if len(pending) > 2 * n_process:
                batch, future = pending.popleft()
                yield batch, future.result()
        for batch, future in pending:
            yield batch, future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: _Work, n_process: int) -> None:
    global _work
    _work = work
    # The parent process handles Ctrl-C, and has already shown the pipeline's warnings.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    share_threads(n_process)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work_in_worker(batch: list[Document]) -> list[Any]:
    return list(_work(batch))
