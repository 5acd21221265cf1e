"""Read what the `coherence` component stored on a Doc, now or in another process."""

from bisect import bisect_right
from functools import cache, cached_property

import spacy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..arrays.sentences import Sentences, require_doc
from ..extensions import fault_name, read_doc_values, register_extensions
from ..faults import NOTES, WEAK
from ..layout import cut_at_blocks, find_layout
from ..models.notes.judging import find_outline
from ..models.notes.outline import Outline
from ..splitting.prose import read_prose
from .repeats import Phrase, SharedWords, repeated_phrases


class ScoredDoc:
    """A Doc and the model's verdicts on it. An index is a place in `sentences`."""

    def __init__(self, doc: Doc, extension: str) -> None:
        require_doc(doc)
        register_extensions(extension)
        self.values = read_doc_values(doc, extension)
        if not doc.lang_:
            # It was read back into a bare vocab, which knows no stop words.
            doc = Doc(_vocab(self.values.lang)).from_bytes(doc.to_bytes())
        self.doc, self.extension = doc, extension
        self.score: float | None = doc._.get(extension)

    @cached_property
    def sentences(self) -> list[Span]:
        return list(self.doc.sents)

    def refer_to(self, index: int) -> str:
        """Return what a message calls a sentence."""
        return f"sentence {index + 1}"

    @cached_property
    def scores(self) -> dict[int, float]:
        """The scores of the sentences that have one, by index."""
        scores = enumerate(span._.get(self.extension) for span in self.sentences)
        return {index: score for index, score in scores if score is not None}

    @cached_property
    def faults(self) -> list[str | None]:
        return [span._.get(fault_name(self.extension)) for span in self.sentences]

    @cached_property
    def weak(self) -> dict[int, str]:
        """The kind of finding of each sentence below the threshold, by index."""
        if (below := self.values.weak_below) is None:
            return {}
        return {i: self.faults[i] or WEAK for i, s in self.scores.items() if s < below}

    @cached_property
    def prose(self) -> Sentences:
        return read_prose([self.doc])

    @cached_property
    def paragraphs(self) -> list[range]:
        """The indices of the sentences in each paragraph or list item."""
        if not len(self.prose):
            return []
        layout, indices = find_layout(self.prose), self.prose.numbers
        starts, stops = indices[layout.opens_block], indices[layout.closes_block] + 1
        return list(map(range, starts, stops))

    def paragraph_number(self, index: int) -> int:
        """Return the number of a sentence's paragraph, counting from 1."""
        return bisect_right(self.paragraphs, index, key=lambda found: found.start)

    @cached_property
    def shared_words(self) -> SharedWords:
        return SharedWords(self.prose)

    @cached_property
    def overused(self) -> list[Phrase]:
        return repeated_phrases([sentence.text for sentence in self.sentences])

    @cached_property
    def outline(self) -> Outline:
        """The verdicts on the text's shape.

        A quick model stores its small model of notes in their place, and that is run
        once, when they are first read.
        """
        stored = self.values.notes
        if isinstance(stored, str) and len(self.prose):
            pieces = cut_at_blocks(self.prose)
            stored = find_outline(stored, pieces, find_layout(pieces), {}).to_stored()
            self.doc._.set(f"{self.extension}_notes", stored)
        return Outline.from_stored(stored)

    def note_flags(self) -> dict[str, bool]:
        """Say of each kind of note that was looked for whether the text has one."""
        given = {note.kind for note in self.outline.notes}
        return {k: k in given for k in NOTES if k in given or k in self.outline.kinds}


@cache
def _vocab(lang: str) -> Vocab:
    return spacy.blank(lang).vocab
