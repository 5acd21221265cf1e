import json
from dataclasses import astuple

import numpy
import pytest
from scipy.stats import rankdata, spearmanr

from spacy_coherence import Plan
from spacy_coherence.tasks.evaluate.evaluate import measure
from spacy_coherence.tasks.evaluate.results import Rated, measure_agreement

from .helpers import TEXT


def by_measure(texts, **options):
    return {row.measure: row for row in measure_agreement(texts, **options)}


def test_hand_worked_values():
    rows = [(0.1, 40, 1), (0.2, 30, 3), (0.3, 20, 2), (0.9, 10, 4)]
    found = by_measure([Rated(*row) for row in rows])
    assert list(found) == ["overall", "length held fixed"]
    # 1 - 6 × (0 + 1 + 1 + 0) / (4 × 15)
    assert found["overall"].rho == pytest.approx(0.8)
    assert found["overall"].baseline == pytest.approx(-0.8)
    # The score says nothing that the length doesn't.
    assert found["length held fixed"].rho is None


@pytest.mark.parametrize("n_groups", [3, 12])
def test_it_agrees_with_scipy(n_groups, few_resamples):
    random = numpy.random.default_rng(0)
    ratings = random.integers(1, 6, size=120)
    lengths = ratings + random.integers(20, size=120)
    scores = (ratings + lengths / 4 + random.normal(0, 2, size=120)).round()
    groups, systems = numpy.arange(120) % n_groups, numpy.arange(120) // 30
    named = [f"article {group}" if group else None for group in groups]
    found = by_measure(list(map(Rated, scores, lengths, ratings, named, systems)))

    def mean_rho(values, labels, names):
        return numpy.mean(
            [spearmanr(values[labels == n], ratings[labels == n])[0] for n in names]
        )

    for subset, labels, names in [
        ("overall", 0 * groups, [0]),
        ("within a group", groups, range(1, n_groups)),
        ("within a system", systems, range(4)),
    ]:
        row = found[subset]
        expected = [mean_rho(values, labels, names) for values in (scores, lengths)]
        assert [row.rho, row.baseline] == pytest.approx(expected)
        assert row.low < row.rho < row.high
        assert row.documents == numpy.isin(labels, names).sum()

    def residuals(values):
        x, y = rankdata(lengths), rankdata(values)
        return y - numpy.polyval(numpy.polyfit(x, y, 1), x)

    partial = numpy.corrcoef(residuals(scores), residuals(ratings))[0, 1]
    assert found["length held fixed"].rho == pytest.approx(partial)


def test_the_interval_resamples_whole_groups():
    # Half the groups have ρ = 1 and half -1, so the standard error is 1 / √100.
    texts = [
        Rated(place * (-1) ** group, 5, place, group)
        for group in range(100)
        for place in range(3)
    ]
    row = by_measure(texts)["within a group"]
    assert [row.rho, row.low, row.high] == pytest.approx([0, -0.2, 0.2], abs=0.025)


@pytest.mark.filterwarnings("error")
def test_a_constant_gives_none(few_resamples):
    row = by_measure([Rated(0.5, n, n, "a") for n in range(4)])["within a group"]
    assert astuple(row)[1:] == (None, None, None, pytest.approx(1), 4)


def test_labels_that_differ_in_case_or_spacing_are_one(read, nlp):
    labels = ["GPT 4", "gpt  4", "b"]
    rows = [{"text": TEXT, "mark": 1, "group": x, "system": x} for x in labels]
    first, second, third = (
        measure(Plan(ratings="mark"), nlp, nlp(TEXT), document).rated
        for document in read("a.jsonl", "\n".join(map(json.dumps, rows)))
    )
    assert first == second != third
