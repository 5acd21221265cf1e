"""Compare a model's findings with the faults marked in held-out texts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy
import typer
from spacy.language import Language

from scripts.marks.rows import Row, read_labelled, read_peoples_marks, to_docs
from spacy_coherence.arrays.ragged import Bools, Floats, Ints
from spacy_coherence.faults import FAULTS, Fault
from spacy_coherence.stats import spearman
from spacy_coherence.training.labels import PLAIN, read_labels, sentence_targets

from .common import load_scorer, print_table, sample

_NAMES = {
    "answers": "Chat answers",
    "essays": "Learners' essays",
    "docs": "Documentation",
    "prose": "Edited prose",
    "docs_slips": "Documentation with slips",
    "prose_slips": "Edited prose with slips",
    "short": "Short texts",
}
_USERS_TEXTS = ("answers", "essays")
_PEOPLES_SETS = ("booookscore_dev", "finegrained_dev", "polytope_dev", "scarecrow_dev")
_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.85, 1)


class Judged(NamedTuple):
    """Arrays with an item per sentence, except `texts`: (score, rating) per text."""

    marked: Ints
    is_plain: Bools
    is_found: Bools
    named: Ints
    confidence: Floats
    texts: Floats

    @property
    def is_marked(self) -> Bools:
        return self.marked != Fault.NONE


def main(
    data: Path,
    method: str = "contextual",
    part: str = "test",
    pipeline: Path | None = None,
    n_marked: int = 100,
    brief: bool = False,
) -> None:
    """Compare a model's findings with the marked faults.

    --n-marked limits the texts of each set that people marked; 0 leaves those sets out.
    --brief gives only the first table.
    """
    nlp, rows = load_scorer(method, pipeline), read_labelled(data, part)
    found = {kind: judge(nlp, rows[kind]) for kind in _NAMES}
    header = ["Sentences", "Marked", "Findings", "Right, %", "Plain faults found, %"]
    print_table(
        [method, *header, "ρ with the rating"],
        ([name, *summary(found[kind])] for kind, name in _NAMES.items()),
        digits=0,
    )
    if brief:
        return
    parts = zip(*(found[kind] for kind in _USERS_TEXTS), strict=True)
    both = Judged(*map(numpy.concatenate, parts))
    header = ["Answers and essays", "Marked", "Found, %", "Findings", "Right, %"]
    print_table([*header, "Right in kind, %"], fault_rows(both), digits=0)
    print_table(
        ["Confidence", *(f"{_NAMES[kind]}: marked, % (of)" for kind in _USERS_TEXTS)],
        calibration_rows(found),
    )
    if n_marked:
        header = ["People's marks", "Marked", "Findings", "Precision", "F1"]
        print_table(header, peoples_rows(nlp, data, n_marked), digits=2)


def judge(nlp: Language, rows: Sequence[Row]) -> Judged:
    """Score the labelled rows. A sentence without a score counts as not flagged."""
    sentences, texts = [], []
    for doc in to_docs(nlp, rows):
        labels = read_labels(doc) or {}
        spans = [sent for sent in doc.sents if any(map(str.isalnum, sent.text))]
        chars = numpy.array([[s.start_char, s.end_char] for s in spans]).reshape(-1, 2)
        targets = sentence_targets(labels, chars) or []
        for span, (fault, severity, _) in zip(spans, targets, strict=True):
            score = 1 if span._.coherence is None else span._.coherence
            is_plain = fault != Fault.NONE and severity == PLAIN
            is_found = score < doc._.coherence_weak_below
            named = FAULTS[span._.coherence_fault]
            sentences.append((fault, is_plain, is_found, named, 1 - score))
        if "label" in labels and doc._.coherence is not None:
            texts.append((doc._.coherence, labels["label"]))
    columns = map(numpy.array, zip(*sentences, strict=True))
    return Judged._make([*columns, numpy.array(texts).reshape(-1, 2)])


def summary(judged: Judged) -> list[object]:
    is_rated = len(judged.texts) and judged.texts[:, 1].std() > 0.6
    return [
        f"{len(judged.marked):,}",
        judged.is_marked.sum(),
        judged.is_found.sum(),
        percent(judged.is_marked[judged.is_found]),
        percent(judged.is_found[judged.is_plain]),
        f"{spearman(*judged.texts.T):.2f}" if is_rated else None,
    ]


def fault_rows(judged: Judged) -> Iterator[list[object]]:
    groups = {f"`{fault.label}`": [fault] for fault in Fault if fault}
    groups["All but `garbled`"] = [f for f in Fault if f and f != Fault.GARBLED]
    for name, faults in groups.items():
        is_marked, is_named = (
            numpy.isin(f, faults) for f in (judged.marked, judged.named)
        )
        yield [
            name,
            is_marked.sum(),
            percent(judged.is_found[is_marked]),
            is_named.sum(),
            percent(judged.is_marked[is_named]),
            percent((judged.marked == judged.named)[is_named]),
        ]


def calibration_rows(found: Mapping[str, Judged]) -> Iterator[list[object]]:
    for low, high in zip(_BANDS, _BANDS[1:], strict=False):
        cells: list[object] = [f"{low} to {high}"]
        for judged in (found[kind] for kind in _USERS_TEXTS):
            marks = judged.is_marked[
                (low < judged.confidence) & (judged.confidence <= high)
            ]
            cells.append(f"{percent(marks):.0f} ({len(marks):,})" if len(marks) else "")
        yield cells


def peoples_rows(nlp: Language, data: Path, size: int) -> Iterator[list[object]]:
    figures = []
    for name in _PEOPLES_SETS:
        judged = judge(nlp, sample(read_peoples_marks(data, name), size))
        n_right = (judged.is_found & judged.is_marked).sum()
        n_marked, n_found = judged.is_marked.sum(), judged.is_found.sum()
        figures.append((n_right / max(1, n_found), 2 * n_right / (n_marked + n_found)))
        yield [f"`{name}`", n_marked, n_found, *figures[-1]]
    yield ["Mean", None, None, *map(fmean, zip(*figures, strict=True))]


def percent(values: Bools) -> float | None:
    return 100 * float(values.mean()) if len(values) else None


if __name__ == "__main__":
    typer.run(main)
