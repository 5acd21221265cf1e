"""The recurrent and the recursive sentence encoder: Eq. 1 to 3 of the paper.

Both join two vectors into one by tanh([left, right] W + b). The recursive encoder
does so up a parse tree, and the recurrent one along a chain, where the halves of W
are the paper's V and W.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy
from spacy.strings import hash_string
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, Ragged, reduce_max, to_numpy, uniform_init

from ...arrays.ragged import Ints, find, run_ids, run_starts
from ...arrays.sentences import Sentences
from ...arrays.vectors import principal_components
from ...arrays.words import Feature, hash_strings
from ...settings import check_choice, check_int
from ..layers import Array, sum_rows
from ..needs import Needs

# Rarer words share row 0, which trains that row as the vector for unknown words.
_MIN_COUNT = 2
# The number of words kept from the pipeline's vectors, besides those of the corpus.
_N_TABLE_WORDS = 30_000
# The pipeline's vectors are scaled to this standard deviation.
_VECTOR_SCALE = 0.5

Encoder: TypeAlias = Model[Sentences, Array]

small_uniform = partial(uniform_init, lo=-0.2, hi=0.2)


@registry.architectures("spacy_coherence.Recurrent.v1")
def build_recurrent_v1(width: int = 50, pooling: str = "root") -> Encoder:
    """Build an encoder for Window.v1 that reads each sentence from left to right.

    Args:
        width: The width of the word and sentence vectors.
        pooling: "root" takes the last state, and "max" the maximum over all states.

    Returns:
        A model that maps sentences to a vector each.
    """
    return _build_encoder("recurrent", width, pooling, h0=(1, width))


@registry.architectures("spacy_coherence.Recursive.v1")
def build_recursive_v1(width: int = 50, pooling: str = "root") -> Encoder:
    """Build an encoder for Window.v1 that composes words up their dependency tree.

    Args:
        width: The width of the word and sentence vectors.
        pooling: "root" takes the root's vector, and "max" the maximum over all nodes.

    Returns:
        A model that maps parsed sentences to a vector each.
    """
    encoder = _build_encoder("recursive", width, pooling)
    encoder.attrs["needs"] = Needs.PARSE
    return encoder


def _build_encoder(name: str, width: int, pooling: str, **shapes: Any) -> Encoder:
    width = check_int("width", width, minimum=1)
    attrs: dict[str, Any] = {"fixed": numpy.zeros((1, width), dtype="float32")}
    no_words = hash_strings([])
    attrs.update(fixed_words=no_words, learned_words=no_words, dropout_rate=0.0)
    embed: Model = Model("embed_words", _embed, params={"learned": None}, attrs=attrs)
    shapes["W"] = (2 * width, width)
    return Model(
        name,
        _forward,
        init=partial(_init, shapes),
        layers=[embed],
        refs={"embed": embed},
        dims={"nO": width},
        params=dict.fromkeys(["b", *shapes]),
        attrs={"pooling": check_choice("pooling", pooling, ("root", "max"))},
    )


def _init(shapes: dict[str, Any], model: Model, X: Any = None, Y: Any = None) -> None:
    for name, shape in shapes.items():
        model.set_param(name, small_uniform(model.ops, shape))
    model.set_param("b", model.ops.alloc1f(model.get_dim("nO")))


def _forward(model: Model, batch: Sentences, is_train: bool) -> tuple[Array, Callable]:
    leaves, backprop_words = model.get_ref("embed")(batch, is_train)
    if is_chain := model.has_param("h0"):
        # Treat the chain as a tree, with the initial state as the head of every word.
        words = numpy.insert(numpy.arange(len(leaves)), batch.starts, -1)
        leaves, backprop_leaves = take_rows(model, leaves, "h0", words)
        lengths = batch.lengths + 1
        trees = binarize(run_starts(lengths).repeat(lengths), lengths)
    else:
        trees = binarize(batch.heads, batch.lengths)
    nodes, backprop_compose = _compose(model, leaves, trees)
    # "root" pooling is max pooling over a single node per sentence.
    is_pooled = model.attrs["pooling"] == "max"
    rows = trees.sentence_ids.argsort(kind="stable") if is_pooled else trees.roots
    sizes = model.ops.asarray1i(numpy.bincount(trees.sentence_ids[rows]))
    pooled, backprop_pool = reduce_max()(Ragged(nodes[rows], sizes), is_train)

    def backprop(d_pooled: Array) -> None:
        d_nodes = sum_rows(model, backprop_pool(d_pooled).data, rows, len(nodes))
        d_leaves = backprop_compose(d_nodes)
        backprop_words(backprop_leaves(d_leaves) if is_chain else d_leaves)

    return pooled, backprop


def take_rows(model: Model, X: Array, param: str, rows: Ints) -> tuple[Array, Callable]:
    """Index the rows of X. Negative indices select rows of the named parameter."""
    table = model.ops.xp.concatenate([X, model.get_param(param)])

    def backprop(d_rows: Array) -> Array:
        d_table = sum_rows(model, d_rows, rows % len(table), len(table))
        model.inc_grad(param, d_table[len(X) :])
        return d_table[: len(X)]

    return table[rows], backprop


class Trees(NamedTuple):
    """A tree per sentence. The leaves are numbered first, and then the parents."""

    n_leaves: int
    children: Ints
    """The left and the right child of each parent."""
    roots: Ints
    sentence_ids: Ints

    def levels(self) -> list[tuple[Ints, Ints]]:
        """List the parents at each depth and their children, from the roots down."""
        levels = []
        nodes = self.roots
        while len(parents := nodes[nodes >= self.n_leaves]):
            nodes = self.children[parents - self.n_leaves].ravel()
            levels.append((parents, nodes))
        return levels


def binarize(heads: Ints, lengths: Ints) -> Trees:
    """Convert dependency trees, whose roots head themselves, to binary trees.

    A head is joined to the phrases of its right dependents, nearest first, and then
    to those of its left dependents: a verb joins its object before its subject.
    """
    tokens = numpy.arange(len(heads))
    by_turn = numpy.lexsort((abs(tokens - heads), tokens < heads, heads))
    # Each dependent adds a parent node, joining its phrase to its head's phrase so far.
    dependents = by_turn[heads[by_turn] != by_turn]
    governors = heads[dependents]
    parents = len(tokens) + numpy.arange(len(dependents))
    is_first = numpy.diff(governors, prepend=-1) != 0
    is_last = numpy.diff(governors, append=-1) != 0
    phrases = tokens.copy()
    phrases[governors[is_last]] = parents[is_last]
    so_far = numpy.where(is_first, governors, parents - 1)
    children = numpy.column_stack([so_far, phrases[dependents]])
    is_left = dependents < governors
    children[is_left] = children[is_left, ::-1]
    node_ids = run_ids(lengths)[numpy.concatenate([tokens, dependents])]
    return Trees(len(tokens), children, phrases[heads == tokens], node_ids)


def _compose(model: Model, leaves: Array, trees: Trees) -> tuple[Array, Callable]:
    """Compute every node's vector, with one product for all the parents at a depth."""
    xp = model.ops.xp
    W: Array = model.get_param("W")
    b: Array = model.get_param("b")
    levels = trees.levels()
    nodes = xp.pad(leaves, [(0, len(trees.children)), (0, 0)])
    for parents, children in reversed(levels):
        nodes[parents] = xp.tanh(nodes[children].reshape(-1, len(W)) @ W + b)

    def backprop(d_nodes: Array) -> Array:
        slopes = 1 - nodes**2
        for parents, children in levels:
            d_nodes[parents] = d_sums = d_nodes[parents] * slopes[parents]
            d_nodes[children] += (d_sums @ W.T).reshape(-1, len(b))
        d_leaves, d_sums = xp.split(d_nodes, [len(leaves)])
        model.inc_grad("W", nodes[trees.children].reshape(-1, len(W)).T @ d_sums)
        model.inc_grad("b", d_sums.sum(axis=0))
        return d_leaves

    return nodes, backprop


def fit_words(model: Model, counts: Counter[str], vocab: Vocab) -> None:
    """Build the learned embeddings, and the fixed ones from any pipeline vectors."""
    width = model.attrs["fixed"].shape[1]
    frequent = [word for word, count in counts.items() if count >= _MIN_COUNT]
    shape = (len(frequent) + 1, width)
    model.attrs["learned_words"] = numpy.sort(hash_strings(frequent))
    model.set_param("learned", uniform_init(model.ops, shape, lo=-0.1, hi=0.1))

    table_words = (vocab.strings[key] for key in vocab.vectors)
    first = islice((word for word in table_words if word.islower()), _N_TABLE_WORDS)
    known = sorted({*first, *filter(vocab.has_vector, counts)}, key=hash_string)
    fixed = numpy.zeros((len(known) + 1, width), dtype="float32")
    if known:
        vectors = to_numpy(vocab.vectors.get_batch(known))
        reduced = principal_components(vectors, width)
        spread = reduced[:, : vectors.shape[1]].std() or 1
        fixed[1:] = reduced * _VECTOR_SCALE / spread
    model.attrs.update(fixed=fixed, fixed_words=hash_strings(known))


def _embed(model: Model, batch: Sentences, is_train: bool) -> tuple[Array, Callable]:
    """Add a fixed vector and a learned one for each word."""
    forms = batch.words.feature(Feature.FORM)
    learned: Array = model.get_param("learned")
    rows = find(model.attrs["learned_words"], forms) + 1
    fixed_rows = find(model.attrs["fixed_words"], forms) + 1
    if is_train:
        hidden = numpy.random.random(len(forms)) < model.attrs["dropout_rate"]
        rows[hidden] = fixed_rows[hidden] = 0

    def backprop(d_vectors: Array) -> None:
        model.inc_grad("learned", sum_rows(model, d_vectors, rows, len(learned)))

    fixed = model.ops.asarray2f(model.attrs["fixed"][fixed_rows])
    return learned[rows] + fixed, backprop
