"""The default model against shuffles and people's ratings, beside two cosines."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import spacy
import typer
from scipy.stats import rankdata, spearmanr
from spacy.tokens import Doc

import spacy_coherence
from spacy_coherence import from_sentences
from spacy_coherence.batch.methods import METHODS
from spacy_coherence.evaluation.metrics import ScoreOrders
from spacy_coherence.pipeline.coherence import Coherence

from .common import draw, find_sentences, print_table, read_rows, tally, with_interval


def main(data: Path) -> None:
    nlp = spacy_coherence.load(exclude="coherence")
    methods: dict[str, ScoreOrders] = {
        "Default": own_scorer("pretrained"),
        "Weighted cosine": own_scorer("cosine"),
        "Vector cosine": VectorCosine(),
    }
    sets = {}
    for name in ("accidents", "earthquakes"):
        rows = read_rows(data, f"ordering/{name}_test")
        docs = [from_sentences(nlp, row["sentences"]) for row in rows]
        sets[name.title()] = docs, [row["permutations"] for row in rows]
    news = find_sentences(row["text"] for row in read_rows(data, "readability/onestop"))
    prose = find_sentences(row["text"] for row in read_rows(data, "prose/test"))
    for name, texts in {
        "OneStopEnglish, first five sentences": [text[:5] for text in news],
        "OneStopEnglish, five from the middle": [
            t[len(t) // 2 - 2 :][:5] for t in news
        ],
        "OneStopEnglish, whole": news,
        "prose/test": prose,
    }.items():
        docs = [from_sentences(nlp, text) for text in texts]
        sets[name] = docs, draw(docs)
    print_table(
        ["Shuffle accuracy, %", *methods],
        (
            [name, *(with_interval(tally(f, *s)) for f in methods.values())]
            for name, s in sets.items()
        ),
    )
    for name in ("summeval_test", "summeval_dev", "hanna", "newsroom"):
        rows = read_rows(data, f"ratings/{name}")
        docs = list(nlp.pipe(row["text"] for row in rows))
        print_table(
            [
                name,
                "Scored, %",
                "ρ within a group",
                "Standard error",
                "ρ, length held fixed",
            ],
            ([method, *correlations(f, docs, rows)] for method, f in methods.items()),
            digits=2,
        )


def own_scorer(method: str) -> ScoreOrders:
    pipe = spacy.blank("en").add_pipe("coherence", config={"model": METHODS[method]})
    assert isinstance(pipe, Coherence)
    return pipe.score_orders


class VectorCosine:
    """TextDescriptives' first-order coherence on en_core_web_md, for any order."""

    def __init__(self) -> None:
        self.vocab = spacy.load("en_core_web_md").vocab

    def __call__(self, doc: Doc, orders: Sequence[Sequence[int]]) -> list[float | None]:
        own = Doc(self.vocab, [token.text for token in doc])
        vectors = numpy.array(
            [own[s.start : s.end].vector for s in doc.sents], "float64"
        )
        vectors /= numpy.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
        cosines = vectors @ vectors.T
        return [cosines[o[:-1], o[1:]].mean() if len(o) > 1 else None for o in orders]


def correlations(
    score_orders: ScoreOrders, docs: list[Doc], rows: list[dict[str, Any]]
) -> list[float]:
    groups = defaultdict(list)
    for doc, row in zip(docs, rows, strict=True):
        (score,) = score_orders(doc, [list(range(len(list(doc.sents))))])
        if score is not None:
            groups[row["group"]].append((score, row["label"], len(row["text"].split())))
    tables = [numpy.array(found) for name, found in groups.items() if name is not None]
    varied = [t for t in tables if len(t) > 2 and numpy.ptp(t[:, :2], axis=0).all()]
    rhos = [spearmanr(table[:, 0], table[:, 1]).statistic for table in varied]
    everything = numpy.concatenate(list(groups.values()))
    # The partial correlation of the ranks, given the rank of the length.
    precision = numpy.linalg.inv(numpy.corrcoef(rankdata(everything, axis=0).T))
    return [
        100 * len(everything) / len(rows),
        float(numpy.mean(rhos)),
        float(numpy.std(rhos, ddof=1) / len(rhos) ** 0.5),
        -precision[0, 1] / (precision[0, 0] * precision[1, 1]) ** 0.5,
    ]


if __name__ == "__main__":
    typer.run(main)
