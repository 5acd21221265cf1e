import numpy
import pytest
from hypothesis import given, strategies
from scipy import stats

from spacy_coherence.analysis.rating.ridge import fit_ridge, solve, split
from spacy_coherence.analysis.rating.scale import RatingScale
from spacy_coherence.stats import spearman
from spacy_coherence.tasks.fit.report import RatingAccuracy
from spacy_coherence.tasks.fit.validation import (
    Sample,
    _mean_interval,
    compare_subgroups,
    find_gain,
    find_margin,
)

WIDE = RatingScale(-99.0, 99.0, 1.0)
PAIRS = strategies.lists(
    strategies.tuples(strategies.integers(0, 4), strategies.integers(0, 4)), min_size=2
)


def sample_of(ratings, units=None, **blocks):
    rows = [{k: rows[i] for k, rows in blocks.items()} for i in range(len(ratings))]
    units = numpy.arange(len(ratings)) if units is None else units
    return Sample(rows, ratings, units, WIDE, 0)


def test_agreement_by_hand():
    # In steps: 0, 1, 1, 3 against 0, 1, 2, 1. Their 16 squared gaps add up to 28.
    found = RatingAccuracy.between(
        numpy.array([1.1, 1.9, 2.2, 4]),
        numpy.array([1.0, 2, 3, 2]),
        RatingScale(1, 4, 1),
    )
    assert (found.exact, found.adjacent) == (0.5, 0.75)
    assert found.qwk == pytest.approx(1 - (5 / 4) / (28 / 16))
    assert found.mean_error == pytest.approx(3 / 4)
    assert found.rho == pytest.approx(3 / (5 * 4.5) ** 0.5)


@given(PAIRS)
@pytest.mark.filterwarnings("ignore:An input array is constant")
def test_kappa_and_rho_match_their_definitions(pairs):
    ours, theirs = numpy.array(pairs, dtype=float).T
    found = RatingAccuracy.between(ours, theirs, RatingScale(0, 4, 1))
    observed = sum((a - b) ** 2 for a, b in pairs)
    expected = sum((a - b) ** 2 for a in ours for b in theirs) / len(pairs)
    assert found.qwk == (pytest.approx(1 - observed / expected) if expected else None)
    rho = stats.spearmanr(ours, theirs).statistic
    assert found.rho == (None if numpy.isnan(rho) else pytest.approx(rho, abs=1e-9))


def test_a_partial_rho_matches_its_formula():
    length, first, second = numpy.random.default_rng(0).normal(size=(3, 50)).cumsum(0)
    rho = stats.spearmanr([first, second, length], axis=1).statistic
    spread = ((1 - rho[0, 2] ** 2) * (1 - rho[1, 2] ** 2)) ** 0.5
    expected = (rho[0, 1] - rho[0, 2] * rho[1, 2]) / spread
    assert spearman(first, second, length[:, None]) == pytest.approx(expected)
    assert spearman(length, second, length[:, None]) is None


@pytest.mark.parametrize("width", [3, 40])
def test_the_ridge_solves_the_normal_equations(width):
    random = numpy.random.default_rng(0)
    inputs, targets = random.normal(2, size=(12, width)), random.normal(size=12)
    weights, intercepts = solve(inputs, targets, numpy.array([0.5, 20]))
    padded = numpy.column_stack([inputs, numpy.ones(12)])
    for column, penalty in enumerate([0.5, 20]):
        matrix = padded.T @ padded + numpy.diag([penalty] * width + [0])
        expected = numpy.linalg.solve(matrix, padded.T @ targets)
        assert [*weights[:, column], intercepts[column]] == pytest.approx(expected)


def test_the_ridge_finds_a_signal_and_passes_over_gaps():
    table = numpy.random.default_rng(0).normal(size=(200, 4))
    table[:, 2], table[:, 3], table[::2, 1] = 0.1, numpy.nan, numpy.nan
    ridge = fit_ridge(
        table, 5 + 2 * table[:, 0], numpy.zeros(4, int), numpy.arange(200), 0
    )
    new = numpy.array([[1, numpy.nan, 1e6, 7], [1e9, numpy.nan, 0, 0]])
    usual, extreme = ridge.predict(new)
    assert usual == pytest.approx(7, abs=0.02)
    assert extreme == pytest.approx(5 + 2 * 4, abs=0.7)


@given(strategies.lists(strategies.integers(0, 20), min_size=1), strategies.integers(0))
def test_folds_keep_units_whole_and_are_even(units, seed):
    units = numpy.array(units)
    folds = split(units, 5, seed)
    assert len(folds) == min(5, len(set(units)))
    assert (numpy.sum(folds, axis=0) == 1).all()
    assert not any(set(units[fold]) & set(units[~fold]) for fold in folds)
    assert numpy.ptp(numpy.sum(folds, axis=1)) <= numpy.bincount(units).max()


def test_a_rating_has_no_say_in_its_own_prediction():
    random = numpy.random.default_rng(0)
    table, ratings = random.normal(size=(40, 60)), random.normal(size=40)
    before = sample_of(ratings, noise=table).cross_validate("noise")
    ratings[0] += 30
    after = sample_of(ratings, noise=table).cross_validate("noise")
    assert after[0] == before[0]
    assert (after != before).sum() == 36


def test_groups_stop_a_fit_from_taking_credit_for_knowing_the_author():
    random = numpy.random.default_rng(0)
    authors = numpy.arange(30).repeat(4)
    styles, ratings = random.normal(size=(30, 80)), random.normal(size=30)[authors]
    leaky, sound = (
        spearman(sample_of(ratings, u, x=styles[authors]).cross_validate("x"), ratings)
        for u in (None, authors)
    )
    assert leaky > 0.9 > 0.4 > sound


def test_intervals_hold_their_share_of_new_ratings():
    assert find_margin(numpy.arange(1.0, 20) * (-1) ** numpy.arange(19), 0.9) == 18
    assert find_margin(numpy.array([1.0, -3]), 0.9) == 3
    random = numpy.random.default_rng(0)
    table = random.normal(size=(3000, 20))
    ratings = table[:, 0] + random.normal(size=3000)
    sample = sample_of(ratings[:400], x=table[:400])
    margin = find_margin(sample.cross_validate("x") - sample.ratings, 0.8)
    errors = sample.ridge.predict(table[400:]) - ratings[400:]
    assert (abs(errors) <= margin).mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.usefixtures("few_resamples")
def test_a_gain_is_claimed_only_where_there_is_one():
    signal, noise, other = numpy.random.default_rng(0).normal(size=(3, 80))
    sample = sample_of(signal, x=noise[:, None])

    def least_gain(predicted, baseline):
        sample.predicted = predicted
        return find_gain(sample, baseline)[0]

    assert least_gain(signal + noise / 3, signal + 3 * other) > 0
    assert least_gain(signal + noise, signal + other) < 0
    # Beating a baseline that is worse than chance proves nothing.
    assert least_gain(noise, -signal) < 0


def test_subgroups_by_hand():
    errors = numpy.array([1.0, 2, 1, 2, 1, 2, 1, 2, 1, 2, -4])
    ratings = numpy.arange(11.0) * 2
    sample = sample_of(ratings, x=ratings[:, None])
    values = ["b"] * 10 + [""]
    sample.predicted = ratings + errors
    none, b = compare_subgroups(sample, 1.5, "school", values)
    assert (b.value, b.n, b.bias, b.mean_error, b.coverage) == ("b", 10, 1.5, 1.5, 0.5)
    expected = stats.ttest_1samp(errors[:10], 0).confidence_interval()
    assert (b.bias_low, b.bias_high) == pytest.approx(tuple(expected), abs=1e-3)
    assert b.is_biased
    assert (none.value, none.bias, none.bias_low, none.rho) == (None, -4, None, None)
    assert not none.is_biased


def test_a_second_rater_of_each_text_narrows_no_interval():
    errors, units = numpy.array([1.0, 2, 3, 4, 5]), numpy.arange(5)
    # Student's t for four degrees of freedom, times the standard error.
    reach = 2.7764 * 0.5**0.5
    found = _mean_interval(errors.repeat(2), units.repeat(2))
    assert found == pytest.approx((3 - reach, 3 + reach), abs=1e-3)
