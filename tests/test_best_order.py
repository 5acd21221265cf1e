import itertools

import numpy
import pytest

from spacy_coherence import Scorer, from_sentences
from spacy_coherence.models.interface import Hints, Scores, traits_of
from spacy_coherence.models.search import best_order, guided_order

from .helpers import OTHER_TEXT, STORY


def test_short_texts_get_the_best_order_there_is(each_nlp):
    pipe = each_nlp.get_pipe("coherence")
    # Where orders are dear, fewer count as short.
    size = 3 if traits_of(pipe.model).max_orders else 6
    sentences = [STORY[i] for i in (3, 0, 4, 2, 1)] + ["It rained."]
    doc = from_sentences(each_nlp, sentences[:size])
    every = pipe.score_orders(doc, list(itertools.permutations(range(size))))
    (found,) = pipe.score_orders(doc, [pipe.best_order(doc)])
    assert found == pytest.approx(max(every), abs=1e-6)
    assert found > doc._.coherence


@pytest.mark.parametrize("n_sentences", [9, 70])
@pytest.mark.parametrize("method", ["pretrained", "cosine", "entity-graph-weighted"])
def test_long_texts_improve(method, n_sentences):
    nlp = Scorer(method=method).load()
    pipe = nlp.get_pipe("coherence")
    numbers = numpy.random.default_rng(0).permutation(n_sentences)
    towns = [
        f"{a}{b}ton" for a in "BDFGHKLMN" for b in "al am el em il im ol om".split()
    ]
    doc = from_sentences(
        nlp, [f"The road from {towns[i]} goes to {towns[i + 1]}." for i in numbers]
    )
    order = pipe.best_order(doc)
    assert sorted(order) == list(range(n_sentences))
    assert pipe.score_orders(doc, [order])[0] > doc._.coherence


@pytest.mark.parametrize("n", [2, 8, 9, 16])
def test_the_search_sorts_when_the_score_counts_inversions(n):
    values = numpy.random.default_rng(n).permutation(n)

    def score(orders):
        rows = values[orders.sentences].reshape(len(orders.lengths), -1)
        return Scores(
            numpy.triu(rows[:, :, None] < rows[:, None]).sum(axis=(1, 2)), None
        )

    assert values[best_order(score, numpy.array([n]))].tolist() == list(range(n))


def test_strays_in_a_long_text_go_home_after_few_tries():
    values = [*range(3), 50, *range(3, 20), *range(23, 50), 20, 21, 22, *range(51, 64)]
    values, n_whole = numpy.array(values), []

    def score(orders):
        rows = values[orders.sentences].reshape(len(orders.lengths), -1)
        n_whole.append(len(rows) * (rows.shape[1] > 2))
        return Scores((numpy.diff(rows) == 1).mean(axis=1), None)

    assert values[best_order(score, numpy.array([64]))].tolist() == list(range(64))
    assert sum(n_whole) < 200


def test_the_paragraphs_of_a_long_text_are_not_tried_in_every_order():
    n_scored = []

    def score(orders):
        n_scored.append(len(orders.lengths))
        return Scores(numpy.ones(len(orders.lengths)), None)

    best_order(score, numpy.array([8, 8]))
    assert 0 < sum(n_scored) < 1000


def test_the_given_order_stands_if_the_sections_mislead():
    def score(orders):
        rows = orders.sentences.reshape(len(orders.lengths), -1)
        n_falls = (numpy.diff(rows) < 0).sum(axis=1)
        return Scores(12 - n_falls if rows.shape[1] == 12 else n_falls, None)

    assert best_order(score, numpy.array([6, 6])).tolist() == list(range(12))


@pytest.mark.parametrize("n", [4, 8, 40])
def test_hints_stand_in_for_most_of_the_scoring(n):
    values = numpy.arange(n).reshape(-1, 4)[:, ::-1].ravel()
    n_calls = []

    def score(orders):
        rows = values[orders.sentences].reshape(len(orders.lengths), -1)
        n_calls.append(len(rows))
        return Scores(1 + (numpy.diff(rows) == 1).mean(axis=1), None)

    def hint(order):
        n_calls.append(1)
        steps = values[order] - values[order][:, None]
        return Hints(numpy.zeros(len(order)), 1.0 * (steps == 1), numpy.sign(steps))

    found = guided_order(score, hint, numpy.array([n]), max_orders=6)
    assert values[found].tolist() == list(range(n))
    assert sum(n_calls) <= 9 * max(1, n // 4 - 1) + 2


def test_wrong_hints_leave_the_given_order():
    def score(orders):
        rows = orders.sentences.reshape(len(orders.lengths), -1)
        return Scores((numpy.diff(rows) == 1).mean(axis=1), None)

    def hint(order):
        backwards = numpy.sign(order[:, None] - order)
        return Hints(numpy.zeros(len(order)), 0 * backwards, backwards)

    assert guided_order(score, hint, numpy.array([6]), 6).tolist() == list(range(6))


def test_ties_move_nothing(each_nlp):
    doc = from_sentences(each_nlp, ["It is so."] * 4)
    assert each_nlp.get_pipe("coherence").best_order(doc) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "order"), [("", []), ("One.", [0]), ("One.\n\n***", [0, 1])]
)
def test_too_little_to_order(nlp, text, order):
    assert nlp.get_pipe("coherence").best_order(nlp(text)) == order


def test_paragraphs_and_wordless_sentences_can_stay(nlp):
    doc = nlp(f"{STORY[1]} {STORY[0]}\n\n***\n\n{STORY[2]}\n\n{OTHER_TEXT}")
    order = nlp.get_pipe("coherence").best_order(doc, keep_paragraphs=True)
    assert order == [1, 0, 2, 3, 4, 5]
