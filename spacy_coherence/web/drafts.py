"""Answer `POST /api/check` with a draft's findings and notes, and their offsets."""

import re
from dataclasses import dataclass
from functools import cached_property, partial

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
from ..documents.prose import Prose
from ..faults import KINDS, LANGUAGE, NOTES, WARNINGS
from ..models.contextual.libraries import missing_libraries
from ..models.notes.judging import uses_context
from ..records import Fields
from ..runner.pipelines import scoring_pipe
from ..runner.scorer import Scorer
from .moves import Stretch, is_whole, move_sentence, prose_sentences

MAX_CHARS = 200_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_draft(
    text: str, scorer: Scorer, markup: object = None, context: str | None = None
) -> Fields:
    """Score a draft, and return the fields that docs/editor.md describes."""
    # In mid-keystroke, a browser may send half of an emoji.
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
        "model": pipe.model_name,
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
        return move_sentence(self.text, *map(self.place, pair))._asdict()

    @cached_property
    def _prose_starts(self) -> set[int]:
        return {sentence.start for sentence in prose_sentences(self.scored.doc)}

    def _is_editable(self, sentence: Span) -> bool:
        start, end = self.place(sentence)
        # Marks that open or close outside a sentence would be torn apart.
        beside = self.text[max(0, start - 1) : start] + self.text[end : end + 1]
        is_bare = not (self.anchors and beside.strip())
        return is_bare and sentence.start in self._prose_starts
