"""Describe a scored Doc's paragraphs, its main point, and its structural faults."""

from dataclasses import dataclass
from statistics import fmean

from spacy.tokens import Doc, Span

from ..faults import NOTES
from ..models.notes.outline import Verdict
from ..wording import listed
from .findings import quote, trimmed
from .scored import ScoredDoc

# A message quotes at most this many sentences.
_MOST_QUOTED = 4
# How much of a sentence to quote: enough to locate it, or enough to show its point.
_OPENING_CHARS, _POINT_CHARS = 50, 120


@dataclass(frozen=True)
class Note:
    """What seems wrong with a paragraph or with the whole text, and what to try."""

    kind: str
    span: Span
    """The paragraph at fault (the last for "no_ending"), or all of the running text."""
    start: int
    """The offset of the first character. Like `end`, it skips whitespace."""
    end: int
    confidence: float
    """The probability that the text has this fault."""
    message: str
    advice: str
    breaks: list[Span]
    """For "unparagraphed", the sentences that should open a paragraph."""
    is_sure: bool
    """Whether `check` reports it by default."""


@dataclass(frozen=True)
class Paragraph:
    span: Span
    sentences: list[Span]
    score: float | None
    """The mean of its sentences' scores."""
    key_sentence: Span
    """The sentence that best states the point, or the first if the model can't tell."""
    key_index: int


def notes(doc: Doc, *, extension: str = "coherence") -> list[Note]:
    """Say what is wrong with a text's paragraphs and structure, and what to try.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: That component's `extension`.

    Returns:
        The notes, sorted by the importance of their kind and then by position.
    """
    return find_notes(ScoredDoc(doc, extension))


def find_notes(text: ScoredDoc) -> list[Note]:
    kinds = list(NOTES)
    verdicts = sorted(text.outline.notes, key=lambda v: (kinds.index(v.kind), v.start))
    return [_word_note(verdict, text.sentences) for verdict in verdicts]


def _word_note(verdict: Verdict, sentences: list[Span]) -> Note:
    about, first = NOTES[verdict.kind], sentences[verdict.start]
    span = first.doc[first.start : sentences[verdict.stop - 1].end]
    pointed = [sentences[index] for index in verdict.sentences]
    width = _POINT_CHARS if verdict.kind == "circles" else _OPENING_CHARS
    distinct = dict.fromkeys(quote(sentence.text, width) for sentence in pointed)
    quotes = list(distinct)[:_MOST_QUOTED]
    if n_more := len(pointed) - len(quotes):
        quotes.append(f"{n_more} more")
    fields = {"opening": quote(first.text), "sentences": listed(quotes, "and")}
    return Note(
        verdict.kind,
        span,
        *trimmed(span),
        verdict.confidence,
        about.message.format_map(fields),
        about.advice.format_map(fields),
        pointed if verdict.kind == "unparagraphed" else [],
        verdict.is_sure,
    )


def main_point(doc: Doc, *, extension: str = "coherence") -> Span | None:
    """Find the sentence that states the point of the whole text.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: That component's `extension`.

    Returns:
        The sentence, or None if there seems to be none, or the model can't tell.
    """
    text = ScoredDoc(doc, extension)
    index = text.outline.main_point
    return None if index is None else text.sentences[index]


def paragraphs(doc: Doc, *, extension: str = "coherence") -> list[Paragraph]:
    """Score a text's paragraphs and list items, skipping headings and references.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: The `extension` of the `coherence` component.

    Returns:
        Each one's `span`, `sentences` and `key_sentence`, and their mean `score`.
    """
    return find_paragraphs(ScoredDoc(doc, extension))


def find_paragraphs(text: ScoredDoc) -> list[Paragraph]:
    keys, results = set(text.outline.key_sentences), []
    for indices in text.paragraphs:
        sentences = text.sentences[indices.start : indices.stop]
        span = text.doc[sentences[0].start : sentences[-1].end]
        scores = [text.scores[index] for index in indices if index in text.scores]
        score = fmean(scores) if scores else None
        key = min(keys.intersection(indices), default=indices.start)
        results.append(Paragraph(span, sentences, score, text.sentences[key], key))
    return results
