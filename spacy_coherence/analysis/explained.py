"""Collect a text's analysis as plain values, for `explain` and the HTML reports."""

import shutil
import textwrap
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

from spacy.tokens import Doc, Span, Token

from ..documents.document import Document
from ..documents.prose import Block
from ..extensions import CONTEXT
from ..faults import WEAK
from ..layout import read_blocks
from ..records import INTERNAL, DocumentRecord, Fields, with_columns
from ..safe_text import one_line
from ..wording import count, no_score, number
from .explanations import Explanation, details, explain_all
from .findings import Finding, find_faults, mended, trimmed
from .notes import Note, find_notes, find_paragraphs
from .priorities import Priority, rank
from .scored import ScoredDoc

_ROW_FIELDS = (
    "index start end coherence weak text progression findings fault line column "
    "message advice"
).split()


class Sentence(TypedDict):
    """One explained sentence. docs/commands.md describes the fields."""

    index: int
    start: int
    end: int
    line: int | None
    column: int | None
    coherence: float | None
    text: str
    weak: bool
    fault: str | None
    message: str | None
    advice: str | None
    related: Fields | None
    progression: str | None
    links: list[Fields]
    cues: list[Fields]
    findings: str


@dataclass(frozen=True)
class PageData:
    """The values that an HTML report needs besides the scores."""

    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    bounds: list[tuple[int, int]] = field(default_factory=list)
    """Each sentence's offsets, without the whitespace around it."""
    verbs: list[Fields | None] = field(default_factory=list)
    """Each sentence's finite verb, at which its comment starts."""
    lang: str = ""
    weak_below: float | None = None
    numbers: dict[int, int] = field(default_factory=dict)
    """The numbers of list items, keyed by their start offsets."""
    breaks: Collection[int] = ()
    """The offsets of the sentences that should open a paragraph."""
    context: str = ""
    """The prompt, if the model read one."""


@dataclass(kw_only=True)
class Explained(DocumentRecord):
    """The result of `explain` for one text."""

    coherence: float | None = None
    n_sentences: int | None = None
    sentences: list[Sentence] = field(default_factory=list)
    model: str | None = None
    warning: str | None = None
    n_weak: int | None = None
    paragraphs: list[Fields] = field(default_factory=list)
    main_point: int | None = None
    notes: list[Fields] = field(default_factory=list)
    priorities: list[Priority] = field(default_factory=list, metadata=INTERNAL)
    page: PageData = field(default=PageData(), metadata=INTERNAL, repr=False)
    shows_details: bool = field(default=False, metadata=INTERNAL)

    def locate(self, document: Document) -> "Explained":
        """Fill in each sentence's line and column, and the numbers of list items."""
        if document.prose and document.prose.numbers:
            self.page = replace(self.page, numbers=dict(document.prose.numbers))
        for sentence, (start, _) in zip(self.sentences, self.page.bounds, strict=True):
            position = document.position(start)
            sentence["line"], sentence["column"] = position or (None, None)
        return self

    def view(self, *, weak_only: bool, details: bool) -> "Explained":
        shown = [s for s in self.sentences if s["weak"] or not weak_only]
        return replace(self, sentences=shown, shows_details=details)

    def to_rows(self) -> Iterator[Fields]:
        """Yield a row for each sentence, or one for a document that has none."""
        last = {"model": self.model, "warning": self.warning} | self.last_fields
        sentences: list[Any] = self.sentences or [{}]
        for sentence in sentences:
            index = self._paragraph_index(sentence) if sentence else None
            paragraph = None if index is None else self.paragraphs[index]["coherence"]
            row = {"id": self.id, "coherence": self.coherence}
            row |= {"paragraph_index": index, "paragraph_coherence": paragraph}
            row |= {f"sentence_{name}": sentence.get(name) for name in _ROW_FIELDS}
            # A cell can't hold a dict, so write only the related sentence's index.
            row["sentence_related"] = (sentence.get("related") or {}).get("index")
            yield with_columns(row | last, self.columns)

    def to_lines(self) -> Iterator[str]:
        name = one_line(self.title)
        if self.error or self.warning:
            yield f"{name}: {no_score(self.warning) if self.warning else 'error'}"
            yield ""
            return
        size, weak = count(self.n_sentences or 0, "sentence"), "weak links not assessed"
        if self.n_weak is not None:
            weak = count(self.n_weak, "weak link")
        yield f"{name}: coherence {number(self.coherence)}, {size}, {weak}"
        for priority in self.priorities:
            why = f" {priority.message} {priority.advice}" * (priority.start is None)
            yield from _wrap(f"{priority.title}.{why}", "To work on: ")
        for note in self.notes:
            yield from _wrap("{kind}: {message} {advice}".format_map(note), "Note: ")
        for index, sentences in groupby(self.sentences, self._paragraph_index):
            if index is not None and len(self.paragraphs) > 1:
                score = number(self.paragraphs[index]["coherence"])
                yield f"Paragraph {index + 1}: {score}"
            for sentence in sentences:
                yield from self._sentence_lines(sentence)
        yield ""

    def _sentence_lines(self, sentence: Sentence) -> Iterator[str]:
        flag, score = "WEAK" * sentence["weak"], number(sentence["coherence"])
        start = f"{sentence['index'] + 1:>4}  {score:>4} {flag:<4}  "
        yield from _wrap(sentence["text"], start)
        remarks = [sentence["findings"]] * self.shows_details
        if sentence["weak"]:
            kind = sentence["fault"] or WEAK
            remarks.insert(0, f"{kind}: {sentence['message']} {sentence['advice']}")
        if related := sentence["related"]:
            remarks.insert(1, f"Sentence {related['index'] + 1}: {related['text']}")
        for remark in remarks:
            yield from _wrap(remark, f"{' ' * len(start)}> ")

    def _paragraph_index(self, sentence: Sentence) -> int | None:
        n = bisect_right(self.paragraphs, sentence["start"], key=itemgetter("start"))
        return max(0, n - 1) if self.paragraphs else None


def _wrap(text: str, label: str) -> list[str]:
    width = max(60, min(100, shutil.get_terminal_size().columns))
    lines = textwrap.TextWrapper(width, label, " " * len(label), break_on_hyphens=False)
    return lines.wrap(one_line(text))


def describe_sentences(doc: Doc, extension: str) -> Explained:
    text = ScoredDoc(doc, extension)
    findings, notes, values = find_faults(text), find_notes(text), text.values
    by_index = {finding.index: finding for finding in findings}
    # The first sentence of prose has none before it, even under a title.
    first = int(text.prose.numbers[0]) if len(text.prose) else 0
    verbs = (sentence._.finite_verb for sentence in text.sentences)
    return Explained(
        coherence=text.score,
        n_sentences=len(text.sentences),
        sentences=[
            _sentence(e, by_index.get(e.index), e.index > first)
            for e in explain_all(text)
        ],
        model=values.model,
        warning=values.warning,
        n_weak=None if None in (text.score, values.weak_below) else len(findings),
        paragraphs=[
            {
                "start": paragraph.span.start_char,
                "end": paragraph.span.end_char,
                "coherence": paragraph.score,
                "key_sentence": paragraph.key_index,
            }
            for paragraph in find_paragraphs(text)
        ],
        main_point=text.outline.main_point,
        notes=list(map(describe_note, notes)),
        priorities=rank(text, findings, notes),
        page=PageData(
            doc.text,
            read_blocks(text.doc),
            list(map(trimmed, text.sentences)),
            [None if verb is None else _excerpt(verb) for verb in verbs],
            text.doc.lang_,
            values.weak_below,
            breaks={span.start_char for note in notes for span in note.breaks},
            context=" ".join(doc.user_data.get(CONTEXT, ())),
        ),
    )


def describe_note(note: Note) -> Fields:
    names = ("kind", "start", "end", "confidence", "message", "advice")
    return {name: getattr(note, name) for name in names}


def _sentence(record: Explanation, finding: Finding | None, is_later: bool) -> Sentence:
    return {
        "index": record.index,
        "start": record.sentence.start_char,
        "end": record.sentence.end_char,
        "line": None,
        "column": None,
        "coherence": record.score,
        "text": mended(record.sentence),
        "weak": record.weak,
        "fault": record.fault,
        "message": finding.message if finding else None,
        "advice": finding.advice if finding else None,
        "related": _related(finding) if finding else None,
        "progression": record.progression if is_later else None,
        "links": [
            {"kind": kind, "earlier": _excerpt(earlier), "later": _excerpt(later)}
            for earlier, later, kind in record.links
        ],
        "cues": [{"kind": cue.kind, **_excerpt(cue.span)} for cue in record.cues],
        "findings": details(record, is_later),
    }


def _related(finding: Finding) -> Fields | None:
    if finding.related is None:
        return None
    start, end = trimmed(finding.related)
    text = mended(finding.related)
    return {"index": finding.related_index, "start": start, "end": end, "text": text}


def _excerpt(words: Token | Span) -> Fields:
    start = words.idx if isinstance(words, Token) else words.start_char
    return {"start": start, "end": start + len(words.text), "text": words.text}
