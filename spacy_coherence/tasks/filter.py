"""Split a corpus's rows into the coherent ones and the rest."""

import filecmp
import warnings
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import tee, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy

from ..documents.document import Document
from ..documents.reading import Paths, as_paths, read
from ..errors import InputError
from ..faults import TOO_SHORT
from ..output.drafts import Drafts
from ..output.files import ROWS, check_outputs
from ..output.row_files import check_row_file, write_rows
from ..runner.scorer import Scorer, or_default
from ..runner.scores import Score, describe_score
from ..settings import check_fraction

LOW, ERROR = "low_coherence", "error"

Judged: TypeAlias = tuple[Document, float | None, str | None]
"""A row, its score, and the reason for rejecting it (None if it is kept)."""


@dataclass
class Filtered:
    """The counts of kept and rejected rows, which add up to all the rows."""

    n_kept: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """The number rejected for each reason: "low_coherence", "error", or a warning."""
    lowest_kept: float | None = None
    """The lowest score among the kept rows."""
    unreadable: list[str] = field(default_factory=list)
    """The files that couldn't be read, in whole or in part."""

    def __str__(self) -> str:
        n_rejected, lowest = self.rejected.total(), self.lowest_kept
        reasons = ", ".join(f"{n:,} {why}" for why, n in self.rejected.most_common())
        scoring = "" if lowest is None else f", scoring {lowest:.3f} or more"
        return (
            f"Kept {self.n_kept:,} of {self.n_kept + n_rejected:,} rows{scoring}. "
            f"Rejected {n_rejected:,}{reasons and ': '}{reasons}."
        )


def filter_rows(
    path: Paths,
    output: str | PathLike[str],
    scorer: Scorer | None = None,
    *,
    rejected: str | PathLike[str] | None = None,
    min_score: float | None = None,
    keep_best: float | None = None,
    keep_short: bool = False,
    overwrite: bool = False,
    n_process: int = 1,
    watch: Callable[[Iterator[Score]], Iterable[Score]] = iter,
    **options: Any,
) -> Filtered:
    """Copy the rows that score well to one file, and the others to another.

    Args:
        path: A file, a folder or a list of them.
        output: The file for the rows that are kept.
        scorer: The model to use. By default, the default English one.
        rejected: The file for the rows that are rejected.
        min_score: Keep the rows that score at least this.
        keep_best: Keep at most this share of all rows. This reads the input twice.
        keep_short: Also keep texts too short to score, on top of the `keep_best` share.
        overwrite: Replace a file even if we did not write it, or it has been changed.
        n_process: How many processes to use.
        watch: A function that wraps the iterator of results, such as `tqdm`.
        **options: Keyword arguments for `read`.

    Returns:
        The counts: `n_kept`, and `rejected` by reason.
    """
    inputs = as_paths(path)
    outputs = [Path(name) for name in (output, rejected) if name is not None]
    if min_score is None and keep_best is None:
        raise InputError("Say what to keep, as in `min_score=0.4` or `keep_best=0.8`.")
    min_score = check_fraction("min_score", min_score or 0)
    check_fraction("keep_best", keep_best or 0)
    if keep_best is not None and any(str(p) == "-" or p.is_fifo() for p in inputs):
        raise InputError(
            "`keep_best` reads its input twice. Save the stream to a file."
        )
    for file in outputs:
        check_row_file(file)
    check_outputs(inputs, outputs, ROWS)
    documents = partial(read, inputs, skip=outputs, **options)
    scorer = or_default(scorer)
    rows, scored = tee(scorer.run(documents(), describe_score, Score(), n_process))
    judged: Iterator[Judged] = (
        (document, score.coherence, _judge(score, scorer, min_score, keep_short))
        for score, (document, _) in zip(watch(s for _, s in scored), rows, strict=True)
    )
    if keep_best is not None:
        judged = _only_the_best(judged, keep_best, documents)
    found = Filtered()
    with Drafts(overwrite=overwrite, kind=ROWS) as drafts:
        files = list(map(drafts.file, outputs))
        write_rows(_route(judged, found), files)
        is_empty = not found.n_kept + found.rejected.total()
        if is_empty and found.unreadable:
            raise InputError("No row could be read, so nothing was written.")
        if is_empty and any(map(_would_be_changed, outputs, files)):
            raise InputError("The input holds no rows, so nothing was written.")
        if found.unreadable and any(map(_would_be_changed, outputs, files)):
            raise InputError(
                f"{found.unreadable[0]} could not be read whole, so the earlier output "
                "stays. Mend that, or name another output."
            )
    return found


def _route(rows: Iterable[Judged], tally: Filtered) -> Iterator[tuple[Document, int]]:
    """Count the rows, and pair each with its output: 0 if it is kept, or else 1."""
    for document, score, reason in rows:
        if not _is_row(document):
            tally.unreadable.append(document.source)
        elif reason is not None:
            tally.rejected[reason] += 1
            yield document, 1
        else:
            tally.n_kept += 1
            scores = (s for s in (score, tally.lowest_kept) if s is not None)
            tally.lowest_kept = min(scores, default=None)
            yield document, 0


def _would_be_changed(output: Path, draft: Path) -> bool:
    is_filled = output.is_file() and output.stat().st_size > 0
    return is_filled and not filecmp.cmp(output, draft, shallow=False)


def _is_row(document: Document) -> bool:
    return document.row is not None or document.error is None


def _judge(
    score: Score, scorer: Scorer, min_score: float, keep_short: bool
) -> str | None:
    if score.coherence is not None:
        is_low = score.coherence < min_score or scorer.is_junk(score.model)
        return LOW if is_low else None
    return None if keep_short and score.warning == TOO_SHORT else score.warning or ERROR


def _only_the_best(
    judged: Iterable[Judged], share: float, read_again: Callable[[], Iterator[Document]]
) -> Iterator[Judged]:
    """Reject all but the best `share`. To save memory, the rows are read again."""
    scores, reasons, n_rows = array("d"), [], 0
    for document, score, reason in judged:
        scores.append(numpy.nan if reason or score is None else score)
        reasons.append(reason)
        n_rows += _is_row(document)
    # Rejected and unscored rows are NaN, so they sort last and keep their verdicts.
    ranked = numpy.argsort(-numpy.asarray(scores), kind="stable")
    for row in ranked[round(share * n_rows) : numpy.isfinite(scores).sum()]:
        reasons[row] = LOW
    with warnings.catch_warnings():
        # The readers' warnings were already shown on the first pass.
        warnings.filterwarnings("ignore", module=r"spacy_coherence\.documents\.")
        for document, score, reason in zip_longest(read_again(), scores, reasons):
            if document is None or score is None:
                raise InputError("The input changed while it was read. Run it again.")
            yield document, None if numpy.isnan(score) else score, reason
