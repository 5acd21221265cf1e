"""Test whether junk, a repeated sentence or letter case fools a shipped model."""

import gzip
import random
import string
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy
import typer
from spacy.language import Language

from spacy_coherence.arrays.ragged import Floats

from .common import (
    find_sentences,
    load_lean,
    print_table,
    read_articles,
    read_rows,
    sample,
)

_TECHNICAL = ("biomed", "report", "science-essay")
_TREEBANKS = {
    "German": "de_pud",
    "French": "fr_pud",
    "Spanish": "es_pud",
    "Russian": "ru_taiga",
}


def main(
    data: Path, method: str = "pretrained", n_articles: int = 0, junk: bool = True
) -> None:
    """Count the texts that get a warning. That step is the same for every model."""
    random.seed(0)
    nlp = load_lean(method)
    articles = find_sentences(row["text"] for row in read_articles(data))
    if junk:
        print_table(
            ["Texts", "Number", "language, %", "not_prose, %", "Neither, under 0.2, %"],
            (warning_row(nlp, *kind) for kind in kinds_of_text(data, articles)),
        )
    pool = [sentence for article in articles for sentence in article]
    articles = sample(articles, n_articles)
    docs = list(nlp.pipe(map(" ".join, articles)))
    original = numpy.array([doc._.coherence for doc in docs])
    weak = [
        sentence._.coherence < doc._.coherence_weak_below
        for doc in docs
        for sentence in doc.sents
        if sentence._.coherence is not None
    ]
    print(f"\nAs written: a mean of {original.mean():.2f}, {numpy.mean(weak):.1%} weak")
    changes: dict[str, Callable[[list[str]], list[str]]] = {
        "One sentence said again": lambda a: put_in(a, random.choice(a[: len(a) // 2])),
        "One stray put in": lambda a: put_in(a, random.choice(pool)),
        "In capitals": lambda a: list(map(str.upper, a)),
        "In lower case": lambda a: list(map(str.lower, a)),
        "Three sentences in a loop": lambda a: a[:3] * 3,
    }

    def change_row(name: str) -> list[object]:
        found = scores(nlp, (" ".join(changes[name](a)) for a in articles))
        return [name, found.mean(), abs(found - original).mean(), found.max()]

    header = ["News articles", "Mean score", "Mean change", "Highest"]
    print_table(header, map(change_row, changes), digits=2)


def kinds_of_text(
    data: Path, articles: list[list[str]]
) -> Iterator[tuple[str, list[str]]]:
    yield "Learners' essays", [r["text"] for r in read_rows(data, "ratings/essays")]
    prose = read_rows(data, "prose/test")
    yield "Technical prose", [r["text"] for r in prose if r["genre"] in _TECHNICAL]
    yield (
        "Two sentences of news",
        [" ".join(a[i : i + 2]) for a in articles for i in (0, 6)],
    )
    for language, name in _TREEBANKS.items():
        with gzip.open(
            data / "treebanks" / f"{name}.conllu.gz", "rt", encoding="utf-8"
        ) as file:
            lines = [line[9:].strip() for line in file if line.startswith("# text = ")]
        yield language, [" ".join(random.sample(lines, 3)) for _ in articles]
    words = [" ".join(a).lower().replace(".", "").split() for a in articles]
    junk: dict[str, Callable[[list[str]], str]] = {
        "Word salad": random.choice,
        "Random letters": lambda _: "".join(
            random.choices(string.ascii_lowercase, k=random.randint(2, 9))
        ),
        "Keyword lists": lambda article_words: (
            random.choice([w for w in article_words if len(w) > 5]) + ","
        ),
        "Number dumps": lambda _: str(random.randrange(10**5)),
    }
    for name, draw in junk.items():
        yield name, [four_sentences(draw, article_words) for article_words in words]


def four_sentences(draw: Callable[[list[str]], str], words: list[str]) -> str:
    sentences = (" ".join(draw(words) for _ in range(10)) for _ in range(4))
    return " ".join(f"{s.capitalize().rstrip(',')}." for s in sentences)


def warning_row(nlp: Language, name: str, texts: list[str]) -> list[object]:
    found = [
        (
            doc._.coherence_warning == "language",
            doc._.coherence_warning == "not_prose",
            doc._.coherence is not None and doc._.coherence < 0.2,
        )
        for doc in nlp.pipe(texts)
    ]
    return [name, len(texts), *(100 * numpy.mean(found, axis=0))]


def put_in(article: list[str], sentence: str) -> list[str]:
    place = random.randint(len(article) // 2, len(article))
    return [*article[:place], sentence, *article[place:]]


def scores(nlp: Language, texts: Iterable[str]) -> Floats:
    """Score the texts. A text that gets no score counts as 0, as in a filter."""
    return numpy.array([doc._.coherence or 0.0 for doc in nlp.pipe(texts)])


if __name__ == "__main__":
    typer.run(main)
