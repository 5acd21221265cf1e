"""A passage with known faults, and its conversion to and from a Doc."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...faults import Fault

_KEY = "spacy_coherence.passage"


class Line(NamedTuple):
    """A sentence of a passage."""

    text: str
    place: int | None
    """The sentence's index in the passage's source text, or None if it was inserted."""
    fault: Fault | None = Fault.NONE
    """The line's fault. None means no label, for damage a reader may not notice."""


class Passage(NamedTuple):
    lines: Sequence[Line]
    origin: int = 0
    """An id shared by a sound passage and its damaged copies."""

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def is_sound(self) -> bool:
        return all(line.fault == Fault.NONE for line in self.lines)

    def to_doc(self, nlp: Language) -> Doc:
        tokens = [token for text in self.texts for token in nlp.make_doc(f"{text} ")]
        doc = Doc(
            nlp.vocab,
            words=[token.text for token in tokens],
            spaces=[bool(token.whitespace_) for token in tokens],
            sent_starts=[token.i == 0 for token in tokens],
        )
        # msgpack can't store an enum.
        lines = [[t, p, None if f is None else int(f)] for t, p, f in self.lines]
        doc.user_data[_KEY] = [lines, self.origin]
        return doc

    @classmethod
    def from_doc(cls, doc: Doc) -> "Passage | None":
        """Read the passage that `to_doc` stored on a Doc, or return None."""
        if _KEY not in doc.user_data:
            return None
        rows, origin = doc.user_data[_KEY]
        lines = [Line(t, p, None if f is None else Fault(f)) for t, p, f in rows]
        return cls(lines, origin)
