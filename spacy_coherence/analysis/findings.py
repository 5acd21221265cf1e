"""Say what is wrong with each weak sentence, in words that a pupil understands.

The model gives a sentence's score and the kind of its fault, and nothing more. So what
is said of the fault is hedged, and the rest is plain fact about the words.
"""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from textwrap import shorten

from spacy.tokens import Doc, Span, Token

from ..extensions import NO_VERB, VERB_OFFSET
from ..faults import KINDS
from ..lang import description_of
from ..lang.scripts import join_words, split_words
from ..lang.spelling import mend, plain
from ..models.notes.outline import Outline
from ..wording import listed
from .explanations import opening_words
from .repeats import Phrase, SharedWords, in_words, near_repeats, repeated_phrases
from .scored import ScoredDoc

_QUOTED_WORDS = 3
# Only so much of a sentence is searched or compared, which bounds the time.
_MAX_TOKENS = 200
# A clause has at least a subject, a verb and one more word.
_CLAUSE_WORDS = 3
# A sentence of so many words that is hard to read holds more than one thought.
_RUN_ON_WORDS = 40
_PROMISES = {
    "addition": "another point of the same kind",
    "contrast": "a contrast with what came before",
    "example": "an example of what came before",
    "result": "a result of what came before",
    "time": "the next thing that happened",
}


@dataclass
class Finding:
    """What seems wrong with one sentence, and what to try."""

    sentence: Span
    index: int
    """The sentence's place in `list(doc.sents)`. Messages count from 1."""
    start: int
    """The offset of the first character. Like `end`, it skips whitespace."""
    end: int
    kind: str
    """The sentence's fault, or "weak" if the model can't name one."""
    score: float
    is_sure: bool
    """Whether `check` reports it by default."""
    message: str = ""
    advice: str = ""
    move_after: int | None = None
    """The index of the sentence that the advice would put it after, if it says to."""
    related: Span | None = None
    """The earlier sentence that it contradicts or repeats."""
    related_index: int | None = None
    split_at: int | None = None
    """The offset of the word that should open a new sentence, if the model is sure."""

    @property
    def confidence(self) -> float:
        """One minus the score. Under a judge, it is the probability of a fault."""
        return 1 - self.score


def findings(doc: Doc, *, extension: str = "coherence") -> list[Finding]:
    """Say what is wrong with each weak sentence, and what to try.

    Args:
        doc: One that a `coherence` component has scored, now or before it was stored.
        extension: That component's `extension`.

    Returns:
        A finding for each weak sentence, in the order of the text.
    """
    return find_faults(ScoredDoc(doc, extension))


def find_faults(
    text: ScoredDoc, refer: Callable[[int], str] = lambda index: f"sentence {index + 1}"
) -> list[Finding]:
    """List the findings. `refer(index)` names another sentence in a message."""
    splits = dict(Outline.from_stored(text.values.notes).splits)
    related = dict(text.values.related or ())
    # A model without a judge doesn't say which sentence is repeated.
    repeats = {index for index, kind in text.weak.items() if kind == "repeat"}
    if unnamed := repeats - related.keys():
        related |= {i: j for i, j in near_repeats(text.prose).items() if i in unnamed}
    adviser, found = _Adviser(text, refer), []
    for index, kind in text.weak.items():
        sentence, score = text.sentences[index], text.scores[index]
        is_sure = score < text.values.sure_below
        finding = Finding(sentence, index, *trimmed(sentence), kind, score, is_sure)
        if index in related:
            finding.related_index = related[index]
            finding.related = text.sentences[related[index]]
        if index in splits:
            finding.split_at = sentence.start_char + splits[index]
        adviser.advise(finding)
        found.append(finding)
    return found


@dataclass
class _Adviser:
    """Fills in the message and the advice of one text's findings."""

    text: ScoredDoc
    refer: Callable[[int], str]

    @cached_property
    def words(self) -> SharedWords:
        return SharedWords(self.text.prose)

    @cached_property
    def overused(self) -> list[Phrase]:
        return repeated_phrases([sentence.text for sentence in self.text.sentences])

    def advise(self, found: Finding) -> None:
        """Start from the fault's general wording, and add what the words show."""
        words, other = split_words(found.sentence.text), found.related_index
        end = "…" * (len(words) > _QUOTED_WORDS) + join_words(words[-_QUOTED_WORDS:])
        fields = {
            "sentence": quote(found.sentence.text),
            "end": quote(end),
            "neighbour": _neighbour(found),
            "follow": "follow from" if found.index else "lead into",
            "other": "what was said before" if other is None else self._name(other),
        }
        about = KINDS[found.kind]
        found.message = about.message.format_map(fields)
        found.advice = about.advice.format_map(fields)
        if about.is_of_place:
            self._suggest_move(found)
        if found.kind == "stray":
            self._advise_on_stray(found)
        elif found.kind == "repeat":
            self._advise_on_repeat(found)
        elif found.kind == "garbled":
            _advise_on_garbled(found)
        elif found.kind == "connective":
            _advise_on_connective(found)
        elif found.kind == "reference":
            _advise_on_reference(found)

    def _name(self, index: int) -> str:
        return f"{self.refer(index)} ({quote(self.text.sentences[index].text)})"

    def _suggest_move(self, found: Finding) -> None:
        found.move_after = other = self.words.better_neighbour(found.index)
        if other is not None:
            shared = self.words.shared(found.index, other)[:_QUOTED_WORDS]
            said = listed([quote(word.text) for word in shared], "and")
            name = self._name(other)
            found.advice = f"Try moving it after {name}, which also has {said}."

    def _advise_on_stray(self, found: Finding) -> None:
        if words := self.words.unshared(found.index):
            # The longest words tend to carry the subject.
            longest = sorted(words, key=len, reverse=True)[:_QUOTED_WORDS]
            said = listed([quote(word.text) for word in sorted(longest)], "or")
            claim = found.message.removesuffix(".")
            found.message = f"{claim}: no sentence near it mentions {said}."

    def _advise_on_repeat(self, found: Finding) -> None:
        if found.related is None or found.related_index is None:
            return
        other, words = self.refer(found.related_index), _words(found.sentence)
        later = [word.lower_ for word in words]
        earlier = [word.lower_ for word in _words(found.related)]
        if later == earlier:
            sentence = quote(found.sentence.text)
            found.message = f"{sentence} repeats {other} word for word."
            return
        # Pupils are taught to come back to a point to open a paragraph, and at the end.
        indices = found.index, found.index - 1, found.related_index
        here, before, there = map(self.text.paragraph_number, indices)
        if here != there and (here != before or here == len(self.text.paragraphs)):
            found.advice = (
                "If you mean to come back to this point, say it in new words."
            )
        start, _, n = SequenceMatcher(None, later, earlier, False).find_longest_match()
        if n < _QUOTED_WORDS:
            return
        phrase = self.text.doc[words[start].i : words[start + n - 1].i + 1]
        found.message = f"This seems to repeat {other}: both say {quote(phrase.text)}."
        # It shares a phrase with that sentence, and not its point.
        if 2 * len(phrase) < len(words) and self.overused:
            found.message += f" {in_words(self.overused)}"
            found.advice = (
                "Once you have named a thing, call it something shorter. Make each "
                "sentence add something new."
            )


def _advise_on_garbled(found: Finding) -> None:
    sentence, quoted = found.sentence, quote(found.sentence.text)
    text = " ".join(map(plain, sentence[:_MAX_TOKENS].text.split()))
    if found.split_at is not None or _is_run_on(sentence, text):
        found.message = (
            f"{quoted} seems to be a run-on: several thoughts in one sentence."
        )
        found.advice = "Put a full stop wherever one thought ends and the next begins."
    elif _is_fragment(sentence, text):
        found.message = f"{quoted} seems to be a fragment, and not a whole sentence."
        found.advice = f"Join it to {_neighbour(found)}, or say who does what."
    if found.split_at is not None:
        at = found.split_at - sentence.start_char
        end = " ".join(sentence.text[:at].split()[-_QUOTED_WORDS:]).rstrip(",")
        start = " ".join(sentence.text[at:].split()[:_QUOTED_WORDS])
        found.advice += f" Try one between {quote(end)} and {quote(start)}."


def _is_run_on(sentence: Span, text: str) -> bool:
    """Check whether a sentence is very long, or has a clause with no conjunction."""
    clauses = description_of(sentence.doc.lang_).clauses
    n_loose = sum(
        len(text[: splice.start()].split()) > _CLAUSE_WORDS
        for splice in clauses.splice.finditer(text)
    )
    # The clause after a dependent one is the main one.
    n_allowed = 1 if clauses.dependent.match(text) else 0
    return len(text.split()) >= _RUN_ON_WORDS or n_loose > n_allowed


def _is_fragment(sentence: Span, text: str) -> bool:
    """Check whether a sentence is a lone dependent clause, or has no finite verb."""
    language = description_of(sentence.doc.lang_)
    if text.endswith("?"):
        return False
    if opening := language.clauses.dependent.match(text):
        n_verbs = sum(token.tag_ in language.tags.finite for token in sentence)
        rest = "".join(text[opening.end() :].split(None, 1)[-1:])
        return not ("," in text or n_verbs > 1 or language.clauses.splice.search(rest))
    return sentence._.get(VERB_OFFSET) == NO_VERB


def _advise_on_connective(found: Finding) -> None:
    if opener := opening_words(found.sentence).get("connective"):
        word = quote(opener.text)
        claim = f"{word} may be the wrong linking word here"
        found.message, found.advice = f"{claim}.", f"Change {word}, or leave it out."
        openers = description_of(opener.doc.lang_).connectives.openers
        for relation, promise in _PROMISES.items():
            if opener.text.lower() in openers.get(relation, ()):
                found.message = f"{claim}: it leads a reader to expect {promise}."
                found.advice = (
                    f"If that is not what you mean, change {word} or leave it out."
                )


def _advise_on_reference(found: Finding) -> None:
    if pronoun := opening_words(found.sentence).get("pronoun"):
        word, sentence = quote(pronoun.text), quote(found.sentence.text)
        found.message = f"It may not be clear what {word} points to in {sentence}."


def _neighbour(found: Finding) -> str:
    return "the sentence before it" if found.index else "the sentence after it"


def _words(sentence: Span) -> list[Token]:
    return [t for t in sentence[:_MAX_TOKENS] if not (t.is_space or t.is_punct)]


def trimmed(span: Span) -> tuple[int, int]:
    """Return a span's start and end offsets, without surrounding whitespace."""
    text = span.text
    return span.end_char - len(text.lstrip()), span.start_char + len(text.rstrip())


def mended(span: Span) -> str:
    """Return a span's text as a reader of its language would type it."""
    return mend(span.text, span.doc.lang_).strip()


def quote(text: str, width: int = 50) -> str:
    """Put a text's first `width` characters in quotation marks."""
    text = mend(text[: 5 * width]).strip().rstrip(".")
    short = shorten(text, width, placeholder="…", break_on_hyphens=False)
    # `shorten` keeps no text from a script without spaces.
    return f"“{text[:width] + short if short == '…' else short}”"
