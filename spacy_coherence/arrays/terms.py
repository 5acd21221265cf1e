"""Find each sentence's terms, and count them in its topic and its comment."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy
from numpy.typing import NDArray
from spacy.parts_of_speech import NOUN, PROPN, VERB
from spacy.strings import hash_string
from spacy.tokens import Doc

from ..errors import InputError
from ..extensions import VERB_OFFSET, read_sentence_values
from ..lang import description_of
from ..lang.lexicon import DICTIONARY_CODES
from ..lang.spelling import plain
from .bags import Bags, Matches
from .ragged import Bools, Floats, Ints, run_counts, run_sums
from .sentences import Sentences
from .words import Feature, Words, per_word

# Where a shared term occurs, in the earlier and the later sentence: T(opic), C(omment).
LINKS = ("TT", "CT", "TC", "CC")
EARLIER_PART = [0, 1, 0, 1]
LATER_PART = [0, 0, 1, 1]
_LONGEST_WORD = 60
_UNIVERSAL_TAGS = {"nouns": [NOUN, PROPN], "verbs": [VERB]}


def find_terms(sentences: Sentences, kind: str) -> tuple[Bools, NDArray[numpy.uint64]]:
    """Return a mask of the tokens that are terms, and each term's lemma or form hash.

    kind: "content" selects all tokens but stop words and punctuation. "nouns" and
        "nouns_and_verbs" narrow that selection by part of speech.
    """
    is_stop, is_punct, lemmas = sentences.columns.read("IS_STOP", "IS_PUNCT", "LEMMA")
    is_term = ((is_stop | is_punct) == 0)[sentences.rows]
    if kind != "content":
        if not all(has_fine_tags(d) or d.has_annotation("POS") for d in sentences.docs):
            raise InputError(
                f"Finding the {kind.replace('_', ' ')} needs `pos_` or English Penn "
                "tags. Put a 'morphologizer' or a 'tagger' in the pipeline, or use a "
                "model with terms='content'."
            )
        nouns = is_of_class(sentences, "nouns")
        is_term &= nouns if kind == "nouns" else nouns | is_of_class(sentences, "verbs")
    (tokens,) = is_term.nonzero()
    words, rows = sentences.words.take(tokens), sentences.rows[tokens]
    if numpy.count_nonzero(lemmas):
        keys = numpy.where(lemmas, lemmas, *sentences.columns.read("ORTH"))
        words = Words.from_keys(sentences.docs, keys[rows])
    return is_term, words.feature(Feature.FORM)


def lemma_keys(sentences: Sentences) -> NDArray[numpy.uint64]:
    """Return the hash of each token's lemma: the pipeline's, or else simplemma's.

    Scoring methods avoid this, so that scores don't depend on simplemma's version.
    """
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
        # Lemmatize twice, so that "meetings" and "meeting" both end up as "meet".
        for _ in range(2):
            word = lemmatize(word, lang, low_memory=True)
    return hash_string(word.lower())


def is_acronym(sentences: Sentences) -> Bools:
    """Mark all-caps words, such as "US", in sentences that have lowercase words."""
    words = sentences.words
    n_small = run_counts(words.matches(str.islower), sentences.lengths)
    is_upper = words.matches(lambda word: len(word) > 1 and word.isupper())
    return is_upper & (n_small > 0)[sentences.sentence_ids]


def has_fine_tags(doc: Doc) -> bool:
    """Check for fine-grained tags from a tag set that the package knows."""
    return bool(description_of(doc.lang_).tags.every) and doc.has_annotation("TAG")


def is_of_class(sentences: Sentences, word_class: str) -> Bools:
    """Mark the "nouns" or the "verbs", by their universal tag or else the fine one."""
    fine = getattr(description_of(sentences.docs[0].lang_).tags, word_class)
    universal, (pos,) = _UNIVERSAL_TAGS[word_class], sentences.attrs("POS")
    by_tag = sentences.strings("TAG").matches(lambda tag: tag.startswith(fine))
    return numpy.where(pos, numpy.isin(pos, universal), by_tag) if pos.any() else by_tag


@dataclass(frozen=True)
class TermCounts:
    """How often each term occurs in each sentence's topic and comment."""

    bags: Bags
    counts: Ints
    """A row for each entry of `bags`: its counts in the topic and in the comment."""
    norms: Floats
    rows: Ints
    """Each counted token's place among the batch's tokens."""
    cells: Ints
    """Each counted token's place in the flattened `counts`."""

    def first_rows(self) -> Ints:
        """Return the first token's batch index for each cell of `counts`, or -1."""
        rows = numpy.full(self.counts.size, -1)
        cells, firsts = numpy.unique(self.cells, return_index=True)
        rows[cells] = self.rows[firsts]
        return rows.reshape(-1, 2)

    def shared_terms(self, earlier: Ints, later: Ints) -> tuple[Matches, Ints]:
        """Return the terms that pairs share, and their count products for LINKS."""
        matches = self.bags.match(earlier, later)
        left, right = self.counts[matches.left], self.counts[matches.right]
        return matches, left[:, EARLIER_PART] * right[:, LATER_PART]

    def cosines(self, earlier: Ints, later: Ints) -> Floats:
        """Split each pair's cosine into a part per kind in LINKS. Empty bags give 0."""
        matches, products = self.shared_terms(earlier, later)
        dots = [numpy.bincount(matches.pairs, p, len(later)) for p in products.T]
        norms = (self.norms[earlier] * self.norms[later]).clip(min=1)
        return numpy.column_stack(dots) / norms[:, None]


def count_terms(
    sentences: Sentences, terms: str, *, lenient: bool = False
) -> TermCounts:
    """Count the terms in each sentence's topic and comment.

    lenient: Tolerate missing annotations: take lemmas from `lemma_keys`, and treat
        every term as part of the comment if `topic_comment` has not run.
    """
    if (offsets := verb_offsets(sentences)) is None and not lenient:
        raise InputError(
            "The weighted cosine and its links need each sentence's topic and "
            "comment. Call nlp.add_pipe('topic_comment') after whatever sets the tags "
            "and the sentence boundaries, and before nlp.add_pipe('coherence')."
        )
    # A sentence without a verb is all comment, too.
    comments = sentences.chars[:, 0] + (0 if offsets is None else offsets)
    is_term, keys = find_terms(sentences, terms)
    if lenient:
        keys = lemma_keys(sentences)[is_term]
    (tokens,) = is_term.nonzero()
    rows, owners = sentences.rows[tokens], sentences.sentence_ids[tokens]
    (chars,) = sentences.columns.read("IDX")
    is_comment = chars[rows].view("int64") >= comments[owners]
    # Keep 40 bits of each hash, leaving room in an int64 key for the sentence id.
    bags, entries = Bags.collect(owners, (keys >> 24).view("int64"), len(sentences))
    cells = 2 * entries + is_comment
    counts = numpy.bincount(cells, minlength=2 * len(bags)).reshape(-1, 2)
    norms = numpy.sqrt(run_sums((counts[:, 0] + counts[:, 1]) ** 2, bags.sizes))
    return TermCounts(bags, counts, norms, rows, cells)


def verb_offsets(sentences: Sentences) -> Ints | None:
    """Return the offsets that `topic_comment` stored, or None if it has not run."""
    chars = sentences.chars.tolist()
    offsets = []
    for doc, rows in sentences.by_doc():
        offsets += read_sentence_values(doc, VERB_OFFSET, chars[rows])
    return None if None in offsets else numpy.array(offsets, dtype=int)
