"""Make training examples from each text: its original order, and damaged orders."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy
from spacy.tokens import Doc

from ...arrays.ragged import Floats, Ints, run_sums
from ...arrays.sentences import Sentences
from ...faults import Fault
from ...models.calibration import unsquash
from ...models.linked.scorer import FAULTS, MARKED, PLANTED, Unit
from ..labels import FAIR, RULED_OUT, TEACHING, known_faults, read_labels
from ..passages.passage import Passage

_ALL_MARKED = slice(Unit.MARKED, MARKED.stop)
# A sentence's loss weights: for its label, the teacher model, and planted damage.
_LABEL, _TEACHER, _PLANTED = 4.0, 2.0, 1.0
# A text's loss weights: for its rating, the teacher model's score, and a weak prior
# that a text with no known fault scores `_GOOD`.
_RATING, _SCORE, _GUESS = 1.5, 1.0, 0.01
_GOOD = 0.88
# A rating of 3 scores 0.5, and one of 4 scores 0.8.
_RAW_PER_POINT = 0.75
_SOUND_ABOVE, _NEAREST_TO_END = 0.6, 0.02
# The fewest sentences of an excerpt, and one more than the most.
_EXCERPT_SIZES = 3, 8
# The standard deviation of the noise added to sentence indices, for a mild shuffle.
_JITTER = 1.0
# An extra sentence is inserted per this many, and this share of insertions are copies.
_PLANTED_EVERY, _COPIES = 9, 0.2
_MIN_TOKENS = 6
# The share of texts that also yield junk: a loop, or random sentences of other texts.
_JUNK_SHARE = 0.15
# The loss weight for detecting inserted sentences. The ordering losses have 1.
_INSERTED_WEIGHT = 4
_ORDER = [Unit.FOLLOWS, Unit.IS_LATER]
_INSERTED = [Unit.PLANTED_STRAY, Unit.PLANTED_REPEAT]


@dataclass
class Targets:
    """An order of sentences, with the targets for its score and for each sentence."""

    order: Ints
    raw_score: float = 0.0
    score_weight: float = 0.0
    loses_to: int = 0
    """The order this many items earlier should outscore this one. With 0, none must."""
    is_junk: bool = False
    is_sound: bool = False
    """Whether the text has no known fault, so that damage is sure to make it worse."""

    def __post_init__(self) -> None:
        # Each place's targets and their weights, with a column for each `Unit`.
        self.values, self.weights = numpy.zeros((2, len(self.order), len(Unit)))


def read_targets(doc: Doc, sentences: Sentences, rows: slice) -> Targets:
    """Read the targets for a Doc's original order. `rows` are its sentences."""
    targets = Targets(numpy.arange(rows.start, rows.stop))
    sums, weights = targets.values, targets.weights
    labels, passage = read_labels(doc) or {}, Passage.from_doc(doc)
    score, names, verdicts = doc.user_data.get(TEACHING, (None, (), ()))
    known = known_faults(doc, sentences.numbers[rows], sentences.chars[rows])
    faults, severities = numpy.array([target[:2] for target in known]).T
    if passage:
        # Damage that a reader may not notice counts as neither faulty nor sound.
        faults[severities == RULED_OUT] = -1
        sums[:, PLANTED] = _PLANTED * (faults[:, None] == FAULTS)
    elif "marks" in labels:
        weight = _LABEL * (severities != RULED_OUT)[:, None]
        shares = numpy.array([[target.probability] for target in known])
        kinds = numpy.column_stack([faults != Fault.NONE, faults[:, None] == FAULTS])
        sums[:, _ALL_MARKED], weights[:, _ALL_MARKED] = weight * shares * kinds, weight
    # A text with only a teacher's scores may have any fault, so don't call it sound.
    if passage or "marks" in labels or score is None:
        is_known = (faults == Fault.NONE) | sums[:, PLANTED].any(axis=1)
        weights[is_known, PLANTED] = _PLANTED

    scores = [(float(unsquash(numpy.array(_GOOD))), _GUESS * (not faults.any()))]
    if "label" in labels:
        scores.append((_RAW_PER_POINT * (labels["label"] - FAIR), _RATING))
    if len(verdicts) == len(sums):
        columns = [names.index(fault.label) for fault in (Fault.NONE, *FAULTS)]
        chances = verdicts[:, columns].astype(float)
        chances[:, 0] = 1 - chances[:, 0]
        sums[:, _ALL_MARKED] += _TEACHER * chances
        weights[:, _ALL_MARKED] += _TEACHER
        bounded = numpy.clip(score, _NEAREST_TO_END, 1 - _NEAREST_TO_END)
        scores.append((float(unsquash(bounded)), _SCORE))
    targets.values = sums / weights.clip(min=1e-9)
    targets.score_weight = total = sum(weight for _, weight in scores)
    targets.raw_score = sum(raw * weight for raw, weight in scores) / (total or 1)
    targets.is_sound = not faults.any() and (score is None or score > _SOUND_ABOVE)
    return targets


def is_plain(doc: Doc) -> bool:
    """Check that the Doc has no planted faults, labels or teacher's scores."""
    return not (Passage.from_doc(doc) or read_labels(doc) or TEACHING in doc.user_data)


def draw_orders(sentences: Sentences) -> Iterator[Targets]:
    """Draw a few orders of each Doc that has two sentences or more."""
    lengths, counts = sentences.lengths, sentences.counts
    long = numpy.flatnonzero(lengths >= _MIN_TOKENS)
    sizes = numpy.log([lengths, run_sums(lengths, counts).repeat(counts)]).T
    for doc, rows in sentences.by_doc():
        if rows.stop - rows.start < 2:
            continue
        written = read_targets(doc, sentences, rows)
        yield written
        if written.is_sound:
            is_inside = (long >= rows.start) & (long < rows.stop)
            strangers = _most_alike(long[~is_inside], written.order, sizes)
            yield from _damage(written.order, long[is_inside], strangers)


def _most_alike(strangers: Ints, written: Ints, sizes: Floats) -> Ints:
    """Keep the other texts' sentences that are closest in sentence and text length."""
    # Otherwise a stray could be detected by its length and style alone.
    distances = abs(sizes[strangers] - sizes[numpy.random.choice(written)]).sum(axis=1)
    n_kept = 3 + len(strangers) // numpy.random.randint(1, 12)
    return strangers[distances.argsort()[:n_kept]]


def _damage(written: Ints, long: Ints, strangers: Ints) -> Iterator[Targets]:
    random, size = numpy.random, len(written)
    yield _reordered(written, random.random(size), 1)
    yield _reordered(written, written + random.normal(0, _JITTER, size), 2)
    if size > 2 and len(long) and len(strangers):
        yield _insert_sentences(written, long, strangers)
    if size > _EXCERPT_SIZES[1]:
        start = random.randint(size - _EXCERPT_SIZES[1]) * (random.random() < 0.7)
        excerpt = written[start : start + random.randint(*_EXCERPT_SIZES)]
        yield _reordered(excerpt, excerpt, 0)
        yield _reordered(excerpt, random.random(len(excerpt)), 1)
    if len(strangers) and random.random() < _JUNK_SHARE:
        loop = numpy.resize(written[: random.randint(1, 3)], size + 3)
        junk = loop if random.random() < 0.3 else random.choice(strangers, size)
        yield Targets(junk, is_junk=True)


def _reordered(written: Ints, keys: Floats | Ints, loses_to: int) -> Targets:
    order = written[keys.argsort()]
    steps = numpy.diff(order)
    targets = Targets(order, loses_to=loses_to if (steps != 1).any() else 0)
    targets.values[1:, _ORDER] = numpy.column_stack([steps == 1, steps > 0])
    targets.weights[1:, _ORDER] = 1
    targets.values[:, Unit.OPENS] = order == written[0]
    targets.weights[:, Unit.OPENS] = loses_to > 0
    return targets


def _insert_sentences(written: Ints, long: Ints, strangers: Ints) -> Targets:
    random, order, kinds = numpy.random, written.tolist(), [-1] * len(written)
    for _ in range(1 + len(written) // _PLANTED_EVERY):
        is_copy = random.random() < _COPIES
        sentence = random.choice(long if is_copy else strangers)
        earliest = order.index(sentence) + 1 if is_copy else 0
        place = random.randint(earliest, len(order) + 1)
        order.insert(place, sentence)
        kinds.insert(place, int(is_copy))
    targets = Targets(numpy.array(order))
    targets.values[:, _INSERTED] = numpy.equal.outer(kinds, [0, 1])
    targets.weights[:, _INSERTED] = _INSERTED_WEIGHT
    return targets
