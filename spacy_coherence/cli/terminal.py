"""Messages, progress and exit statuses."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import typer
from tqdm import tqdm

from ..faults import LANGUAGE, NO_TEXT, UNFIT
from ..output.drafts import Intake
from ..records import DocumentRecord
from ..safe_text import one_line
from ..settings import check_fraction
from ..wording import count, no_score
from .flags import with_flags

EXIT_FOUND = 1
EXIT_ERROR = 2
# The status of a process that SIGPIPE has killed.
EXIT_CLOSED_PIPE = 141

_FOREIGN = "is not in the model's language. Add --method contextual --lang auto."

R = TypeVar("R", bound=DocumentRecord)


def tell(message: str) -> None:
    """Write a line to standard error, clear of any progress bar."""
    tqdm.write(one_line(with_flags(message)), file=sys.stderr)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def telling_the_log() -> Iterator[None]:
    """Show what the readers log, such as the column that they chose."""
    logger, handler = logging.getLogger("spacy_coherence.documents"), _Teller()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def stop_printing() -> None:
    """Discard standard output once its pipe is closed, as Python flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def outliving_the_pipe(file: Path | None) -> Iterator[None]:
    """Ignore a closed standard output if there is still a `file` to write."""
    try:
        yield
    except BrokenPipeError:
        if file is None:
            raise
        stop_printing()


class Progress:
    """Reports each document that fails or scores low, and sets the exit status."""

    def __init__(self, min_score: float | None = None) -> None:
        self.min_score = min_score and check_fraction("min_score", min_score)
        self.n_done = self.n_failed = self.n_found = 0
        self.met_foreign = False
        self.unscored: Counter[str] = Counter()
        self.intake = Intake()

    def watch(self, records: Iterable[R]) -> Iterator[R]:
        records = self.intake.watch(records)
        for record in tqdm(records, unit=" documents", delay=2, disable=None):
            if record.error is not None:
                self.n_failed += 1
                tell(f"{record.source}: {record.error}")
            else:
                self.n_done += 1
                is_foreign = getattr(record, "warning", None) == LANGUAGE
                if is_foreign and not self.met_foreign:
                    self.met_foreign = True
                    tell(f"{record.source} {_FOREIGN}")
                if self.min_score is not None:
                    self._check(record, self.min_score)
            yield record

    def _check(self, record: DocumentRecord, min_score: float) -> None:
        score, warning = (getattr(record, name) for name in ("coherence", "warning"))
        if warning is not None:
            self.unscored[warning] += 1
            self.n_found += warning in UNFIT
            if warning in (*UNFIT, NO_TEXT):
                tell(f"{record.source}: {no_score(warning)}.")
        elif score < min_score:
            self.n_found += 1
            tell(f"{record.source}: {score:.3f} is below {min_score}.")

    def exit(self) -> None:
        if self.unscored:
            commonest = self.unscored.most_common()
            reasons = ", ".join(f"{n:,} {why}" for why, n in commonest)
            total = count(self.n_done, "document")
            tell(f"No score for {self.unscored.total():,} of {total}: {reasons}.")
        if self.n_failed:
            tell(f"{self.n_failed} of {self.n_failed + self.n_done} documents failed.")
            raise typer.Exit(EXIT_ERROR)
        if self.intake.unread and not self.intake.is_blank:
            tell(f"{self.intake.unread} holds no text.")
            raise typer.Exit(EXIT_ERROR)
        if not self.n_done:
            tell("Warning: the input holds no documents.")
        raise typer.Exit(EXIT_FOUND if self.n_found else 0)
