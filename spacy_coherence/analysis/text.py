"""Compute a Doc's words, lemmas, vectors and links once for all the indices."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

import numpy
from spacy.attrs import NAMES
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays.ragged import Bools, Floats, Ints, run_counts, shifted
from ..arrays.sentences import Sentences, require_sentences
from ..arrays.terms import is_of_class, lemma_keys, verb_offsets
from ..arrays.vectors import look_up_vectors
from ..arrays.words import Feature
from ..errors import InputError
from ..extensions import is_scored
from ..lang import Description, description_of
from ..lang.spelling import plain
from ..layout import find_layout
from ..models.lexicon import Lexicon
from ..models.pretrained import english_lexicon
from ..splitting.prose import read_prose
from .explanations import Link, find_links
from .scored import ScoredDoc


def shipped_lexicon(vocab: Vocab) -> Lexicon | None:
    """Return the default model's lexicon, for an English vocab without vectors."""
    return english_lexicon() if vocab.lang == "en" and not vocab.vectors.size else None


@dataclass(frozen=True)
class AnalysedText:
    """A Doc's data for the cohesion indices. Most arrays skip non-word tokens."""

    doc: Doc
    sentences: Sentences
    """The sentences that have a word."""
    extension: str
    """The name of the scores on the Doc."""
    scored: ScoredDoc | None
    lexicon: Lexicon | None
    """Word vectors to use in place of the shipped ones."""

    @classmethod
    def of(
        cls, doc: Doc, extension: str, lexicon: Lexicon | None = None
    ) -> "AnalysedText | None":
        """Wrap a Doc, or return None if it has no words."""
        require_sentences([doc], "indices")
        scored = ScoredDoc(doc, extension) if is_scored(doc, extension) else None
        doc = scored.doc if scored else doc
        if not doc.lang_:
            raise InputError(
                "This Doc's vocabulary has no language, so it knows no stop words. "
                "Make the Doc with a pipeline, or read it into that pipeline's `vocab`."
            )
        prose = read_prose([doc])
        return cls(doc, prose, extension, scored, lexicon) if len(prose) else None

    @property
    def language(self) -> Description:
        return description_of(self.doc.lang_)

    @property
    def n_words(self) -> int:
        return len(self.sentence_ids)

    @cached_property
    def sentence_ids(self) -> Ints:
        return self.sentences.sentence_ids[self.sentences.is_word]

    @cached_property
    def paragraph_of_sentence(self) -> Ints:
        return find_layout(self.sentences).blocks

    @cached_property
    def forms(self) -> list[str]:
        """The words in lower case and plain spelling."""
        words = self.sentences.words
        distinct = [plain(text).lower() for text in words.texts]
        return [distinct[i] for i in words.ids[self.sentences.is_word].tolist()]

    @cached_property
    def lemmas(self) -> Ints:
        """Each word's lemma id. The ids count from 0, and so are below `n_words`."""
        keys = lemma_keys(self.sentences)[self.sentences.is_word]
        return numpy.unique(keys, return_inverse=True)[1]

    @cached_property
    def classes(self) -> dict[str, Bools]:
        """A mask of the words in each class. Stop words count only as "function"."""
        is_word = self.sentences.is_word
        is_content = self.sentences.attrs("IS_STOP")[0][is_word] == 0
        return {
            "content": is_content,
            "noun": is_content & is_of_class(self.sentences, "nouns")[is_word],
            "verb": is_content & is_of_class(self.sentences, "verbs")[is_word],
            "function": ~is_content,
        }

    @cached_property
    def connectives(self) -> dict[int, str]:
        """Each connective's relation, by its first word's index. Longest match wins."""
        sentences, is_word = self.sentences, self.sentences.is_word
        follows_break = (sentences.is_first | shifted(~is_word))[is_word].tolist()
        # The "first" of "first-year" or of "twenty-first" is not a connective.
        is_hyphen = sentences.words.matches("-".__eq__) & sentences.is_glued
        in_compound = shifted(is_hyphen) & sentences.is_glued
        in_compound[:-2] |= in_compound[2:].copy()
        pairs = zip(self.forms, in_compound[is_word].tolist(), strict=True)
        forms = ["" if is_part else form for form, is_part in pairs]
        entries = _index_connectives(self.doc.lang_)
        joiners, found, free = self.language.connectives.joiners, {}, 0
        for start in [i for i, form in enumerate(forms) if form in entries]:
            opens = follows_break[start] or forms[start - 1] in joiners
            for words, relation, must_open in entries[forms[start]]:
                stop = start + len(words)
                is_whole = not any(follows_break[start + 1 : stop])
                is_allowed = start >= free and (opens or not must_open)
                if is_allowed and is_whole and forms[start:stop] == words:
                    found[start], free = relation, stop
        return found

    @cached_property
    def vectors(self) -> tuple[Floats, Ints] | None:
        """A table of vectors, with zeros for unknown words, and each token's row."""
        vocab, words = self.doc.vocab, self.sentences.words
        if lexicon := self.lexicon or shipped_lexicon(vocab):
            ranks = lexicon.rank(words.features[:, Feature.FORM])
            return lexicon.lookup(ranks), words.ids
        if not vocab.vectors.size:
            return None
        words = self.sentences.strings(NAMES[vocab.vectors.attr])
        return look_up_vectors(vocab.vectors, words), words.ids

    @cached_property
    def word_sums(self) -> Floats | None:
        """The sum of each sentence's word vectors."""
        return self._sum_vectors(numpy.ones(self.n_words, dtype=bool))

    @cached_property
    def content_sums(self) -> Floats | None:
        return self._sum_vectors(self.classes["content"])

    def _sum_vectors(self, is_counted: Bools) -> Floats | None:
        if self.vectors is None:
            return None
        (table, rows), is_word = self.vectors, self.sentences.is_word
        counts = run_counts(is_counted, run_counts(is_word, self.sentences.lengths))
        by_sentence = numpy.split(rows[is_word][is_counted], counts.cumsum()[:-1])
        return numpy.array([table[part].sum(0, dtype=float) for part in by_sentence])

    @cached_property
    def verb_offsets(self) -> Ints | None:
        """Each sentence's finite verb offset, or None without `topic_comment`."""
        return verb_offsets(self.sentences)

    @cached_property
    def links(self) -> list[list[Link]]:
        """The links of each sentence after the first, if `topic_comment` has run."""
        if self.verb_offsets is None:
            return []
        links = find_links(self.sentences, has_topics=True)
        return [links[index] for index in self.sentences.numbers[1:].tolist()]

    @cached_property
    def scores(self) -> dict[int, float]:
        """The scores of the sentences that have one, by index in `doc.sents`."""
        scores = self.scored.scores if self.scored else {}
        return {i: scores[i] for i in self.sentences.numbers.tolist() if i in scores}


@cache
def _index_connectives(lang: str) -> dict[str, list[tuple[list[str], str, bool]]]:
    """Index connectives by first word, as (words, relation, must open a clause)."""
    by_word = defaultdict(list)
    for relation, phrases in description_of(lang).connectives.anywhere.items():
        for phrase in phrases:
            words = phrase.rstrip("*").split()
            by_word[words[0]].append((words, relation, phrase.endswith("*")))
    # In this order, a phrase comes before any shorter one that it starts with.
    return {word: sorted(entries, reverse=True) for word, entries in by_word.items()}
