"""Measure whether a news article's score depends on how much of it is read."""

from pathlib import Path

import typer

from .common import find_sentences, load_lean, print_table, read_articles, sample
from .scale import score

_LENGTHS = (3, 5, 10, 25)


def main(data: Path, method: str = "contextual", n_articles: int = 60) -> None:
    nlp = load_lean(method)
    texts = find_sentences(row["text"] for row in read_articles(data))
    texts = sample([text for text in texts if len(text) >= max(_LENGTHS)], n_articles)
    means = [score(nlp, (text[:n] for text in texts)).mean() for n in _LENGTHS]
    header = ["Articles", *(f"First {n} sentences" for n in _LENGTHS)]
    print_table(header, [[len(texts), *means]], digits=2)


if __name__ == "__main__":
    typer.run(main)
