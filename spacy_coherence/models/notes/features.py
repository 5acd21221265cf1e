"""The named features of a text, of its paragraphs and of its sentences.

Saved judges look features up by name. Add new ones, but never change an existing one.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy

from ...arrays.ragged import Floats, run_counts, run_ids, run_lengths, run_positions
from ...arrays.sentences import Sentences
from ...arrays.vectors import cosines, to_unit_length
from ...arrays.words import Feature, hash_strings
from ...lang.spelling import plain, stem
from ...layout import SentenceLayout
from ..pretrained import english_lexicon

# The number of sentences compared on either side of a possible paragraph break.
_REACH = 3
_POINT_WORDS = 12
# At most this many of a paragraph's stems are matched by vector, to bound the memory.
_MOST_STEMS = 500
# The word of this rank by frequency gets half the weight of a rare one.
_HALF_WEIGHT_AT = 300
_OPENING = numpy.array([1, 0.8, 0.6, 0.3])
_WORD = re.compile(r"\w+")


class Shape:
    """The features of a text or a part of one. List items count as paragraphs."""

    def __init__(
        self,
        sentences: Sentences,
        layout: SentenceLayout,
        prompt: Sequence[str],
        readings: Mapping[str, Floats],
    ) -> None:
        """Read the sentences. `readings` is a model's evidence about each of them."""
        self.layout, self.readings = layout, dict(readings)
        self.numbers = sentences.numbers.tolist()
        self.sizes = run_lengths(layout.opens_block)
        self.starts, self.owners = layout.opens_block.nonzero()[0], run_ids(self.sizes)
        self.n_words = run_counts(sentences.is_word, sentences.lengths)
        self.paragraph_words = self._by_paragraph(self.n_words * 1.0)
        self.words, self.vectors = _weigh_stems(sentences, prompt)
        self.has_prompt = bool(self.words[-1].any())
        # Sentences are compared both as weighted bags of stems and as summed vectors.
        self.spaces = {"words": self.words, "meaning": self.words @ self.vectors}
        last_tokens = sentences.lengths.cumsum() - 1
        self.openings = _opening_vectors(sentences)
        self.asks = sentences.words.matches("?".__eq__)[last_tokens]

    def _by_paragraph(self, rows: Floats) -> Floats:
        return numpy.add.reduceat(rows, self.starts)

    @cached_property
    def _matches(self) -> Floats:
        """Each stem's best cosine with a stem of each paragraph, and of the prompt."""
        groups = numpy.vstack([self._by_paragraph(self.words[:-1]), self.words[-1]])
        matches = numpy.ones_like(groups)
        for best, row in zip(matches, groups, strict=True):
            stems = numpy.argsort(-row)[: min(numpy.count_nonzero(row), _MOST_STEMS)]
            table = self.vectors[stems] @ self.vectors.T
            best[row == 0] = table.max(axis=0, initial=0)[row == 0]
        return matches

    def of_sentences(self) -> dict[str, Any]:
        """Compute a column of features with a value for each sentence."""
        n, layout, owners = len(self.n_words), self.layout, self.owners
        places, rows, prompt = numpy.arange(n), self.words[:-1], self.words[-1]
        sums = numpy.vstack([0 * prompt, rows.cumsum(axis=0)])
        before = sums[places] - sums[(places - _REACH).clip(min=0)]
        after = sums[(places + _REACH).clip(max=n)] - sums[places]
        paragraphs = self._by_paragraph(rows)[owners]
        columns: dict[str, Any] = {
            "length": numpy.log(self.n_words),
            "asks": self.asks,
            "words across": cosines(before, after),
            "words backward": cosines(rows, before),
            "words forward": cosines(rows, after - rows),
            "words in paragraph": cosines(rows, paragraphs - rows),
            "words in text": cosines(rows, sums[-1] - paragraphs),
            "words in prompt": cosines(rows, prompt),
            **self.readings,
        }
        for name, values in list(columns.items()):
            means = (self._by_paragraph(values * 1.0) / self.sizes)[owners]
            columns[f"{name} before"] = numpy.append(values.mean(), values[:-1])
            columns[f"{name} after"] = numpy.append(values[1:], values.mean())
            columns[f"{name} above paragraph"] = values - means
            columns[f"{name} below best"] = values - 1.0 * values.max()
        columns |= {f"opening {i}": values for i, values in enumerate(self.openings.T)}
        return columns | {
            "from start": numpy.log1p(places.clip(max=_REACH * 3)),
            "from end": numpy.log1p(places[::-1].clip(max=_REACH * 3)),
            "position": numpy.log1p(run_positions(self.sizes)),
            "opens block": layout.opens_block,
            "closes block": layout.closes_block,
            "is item": layout.is_item,
            "in first": owners == 0,
            "in last": owners == owners[-1],
            "closes first": (owners == 0) & layout.closes_block,
            "opens first": places == 0,
            "paragraph size": numpy.log(self.sizes)[owners],
        }

    def of_paragraphs(self) -> dict[str, Any]:
        """Compute a column of features with a value for each paragraph."""
        n, layout, starts = len(self.sizes), self.layout, self.starts
        places, lasts = numpy.arange(n), starts + self.sizes - 1
        others = ~numpy.eye(n, dtype=bool)
        # The first and the last paragraph have one neighbour, which counts as both.
        before, after = abs(places - 1) % n, (n - 1 - abs(n - 2 - places)) % n
        weights = self._by_paragraph(self.words[:-1]).clip(max=1)
        # A stem's best match is in its own paragraph, so take the second best.
        matches = numpy.vstack([0 * weights[0], self._matches[:-1]])
        elsewhere = numpy.sort(matches, axis=0)[-2]
        # Each of these is also given as its mean over the other paragraphs.
        ties = {
            "matched": weights @ elsewhere / weights.sum(axis=1),
            "seen": weights @ (elsewhere == 1) / weights.sum(axis=1),
        }
        columns: dict[str, Any] = {}
        for name, space in self.spaces.items():
            rows = self._by_paragraph(space[:-1])
            units = to_unit_length(rows)
            pairs = units @ units.T * others
            ties[f"{name} in text"] = cosines(rows, rows.sum(axis=0) - rows)
            ties[f"{name} closest"] = pairs.max(axis=1)
            ties[f"{name} nearby"] = pairs[places, [before, after]].max(axis=0)
            columns[f"{name} bridged"] = pairs[before, after]
            columns[f"{name} in first"] = pairs[0]
            columns[f"{name} in prompt"] = cosines(rows, space[-1])
        for name, values in self.readings.items():
            ties[name] = self._by_paragraph(values) / self.sizes
            columns[f"{name} first"] = values[starts]
            columns[f"{name} last"] = values[lasts]
            columns[f"{name} next"] = numpy.append(values, values.mean())[lasts + 1]
        shares = others * self.paragraph_words
        for name, values in ties.items():
            usual = shares @ values / shares.sum(axis=1).clip(min=1)
            columns |= {name: values, f"{name} of others": usual}
        by_listing = layout.follows_listing[starts] | layout.precedes_listing[lasts]
        return columns | {
            "length": numpy.log(self.paragraph_words),
            "size": numpy.log(self.sizes),
            "share": self.paragraph_words / self.n_words.sum(),
            "rest": numpy.log1p(shares.sum(axis=1).clip(max=1000)),
            "count": numpy.full(n, numpy.log(n)),
            "is first": places == 0,
            "is last": places == n - 1,
            "follows heading": layout.follows_heading[starts],
            "beside listing": by_listing,
        }

    def of_text(self, paragraphs: Mapping[str, Floats]) -> dict[str, Floats]:
        """Compute the whole text's features, each as an array of one value."""
        asked, said = self.words[-1], self.words[:-1].sum(axis=0)
        matched, total = self._matches[:-1].max(axis=0), max(asked.sum(), 1e-9)
        keywords, n_words = asked**2 * numpy.log1p(said), self.n_words.sum()
        values = {
            "length": numpy.log(min(n_words, 1000)),
            "paragraphs": numpy.log(min(len(self.sizes), 12)),
            "items": self.layout.is_item.mean(),
            "has headings": self.layout.follows_heading[1:].any(),
            "prompt length": numpy.log1p(asked.sum()),
            "prompt matched": asked @ matched / total,
            "prompt keyword": keywords.max(),
            "prompt keywords": numpy.log1p(keywords.sum()),
            "prompt seen": asked @ (said > 0) / total,
            "prompt matches": said @ self._matches[-1] / said.sum(),
            "words echoes": self._earlier_cosines.max(axis=1) @ self.n_words / n_words,
            "variety": numpy.log(self.words[:-1].max(axis=0).sum() / said.sum()),
        }
        for name, space in self.spaces.items():
            to_prompt = cosines(space[:-1], space[-1])
            values[f"{name} in prompt"] = cosines(space[:-1].sum(axis=0), space[-1])
            values[f"{name} best in prompt"] = to_prompt.max()
            values[f"{name} first in prompt"] = to_prompt[0]
        for name, column in self.readings.items():
            values[f"{name} first"] = column[0]
        shares = self.paragraph_words / n_words
        for name, column in paragraphs.items():
            values |= {f"mean {name}": shares @ column, f"last {name}": column[-1]}
        return {name: numpy.array([value]) for name, value in values.items()}

    @cached_property
    def _earlier_cosines(self) -> Floats:
        units = to_unit_length(self.words[:-1])
        return numpy.tril(units @ units.T, -1)

    def repeated_point(self) -> list[int]:
        """Return the indices of the two sentences likeliest to make the same point."""
        # Discount short sentences, which match easily but state no point.
        sizes = self.n_words.clip(max=_POINT_WORDS)
        pairs = self._earlier_cosines * numpy.minimum.outer(sizes, sizes)
        pairs /= 1 + numpy.exp(-numpy.c_[self.readings.get("marked repeat", 0)])
        return sorted(set(divmod(int(pairs.argmax()), len(pairs))))


def _weigh_stems(sentences: Sentences, prompt: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the weights of a text's stems in each sentence, and their unit vectors.

    The weights have a last row for the prompt. A rarer stem has more weight.
    """
    asked = _WORD.findall(plain(" ".join(prompt)).lower())
    is_word, feature = sentences.is_word, sentences.words.feature
    forms = numpy.append(feature(Feature.FORM)[is_word], hash_strings(asked))
    stems = numpy.append(feature(Feature.STEM)[is_word], hash_strings(map(stem, asked)))
    last_row = numpy.full(len(asked), len(sentences))
    rows = numpy.append(sentences.sentence_ids[is_word], last_row)
    _, firsts, columns = numpy.unique(stems, return_index=True, return_inverse=True)
    ranks = english_lexicon().rank(forms[firsts])
    weights = numpy.zeros((len(sentences) + 1, len(firsts)), dtype="float32")
    weights[rows, columns] = ((ranks + 1) / (ranks + _HALF_WEIGHT_AT))[columns]
    return weights, to_unit_length(english_lexicon().lookup(ranks))


def _opening_vectors(sentences: Sentences) -> Floats:
    """Sum the vectors of each sentence's first few tokens, with falling weights."""
    steps = numpy.minimum(range(len(_OPENING)), sentences.lengths[:, None] - 1)
    tokens = sentences.starts[:, None] + steps
    forms = sentences.words.feature(Feature.FORM)[tokens.ravel()]
    ranks = english_lexicon().rank(forms).reshape(tokens.shape)
    return _OPENING @ english_lexicon().lookup(ranks)
