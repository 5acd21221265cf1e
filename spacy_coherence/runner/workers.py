"""Take documents through a pipeline, in order, in one process or several."""

import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from multiprocessing import parent_process
from typing import Any, TypeAlias

from ..documents.document import Document
from ..models.interface import traits_of
from ..settings import check_int
from ..threads import share_threads
from .processing import bounded_batches
from .scorer import Describe, R, Scorer

_Work: TypeAlias = Callable[[list[Document]], Iterable[Any]]
# The function that a worker process applies to each batch.
_work: _Work


def run(
    texts: Iterable[object],
    scorer: Scorer,
    describe: Describe[R],
    blank: R,
    n_process: int = 1,
) -> Iterator[tuple[Document, R]]:
    """Yield each Document with its record. One that fails gets a copy of `blank`.

    describe: Workers may have to unpickle it.
    """
    check_int("n_process", n_process, minimum=1)
    documents = scorer.documents(texts)
    # This loads the pipeline, so one that lacks something fails before any output.
    # With workers, it does so on one thread, since torch's don't survive a fork.
    with _one_thread() if n_process > 1 else nullcontext():
        # A slow model's batches are small, so that workers share them out.
        size = 2_000 if traits_of(scorer.pipe.model).is_slow else 70_000
    batches = bounded_batches(documents, max_size=size)
    work = partial(scorer.records, describe, blank)
    done = (
        ((batch, work(batch)) for batch in batches)
        if n_process == 1
        else _in_workers(work, batches, n_process)
    )
    return (
        (document, _add_origin(document, record))
        for batch, records in done
        for document, record in zip(batch, records, strict=True)
    )


def _add_origin(document: Document, record: R) -> R:
    """Copy to a record what the output needs to know of its document."""
    record.is_blank = document.text is not None and not document.text.strip()
    # A pipe is empty when the command before it has failed.
    record.is_unread = document.row is None and (
        document.error is not None or (record.is_blank and document.path == "stdin")
    )
    record.columns, record.styles = document.fields, document.styles
    record.source, record.writer = document.source, document.writer
    return record


def _in_workers(
    work: _Work, batches: Iterable[list[Document]], n_process: int
) -> Iterator[tuple[list[Document], list[Any]]]:
    pool = ProcessPoolExecutor(
        n_process, initializer=_start_worker, initargs=(work, n_process)
    )
    # Only a few batches are in flight; `pool.map` would read all the input first.
    pending: deque[tuple[list[Document], Future]] = deque()
    try:
        for batch in batches:
            # A worker has no use for the row or the file, which are as large again.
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
    # The parent hears Ctrl-C too, and it has given the pipeline's warnings already.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    _one_thread()
    share_threads(n_process)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent dies, as a killed parent can't stop its workers."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work_in_worker(batch: list[Document]) -> list[Any]:
    return list(_work(batch))


def _one_thread() -> Any:
    """Limit thread pools to one thread, for good or within a `with` block."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)
