"""Learn word vectors that capture the topic of the text that a word occurs in."""

import numpy
from thinc.api import NumpyOps

from ...arrays.ragged import Floats, Ints, ranges, run_ids, run_starts
from ...models.judge import softmax
from ...models.lexicon import Lexicon
from ...models.linked.trunk import rarity_of

_BATCH_SIZE = 256
# More passes over the corpus would only memorise the names in it.
_N_PASSES = 0.6
_NEIGHBOURS = numpy.array([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5])
_LEARN_RATE, _SHARPNESS = 0.1, 8
# A vector's initial length rises from 0 to 1 between these rarities (log2 of the rank).
_RARITIES = 5, 12
_INT8_UNIT = 300


def fit_subjects(lexicon: Lexicon, ranks: Ints, lengths: Ints, counts: Ints) -> Ints:
    """Fit word vectors so that a sentence's sum is close to its neighbours' sum.

    They start from the lexicon's vectors, and learn by AdaGrad. The corpus is given as
    its words' ranks, its sentences' lengths, and its texts' counts of sentences.
    """
    starts, owners = run_starts(lengths), run_ids(counts)
    every_word = numpy.arange(lexicon.unknown + 1)
    weights = numpy.interp(rarity_of(every_word, lexicon), _RARITIES, [0, 1])
    table = _unit(lexicon.lookup(every_word))[0] * weights[:, None].astype("float32")
    squares = numpy.full(len(table), 0.01, "float32")
    for _ in range(int(_N_PASSES * len(lengths) / _BATCH_SIZE)):
        anchors = numpy.random.randint(len(lengths), size=_BATCH_SIZE)
        near = (anchors[:, None] + _NEIGHBOURS) % len(lengths)
        is_used = owners[near] == owners[anchors, None]
        is_used &= numpy.random.random(near.shape) < 0.5
        sentences = numpy.append(anchors, near[is_used])
        sizes = numpy.append(lengths[anchors], (lengths[near] * is_used).sum(axis=1))
        words = ranks[ranges(starts[sentences], lengths[sentences])]
        used, gradient = _gradient(table, words, sizes.astype("int32"))
        squares[used] += (gradient**2).sum(axis=1)
        table[used] -= _LEARN_RATE * gradient / numpy.sqrt(squares[used, None])
        table[lexicon.unknown] = 0
    return (table * _INT8_UNIT).round().clip(-127, 127).astype("int8")


def _gradient(table: Floats, words: Ints, sizes: Ints) -> tuple[Ints, Floats]:
    """Return the rows used, and their gradient under an in-batch contrastive loss."""
    ops: NumpyOps = NumpyOps()
    units, norms = _unit(ops.reduce_sum(table[words], sizes))
    sentences, contexts = numpy.split(units, 2)
    errors = softmax(_SHARPNESS * contexts @ sentences.T)
    errors[numpy.diag_indices_from(errors)] -= 1
    d_units = numpy.vstack([errors.T @ contexts, errors @ sentences])
    d_sums = (d_units - units * (d_units * units).sum(axis=1, keepdims=True)) / norms
    used, ids = numpy.unique(words, return_inverse=True)
    gradient = numpy.zeros((len(used), table.shape[1]), "float32")
    ops.scatter_add(gradient, ids.astype("int32"), d_sums.repeat(sizes, axis=0))
    return used, gradient


def _unit(vectors: Floats) -> tuple[Floats, Floats]:
    norms = numpy.sqrt((vectors**2).sum(axis=1, keepdims=True) + 0.01)
    return vectors / norms, norms
