import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.interface import Orders
from spacy_coherence.models.window.model import (
    END,
    NEGATIVES,
    START,
    labelled_texts,
    windows_of,
)

lengths = st.lists(st.integers(1, 8), max_size=4).map(lambda some: [*some, 2])
sizes = st.sampled_from([3, 5, 7])


def texts_of(lengths):
    docs = [Doc(Vocab(), ["a"] * n, sent_starts=[True] * n) for n in lengths]
    return Sentences.with_words(docs)


def draw(kind, lengths, size):
    numpy.random.seed(0)
    windows, targets = NEGATIVES[kind](texts_of(lengths), size)
    return windows[targets == 1], windows[targets == 0]


def test_windows_stop_at_the_ends_of_their_text():
    orders = Orders.from_lists([numpy.array([2, 0, 1]), numpy.array([4, 3])])
    assert windows_of(orders, 5).tolist() == [
        [START, START, 2, 0, 1],
        [START, 2, 0, 1, END],
        [2, 0, 1, END, END],
        [START, START, 4, 3, END],
        [START, 4, 3, END, END],
    ]


@pytest.mark.parametrize("kind", ["replaced", "swapped"])
@given(lengths, sizes)
def test_a_negative_has_another_sentence_of_its_text(kind, lengths, size):
    true, false = draw(kind, lengths, size)
    text_of = numpy.repeat(range(len(lengths)), lengths)
    centre = size // 2
    assert len(true) == len(false) == sum(n for n in lengths if n > 1)
    assert (true[:, centre] != false[:, centre]).all()
    assert (text_of[true[:, centre]] == text_of[false[:, centre]]).all()


@given(lengths, sizes)
def test_replacing_changes_only_the_centre(lengths, size):
    true, false = draw("replaced", lengths, size)
    assert set((true != false).nonzero()[1]) == {size // 2}


@given(lengths, sizes)
def test_swapping_leaves_no_sentence_twice(lengths, size):
    for true, false in zip(*draw("swapped", lengths, size), strict=True):
        sentences = false[false >= 0]
        assert len(set(sentences)) == len(sentences)
        assert (true != false).sum() == (2 if false[size // 2] in true else 1)


def test_every_other_sentence_can_be_drawn():
    true, false = draw("replaced", [4] * 100, 3)
    pairs = set(zip(true[:, 1] % 4, false[:, 1] % 4, strict=True))
    assert len(pairs) == 4 * 3


def test_a_window_takes_the_label_of_its_text():
    texts = texts_of([2, 1, 3])
    for doc, label in zip(texts.docs, [0.0, 0.0, 1.0], strict=True):
        doc.cats["coherent"] = label
    windows, targets = labelled_texts(texts, 3)
    assert windows[:, 1].tolist() == [0, 1, 3, 4, 5]
    assert targets.tolist() == [0, 0, 1, 1, 1]


@pytest.mark.parametrize("cats", [{}, {"coherent": 0.5}])
def test_a_missing_label_is_named(cats):
    texts = texts_of([2])
    texts.docs[0].cats = cats
    with pytest.raises(ValueError, match=r'doc.cats\["coherent"\] is (None|0.5)'):
        labelled_texts(texts, 3)
