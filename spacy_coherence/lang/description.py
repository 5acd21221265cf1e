"""The word lists and patterns that describe a language. Empty ones disable a rule."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

NOTHING = re.compile(r"(?!)")


class Tags(NamedTuple):
    """The language's fine-grained tag set. If empty, `pos_` and `morph` are used."""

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
    """The openers that count as connectives even when no comma follows them."""
    anywhere: Mapping[str, Sequence[str]] = {}
    """Connectives for the cohesion indices. A final * means only at a clause start."""
    joiners: Sequence[str] = ()
    """Conjunctions after which a new clause is taken to start."""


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
    """The start of a line that gives the writer, the class, the date or the title."""
    word_count: re.Pattern[str] = NOTHING
    """A whole line or sentence that gives the text's length."""
    greeting: re.Pattern[str] = NOTHING
    """A whole line that opens a letter."""
    sign_off: re.Pattern[str] = NOTHING
    """A whole line that closes a letter. A name may follow."""
    subjects: frozenset[str] = frozenset()
    """Typical first words of sentences. A title starting with one needs title case."""
    dangling: frozenset[str] = frozenset()
    """Words that can't end a sentence (unless quoted), such as "the" and "and"."""
    leading_on: frozenset[str] = frozenset()
    """Words that can end a sentence but not a heading, such as "of" and "with"."""
    of_a_clause: frozenset[str] = frozenset()
    """Words that suggest a full clause and not a heading, such as "is" and "they"."""
    asking: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    courtesy: re.Pattern[str] = NOTHING
    """The start of a letter's greeting or of its closing words."""
    addressed: frozenset[str] = frozenset()
    """The words besides names that may follow a `courtesy`."""


class Clauses(NamedTuple):
    """Patterns that detect a run-on or a fragment without a parse."""

    splice: re.Pattern[str] = NOTHING
    """The subject and verb of a clause that has no conjunction before it."""
    dependent: re.Pattern[str] = NOTHING
    """The first words of a dependent clause, such as "because"."""


class Slips(NamedTuple):
    """The data for adding realistic writing mistakes to training texts."""

    clause_openers: frozenset[str] = frozenset()
    """A sentence that is split before one of these leaves a fragment."""
    run_on_joints: Sequence[str] = (" ", " ", ", ")
    confused: Sequence[Sequence[str]] = ()
    """Groups of words that writers confuse with each other."""
    endings: Sequence[str] = ()
    known_event: re.Pattern[str] = NOTHING
    """An opening phrase that presupposes an event, such as "After the storm, "."""
    actor: re.Pattern[str] = NOTHING
    """A one-word name followed by a verb, such as "Ann" in "Ann said"."""
    sign_offs: Sequence[str] = ()
    persons: Mapping[str, re.Pattern[str]] = {}
    """For each opening pronoun, the words showing that its referent is in the text."""
    other_persons: Mapping[str, Sequence[str]] = {}
    """The pronouns that can replace each opening pronoun."""
    plural_opening: re.Pattern[str] = NOTHING
    """A sentence opening whose verb might not agree with any of `other_persons`."""


class Spelling(NamedTuple):
    """The data for repairing pasted words, such as one hyphenated at a line end."""

    words: Callable[[], Container[str]] = frozenset
    """A function that loads the known words in lower case, to recognise compounds."""
    suffixes: frozenset[str] = frozenset()
    """Known words that, after a hyphen, are far more often suffixes, such as "able"."""
    after_open_hyphen: re.Pattern[str] = NOTHING
    """The word after a suspended hyphen, such as "and" in "pre- and post-war"."""
    cuts_compounds: bool = False
    """Whether spaCy makes three tokens of a word with a hyphen."""
    plural_endings: tuple[str, ...] = ()
    """Plural endings, after which a backtick is read as an apostrophe: "dogs`"."""


class Description(NamedTuple):
    tags: Tags = Tags()
    connectives: Connectives = Connectives()
    pronouns: Pronouns = Pronouns()
    slips: Slips = Slips()
    frame: Frame = Frame()
    clauses: Clauses = Clauses()
    spelling: Spelling = Spelling()
    leading_abbreviations: frozenset[str] = frozenset()
    """Abbreviations that precede a name or an example, such as "dr." and "e.g."."""
