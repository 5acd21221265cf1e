"""Cut a text into tokens in the same way, however it is typeset."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy
from spacy.attrs import IDX, NORM, ORTH, SPACY
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lang.tokenizer_exceptions import URL_PATTERN
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

from ..arrays.ragged import Ints
from ..lang.en import word_list as en
from ..lang.scripts import ADDRESS, match_end
from ..lang.spelling import Repair, find_repairs, repaired, straighten_quotes
from .punctuation import NUMBERS, SIGNS, SUPERSCRIPTS

_ACCENTS = re.compile(r"[\u0300-\u036f](?<=[^\W\d_].)[\u0300-\u036f]*")
# spaCy takes quadratic time on long stretches of punctuation, so the middle of any long
# stretch without spaces is replaced by "x"s while tokenizing.
_MIN_HIDDEN = 75
_UNBROKEN = re.compile(rf"(?<!\S)(\S\S)(\S{{{_MIN_HIDDEN},}})(?=\S\S\S)")
# Matches a text that has no such stretch. It is much faster than searching for one.
_BROKEN = re.compile(rf"(?s)(?:(?=(.{{0,{_MIN_HIDDEN}}} ))\1)*.{{0,{_MIN_HIDDEN}}}\Z")
# The start of spaCy's infix pattern for "end.Next", which also splits "Ph.D.-level".
_STOP_INFIX = f"(?<=[{ALPHA_LOWER}"
# Lookaheads that make the English prefix, suffix, infix and URL patterns fail fast.
_ENGLISH_GUARDS = (
    "(?![A-Z]?[a-z])",
    "(?:(?![A-Za-z])|(?<=[0-9]))",
    "(?=[^A-Za-z])",
    r"(?=[^.]*\.)",
)

_TOUCHING_STOP = re.compile(
    rf"""[.!?](?:
        (?<=[{SUPERSCRIPTS}]\.) (?P<after_mark>) (?!\S)
        | ["')]{{0,3}} (?:
            (?P<mark> {SIGNS} | (?:\[[^][\n]{{1,30}}\])+ | \({NUMBERS}\) )
            | (?P<number> {NUMBERS} ) (?= \s*\Z | \s+[^\sa-z] | [A-Z][a-z] )
            | (?P<word> \(? [^\W\d_]+ )
        )
    )""",
    re.VERBOSE,
)
# As in "it[8]".
_TOUCHING_MARK = re.compile(rf"\[(?<=[^\W_]\[){NUMBERS}\]")
# The text from the last space up to a stop. It is matched backwards, by `match_end`.
_BEFORE = re.compile(r"\S{0,200}")
_LAST_WORD = re.compile(r"(?:[^\W\d_]|\b'\b)*")
_DOTTED = re.compile(r"[^\W\d]\.\w|^\.\w")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_INITIALS = re.compile(r"(?:[A-Z]\.)+[A-Z]")
_NEXT_WORD = re.compile(r"\s*([A-Z][a-z]*)")
# Ends of file names and addresses, which some people write with a capital.
_EXTENSIONS = frozenset(
    """com csv doc docx edu exe gif gov htm html jpeg jpg js json md mp net org pdf png
    ppt pptx py r txt xls xlsx xml zip""".split()
)


def _find_missing_spaces(text: str) -> list[Repair]:
    """Find spaces missing after a stop, as in "2015.The", "why?Then" or "failed.1".

    The tokenizer cuts there. Whether a sentence ends there is left to the senter.
    """
    cuts = [match.start() for match in _TOUCHING_MARK.finditer(text)]
    for match in _TOUCHING_STOP.finditer(text):
        kind, stop = str(match.lastgroup), match.start()
        before = match_end(_BEFORE, text[max(0, stop - 200) : stop])
        if kind == "after_mark":
            cuts.append(stop)
        elif kind == "word":
            cuts += [match.start(kind)] if _is_new_word(before, match) else []
        elif before and (kind == "mark" or _is_citation(before, match)):
            cuts += match.span(kind)
    return [Repair(at, at, " ") for at in sorted(cuts) if text[at : at + 1].strip()]


def _is_citation(before: str, match: re.Match[str]) -> bool:
    """Check that a number is a citation, not a decimal, version, page or address."""
    if "://" in before:
        return False
    word = _NEXT_WORD.match(match.string, match.end())
    if _YEAR.fullmatch(before) or _INITIALS.fullmatch(before):
        return word is not None
    # "vitamin C.3 They", but not "Appendix A.3 Results".
    if len(before) == 1 and before.isupper():
        return word is not None and word[1].lower() in en.SENTENCE_OPENERS
    return len(match_end(_LAST_WORD, before)) > 1 or before.endswith(tuple("%)]\"'"))


def _is_new_word(before: str, match: re.Match[str]) -> bool:
    """Check that a word is not the rest of an abbreviation, file name or address."""
    stop = match.string[match.start() : match.start("word")]
    word = match["word"].lstrip("(")
    form, last = word.lower(), match_end(_LAST_WORD, before)
    after = match.string[match.end() : match.end() + 2]
    goes_on = after[:1] in tuple("@/=_(") or (after[:1] == "." and after[1:].isalnum())
    if ADDRESS.search(before) or goes_on or (stop[-1] == "'" and word.islower()):
        return False
    if stop != ".":
        return bool(before) or word[0].isupper() or stop in "!?"
    is_after_name = last[:1].isupper() and len(last) > 2 and not last.isupper()
    if is_after_name and word[0].isupper():
        opens = form in STOP_WORDS or form in en.SENTENCE_OPENERS
        is_new = opens or en.OPENS_AFTER_A_NAME.match(match.string, match.start("word"))
        return bool(is_new) and form not in _EXTENSIONS
    # "ended.NASA" and "ended.O'Neill", but not "Ph.D" or "photo.JPEG".
    is_capital_after_word = word[0].isupper() and len(last) > 2 and last[-1].islower()
    if is_capital_after_word and form not in _EXTENSIONS and not _DOTTED.search(before):
        return True
    if len(word) == 1:
        # "it.I think", but not "Ph.D" or "U.S.A".
        is_apart = after[:1] in (" ", "'", "\n")
        return form in en.ONE_LETTER_WORDS and len(last) != 1 and is_apart
    known = en.word_classes()
    if word.islower():
        is_prose = not _DOTTED.search(before) and (not last or last.lower() in known)
        return form in en.SENTENCE_OPENERS and len(last) != 1 and is_prose
    if form in en.SENTENCE_OPENERS:
        return True
    if form in _EXTENSIONS or _DOTTED.search(before) or not word[0].isupper():
        return False
    # "C.Sailors" and "END.NEXT", but not "M.Sc." or "PHOTO.HEIC".
    if len(last) == 1 or word.isupper():
        return form in known and len(word) > 2
    return True


def _find_accents(text: str) -> Iterator[Repair]:
    for match in () if text.isascii() else _ACCENTS.finditer(text):
        start, end = match.start() - 1, match.end()
        yield Repair(start, end, unicodedata.normalize("NFC", text[start:end])[0])


class PlainTokenizer(Tokenizer):
    """A tokenizer that splits a normalised copy of the text, but keeps the original."""

    finders: tuple[Callable[[str], Iterable[Repair]], ...] = (_find_accents,)

    def __call__(self, text: str) -> Doc:
        plain, origins = straighten_quotes(text), None
        find_damage: Callable = partial(find_repairs, lang=self.vocab.lang)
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

    finders = (*PlainTokenizer.finders, _find_missing_spaces)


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
    """Do the work of `_respell` faster, when normalising changed no offsets."""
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
    """Make a Doc of the original text, with the normalised Doc's token boundaries."""
    table = plain.to_array(["IDX", "LENGTH", "NORM", "IS_SPACE"])
    firsts, sizes, norms, _ = table[table[:, 3] == 0].astype("int64").T
    # The tokenizer's exceptions set norms, such as "not" for "n't".
    norms[sizes >= _MIN_HIDDEN] = 0
    starts, ends = origins[firsts], origins[firsts + sizes]
    # Characters removed after a token stay part of it, unless they are whitespace.
    tight_ends = origins[firsts + sizes - 1] + 1
    for token in numpy.flatnonzero(tight_ends < ends).tolist():
        if text[tight_ends[token]].isspace():
            ends[token] = tight_ends[token]
    # A cut inside a ligature may leave a token with no character of its own.
    starts, ends, norms = (column[starts < ends] for column in (starts, ends, norms))

    # What lies between the tokens is a space, or a whitespace token, or both.
    has_space = _codes(f"{text}.")[ends] == ord(" ")
    bounds = numpy.unique(numpy.concatenate([[0, len(text)], starts, ends + has_space]))
    places = bounds.searchsorted(starts)
    spaces, all_norms = numpy.zeros((2, len(bounds) - 1), dtype="int64")
    spaces[places], all_norms[places] = has_space, norms
    spans = zip(bounds[:-1].tolist(), (bounds[1:] - spaces).tolist(), strict=True)
    doc = Doc(plain.vocab, [text[a:b] for a, b in spans], (spaces != 0).tolist())
    return doc.from_array(["NORM"], all_norms.astype("uint64"))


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
    rules = {word: [{"ORTH": word}] for word in en.ABBREVIATIONS if nlp.lang == "en"}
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
