"""How well `explain` finds intruders, and `best_order` undoes shuffles."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy
import typer
from scipy.stats import kendalltau
from spacy.language import Language

import spacy_coherence
from spacy_coherence import explain, from_sentences
from spacy_coherence.pipeline.coherence import Coherence

from .common import find_sentences, print_table, read_rows


def main(data: Path) -> None:
    random.seed(0)
    nlp = spacy_coherence.load()
    rows = read_rows(data, "readability/onestop")
    articles = find_sentences(row["text"] for row in rows)
    fiction = [
        r["text"]
        for r in read_rows(data, "prose/test")
        if r["source"] in ("litbank", "fairytales")
    ]
    stories = find_sentences(fiction)

    def from_another_article(index: int) -> str:
        own = rows[index]["group"]
        others = [
            a for a, row in zip(articles, rows, strict=True) if row["group"] != own
        ]
        return random.choice(random.choice(others))

    table = []
    for name, is_opening in (("Openings", True), ("From anywhere", False)):
        excerpts = [cut(article, is_opening) for article in articles]
        weak = [r.weak for e in excerpts for r in explain(from_sentences(nlp, e))]
        table.append(
            [
                name,
                f"{100 * numpy.mean(weak):.1f}",
                share_found(
                    nlp, excerpts, lambda _: random.choice(random.choice(stories))
                ),
                share_found(nlp, excerpts, from_another_article),
                f"{numpy.mean([restored_tau(nlp, e) for e in excerpts]):.2f}",
            ]
        )
    flagged = ("Own sentences", "Put in from fiction", "Put in from another article")
    print_table(["Excerpts", *(f"{f}, % weak" for f in flagged), "Kendall's τ"], table)


def cut(article: list[str], is_opening: bool) -> list[str]:
    length = random.randint(5, 8)
    start = 0 if is_opening else random.randint(0, max(0, len(article) - length))
    return article[start : start + length]


def share_found(
    nlp: Language, excerpts: list[list[str]], draw: Callable[[int], str]
) -> float:
    n_found = 0
    for index, excerpt in enumerate(excerpts):
        place = random.randint(1, len(excerpt))
        doc = from_sentences(nlp, [*excerpt[:place], draw(index), *excerpt[place:]])
        n_found += explain(doc)[place - 1].weak
    return 100 * n_found / len(excerpts)


def restored_tau(nlp: Language, excerpt: list[str]) -> float:
    pipe = nlp.get_pipe("coherence")
    assert isinstance(pipe, Coherence)
    shuffle = random.sample(range(len(excerpt)), len(excerpt))
    order = pipe.best_order(from_sentences(nlp, [excerpt[i] for i in shuffle]))
    return kendalltau([shuffle[i] for i in order], sorted(shuffle)).statistic


if __name__ == "__main__":
    typer.run(main)
