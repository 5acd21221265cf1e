"""Evaluate the contextual model in each language of prose/multilingual's test rows."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean

import numpy
import typer
from spacy.language import Language

import spacy_coherence
from spacy_coherence.runner.pipelines import PipelineSpec
from spacy_coherence.stats import spearman

from .common import print_table, read_rows, sample, score_orders_of

_N_SENTENCES = 5
Opening = tuple[str, list[str]]
"""The name of an article, and its first sentences."""


def main(data: Path, langs: str = "", shuffles: int = 1) -> None:
    """Measure each language. --langs takes codes with commas between them."""
    rows = [r for r in read_rows(data, "prose/multilingual") if r["split"] == "test"]
    header = ["Language", "Sentence ends: precision, %", "recall, %", "Articles"]
    header += ["Shuffles, %", "Weighted cosine, %", "Mean score", "Flagged, %"]
    codes = langs.split(",") if langs else sorted({row["lang"] for row in rows})
    print_table(header, (measure(lang, rows, shuffles) for lang in codes))


def measure(lang: str, rows: list[dict], shuffles: int) -> list[object]:
    nlp = spacy_coherence.load(method="contextual", lang=lang)
    lang_rows = [row for row in rows if row["lang"] == lang]
    stories = [row for row in lang_rows if row["source"] == "ntrex"]
    openings = [
        o for o in _openings(nlp, stories or lang_rows) if len(o[1]) == _N_SENTENCES
    ]
    docs = [spacy_coherence.from_sentences(nlp, sentences) for _, sentences in openings]
    n_flagged = sum(len(spacy_coherence.findings(doc)) for doc in docs)
    wins = [
        (doc._.coherence or 0) > (rival or 0)
        for doc, (name, _) in zip(docs, openings, strict=True)
        for rival in score_orders_of(nlp)(doc, _shuffles(name, shuffles))
    ]
    return [
        lang,
        *_sentence_ends(nlp, stories),
        len(docs),
        100 * fmean(wins),
        _cosine(lang, openings, shuffles),
        f"{fmean(doc._.coherence or 0 for doc in docs):.2f}",
        100 * n_flagged / (_N_SENTENCES * len(docs)),
    ]


def _openings(nlp: Language, rows: list[dict]) -> Iterator[Opening]:
    """Yield the first sentences of each news story, or of each other paragraph.

    Headlines are skipped, as any model would place them. Thai has only paragraphs.
    """
    for row in rows:
        if row["source"] == "ntrex":
            yield row["group"], row["sentences"][1 : _N_SENTENCES + 1]
            continue
        for paragraph in row["text"].split("\n\n"):
            sentences = nlp(paragraph, disable=["coherence"]).sents
            yield paragraph, [sentence.text for sentence in sentences][:_N_SENTENCES]


def _shuffles(name: str, count: int) -> list[list[int]]:
    """Draw shuffles seeded by the article's name, so all languages get the same."""
    random, written = Random(name), list(range(_N_SENTENCES))
    drawn = (random.sample(written, len(written)) for _ in range(10 * count))
    return [order for order in drawn if order != written][:count]


def _sentence_ends(nlp: Language, stories: list[dict]) -> list[object]:
    def ends(sentences: list[str]) -> set[int]:
        return set(accumulate(len("".join(text.split())) for text in sentences))

    counts = numpy.zeros(3)
    with nlp.select_pipes(enable="senter"):
        for row in stories:
            found = ends([sentence.text for sentence in nlp(row["text"]).sents])
            true = ends(row["sentences"])
            counts += len(found & true), len(found), len(true)
    return list(100 * counts[0] / counts[1:]) if stories else ["-", "-"]


def _cosine(lang: str, openings: list[Opening], shuffles: int) -> object:
    """Measure the cosine's shuffle accuracy with spaCy's smallest installed model."""
    genre = "web" if lang in ("en", "zh") else "news"
    names = [f"{lang}_core_{genre}_{size}" for size in ("sm", "md", "lg")]
    if not (name := next(filter(find_spec, names), None)):
        return "-"
    nlp, wins = PipelineSpec(name, "cosine").load(), []
    for group, sentences in openings:
        doc = spacy_coherence.from_sentences(nlp, sentences)
        rivals = score_orders_of(nlp)(doc, _shuffles(group, shuffles))
        wins += [doc._.coherence > (rival or 0) + 1e-9 for rival in rivals]
    return 100 * fmean(wins)


def merlin(data: Path, size: int = 100) -> None:
    """Agreement with the raters of learners' texts, with length held fixed."""

    def row(lang: str) -> list[object]:
        rated = [r for r in read_rows(data, "ratings/merlin") if r["lang"] == lang]
        nlp, rated = spacy_coherence.load(lang=lang), sample(rated, size)
        docs = list(nlp.pipe(essay["text"] for essay in rated))
        scores = numpy.array([doc._.coherence for doc in docs], dtype=float)
        sizes = numpy.array([[len(d.text.split()), len(list(d.sents))] for d in docs])
        labels = numpy.array([essay["label"] for essay in rated], dtype=float)
        n_scored = int(numpy.isfinite(scores).sum())
        return [
            lang,
            n_scored,
            spearman(scores, labels),
            spearman(scores, labels, sizes),
        ]

    header = ["Language", "Texts", "ρ", "ρ, length held fixed"]
    print_table(header, map(row, ["cs", "de", "it"]), digits=2)


if __name__ == "__main__":
    app = typer.Typer()
    app.command("articles")(main)
    app.command()(merlin)
    app()
