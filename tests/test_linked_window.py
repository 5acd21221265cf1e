import itertools

import numpy
import pytest
import spacy
from hypothesis import given, strategies
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import SGD, Adam, fix_random_seed, set_dropout_rate

import spacy_coherence
from scripts.pretrained.teacher import add_teaching
from spacy_coherence import from_sentences
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.arrays.words import Feature
from spacy_coherence.models.interface import Orders
from spacy_coherence.models.lexicon import Lexicon
from spacy_coherence.models.linked import build_linked_window_v1, encoder, links, trunk
from spacy_coherence.models.linked.scorer import Unit
from spacy_coherence.models.repetition import Phrases, repeated_shares
from spacy_coherence.training.linked.orders import draw_orders, read_targets
from spacy_coherence.training.linked.subjects import fit_subjects

from .gradients import assert_gradients_match
from .helpers import OTHER_TEXT, STORY, TEXT, scores

SMALL = {"width": 16, "hidden_width": 16, "n_learned_words": 50}
LINKED = {"@architectures": "spacy_coherence.LinkedWindow.v1"}
BLANK = spacy.blank("en")


def read(*sentences):
    return Sentences.with_words([from_sentences(BLANK, sentences)])


def places_of(*orders):
    return links.Places(Orders.from_lists(list(map(numpy.array, orders))))


def terms_of(*texts):
    keys = [ord(letter) for text in texts for letter in text]
    return links.TermLists(numpy.array(keys, int), numpy.array(list(map(len, texts))))


def test_gradients_agree_with_finite_differences(nlp, monkeypatch):
    texts = [f"{TEXT} The school, the school! It fell. {TEXT}", OTHER_TEXT, "Alone."]
    docs = list(nlp.pipe(texts))
    marks = [{"start": 0, "end": 20, "kind": "garbled"}]
    spacy_coherence.add_labels(docs[1], {"marks": marks, "label": 2})
    sentences = Sentences.with_words(docs)
    fix_random_seed(0)
    monkeypatch.setattr(encoder, "_N_FUNCTION_WORDS", 2)
    model = build_linked_window_v1(
        width=8, hidden_width=6, n_words=30, n_learned_words=5
    )
    model.get_ref("encoder").get_ref("tags").attrs["labels"] = ["NN", "DT"]
    trainer = model.attrs["trainer"]
    trainer.initialize(model, [sentences])
    set_dropout_rate(model, 0.1)
    assert_gradients_match(model, lambda: trainer.backprop(model, sentences))


@given(
    strategies.lists(strategies.text("abcd", max_size=4), min_size=2, max_size=30),
    strategies.randoms(),
)
def test_distances_between_mentions_agree_with_a_loop(texts, random):
    orders = [random.sample(range(len(texts)), len(texts)), [1, 0]]
    back, ahead = [], []
    for order in orders:
        said = [(place, term) for place, i in enumerate(order) for term in texts[i]]
        for index, (place, term) in enumerate(said):
            before = [place - p for p, t in said[:index] if t == term]
            after = [p - place for p, t in said[index + 1 :] if t == term]
            back.append(min([*before, links.NEW]))
            ahead.append(min([*after, links.NEW]))
    found = links.TermMentions.find(terms_of(*texts), places_of(*orders)).distances()
    assert [column.tolist() for column in found] == [back, ahead]


def test_repeated_phrases_by_hand():
    phrases = terms_of("abcd", "xyxy", "abcz", "d")
    columns, closest = links.link_phrases(phrases, places_of([0, 1, 2, 3], [2, 1]))
    within, within_long, recent, recent_long, longer, most = (
        numpy.array(columns[:6]) / 2
    )
    assert closest.tolist() == [-1, -1, 0, 0, -1, -1]
    assert within == pytest.approx([0, 2 / 5, 0, 0, 0, 2 / 5])
    assert within_long == pytest.approx([0, 1 / 5, 0, 0, 0, 1 / 5])
    assert recent == pytest.approx([0, 0, 3 / 5, 1 / 2, 0, 0]) == most
    assert recent_long == pytest.approx([0, 0, 2 / 5, 0, 0, 0])
    assert longer == pytest.approx([0, 0, 1 / 5, 0, 0, 0])


def test_subject_cosines_agree_with_a_loop():
    subjects = numpy.random.default_rng(0).normal(size=(12, 3))
    orders = [[3, 1], [*range(11, -1, -1)], [5, 6, 0]]
    found = numpy.array(links.link_subjects(subjects, places_of(*orders))).T / 4
    rows = iter(found)
    for order in orders:
        cosines = subjects[order] @ subjects[order].T
        for i, row in zip(range(len(order)), rows, strict=False):
            back = [cosines[i, i - d] if d <= i else 0 for d in range(1, 7)]
            ahead = [cosines[i, j] if j < len(order) else 0 for j in (i + 1, i + 2)]
            others = [j for j in range(len(order)) if j != i]
            near = numpy.mean([cosines[i, j] for j in others if abs(i - j) <= 6])
            assert row[:8] == pytest.approx(back + ahead)
            assert row[-3:-1] == pytest.approx([near, cosines[i, others].mean()])


def test_subject_vectors_bring_the_words_of_one_text_together():
    fix_random_seed(0)
    frozen = numpy.random.normal(0, 32, (5001, 16)).clip(-127, 127).astype("int8")
    lexicon = Lexicon(numpy.arange(5000, dtype="uint64"), numpy.arange(5000), frozen)
    # Each text has four sentences of three words, drawn from one of 20 sets of five.
    subjects = numpy.random.randint(20, size=6000).repeat(12)
    ranks = 4900 + 5 * subjects + numpy.random.randint(5, size=len(subjects))
    lengths, counts = numpy.full(24_000, 3), numpy.full(6000, 4)
    vectors = fit_subjects(lexicon, ranks, lengths, counts)[4900:5000].astype(float)
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * numpy.eye(100)).argmax(axis=1)
    assert (nearest // 5 == numpy.arange(100) // 5).mean() > 0.9


def test_coherence_takes_the_taggers_states_and_scores_as_it_does_alone(
    nlp, monkeypatch
):
    text = f"Storm report\n\n1. {TEXT}[2]\n2. {OTHER_TEXT}"
    alone = scores(spacy_coherence.load(exclude=["tagger", "topic_comment"])(text))
    convolve = nlp.get_pipe("coherence").model.get_ref("encoder").layers[0].layers[1]
    monkeypatch.setattr(convolve, "_func", None)
    assert scores(nlp(text)) == pytest.approx(alone, abs=1e-6)


def test_a_tuned_model_uses_neither_the_taggers_states_nor_its_old_words():
    nlp = spacy_coherence.load()
    pipe, doc = nlp.get_pipe("coherence"), nlp(TEXT)
    for optimizer in (Adam(0.01), SGD(0.01)):
        pipe.update([Example(doc, doc)])
        nlp(TEXT)
        pipe.finish_update(optimizer)
        fresh = spacy_coherence.load(exclude=["tagger", "topic_comment"])
        fresh.get_pipe("coherence").from_bytes(pipe.to_bytes())
        assert scores(nlp(TEXT)) == pytest.approx(scores(fresh(TEXT)), abs=1e-6)


def test_states_that_nothing_takes_do_not_pile_up(nlp, monkeypatch):
    monkeypatch.setattr(trunk, "_MAX_WAITING_TOKENS", 100)
    for text in (OTHER_TEXT, TEXT):
        doc = nlp(text, disable=["coherence"])
    assert [len(tokens.ranks) for tokens in trunk._WAITING.values()] == [len(doc)]
    nlp(f"{TEXT} " * 5, disable=["coherence"])
    assert not trunk._WAITING


def test_a_label_and_a_teachers_verdict_are_averaged(nlp):
    doc = nlp(TEXT)
    first = next(doc.sents)
    mark = {"start": 0, "end": first.end_char, "kind": "repeat", "severity": 1}
    spacy_coherence.add_labels(doc, {"marks": [mark], "label": 3})
    add_teaching(nlp.get_pipe("coherence"), [doc])
    sentences = Sentences.with_words([doc])
    found = read_targets(doc, sentences, slice(0, len(sentences)))
    doubts = 1 - numpy.array(scores(doc)[1:])
    expected = (doubts + [2 * 0.8, 0, 0, 0, 0]) / 3
    assert found.values[:, Unit.MARKED] == pytest.approx(expected, abs=1e-3)
    assert found.weights[:, Unit.PLANTED_REPEAT].tolist() == [0, 1, 1, 1, 1]
    raw = (doc._.coherence - 0.5) / (doc._.coherence * (1 - doc._.coherence)) ** 0.5
    assert (found.raw_score, found.is_sound) == (pytest.approx(raw / 2.5), False)


@pytest.mark.parametrize("seed", range(5))
def test_drawn_orders_are_labelled_by_where_their_sentences_came_from(nlp, seed):
    docs = list(nlp.pipe([f"{TEXT} {OTHER_TEXT} {TEXT}", "Alone.", OTHER_TEXT]))
    sentences = Sentences.with_words(docs)
    fix_random_seed(seed)
    drawn = list(draw_orders(sentences))
    owners, n_planted = numpy.arange(3).repeat(sentences.counts), 0
    for index, targets in enumerate(drawn):
        order, values, weights = targets.order, targets.values, targets.weights
        if weights[:, Unit.FOLLOWS].any():
            assert (values[1:, Unit.FOLLOWS] == (numpy.diff(order) == 1)).all()
        if targets.loses_to:
            assert sorted(order) == drawn[index - targets.loses_to].order.tolist()
        if weights[:, Unit.PLANTED_STRAY].any():
            is_stray = owners[order] != numpy.median(owners[order])
            is_copy = [i in order[:place] for place, i in enumerate(order)] & ~is_stray
            assert (values[:, Unit.PLANTED_STRAY] == is_stray).all()
            assert (values[:, Unit.PLANTED_REPEAT] == is_copy).all()
            n_planted += is_stray.sum() + is_copy.sum()
    assert n_planted >= 2


def test_repeated_shares_by_hand():
    sentences = read("The cat sat down.", "The cat ran.", "Go on, go on, go on.")
    shares = repeated_shares(Phrases.collect(sentences), Orders.as_written(sentences))
    # "the cat" is shared. The third has 5 phrases, of which 3 come a second time.
    assert shares == pytest.approx([1 / 7, 1 / 6, 6 / 9])


@given(
    strategies.lists(
        strategies.text("abc", min_size=1, max_size=6), min_size=2, max_size=5
    ),
    strategies.randoms(),
)
def test_repeated_shares_agree_with_all_pairs(texts, random):
    bags = [set(itertools.pairwise(text)) or {text} for text in texts]
    orders = [
        random.sample(range(len(texts)), random.randint(2, len(texts)))
        for _ in range(4)
    ]
    expected = []
    for order in orders:
        for i in order:
            most = max(len(bags[i] & bags[j]) for j in order if j != i)
            n_words = len(texts[i])
            expected.append(
                min(n_words, most + 2 * (max(1, n_words - 1) - len(bags[i])))
                / (n_words + 3)
            )
    phrases = Phrases.collect(read(*map(" ".join, texts)))
    found = repeated_shares(phrases, Orders.from_lists(list(map(numpy.array, orders))))
    assert found == pytest.approx(expected)


def test_the_lexicon_takes_the_pipelines_vectors():
    nlp = spacy.blank("en")
    words = [f"w{i}" for i in range(40)]
    data = numpy.random.default_rng(0).standard_normal((40, 12)).astype("float32")
    data[1] = data[0]
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=words)
    sentences = Sentences.with_words([from_sentences(nlp, [" ".join(words), "W1 w1"])])
    lexicon = Lexicon.from_corpus([sentences], n_words=100, width=8)
    ranks = lexicon.rank(read("w1 w0 w2 new").words.feature(Feature.FORM))
    twin, first, other, unknown = lexicon.lookup(ranks)
    assert ranks[0] == 0
    assert (twin == first).all()
    assert (other != first).any()
    assert not unknown.any()


def german_pipeline(**sizes):
    nlp = spacy.blank("de")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("coherence", config={"model": {**LINKED, **sizes}})
    return nlp


def chain_examples(nlp, n, random):
    """Texts whose every sentence opens with the word that the last one ended with."""
    for _ in range(n):
        words = [
            "".join(random.choice(list("bdgklaeiou"), 5)).title() for _ in range(7)
        ]
        text = " ".join(f"{a} sieht {b}." for a, b in itertools.pairwise(words))
        yield Example(
            nlp.make_doc(text), nlp.get_pipe("sentencizer")(nlp.make_doc(text))
        )


def test_it_learns_links_between_words_it_has_never_seen():
    fix_random_seed(0)
    random, nlp = numpy.random.default_rng(0), german_pipeline(**SMALL)
    nlp.initialize(lambda: chain_examples(nlp, 3, random))
    optimizer = Adam(0.01)
    for _ in range(60):
        nlp.update(list(chain_examples(nlp, 4, random)), sgd=optimizer)
    doc = nlp("Abt sieht Bär. Bär sieht Dachs. Dachs sieht Elch. Elch sieht Fink.")
    assert nlp.get_pipe("coherence").best_order(doc) == [0, 1, 2, 3]
    assert nlp.evaluate(list(chain_examples(nlp, 10, random)))["coherence_acc"] > 0.95


def test_untrained_it_says_so():
    nlp = german_pipeline(**SMALL)
    with pytest.raises(ValueError, match="not been trained"):
        nlp("Eins. Zwei.")
    with pytest.raises(ValueError, match=r"nlp\.initialize"):
        nlp.update(list(chain_examples(nlp, 1, numpy.random.default_rng(0))))
    with pytest.raises(ValueError, match="examples"):
        nlp.initialize()


@pytest.mark.parametrize("sizes", [{"width": 0}, {"depth": "2"}, {"hidden_width": 0}])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match=next(iter(sizes))):
        german_pipeline(**sizes)


def test_saved_weights_keep_their_own_sizes_and_words():
    """As a pipeline saved today must, once the shipped weights have changed."""
    old = spacy.blank("en")
    pipe = old.add_pipe("coherence", config={"model": {**LINKED, **SMALL, "depth": 3}})
    examples = [Example(old.make_doc(TEXT), from_sentences(BLANK, STORY))]
    old.update(examples, sgd=old.initialize(lambda: examples))
    new = spacy.blank("en")
    new.add_pipe("coherence").from_bytes(pipe.to_bytes())
    assert (
        from_sentences(new, STORY)._.coherence == from_sentences(old, STORY)._.coherence
    )
    assert new.get_pipe("coherence").model_name == "linked_window"
