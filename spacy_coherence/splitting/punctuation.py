"""Read the stops, quotes and citation marks around an English sentence's end."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy
from spacy.lang.en.stop_words import STOP_WORDS

from ..arrays.ragged import Bools, Floats, Ints, shifted
from ..arrays.sentences import Tokens
from ..arrays.words import per_word
from ..lang.en import word_list as en
from ..lang.spelling import plain

# Added to the model's logit, and chosen on EWT dev. In edited prose a stop before a
# capital nearly always ends a sentence, and little else does; EWT is less tidy.
_STOP_AND_CAPITAL = 4.0
_NO_STOP, _SURE = -4.0, 20.0

# Citation marks, as in "It failed.2,3" or ".[4]".
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NUMBERS = r"\d{1,3}(?:(?:[-–]|,[ ]?)\d{1,3})*(?!\d)"
SIGNS = rf"[{SUPERSCRIPTS}†‡][{SUPERSCRIPTS}†‡,˒⁻–-]*"
_NUMBERED = rf"\[{NUMBERS}\]"
_TOUCHING = re.compile(
    rf"{NUMBERS}|{SIGNS}|\*+|\({NUMBERS}\)"
    rf"|\[[^][]+\](?:[,–-]? ?{_NUMBERED}|\[[^][]+\])*(?::{NUMBERS})?"
)
# After a space, a bare number or "[Laughter]" may well open the next sentence.
_APART = re.compile(rf"(?:{SIGNS}|{_NUMBERED}(?:[,–-]? ?{_NUMBERED})*)(?! [a-z])")
_CITATION_TOKENS = 24


class Punctuation(NamedTuple):
    ruled_out: Bools
    """The tokens that can't open a sentence."""
    prior: Floats
    """Log-odds that each token opens a sentence, to add to the model's."""
    is_closed: Bools
    """The tokens that follow a stop."""
    is_likely: Bools
    """The tokens that follow a stop, or a place where a stop may have been omitted."""


_LISTED = {word.rstrip(".") for word in en.BEFORE_NUMBERS | en.LEADING}
_LISTED |= en.SENTENCE_OPENERS | STOP_WORDS | en.LETTERED | en.AFTER_A_TIME


def _kinds(text: str) -> dict[str, bool]:
    """Tell whether a token is of each kind that the rules know."""
    lower, is_capitalised = text.lower(), text[:1].isupper()
    is_opener = lower in en.SENTENCE_OPENERS and text != en.ALWAYS_CAPITALISED
    return {
        "stop": text.endswith(tuple(".!?…")),
        "period": text == ".",
        "closer": text in ('"', "'", "''", "»", ")", "]"),
        "never_first": text in (".", ",", ";", "!", "?", ")", "]", "%", "''"),
        "never_last": lower in en.NEVER_FINAL or text in ("(", "[", "``"),
        "title": lower in en.LEADING,
        "colon": text == ":",
        "hyphen": text == "-",
        "capitalised": is_capitalised,
        "lower": text[:1].islower(),
        "lower_word": text[:1].islower() and text.isalpha(),
        "number": text[:1].isdigit(),
        "before_numbers": f"{lower.rstrip('.')}." in en.BEFORE_NUMBERS,
        "initial": len(text) == 2 and is_capitalised and text[1] == ".",
        "name": is_capitalised and lower not in STOP_WORDS,
        "opener": is_capitalised and is_opener,
        "lettered": lower in en.LETTERED,
        "unit": text.islower() and text.endswith("."),
        # After a time, an all-caps word is taken to be a time zone.
        "after_a_time": lower in en.AFTER_A_TIME or (len(text) > 1 and text.isupper()),
        "bracket": text == "[",
        "citation": text[:1].isdigit() or text.startswith(tuple("[(*†‡")),
    }


@lru_cache(maxsize=256)
def _bits(text: str) -> int:
    return sum(_BIT[kind] for kind, passed in _kinds(plain(text)).items() if passed)


@per_word(dtype="uint32")
def _classify(text: str) -> int:
    # Of an unlisted word, only the case matters.
    is_word = text.isascii() and text.isalpha() and not text.isupper()
    if is_word and text.lower() not in _LISTED:
        text = "Word" if text[0].isupper() else "word"
    return _bits(text)


_BIT = {kind: 1 << place for place, kind in enumerate(_kinds(""))}
_BITS = numpy.array(list(_BIT.values()), dtype="uint32")[:, None]
_BEFORE_CITATION = _BIT["stop"] | _BIT["closer"] | _BIT["bracket"]


class _Marks:
    """Masks by token kind: `has` tests each token, and `after` the previous token."""

    def __init__(self, kinds: Ints) -> None:
        table = (numpy.concatenate([numpy.zeros(1, "uint32"), kinds]) & _BITS) != 0
        has = self.has = dict(zip(_BIT, table[:, 1:], strict=True))
        after = self.after = dict(zip(_BIT, table[:, :-1], strict=True))
        # After a stop, and up to two closing quotes or brackets.
        self.closed = after["stop"].copy()
        for _ in range(2):
            self.closed[1:] |= after["closer"][1:] & self.closed[:-1]
        # The 5 of "No. 5".
        numbered = after["before_numbers"]
        numbered = numbered | (after["period"] & shifted(numbered))
        self.is_numbered = has["number"] & numbered


def suspect_citations(tokens: Tokens, *, anywhere: bool = False) -> Ints:
    """Find the tokens after a stop that may open a citation.

    anywhere: Also find each "[" before a number.
    """
    kinds = _classify(tokens.words)
    (suspects,) = (kinds[1:] & _BIT["citation"] != 0).nonzero()
    if not numpy.count_nonzero(kinds[suspects] & _BEFORE_CITATION):
        return suspects[:0]
    marks = _Marks(kinds)
    is_candidate = marks.closed & marks.has["citation"] & ~marks.is_numbered
    if anywhere:
        is_candidate[:-1] |= marks.has["bracket"][:-1] & marks.has["number"][1:]
    return is_candidate.nonzero()[0]


def find_citations(tokens: Tokens, candidates: Ints) -> Bools:
    """Find the tokens of the citation marks that begin at any of the candidates.

    tokens: Tokens grouped into runs that no sentence crosses, such as paragraphs.
    """
    is_mark, glued = numpy.zeros(len(tokens.rows), dtype=bool), tokens.is_glued
    candidates = candidates[~tokens.is_first[candidates]]
    runs = tokens.starts.searchsorted(candidates, side="right") - 1
    for first, run in zip(candidates.tolist(), runs.tolist(), strict=True):
        start = tokens.starts.item(run)
        # In a list of references, each number belongs to what follows it.
        if not glued[first] and tokens.word(start).startswith("["):
            continue
        stop = min(first + _CITATION_TOKENS, start + tokens.lengths.item(run))
        match = (_TOUCHING if glued[first] else _APART).match(tokens.spell(first, stop))
        if match:
            # The mark has to end where a token does.
            size = len(match[0].replace(" ", ""))
            texts = tokens.words.take(slice(first, stop)).token_texts()
            ends = list(accumulate(len(text.replace(" ", "")) for text in texts))
            if size in ends:
                is_mark[first : first + ends.index(size) + 1] = True
    return is_mark


def read_punctuation(tokens: Tokens, *, strict: bool) -> Punctuation:
    """Find where punctuation rules out a sentence start, and a prior for the rest.

    strict: Also rule out the gaps that `SentenceStarts.v1` never learned to judge:
        after an initial or a title, and most of those where a space is missing.
    """
    marks, glued = _Marks(_classify(tokens.words)), tokens.is_glued
    has, after, closed = marks.has, marks.after, marks.closed
    ruled_out = (
        has["never_first"]
        | after["never_last"]
        | shifted(has["hyphen"] & glued)
        | marks.is_numbered
        # "Why?" he asked.
        | has["lower"] & after["closer"] & shifted(after["stop"] & ~after["period"])
    )
    # An abbreviation's period, or a quote's end, may well come before a name.
    after_bare_stop = after["stop"] & ~shifted(tokens.is_word)
    is_plain_end = after_bare_stop & has["capitalised"]
    is_sure = numpy.zeros(len(glued), dtype=bool)
    if strict:
        is_plain_end &= ~glued
        ruled_out |= glued & ~(after["period"] & has["capitalised"])
        ruled_out |= after["title"] | (after["initial"] & has["name"])
    else:
        ruled_out |= glued & ~(closed & (has["capitalised"] | has["lower"]))
        after_unit = shifted(has["unit"] & after["number"])
        after_label = shifted(has["initial"] & after["lettered"])
        ruled_out |= after["title"] & ~has["opener"] & ~after_unit
        # Force a start in "20 ms. Dinner" and "Appendix A. Details", rare in training.
        is_sure = after_label | (after_unit & ~has["after_a_time"])
        is_sure &= has["capitalised"]
        is_plain_end |= closed & has["opener"]
        # A quote after a space is an opening one if a word touches it, else closing.
        after_loose_mark = after["closer"] & ~shifted(glued)
        after_opening = after_loose_mark & glued
        ruled_out |= after_opening | (glued & shifted(after_opening & ~tokens.is_word))
        is_plain_end |= after_loose_mark & closed & has["capitalised"]
        # "et al.3 The" may be a citation, though "Fig.3 The" is not.
        closed = closed | shifted(marks.is_numbered & glued)
    prior = numpy.where(closed, 0, _NO_STOP)
    prior[is_plain_end] += _STOP_AND_CAPITAL
    prior[is_sure] += _SURE
    is_unlikely = has["lower"] | after["colon"] | (after["lower_word"] & ~has["opener"])
    return Punctuation(ruled_out, prior, closed, closed | ~is_unlikely)
