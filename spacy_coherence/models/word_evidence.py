"""Simple counts for each sentence, which any model can pass to its judge."""

import numpy

from ..arrays.ragged import Floats, Ints, run_counts, run_positions
from ..arrays.sentences import Sentences
from ..lang.scripts import STOPS, ends_without_stops
from .interface import Orders
from .repetition import Phrases, closest_earlier

_ENDS = frozenset(f"{STOPS}!?…！？؟\"'”’»」』)]")
_COMMAS = frozenset(",;，、،")
# Counts are capped: larger ones add nothing, and are rare in a judge's training data.
_MOST_WORDS, _MOST_COMMAS = 120, 12


def word_evidence(
    sentences: Sentences, phrases: Phrases, orders: Orders
) -> tuple[dict[str, Floats], Ints]:
    """Return named counts per place, and the earlier place sharing most phrases."""
    words, indices, lengths = sentences.words, orders.sentences, sentences.lengths
    firsts = words.take(sentences.starts[indices]).token_texts()
    lasts = words.take(lengths.cumsum()[indices] - 1).token_texts()
    n_commas = run_counts(words.matches(_COMMAS.__contains__), lengths)[indices]
    n_words, positions = phrases.n_words[indices], run_positions(orders.lengths)
    is_last = positions == (orders.lengths - 1).repeat(orders.lengths)
    has_stop = numpy.array([w[-1] in _ENDS or ends_without_stops(w) for w in lasts])
    closest, n_shared = closest_earlier(phrases, orders)
    columns = {
        "words": numpy.log(n_words.clip(max=_MOST_WORDS)),
        "commas": numpy.log1p(n_commas.clip(max=_MOST_COMMAS)),
        "opens small": numpy.array([first[0].islower() for first in firsts]),
        "has stop": has_stop,
        "has colon": numpy.array([last == ":" for last in lasts]),
        "is first": positions == 0,
        "is last": is_last,
        "ends open": is_last & ~has_stop,
        "shared phrases": n_shared / n_words,
        "new phrases": numpy.log(n_words.clip(max=_MOST_WORDS + n_shared) - n_shared),
        "own phrases": phrases.n_repeated[indices] / n_words,
    }
    return columns, closest


def in_context(name: str, values: Floats, orders: Orders) -> dict[str, Floats]:
    """Make feature columns of each place's value, its neighbours' and the text mean."""
    means = orders.means(values).repeat(orders.lengths)
    before, after = numpy.roll(values, 1), numpy.roll(values, -1)
    firsts, lasts = orders.firsts, orders.lengths.cumsum() - 1
    before[firsts], after[lasts] = means[firsts], means[lasts]
    return {
        name: values,
        f"{name} before": before,
        f"{name} after": after,
        f"{name} mean": means,
    }
