"""Tell English prose from text that an English model would give a meaningless score.

The evidence is counted per sentence and summed, so the verdict on some sentences is
the same in every order. Each test has a margin, so a doubtful short text passes.
"""

import re
import unicodedata
from functools import cache
from typing import Any, NamedTuple

import numpy
import srsly
from thinc.api import NumpyOps

from ..arrays.ragged import Floats, Ints, run_counts, run_starts
from ..arrays.sentences import Sentences
from ..arrays.words import per_word
from ..faults import LANGUAGE, NOT_PROSE
from ..lang.en.word_list import TABLE
from ..lang.spelling import plain

# The first classes are for words that the table lacks, and for numbers.
UNKNOWN_CLASS, NUMBER_CLASS = range(2)

# Tuned on dev data. In English prose, 45% of words are stop words and 5% are unknown.
_MIN_STOP_SHARE, _STOP_MARGIN = 0.15, 3.5
_MAX_UNKNOWN_SHARE, _UNKNOWN_MARGIN = 0.5, 1.5
_MIN_FOREIGN_SHARE, _FOREIGN_MARGIN = 0.15, 1.0
# A mixed text is turned down once this much of it is in foreign sentences.
_MAX_FOREIGN_SHARE, _MIXED_MARGIN = 0.3, 8.0
# `Counts.order` is about 0.7 nats a word for prose, and -0.7 for shuffled words.
_MIN_ORDER, _ORDER_MARGIN = -0.05, 4.5
_ENOUGH_WORDS = 22
# A list of key phrases has some stop words ("shoes for men"), but more commas.
_SEPARATORS, _SEPARATOR_WEIGHT = frozenset(",;|，、،"), 0.7
_LIST_SHARE = 0.4
# A menu has this many items or more, of fewer words than this on average.
_MENU_ITEMS, _MENU_WORDS = 8, 2
# A third or more of a language's letters are vowels, and under 25% of random ones.
_MIN_VOWEL_SHARE = 0.3
# In a script without spaces, one token holds many words of about this length.
_LETTERS_A_WORD = 5
_NOT_LATIN = re.compile("[^\0-\u036f]")
_VOWELS = re.compile("[aeiouyıøæ]")
_OPS: Any = NumpyOps()


class Counts(NamedTuple):
    """The evidence on a text. A field is a number, or a column of them for several."""

    words: Any
    stop_words: Any
    foreign: Any
    """Other languages' stop words, and words in other scripts."""
    unknown: Any
    letters: Any
    """The letters of the unknown words."""
    vowels: Any
    separators: Any
    in_foreign_sentences: Any
    """The number of words in sentences that count as foreign on their own."""
    order: Any
    """The log-likelihood ratio of this word order to a random one, in nats."""

    def is_foreign(self) -> Any:
        outnumbers = self.foreign + self.unknown / 4 > self.stop_words + _FOREIGN_MARGIN
        return outnumbers & (self.foreign > _MIN_FOREIGN_SHARE * self.words)


class _EnglishTable:
    """The word statistics that scripts/screening_table.py collected."""

    def __init__(self) -> None:
        table = dict(srsly.read_msgpack(TABLE))
        # A common word has its own class. Other words are classed by their usual tag.
        groups = enumerate(table["classes"])
        self.classes = {word: i for i, group in groups for word in group.split()}
        self.stop_words = frozenset(table["stop_words"])
        self.foreign_words = frozenset(table["foreign_words"])
        # The pointwise mutual information of a class and the one that follows it.
        self.affinities = table["affinities"].astype("float32")
        self._rows = per_word(len(Counts._fields), dtype="float32")(self._describe)

    def count(self, sentences: Sentences) -> Floats:
        """Return a row of `Counts` for each sentence."""
        rows, starts = self._rows(sentences.words), sentences.starts
        has_capital, classes = rows[:, -2] > 0, rows[:, -1].astype(int)
        by_token = Counts(*rows.T)
        # Names come from any language, so they are no evidence in a sentence that is
        # plainly English, by having a lower-case English stop word.
        is_small_stop = by_token.stop_words > has_capital
        is_english = numpy.logical_or.reduceat(is_small_stop, starts)
        is_name = has_capital & is_english.repeat(sentences.lengths)
        is_name[starts] = False
        is_name[1:] |= is_name[:-1] & ~sentences.is_word[1:]
        rows[is_name.nonzero()] = 0
        # Skip pairs with an unknown word, and pairs of punctuation marks, as in "???".
        is_word, is_known = sentences.is_word, classes != UNKNOWN_CLASS
        counts = (is_word[:-1] | is_word[1:]) & is_known[:-1] & is_known[1:]
        pairs = classes[:-1] * len(self.affinities) + classes[1:]
        by_token.order[1:] = self.affinities.take(pairs) * counts
        by_token.order[starts] = 0
        totals = _OPS.reduce_sum(rows, sentences.lengths.astype("int32"))
        sums = Counts(*totals.T)
        sums.in_foreign_sentences[:] = sums.words * sums.is_foreign()
        return totals

    def _describe(self, text: str) -> list[int]:
        """Return a word's `Counts`, with the last two replaced by capital and class."""
        form = plain(text).lower()
        words: int = form.isalnum() or any(map(str.isalnum, form))
        foreign: int = form in self.foreign_words
        unknown = ""
        if form not in self.classes:
            letters = "".join(filter(str.isalpha, unicodedata.normalize("NFD", form)))
            # A single non-Latin letter is a symbol, as in "α", and not a foreign word.
            if (n_other := len(_NOT_LATIN.findall(letters))) > 1:
                words = foreign = max(1, n_other // _LETTERS_A_WORD)
            elif form.isalpha():
                unknown = letters
        row = [words, form in self.stop_words, foreign, bool(unknown), len(unknown)]
        row += [len(_VOWELS.findall(unknown)), form in _SEPARATORS]
        return [*row, text[0].isupper(), word_class(form, self.classes)]


_load_english = cache(_EnglishTable)


def word_class(form: str, classes: dict[str, int]) -> int:
    if form in classes:
        return classes[form]
    return NUMBER_CLASS if any(map(str.isdigit, form)) else UNKNOWN_CLASS


def screen(
    lang: str, sentences: Sentences, members: Ints, lengths: Ints
) -> list[str | None]:
    """Return a warning or None for each run of the sentence indices in `members`.

    lang: The language of the model's weights. For languages other than English,
        only menus, lists and text with few letters get a warning.
    """
    if not lang or not len(members):
        return [None] * len(lengths)
    if lang == "en":
        rows, judge = _load_english().count(sentences), _judge_english
    else:
        has_letter = sentences.words.matches(lambda word: any(map(str.isalpha, word)))
        is_separator = sentences.words.matches(_SEPARATORS.__contains__)
        kinds = sentences.is_word, has_letter, is_separator
        counts = [run_counts(kind, sentences.lengths) for kind in kinds]
        rows, judge = numpy.column_stack(counts), _judge_shapes
    totals = numpy.add.reduceat(rows[members], run_starts(lengths), dtype=float)
    return list(map(judge, lengths.tolist(), totals.tolist()))


def _judge_shapes(n_sentences: int, totals: list[float]) -> str | None:
    words, with_letters, separators = totals
    is_list = separators > _LIST_SHARE * words or 2 * with_letters < words
    is_junk = _is_menu(n_sentences, words) or (is_list and words >= _ENOUGH_WORDS)
    return NOT_PROSE if is_junk else None


def _is_menu(n_sentences: int, n_words: float) -> bool:
    return n_sentences >= _MENU_ITEMS and n_words < _MENU_WORDS * n_sentences


def _judge_english(n_sentences: int, totals: list[float]) -> str | None:
    text, words = Counts(*totals), totals[0]
    is_unknown = text.unknown > _MAX_UNKNOWN_SHARE * words + _UNKNOWN_MARGIN
    if is_unknown and text.vowels < _MIN_VOWEL_SHARE * text.letters:
        return NOT_PROSE
    is_mixed = text.in_foreign_sentences > _MAX_FOREIGN_SHARE * words + _MIXED_MARGIN
    if is_unknown or is_mixed or text.is_foreign():
        return LANGUAGE
    glue = text.stop_words - _SEPARATOR_WEIGHT * text.separators
    is_list = glue < _MIN_STOP_SHARE * words - _STOP_MARGIN
    # A text with few stop words, such as words drawn from a dictionary, needs no margin
    # to be called a word salad.
    is_bare = glue < _MIN_STOP_SHARE * words and words >= _ENOUGH_WORDS
    is_salad = text.order < _MIN_ORDER * words - (0 if is_bare else _ORDER_MARGIN)
    return NOT_PROSE if is_list or is_salad or _is_menu(n_sentences, words) else None
