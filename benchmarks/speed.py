"""Compare speed with TextDescriptives, on one thread and in one run."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

import spacy_coherence
from spacy_coherence.runner.methods import METHODS

from .common import (
    print_table,
    read_articles,
    read_rows,
    seconds,
    textdescriptives_pipeline,
    vectors_pipeline,
)


def main(data: Path, rounds: int = 5, news: bool = False, release: str = "") -> None:
    """Time scoring a third of prose/test or, with --news, 30 whole news articles.

    --release names an earlier commit, whose ratios are given in brackets.
    """
    threadpool_limits(1)
    earlier = ratios_at(release, data, rounds, news) if release else {}
    rows = read_articles(data)[:30] if news else read_rows(data, "prose/test")[::3]
    texts = [row["text"] for row in rows]
    n_words = sum(len(text.split()) for text in texts)
    peer = textdescriptives_pipeline()
    # TextDescriptives takes `._.coherence`, and compares sentences 1 and 2 apart.
    vectors = vectors_pipeline()
    for name, method in (("first", "vector-cosine"), ("second", "vector-cosine-2")):
        config = {"model": METHODS[method], "extension": name}
        vectors.add_pipe("coherence", name, config=config)
    cosine = {"components.coherence.model": METHODS["cosine"]}
    lean = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    tables: dict[str, dict[str, tuple[Language, int | None]]] = {
        "Components alone": {
            "TextDescriptives": (peer, 1),
            "The vector cosine, at both distances": (vectors, 2),
            "`topic_comment` and the cosine": (spacy_coherence.load(config=cosine), 2),
            "The default `coherence`": (lean, 1),
        },
        "Text to score": {
            "`senter` and TextDescriptives": (peer, None),
            "`load()` without the tagger": (lean, None),
            "`load()`": (spacy_coherence.load(), None),
        },
    }
    for title, table in tables.items():
        # The pipelines take turns, and each one's best round counts.
        runs = [[measure(*row, texts) for row in table.values()] for _ in range(rounds)]
        times = numpy.min(runs, axis=0)
        print_table(
            [title, "Words a second", "Ratio", "Ratio, one text at a time"],
            (
                [
                    name,
                    f"{n_words / row[0]:,.0f}",
                    *beside(times[0] / row, earlier.get(name)),
                ]
                for name, row in zip(table, times, strict=True)
            ),
        )
    print(
        f"\nMost that a vector cosine differs: {difference(peer, vectors, texts):.0e}"
    )


def ratios_at(commit: str, data: Path, rounds: int, news: bool) -> dict[str, list[str]]:
    """Install another commit of this repository, and run its own benchmark."""
    with TemporaryDirectory() as name:
        source, target = Path(name, "source"), Path(name, "target")
        run = partial(subprocess.run, check=True, stdout=subprocess.PIPE, text=True)
        run(["git", "clone", "-q", "--no-checkout", Path(__file__).parents[1], source])
        run(["git", "checkout", "-q", commit], cwd=source)
        run([sys.executable, "-m", "pip", "install", "--no-deps", "-t", target, source])
        options = [data.resolve(), f"--rounds={rounds}", *["--news"] * news]
        path = os.pathsep.join([str(target), os.environ.get("PYTHONPATH", "")])
        command = [sys.executable, "-m", "benchmarks.speed", *options]
        printed = run(command, cwd=source, env=os.environ | {"PYTHONPATH": path}).stdout
    rows = (line.strip("| ").split(" | ") for line in printed.splitlines())
    return {cells[0]: cells[2:] for cells in rows}


def beside(ratios: Iterable[float], earlier: list[str] | None) -> list[str]:
    notes = [f" ({ratio})" for ratio in earlier] if earlier else ["", ""]
    return [f"{ratio:.1f}{note}" for ratio, note in zip(ratios, notes, strict=True)]


def measure(nlp: Language, n_last: int | None, texts: list[str]) -> list[float]:
    """Time the pipeline, or only its last components: in batches, and text by text."""
    inputs: list[str] | list[Doc] = texts
    skipped: list[str] = []
    if n_last is not None:
        skipped = nlp.pipe_names[:-n_last]
        inputs = list(nlp.pipe(texts, disable=nlp.pipe_names[-n_last:]))

    def fresh() -> list[str | Doc]:
        # Copy the Docs, so that nothing cached by an earlier pipe or run is reused.
        copies = [item if isinstance(item, str) else item.copy() for item in inputs]
        gc.collect()
        return copies

    return [
        seconds(lambda items: list(nlp.pipe(items, disable=skipped)), fresh()),
        seconds(lambda items: [nlp(item, disable=skipped) for item in items], fresh()),
    ]


def difference(peer: Language, ours: Language, texts: list[str]) -> float:
    """Return the largest difference between our cosines and TextDescriptives'.

    So that both see the same sentences, whitespace is normalised, and texts that have
    a sentence without a word are skipped.
    """
    texts = [
        doc.text
        for doc in peer.pipe(" ".join(text.split()) for text in texts)
        if all(any(map(str.isalnum, sentence.text)) for sentence in doc.sents)
    ]
    theirs = [list(doc._.coherence.values()) for doc in peer.pipe(texts)]
    scores = numpy.array([[d._.first, d._.second] for d in ours.pipe(texts)], float)
    return float(numpy.nanmax(abs(2 * scores - 1 - theirs)))


if __name__ == "__main__":
    typer.run(main)
