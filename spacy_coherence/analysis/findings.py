"""Say what is wrong with each weak sentence, in words that a pupil understands.

The model gives only a sentence's score and its kind of fault. Messages therefore hedge
about the fault ("seems to"), and state as fact only what can be seen in the words.
"""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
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
from .repeats import in_words, near_repeats
from .scored import ScoredDoc

_QUOTED_WORDS = 3
# Only this many tokens of a sentence are searched or compared, to limit the time.
_MAX_TOKENS = 200
# A clause has at least a subject, a verb and one more word.
_CLAUSE_WORDS = 3
# A garbled sentence with at least this many words is reported as a run-on.
_RUN_ON_WORDS = 40
# The kinds of finding that moving the sentence may fix.
_FAULTS_OF_PLACE = ("weak", "gap", "misplaced", "stray")
_PROMISES = {
    "addition": "another point of the same kind",
    "contrast": "a contrast with what came before",
    "example": "an example of what came before",
    "result": "a result of what came before",
    "time": "the next thing that happened",
}


@dataclass(frozen=True)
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
    """If the advice suggests a move, the index of the sentence to put it after."""
    related: Span | None = None
    """The earlier sentence that it contradicts or repeats."""
    related_index: int | None = None
    split_at: int | None = None
    """The offset of the word that should open a new sentence, if the model is sure."""

    @property
    def confidence(self) -> float:
        """One minus the score: a fault's probability, if the model has a `judge`."""
        return 1 - self.score


def findings(doc: Doc, *, extension: str = "coherence") -> list[Finding]:
    """Say what is wrong with each weak sentence, and what to try.

    Args:
        doc: A Doc scored by a `coherence` component. It may be a deserialized one.
        extension: That component's `extension`.

    Returns:
        A finding for each weak sentence, in the order of the text.
    """
    return find_faults(ScoredDoc(doc, extension))


def find_faults(text: ScoredDoc) -> list[Finding]:
    splits = dict(Outline.from_stored(text.values.notes).splits)
    related = dict(text.values.related or ())
    # If the model didn't say which sentence is repeated, find it by shared phrases.
    repeats = {index for index, kind in text.weak.items() if kind == "repeat"}
    if unnamed := repeats - related.keys():
        related |= {i: j for i, j in near_repeats(text.prose).items() if i in unnamed}
    results = []
    for index, kind in text.weak.items():
        sentence, score = text.sentences[index], text.scores[index]
        is_sure = score < text.values.sure_below
        finding = Finding(sentence, index, *trimmed(sentence), kind, score, is_sure)
        if (i := related.get(index)) is not None:
            finding = replace(finding, related=text.sentences[i], related_index=i)
        if index in splits:
            finding = replace(finding, split_at=sentence.start_char + splits[index])
        results.append(_Adviser(finding, text).advise())
    return results


class _Adviser:
    """A builder of a finding's message and advice, refined by `_advise_on_KIND`."""

    def __init__(self, found: Finding, text: ScoredDoc) -> None:
        self.found, self.text = found, text
        self.quoted = quote(found.sentence.text)
        self.neighbour = f"the sentence {'before' if found.index else 'after'} it"
        words, other = split_words(found.sentence.text), found.related_index
        end = "…" * (len(words) > _QUOTED_WORDS) + join_words(words[-_QUOTED_WORDS:])
        fields = {
            "sentence": self.quoted,
            "end": quote(end),
            "neighbour": self.neighbour,
            "follow": "follow from" if found.index else "lead into",
            "other": "what was said before" if other is None else self._cite(other),
        }
        self.message = KINDS[found.kind].message.format_map(fields)
        self.advice = KINDS[found.kind].advice.format_map(fields)

    def advise(self) -> Finding:
        found = self.found
        move = self._suggest_move() if found.kind in _FAULTS_OF_PLACE else None
        if improve := getattr(self, f"_advise_on_{found.kind}", None):
            improve()
        return replace(found, message=self.message, advice=self.advice, move_after=move)

    def _cite(self, index: int) -> str:
        return f"{self.text.refer_to(index)} ({quote(self.text.sentences[index].text)})"

    def _suggest_move(self) -> int | None:
        words, index = self.text.shared_words, self.found.index
        if (other := words.better_neighbour(index)) is not None:
            shared = words.shared(index, other)[:_QUOTED_WORDS]
            said = listed([quote(word.text) for word in shared], "and")
            name = self._cite(other)
            self.advice = f"Try moving it after {name}, which also has {said}."
        return other

    def _advise_on_stray(self) -> None:
        if words := self.text.shared_words.unshared(self.found.index):
            # The longest words tend to carry the subject.
            longest = sorted(words, key=len, reverse=True)[:_QUOTED_WORDS]
            said = listed([quote(word.text) for word in sorted(longest)], "or")
            claim = self.message.removesuffix(".")
            self.message = f"{claim}: no sentence near it mentions {said}."

    def _advise_on_repeat(self) -> None:
        if (other := self.found.related_index) is None:
            return
        text, index, name = self.text, self.found.index, self.text.refer_to(other)
        words = _words(text.sentences[index])
        later = [word.lower_ for word in words]
        earlier = [word.lower_ for word in _words(text.sentences[other])]
        if later == earlier:
            self.message = f"{self.quoted} repeats {name} word for word."
            return
        # Pupils are taught to come back to a point to open a paragraph, and at the end.
        here, before, there = map(text.paragraph_number, (index, index - 1, other))
        if here != there and (here != before or here == len(text.paragraphs)):
            self.advice = "If you mean to come back to this point, say it in new words."
        start, _, n = SequenceMatcher(None, later, earlier, False).find_longest_match()
        if n < _QUOTED_WORDS:
            return
        phrase = text.doc[words[start].i : words[start + n - 1].i + 1]
        self.message = f"This seems to repeat {name}: both say {quote(phrase.text)}."
        # If the phrase is under half the sentence, the problem is repeated wording.
        if 2 * len(phrase) < len(words) and text.overused:
            self.message += f" {in_words(text.overused)}"
            self.advice = "Once you have named a thing, call it something shorter."
            self.advice += " Make each sentence add something new."

    def _advise_on_garbled(self) -> None:
        sentence, split_at = self.found.sentence, self.found.split_at
        text = " ".join(map(plain, sentence[:_MAX_TOKENS].text.split()))
        seems = f"{self.quoted} seems to be"
        if split_at is not None or _is_run_on(sentence, text):
            self.message = f"{seems} a run-on: several thoughts in one sentence."
            self.advice = (
                "Put a full stop wherever one thought ends and the next begins."
            )
        elif _is_fragment(sentence, text):
            self.message = f"{seems} a fragment, and not a whole sentence."
            self.advice = f"Join it to {self.neighbour}, or say who does what."
        if split_at is not None:
            at = split_at - sentence.start_char
            end = " ".join(sentence.text[:at].split()[-_QUOTED_WORDS:]).rstrip(",")
            start = " ".join(sentence.text[at:].split()[:_QUOTED_WORDS])
            self.advice += f" Try one between {quote(end)} and {quote(start)}."

    def _advise_on_connective(self) -> None:
        if not (opener := opening_words(self.found.sentence).get("connective")):
            return
        word = quote(opener.text)
        claim = f"{word} may be the wrong linking word here"
        self.message, self.advice = f"{claim}.", f"Change {word}, or leave it out."
        openers = description_of(opener.doc.lang_).connectives.openers
        for relation, promise in _PROMISES.items():
            if opener.text.lower() in openers.get(relation, ()):
                self.message = f"{claim}: it leads a reader to expect {promise}."
                self.advice = (
                    f"If that is not what you mean, change {word} or leave it out."
                )

    def _advise_on_reference(self) -> None:
        if pronoun := opening_words(self.found.sentence).get("pronoun"):
            word, sentence = quote(pronoun.text), self.quoted
            self.message = f"It may not be clear what {word} points to in {sentence}."


def _is_run_on(sentence: Span, text: str) -> bool:
    """Check whether a sentence is very long, or has a clause with no conjunction."""
    clauses = description_of(sentence.doc.lang_).clauses
    n_loose = sum(
        len(text[: splice.start()].split()) > _CLAUSE_WORDS
        for splice in clauses.splice.finditer(text)
    )
    # After an opening dependent clause, the main clause needs no conjunction.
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


def _words(sentence: Span) -> list[Token]:
    return [t for t in sentence[:_MAX_TOKENS] if not (t.is_space or t.is_punct)]


def trimmed(span: Span) -> tuple[int, int]:
    """Return a span's start and end offsets, without surrounding whitespace."""
    text = span.text
    start = span.start_char + text.index(text.strip())
    return start, start + len(text.strip())


def mended(span: Span) -> str:
    """Return a span's text, stripped and with copy-and-paste damage repaired."""
    return mend(span.text, span.doc.lang_).strip()


def quote(text: str, width: int = 50) -> str:
    """Put a text's first `width` characters in quotation marks."""
    text = mend(text[: 5 * width]).strip().rstrip(".")
    short = shorten(text, width, placeholder="…", break_on_hyphens=False)
    # `shorten` keeps no text from a script without spaces.
    return f"“{text[:width] + short if short == '…' else short}”"
