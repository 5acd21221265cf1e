"""`Window.v1`: a classifier of windows, with the cost of Eq. 6 and score of Eq. 8."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, to_numpy

from ...arrays.ragged import Floats, Ints, run_positions
from ...arrays.sentences import Sentences
from ...errors import InputError
from ...lang.spelling import plain
from ...settings import check_choice, check_int, check_number
from ..baseline import require_initialized, trained_by, usable_batches
from ..interface import CoherenceModel, Orders, Scores, build_method
from ..layers import Array, dense, initialize_layers, weighted_layer
from ..needs import Needs
from .encoders import Encoder, fit_words, small_uniform, take_rows

# The padding indices for the positions before and after a text.
START, END = -2, -1

LABEL = "coherent"

Examples: TypeAlias = tuple[Ints, Floats]
"""Windows, and the target of each."""


@registry.architectures("spacy_coherence.Window.v1")
def build_window_v1(
    encoder: Encoder,
    window_size: int = 3,
    hidden_width: int = 100,
    l2: float = 1.0,
    negatives: str = "swapped",
) -> CoherenceModel:
    """Build the model of Li & Hovy (2014), which rates each window of sentences.

    Args:
        encoder: The sentence encoder, Recurrent.v1 or Recursive.v1.
        window_size: The number of sentences in a window: the paper's L.
        hidden_width: The width of the hidden layer: the paper's H.
        l2: The penalty on the weights: the paper's Q.
        negatives: "replaced" puts another sentence of the text in a window's centre,
            as the paper does. "swapped" does too, but never duplicates a sentence.
            "labelled" takes the windows of texts whose `doc.cats["coherent"]` is 0.

    Returns:
        An untrained model, whose score is the geometric mean over a text's windows.
    """
    if not isinstance(window_size, int) or window_size < 3 or window_size % 2 == 0:
        raise InputError(
            "`window_size` must be an odd number from 3 up, so that a window has a "
            f"centre sentence: 3, 5 or 7, say, not {window_size!r}."
        )
    check_int("hidden_width", hidden_width, minimum=1)
    width = encoder.get_dim("nO")
    # dense() starts from Glorot's uniform range, which is the paper's epsilon.
    classifier: Model = Model(
        "window_classifier",
        _classify,
        init=partial(_init, width),
        layers=[dense(hidden_width, window_size * width), dense(1, hidden_width)],
        params={"edges": None},
    )
    scorer = weighted_layer(
        "score_windows", _score, init=initialize_layers, layers=[classifier]
    )
    scorer.attrs["window_size"] = window_size
    trainer = WindowTrainer(
        negatives=check_choice("negatives", negatives, tuple(NEGATIVES)),
        l2=check_number("l2", l2, minimum=0),
    )
    traits = trained_by(encoder.name, encoder.attrs.get("needs", Needs.NOTHING))
    return build_method("window", encoder, scorer, trainer=trainer, traits=traits)


def _score(scorer: Model, vectors: Array, orders: Orders) -> Scores:
    windows = windows_of(orders, scorer.attrs["window_size"])
    logits = to_numpy(scorer.layers[0].predict((vectors, windows))).astype("float64")
    log_p = -numpy.logaddexp(0, -logits)
    return Scores(orders.means(log_p), log_p).map(numpy.exp)


def windows_of(orders: Orders, size: int) -> Ints:
    """Return a row of `size` sentences for each place, centred on it."""
    offsets = numpy.arange(size) - size // 2
    places = numpy.arange(len(orders.sentences))[:, None] + offsets
    positions = run_positions(orders.lengths)[:, None] + offsets
    windows = orders.sentences.take(places, mode="clip")
    windows[positions < 0] = START
    windows[positions >= orders.lengths.repeat(orders.lengths)[:, None]] = END
    return windows


def _init(width: int, model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("edges", small_uniform(model.ops, (2, width)))
    initialize_layers(model)


def _classify(
    model: Model, inputs: tuple[Array, Ints], is_train: bool
) -> tuple[Array, Callable]:
    """Map sentence vectors and windows of them to logits, by Eq. 4 and 5."""
    vectors, windows = inputs
    hidden_layer, output_layer = model.layers
    rows, backprop_rows = take_rows(model, vectors, "edges", windows.ravel())
    sums, backprop_hidden = hidden_layer(rows.reshape(len(windows), -1), is_train)
    hidden = model.ops.xp.tanh(sums)
    logits, backprop_output = output_layer(hidden, is_train)

    def backprop(d_logits: Array) -> Array:
        d_sums = backprop_output(d_logits[:, None]) * model.ops.dtanh(hidden)
        return backprop_rows(backprop_hidden(d_sums).reshape(rows.shape))

    return logits[:, 0], backprop


def other_centres(sentences: Sentences, size: int, *, swap: bool) -> Examples:
    """Pair each true window with a copy centred on another sentence of its text.

    swap: If the new centre is already in the window, swap it with the old one. With
        duplicates, the model would learn that similar neighbours are incoherent.
    """
    orders = Orders.as_written(sentences)
    true = windows_of(orders, size)
    lengths = orders.lengths.repeat(orders.lengths)
    positions = run_positions(orders.lengths)
    others = (positions + numpy.random.randint(1, lengths)) % lengths
    false, centre = true.copy(), [size // 2]
    false[:, size // 2] += others - positions
    if swap:
        numpy.copyto(false, true[:, centre], where=true == false[:, centre])
    return numpy.vstack([true, false]), numpy.repeat([1.0, 0.0], len(true))


def labelled_texts(sentences: Sentences, size: int) -> Examples:
    """Return every window, with its text's label as the target."""
    labels = [read_label(doc) for doc in sentences.docs]
    orders = Orders.as_written(sentences)
    targets = numpy.array(labels, dtype=float).repeat(sentences.counts)
    return windows_of(orders, size), targets[orders.sentences]


def read_label(doc: Doc) -> bool:
    if (label := doc.cats.get(LABEL)) not in (0, 1):
        raise InputError(
            f'doc.cats["{LABEL}"] is {label!r}. To learn from labels, set it on every '
            "Doc: 1 for the texts that should score high, and 0 for the others."
        )
    return bool(label)


NEGATIVES: dict[str, Callable[[Sentences, int], Examples]] = {
    "swapped": partial(other_centres, swap=True),
    "replaced": partial(other_centres, swap=False),
    "labelled": labelled_texts,
}


@dataclass(frozen=True)
class WindowTrainer:
    negatives: str
    l2: float

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        counts: Counter[str] = Counter()
        targets: Counter[float] = Counter()
        for sentences in usable_batches(corpus):
            counts.update(plain(text).lower() for text in sentences.words.token_texts())
            targets.update(self._examples(model, sentences)[1].tolist())
        if len(targets) < 2:
            raise InputError(
                "The window model has nothing to learn from: every training document "
                f'has the same doc.cats["{LABEL}"]. Give it texts of both kinds.'
            )
        model.initialize()
        encoder = model.get_ref("encoder")
        fit_words(encoder.get_ref("embed"), counts, sentences.docs[0].vocab)
        # A missing parse should stop the run now, before anything is saved.
        encoder.predict(sentences)
        model.attrs["n_examples"] = targets.total()

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        require_initialized("n_examples" in model.attrs)
        encoder = model.get_ref("encoder")
        classifier = model.get_ref("scorer").layers[0]
        windows, targets = self._examples(model, sentences)
        vectors, backprop_encoder = encoder.begin_update(sentences)
        logits, backprop_classifier = classifier.begin_update((vectors, windows))
        xp, targets = model.ops.xp, model.ops.xp.asarray(targets)
        log_p = -xp.logaddexp(0, -logits.astype("float64"))
        d_logits = (xp.exp(log_p) - targets) / len(targets)
        backprop_encoder(backprop_classifier(d_logits.astype(logits.dtype)))
        cross_entropy = float(((1 - targets) * logits - log_p).mean())

        # The L2 penalty: Q / 2M times the squared weights, for M examples.
        rate, squares = self.l2 / model.attrs["n_examples"], 0.0
        for layer in model.walk():
            if layer.has_param("W"):
                W: Array = layer.get_param("W")
                layer.inc_grad("W", rate * W)
                squares += float((W * W).sum())
        return cross_entropy + rate / 2 * squares

    def _examples(self, model: CoherenceModel, sentences: Sentences) -> Examples:
        size = model.get_ref("scorer").attrs["window_size"]
        return NEGATIVES[self.negatives](sentences, size)
