"""Read the results that the `coherence` component stored on a Doc."""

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
    """A Doc and its stored results. All indices refer to `sentences`."""

    def __init__(self, doc: Doc, extension: str) -> None:
        require_doc(doc)
        register_extensions(extension)
        self.values = read_doc_values(doc, extension)
        if not doc.lang_:
            # The Doc was loaded into a blank Vocab(), which has no stop words.
            doc = Doc(_vocab(self.values.lang)).from_bytes(doc.to_bytes())
        self.doc, self.extension = doc, extension
        self.score: float | None = doc._.get(extension)

    @cached_property
    def sentences(self) -> list[Span]:
        return list(self.doc.sents)

    def refer_to(self, index: int) -> str:
        """Return the name for a sentence in messages, such as "sentence 3"."""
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
        """The finding's kind for each sentence below the threshold, by index."""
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
        """The notes on the text's structure, its key sentences and its main point.

        A fast model stores its serialized note classifiers instead of their results.
        They are run on first access, and the results replace them on the Doc.
        """
        stored = self.values.notes
        if isinstance(stored, str) and len(self.prose):
            pieces = cut_at_blocks(self.prose)
            stored = find_outline(stored, pieces, find_layout(pieces), {}).to_stored()
            self.doc._.set(f"{self.extension}_notes", stored)
        return Outline.from_stored(stored)

    def note_flags(self) -> dict[str, bool]:
        """Map each kind of note that was checked to whether the text has one."""
        given = {note.kind for note in self.outline.notes}
        return {k: k in given for k in NOTES if k in given or k in self.outline.kinds}


@cache
def _vocab(lang: str) -> Vocab:
    return spacy.blank(lang).vocab
