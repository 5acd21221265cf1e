"""A tokenizer that cuts a text the same way however it is typeset."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy
from spacy.attrs import IDX, NORM, ORTH, SPACY
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER
from spacy.lang.tokenizer_exceptions import URL_PATTERN
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

from ..arrays.ragged import Ints
from ..lang.en.word_list import ABBREVIATIONS
from ..lang.spelling import Repair, find_repairs, repaired, straighten_quotes
from .missing_spaces import find_missing_spaces

_ACCENTS = re.compile(r"[\u0300-\u036f](?<=[^\W\d_].)[\u0300-\u036f]*")
# spaCy takes quadratic time over an unbroken stretch of punctuation.
_MIN_HIDDEN = 75
_UNBROKEN = re.compile(rf"(?<!\S)(\S\S)(\S{{{_MIN_HIDDEN},}})(?=\S\S\S)")
# This skips from space to space, and so rules out such a stretch much more quickly.
_BROKEN = re.compile(rf"(?s)(?:(?=(.{{0,{_MIN_HIDDEN}}} ))\1)*.{{0,{_MIN_HIDDEN}}}\Z")
# How spaCy's infix for "end.Next" begins. It cuts "Ph.D.-level" too.
_STOP_INFIX = f"(?<=[{ALPHA_LOWER}"
# Where an English prefix, suffix, infix and address can't begin, these fail quickly.
_ENGLISH_GUARDS = (
    "(?![A-Z]?[a-z])",
    "(?:(?![A-Za-z])|(?<=[0-9]))",
    "(?=[^A-Za-z])",
    r"(?=[^.]*\.)",
)

RepairFinder = Callable[[str], Iterable[Repair]]


def _find_accents(text: str) -> Iterator[Repair]:
    """Yield repairs that compose a letter and its combining accents into one."""
    for match in () if text.isascii() else _ACCENTS.finditer(text):
        start, end = match.start() - 1, match.end()
        yield Repair(start, end, unicodedata.normalize("NFC", text[start:end])[0])


class PlainTokenizer(Tokenizer):
    """A tokenizer that splits by the text's plain spelling, but keeps the text."""

    finders: tuple[RepairFinder, ...] = (_find_accents,)

    def __call__(self, text: str) -> Doc:
        plain, origins = straighten_quotes(text), None
        find_damage: RepairFinder = partial(find_repairs, lang=self.vocab.lang)
        for find in (find_damage, *self.finders):
            if repairs := list(find(plain)):
                step = _origins(len(plain), repairs)
                origins = step if origins is None else origins[step]
                plain = repaired(plain, repairs)
        if not _BROKEN.match(plain):
            plain = _UNBROKEN.sub(lambda match: match[1] + "x" * len(match[2]), plain)
        doc = super().__call__(plain)
        if origins is not None:
            return _respell(doc, text, origins)
        return doc if plain == text else _restore(doc, text, plain)


class SpacingTokenizer(PlainTokenizer):
    """A `PlainTokenizer` that also splits where a space is missing after a stop."""

    finders = (*PlainTokenizer.finders, find_missing_spaces)


def _origins(length: int, repairs: Iterable[Repair]) -> Ints:
    """Map each offset in a repaired text, and its end, to the original offset."""
    counts = numpy.ones(length + 1, dtype=int)
    for start, end, replacement in repairs:
        counts[start:end] = 0
        counts[start] += len(replacement)
    return numpy.arange(length + 1).repeat(counts)


def _codes(text: str) -> Ints:
    return numpy.frombuffer(text.encode("utf-32-le", "surrogatepass"), "uint32")


def _restore(plain: Doc, text: str, spelling: str) -> Doc:
    """Do `_respell`'s work quickly, for a spelling that only swapped characters."""
    keys, spaces, starts, norms = plain.to_array([ORTH, SPACY, IDX, NORM]).T
    (changed,) = (_codes(text) != _codes(spelling)).nonzero()
    words, tokens = keys.tolist(), starts.astype(int).searchsorted(changed, "right") - 1
    for token in set(tokens.tolist()):
        start, size = starts.item(token), len(plain[token])
        words[token] = text[start : start + size]
        if size >= _MIN_HIDDEN:
            norms[token] = 0
    doc = Doc(plain.vocab, words, spaces.astype(bool).tolist())
    return doc.from_array([NORM], norms)


def _respell(plain: Doc, text: str, origins: Ints) -> Doc:
    """Make a Doc of `text` with the tokens of its plain spelling."""
    table = plain.to_array(["IDX", "LENGTH", "NORM", "IS_SPACE"])
    firsts, sizes, norms, _ = table[table[:, 3] == 0].astype("int64").T
    # The tokenizer's exceptions set norms, such as "not" for "n't".
    norms[sizes >= _MIN_HIDDEN] = 0
    starts, ends = origins[firsts], origins[firsts + sizes]
    # What was dropped after a token stays with it, unless that is whitespace.
    tight_ends = origins[firsts + sizes - 1] + 1
    for token in numpy.flatnonzero(tight_ends < ends).tolist():
        if text[tight_ends[token]].isspace():
            ends[token] = tight_ends[token]
    # A cut inside a ligature may leave a token with no character of its own.
    starts, ends, norms = (column[starts < ends] for column in (starts, ends, norms))

    # What lies between the tokens is a space, or a whitespace token, or both.
    has_space = _codes(f"{text}.")[ends] == ord(" ")
    bounds = numpy.zeros((2 * len(starts) + 1, 2), dtype=int)
    bounds[1::2, 0], bounds[1::2, 1] = starts, ends
    bounds[2::2, 0], bounds[::2, 1] = ends + has_space, numpy.append(starts, len(text))
    extras = numpy.zeros((len(bounds), 2), dtype="int64")
    extras[1::2, 0], extras[1::2, 1] = has_space, norms
    is_token = bounds[:, 0] < bounds[:, 1]
    words = [text[start:end] for start, end in bounds[is_token].tolist()]
    spaces, norms = extras[is_token].T
    doc = Doc(plain.vocab, words=words, spaces=(spaces != 0).tolist())
    return doc.from_array(["NORM"], norms.astype("uint64"))


@registry.tokenizers("spacy_coherence.PlainTokenizer.v1")
def create_plain_tokenizer_v1() -> Callable[[Language], Tokenizer]:
    """Create a tokenizer that cuts a text the same way however it is typeset."""
    return partial(_create_tokenizer, PlainTokenizer)


@registry.tokenizers("spacy_coherence.PlainTokenizer.v2")
def create_plain_tokenizer_v2() -> Callable[[Language], Tokenizer]:
    """Create v1's tokenizer, plus splits where a word or citation touches a stop."""
    return partial(_create_tokenizer, SpacingTokenizer)


def _create_tokenizer(kind: type[PlainTokenizer], nlp: Language) -> Tokenizer:
    defaults = nlp.Defaults
    rules = {word: [{"ORTH": word}] for word in ABBREVIATIONS if nlp.lang == "en"}
    # A line may wrap at a hyphen or a dash, which then ends or opens a word.
    prefixes = [*(defaults.prefixes or ()), rf"--+(?=[{ALPHA}])"]
    suffixes = [*(defaults.suffixes or ()), rf"(?<=[{ALPHA}])-+"]
    infixes = list(map(str, defaults.infixes or ()))
    if kind is SpacingTokenizer:
        infixes = [infix for infix in infixes if not infix.startswith(_STOP_INFIX)]
    # spaCy tries every pattern at every character of each word that it has not cached.
    prefix, suffix, infix, url = _ENGLISH_GUARDS if nlp.lang == "en" else [""] * 4
    return kind(
        nlp.vocab,
        rules={**rules, **defaults.tokenizer_exceptions},
        prefix_search=re.compile(f"^{prefix}{_any_of(prefixes)}").search,
        suffix_search=re.compile(f"{suffix}{_any_of(suffixes)}$").search,
        infix_finditer=re.compile(infix + _any_of(infixes)).finditer,
        token_match=defaults.token_match,
        url_match=re.compile(url + URL_PATTERN).match if url else defaults.url_match,
        max_cache_size=100_000,
    )


def _any_of(patterns: Iterable[object]) -> str:
    # spaCy's lists have empty items, which would match first.
    return f"(?:{'|'.join(filter(str.strip, map(str, patterns)))})"
