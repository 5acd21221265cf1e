"""Compute the linked window model's losses and gradients. Labels are optional."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy
from spacy.util import registry
from thinc.api import Model, to_numpy

from ...arrays.ragged import Floats, run_ids
from ...arrays.sentences import Sentences
from ...arrays.words import Feature
from ...errors import NOT_INITIALIZED, InputError
from ...models.interface import CoherenceModel, Orders
from ...models.judge import softmax
from ...models.layers import Array, logistic_curve
from ...models.lexicon import Lexicon
from ...models.linked.encoder import SentenceVectors
from ...models.linked.links import NEW, Places, TermMentions
from ...models.linked.scorer import Unit
from ...models.linked.trunk import VECTOR_WIDTH
from .orders import Targets, draw_orders, is_plain
from .subjects import fit_subjects

# Loss weights for a text's score, ranking two orders, a junk text's score, predicting
# whether a word was mentioned before, and tagging. A sentence's own loss has about 1.
_SCORE, _CONTEST, _JUNK, _MENTION, _TAG = 50.0, 9.0, 3.0, 0.1, 0.5
# The ranking loss's logit is this times the difference between two orders' raw scores.
_CONTEST_SLOPE = 10.0
_JUNK_BELOW = -2.0
# The Huber loss's threshold: beyond it, an error in a raw score counts linearly.
_OUTLIER = 0.7
# Writers omit punctuation, so this share of unlabelled texts lose `_INNER_MARKS`.
_UNPUNCTUATED_DOCS = 0.1
_INNER_MARKS = frozenset(',;:"“”')


@registry.misc("spacy_coherence.linked_trainer.v1")
@dataclass(frozen=True)
class LinkedTrainer:
    """The trainer of LinkedWindow.v1."""

    n_words: int

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        """Build the lexicon if there is none, fit topic vectors and set the weights."""
        encoder, batches = model.get_ref("encoder"), []

        def remembered() -> Iterator[Sentences]:
            for batch in corpus:
                forms = batch.words.feature(Feature.FORM)
                batches.append((forms, batch.lengths, batch.counts))
                yield batch

        embed = encoder.get_ref("embed")
        counted = Lexicon.from_corpus(remembered(), self.n_words, VECTOR_WIDTH)
        lexicon = Lexicon(*(embed.attrs["lexicon"] or counted))
        embed.attrs["lexicon"] = tuple(lexicon)
        ranked = [(lexicon.rank(forms), *sizes) for forms, *sizes in batches]
        ranks, lengths, counts = map(numpy.concatenate, zip(*ranked, strict=True))
        encoder.attrs["subjects"] = fit_subjects(lexicon, ranks, lengths, counts)
        model.initialize()

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        encoder, (network,) = model.get_ref("encoder"), model.get_ref("scorer").layers
        if not encoder.get_ref("embed").attrs["lexicon"]:
            raise InputError(NOT_INITIALIZED)
        drawn = list(draw_orders(sentences))
        orders = Orders.from_lists([targets.order for targets in drawn])
        encoded, backprop_encoder = encoder.begin_update(_drop_marks(sentences))
        (outputs, *_), backprop_places = network.begin_update((encoded, orders))
        logits, scale, xp = to_numpy(outputs), 1 / len(sentences), model.ops.xp
        values = numpy.concatenate([targets.values for targets in drawn])
        weights = numpy.concatenate([targets.weights for targets in drawn])
        place_loss, d_logits = _logistic(logits, values, weights)
        text_loss, d_logits[:, Unit.VOTE] = _text_loss(logits, orders, drawn)
        d_vectors, d_roles = backprop_places(xp.asarray(scale * d_logits, logits.dtype))
        mention_loss, d_known = _mention_loss(encoded)
        d_roles[:, 0] += xp.asarray(scale * d_known, logits.dtype)
        tag_loss, d_states = _learn_tags(encoder.get_ref("tags"), encoded, scale)
        backprop_encoder((d_vectors, d_roles, d_states))
        return scale * (place_loss + text_loss + mention_loss + tag_loss)


def _drop_marks(sentences: Sentences) -> Sentences:
    is_bare = numpy.random.random(len(sentences.docs)) < _UNPUNCTUATED_DOCS
    is_bare &= list(map(is_plain, sentences.docs))
    if not is_bare.any():
        return sentences
    by_token = is_bare[run_ids(sentences.counts)][sentences.sentence_ids]
    is_mark = sentences.words.matches(_INNER_MARKS.__contains__)
    return sentences.without(by_token & is_mark)


def _logistic(
    logits: Floats, targets: Floats, weights: Floats | float
) -> tuple[float, Floats]:
    losses = numpy.logaddexp(0, logits) - targets * logits
    return float((weights * losses).sum()), weights * (logistic_curve(logits) - targets)


def _text_loss(
    outputs: Floats, orders: Orders, drawn: Sequence[Targets]
) -> tuple[float, Floats]:
    """Return the regression and ranking loss on text scores, and its gradient."""
    raw = orders.means(outputs[:, Unit.VOTE])
    table = [(t.loses_to, t.raw_score, t.score_weight, t.is_junk) for t in drawn]
    back, wanted, weights, is_junk = numpy.array(table, float).T
    errors = numpy.where(is_junk, (raw - _JUNK_BELOW).clip(min=0), raw - wanted)
    weights = _SCORE * weights + _JUNK * is_junk
    bounded = errors.clip(-_OUTLIER, _OUTLIER)
    loss, d_raw = weights @ (bounded * (errors - bounded / 2)), weights * bounded
    losers = numpy.flatnonzero(back)
    winners = losers - back[losers].astype(int)
    margins = _CONTEST_SLOPE * (raw[losers] - raw[winners])
    contest_loss, d_margins = _logistic(margins, numpy.zeros_like(margins), _CONTEST)
    d_raw[losers] += _CONTEST_SLOPE * d_margins
    d_raw -= _CONTEST_SLOPE * numpy.bincount(winners, d_margins, len(raw))
    return float(loss) + contest_loss, (d_raw / orders.lengths).repeat(orders.lengths)


def _mention_loss(encoded: SentenceVectors) -> tuple[float, Floats]:
    """Train each keyword's first role to predict whether it was mentioned before."""
    written = Orders(numpy.arange(len(encoded.sentences)), encoded.sentences.counts)
    back, _ = TermMentions.find(encoded.keywords, Places(written)).distances()
    return _logistic(to_numpy(encoded.roles)[:, 0], 1.0 * (back < NEW), _MENTION)


def _learn_tags(
    head: Model, encoded: SentenceVectors, scale: float
) -> tuple[float, Array]:
    """Backprop the tagging head. Return its loss and the token states' gradient."""
    xp, columns = head.ops.xp, {tag: i for i, tag in enumerate(head.attrs["labels"])}
    tags = encoded.sentences.strings("TAG").map(lambda tag: columns.get(tag, -1))
    rows, d_states = numpy.flatnonzero(tags >= 0), xp.zeros_like(encoded.states)
    if not len(rows):
        return 0.0, d_states
    logits, backprop = head.begin_update(encoded.states[rows])
    errors, true = softmax(to_numpy(logits)), (numpy.arange(len(rows)), tags[rows])
    loss = -numpy.log(errors[true].clip(min=1e-30)).sum()
    errors[true] -= 1
    d_states[rows] = backprop(xp.asarray(_TAG * scale * errors))
    return _TAG * float(loss), d_states
