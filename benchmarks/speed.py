"""Speed beside TextDescriptives, on one thread and in one run."""

import time
from functools import partial
from pathlib import Path

import spacy
import textdescriptives  # noqa: F401
import typer
from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

import spacy_coherence
from spacy_coherence.batch.methods import METHODS

from .common import print_table, read_rows


def main(data: Path, rounds: int = 5) -> None:
    threadpool_limits(1)
    texts = [row["text"] for row in read_rows(data, "prose/test")[::3]]
    n_words = sum(len(text.split()) for text in texts)
    others = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
    peer = spacy.load("en_core_web_md", exclude=others)
    peer.enable_pipe("senter")
    peer.add_pipe("textdescriptives/coherence")
    cosine = {"components.coherence.model": METHODS["cosine"]}
    default = spacy_coherence.load()
    lean = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    tables: dict[str, dict[str, tuple[Language, int | None]]] = {
        "Components alone": {
            "TextDescriptives": (peer, 1),
            "`topic_comment` and the cosine": (spacy_coherence.load(config=cosine), 2),
            "The default `coherence`": (lean, 1),
        },
        "Text to score": {
            "`senter` and TextDescriptives": (peer, None),
            "`load()` without the tagger": (lean, None),
            "`load()`": (default, None),
        },
    }
    for title, rows in tables.items():
        jobs = [
            partial(seconds, nlp, texts, n_last, is_batched)
            for nlp, n_last in rows.values()
            for is_batched in (True, False)
        ]
        # The jobs take turns, and each one's best round counts.
        times = [
            min(found)
            for found in zip(*([j() for j in jobs] for _ in range(rounds)), strict=True)
        ]
        print_table(
            [title, "Words a second", "Ratio", "Ratio, one text at a time"],
            (
                [
                    name,
                    f"{n_words / times[2 * i]:,.0f}",
                    times[0] / times[2 * i],
                    times[1] / times[2 * i + 1],
                ]
                for i, name in enumerate(rows)
            ),
        )


def seconds(
    nlp: Language, texts: list[str], n_last: int | None, is_batched: bool
) -> float:
    """Processor time of the whole pipeline, or of its last components."""
    inputs: list[str] | list[Doc] = texts
    skipped: list[str] = []
    if n_last is not None:
        skipped = nlp.pipe_names[:-n_last]
        inputs = list(nlp.pipe(texts, disable=nlp.pipe_names[-n_last:]))
    start = time.process_time()
    if is_batched:
        list(nlp.pipe(inputs, disable=skipped))
    else:
        for item in inputs:
            nlp(item, disable=skipped)
    return time.process_time() - start


if __name__ == "__main__":
    typer.run(main)
