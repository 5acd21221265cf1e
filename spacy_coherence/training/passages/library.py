"""The texts that passages are cut from, and an excerpt that is to be damaged."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import NamedTuple, TypeAlias

import numpy

from ...arrays.ragged import Ints
from ...faults import Fault
from ...lang import description_of
from ...lang.description import Slips
from ...lang.scripts import is_unspaced, split_words
from .passage import Line

_WORD = re.compile(r"[^\W\d_]{4,}")
# Group 1 is a short phrase before the first comma, if any. Group 2 is the first word.
_OPENING = re.compile(r"(?=(?:([\w ]{1,30}), \w)?)(?=(\w+(?= \w)|))")
_N_SIMILAR = 4
# A sentence of fewer words is too short to damage or to insert.
MIN_WORDS = 7

Lines: TypeAlias = list[Line] | None
"""The result of a damage function: the new lines, or None if it can't be applied."""


class SourceText(NamedTuple):
    sentences: list[str]
    paragraphs: list[int]
    """The index of each paragraph's first sentence."""
    weight: float = 1.0
    """How often it is drawn, compared with the others."""


class Site(NamedTuple):
    """The position of a sentence in a library."""

    text: int
    sentence: int


def content_words(sentences: Sequence[str]) -> set[str]:
    """Approximate content words in any language as those of four or more letters."""
    text = " ".join(sentences).lower()
    return set(split_words(text) if is_unspaced(text) else _WORD.findall(text))


class Library:
    """A corpus, with indexes of the sentences that suit each kind of damage."""

    def __init__(self, texts: Sequence[SourceText], lang: str) -> None:
        self.texts = texts
        self.language = description_of(lang)
        self._bounds = numpy.cumsum([text.weight for text in texts]).tolist()

    def draw_text(self, random: Random) -> int:
        return random.choices(range(len(self.texts)), cum_weights=self._bounds)[0]

    def draw_site(self, sites: Sequence[Site], random: Random) -> Site:
        texts = self.texts
        weights = [texts[t].weight / len(texts[t].sentences) for t, _ in sites]
        return random.choices(sites, weights)[0]

    def sentence(self, site: Site) -> str:
        return self.texts[site.text].sentences[site.sentence]

    def names(self, sentences: Sequence[str]) -> set[str]:
        """Guess people's names: subjects that never occur in lower case in the text."""
        text = " ".join(sentences)
        actors = self.language.slips.actor.findall(text)
        return {name for name in actors if name.lower() not in text}

    def split_connective(self, sentence: str) -> tuple[str, str, str] | None:
        """Split a sentence into its opening connective's class, text and the rest."""
        if not sentence[0].isupper() or not (match := _OPENING.match(sentence)):
            return None
        known = self.language.connectives
        first = match[2].lower()
        phrase = match[1].lower() if match[1] else ""
        for relation, openers in known.openers.items():
            if phrase in openers:
                return relation, f"{match[1]}, ", sentence[len(phrase) + 2 :]
            if first in openers and first in known.need_no_comma:
                return relation, f"{match[2]} ", sentence[len(first) + 1 :]
        return None

    def similar_texts(self, text: int, sentences: Sequence[str]) -> list[int]:
        """Find the other texts that have the most of these sentences' rare words."""
        totals = numpy.zeros(len(self.texts))
        for word in sorted(content_words(sentences) & self._postings.keys()):
            holders = self._postings[word]
            totals[holders] += numpy.log(len(self.texts) / len(holders))
        best = numpy.argsort(-totals, kind="stable")[: _N_SIMILAR + 1].tolist()
        return [index for index in best if index != text]

    @cached_property
    def connectives(self) -> dict[str, list[Site]]:
        """The sentences that open with a connective, by its class."""
        sites = defaultdict(list)
        for site in self._later_sites():
            if parts := self.split_connective(self.sentence(site)):
                sites[parts[0]].append(site)
        return dict(sites)

    @cached_property
    def pronouns(self) -> list[Site]:
        """The sentences that open with a pronoun or a demonstrative."""
        known = self.language.pronouns
        words, sites = known.openers - known.empty_subjects, self._later_sites()
        return [s for s in sites if self.sentence(s).partition(" ")[0].lower() in words]

    @cached_property
    def events(self) -> list[Site]:
        """The sentences that open with a known event, such as "After the funeral,"."""
        sites, pattern = self._later_sites(), self.language.slips.known_event
        return [site for site in sites if pattern.match(self.sentence(site))]

    def _later_sites(self) -> list[Site]:
        """List all sentences but each text's first, which has none to link back to."""
        return [
            Site(index, place)
            for index, text in enumerate(self.texts)
            if text.weight
            for place in range(1, len(text.sentences))
        ]

    @cached_property
    def _postings(self) -> dict[str, Ints]:
        holders = defaultdict(list)
        for index, text in enumerate(self.texts):
            for word in content_words(text.sentences):
                holders[word].append(index)
        return {word: numpy.array(texts) for word, texts in holders.items()}


@dataclass(frozen=True)
class Excerpt:
    """A range of one text's sentences, with helpers for making damaged copies."""

    library: Library
    text: int
    start: int
    stop: int
    random: Random
    focus: int = 0
    """The index in the text of the sentence that the excerpt was cut around."""

    @property
    def sentences(self) -> list[str]:
        """The sentences of the whole text."""
        return self.library.texts[self.text].sentences

    @property
    def slips(self) -> Slips:
        return self.library.language.slips

    @property
    def places(self) -> list[int]:
        return list(range(self.start, self.stop))

    @property
    def lines(self) -> list[Line]:
        return [self.line(place) for place in self.places]

    def line(self, place: int, fault: Fault | None = Fault.NONE) -> Line:
        return Line(self.sentences[place], place, fault)

    def follow(self, places: list[int], fault: Fault) -> list[Line]:
        """Return the lines at `places`. Each that follows a jump gets `fault`."""
        return [self.line(places[0])] + [
            self.line(place, Fault.NONE if place == before + 1 else fault)
            for before, place in pairwise(places)
        ]

    def insert(self, line: Line, index: int) -> list[Line]:
        """Insert a line and drop one at an end, so that length gives nothing away."""
        lines = self.lines
        lines.insert(index, line)
        return lines[:-1] if index < len(lines) - 1 else lines[len(lines) > 3 :]

    def replace(self, place: int, text: str, fault: Fault) -> list[Line]:
        lines = self.lines
        lines[place - self.start] = Line(text, place, fault)
        return lines

    def uncapitalised(self, place: int) -> str:
        """Return a sentence with its first word lower-cased, unless that is a name."""
        first, space, rest = self.sentences[place].partition(" ")
        is_common = f" {first.lower()} " in " ".join(self.sentences)
        return (first.lower() if is_common else first) + space + rest

    def other_sentences(self, text: int) -> list[str]:
        seen, others = set(self.sentences), self.library.texts[text].sentences
        return [s for s in others if s not in seen and len(split_words(s)) >= MIN_WORDS]
