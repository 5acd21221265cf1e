import io
import itertools
import math
from pathlib import Path

import numpy
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from thinc.api import fix_random_seed

from spacy_coherence import InputError, from_sentences
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.hmm.content import read_words
from spacy_coherence.models.hmm.model import (
    BigramModels,
    Symbols,
    UnigramModels,
    cluster,
    count_moves,
    forward,
    viterbi,
)
from spacy_coherence.models.hmm.syntax import read_d_sequences
from spacy_coherence.models.interface import Orders
from spacy_coherence.training.corpus import Corpus

from .helpers import pipeline_with, scores
from .test_training_configs import CONFIGS, run_training
from .window_helpers import as_examples, stories

VOCAB = spacy.blank("en").vocab
FABLE = "A {0} saw a {1}. Why did the {1} run? It was afraid of the big {0}."
ORDERS = [[0, 1, 2, 3, 4], [3, 1], [4, 0, 2], [2, 4, 1, 0]]


def trained(texts, **settings):
    fix_random_seed(0)
    nlp = pipeline_with("ContentHMM", **settings)
    with nlp.select_pipes(disable="coherence"):
        examples = as_examples([from_sentences(nlp, text) for text in texts])
    nlp.initialize(lambda: examples)
    return nlp


def symbols(*sentences):
    keys = numpy.array(list(map(ord, "".join(sentences))), "uint64")
    return Symbols(keys, numpy.array(list(map(len, sentences))))


@pytest.mark.parametrize("seed", range(4))
class TestAgainstEveryPath:
    @pytest.fixture(autouse=True)
    def _random_chain(self, seed):
        random = numpy.random.default_rng(seed)
        self.moves = random.dirichlet(numpy.ones(4), 4)
        self.emissions = random.normal(-5, 1, (5, 3))
        self.orders = Orders.from_lists(ORDERS)

    def paths(self, order, ends):
        found = {}
        for path in itertools.product(range(3), repeat=len(order)):
            steps = itertools.pairwise([-1, *path, *[-1] * ends])
            emitted = math.exp(self.emissions[order, path].sum())
            found[path] = emitted * math.prod(self.moves[step] for step in steps)
        return found

    def test_forward(self):
        expected = []
        for order in ORDERS:
            openings = (order[: n + 1] for n in range(len(order)))
            totals = [
                sum(self.paths(opening, opening == order).values())
                for opening in openings
            ]
            expected += numpy.diff(numpy.log([1, *totals])).tolist()
        found = forward(self.moves, self.emissions, self.orders)
        assert found == pytest.approx(expected)
        # Long sentences are too unlikely for a float.
        found = forward(self.moves, self.emissions - 5000, self.orders)
        assert found + 5000 == pytest.approx(expected)

    def test_viterbi(self):
        every = (self.paths(order, ends=True) for order in ORDERS)
        expected = [state for paths in every for state in max(paths, key=paths.get)]
        assert viterbi(self.moves, self.emissions, self.orders).tolist() == expected


def test_moves_are_counted_within_each_text():
    found = count_moves(numpy.array([0, 1, 1, 0, 1]), numpy.array([3, 2]), 2)
    assert found.tolist() == [[0, 2, 0], [0, 1, 2], [2, 0, 0]]


def test_hand_worked_emissions():
    states = numpy.array([0, 0, 1])
    models, _ = BigramModels.fit(symbols("ab", "aa", "b"), states, 2, 0.5)
    # Three symbols can follow: a, b, and any other.
    expected = [
        [2.5 / 3.5 * 1.5 / 3.5, 0.5 / 2.5 * 0.5 / 1.5],
        [0.5 / 3.5 * 0.5 / 1.5, 1.5 / 2.5 * 0.5 / 1.5],
    ]
    found = numpy.exp(models.emissions(symbols("ab", "bz")))
    assert found == pytest.approx(numpy.array(expected))


def test_hand_worked_unigram_emissions():
    states = numpy.array([0, 0, 1])
    models, held_out = UnigramModels.fit(symbols("aa", "ab", "bb"), states, 2, 2)
    # Smoothing adds one a and one b to each state. Each is half of the corpus.
    found = numpy.exp(models.emissions(symbols("az", "bb")))
    expected = [[4 / 6 * 2, 1 / 4 * 2], [(2 / 6 * 2) ** 2, (3 / 4 * 2) ** 2]]
    assert found == pytest.approx(numpy.array(expected))
    # In training, a sentence's own state has not seen it.
    expected = [[1, 1 / 4], [3 / 2 * 1 / 2, 1 / 2 * 3 / 2], [(2 / 3) ** 2, 1]]
    assert numpy.exp(held_out) == pytest.approx(numpy.array(expected))


@pytest.mark.parametrize("seed", range(3))
def test_sentences_that_share_bigrams_share_a_cluster(seed):
    fix_random_seed(seed)
    found = cluster(symbols("abcd", "awxy", "abce", "awxz", "abcf", "awxv"), 2)
    assert found.tolist() in ([0, 1] * 3, [1, 0] * 3)


def test_words_lose_their_case_their_punctuation_and_their_numbers():
    texts = "Rain , 12 days !", "rain three DAYS", "rain some days"
    docs = [Doc(VOCAB, text.split()) for text in texts]
    first, same, other = read_words(Sentences.from_docs(docs)).keys.reshape(3, 3)
    assert first.tolist() == same.tolist() != other.tolist()


def annotated(tokens, heads=None, kind="tags"):
    """From tokens such as "nsubj/NN". Without heads, all hang on the root."""
    deps, tags = zip(*(token.split("/") for token in tokens.split()), strict=True)
    heads = heads or [deps.index("ROOT")] * len(deps)
    return Doc(VOCAB, ["x"] * len(deps), heads=heads, deps=deps, **{kind: tags})


def d_sequence(docs, depth):
    return read_d_sequences(Sentences.from_docs(docs), depth).keys.tolist()


# The pilot of a small plane died.
PILOT = "det/DT nsubj/NN prep/IN det/DT amod/JJ pobj/NN ROOT/VBD punct/."


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        (1, "nsubj/DT ROOT/VBD punct/."),
        (2, "det/DT nsubj/NN prep/IN ROOT/VBD punct/."),
        (3, "det/DT nsubj/NN prep/IN pobj/DT ROOT/VBD punct/."),
        (99, PILOT),
    ],
)
def test_hand_worked_d_sequences(depth, expected):
    doc = annotated(PILOT, [1, 6, 1, 5, 5, 2, 6, 6])
    found = d_sequence([doc, doc], depth)
    assert found == d_sequence([annotated(expected)], 1) * 2
    assert len(set(found)) == len(set(expected.split()))


def test_a_phrase_keeps_its_own_first_tag_where_arcs_cross():
    # The first token hangs on the last, across the root.
    doc = annotated("amod/JJ nsubj/PRP ROOT/VBD det/DT dobj/NN", [4, 2, 2, 4, 2])
    expected = annotated("nsubj/PRP ROOT/VBD dobj/JJ")
    assert d_sequence([doc], 1) == d_sequence([expected], 1)


def test_coarse_tags_serve_and_no_tags_name_the_fix():
    nouns, verbs = (annotated(f"ROOT/{pos}", kind="pos") for pos in ("NOUN", "VERB"))
    assert d_sequence([nouns], 1) != d_sequence([verbs], 1)
    with pytest.raises(InputError, match="'tagger'"):
        d_sequence([nouns, *stories(VOCAB, [0])], 1)


def test_it_learns_an_order_and_keeps_it_when_saved():
    steps = ["The quake hit {}.", "Police said {} was calm.", "Aid will reach {} soon."]
    towns = "Lima", "Kobe", "Bam", "Izmit"
    *texts, unseen = [[step.format(town) for step in steps] for town in towns]
    nlp = trained(texts)
    backwards = from_sentences(nlp, unseen[::-1])
    assert backwards._.coherence < 0.5 < from_sentences(nlp, unseen)._.coherence
    assert nlp.get_pipe("coherence").best_order(backwards) == [2, 1, 0]
    # The weights bring their own number of states.
    loaded = pipeline_with("ContentHMM", n_states=2).from_bytes(nlp.to_bytes())
    assert scores(from_sentences(loaded, unseen[::-1])) == scores(backwards)


def test_where_order_tells_nothing_any_length_scores_a_half():
    kinds = ["Rain fell.", "Sun shone."]
    nlp = trained(itertools.product(kinds, repeat=5))
    for n in (3, 300):
        found = from_sentences(nlp, kinds * n)._.coherence
        assert found == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("setting", [{"n_states": 1}, {"smoothing": 0.0}, {"depth": 0}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        pipeline_with("SyntaxHMM", **setting)


def test_a_lack_of_training_names_the_fix():
    with pytest.raises(InputError, match="nothing to learn"):
        trained([["Alone."]])
    nlp = pipeline_with("ContentHMM")
    with pytest.raises(InputError, match="--vars.config content_hmm"):
        from_sentences(nlp, ["Rain.", "Flood."])
    with pytest.raises(InputError, match="nlp.initialize"):
        nlp.update(as_examples(stories(nlp.vocab, [0])))


@pytest.fixture(scope="module")
def one_step(english_sm, tmp_path_factory):
    """Settings for `spacy train`, on a corpus whose texts all have one pattern."""
    texts = (
        FABLE.format(*animals)
        for animals in itertools.permutations(["cat", "dog", "fox"])
    )
    corpus = tmp_path_factory.mktemp("corpus") / "corpus.spacy"
    DocBin(docs=english_sm.pipe(texts)).to_disk(corpus)
    paths = {f"paths.{part}": str(corpus) for part in ("train", "dev")}
    return paths | {"training.max_steps": 1, "training.eval_frequency": 2}


@pytest.mark.parametrize("name", ["content_hmm", "syntax_hmm", "relaxed_grid"])
def test_a_config_learns(name, one_step):
    nlp = init_nlp(load_config(CONFIGS / f"{name}.cfg", one_step))
    train(nlp, stdout=io.StringIO())
    examples = Corpus(Path(one_step["paths.dev"]))(nlp)
    assert nlp.evaluate(examples)["coherence_acc"] > 0.9


def test_a_saved_combination_reads_raw_text(one_step, tmp_path):
    nlp = run_training("combined", tmp_path, one_step)
    pipe = nlp.get_pipe("coherence")
    assert pipe.model_name == "combined/syntax_hmm+entity_grid"
    assert pipe.best_order(nlp(FABLE.format("cow", "pig"))) == [0, 1, 2]
