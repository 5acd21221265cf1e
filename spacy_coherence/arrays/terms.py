"""Select the tokens that a counting method uses as terms, and hash them."""

from collections.abc import Callable
from functools import cache, partial

import numpy
from numpy.typing import NDArray
from spacy.parts_of_speech import NOUN, PROPN, VERB
from spacy.strings import hash_string
from spacy.tokens import Doc

from ..errors import InputError
from ..lang import description_of
from ..lang.lexicon import DICTIONARY_CODES
from ..lang.spelling import plain
from .ragged import Bools, run_counts
from .sentences import Sentences
from .words import Feature, Words, per_word

_LONGEST_WORD = 60


def find_terms(
    sentences: Sentences, kind: str, *, look_up_lemmas: bool = False
) -> tuple[Bools, NDArray[numpy.uint64]]:
    """Return which tokens are terms, and the hash of each one's lemma or form.

    kind: "content" for all but stop words and punctuation; or of those only the
        "nouns", or the "nouns_and_verbs".
    look_up_lemmas: Use a dictionary where the pipeline set no lemma. No method does,
        so that its scores don't hang on the dictionary's version.
    """
    is_stop, is_punct, lemmas = sentences.columns.read("IS_STOP", "IS_PUNCT", "LEMMA")
    is_term = ((is_stop | is_punct) == 0)[sentences.rows]
    if kind != "content":
        is_term &= _has_part_of_speech(sentences, kind)
    if look_up_lemmas:
        return is_term, lemma_keys(sentences)[is_term]
    (tokens,) = is_term.nonzero()
    words, rows = sentences.words.take(tokens), sentences.rows[tokens]
    if numpy.count_nonzero(lemmas):
        keys = numpy.where(lemmas, lemmas, *sentences.columns.read("ORTH"))
        words = Words.from_keys(sentences.docs, keys[rows])
    return is_term, words.feature(Feature.FORM)


def lemma_keys(sentences: Sentences) -> NDArray[numpy.uint64]:
    """Return the hash of each token's lemma: the pipeline's, or else simplemma's."""
    lemmas = sentences.strings("LEMMA")
    if (has_lemma := sentences.attrs("LEMMA")[0] != 0).all():
        return lemmas.feature(Feature.FORM)
    looked_up = _dictionary(sentences.docs[0].lang_)(sentences.words)
    return numpy.where(has_lemma, lemmas.feature(Feature.FORM), looked_up)


@cache
def _dictionary(lang: str) -> Callable[[Words], NDArray[numpy.uint64]]:
    return per_word(dtype="uint64")(partial(_look_up, DICTIONARY_CODES.get(lang, lang)))


def _look_up(lang: str, text: str) -> int:
    """Hash a word's lemma, or its form if the language has no dictionary."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    word = plain(text).lower()
    if lang in SUPPORTED_LANGUAGES and 0 < len(word) <= _LONGEST_WORD:
        # Twice, or "meetings" would stop at "meeting" while "meeting" goes to "meet".
        for _ in range(2):
            word = lemmatize(word, lang, low_memory=True)
    return hash_string(word.lower())


def is_acronym(sentences: Sentences) -> Bools:
    """Mark the words in capitals, such as "US", where their sentence is not."""
    words = sentences.words
    n_small = run_counts(words.matches(str.islower), sentences.lengths)
    is_upper = words.matches(lambda word: len(word) > 1 and word.isupper())
    return is_upper & (n_small > 0)[sentences.sentence_ids]


def has_fine_tags(doc: Doc) -> bool:
    """Check for fine-grained tags from a tag set that the package knows."""
    return bool(description_of(doc.lang_).tags.every) and doc.has_annotation("TAG")


def is_noun(sentences: Sentences) -> Bools:
    tags = description_of(sentences.docs[0].lang_).tags
    return _is_of_class(sentences, [NOUN, PROPN], tags.nouns)


def is_verb(sentences: Sentences) -> Bools:
    tags = description_of(sentences.docs[0].lang_).tags
    return _is_of_class(sentences, [VERB], tags.verbs)


def _is_of_class(
    sentences: Sentences, universal: list[int], fine: tuple[str, ...]
) -> Bools:
    (pos,) = sentences.attrs("POS")
    by_tag = sentences.strings("TAG").matches(lambda tag: tag.startswith(fine))
    return numpy.where(pos, numpy.isin(pos, universal), by_tag) if pos.any() else by_tag


def _has_part_of_speech(sentences: Sentences, kind: str) -> Bools:
    if not all(has_fine_tags(d) or d.has_annotation("POS") for d in sentences.docs):
        raise InputError(
            f"Finding the {kind.replace('_', ' ')} needs `pos_` or English Penn "
            "tags. Put a 'morphologizer' or a 'tagger' in the pipeline, or use a "
            "model with terms='content'."
        )
    nouns = is_noun(sentences)
    return nouns if kind == "nouns" else nouns | is_verb(sentences)
