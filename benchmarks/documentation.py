"""Measure `check` on documentation: false alarms, and planted sentences found."""

import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean

import typer

from spacy_coherence import Scorer, check_documents
from spacy_coherence.documents.document import Document
from spacy_coherence.documents.formats.markdown import parse_markdown
from spacy_coherence.documents.positions import follow

from .common import find_sentences, print_table, read_articles, read_rows, sample

_SENTENCE_WORDS = range(8, 40)
_N_DEV_ARTICLES = 30


def main(
    data: Path,
    method: str = "pretrained",
    split: str = "test",
    n_pages: int = 1000,
    n_strays: int = 5,
) -> None:
    """Check each page as it is, and `n_strays` times with a news sentence added."""
    scorer = Scorer(method=method, markup="markdown")
    pages = [
        r["text"] for r in sample(read_rows(data, f"prose/techdocs_{split}"), n_pages)
    ]
    wikinews = [
        row
        for row in read_rows(data, "prose/test" if split == "test" else "prose/dev")
        if row["source"] == "wikinews"
    ]
    articles = read_articles(data)
    articles = (
        articles[_N_DEV_ARTICLES:] if split == "test" else articles[:_N_DEV_ARTICLES]
    )
    planted = {
        name: list(with_strays(pages, plain_sentences(rows), n_strays))
        for name, rows in (("Wikinews", wikinews), ("OneStopEnglish", articles))
    }
    n_sentences = sum(r["n_sentences"] for r in Scorer(markup="markdown")(pages))
    checked = check_documents(pages, scorer)
    print_table(
        [
            f"Reported, in 1,000 of {n_sentences:,} sentences",
            *(
                f"Found, % of {len(damaged)} from {name}"
                for name, damaged in planted.items()
            ),
        ],
        [
            [
                1000 * sum(len(result.problems) for result in checked) / n_sentences,
                *(100 * share_found(damaged, scorer) for damaged in planted.values()),
            ]
        ],
    )


def share_found(planted: list[tuple[Document, int]], scorer: Scorer) -> float:
    checked = check_documents((document for document, _ in planted), scorer)
    return fmean(
        any(problem.start == start for problem in result.problems)
        for result, (_, start) in zip(checked, planted, strict=True)
    )


def plain_sentences(rows: list[dict]) -> list[str]:
    found = chain.from_iterable(find_sentences(row["text"] for row in rows))
    return [
        text
        for text in (" ".join(sentence.split()) for sentence in found)
        if len(text.split()) in _SENTENCE_WORDS
        and text[0].isupper()
        and text[-1] == "."
    ]


def with_strays(
    pages: list[str], news: list[str], n_each: int
) -> Iterator[tuple[Document, int]]:
    """Yield pages with a news sentence appended to a paragraph, and its offset."""
    draw = random.Random(0)
    for page in pages:
        prose = parse_markdown(page)
        ends = [
            follow(prose.anchors, block.end - 1) + 1
            for block in prose.blocks
            if block.kind == "paragraph" and block.text.endswith(".")
        ]
        for end in draw.sample(ends, min(n_each, len(ends))):
            stray = draw.choice(news)
            damaged = parse_markdown(f"{page[:end]} {stray}{page[end:]}")
            if stray in damaged.text:
                yield Document(end, "page", damaged), damaged.text.index(stray)


if __name__ == "__main__":
    typer.run(main)
