"""Fit a text's score to ratings, by ridge regression.

The unit is a standard deviation of ranked ratings. The settings here were chosen by
fitting to one rated set and testing on the other, and on dev answers and essays.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy
from scipy.stats import rankdata, zscore
from sklearn.linear_model import Ridge

from spacy_coherence.arrays.ragged import Floats, run_sums
from spacy_coherence.faults import Fault
from spacy_coherence.models.calibration import Scale, squash
from spacy_coherence.models.contextual.weighing import Mix

from .readings import Read, features

RATED_BY_PEOPLE = ("summeval_dev", "hanna_train")
_FITTED = ("sound", "sentences", "repetition")
# These weights are fixed, as too few rated texts loop or have a fault of meaning to fit
# them. A fault of meaning costs a short text about one rating point.
_GIVEN = {"looping": 2.5, "meaning": 2.5}
_ALPHA = 300
# The views are scaled down, so that together they count as this many other features.
_VIEWS_WORTH = 60
# Sample weights, where a rated text has 1, for three extra targets: a sound passage
# beats a damaged copy, a long text beats its shuffle, and the rated sets differ as
# their mean ratings do.
_DAMAGE_WEIGHT, _SHUFFLE_WEIGHT, _LEVEL_WEIGHT = 0.1, 2, 1000
# The target drops in score for a shuffle and for a garbled passage. Garbling has its
# own sample weight: it drives ratings of learners' essays, and no set here has those.
_SHUFFLE_COST, _GARBLED_COST, _GARBLED_WEIGHT = 1.9, 2, 3
# The ratings (out of 5) that mean "fair" and "good", and the scores that they map to.
_RATINGS, _SCORES = numpy.array([3.0, 4.0]), numpy.array([0.5, 0.8])


class TextHead(NamedTuple):
    mix: Mix
    views: Floats
    """The weights of a sentence's views. `outputs` weights its other `features`."""
    outputs: Floats
    scale: Scale

    def raw(self, read: Read) -> Floats:
        terms = read.terms(self.mix)
        found = read.means(features(read)) @ numpy.append(self.outputs, self.views)
        return found + sum(
            getattr(self.mix, name) * term for name, term in terms.items()
        )


def fit_ratings(
    mix: Mix,
    rated: Mapping[str, Read],
    passages: Read,
    shuffles: Read,
    lengths: Read,
) -> TextHead:
    """Fit the head that scores a whole text.

    lengths: Texts from dev, since the adapter has memorised some openings in train.
    """

    def table(read: Read) -> Floats:
        terms = read.terms(mix)
        return numpy.column_stack(
            [*(terms[n] for n in _FITTED), read.means(features(read))]
        )

    parts = [_contrasts(table(read), read, name) for name, read in rated.items()]
    spreads = numpy.vstack([rows for rows, _ in parts]).std(axis=0)
    # An adapter without a marks head has no rating.
    spreads[spreads == 0] = 1
    n_views = passages.views.shape[1]
    spreads[-n_views:] *= (n_views / _VIEWS_WORTH) ** 0.5
    weights = [numpy.ones(len(targets)) for _, targets in parts]

    def add(rows: Floats, target: float, weight: float) -> None:
        parts.append((rows, numpy.full(len(rows), target)))
        weights.append(numpy.full(len(rows), weight))

    sound, damaged = passages.rivals()
    short, long = table(passages), table(shuffles)
    add(short[sound] - short[damaged], 1, _DAMAGE_WEIGHT)
    is_garbled = numpy.array(
        [
            Fault.GARBLED in {line.fault for line in row["passage"].lines}
            for row in passages.rows
        ]
    )[damaged]
    add((short[sound] - short[damaged])[is_garbled], _GARBLED_COST, _GARBLED_WEIGHT)
    add(long[1::3] - long[2::3], _SHUFFLE_COST, _SHUFFLE_WEIGHT)
    # The fitted "length" weight will add this much per unit of the length term.
    drift = _drift(table(lengths), mix, lengths)
    # Model-labelled ratings are more generous, so only people's set the mean score.
    by_people = [read for name, read in rated.items() if name in RATED_BY_PEOPLE]
    levels = [
        table(read).mean(axis=0) + drift * _length_term(mix, read).mean()
        for read in by_people
    ]
    means = [read.column("label").mean() for read in by_people]
    for level, mean in zip(levels[1:], means[1:], strict=True):
        # Fitted values spread about half as widely as ratings do.
        add((level - levels[0])[None], (mean - means[0]) / 2, _LEVEL_WEIGHT)
    rows, targets = (numpy.concatenate(arrays) for arrays in zip(*parts, strict=True))
    ridge = Ridge(_ALPHA, fit_intercept=False)
    found = (
        ridge.fit(rows / spreads, targets, numpy.concatenate(weights)).coef_ / spreads
    )
    fitted: dict[str, Any] = _GIVEN | dict(zip(_FITTED, found.tolist(), strict=False))
    mix = replace(mix, **fitted)
    head = TextHead(mix, found[-n_views:], found[len(_FITTED) : -n_views], Scale(0, 1))
    mix.length = float(_drift(head.raw(lengths), mix, lengths))
    marks = numpy.mean([_equate(head.raw(read), read) for read in by_people], axis=0)
    return head._replace(scale=Scale.through(squash(marks), _SCORES))


def _contrasts(table: Floats, read: Read, name: str) -> tuple[Floats, Floats]:
    """Return the features and ranked ratings, with confounders regressed out."""
    if name.startswith("summeval"):
        # The confounder is the article that was summarised.
        groups = read.column("group")
        known = (groups[:, None] == numpy.unique(groups)).astype(float)
    else:
        # The confounder is length, since longer stories are rated higher.
        known = numpy.column_stack([numpy.ones(len(table)), numpy.log(sizes(read))])
    both = numpy.column_stack([table, zscore(rankdata(read.column("label")))])
    both -= known @ numpy.linalg.lstsq(known, both, rcond=None)[0]
    return both[:, :-1], both[:, -1]


def sizes(read: Read) -> Floats:
    """Count each text's words and sentences."""
    n_words = numpy.array([len(text.split()) for text in read.texts])
    lengths = read.orders.lengths
    return numpy.column_stack([run_sums(n_words, lengths), lengths])


def _length_term(mix: Mix, read: Read) -> Floats:
    return read.terms(mix)["length"]


def _drift(values: Floats, mix: Mix, lengths: Read) -> Floats:
    """Return how far short openings exceed long ones, per unit of the length term."""
    return (values[0::3] - values[1::3]).mean(axis=0) / _length_term(mix, lengths)[1]


def _equate(raw: Floats, read: Read) -> Floats:
    """Return the raw scores with the same z-scores as `_RATINGS` have among labels."""
    labels = read.column("label")
    return raw.mean() + raw.std() * (_RATINGS - labels.mean()) / labels.std()
