"""Measure how accurately the article is extracted from a saved web page."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import trafilatura
import typer

from spacy_coherence.documents.formats.html import parse_html

from .common import print_table, read_rows

_READERS: dict[str, Callable[[str], str]] = {
    "spacy-coherence": lambda html: parse_html(html).text,
    "trafilatura alone": lambda html: (
        trafilatura.extract(html, include_comments=False) or ""
    ),
}


def words(text: str | list[str]) -> Counter[str]:
    text = text if isinstance(text, str) else " ".join(text)
    return Counter(re.findall(r"\w+", text.lower()))


def measure(text: str, page: dict[str, Any]) -> tuple[float, float]:
    """Return precision and recall in words. Both are 0 if nothing was extracted."""
    read, wanted = words(text), words(page["paragraphs"])
    precision = (read & words(page["article"])).total() / max(1, read.total())
    return precision, (read & wanted).total() / wanted.total()


def main(data: Path) -> None:
    pages = read_rows(data, "pages/articles")
    rows = []
    for name, read in _READERS.items():
        found = [measure(read(page["html"]), page) for page in pages]
        precisions, recalls = zip(*found, strict=True)
        n_poor = sum(min(pair) < 0.8 for pair in found)
        rows.append([name, len(pages), mean(precisions), mean(recalls), n_poor])
    header = ["Reader", "Pages", "Mean precision", "Mean recall", "Either below 0.8"]
    print_table(header, rows, digits=3)


if __name__ == "__main__":
    typer.run(main)
