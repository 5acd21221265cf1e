"""Sum up a text's findings and notes as a few things to work on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from spacy.tokens import Doc

from .findings import Finding, find_faults
from .notes import Note, find_notes
from .repeats import Phrase, in_words
from .scored import ScoredDoc

# Kinds of finding or note that are fixed in the same way share one priority.
_KINDS_BY_TITLE = {
    "Answer the question": "off_prompt",
    "Make your main point clear": "no_focus",
    "Stay on the subject": "stray_paragraph stray",
    "Say each thing once": "circles repeat phrases",
    "Divide it into paragraphs": "unparagraphed",
    "Give it an ending": "no_ending cut_off",
    "Make each sentence easy to read": "garbled",
    "Show how your ideas connect": "gap misplaced connective weak loose",
    "Make your statements agree": "contradiction",
    "Say who or what you mean": "reference",
}
TITLES = {k: title for title, kinds in _KINDS_BY_TITLE.items() for k in kinds.split()}
# These kinds of note apply to the whole text, not to one place in it.
OF_THE_WHOLE = ("off_prompt", "no_focus", "circles")
_MOST = 3
# A note is weighted as covering at least this many sentences.
_LEAST_SENTENCES = 3
# A score is low if it is under _LOW, or under _MIDDLE and more than _FAR below the
# median of the sentences' scores.
_LOW, _MIDDLE, _FAR = 0.3, 0.5, 0.5
_VARY = "Make each point once, and vary your wording. Add something new each time."
_LOOSE = (
    "No one sentence stands out, yet the whole scores low. Its sentences could come "
    "in almost any order."
)
_LINK = "Open each sentence with a word or an idea from the one before it."


@dataclass(frozen=True)
class Priority:
    """One thing to work on, worded like the top-weighted finding or note it covers."""

    kind: str
    """The kind of that finding or note, or "phrases" or "loose" for a low score."""
    message: str
    advice: str
    weight: float
    """The expected number of sentences that the problem affects."""
    start: int | None = None
    """The offset of that finding or note."""
    indices: Sequence[int] = ()
    """The sentences with the findings that it sums up."""
    phrases: Sequence[Phrase] = ()

    @property
    def title(self) -> str:
        """What to do, in a few plain words."""
        return TITLES[self.kind]


def priorities(doc: Doc, *, extension: str = "coherence") -> list[Priority]:
    """Choose the things that a text's writer should work on first.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: That component's `extension`.

    Returns:
        Up to three priorities, by descending weight. "off_prompt" always comes first.
    """
    text = ScoredDoc(doc, extension)
    return rank(text, find_faults(text), find_notes(text))


def rank(text: ScoredDoc, found: list[Finding], noted: list[Note]) -> list[Priority]:
    """Merge the findings and notes that share a title, and keep the top three."""
    items = list(_explain_low_score(text, bool(found or noted)))
    for note in noted:
        n_sentences = sum(bool(token.is_sent_start) for token in note.span)
        weight = note.confidence * max(_LEAST_SENTENCES, n_sentences)
        items.append(Priority(note.kind, note.message, note.advice, weight, note.start))
    items += [
        Priority(f.kind, f.message, f.advice, f.confidence, f.start, [f.index])
        for f in found
    ]
    merged = []
    for title in dict.fromkeys(item.title for item in items):
        group = [item for item in items if item.title == title]
        weight = sum(item.weight for item in group)
        indices = [index for item in group for index in item.indices]
        weightiest = max(group, key=lambda item: item.weight)
        merged.append(replace(weightiest, weight=weight, indices=indices))
    return sorted(merged, key=lambda p: (p.kind != "off_prompt", -p.weight))[:_MOST]


def _explain_low_score(text: ScoredDoc, has_faults: bool) -> Iterator[Priority]:
    """Name the phrases that a low-scoring text overuses, or give general advice."""
    if (score := text.score) is None or text.values.weak_below is None:
        return
    typical = median(text.scores.values() or [0])
    is_far_below = score < _MIDDLE and typical - score > _FAR
    if score >= _LOW and (has_faults or not is_far_below):
        return
    if phrases := text.overused:
        # Count half of the uses after the first as needless.
        weight = (max(phrase.n_sentences for phrase in phrases) - 1) / 2
        yield Priority("phrases", in_words(phrases), _VARY, weight, phrases=phrases)
    elif not has_faults:
        yield Priority("loose", _LOOSE, _LINK, 1 - score)
