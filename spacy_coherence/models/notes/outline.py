"""The results on a text's structure. Sentences are indices into `list(doc.sents)`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...faults import NOTES


class Verdict(NamedTuple):
    """A note on the sentences in `range(start, stop)`, without its message."""

    kind: str
    """A key of `faults.NOTES`."""
    start: int
    stop: int
    confidence: float
    is_sure: bool = False
    sentences: Sequence[int] = ()
    """The sentences that should open a paragraph, or that repeat the same point."""


class Outline(NamedTuple):
    """The notes, key sentences, main point and run-on splits of one Doc."""

    notes: Sequence[Verdict] = ()
    key_sentences: Sequence[int] = ()
    main_point: int | None = None
    splits: Sequence[tuple[int, int]] = ()
    """Pairs of a run-on sentence and the character offset in it at which to split."""
    kinds: Sequence[str] = ()
    """The kinds of note that the model looked for. `compare` reports their rates."""

    def to_stored(self) -> dict[str, Any]:
        """Convert it to plain values, for `doc._.coherence_notes`."""
        return self._asdict() | {"notes": [note._asdict() for note in self.notes]}

    @classmethod
    def from_stored(cls, stored: Any) -> "Outline":
        if not isinstance(stored, Mapping):
            return cls()
        # A later release may have stored other kinds and fields.
        known = (note for note in stored.get("notes", ()) if note["kind"] in NOTES)
        notes = [Verdict(**_only(Verdict._fields, note)) for note in known]
        return cls(**_only(cls._fields, stored))._replace(notes=notes)


def _only(fields: Sequence[str], stored: Mapping[str, Any]) -> dict[str, Any]:
    return {name: stored[name] for name in fields if name in stored}
