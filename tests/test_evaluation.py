import numpy
import pytest
from spacy.training import Example

from spacy_coherence import from_sentences
from spacy_coherence.tasks.evaluate.contests import (
    KINDS,
    Contest,
    Tally,
    draw_permutations,
)
from spacy_coherence.tasks.evaluate.grid import (
    GRID,
    WEIGHT_NAMES,
    count_links,
    grid_outcomes,
)

from .helpers import COSINE, STORY, TEXT, cosine_pipeline, load_with, tagged_doc


def compare(score_orders, doc, orders):
    return Contest.against(doc, orders).outcome(score_orders)


def fewest_moves(order):
    """The length, less that of the longest rising subsequence."""
    longest = []
    for value in order:
        below = [
            n for n, earlier in zip(longest, order, strict=False) if earlier < value
        ]
        longest.append(1 + max(below, default=0))
    return len(order) - max(longest)


@pytest.mark.parametrize(("kind", "most_moves"), [("R1", 1), ("R2", 2)])
def test_shifts_move_that_many_sentences(nlp, kind, most_moves):
    orders = draw_permutations(nlp(f"{TEXT} {TEXT}"), kind)
    assert max(map(fewest_moves, orders)) == most_moves


@pytest.mark.parametrize("kind", KINDS)
def test_permutations_are_distinct_new_and_seeded(nlp, kind):
    doc = nlp(f"{TEXT} {TEXT}")
    orders = draw_permutations(doc, kind, seed=1)
    assert len(set(map(tuple, orders))) == 20
    assert all(order != sorted(order) == list(range(10)) for order in orders)
    assert orders == draw_permutations(doc, kind, seed=1)
    assert orders != draw_permutations(doc, kind, seed=2)


@pytest.mark.parametrize("kind", KINDS)
def test_short_texts_give_the_orders_there_are(nlp, kind):
    assert draw_permutations(from_sentences(nlp, ["One.", "***", "Two."]), kind) == [
        [2, 0]
    ]
    assert draw_permutations(nlp("One."), kind) == []


def test_wins_losses_and_ties(nlp):
    table = {(0, 1, 2): 0.5, (0, 2, 1): 0.4, (1, 0, 2): 0.6, (2, 1, 0): 0.5 + 1e-12}
    table |= {(2, 0, 1): 0.1, (0,): None}

    def score_orders(doc, orders):
        return [table[tuple(order)] for order in orders]

    doc = from_sentences(nlp, STORY[:3])
    assert compare(score_orders, doc, [list(order) for order in table]) == [2, 1, 1]
    assert compare(score_orders, doc, [[0, 1, 2]]) is None


def test_the_interval_resamples_documents_not_pairs():
    tally = Tally([[20, 0, 0], [0, 15, 5]] * 50)
    assert tally.accuracy == 0.5
    # The standard error of 100 coin flips is 0.05; of 2,000, it would be 0.011.
    assert tally.interval() == pytest.approx((0.402, 0.598), abs=0.012)
    assert tally.interval(seed=3) == tally.interval(seed=3)
    assert (Tally().accuracy, Tally().interval()) == (None, None)


def test_the_grid_equals_scoring_with_each_setting(nlp):
    doc = nlp(f"{TEXT} The school has a new roof. The island loves its school.")
    orders = draw_permutations(doc, "R")
    outcomes = grid_outcomes(Contest.against(doc, orders), "content")
    assert len(numpy.unique(GRID, axis=0)) == 256
    assert len(numpy.unique(outcomes[0])) > 1
    for row in range(0, 256, 17):
        weights = dict(zip(WEIGHT_NAMES, GRID[row].tolist(), strict=True))
        pipe = cosine_pipeline(**weights).get_pipe("coherence")
        assert outcomes[:, row].tolist() == compare(pipe.score_orders, doc, orders)


def test_link_counts():
    nlp = cosine_pipeline()
    sentences = ["cat owl ate/VBD fish", "cat owl fish like/VBP owl", "dog ate/VBD owl"]
    # TT: cat, owl. CT: fish. TC: owl, twice. CC: owl.
    counts = count_links(nlp(tagged_doc(nlp.vocab, *sentences)), "content")
    assert counts.tolist() == [2, 1, 2, 1]


def test_nlp_evaluate_reports_shuffle_accuracy():
    nlp = load_with(COSINE)
    # The link is CC one way and CC the other: a tie, which is no win.
    tie = "Dogs chased cats. Owls chased cats."
    # TC is worth more than CT.
    win = "Cats ate fish. Dogs chased cats."
    examples = [Example(nlp.make_doc(text), nlp(text)) for text in (tie, win, "Short.")]
    assert nlp.evaluate(examples)["coherence_acc"] == 0.5
