"""Shared code for reading the public corpora, timing jobs and printing tables."""

import random
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc

import spacy_coherence
from scripts.splitter import load_splitter
from spacy_coherence.runner.methods import METHODS
from spacy_coherence.runner.pipelines import coherence_pipe
from spacy_coherence.tasks.evaluate.contests import (
    Contest,
    ScoreOrders,
    Tally,
    draw_permutations,
)

Item = TypeVar("Item")

_LEVELS = ("elementary", "intermediate", "advanced")


def read_rows(data: Path, name: str) -> list[dict[str, Any]]:
    """Read the rows of a corpus such as "prose/dev"."""
    return list(srsly.read_gzip_jsonl(data / f"{name}.jsonl.gz"))


def read_articles(data: Path) -> list[dict[str, Any]]:
    """Read one version of each of OneStopEnglish's 189 articles, rotating levels."""
    rows = read_rows(data, "readability/onestop")
    groups = sorted({row["group"] for row in rows})
    return [
        row for row in rows if row["level"] == _LEVELS[groups.index(row["group"]) % 3]
    ]


def sample(items: Sequence[Item], size: int) -> list[Item]:
    """Draw a random sample with a fixed seed. A size of 0 returns all the items."""
    if not 0 < size < len(items):
        return list(items)
    return random.Random(0).sample(items, size)


def load_lean(method: str, config: Mapping[str, Any] | None = None) -> Language:
    """Load a shipped model without the tagging components, which it doesn't need."""
    unused = ["tagger", "topic_comment"]
    return spacy_coherence.load(method=method, exclude=unused, config=config or {})


def load_scorer(
    method: str, pipeline: Path | None, config: Mapping[str, Any] | None = None
) -> Language:
    """Load the saved pipeline if one is given, or else the shipped model."""
    return spacy.load(pipeline) if pipeline else load_lean(method, config)


def read_ordering(
    nlp: Language, data: Path, name: str
) -> tuple[list[Doc], list[list[list[int]]]]:
    """Read Docs, annotated sentence by sentence, and their official permutations."""
    rows = read_rows(data, f"ordering/{name}")
    docs = [spacy_coherence.from_sentences(nlp, row["sentences"]) for row in rows]
    return docs, [row["permutations"] for row in rows]


def score_orders_of(nlp: Language) -> ScoreOrders:
    pipe = coherence_pipe(nlp)
    assert pipe is not None
    return pipe.score_orders


def method_scorer(method: str) -> ScoreOrders:
    """Return a method's `score_orders` function, for Docs that are already tagged."""
    nlp = spacy.blank("en")
    nlp.add_pipe("coherence", config={"model": METHODS[method]})
    return score_orders_of(nlp)


def vectors_pipeline() -> Language:
    """Load en_core_web_md with only its vectors and its senter."""
    others = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
    nlp = spacy.load("en_core_web_md", exclude=others)
    nlp.enable_pipe("senter")
    return nlp


def textdescriptives_pipeline() -> Language:
    import textdescriptives  # noqa: F401

    nlp = vectors_pipeline()
    nlp.add_pipe("textdescriptives/coherence")
    return nlp


def seconds(function: Callable, *arguments: object) -> float:
    """Return the CPU time of a call."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def best_seconds(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Run the jobs in turn for several rounds, and return each job's best time."""
    found = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [min(times) for times in zip(*found, strict=True)]


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 1
) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = [f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row]
        cells = ["" if cell == "None" else cell for cell in cells]
        print(f"| {' | '.join(cells)} |", flush=True)


def find_sentences(texts: Iterable[str]) -> list[list[str]]:
    """Split each text with the embedded senter, dropping sentences with no word."""
    nlp = load_splitter()
    return [
        [s.text.strip() for s in doc.sents if any(map(str.isalnum, s.text))]
        for doc in nlp.pipe(texts)
    ]


def tally(
    score_orders: ScoreOrders, docs: Iterable[Doc], orders: Iterable[list[list[int]]]
) -> Tally:
    contests = map(Contest.against, docs, orders)
    return Tally(contest.outcome(score_orders) for contest in contests)


def draw(docs: Iterable[Doc], kind: str = "R") -> list[list[list[int]]]:
    """Draw twenty permutations of each Doc's sentences."""
    return [draw_permutations(doc, kind, seed=index) for index, doc in enumerate(docs)]


def with_interval(found: Tally) -> str:
    low, high = found.interval() or (0, 0)
    return f"{100 * (found.accuracy or 0):.1f} ({100 * low:.1f} to {100 * high:.1f})"
