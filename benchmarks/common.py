"""What the benchmarks share: reading the public corpora and printing tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc

import spacy_coherence
from spacy_coherence.evaluation.metrics import ScoreOrders, Tally
from spacy_coherence.evaluation.permutations import draw_permutations


def read_rows(data: Path, name: str) -> list[dict[str, Any]]:
    """The rows of a corpus such as "prose/dev"."""
    return list(srsly.read_gzip_jsonl(data / f"{name}.jsonl.gz"))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 1
) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = [f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row]
        print(f"| {' | '.join(cells)} |", flush=True)


def find_sentences(texts: Iterable[str]) -> list[list[str]]:
    """Each text's sentences that have a word, by the embedded senter."""
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment", "coherence"])
    return [
        [s.text.strip() for s in doc.sents if any(map(str.isalnum, s.text))]
        for doc in nlp.pipe(texts)
    ]


def tally(
    score_orders: ScoreOrders, docs: Iterable[Doc], orders: Iterable[list[list[int]]]
) -> Tally:
    found = Tally()
    for doc, own in zip(docs, orders, strict=True):
        found.add(score_orders, doc, own)
    return found


def draw(docs: Iterable[Doc], kind: str = "R") -> list[list[list[int]]]:
    """Twenty permutations of each Doc."""
    return [draw_permutations(doc, kind, seed=index) for index, doc in enumerate(docs)]


def with_interval(found: Tally) -> str:
    low, high = found.interval() or (0, 0)
    return f"{100 * (found.accuracy or 0):.1f} ({100 * low:.1f} to {100 * high:.1f})"
