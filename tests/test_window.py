import math
import pickle

import numpy
import pytest
import spacy
from spacy.strings import hash_string
from spacy.tokens import Doc
from spacy.vectors import Vectors
from thinc.api import fix_random_seed

from spacy_coherence import from_sentences
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.training.adagrad import AdaGrad

from .gradients import assert_gradients_match
from .window_helpers import (
    as_examples,
    bracket,
    parsed,
    stories,
    story,
    window_config,
    window_pipeline,
)

both_encoders = pytest.mark.parametrize("encoder", ["Recurrent", "Recursive"])
both_poolings = pytest.mark.parametrize("pooling", ["root", "max"])


def model_of(nlp):
    return nlp.get_pipe("coherence").model


def embed_of(nlp):
    return model_of(nlp).get_ref("encoder").get_ref("embed")


def word_vectors(nlp, words):
    return embed_of(nlp).predict(Sentences.from_docs([Doc(nlp.vocab, words)]))


def untrained(encoder="Recurrent", **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("coherence", config=window_config(encoder, **settings))
    return nlp


def enlarge_weights(model):
    """So that every weight counts, and a slip moves the scores far."""
    for layer in model.walk():
        for name in layer.param_names:
            shape = layer.get_param(name).shape
            layer.set_param(name, numpy.random.normal(0, 0.7, shape).astype("f"))


def plain_sentence_vector(encoder, words, heads):
    """Eq. 1 to 3, a word at a time."""
    embed = encoder.get_ref("embed")
    W, b = encoder.get_param("W"), encoder.get_param("b")
    rows = {
        key: row for row, key in enumerate(embed.attrs["learned_words"].tolist(), 1)
    }
    table = embed.get_param("learned")
    nodes = [table[rows.get(hash_string(word.lower()), 0)] for word in words]

    def compose(tree):
        if not isinstance(tree, tuple):
            return tree
        nodes.append(numpy.tanh(numpy.concatenate([*map(compose, tree)]) @ W + b))
        return nodes[-1]

    if encoder.name == "recursive":
        root = compose(bracket(list(nodes), heads))
    else:
        V, W_word = numpy.split(W, 2)
        states = [encoder.get_param("h0")[0]]
        for word in nodes:
            states.append(numpy.tanh(states[-1] @ V + word @ W_word + b))
        root, nodes = states[-1], nodes + states
    return root if encoder.attrs["pooling"] == "root" else numpy.max(nodes, axis=0)


def plain_probabilities(model, sentences, size):
    """Eq. 4 and 5, a window at a time."""
    classifier = model.get_ref("scorer").layers[0]
    (W, b), (U, c) = ((x.get_param("W"), x.get_param("b")) for x in classifier.layers)
    start, end = classifier.get_param("edges")
    vectors = [plain_sentence_vector(model.get_ref("encoder"), *s) for s in sentences]
    padded = [start] * (size // 2) + vectors + [end] * (size // 2)
    for first in range(len(sentences)):
        hidden = numpy.tanh(numpy.concatenate(padded[first : first + size]) @ W + b)
        yield 1 / (1 + math.exp(-(hidden @ U + c)[0]))


@both_encoders
@both_poolings
@pytest.mark.parametrize("size", [3, 5, 7])
def test_scores_follow_the_papers_equations(encoder, pooling, size):
    nlp = window_pipeline(encoder, pooling=pooling, window_size=size)
    enlarge_weights(model_of(nlp))
    texts = [story(7), [(["Unseen"], [0]), *story(8, 1)]]
    docs = nlp.pipe(parsed(nlp.vocab, text) for text in texts)
    for text, doc in zip(texts, docs, strict=True):
        expected = list(plain_probabilities(model_of(nlp), text, size))
        assert [s._.coherence for s in doc.sents] == pytest.approx(expected, rel=1e-4)
        geometric_mean = math.prod(expected) ** (1 / len(expected))
        assert doc._.coherence == pytest.approx(geometric_mean, rel=1e-4)


@both_encoders
@both_poolings
@pytest.mark.parametrize("size", [3, 7])
def test_gradients_agree_with_finite_differences(encoder, pooling, size):
    nlp = window_pipeline(encoder, pooling=pooling, window_size=size, l2=5.0)
    model = model_of(nlp)
    enlarge_weights(model)
    texts = [story(1), story(2, 1), [(["Unseen"], [0]), *story(3, 2)]]
    sentences = Sentences.with_words([parsed(nlp.vocab, text) for text in texts])
    trainer = model.attrs["trainer"]
    assert_gradients_match(model, lambda: trainer.backprop(model, sentences))


def test_the_loss_is_equation_6():
    vocab = spacy.blank("en").vocab
    texts = [story(0, 2), story(1, 3)]
    easy, hard = docs = [parsed(vocab, text) for text in texts]
    easy.cats, hard.cats = {"coherent": 1}, {"coherent": 0}
    nlp = window_pipeline(docs=docs, negatives="labelled", l2=2.0)
    model = model_of(nlp)
    p_easy, p_hard = (list(plain_probabilities(model, text, 3)) for text in texts)
    cost = -sum(map(math.log, p_easy)) - sum(math.log(1 - p) for p in p_hard)
    matrices = [model.get_ref("encoder"), *model.get_ref("scorer").layers[0].layers]
    squares = sum((layer.get_param("W") ** 2).sum() for layer in matrices)
    loss = nlp.update(as_examples(docs))["coherence"]
    assert loss == pytest.approx(cost / 5 + 2.0 / (2 * 5) * squares, rel=1e-5)


@both_encoders
def test_the_defaults_and_starting_weights_are_the_papers(encoder):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    config = {"@architectures": "spacy_coherence.Window.v1"}
    config["encoder"] = {"@architectures": f"spacy_coherence.{encoder}.v1"}
    model = nlp.add_pipe("coherence", config={"model": config}).model
    nlp.initialize(lambda: as_examples(stories(nlp.vocab, [0])))
    hidden = model.get_ref("scorer").layers[0].layers[0]
    for layer, shape, bound in [
        (model.get_ref("encoder"), (100, 50), 0.2),
        (hidden, (150, 100), math.sqrt(6 / (100 + 50 * 3))),
    ]:
        W = layer.get_param("W")
        assert W.shape == shape
        assert (W.min(), W.max()) == pytest.approx((-bound, bound), rel=0.01)
        assert not layer.get_param("b").any()


@both_encoders
def test_it_learns_an_order(encoder):
    nlp = window_pipeline(encoder, width=10, pooling="max", hidden_width=20, l2=0.0)
    train = as_examples(stories(nlp.vocab, range(20)))
    unseen = as_examples(stories(nlp.vocab, range(20, 40)))
    before = nlp.evaluate(unseen)["coherence_acc"]
    optimizer = AdaGrad(0.1)
    for _ in range(100):
        nlp.update(train, sgd=optimizer)
    assert before < 0.8 < 0.97 < nlp.evaluate(unseen)["coherence_acc"]


def test_an_order_scores_as_the_text_written_in_it():
    nlp = window_pipeline()
    sentences = ["The cat ran.", '"The second\ndog sat."', "...", "A fox hid"]
    doc = from_sentences(nlp, sentences)
    orders = [[3, 0, 2, 1], [1, 0]]
    rewritten = [from_sentences(nlp, [sentences[i] for i in o]) for o in orders]
    scores = nlp.get_pipe("coherence").score_orders(doc, orders)
    assert scores == pytest.approx([d._.coherence for d in rewritten], abs=1e-7)
    assert [s._.coherence is None for s in doc.sents] == [False, False, True, False]


def test_case_quotes_and_whitespace_change_nothing():
    nlp = window_pipeline(pooling="max")
    plain = from_sentences(nlp, ['the "cat" ran.', "the dog sat."])
    typeset = from_sentences(nlp, ["The “CAT”\nran.", "The  dog sat."])
    assert typeset._.coherence == pytest.approx(plain._.coherence, abs=1e-7)


@both_encoders
def test_short_texts_get_none(encoder):
    nlp = window_pipeline(encoder)
    docs = [parsed(nlp.vocab, story(0, n)) for n in (0, 1, 2)]
    assert [doc._.coherence is None for doc in nlp.pipe(docs)] == [True, True, False]


@both_encoders
def test_a_sentence_5000_tokens_deep(encoder):
    nlp = window_pipeline(encoder)
    # All are the first token's dependents, so the binary tree is one long branch.
    doc = parsed(nlp.vocab, [(["cat"] * 5000, [0] * 5000), *story(0, 1)])
    assert math.isfinite(nlp.update(as_examples([doc]))["coherence"])
    assert 0 < nlp(doc)._.coherence < 1


def test_a_long_text_does_not_underflow():
    nlp = window_pipeline()
    short, long = (nlp(parsed(nlp.vocab, story(0) * n)) for n in (20, 600))
    assert long._.coherence == pytest.approx(short._.coherence, rel=0.01)


def test_rare_words_share_the_vector_of_unseen_ones():
    vocab = spacy.blank("en").vocab
    doc = Doc(vocab, ["Twice", "once", "twice"], sent_starts=[True] * 3)
    twice, once, never = word_vectors(
        window_pipeline(docs=[doc]), ["twice", "once", "x"]
    )
    assert once.tolist() == never.tolist() != twice.tolist()


def test_dropout_hides_words_only_in_training():
    nlp = window_pipeline()
    embed = embed_of(nlp)
    embed.attrs["dropout_rate"] = 0.5
    sentences = Sentences.from_docs([Doc(nlp.vocab, ["the"] * 1000)])
    unknown = embed.get_param("learned")[0]
    hidden = (embed.begin_update(sentences)[0] == unknown).all(axis=1)
    assert hidden.mean() == pytest.approx(0.5, abs=0.06)
    assert not (embed.predict(sentences) == unknown).all(axis=1).any()


@pytest.mark.parametrize("table_width", [2, 9])
def test_a_vectors_table_is_reduced_and_keeps_its_geometry(table_width):
    vocab = spacy.blank("en").vocab
    # A 3-4-5 triangle, of words that the corpus lacks. "root" is a spaCy symbol.
    corners = {"root": [0, 0], "stem": [3, 0], "leaf": [0, 4]}
    for word, corner in corners.items():
        vocab.set_vector(word, numpy.pad(corner, (table_width - 2, 0)).astype("f") + 7)
    nlp = window_pipeline(docs=stories(vocab, [0]))
    root, stem, leaf = word_vectors(nlp, ["Root", "stem", "leaf"])
    sides = numpy.linalg.norm([root - stem, root - leaf, stem - leaf], axis=1)
    assert root.shape == (4,)
    assert sides / sides[0] == pytest.approx([1, 4 / 3, 5 / 3], rel=1e-4)


def test_floret_vectors_serve_the_words_of_the_corpus():
    vocab = spacy.blank("en").vocab
    data = numpy.random.default_rng(0).normal(size=(50, 8)).astype("f")
    vocab.vectors = Vectors(
        strings=vocab.strings, data=data, mode="floret", minn=2, maxn=3
    )
    doc = Doc(vocab, ["alpha", "beta"], sent_starts=[True, True])
    vectors = word_vectors(window_pipeline(docs=[doc]), ["alpha", "beta", "gamma"])
    assert len(numpy.unique(vectors, axis=0)) == 3


def through_disk(nlp, path):
    nlp.to_disk(path)
    return spacy.load(path)


def through_pickle(nlp, path):
    return pickle.loads(pickle.dumps(nlp))


def through_source(nlp, path):
    nlp.to_disk(path)
    components = {"coherence": {"source": str(path)}}
    config = {"nlp": {"pipeline": ["coherence"]}, "components": components}
    return spacy.blank("en", config=config)


@pytest.mark.filterwarnings(r"ignore:\[W113\]")
@both_encoders
@pytest.mark.parametrize("restore", [through_disk, through_pickle, through_source])
def test_weights_and_words_are_saved_and_train_on(encoder, restore, tmp_path):
    vocab = spacy.blank("en").vocab
    for word, vector in {"cat": [1, 2], "owl": [-3, 0], "fox": [0, 5]}.items():
        vocab.set_vector(word, numpy.array(vector, dtype="f"))
    nlp = window_pipeline(encoder, docs=stories(vocab, range(3)), pooling="max")
    restored = restore(nlp, tmp_path)

    def score(pipeline):
        return pipeline(parsed(pipeline.vocab, story(9)))._.coherence

    examples = as_examples(stories(restored.vocab, [4]))
    restored.initialize(lambda: examples)
    assert score(restored) == score(nlp)
    restored.update(examples)
    assert score(restored) != score(nlp)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window_size": 4}, "must be an odd number"),
        ({"window_size": 2}, "must be an odd number"),
        ({"window_size": 1}, "must be an odd number from 3"),
        ({"window_size": "3"}, "must be an odd number from 3"),
        ({"hidden_width": 0}, "`hidden_width`"),
        ({"width": 0}, "`width`"),
        ({"l2": -1.0}, "`l2` must be a number of 0 or more"),
        ({"negatives": "random"}, "'swapped', 'replaced', 'labelled'"),
        ({"pooling": "sum"}, "'root', 'max'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        untrained(**settings)


@pytest.mark.parametrize("is_initialized", [False, True])
def test_an_untrained_model_refuses_to_score(is_initialized, tmp_path):
    nlp = untrained()
    if is_initialized:
        nlp.initialize(lambda: as_examples(stories(nlp.vocab, [0])))
    for pipeline in (nlp, through_disk(nlp, tmp_path)):
        with pytest.raises(ValueError, match="has not been trained"):
            pipeline(parsed(pipeline.vocab, story(0)))


def test_the_advice_to_train_a_recursive_model_names_a_parser():
    nlp = untrained("Recursive")
    with pytest.raises(ValueError, match="recursive --vars.pipeline en_core_web_sm"):
        nlp(parsed(nlp.vocab, story(0)))


def test_an_update_needs_initializing_first():
    nlp = untrained()
    with pytest.raises(ValueError, match=r"nlp.initialize\(get_examples\)"):
        nlp.update(as_examples(stories(nlp.vocab, [0])))


@pytest.mark.parametrize("lengths", [[], [0], [1, 1]])
def test_single_sentences_are_nothing_to_learn_from(lengths):
    nlp = untrained()
    docs = [parsed(nlp.vocab, story(0, n)) for n in lengths]
    with pytest.raises(ValueError, match="no training document has two sentences"):
        nlp.initialize(lambda: as_examples(docs))


def test_one_label_is_nothing_to_learn_from():
    docs = stories(spacy.blank("en").vocab, [0, 1])
    for doc in docs:
        doc.cats["coherent"] = 1
    with pytest.raises(ValueError, match="texts of both kinds"):
        window_pipeline(docs=docs, negatives="labelled")


def test_a_missing_parse_stops_training_at_the_start_and_scoring_too():
    nlp = untrained("Recursive")
    doc = Doc(nlp.vocab, ["a", "b"], sent_starts=[True, True])
    with pytest.raises(ValueError, match="needs a dependency parse"):
        nlp.initialize(lambda: as_examples([doc]))
    with pytest.raises(ValueError, match="needs a dependency parse"):
        window_pipeline("Recursive")(doc)
