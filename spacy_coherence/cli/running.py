"""Take documents through a pipeline, in order, in one process or several."""

import re
import signal
import sys
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TypeAlias

import typer
from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..batch.pipelines import coherence_pipe
from ..batch.processing import Record, bounded_batches
from ..batch.scorer import Scorer
from ..faults import UNFIT
from ..models.interface import traits_of
from ..report.wording import count, no_score
from ..settings import check_fraction
from .reading import READERS, STDIN, Document, ReadOptions, format_of, read_documents
from .terminal import EXIT_ERROR, EXIT_LOW_SCORE, tell
from .writing import with_columns

Describe: TypeAlias = Callable[[Language, Doc, Document], Record]
"""What a command wants to know of a document. It must be picklable."""

_OUR_HEADING = re.compile(rb"\b(coherence|accuracy|rho)\b")


def open_inputs(
    paths: list[Path] | None, options: ReadOptions, *outputs: Path | None
) -> Iterator[Document]:
    if not paths and sys.stdin.isatty():
        raise ValueError("Name a file or a folder, or pipe a text in.")
    written = [output.resolve() for output in outputs if output is not None]
    if len(set(written)) < len(written):
        raise ValueError("Two outputs have the same name. Name another for one.")
    for path, output in product(paths or (), written):
        if path.resolve() == output or (
            path.resolve() in output.parents and _could_be_input(output)
        ):
            raise ValueError(f"{output} is both input and output. Name another output.")
    return read_documents(paths or [STDIN], options, skip=written)


def _could_be_input(path: Path) -> bool:
    """Whether a folder's file would be read, and is no result of an earlier run."""
    # `prepare` replaces the .spacy files that it wrote before.
    if not path.is_file() or format_of(path) not in READERS.keys() - {"spacy"}:
        return False
    with path.open("rb") as file:
        heading = file.readline(1000)
    return bool(heading) and not _OUR_HEADING.search(heading)


@dataclass
class Run:
    """One command's pass over its input, and the exit status that it earns."""

    scorer: Scorer
    n_process: int = 1
    min_score: float | None = None
    n_done: int = field(default=0, init=False)
    n_failed: int = field(default=0, init=False)
    n_rejected: int = field(default=0, init=False)
    unscored: Counter[str] = field(default_factory=Counter, init=False)
    """How many documents drew each warning."""

    def __post_init__(self) -> None:
        if self.min_score is not None:
            check_fraction("--min-score", self.min_score)
        if self.n_process > 1:
            # Workers would clash, and torch's threads don't survive a fork.
            threadpool_limits(1)
        # Now, so that a pipeline that lacks something fails before any output.
        self.scorer.load()

    def records(
        self, documents: Iterable[Document], describe: Describe, blank: Record
    ) -> Iterator[Record]:
        """A record per document. One that fails has the values of `blank`."""
        results = self._results(documents, describe)
        for document, result in tqdm(results, unit=" documents", delay=2, disable=None):
            if isinstance(result, Exception):
                self.n_failed += 1
                tell(f"{document.source}: {result}")
                record = {"id": document.id, **blank, "error": str(result)}
            else:
                self.n_done += 1
                self._check_score(
                    document, result.get("coherence"), result.get("warning")
                )
                record = {"id": document.id, **result, "error": None}
            yield with_columns(record, document.fields)

    def require_a_result(self) -> None:
        """Stop if nothing could be read, before an existing output is replaced."""
        if not self.n_done:
            self.exit()

    def exit(self) -> None:
        if self.unscored and self.min_score is not None:
            reasons = ", ".join(
                f"{n:,} {why}" for why, n in self.unscored.most_common()
            )
            total = count(self.n_done, "document")
            tell(f"No score for {self.unscored.total():,} of {total}: {reasons}.")
        if self.n_failed:
            tell(f"{self.n_failed} of {self.n_failed + self.n_done} documents failed.")
            raise typer.Exit(EXIT_ERROR)
        if not self.n_done:
            tell("Warning: the input holds no documents.")
        raise typer.Exit(EXIT_LOW_SCORE if self.n_rejected else 0)

    def _check_score(
        self, document: Document, score: float | None, warning: str | None
    ) -> None:
        if warning is not None:
            self.unscored[warning] += 1
        if self.min_score is None:
            return
        if warning in UNFIT:
            self.n_rejected += 1
            tell(f"{document.source}: {no_score(warning)}.")
        elif score is not None and score < self.min_score:
            self.n_rejected += 1
            tell(f"{document.source}: {score:.3f} is below {self.min_score}.")

    def _batch_size(self) -> int:
        """In characters. A slow model's are small, so that workers share them out."""
        pipe = coherence_pipe(self.scorer.load())
        return 2_000 if pipe and traits_of(pipe.model).is_slow else 200_000

    def _results(
        self, documents: Iterable[Document], describe: Describe
    ) -> Iterator[tuple[Document, Record | Exception]]:
        batches = bounded_batches(
            documents, lambda document: document.content, max_size=self._batch_size()
        )
        if self.n_process == 1:
            for batch in batches:
                yield from zip(batch, _work(self.scorer, describe, batch), strict=True)
            return
        pool = ProcessPoolExecutor(self.n_process, initializer=_start_worker)
        # Only a few batches are in flight; `pool.map` would read all the input first.
        pending: deque[tuple[list[Document], Future]] = deque()
        try:
            for batch in batches:
                pending.append(
                    (batch, pool.submit(_work, self.scorer, describe, batch))
                )
                if len(pending) > 2 * self.n_process:
                    batch, future = pending.popleft()
                    yield from zip(batch, future.result(), strict=True)
            for batch, future in pending:
                yield from zip(batch, future.result(), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # The parent hears Ctrl-C too, and it has given the pipeline's warnings already.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    threadpool_limits(1)


def _work(
    scorer: Scorer, describe: Describe, batch: list[Document]
) -> list[Record | Exception]:
    contents = [ValueError(d.error) if d.content is None else d.content for d in batch]
    return scorer.apply(lambda nlp, doc, i: describe(nlp, doc, batch[i]), contents)
