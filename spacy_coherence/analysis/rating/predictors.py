"""Compute the numbers that a rating is predicted from, in named blocks.

Fitted pipelines depend on what each block holds. To change one, give it a new name.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy

from ...arrays.ragged import Floats
from ...arrays.terms import has_fine_tags
from ...arrays.vectors import to_unit_length
from ...extensions import read_features
from ...lang.spelling import plain
from ..cohesion import INDICES
from ..text import AnalysedText

Predictors: TypeAlias = dict[str, Floats]
"""Blocks of predictors by name. NaN stands for a value that is not defined."""

LENGTHS = ("n_words", "n_sentences", "n_paragraphs", "sentence_length")
OTHER_INDICES = tuple(name for name in INDICES if name not in LENGTHS)

_LAGS = (1, 2, 3)
_UNIVERSAL_TAGS = """ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ
    SYM VERB X""".split()


class Profile(NamedTuple):
    """A text's features, for predicting its rating and for spotting an unusual text."""

    n_words: int
    blocks: Predictors
    order: Floats
    """The features that tell a text from a shuffled copy."""

    @classmethod
    def of(cls, text: AnalysedText, index_names: Sequence[str]) -> "Profile":
        """Measure a text that has a score and the model's features."""
        _, features = read_features(text.doc, text.extension)
        values = [INDICES[name](text) for name in (*LENGTHS, *index_names)]
        lengths, indices = numpy.split(numpy.array(values, float), [len(LENGTHS)])
        sums = text.word_sums
        mean_vector = numpy.zeros(0) if sums is None else sums.sum(0) / text.n_words
        blocks = {
            "length": numpy.log(lengths),
            "indices": indices,
            "tags": _tag_shares(text),
            "surface": _surface(text),
            "word vectors": mean_vector,
            **{f"model {n}": numpy.array(row) for n, row in (features or {}).items()},
        }
        score, heads = text.doc._.get(text.extension), blocks.get("model heads", ())
        order = [score, numpy.log(len(text.sentences)), *_closeness(text), *heads]
        return cls(text.n_words, blocks, numpy.array(order))

    @property
    def wording(self) -> list[Floats]:
        return [self.blocks[n] for n in ("tags", "word vectors") if len(self.blocks[n])]


def _tag_shares(text: AnalysedText) -> Floats:
    """Return the square root of each tag's share, which reduces rare tags' skew."""
    attr, names = (
        ("TAG", text.language.tags.every)
        if has_fine_tags(text.doc)
        else ("POS", _UNIVERSAL_TAGS)
    )
    tags = text.sentences.strings(attr)
    counts = Counter(dict(zip(tags.texts, numpy.bincount(tags.ids), strict=True)))
    return numpy.sqrt(numpy.array([counts[name] for name in names]) / len(tags.ids))


def _surface(text: AnalysedText) -> Floats:
    """Measure spelling, capitals and punctuation, which sway raters on any rubric."""
    sentences, words = text.sentences, text.sentences.words
    unknown_share = numpy.nan
    if text.vectors is not None:
        table, rows = text.vectors
        is_alphabetic = words.matches(lambda word: plain(word)[:1].isalpha())
        is_unknown = numpy.count_nonzero(table, axis=1)[rows] == 0
        unknown_share = (is_alphabetic & is_unknown).mean()
    opens_small = words.matches(lambda word: plain(word)[:1].islower())
    shares = [
        opens_small[sentences.starts].mean(),
        # A sentence that ends in a word lacks its full stop.
        sentences.is_word[sentences.lengths.cumsum() - 1].mean(),
        words.matches(",".__eq__).mean(),
        unknown_share,
    ]
    lengths = numpy.log(sentences.lengths)
    word_length = sum(map(len, text.forms)) / text.n_words
    sizes = lengths.std(), lengths.max(), word_length, numpy.log(len(set(text.forms)))
    return numpy.array([*numpy.sqrt(shares), *sizes])


def _closeness(text: AnalysedText) -> list[float]:
    """Return z-scores for the similarity of sentences that are 1, 2 and 3 apart."""
    z_scores, n = [numpy.nan] * len(_LAGS), len(text.sentences)
    if text.word_sums is None or n < 3:
        return z_scores
    vectors = to_unit_length(text.word_sums)
    vectors = to_unit_length(vectors - vectors.mean(axis=0))
    # Get the mean and variance of all pairwise cosines without an n-by-n matrix.
    diagonal, n_pairs = (vectors**2).sum(), n * (n - 1)
    mean = ((vectors.sum(axis=0) ** 2).sum() - diagonal) / n_pairs
    variance = (((vectors.T @ vectors) ** 2).sum() - diagonal) / n_pairs - mean**2
    for place, lag in enumerate(_LAGS):
        if lag < n and variance > 1e-9:
            cosines = (vectors[lag:] * vectors[:-lag]).sum(axis=1)
            z_scores[place] = (cosines - mean).sum() / (variance * len(cosines)) ** 0.5
    return z_scores
