"""Look up a language's words and punctuation in spaCy, sentencex, simplemma and ICU."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from importlib import import_module
from typing import Any

from spacy.util import get_lang_class

from ..errors import require_extra
from . import description_of

# Titles and addresses that the libraries lack, and Latin initials as Hindi spells them.
_UNLISTED = {
    "hi": "डॉ डा प्रो पं श्री स्व मो रु कु ए बी सी डी ई एफ जी एच जे के एल एम एन ओ पी "
    "क्यू आर एस टी यू वी डब्ल्यू वाई",
    "id": "ir hj ny tn gg kab kec kel jend pt yth",
    "pl": "al im inż hab os",
    "vi": "tp tx ts gs pgs bs ks ls cn ths tt",
}
# Where simplemma's code for a language is not spaCy's.
DICTIONARY_CODES = {"hr": "hbs", "sr": "hbs"}
# Between consonants, "r" and "l" can carry a syllable, as in Czech "trh".
_VOWEL = re.compile("[aeiouyæøœıəаеиоуыэюяіїєъαεηιουω]|.[rl].")
_SHORT = 4


def icu(module: str) -> Any:
    """Import one of icu4py's modules."""
    require_extra("icu4py", "contextual", "Text in other languages, on Python 3.11 up,")
    return import_module(f"icu4py.{module}")


class LanguageData:
    """Lookups for one language's words. Pass the words in Unicode NFC form."""

    def __init__(self, lang: str) -> None:
        require_extra("sentencex", "contextual", "Text in other languages")
        self.lang = lang
        self.capitalises_nouns = lang in ("de", "lb")
        defaults = get_lang_class(lang).Defaults
        self._stop_words = defaults.stop_words
        self._unlisted = _UNLISTED.get(lang, "").split()
        self._leading = description_of(lang).leading_abbreviations
        self._listed = set(defaults.tokenizer_exceptions or ())
        self.is_stop = lru_cache(1000)(self._is_stop)
        self.is_abbreviation = lru_cache(20_000)(self._is_abbreviation)

    def _is_stop(self, sign: str) -> bool:
        return len(list(icu("breakers").SentenceBreaker(f"a{sign} B", self.lang))) > 1

    @cached_property
    def has_dotted_ordinals(self) -> bool:
        """Whether "3." may mean "third"."""
        ordinal = icu("messageformat").MessageFormat("{n,ordinal}", self.lang)
        return bool(ordinal.format({"n": 3}) == "3.")

    def _is_abbreviation(self, word: str) -> bool:
        lower = word.lower()
        if lower in self._unlisted or {f"{word}.", f"{lower}."} & self._listed:
            return True
        if f"{lower}." in self._leading and (word.istitle() or self.is_clipped(word)):
            return True
        if "." in word:
            return max(map(len, word.split("."))) <= _SHORT
        if word.isupper():
            return len(word) == 1
        if len(word) <= _SHORT and lower != word.upper() and not _has_vowel(lower):
            return True
        return self.joins(f"{word}.", "Xyz")

    def is_whole_word(self, word: str) -> bool:
        """Whether a possible abbreviation, such as "mar", is also an ordinary word."""
        if word.lower() == word.upper():
            # In a caseless script, only an inflected form is surely an ordinary word.
            return self._lemmas.get(word, word) != word and not self.is_clipped(word)
        if not word.islower() or not _has_vowel(word) or word in self._unlisted:
            return False
        if len(word) == 1 or not self._lemmas:
            return word in self._stop_words
        # sentencex lists far more ordinary words than spaCy does.
        is_listed = {f"{word}.", f"{word.title()}."} & self._listed
        if is_listed and word not in self._stop_words:
            return False
        return word in self._lemmas and not self.is_clipped(word)

    def is_clipped(self, word: str) -> bool:
        """Whether a short word is the start of its much longer dictionary lemma."""
        lemma = self._lemmas.get(word, "") if len(word) <= _SHORT else ""
        return lemma.startswith(word) and len(lemma) > len(word) + 2

    def joins(self, before: str, after: str) -> bool:
        """Whether sentencex keeps the two words in the same sentence."""
        from sentencex import segment

        return len(segment(self.lang, f"Xyz xyz {before} {after} xyz")) == 1

    def is_function_word(self, word: str) -> bool:
        """Whether the word is a pronoun, an article or the like."""
        return word.lower() in self._stop_words and not self._is_capital_noun(word)

    def is_common(self, word: str) -> bool:
        """Whether the word needs a capital only where it opens a sentence."""
        is_known = word.lower() in self._stop_words or word.lower() in self._lemmas
        return is_known and not self._is_capital_noun(word)

    def _is_capital_noun(self, word: str) -> bool:
        return self.capitalises_nouns and self._lemmas.get(word, "").istitle()

    @cached_property
    def _lemmas(self) -> Mapping[str, str]:
        from simplemma.strategies import dictionaries

        code = DICTIONARY_CODES.get(self.lang, self.lang)
        if code not in dictionaries.dictionary_factory.SUPPORTED_LANGUAGES:
            return {}
        return dictionaries.LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code)


def _has_vowel(word: str) -> bool:
    return bool(_VOWEL.search(unicodedata.normalize("NFD", word)))


lexicon_of = cache(LanguageData)
