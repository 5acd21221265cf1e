"""Find the words and phrases that a text uses more than once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from string import punctuation
from typing import NamedTuple, TypeAlias

from spacy.tokens import Token

from ..arrays.sentences import Sentences
from ..arrays.terms import find_terms
from ..arrays.words import Feature
from ..lang.scripts import is_unspaced, join_words, split_words
from ..models.interface import Orders
from ..models.repetition import Phrases, closest_earlier

# A sentence is a near-repeat if one earlier sentence has this share of its phrases.
_REPEAT_SHARE = 0.6
# Sentences further apart are not compared, which keeps the time linear.
_REACH = 30
# To suggest a move, weighted word overlap must beat the neighbours' by this much.
_MIN_CLOSENESS = 1.5
_PHRASE_LENGTHS = range(3, 9)
_MIN_SENTENCES, _MAX_PHRASES = 3, 3
# Any long text repeats phrases, so report them only if they occur in at least this
# many sentences, or in this share of all sentences.
_ENOUGH_SENTENCES, _ENOUGH_SHARE = 6, 0.25
_MARKS = f"{punctuation}“”‘’«»…。，、！？"

_Words: TypeAlias = tuple[str, ...]


def near_repeats(prose: Sentences) -> dict[int, int]:
    """Map the index of each near-repeat in a Doc to that of the sentence it repeats."""
    if len(prose) < 2:
        return {}
    phrases = Phrases.collect(prose)
    closest, n_shared = closest_earlier(phrases, Orders.as_written(prose))
    is_repeat = n_shared >= _REPEAT_SHARE * phrases.bags.sizes
    later, earlier = prose.numbers[is_repeat], prose.numbers[closest[is_repeat]]
    return dict(zip(later.tolist(), earlier.tolist(), strict=True))


class SharedWords:
    """An index of the content word stems in each sentence, by sentence index."""

    def __init__(self, prose: Sentences) -> None:
        is_term = find_terms(prose, "content")[0] & prose.is_word
        indices = prose.numbers[prose.sentence_ids[is_term]].tolist()
        stems = prose.words.feature(Feature.STEM)[is_term].tolist()
        tokens = prose.rows[is_term].tolist()
        self._doc = prose.docs[0]
        self._words: dict[int, dict[int, int]] = defaultdict(dict)
        for index, stem, token in zip(indices, stems, tokens, strict=True):
            self._words[index].setdefault(stem, token)

    def _nearby(self, stem: int, index: int) -> list[int]:
        near = range(max(0, index - _REACH), index + _REACH + 1)
        return [i for i in near if stem in self._words[i] and i != index]

    def unshared(self, index: int) -> list[Token]:
        """List a sentence's words that no nearby sentence has."""
        words = self._words[index].items()
        return [self._doc[i] for stem, i in words if not self._nearby(stem, index)]

    def shared(self, index: int, other: int) -> list[Token]:
        words, theirs = self._words[index].items(), self._words[other]
        return [self._doc[i] for stem, i in words if stem in theirs]

    def better_neighbour(self, index: int) -> int | None:
        """Find a sentence sharing far more words with this one than its neighbours."""
        closeness: dict[int, float] = defaultdict(float)
        for stem in self._words[index]:
            places = self._nearby(stem, index)
            for place in places:
                # Rare words count more.
                closeness[place] += 1 / len(places)
        here = max(closeness.get(index + step, 0) for step in (-1, 1))
        best = max(closeness, key=closeness.__getitem__, default=index)
        return best if closeness[best] >= here + _MIN_CLOSENESS else None


class Phrase(NamedTuple):
    text: str
    n_sentences: int

    def places_in(self, text: str) -> list[tuple[int, int]]:
        pattern = r"\W*".join(map(re.escape, split_words(self.text)))
        # Match whole words only, if the script separates words with spaces.
        if not is_unspaced(self.text):
            pattern = rf"(?<!\w){pattern}(?!\w)"
        return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def repeated_phrases(sentences: Sequence[str]) -> list[Phrase]:
    """Find the repeated phrases that cover the most text, with no bigram in common."""
    split = [
        [bare for word in split_words(sentence) if (bare := word.strip(_MARKS))]
        for sentence in sentences
    ]
    trigrams = Counter(chain.from_iterable(map(_hash_trigrams, split)))
    places: dict[_Words, set[int]] = defaultdict(set)
    written: dict[_Words, _Words] = {}
    for index, sentence in enumerate(split):
        for words in _phrases(sentence, trigrams):
            key = tuple(map(str.lower, words))
            places[key].add(index)
            written.setdefault(key, words)
    common = [key for key in places if len(places[key]) >= _MIN_SENTENCES]
    # Rank them by their repeated characters, so that a longer phrase comes first.
    common.sort(key=lambda key: -len(join_words(written[key])) * (len(places[key]) - 1))
    chosen: list[_Words] = []
    taken: set[tuple[str, str]] = set()
    for key in common:
        if len(chosen) < _MAX_PHRASES and taken.isdisjoint(pairwise(key)):
            taken.update(pairwise(key))
            chosen.append(key)
    n_touched = len({index for key in chosen for index in places[key]})
    if n_touched < min(_ENOUGH_SENTENCES, _ENOUGH_SHARE * len(sentences)):
        return []
    return [Phrase(join_words(written[key]), len(places[key])) for key in chosen]


def _hash_trigrams(words: list[str]) -> list[int]:
    """Hash the trigram that starts at each word."""
    lower = list(map(str.lower, words))
    runs = (lower[start:] for start in range(_PHRASE_LENGTHS[0]))
    return list(map(hash, zip(*runs, strict=False)))


def _phrases(words: list[str], trigrams: Counter[int]) -> Iterator[_Words]:
    """Yield a sentence's phrases. To save memory, skip any with a rare trigram."""
    n_common = 0
    for last, trigram in enumerate(_hash_trigrams(words), _PHRASE_LENGTHS[0]):
        n_common = n_common + 1 if trigrams[trigram] >= _MIN_SENTENCES else 0
        for length in _PHRASE_LENGTHS[:n_common]:
            yield tuple(words[last - length : last])


def in_words(phrases: Sequence[Phrase]) -> str:
    counts = (f"“{p.text}” is in {p.n_sentences} sentences" for p in phrases)
    return f"The same words keep coming back: {'; '.join(counts)}."
