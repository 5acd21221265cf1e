"""The discourse role matrix, and its classifier of relations."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy
import pytest
import spacy

from spacy_coherence import InputError, from_sentences
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.discourse_roles import RELATIONS, Arguments
from spacy_coherence.models.interface import settings_of
from spacy_coherence.pretrained import RELATION_WEIGHTS

from .gradients import assert_gradients_match
from .helpers import pipeline_with
from .test_entities import WEIGHTS, columns, grid_doc
from .window_helpers import as_examples

TEXT = ["cat/S dog/O", "dog/S owl/O dog/X", "hen/X", "cat/O hen/S bee/X", "bee/S"]


def relations(docs, weights):
    arguments = Arguments.read(sentences := Sentences.with_words(docs), weights)
    later = numpy.arange(1, len(sentences))
    return arguments.logits(later - 1, later).argmax(axis=1).tolist()


def initialized(**settings):
    nlp = pipeline_with("DiscourseRoles", **settings)
    nlp.initialize(lambda: as_examples([grid_doc(*TEXT)]))
    return nlp


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("Then the council opened the bridge.", "Temporal"),
        ("Therefore the council closed the bridge.", "Contingency"),
        ("However, the council kept the bridge open.", "Comparison"),
        ("In addition, the council checked the bridge.", "Expansion"),
    ],
)
def test_the_shipped_classifier_reads_connectives(later, expected):
    texts = ["The engineers found a crack in the bridge.", later]
    docs = list(map(spacy.blank("en"), texts))
    assert relations(docs, numpy.load(RELATION_WEIGHTS)) == [RELATIONS.index(expected)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"types": False},
        {"arguments": False},
        {"salience": 1},
        {"entity_grid": True},
    ],
    ids=str,
)
def test_it_agrees_with_a_plain_reference(settings):
    types, n_tags = settings.get("types", True), 1 + settings.get("arguments", True)
    # Roles are numbered: the entity grid's, the untyped ones, and those of each type.
    n_entity_roles = 3 * settings.get("entity_grid", False)
    base = 1 + n_entity_roles + n_tags * (1 + 6 * types)
    pipe, random = initialized(**settings).pipeline[0][1], numpy.random.default_rng(0)
    encoder, scorer = pipe.model.layers
    encoder.set_param("W", random.normal(size=encoder.get_param("W").shape))
    weights = random.normal(size=(2, 2, base**3))
    scorer.set_param("W", weights.ravel())
    settings_of(pipe.model).is_trained = True

    def score(text):
        words, matrix = [["saw", *(item[:3] for item in s.split())] for s in text], []
        found = relations([grid_doc(*text)], encoder.get_param("W"))
        for is_typed in {False, types}:
            roles = [set() for _ in text]
            for i, relation in enumerate(found):
                first = 1 + n_entity_roles + n_tags * (1 + relation) * is_typed
                roles[i].add(first)
                roles[i + 1].add(first + n_tags - 1)
            for term, count in Counter(itertools.chain(*words)).items():
                cells = [roles[i] if term in w else {0} for i, w in enumerate(words)]
                matrix.append((cells, count))
        if n_entity_roles:
            for column, count in columns(text).values():
                matrix.append(([{WEIGHTS[cell]} for cell in column], count))
        total = 0
        for (column, count), span in itertools.product(matrix, (2, 3)):
            row = weights[span - 2, int(count >= settings.get("salience", 2))]
            for start in range(len(text) - span + 1):
                for path in filter(any, itertools.product(*column[start:][:span])):
                    total += row[numpy.polyval(path, base)]
        n_roles = sum(len(cell - {0}) for column, _ in matrix for cell in column)
        return 1 / (1 + math.exp(-total / n_roles * len(text) / (len(text) - 1)))

    orders = [[0, 1, 2, 3, 4], [3, 1], [4, 0, 2], [2, 4, 1, 0]]
    expected = [score([TEXT[i] for i in order]) for order in orders]
    assert pipe.score_orders(grid_doc(*TEXT), orders) == pytest.approx(expected)


def test_gradients():
    model = initialized(types=False, length=2).get_pipe("coherence").model
    sentences = Sentences.with_words([grid_doc(*TEXT), grid_doc(*TEXT[:3])])
    trainer = replace(model.attrs["trainer"], centring=1.0)
    assert_gradients_match(
        model.get_ref("scorer"), lambda: trainer.backprop(model, sentences)
    )


def test_a_saved_model_holds_its_classifier_and_credits_it(monkeypatch, tmp_path):
    nlp = initialized()
    nlp.update(as_examples([grid_doc(*TEXT)]))
    module = "spacy_coherence.models.discourse_roles"
    monkeypatch.setattr(f"{module}.RELATION_WEIGHTS", tmp_path / "gone.npy")
    loaded = pipeline_with("DiscourseRoles").from_bytes(nlp.to_bytes())
    assert (
        loaded(grid_doc(*TEXT))._.coherence == nlp(grid_doc(*TEXT))._.coherence != 0.5
    )
    loaded.get_pipe("coherence").credit(meta := {})
    assert meta["license"] == "CC BY-SA 4.0"
    assert "English Wikipedia" in [source["name"] for source in meta["sources"]]


def test_another_language_is_refused():
    doc = from_sentences(spacy.blank("de"), ["Es regnet.", "Wir bleiben hier."])
    with pytest.raises(InputError, match="only English.*EntityGrid"):
        pipeline_with("DiscourseRoles").initialize(lambda: as_examples([doc]))
