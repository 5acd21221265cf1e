import math
import random

import pytest
from thinc.api import Adam, fix_random_seed

from spacy_coherence import InputError, from_sentences
from spacy_coherence.models.interface import traits_of
from spacy_coherence.models.needs import Needs

from .flat_parser import flat_parser
from .helpers import GERMAN, STORY, pipeline_with, scores, tagged_doc, with_vectors
from .window_helpers import as_examples, stories


def method(name, **settings):
    return {"@architectures": f"spacy_coherence.{name}.v1", **settings}


GRAPH = method("EntityGraph", projection="weighted")


def combined(**methods):
    return pipeline_with("Combined", methods=methods)


def train(nlp, docs, n_steps):
    fix_random_seed(0)
    examples, optimizer = as_examples(docs), Adam(0.2)
    nlp.initialize(lambda: examples)
    for _ in range(n_steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def scorer_of(nlp):
    return nlp.get_pipe("coherence").model.get_ref("scorer")


def first_share(nlp):
    first, second = map(math.exp, scorer_of(nlp).get_param("log_weights"))
    return first / (first + second)


def chains(vocab, n_texts):
    """Each sentence shares a noun with the next. Nothing else tells their order."""
    draw = random.Random(0)
    texts = (draw.sample(range(10_000), 6) for _ in range(n_texts))
    return [
        tagged_doc(vocab, *(f"w{ids[i]} w{ids[i + 1]}" for i in range(5)))
        for ids in texts
    ]


def test_a_score_is_the_weighted_mean_of_the_log_odds_that_are_defined():
    nlp = with_vectors(
        combined(a=method("VectorCosine"), b=method("VectorCosine", distance=2))
    )
    train(nlp, stories(nlp.vocab, [0]), 1)
    scorer = scorer_of(nlp)
    scorer.set_param("log_weights", scorer.ops.asarray1f([math.log(3), 0]))
    alone = (with_vectors(pipeline_with("VectorCosine", distance=d)) for d in (1, 2))
    near, far = (scores(from_sentences(pipeline, STORY)) for pipeline in alone)

    def mean(a, b):
        odds = (a / (1 - a)) ** 0.75 * (b / (1 - b)) ** 0.25
        return odds / (1 + odds)

    expected = [mean(near[0], far[0]), None, near[2], *map(mean, near[3:], far[3:])]
    assert scores(from_sentences(nlp, STORY)) == pytest.approx(expected)


def test_a_method_gets_no_weight_for_knowing_the_texts_by_heart():
    nlp = combined(a=method("ContentHMM", n_states=60), b=GRAPH)
    assert first_share(train(nlp, chains(nlp.vocab, 12), 10)) < 0.2


def test_the_method_that_tells_the_order_gets_the_weight_and_keeps_it_when_saved():
    nlp = combined(a=method("ContentHMM"), b=GRAPH)
    # The only noun that recurs is at both ends, which misleads the graph.
    text = "w{0} rose/VBD. Rain fell/VBD. Wind blew/VBD. Sun shone/VBD. w{0} sank/VBD"
    unseen, *docs = (
        tagged_doc(nlp.vocab, *text.format(n).split(". ")) for n in range(9)
    )
    assert first_share(train(nlp, docs, 10)) > 0.7
    loaded = combined(b=GRAPH, a=method("ContentHMM")).from_bytes(nlp.to_bytes())
    assert scores(loaded(unseen.copy())) == scores(nlp(unseen))
    assert nlp.get_pipe("coherence").best_order(unseen) == [0, 1, 2, 3, 4]


def test_only_untrained_methods_learn():
    nlp = combined(a=method("Pretrained"), b=method("EntityGrid"))
    model = nlp.get_pipe("coherence").model
    shipped, grid = model.get_ref("encoder").layers
    weights = [node for node in shipped.walk() if node.has_param("W")]
    before = [node.get_param("W").sum() for node in weights]
    train(nlp, map(flat_parser, chains(nlp.vocab, 2)), 2)
    assert [node.get_param("W").sum() for node in weights] == before != []
    assert grid.get_ref("scorer").get_param("W").any()
    assert Needs.PARSE in traits_of(model).needs
    german = tagged_doc(nlp.vocab, "Der Hund ist nicht im Garten", GERMAN)
    assert nlp(flat_parser(german))._.coherence_warning == "language"


@pytest.mark.parametrize(
    "others", [{}, {"b": "cosine"}, {"b": {"@layers": "Linear.v1"}}]
)
def test_it_takes_two_or_more_methods(others):
    with pytest.raises(InputError, match="two or more coherence models"):
        combined(a=method("ContentHMM"), **others)


def test_a_lack_of_training_names_the_fix():
    nlp = combined(a=method("ContentHMM"), b=method("WordTransitions"))
    with pytest.raises(InputError, match="--vars.config combined"):
        from_sentences(nlp, STORY)
    with pytest.raises(InputError, match="nlp.initialize"):
        nlp.update(as_examples(stories(nlp.vocab, [0])))
    with pytest.raises(InputError, match="nothing to learn"):
        train(nlp, [tagged_doc(nlp.vocab, "alone")], 1)
