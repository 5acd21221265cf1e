"""Find the words that tie each sentence to the one before it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy
from spacy.tokens import Doc, Span, Token

from ..arrays.sentences import Sentences
from ..arrays.terms import EARLIER_PART, LATER_PART, LINKS, count_terms, verb_offsets
from ..faults import KINDS
from ..lang import description_of
from ..lang.spelling import plain
from ..wording import excerpt
from .repeats import near_repeats
from .scored import ScoredDoc

_MAX_LINKS = 6
_PROGRESSION_WORDS = {
    "constant": "keeps the topic of the sentence before",
    "linear": "takes its topic from the comment before",
}
_PARTS = {"T": "topic", "C": "comment"}
_LINK_WORDS = {None: ""} | {k: f" ({_PARTS[k[0]]} to {_PARTS[k[1]]})" for k in LINKS}


class Link(NamedTuple):
    """A term that two neighbouring sentences share."""

    earlier: Token
    later: Token
    kind: str | None
    """Where the term is in each sentence: "CT" is earlier comment to later topic.

    One of "TT", "CT", "TC" and "CC". If the pipeline has no `topic_comment`, it is
    None, and so is `Explanation.progression`.
    """


@dataclass(frozen=True)
class Cue:
    """A visible sign of cohesion, such as a pronoun at the start of a sentence."""

    kind: str
    """"pronoun" or "connective" if one opens the sentence, or "repeat"."""
    span: Span
    """The opening words or, for a repeat, the earlier sentence."""


@dataclass(frozen=True)
class Explanation:
    """A sentence's word-level links to the previous one, found without the model."""

    sentence: Span
    index: int
    """The sentence's place in `list(doc.sents)`."""
    score: float | None
    weak: bool
    """Whether it scores below the threshold for a finding."""
    links: list[Link]
    progression: str | None
    """"constant" for a TT link, else "linear" for CT, else "other", or "none"."""
    cues: list[Cue]
    fault: str | None = None
    """What is wrong with a weak sentence, if the model can name it."""


def explain(doc: Doc, *, extension: str = "coherence") -> list[Explanation]:
    """Show what ties each sentence to the one before it.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: The `extension` of the `coherence` component.

    Returns:
        An `Explanation` for each sentence after the first.
    """
    return list(explain_all(ScoredDoc(doc, extension)))[1:]


def explain_all(text: ScoredDoc) -> Iterator[Explanation]:
    """Explain every sentence. The first has no links or cues, but it may be weak."""
    has_topics = verb_offsets(text.prose) is not None
    links, repeats = find_links(text.prose, has_topics), near_repeats(text.prose)
    for index, sentence in enumerate(text.sentences):
        cues = opening_words(sentence) if index else {}
        if index in repeats:
            cues["repeat"] = text.sentences[repeats[index]]
        yield Explanation(
            sentence=sentence,
            index=index,
            score=text.scores.get(index),
            weak=index in text.weak,
            links=links[index],
            progression=progression(links[index]) if has_topics else None,
            cues=[Cue(kind, span) for kind, span in cues.items()],
            fault=text.faults[index],
        )


def find_links(prose: Sentences, has_topics: bool) -> defaultdict[int, list[Link]]:
    """Map sentence indices to links: one per term and kind, at its first mentions."""
    links: defaultdict[int, list[Link]] = defaultdict(list)
    if len(prose) < 2:
        return links
    doc, later = prose.docs[0], numpy.arange(1, len(prose))
    counts = count_terms(prose, "content", lenient=True)
    matches, products = counts.shared_terms(later - 1, later)
    shared, kinds = products.nonzero()
    rows = counts.first_rows()
    lefts = rows[matches.left[shared], numpy.take(EARLIER_PART, kinds)]
    rights = rows[matches.right[shared], numpy.take(LATER_PART, kinds)]
    indices = prose.numbers[later[matches.pairs[shared]]]
    table = numpy.column_stack([rights, lefts, kinds, indices]).tolist()
    for right, left, kind, index in sorted(table):
        name = LINKS[kind] if has_topics else None
        links[index].append(Link(doc[left], doc[right], name))
    return links


def progression(links: list[Link]) -> str:
    """Classify a sentence's thematic progression by the kinds of its links."""
    kinds = {link.kind for link in links}
    if "TT" in kinds:
        return "constant"
    if "CT" in kinds:
        return "linear"
    return "other" if kinds else "none"


def opening_words(sentence: Span) -> dict[str, Span]:
    """Find a sentence's opening "connective" or "pronoun", if there are word lists."""
    doc, language = sentence.doc, description_of(sentence.doc.lang_)
    words = [token for token in sentence if any(map(str.isalpha, token.text))]
    forms = [plain(token.lower_) for token in words]
    openers = language.connectives.openers.values()
    phrases = map(str.split, chain(*openers, language.connectives.loose_openers))
    openings = {}
    if size := max((len(p) for p in phrases if forms[: len(p)] == p), default=0):
        openings["connective"] = doc[words[0].i : words[size - 1].i + 1]
    if forms and forms[0] in language.pronouns.openers:
        is_acronym = words[0].is_upper and any(word.is_lower for word in words)
        if not is_acronym:
            openings["pronoun"] = doc[words[0].i : words[0].i + 1]
    return openings


def details(record: Explanation, is_later: bool) -> str:
    """Describe any fault that the model names, and a later sentence's links."""
    fault = record.fault
    parts = [f"{fault}: it {KINDS[fault].meaning}"] if fault else []
    if not is_later or (record.score is None and not record.links):
        return "".join(parts)
    terms = [link.later.text + _LINK_WORDS[link.kind] for link in record.links]
    more = f" and {len(terms) - _MAX_LINKS} more" * (len(terms) > _MAX_LINKS)
    shared = f"shares {', '.join(terms[:_MAX_LINKS])}{more}"
    parts.append(shared if terms else "no term shared with the sentence before")
    if record.progression in _PROGRESSION_WORDS:
        parts.append(_PROGRESSION_WORDS[record.progression])
    for cue in record.cues:
        if cue.kind != "repeat":
            parts.append(f'opens with the {cue.kind} "{excerpt(cue.span.text, 50)}"')
        # A contradiction shares most of its words too, but is not a repeat.
        elif fault != "contradiction":
            parts.append(f'nearly repeats "{excerpt(cue.span.text, 50)}"')
    return "; ".join(parts)
