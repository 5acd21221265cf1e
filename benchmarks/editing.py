"""Measure how well a model finds stray sentences and `best_order` undoes shuffles."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy
import typer
from scipy.stats import kendalltau
from spacy.language import Language

from spacy_coherence import explain, from_sentences, load
from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.training.passages.library import Library, SourceText
from spacy_coherence.training.splits import group_near_duplicates

from .common import find_sentences, print_table, read_articles, read_rows, sample

Texts = Sequence[list[str]]


def main(data: Path, method: str = "pretrained", n_reordered: int = 0) -> None:
    """Measure how well suggested moves and orders mend damaged excerpts.

    --n-reordered limits how many excerpts `best_order` is tried on.
    """
    random.seed(0)
    nlp = load(method=method)
    articles = find_sentences(row["text"] for row in read_articles(data))
    library = Library([SourceText(article, [0]) for article in articles], "en")
    openings = [cut(article, True) for article in articles]
    anywhere = [cut(article, False) for article in articles]
    quakes = distinct_reports(data)

    def from_closest(index: int) -> str:
        closest = library.similar_texts(index, articles[index])[0]
        return random.choice(articles[closest])

    def rows() -> Iterator[list[object]]:
        yield ["Own sentences of openings, % weak", share_weak(nlp, openings)]
        yield ["Own sentences from anywhere, % weak", share_weak(nlp, anywhere)]
        strays = {
            "another article": (anywhere, from_another(articles)),
            "the closest other article": (anywhere, from_closest),
            "another earthquake report": (
                [cut(report, False) for report in quakes],
                from_another(quakes),
            ),
        }
        for name, (excerpts, draw) in strays.items():
            yield [f"A stray from {name}, % weak", share_found(nlp, excerpts, draw)]
        for name, excerpts in (("openings", openings), ("anywhere", anywhere)):
            taus = [
                restored_tau(nlp, excerpt) for excerpt in sample(excerpts, n_reordered)
            ]
            error = 1.96 * numpy.std(taus) / len(taus) ** 0.5
            yield [f"Kendall's τ, {name}", f"{numpy.mean(taus):.2f} ±{error:.2f}"]

    print_table(["Excerpts", method], rows())


def distinct_reports(data: Path) -> Texts:
    """Read one earthquake report per story, twice over, without its header line.

    Half of the corpus's reports are updates of another report.
    """
    rows = read_rows(data, "ordering/earthquakes_train_punctuated")
    groups = group_near_duplicates(" ".join(row["sentences"]) for row in rows)
    reports = [rows[group[0]]["sentences"][1:] for group in groups]
    return [report for report in reports if len(report) >= 5] * 2


def cut(article: list[str], is_opening: bool) -> list[str]:
    length = random.randint(5, 8)
    start = 0 if is_opening else random.randint(0, max(0, len(article) - length))
    return article[start : start + length]


def from_another(texts: Texts) -> Callable[[int], str]:
    return lambda index: random.choice(
        random.choice([t for t in texts if t != texts[index]])
    )


def share_weak(nlp: Language, excerpts: Texts) -> float:
    weak = [
        r.weak for excerpt in excerpts for r in explain(from_sentences(nlp, excerpt))
    ]
    return 100 * sum(weak) / len(weak)


def share_found(nlp: Language, excerpts: Texts, draw: Callable[[int], str]) -> float:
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
