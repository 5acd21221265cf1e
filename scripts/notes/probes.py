"""Fit the contextual model's probes for notes, and its head that splits run-ons."""

from collections.abc import Callable, Sequence
from itertools import chain
from zlib import crc32

import numpy
from sklearn.linear_model import LogisticRegression
from spacy.util import minibatch

from spacy_coherence.arrays.ragged import Bools, Floats
from spacy_coherence.models.contextual.adapter import Adapter
from spacy_coherence.models.contextual.engines import open_engine
from spacy_coherence.models.contextual.heads import Linear
from spacy_coherence.models.contextual.windows import WindowText

from ..marks.rows import Row
from .examples import Example, knows_prompt
from .texts import ESSAYS, join_sentences

_FOLDS = 3
_ENDINGS = ("", "bare_ending", "no_ending")
# Two masks over a text's sentences: which ones a probe trains on, and their targets.
Lesson = tuple[Bools | bool, Bools | bool]


def _opens(example: Example) -> Lesson:
    layout = example.shape.layout
    is_inner = numpy.arange(len(layout.is_item)) > 0
    is_known = not example.source.fault and len(example.shape.sizes) > 2
    is_known &= not example.has("unparagraphed")
    return is_known & is_inner & ~layout.is_item, layout.opens_block


def _closes(example: Example) -> Lesson:
    is_known, opens = _opens(example)
    return numpy.roll(is_known, -1), numpy.roll(opens, -1)


def _key(example: Example) -> Lesson:
    is_key, shape = example.marked("key_sentences"), example.shape
    has_key = numpy.logical_or.reduceat(is_key, shape.starts) & (shape.sizes > 1)
    return has_key[shape.owners], is_key


def _main(example: Example) -> Lesson:
    return "main_point" in example.labels, example.marked("main_point")


def _unfinished(example: Example) -> Lesson:
    is_last = numpy.arange(len(example.chars))[::-1] < 2
    return is_last & (example.source.fault in _ENDINGS), example.has("no_ending")


def _argues_on(example: Example) -> Lesson:
    shape = example.shape
    is_last = (shape.owners == shape.owners[-1]) & (
        numpy.arange(len(shape.owners))[::-1] < 8
    )
    is_known = example.source.fault in _ENDINGS and example.source.kind in ESSAYS
    return is_last & is_known, example.has("no_ending")


def _essay(example: Example) -> Lesson:
    is_last = numpy.arange(len(example.chars))[::-1] < 3
    return is_last & (example.source.fault in _ENDINGS), example.source.kind in ESSAYS


def _foreign(example: Example) -> Lesson:
    shape = example.shape
    is_stray = example.marked("stray_paragraphs")[shape.starts]
    return bool(is_stray.any()), is_stray[shape.owners]


def _unasked(example: Example) -> Lesson:
    is_first = numpy.arange(len(example.chars)) < 2
    return is_first & knows_prompt(example), example.has("off_prompt")


# Each probe's labelling function, and the inverse of its L2 penalty.
PROBES: dict[str, tuple[Callable[[Example], Lesson], float]] = {
    "opens": (_opens, 3e-3),
    "closes": (_closes, 3e-3),
    "key": (_key, 3e-3),
    "main": (_main, 3e-3),
    "unfinished": (_unfinished, 2e-3),
    "argues on": (_argues_on, 2e-3),
    "essay": (_essay, 1e-3),
    "foreign": (_foreign, 2e-3),
    "unasked": (_unasked, 4e-3),
}


def fit_probe(examples: Sequence[Example], name: str) -> Floats:
    """Fit a probe by folds, store out-of-fold logits, and return the mean weights."""
    lesson, strength = PROBES[name]
    folds = [crc32(str(example.row["group"]).encode()) % _FOLDS for example in examples]
    rows, targets, owners = [], [], []
    for example, fold in zip(examples, folds, strict=True):
        is_known, target, _ = numpy.broadcast_arrays(
            *lesson(example), example.shape.asks
        )
        rows.append(example.views[is_known])
        targets.append(target[is_known])
        owners += [fold] * is_known.sum()
    inputs, outputs = numpy.vstack(rows), numpy.concatenate(targets)
    heads = [
        _fit_linear(inputs[is_used], outputs[is_used], strength)
        for is_used in numpy.arange(_FOLDS)[:, None] != owners
    ]
    for example, fold in zip(examples, folds, strict=True):
        add_probe(example, name, heads[fold])
    return numpy.mean(heads, axis=0)


def add_probe(example: Example, name: str, head: Floats) -> None:
    example.shape.readings[name] = (example.views @ head[:-1] + head[-1]).astype(float)


def _fit_linear(inputs: Floats, targets: Bools, strength: float) -> Floats:
    """Fit a logistic regression, and return its weights and then its bias."""
    fitted = LogisticRegression(C=strength, tol=1e-3, max_iter=200)
    fitted.fit(inputs.astype("float32"), targets)
    return numpy.append(fitted.coef_, fitted.intercept_).astype("float32")


_SENTENCES_A_WINDOW, _MOST_PIECES = 6, 480
_SPLITTER_STRENGTH = 0.003


def read_joints(adapter: Adapter, rows: Sequence[Row]) -> tuple[Floats, Bools]:
    """Return the vectors around each possible split in run-ons, and if it is true."""
    engine = open_engine(adapter.weights, adapter.setup.precision)
    cut, limit = adapter.tokenizer.cut, adapter.learned.sizes.sentence_limit
    inputs, targets = [], []
    runs = (minibatch(pairs, _SENTENCES_A_WINDOW) for pairs in join_sentences(rows))
    for pairs in chain.from_iterable(runs):
        pieces = tuple(cut(" ".join(pair).strip(), limit) for pair in pairs)
        if sum(map(len, pieces)) > _MOST_PIECES:
            continue
        window = adapter.tokenizer.lay_out(WindowText(pieces, separates=True))
        (states,) = engine([window.ids])
        for (text, _), span in zip(pairs, window.spans, strict=True):
            places = numpy.array(adapter.possible_splits(window, span), dtype=int)
            inputs.append(
                numpy.hstack([states[places - 1], states[places]]).astype("float16")
            )
            targets.append(places == span.start + len(cut(text, limit)))
    return numpy.vstack(inputs), numpy.concatenate(targets)


def fit_splitter(inputs: Floats, targets: Bools, margin: float) -> Linear:
    """Fit the head that splits run-ons, with `margin` subtracted from its bias."""
    centre, spread = (
        inputs.mean(axis=0, dtype="float32"),
        inputs.std(axis=0, dtype="float32"),
    )
    head = _fit_linear((inputs - centre) / spread, targets, _SPLITTER_STRENGTH)
    weights = head[:-1] / spread
    return Linear(
        weights.reshape(2, -1).T.copy(), head[-1:] - centre @ weights - margin
    )
