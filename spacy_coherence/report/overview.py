"""Many documents as a page: a histogram of their scores and a sortable table."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy

from .page import Page, bar, bar_chart, build_page
from .wording import count, number

_N_BINS = 20
_TICKS = "".join(f"<span>{tick}</span>" for tick in (0, 0.25, 0.5, 0.75, 1))
_HEADERS = ("Document", "Score", "Sentences", "Weak links", "Weakest sentence")
_CLASSES = ("", *[' class="number"'] * 3, "")


class Summary(NamedTuple):
    name: str
    score: float | None
    n_sentences: int | None
    n_weak: int | None
    note: str
    """Its weakest sentence, or why it has no score."""


def render_overview(summaries: Sequence[Summary]) -> Page:
    scores = [summary.score for summary in summaries if summary.score is not None]
    median = float(numpy.median(scores)) if scores else None
    headers = [
        f'<th scope="col"{classes}><button>{header}</button></th>'
        for header, classes in zip(_HEADERS, _CLASSES, strict=True)
    ]
    body = [
        f'<p class="summary">Median score <b>{number(median)}</b> · '
        f"{count(len(summaries), 'document')} · {len(summaries) - len(scores):,} "
        "without a score</p>\n",
        _histogram(scores),
        f"<table>\n<thead><tr>{''.join(headers)}</tr></thead>\n<tbody>\n",
        *map(_row, summaries),
        "</tbody>\n</table>",
    ]
    return build_page("Coherence overview", body, "overview.js")


def _histogram(scores: list[float]) -> str:
    counts, edges = numpy.histogram(scores, _N_BINS, range=(0, 1))
    tallest = max(1, counts.max())
    bars = [
        bar(
            i,
            n / tallest,
            f"{edges[i]:.2f} to {edges[i + 1]:.2f}: {count(n, 'document')}",
        )
        for i, n in enumerate(counts.tolist())
    ]
    most = count(int(counts.max()), "document")
    caption = f"Documents by score. The tallest bar is {most}."
    return bar_chart(bars, _N_BINS, caption, f'<div class="axis">{_TICKS}</div>')


def _row(summary: Summary) -> str:
    name, score, n_sentences, n_weak, note = summary
    numbers = number(score, 3), number(n_sentences, 0), number(n_weak, 0)
    cells = zip((name, *numbers, note), _CLASSES, strict=True)
    html = "".join(f"<td{classes}>{escape(v)}</td>" for v, classes in cells)
    return f"<tr>{html}</tr>\n"
