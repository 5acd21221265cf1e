"""An English tokenizer that cuts a text the same way however it is typeset."""

import re
import unicodedata
from collections.abc import Callable

import numpy
from spacy.lang.char_classes import ALPHA
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import (
    compile_infix_regex,
    compile_prefix_regex,
    compile_suffix_regex,
    registry,
)

from ..arrays.words import INVISIBLE, STRAIGHT_QUOTES
from .abbreviations import ABBREVIATIONS

# A character, and the accents or invisible marks that go with it.
_DECOMPOSED = re.compile(rf"[^\W\d_][\u0300-\u036f]+|\S[{INVISIBLE}]+")
# spaCy takes quadratic time over an unbroken stretch of punctuation.
_MIN_HIDDEN = 75
_UNBROKEN = re.compile(rf"(?<!\S)(\S\S)(\S{{{_MIN_HIDDEN},}})(?=\S\S\S)")


class PlainTokenizer(Tokenizer):
    """Cuts the text where spaCy cuts its plain spelling. The text stays as it is."""

    def __call__(self, text: str) -> Doc:
        plain = text
        if not text.isascii():
            plain = _DECOMPOSED.sub(_compose, text.translate(STRAIGHT_QUOTES))
        plain = _UNBROKEN.sub(lambda match: match[1] + "x" * len(match[2]), plain)
        doc = super().__call__(plain)
        return doc if plain == text else _respell(doc, text)


def _compose(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0])[0]


def _respell(plain: Doc, text: str) -> Doc:
    """A Doc of `text` with the tokens of its plain spelling."""
    starts, sizes, spaces, norms = plain.to_array(["IDX", "LENGTH", "SPACY", "NORM"]).T
    is_kept = numpy.ones(len(text) + 1, dtype=bool)
    for match in _DECOMPOSED.finditer(text):
        is_kept[match.start() + 1 : match.end()] = False
    bounds = numpy.flatnonzero(is_kept)[numpy.column_stack([starts, starts + sizes])]
    words = [text[start:end] for start, end in bounds.tolist()]
    doc = Doc(plain.vocab, words=words, spaces=(spaces != 0).tolist())
    # The tokenizer's exceptions set norms, such as "not" for "n't".
    return doc.from_array(["NORM"], numpy.where(sizes < _MIN_HIDDEN, norms, 0))


@registry.tokenizers("spacy_coherence.PlainTokenizer.v1")
def create_plain_tokenizer_v1() -> Callable[[Language], Tokenizer]:
    return _create_tokenizer


def _create_tokenizer(nlp: Language) -> Tokenizer:
    defaults = nlp.Defaults
    rules = {word: [{"ORTH": word}] for word in ABBREVIATIONS}
    # A line may wrap at a hyphen or a dash, which then ends or opens a word.
    prefixes = [*(defaults.prefixes or ()), rf"--+(?=[{ALPHA}])"]
    suffixes = [*(defaults.suffixes or ()), rf"(?<=[{ALPHA}])-+"]
    return PlainTokenizer(
        nlp.vocab,
        rules={**rules, **defaults.tokenizer_exceptions},
        prefix_search=compile_prefix_regex(prefixes).search,
        suffix_search=compile_suffix_regex(suffixes).search,
        infix_finditer=compile_infix_regex(defaults.infixes or ()).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
        max_cache_size=100_000,
    )
