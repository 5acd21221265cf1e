"""One Doc as a page: its text shaded by score, under a profile of the scores."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape

from spacy.tokens import Doc, Span

from ..extensions import read_weak_threshold, warning_name
from ..faults import TOO_SHORT
from .explanations import Explanation, explain_all, paragraphs
from .page import Page, bar, bar_chart, build_page
from .stored import with_language
from .wording import count, excerpt, findings, no_score, number, weak_links

_DEEPEST_SHADE = 0.5
_LEGEND = (
    '<div class="legend"><span><span class="topic">Topic</span>, then the comment from '
    'its <span class="verb">verb</span> on</span>'
    '<span><span class="linked">Shared</span> with a neighbour</span>'
    '<span><span class="flag"></span>Deeper shade: lower score</span>'
    "<span>Margin: paragraph score</span></div>\n"
)
_HINT = "Point at a sentence, or tab to it, to see what ties it to the one before."


def render(doc: Doc, *, extension: str = "coherence", title: str = "Coherence") -> Page:
    """A self-contained HTML page, as a `str` that notebooks display."""
    doc = with_language(doc, extension)
    records = explain_all(doc, extension)
    weak = [record for record in records if record.weak]
    is_assessed = None not in (
        read_weak_threshold(doc, extension),
        doc._.get(extension),
    )
    n_weak = len(weak) if is_assessed else None
    spans = list(doc.sents)
    body = [
        f'<p class="summary">Score <b>{number(doc._.get(extension))}</b> · '
        f"{count(len(spans), 'sentence')} · {weak_links(n_weak)}</p>\n",
        _profile(spans, weak, extension) or _why_no_score(doc, extension),
        _LEGEND,
        f'<main lang="{escape(doc.lang_)}">\n',
        *_paragraphs(doc, records, extension),
        f'</main>\n<div id="detail" aria-live="polite">{_HINT}</div>\n',
        *_weak_list(weak),
    ]
    return build_page(title, body, "document.js")


def _profile(spans: list[Span], weak: list[Explanation], extension: str) -> str:
    weak_indices = {record.index for record in weak}
    shapes = [
        bar(
            index,
            max(score, 0.02),
            f"Sentence {index + 1}: {number(score)}",
            f'data-index="{index}"' + ' class="weak"' * (index in weak_indices),
        )
        for index, span in enumerate(spans)
        if (score := span._.get(extension)) is not None
    ]
    if not shapes:
        return ""
    caption = "Sentence scores along the text, from 0 to 1."
    if (threshold := read_weak_threshold(spans[0].doc, extension)) is not None:
        y = 1 - threshold
        shapes.append(f'<line x1="0" x2="{len(spans)}" y1="{y}" y2="{y}"/>')
        caption += " Below the dashed line, a sentence is weak."
    return bar_chart(shapes, len(spans), caption)


def _why_no_score(doc: Doc, extension: str) -> str:
    # A Doc that an earlier release stored has no warning.
    warning = doc._.get(warning_name(extension)) or TOO_SHORT
    return f'<p class="warning">This text has {escape(no_score(warning))}.</p>\n'


def _paragraphs(doc: Doc, records: list[Explanation], extension: str) -> Iterator[str]:
    links = defaultdict(list)
    for record in records:
        for serial, link in enumerate(record.links):
            for token in (link.earlier, link.later):
                links[token.i].append(f"{record.index}-{serial}")
    by_start = {record.sentence.start: record for record in records}
    for paragraph in paragraphs(doc, extension=extension):
        yield f'<p dir="auto" data-score="{number(paragraph.score)}">'
        for span in paragraph.sentences:
            yield _sentence(by_start[span.start], links)
        yield "</p>\n"


def _sentence(record: Explanation, links: dict[int, list[str]]) -> str:
    span, score = record.sentence, record.score
    verb = span._.finite_verb
    last = max((token.i for token in span if not token.is_space), default=span.start)
    pieces = []
    for token in span.doc[span.start : last + 1]:
        piece = escape(token.text)
        if token.i in links:
            names = " ".join(links[token.i])
            piece = f'<span class="linked" data-links="{names}">{piece}</span>'
        if verb is not None and token.i == verb.i:
            piece = f'<span class="verb">{piece}</span>'
        pieces.append(piece + token.whitespace_ * (token.i < last))
    split = len(span._.topic or ())
    detail = f"Sentence {record.index + 1}, score {number(score)}{_ending(record)}"
    attributes = f'data-index="{record.index}" data-detail="{escape(detail)}"'
    if record.fault:
        attributes += f' data-fault="{escape(record.fault)}"'
    if score is not None:
        depth = _DEEPEST_SHADE * (1 - score) ** 2
        attributes += f' data-score="{number(score)}" style="--depth: {depth:.2f}"'
    classes = "sentence weak" if record.weak else "sentence"
    # Outside the shading, or the gaps between sentences would vanish.
    gap = span.doc[last].whitespace_ + span.doc[last + 1 : span.end].text_with_ws
    return (
        f'<span class="{classes}" tabindex="0" {attributes}>'
        f'<span class="topic">{"".join(pieces[:split])}</span>'
        f'<span class="comment">{"".join(pieces[split:])}</span></span>{escape(gap)}'
    )


def _ending(record: Explanation) -> str:
    return f": {found}." if (found := findings(record)) else "."


def _weak_list(weak: list[Explanation]) -> Iterator[str]:
    if weak:
        yield "<h2>Weak links</h2>\n<ul>\n"
        for record in weak:
            text = escape(excerpt(record.sentence.text, 80))
            yield (
                f"<li>Sentence {record.index + 1} ({number(record.score)}), "
                f"<q>{text}</q>{escape(_ending(record))}</li>\n"
            )
        yield "</ul>\n"
