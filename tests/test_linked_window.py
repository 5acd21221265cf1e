import itertools

import numpy
import pytest
import spacy
from hypothesis import given, strategies
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import Adam, fix_random_seed, set_dropout_rate

from spacy_coherence import from_sentences
from spacy_coherence.arrays.phrases import Phrases
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.arrays.words import Feature
from spacy_coherence.models.interface import Orders
from spacy_coherence.models.lexicon import Lexicon
from spacy_coherence.models.linked import build_linked_window_v1
from spacy_coherence.models.linked.encoder import MATCH_ROLES, N_ROLES
from spacy_coherence.models.linked.mentions import mentions
from spacy_coherence.models.linked.pairs import Pairs, link_roles
from spacy_coherence.models.linked.trainer import draw_pairs
from spacy_coherence.models.repetition import repeated_shares

from .gradients import assert_gradients_match
from .helpers import OTHER_TEXT, STORY, TEXT

SMALL = {"width": 16, "hidden_width": 16, "n_learned_words": 50}
LINKED = {"@architectures": "spacy_coherence.LinkedWindow.v1"}
BLANK = spacy.blank("en")


def read(*sentences):
    return Sentences.with_words([from_sentences(BLANK, sentences)])


def test_gradients_agree_with_finite_differences(nlp):
    texts = [f"{TEXT} The school, the school! It fell.", OTHER_TEXT, "Alone."]
    sentences = Sentences.with_words(list(nlp.pipe(texts)))
    fix_random_seed(0)
    model = build_linked_window_v1(
        width=8, hidden_width=6, n_words=30, n_learned_words=5
    )
    trainer = model.attrs["trainer"]
    trainer.initialize(model, [sentences])
    set_dropout_rate(model, 0.1)
    assert_gradients_match(model, lambda: trainer.backprop(model, sentences))


def test_links_equal_a_loop_over_shared_stems(nlp):
    sentences = read("The cats saw a cat.", "A cat chased the dogs, the dog.")
    model = nlp.get_pipe("coherence").model
    encoded = model.get_ref("encoder").predict(sentences)
    pairs = Pairs(encoded, numpy.array([0]), numpy.array([1]))
    links, _ = link_roles(model, pairs, encoded.stems.match(*pairs[1:]))
    # the, cat, saw, a, "." and a, cat, chase, the, dog, ",", "."
    assert encoded.stems.sizes.tolist() == [5, 7]
    roles, terms = encoded.learned.roles, encoded.stems.terms
    shared = [(i, j) for i in range(5) for j in range(5, 12) if terms[i] == terms[j]]
    assert len(shared) == 4
    products = sum(roles[i, :N_ROLES] * roles[j, N_ROLES:] for i, j in shared)
    assert links[0, :MATCH_ROLES] == pytest.approx(
        numpy.log1p(products[:MATCH_ROLES]), abs=1e-5
    )
    unshared = set(range(5, 12)) - {j for _, j in shared}
    alone = sum(roles[j, N_ROLES + MATCH_ROLES :] for j in unshared)
    assert links[0, -len(alone) :] == pytest.approx(numpy.log1p(alone), abs=1e-5)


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


def test_a_word_is_new_again_after_twenty_sentences(nlp):
    sentences = read("cat", *["dog"] * 19, "cat", *["dog"] * 20, "cat")
    stems = nlp.get_pipe("coherence").model.get_ref("encoder").predict(sentences).stems
    places, _, is_new = mentions(stems, Orders.as_written(sentences))
    assert sorted(places[is_new]) == [0, 1, 41]


def test_pairs_stay_in_bounds_and_grow_linearly():
    counts = numpy.array([1, 300, 0, 2])
    docs = numpy.arange(4).repeat(counts)
    earlier, later, is_foreign = draw_pairs(counts)
    assert len(earlier) <= 14 * counts.sum()
    assert (is_foreign == (docs[earlier] != docs[later])).all()
    is_next = (later == earlier + 1) & ~is_foreign
    assert sorted(earlier[is_next]) == [*range(1, 300), 301]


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


@pytest.mark.parametrize("sizes", [{"width": 0}, {"depth": "2"}, {"hidden_width": 7}])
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
