"""Block shuffles, insertion and intruders."""

import itertools
import math

import pytest

from spacy_coherence import from_sentences
from spacy_coherence.tasks.evaluate.contests import (
    Contest,
    draw_contest,
    score_by_length,
)

from .helpers import COSINE, OTHER_TEXT, STORY, TEXT, load_with


def draw(doc, test, count=20, seed=0, **options):
    return draw_contest(doc, test, count=count, seed=[seed], **options)


def test_blocks_stay_whole(nlp):
    blocks = itertools.permutations([[0, 1], [2, 3], [4]])
    expected = [[sum(order, [])] for order in blocks][1:]
    assert sorted(draw(nlp(TEXT), "block2").rounds) == expected
    assert draw(nlp(TEXT), "block5").rounds == []


def test_a_sentence_is_tried_in_every_other_place(nlp):
    contest = draw(from_sentences(nlp, ["One.", "***", "Two.", "Three."]), "insertion")
    assert contest.original == [0, 2, 3]
    assert sorted(contest.rounds) == [
        [[2, 0, 3], [0, 3, 2]],
        [[2, 0, 3], [2, 3, 0]],
        [[3, 0, 2], [0, 3, 2]],
    ]


def test_insertion_in_a_long_text_keeps_to_a_seeded_passage(nlp):
    doc = from_sentences(nlp, STORY * 20)
    contest = draw(doc, "insertion", count=3)
    start = contest.original[0]
    assert contest.original == list(range(start, start + 20))
    assert [len(rivals) for rivals in contest.rounds] == [19] * 3
    assert contest == draw(doc, "insertion", 3) != draw(doc, "insertion", 3, seed=1)


def test_a_round_is_won_only_against_all_its_rivals(nlp):
    table = [0.5, 0.1, 0.4, 0.1, 0.6, 0.5, 0.2, None, 0.3, None]
    rounds = [[[1], [2]], [[3], [4]], [[5], [6]], [[7], [8]], [[9]]]
    contest = Contest(nlp(TEXT), [0], rounds)
    assert contest.outcome(lambda _, orders: [table[i] for (i,) in orders]) == [2, 1, 1]


@pytest.mark.filterwarnings("error")
def test_an_intruder_scores_as_if_it_were_written_there(each_nlp):
    contest = draw(each_nlp(TEXT), "intruder", donor=each_nlp(OTHER_TEXT))
    sentences = [sentence.text for sentence in contest.doc.sents]
    rivals = [order for (order,) in contest.rounds]
    assert sorted(rivals) == sorted(
        [*range(place), stranger, *range(place + 1, 5)]
        for place in range(1, 5)
        for stranger in (5, 6)
    )
    expected = [
        from_sentences(each_nlp, [sentences[i] for i in order])._.coherence
        for order in [range(5), *rivals]
    ]
    found = contest.scores(each_nlp.get_pipe("coherence").score_orders)
    assert found == pytest.approx(expected, abs=1e-5)


def test_an_intruder_joins_a_parsed_doc(english_sm):
    doc = from_sentences(english_sm, [f"{STORY[0]} {STORY[1]}", "and then"])
    contest = draw(doc, "intruder", donor=english_sm(OTHER_TEXT))
    assert sorted(contest.rounds) == [[[0, 2]], [[0, 3]]]


@pytest.mark.parametrize("test", ["R", "block2", "insertion", "intruder"])
@pytest.mark.parametrize("text", ["", "...", "Alone."])
def test_too_little_text_has_no_outcome(test, text):
    nlp = load_with(COSINE)
    contest = draw(nlp(text), test, donor=nlp(TEXT))
    assert contest.outcome(nlp.get_pipe("coherence").score_orders) is None


def test_the_baseline_reads_only_lengths(nlp):
    doc = from_sentences(nlp, ["One.", "A b, c d.", "--", "E f."])
    assert score_by_length(doc, [[0, 1, 2, 3], [0, 3, 1], [0, 2]]) == pytest.approx(
        [-1.5 * math.log(2), -math.log(2), None]
    )
