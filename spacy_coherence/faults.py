"""Define what can be wrong with a text or a sentence, and how each is worded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

# The values of `doc._.coherence_warning`: why a text has no score.
NO_TEXT, TOO_SHORT = "no_text", "too_short"
LANGUAGE, NOT_PROSE = "language", "not_prose"
WARNINGS = {
    NO_TEXT: "it has no running text, and needs two sentences",
    TOO_SHORT: "it needs two sentences or more, with a stop between them",
    LANGUAGE: "it is not in the model's language",
    NOT_PROSE: "it does not read as prose",
}
# Filtering rejects a text with one of these warnings, as it does a low-scoring text.
UNFIT = (LANGUAGE, NOT_PROSE)

WEAK = "weak"
"""The kind of a finding whose fault the model can't name."""


@dataclass(frozen=True)
class About:
    """The user-facing text for one kind of finding or note, and a fault's settings."""

    title: str
    message: str
    """A format string, like `advice`. analysis/findings.py or notes.py fills it in."""
    advice: str
    meaning: str = ""
    """For a fault, it completes "The sentence ..."."""
    planted_by: Mapping[str, float] = field(default_factory=dict)
    """Sampling weights of the functions in training/passages that create this fault."""
    has_related: bool = False
    """Whether the fault involves an earlier sentence too, as a repeat does."""


class Fault(IntEnum):
    """A sentence's fault. Models save the labels, so members can be in any order."""

    about: About

    def __new__(cls, about: About) -> "Fault":
        fault = int.__new__(cls, len(cls.__members__))
        fault._value_, fault.about = len(cls.__members__), about
        return fault

    NONE = About(
        "Weak link",
        "{sentence} does not seem to {follow} {neighbour}.",
        "Add a step between the two, or pick up a word from {neighbour}.",
    )
    GAP = About(
        "Missing step",
        "A step seems to be missing before {sentence}.",
        "Add a sentence that says what a reader needs to know first.",
        meaning="seems to need something that was not said",
        planted_by={
            "skip_sentences": 8,
            "pick_sentences": 11,
            "swap_name": 14,
            "add_unknown_event": 4,
        },
    )
    MISPLACED = About(
        "Out of place",
        "{sentence} seems to belong somewhere else in the text.",
        "Read the text without it, and move it to where it is missed.",
        meaning="seems to belong elsewhere in the text",
        planted_by={"shuffle": 24, "move_sentence": 10, "move_paragraph": 6},
    )
    STRAY = About(
        "Off the subject",
        "{sentence} seems to be about something else.",
        "Cut it, or add a sentence that ties it to {neighbour}.",
        meaning="seems to be about something else",
        planted_by={"add_stray": 4, "add_close_stray": 22},
    )
    REPEAT = About(
        "Said already",
        "{sentence} seems to repeat {other}.",
        "Cut it, or keep only the part that is new.",
        meaning="says again what was said",
        planted_by={"repeat_sentence": 6},
        has_related=True,
    )
    CONNECTIVE = About(
        "Linking word",
        "The opening of {sentence} may not fit what came before.",
        "Change its first words, so that they say how it follows.",
        meaning="opens with a linking word that may not fit",
        planted_by={"add_connective": 2},
    )
    GARBLED = About(
        "Hard to read",
        "{sentence} is hard to read as a sentence.",
        "Read it aloud. Look for a missing full stop, and for words that are missing, "
        "wrong or out of order.",
        meaning="does not read as a sentence",
        planted_by={
            "garble_sentence": 4,
            "run_on": 6,
            "split_off_fragment": 3,
            "add_slips": 5,
        },
    )
    CUT_OFF = About(
        "Cut off",
        "The text seems to stop in the middle of a sentence, at {end}.",
        "Finish the sentence, or cut it.",
        meaning="stops before it is complete",
        planted_by={"cut_off": 5},
    )
    CONTRADICTION = About(
        "Contradiction",
        "{sentence} seems to contradict {other}.",
        "Check which is right. If both are, say what changed or how they differ.",
        meaning="seems to contradict an earlier sentence",
        has_related=True,
    )
    REFERENCE = About(
        "Unclear reference",
        "A reader may not know who or what is meant in {sentence}.",
        "Say who or what you mean, or bring it in before this sentence.",
        meaning="speaks of someone or something that a reader can't identify",
    )

    @property
    def label(self) -> str | None:
        """The value of `sent._.coherence_fault`."""
        return self.name.lower() if self else None


FAULTS = {fault.label: fault for fault in Fault}
LABELS = list(FAULTS)
KINDS = {k: fault.about for k, fault in FAULTS.items() if k} | {WEAK: Fault.NONE.about}
"""The wording of each `kind` of finding."""


def columns_of(labels: Iterable[str]) -> list[Fault]:
    """List the fault for each column of a model's output. The first is Fault.NONE."""
    return [Fault.NONE, *(FAULTS[label] for label in labels)]


NOTES = {
    "off_prompt": About(
        "Off the question",
        "The text seems to be about something other than what was asked.",
        "Read the question again. Answer it in one sentence, and build on that.",
    ),
    "no_focus": About(
        "No main point",
        "It is hard to tell what the main point is.",
        "Say your main point in a sentence near the start. Cut what does not help it.",
    ),
    "stray_paragraph": About(
        "Stray paragraph",
        "The paragraph that starts {opening} does not seem to belong in this text.",
        "Cut it, or add a sentence that says what it has to do with your main point.",
    ),
    "circles": About(
        "Going in circles",
        "The text keeps coming back to what it has already said: {sentences}.",
        "Make each point once, in one place. Then add a new reason or an example.",
    ),
    "unparagraphed": About(
        "Needs paragraphs",
        "The paragraph that starts {opening} seems to cover several points.",
        "Give each point its own paragraph. Try starting a new one at {sentences}.",
    ),
    "no_ending": About(
        "No ending",
        "The text seems to stop without an ending.",
        "Add a short last paragraph that sums up and comes back to your main point.",
    ),
}
"""The wording of each `kind` of note, with the most important first."""
