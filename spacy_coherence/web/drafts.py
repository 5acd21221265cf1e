"""Answer `POST /api/check` with a draft's findings and notes, and their offsets."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..analysis.explained import describe_note
from ..analysis.findings import Finding, find_faults, trimmed
from ..analysis.notes import Note, Paragraph, find_notes, find_paragraphs
from ..analysis.priorities import Priority, rank
from ..analysis.scored import ScoredDoc
from ..documents.document import Document
from ..documents.markup import MarkupReader
from ..documents.positions import Anchors, follow
from ..documents.prose import Prose, ends_a_sentence
from ..faults import KINDS, LANGUAGE, NOTES, WARNINGS
from ..layout import find_layout, read_blocks
from ..models.contextual import missing_libraries
from ..models.notes.judging import uses_context
from ..records import Fields
from ..runner.pipelines import scoring_pipe
from ..runner.scorer import Scorer

MAX_CHARS = 200_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSPACED_END = re.compile(r"[。！？][”」』]*$")


class Stretch(NamedTuple):
    start: int
    end: int


def check_draft(
    text: str, scorer: Scorer, markup: object = None, context: str | None = None
) -> Fields:
    """Score a draft, and return the fields that docs/editor.md describes."""
    # Replace lone surrogates, as a browser may send half of an emoji while typing.
    text = _SURROGATE.sub("\ufffd", text)
    prose = MarkupReader(str(markup or "plain"))(text)
    document = Document(0, "", prose, context=context)
    (answer,) = scorer.apply(partial(_answer, text, prose), [document])
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(text: str, prose: Prose, nlp: Language, doc: Doc, _: Document) -> Fields:
    pipe = scoring_pipe(nlp)
    scored = ScoredDoc(doc, pipe.extension)
    draft = _Draft(text, prose.anchors, scored)
    found, noted = find_faults(scored), find_notes(scored)
    ranked = rank(scored, found, noted)
    note = next((f"{p.message} {p.advice}" for p in ranked if p.start is None), None)
    if warning := scored.values.warning:
        note = f"No score, as {WARNINGS[warning]}."
        if warning == LANGUAGE and missing_libraries():
            note += " For other languages, run: pip install '.[contextual]'"
    return {
        "coherence": scored.score,
        "warning": warning,
        "findings": list(map(draft.describe_finding, found)),
        "notes": list(map(draft.describe_note, noted)),
        "priorities": list(map(draft.describe_priority, ranked)),
        "main_point": draft.quote(scored.outline.main_point),
        "paragraphs": list(map(draft.outline, find_paragraphs(scored))),
        "n_sentences": len(scored.sentences),
        "model": scored.values.model,
        "weak_below": scored.values.weak_below,
        "note": note,
        "reads_context": uses_context(pipe.model),
    }


@dataclass
class _Draft:
    """Maps a Doc's spans to code point offsets in the raw text, with its markup."""

    text: str
    anchors: Anchors
    scored: ScoredDoc

    def place(self, span: Span) -> Stretch:
        start, end = trimmed(span)
        return Stretch(follow(self.anchors, start), follow(self.anchors, end - 1) + 1)

    def quote(self, index: int | None) -> Fields | None:
        if index is None:
            return None
        start, end = self.place(self.scored.sentences[index])
        return {"start": start, "end": end, "text": self.text[start:end]}

    def describe_finding(self, found: Finding) -> Fields:
        related = self.quote(found.related_index)
        return self.place(found.sentence)._asdict() | {
            "kind": found.kind,
            "message": found.message,
            "advice": found.advice,
            "label": KINDS[found.kind].title,
            "score": found.score,
            "index": found.index,
            "sure": found.is_sure,
            "move": self._move(found),
            "related": related and {"index": found.related_index, **related},
        }

    def describe_note(self, note: Note) -> Fields:
        breaks = [self.place(s).start for s in note.breaks if self._is_editable(s)]
        more = {"label": NOTES[note.kind].title, "sure": note.is_sure, "breaks": breaks}
        return describe_note(note) | self.place(note.span)._asdict() | more

    def describe_priority(self, priority: Priority) -> Fields:
        start = None if priority.start is None else follow(self.anchors, priority.start)
        return vars(priority) | {"title": priority.title, "start": start}

    def outline(self, paragraph: Paragraph) -> Fields:
        key_sentence = self.quote(paragraph.key_index)
        return self.place(paragraph.span)._asdict() | {"key_sentence": key_sentence}

    def _move(self, found: Finding) -> Fields | None:
        if found.move_after is None:
            return None
        pair = found.sentence, self.scored.sentences[found.move_after]
        if not all(self._is_editable(span) and is_whole(span) for span in pair):
            return None
        return move_sentence(self.text, *map(self.place, pair))

    @cached_property
    def prose_sentences(self) -> set[Span]:
        """The sentences of running text that are outside lists and quotations."""
        quoted = [
            range(block.start, block.end)
            for block in read_blocks(self.scored.doc)
            if block.kind == "quotation" or block.text.startswith(">")
        ]
        prose, spans = self.scored.prose, self.scored.sentences
        unlisted = (spans[i] for i in prose.numbers[~find_layout(prose).is_item])
        return {s for s in unlisted if not any(s.start_char in q for q in quoted)}

    def _is_editable(self, sentence: Span) -> bool:
        start, end = self.place(sentence)
        # An edit would break markup, such as **, that opens or closes just outside it.
        beside = self.text[max(0, start - 1) : start] + self.text[end : end + 1]
        is_bare = not (self.anchors and beside.strip())
        return is_bare and sentence in self.prose_sentences


def is_whole(sentence: Span) -> bool:
    return ends_a_sentence(sentence.text.rstrip().rstrip("*_"))


def _is_alone(text: str, sentence: Stretch) -> bool:
    before = text[: sentence.start].rpartition("\n")[2]
    return not (before + text[sentence.end :].partition("\n")[0]).strip()


def move_sentence(text: str, source: Stretch, target: Stretch) -> Fields:
    """Work out the edit that puts the sentence at `source` after that at `target`.

    The larger of the two gaps around the sentence is kept, so no paragraphs are joined.
    """
    before = len(text[: source.start].rstrip())
    after = len(text) - len(text[source.end :].lstrip())
    gaps = text[before : source.start], text[source.end : after]
    gap = max(gaps, key=lambda space: space.count("\n"))
    if not before or after == len(text):
        gap = gaps[1] if before else gaps[0]
    joint = " " * (not _UNSPACED_END.search(text[slice(*target)]))
    # If the text has one sentence per line, keep it that way.
    if _is_alone(text, source) and _is_alone(text, target) and "\n\n" not in gaps:
        joint = "\r\n" if "\r\n" in text else "\n"
    if target.end <= before:
        start, end, head, tail = target.end, after, "", text[target.end : before] + gap
    else:
        start, end, head, tail = before, target.end, gap + text[after : target.end], ""
    moved_to = start + len(head + joint)
    new = head + joint + text[slice(*source)] + tail
    return {"start": start, "end": end, "text": new, "moved_to": moved_to}
