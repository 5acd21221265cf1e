import numpy
import pytest
import spacy
from hypothesis import given, strategies
from spacy.vectors import Vectors

from spacy_coherence import from_sentences

from .helpers import STORY, pipeline_with, scores, with_vectors

VECTORS = {"north": [0, 1], "east": [1, 0], "south": [0, -1]}
texts = strategies.lists(
    strategies.lists(
        strategies.sampled_from([*VECTORS, "North", "unknown"]), min_size=1, max_size=4
    ).map(" ".join),
    min_size=3,
    max_size=6,
)


def compass(**settings):
    nlp = pipeline_with("VectorCosine", **settings)
    for word, vector in VECTORS.items():
        nlp.vocab.set_vector(word, numpy.array(vector, dtype="float32"))
    return nlp


def similarities(doc, distance):
    sentences = list(doc.sents)
    pairs = zip(sentences, sentences[distance:], strict=False)
    return [(1 + a.similarity(b)) / 2 for a, b in pairs]


def test_hand_worked_values():
    sentences = ["north", "north east", "east", "south", "north"]
    diagonal = (1 + 0.5**0.5) / 2
    assert scores(from_sentences(compass(), sentences)) == pytest.approx(
        [(2 * diagonal + 0.5) / 4, None, diagonal, diagonal, 0.5, 0]
    )
    assert scores(from_sentences(compass(distance=2), sentences)) == pytest.approx(
        [(2 - diagonal) / 3, None, None, 0.5, 1 - diagonal, 0.5]
    )


@pytest.mark.filterwarnings(r"ignore:\[W008\]")
@pytest.mark.parametrize("distance", [1, 2])
def test_it_is_spacys_similarity(distance):
    nlp = compass(distance=distance)

    @given(texts)
    def check(sentences):
        doc = from_sentences(nlp, sentences)
        expected = similarities(doc, distance)
        assert scores(doc)[1 + distance :] == pytest.approx(expected, abs=1e-6)
        assert doc._.coherence == pytest.approx(numpy.mean(expected), abs=1e-6)

    check()


@pytest.mark.parametrize(
    "settings", [{"attr": "LOWER"}, {"mode": "floret", "minn": 2, "maxn": 3}]
)
def test_other_kinds_of_table(settings):
    nlp = pipeline_with("VectorCosine")
    data = numpy.random.default_rng(0).normal(size=(3, 4)).astype("float32")
    keys = None if "mode" in settings else list(VECTORS)
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings, data=data, keys=keys, **settings
    )
    doc = from_sentences(nlp, ["North east", "SOUTH", "east unknown"])
    assert scores(doc)[2:] == pytest.approx(similarities(doc, 1), abs=1e-6)
    assert 0.5 not in scores(doc)


def test_it_is_textdescriptives_measure():
    pytest.importorskip("textdescriptives")
    nlp = with_vectors(spacy.blank("en"))
    for distance in (1, 2):
        model = {"@architectures": "spacy_coherence.VectorCosine.v1"}
        config = {"model": model | {"distance": distance}, "extension": f"d{distance}"}
        nlp.add_pipe("coherence", f"d{distance}", config=config)
    nlp.add_pipe("textdescriptives/coherence")
    doc = from_sentences(nlp, STORY)
    ours = [2 * doc._.d1 - 1, 2 * doc._.d2 - 1]
    assert ours == pytest.approx(list(doc._.coherence.values()), abs=1e-5)


def test_two_sentences_are_never_two_apart():
    nlp = compass(distance=2)
    doc = from_sentences(nlp, ["north", "east"])
    assert scores(doc) == [None] * 3
    assert nlp.get_pipe("coherence").best_order(doc) == [0, 1]


def test_missing_vectors_name_the_fix():
    with pytest.raises(ValueError, match="spacy download en_core_web_md"):
        from_sentences(pipeline_with("VectorCosine"), STORY)
