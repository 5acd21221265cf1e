"""The word lists and patterns that describe a language. Empty ones disable a rule."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

NOTHING = re.compile(r"(?!)")


class Tags(NamedTuple):
    """The usual tagger's fine tags. Without them, `pos_` and `morph` are used."""

    every: Sequence[str] = ()
    nouns: tuple[str, ...] = ()
    """The prefixes of noun tags. `verbs` has those of verb tags."""
    verbs: tuple[str, ...] = ()
    finite: frozenset[str] = frozenset()
    determiner: str = ""


class Connectives(NamedTuple):
    openers: Mapping[str, Sequence[str]] = {}
    """Sentence-opening connectives, by relation. One can often replace another."""
    loose_openers: Sequence[str] = ()
    """These fit almost anywhere, so training never treats one as wrong."""
    need_no_comma: Sequence[str] = ()
    """Without a comma after them, the other openers may be something else."""
    anywhere: Mapping[str, Sequence[str]] = {}
    """What the indices count. One that ends in * counts only if it opens a clause."""
    joiners: Sequence[str] = ()
    """A clause opens after one of these."""


class Pronouns(NamedTuple):
    openers: frozenset[str] = frozenset()
    """The pronouns that tie a sentence to the one before it."""
    empty_subjects: frozenset[str] = frozenset()
    """The `openers` that may refer to nothing."""
    third_person: Sequence[str] = ()
    demonstratives: Sequence[str] = ()
    determiners: Sequence[str] = ()
    """These are demonstratives only if they are tagged as determiners."""


class Frame(NamedTuple):
    """The words and patterns that mark headings, greetings and the like."""

    references: re.Pattern[str] = NOTHING
    """The whole heading of a list of sources."""
    field: re.Pattern[str] = NOTHING
    """What opens a line that gives the writer, the class, the date or the title."""
    word_count: re.Pattern[str] = NOTHING
    """A whole line or sentence that gives the text's length."""
    greeting: re.Pattern[str] = NOTHING
    """A whole line that opens a letter."""
    sign_off: re.Pattern[str] = NOTHING
    """A whole line that closes one. A name may follow."""
    subjects: frozenset[str] = frozenset()
    """A line that opens with one of these is a title only if it is in title case."""
    dangling: frozenset[str] = frozenset()
    """No sentence ends with one of these, unless it quotes the word."""
    leading_on: frozenset[str] = frozenset()
    """A heading doesn't end with one of these either, though a sentence may."""
    of_a_clause: frozenset[str] = frozenset()
    """A line with one of these is no heading, unless it opens as a question."""
    asking: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    courtesy: re.Pattern[str] = NOTHING
    """What opens a letter's greeting or its closing words."""
    addressed: frozenset[str] = frozenset()
    """The words besides names that may follow a `courtesy`."""


class Clauses(NamedTuple):
    """Patterns that detect a run-on or a fragment without a parse."""

    splice: re.Pattern[str] = NOTHING
    """A new clause with nothing to join it on. Its first group is the subject."""
    dependent: re.Pattern[str] = NOTHING
    """An opening that leans on another clause."""


class Slips(NamedTuple):
    """The data for planting the mistakes that a language's writers really make."""

    clause_openers: frozenset[str] = frozenset()
    """A sentence that is split before one of these leaves a fragment."""
    run_on_joints: Sequence[str] = (" ", " ", ", ")
    confused: Sequence[Sequence[str]] = ()
    """The words of a group are mistaken for each other."""
    endings: Sequence[str] = ()
    known_event: re.Pattern[str] = NOTHING
    """An opening phrase that takes an event as known."""
    actor: re.Pattern[str] = NOTHING
    """A lone name that does something."""
    sign_offs: Sequence[str] = ()
    persons: Mapping[str, re.Pattern[str]] = {}
    """For an opening pronoun, the words that would give it a referent."""
    other_persons: Mapping[str, Sequence[str]] = {}
    """The pronouns that can replace each opening pronoun."""
    plural_opening: re.Pattern[str] = NOTHING
    """A sentence whose verb would not agree with any of those."""


class Spelling(NamedTuple):
    """The data for mending pasted words, such as one broken at a line end."""

    words: Callable[[], Container[str]] = frozenset
    """Loads the known words, in lower case. Two of them may make a compound."""
    suffixes: frozenset[str] = frozenset()
    """These are words too, but after a hyphen they are far more often endings."""
    after_open_hyphen: re.Pattern[str] = NOTHING
    """What follows a hyphen that stays open, as in "pre- and post-war"."""
    cuts_compounds: bool = False
    """Whether spaCy makes three tokens of a word with a hyphen."""
    plural_endings: tuple[str, ...] = ()
    """An accent after one of these stands for an apostrophe."""


class Description(NamedTuple):
    tags: Tags = Tags()
    connectives: Connectives = Connectives()
    pronouns: Pronouns = Pronouns()
    slips: Slips = Slips()
    frame: Frame = Frame()
    clauses: Clauses = Clauses()
    spelling: Spelling = Spelling()
    leading_abbreviations: frozenset[str] = frozenset()
    """Those that a name or an example follows, in lower case and with their period."""
