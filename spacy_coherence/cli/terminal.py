"""Messages, progress and exit statuses."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NoReturn, TypeVar

from tqdm import tqdm
from typer import Exit

from ..faults import LANGUAGE, NO_TEXT, UNFIT
from ..output.drafts import Intake
from ..records import DocumentRecord
from ..safe_text import one_line
from ..settings import check_fraction
from ..wording import count, no_score

EXIT_FOUND = 1
EXIT_ERROR = 2

# Argument names in the library's messages that `with_flags` rewrites as CLI flags.
FLAGS = frozenset(
    """by coverage dev_share encoding format group html id_column ignore input_format
    keep_best lang line_per_sentence markup method min_score n_process order output
    overwrite baseline update_baseline context context_column
    pipeline plot port host ratings rounds seed system tests text_column""".split()
)
_ARGUMENT = re.compile(r"`(\w+)(?:=([^`]+))?`")
_PYTHON_SIGNS = str.maketrans("", "", "[]'\" ")
_FOREIGN = "is not in the model's language. Add --method contextual --lang auto."

R = TypeVar("R", bound=DocumentRecord)


def with_flags(message: str) -> str:
    """Replace argument names with flags: `order=['a', 'b']` becomes --order a,b."""

    def as_flag(match: re.Match[str]) -> str:
        name, value = match.groups("")
        value = "" if value == "True" else value
        flag = f"--{name.replace('_', '-')} {value.translate(_PYTHON_SIGNS)}"
        return flag.rstrip() if name in FLAGS else match[0]

    return _ARGUMENT.sub(as_flag, message)


def tell(message: str) -> None:
    """Write a line to standard error, without breaking any progress bar."""
    tqdm.write(one_line(with_flags(message)), file=sys.stderr)


def fail(message: str) -> NoReturn:
    tell(message)
    raise Exit(EXIT_ERROR)


def stop_printing() -> None:
    """Discard standard output once its pipe is closed, as Python flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Progress:
    """Reports each document that fails or scores low, and sets the exit status."""

    def __init__(self) -> None:
        self.n_done = self.n_failed = self.n_found = 0
        self.unscored: Counter[str] = Counter()
        self.intake = Intake()

    def watch(self, done: Iterable[R], min_score: float | None = None) -> Iterator[R]:
        check_fraction("min_score", min_score or 0)
        records, met_foreign = self.intake.watch(done), False
        for record in tqdm(records, unit=" documents", delay=2, disable=None):
            if record.error is not None:
                self.n_failed += 1
                tell(f"{record.source}: {record.error}")
            else:
                self.n_done += 1
                if getattr(record, "warning", None) == LANGUAGE and not met_foreign:
                    met_foreign = True
                    tell(f"{record.source} {_FOREIGN}")
                if min_score is not None:
                    self._check(record, min_score)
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

    def exit(self) -> NoReturn:
        if self.unscored:
            commonest = self.unscored.most_common()
            reasons = ", ".join(f"{n:,} {why}" for why, n in commonest)
            total = count(self.n_done, "document")
            tell(f"No score for {self.unscored.total():,} of {total}: {reasons}.")
        if self.n_failed:
            fail(f"{self.n_failed} of {self.n_failed + self.n_done} documents failed.")
        if self.intake.unread and not self.intake.is_blank:
            fail(f"{self.intake.unread} holds no text.")
        if not self.n_done:
            tell("Warning: the input holds no documents.")
        raise Exit(EXIT_FOUND if self.n_found else 0)
