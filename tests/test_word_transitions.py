import itertools
import math
import random
from collections import Counter
from statistics import fmean

import pytest

from spacy_coherence import from_sentences
from spacy_coherence.models import word_transitions

from .helpers import pipeline_with, scores, tagged_doc
from .window_helpers import as_examples


def trained(texts, **settings):
    nlp = pipeline_with("WordTransitions", **settings)
    examples = as_examples([tagged_doc(nlp.vocab, *text) for text in texts])
    nlp.initialize(lambda: examples)
    return nlp


def as_score(ratio):
    """The logistic curve of its logarithm."""
    return ratio / (1 + ratio)


def test_hand_worked_values():
    texts = [["rain", "flood"]] * 3 + [["sun", "drought"]]
    nlp = trained(texts, min_count=1)
    # "rain" was followed 3 times, by 1 word. P(flood) is 3/4 and P(drought) 1/4.
    seen, unseen = (3 + 3 / 4) / 4 / (3 / 4), 1 / 4
    for later, ratio in {
        "flood": seen,
        "drought": unseen,
        "the flood drought flood": (seen * unseen) ** 0.5,
        "flood unknown": seen**0.5,
        "the": 1,
    }.items():
        found = scores(from_sentences(nlp, ["Rain", later]))
        assert found == pytest.approx([as_score(ratio), None, as_score(ratio)])


@pytest.mark.parametrize("min_count", [1, 6])
def test_it_agrees_with_a_plain_reference(min_count, monkeypatch):
    monkeypatch.setattr(word_transitions, "_PAIRS_AT_ONCE", 7)
    draw = random.Random(0)
    words = "cat dog owl hen bee fox elk".split()
    texts = [
        [draw.sample(words, draw.randint(1, 3)) for _ in range(draw.randint(2, 6))]
        for _ in range(25)
    ]

    def links(text):
        return [list(itertools.product(a, b)) for a, b in itertools.pairwise(text)]

    counts = Counter(
        pair for text in texts[5:] for link in links(text) for pair in link
    )
    assert min(counts.values()) < 6 < max(counts.values())

    def log_ratio(a, b):
        p_b = sum(n for (_, y), n in counts.items() if y == b) / counts.total()
        row = {y: n for (x, y), n in counts.items() if x == a}
        spare = len(row) + sum(n for n in row.values() if n < min_count)
        stored = row.get(b, 0) if row.get(b, 0) >= min_count else 0
        return math.log((stored + spare * p_b) / (sum(row.values()) + len(row)) / p_b)

    nlp = trained([map(" ".join, text) for text in texts[5:]], min_count=min_count)
    for text in texts[:5]:
        raw = fmean(fmean(log_ratio(*pair) for pair in link) for link in links(text))
        found = from_sentences(nlp, map(" ".join, text))._.coherence
        assert found == pytest.approx(as_score(math.exp(raw)), abs=1e-6)


def test_it_can_read_only_nouns_and_verbs():
    texts = [["red/JJ rain", "fell/VBD"], ["sun", "hot/JJ shone/VBD"]]
    nlp = trained(texts, terms="nouns_and_verbs", min_count=1)
    found = [
        nlp(tagged_doc(nlp.vocab, *text))._.coherence
        for text in (["rain", "fell/VBD"], ["rain", "hot/JJ fell/VBD"], ["red/JJ"] * 2)
    ]
    assert found == pytest.approx([as_score(1.5), as_score(1.5), 0.5])


def test_a_huge_sentence_is_read_only_so_far():
    nlp = trained([["rain", "flood"], ["sun", "drought"]], min_count=1)
    filler = " ".join(f"w{i}" for i in range(word_transitions.MAX_TERMS))
    assert from_sentences(nlp, [f"rain {filler}", "flood"])._.coherence > 0.5
    assert from_sentences(nlp, [f"{filler} rain", "flood"])._.coherence == 0.5


@pytest.mark.parametrize("texts", [[["alone"]], [["the", "a"]]])
def test_nothing_to_learn_from_is_refused(texts):
    with pytest.raises(ValueError, match="nothing to learn"):
        trained(texts)


def test_untrained_it_names_the_fix():
    with pytest.raises(ValueError, match="spacy train"):
        from_sentences(pipeline_with("WordTransitions"), ["Rain.", "Flood."])
