"""How the contextual model divides a text into windows."""

from random import Random

import numpy
import pytest

from spacy_coherence.models.contextual.source import N_POSITIONS
from spacy_coherence.models.contextual.windows import (
    LONG_WINDOWS,
    SHORT_WINDOWS,
    plan_windows,
)


def vector_of(pieces):
    """Sentences that open with the same piece are on the same subject."""
    return numpy.eye(50)[pieces[0]]


@pytest.mark.parametrize("n_sentences", range(2, 40))
def test_short_windows_overlap_by_a_sentence(n_sentences):
    plans = list(plan_windows(SHORT_WINDOWS, [(1,)] * n_sentences, vector_of))
    links = [place for plan in plans for place in plan.places[1:]]
    sizes = [len(plan.places) for plan in plans]
    assert links == list(range(1, n_sentences))
    assert max(sizes) <= min(8, min(sizes) + 1)
    assert len(plans) == (n_sentences + 5) // 7


@pytest.mark.parametrize("seed", range(60))
def test_long_windows_judge_each_sentence_once_and_whole_and_fit_the_encoder(seed):
    random = Random(seed)
    longest = random.choice([3, 40, LONG_WINDOWS.sentence])
    sentences = [
        (random.randrange(50),) * random.choice([longest, random.randint(1, longest)])
        for _ in range(random.randint(2, 120))
    ]
    judged = []
    for plan in plan_windows(LONG_WINDOWS, sentences, vector_of):
        text = plan.text(LONG_WINDOWS, sentences, (0,) * LONG_WINDOWS.prompt)
        judged += text.sentences[plan.start - plan.stop :]
        assert plan.places == sorted(set(plan.places))
        assert plan.stop - plan.start <= LONG_WINDOWS.n_sentences
        # With a bullet after every sentence, and three special tokens.
        size = sum(len(pieces) + 1 for pieces in text.sentences) + len(text.prompt) + 2
        assert size <= N_POSITIONS
    assert judged == sentences


def test_a_window_recalls_an_earlier_sentence_on_its_subject():
    sentences = [(subject,) * 39 for subject in (*range(15), 2)]
    first, second = plan_windows(LONG_WINDOWS, sentences, vector_of)
    assert first.places == list(range(8))
    assert second.places == [2, *range(7, 16)]
