"""What the component promises under every method."""

import itertools
import warnings

import numpy
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import Adam

import spacy_coherence
from spacy_coherence import from_sentences

from .helpers import (
    COSINE,
    OTHER_TEXT,
    STORY,
    TEXT,
    load_with,
    scores,
    sentence_texts,
    values,
)


@pytest.mark.parametrize(
    "text", ["", " \n ", "One sentence.", "?! ... !!", "Hi.\n\n***\n\n😀"]
)
def test_too_little_text_gives_none(each_nlp, text):
    doc = each_nlp(text)
    assert set(scores(doc)) == {None}
    assert doc._.coherence_warning == (
        "too_short" if "O" in text or "H" in text else "no_text"
    )


def test_scores_are_plain_floats_from_zero_to_one(each_nlp):
    whole, _, *later = scores(each_nlp(TEXT))
    assert all(type(score) is float and 0 <= score <= 1 for score in [whole, *later])


def test_a_sentence_without_a_word_is_passed_over(each_nlp):
    expected = scores(from_sentences(each_nlp, STORY))
    found = scores(from_sentences(each_nlp, ["...", *STORY[:2], "* * *", *STORY[2:]]))
    assert [found.pop(4), found.pop(1)] == [None, None]
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_sentence_of_whitespace_is_passed_over(each_nlp):
    words = ["Cats", "purr", "\n\n", "Cats", "nap"]
    doc = each_nlp(Doc(each_nlp.vocab, words, sent_starts=[1, -1, 1, 1, -1]))
    expected = from_sentences(each_nlp, ["Cats purr", "Cats nap"])._.coherence
    assert scores(doc)[2] is None
    assert doc._.coherence == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("batch_size", [1, 3, 64])
def test_the_batch_changes_nothing(each_nlp, batch_size):
    texts = [TEXT, "", OTHER_TEXT, "Alone.", " ".join([TEXT] * 200), TEXT]
    docs = each_nlp.pipe(texts, batch_size=batch_size)
    for text, doc in zip(texts, docs, strict=True):
        assert scores(doc) == pytest.approx(scores(each_nlp(text)), abs=1e-5)


def test_docs_of_different_vocabularies_share_a_batch(each_nlp):
    docs = [spacy.blank("en")(text) for text in (TEXT, OTHER_TEXT)]
    for doc in docs:
        doc.vocab.vectors = Vectors().from_bytes(
            each_nlp.vocab.vectors.to_bytes(exclude=["strings"])
        )
        for label in each_nlp.get_pipe("tagger").labels:
            doc.vocab.strings.add(label)
    found = [doc._.coherence for doc in each_nlp.pipe(docs)]
    expected = [each_nlp(text)._.coherence for text in (TEXT, OTHER_TEXT)]
    assert found == pytest.approx(expected, abs=1e-5)


def test_no_order_leaks(each_nlp):
    sentences = [*STORY, '"Why?" she asked.', STORY[1], "--"]
    doc = from_sentences(each_nlp, sentences)
    random = numpy.random.default_rng(0)
    orders = [
        random.permutation(8)[: random.integers(3, 9)].tolist() for _ in range(12)
    ]
    rescored = [
        from_sentences(each_nlp, [sentences[i] for i in order]) for order in orders
    ]
    found = each_nlp.get_pipe("coherence").score_orders(doc, orders)
    assert found == pytest.approx([d._.coherence for d in rescored], abs=1e-5)
    assert len(set(found)) > 4


def test_paragraph_breaks_leak_no_order(each_nlp):
    pipe, orders = (
        each_nlp.get_pipe("coherence"),
        list(itertools.permutations(range(5))),
    )
    broken = each_nlp("\n\n".join(STORY[:2]) + " " + " ".join(STORY[2:]))
    expected = pipe.score_orders(each_nlp(TEXT), orders)
    assert pipe.score_orders(broken, orders) == pytest.approx(expected, abs=1e-5)


def test_short_orders_score_none(each_nlp):
    pipe, doc = each_nlp.get_pipe("coherence"), each_nlp(TEXT)
    assert pipe.score_orders(doc, []) == []
    found = pipe.score_orders(doc, [[], [3], range(5), numpy.arange(5)])
    assert found == pytest.approx([None, None, doc._.coherence, doc._.coherence])
    assert pipe.score_orders(each_nlp(""), [[]]) == [None]


@pytest.mark.parametrize(
    "order", [[0, 5], [-1, 0], [1, 1], [0.0, 1], [True, False], 1, "01", [[0]]]
)
def test_a_bad_order_is_refused(nlp, order):
    with pytest.raises(ValueError, match="has 5 sentences"):
        nlp.get_pipe("coherence").score_orders(nlp(TEXT), [order])


def test_a_second_run_replaces_the_values(each_nlp):
    doc = each_nlp(TEXT)
    sentences = list(doc.sents)
    starts = doc.to_array("SENT_START")
    starts[sentences[1].start] = starts[1]
    doc.from_array(["SENT_START"], starts)
    each_nlp(doc)
    assert len(scores(doc)) == 5
    assert (sentences[1]._.coherence, sentences[1]._.topic) == (None, None)


def test_missing_sentences_name_the_fix():
    nlp = spacy.blank("en")
    nlp.add_pipe("coherence")
    with pytest.raises(ValueError, match="sentencizer"):
        nlp(TEXT)


def test_an_unknown_setting_is_refused():
    with pytest.raises(ValueError, match="window"):
        spacy.blank("en").add_pipe("coherence", config={"window": 3})


def test_it_joins_a_pipeline_without_vectors():
    nlp = pytest.importorskip("en_core_web_sm").load()
    nlp.add_pipe("topic_comment")
    nlp.add_pipe("coherence")
    assert nlp(TEXT)._.coherence > nlp(" ".join(reversed(STORY)))._.coherence
    given = [STORY[0] + " " + STORY[1], "and then", "some more"]
    assert sentence_texts(from_sentences(nlp, given)) == given


def test_initialize_keeps_the_weights(each_nlp):
    doc = each_nlp(TEXT)
    nlp = spacy.blank("en", vocab=each_nlp.vocab)
    pipe = nlp.add_pipe("coherence", source=each_nlp)
    nlp.initialize()
    assert pipe.score_orders(doc, [range(5)]) == pytest.approx([doc._.coherence])


def test_a_method_without_weights_ignores_updates():
    nlp = load_with(COSINE)
    pipe = nlp.get_pipe("coherence")
    assert not pipe.is_trainable
    assert pipe.update([Example(nlp.make_doc(TEXT), nlp(TEXT))]) == {}


def test_training_says_once_that_it_drops_the_judge(nlp, caplog):
    tuned = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    for _ in range(2):
        examples = [Example(nlp.make_doc(TEXT), nlp(TEXT))]
        tuned.get_pipe("coherence").update(examples, sgd=Adam(0.001))
    (message,) = caplog.messages
    assert "drops the judge" in message
    assert "a finding by its score alone" in message


class TestExtensions:
    def test_two_instances_keep_their_own_values(self, nlp):
        both = spacy_coherence.load()
        both.add_pipe(
            "coherence", "cosine", config={"model": COSINE, "extension": "cos"}
        )
        doc = both(TEXT)
        assert scores(doc) == scores(nlp(TEXT))
        assert scores(doc, "cos") == scores(load_with(COSINE)(TEXT))

    def test_two_instances_under_one_name_warn(self):
        with pytest.warns(UserWarning, match="its own `extension`"):
            spacy_coherence.load().add_pipe("coherence", "again")

    @pytest.mark.parametrize("name", ["", "two words", "topic"])
    def test_a_bad_name_is_refused(self, name):
        with pytest.raises(ValueError, match="`extension`"):
            load_with(COSINE, extension=name)

    def test_anothers_value_is_not_overwritten(self, nlp):
        doc = nlp.make_doc(TEXT)
        doc._.coherence = {"first_order_coherence": 0.5}
        with pytest.raises(ValueError, match="'extension'"):
            nlp(doc)
        assert doc._.coherence == {"first_order_coherence": 0.5}

    def test_overwriting_ours_warns(self, nlp):
        doc = nlp(TEXT)
        with pytest.warns(UserWarning, match="'extension'"):
            doc._.coherence = {}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            nlp.make_doc(TEXT)._.coherence = {}

    def test_anothers_getter_is_not_replaced(self):
        Doc.set_extension("taken", getter=len)
        with pytest.raises(ValueError, match="'extension'"):
            load_with(COSINE, extension="taken")
        assert Doc.remove_extension("taken")[2] is len

    def test_a_removed_extension_comes_back(self, nlp):
        expected = values(nlp(TEXT))
        Doc.remove_extension("coherence")
        assert values(nlp(TEXT)) == expected


class TestFromSentences:
    def test_the_sentences_are_exactly_those_given(self, nlp):
        given = ["Two. In one.", "no stop", " padded\n\nand broken ", "'"]
        assert sentence_texts(from_sentences(nlp, iter(given))) == [
            s.strip() for s in given
        ]

    def test_no_sentences_give_an_empty_doc(self, nlp):
        assert scores(from_sentences(nlp, [])) == [None]

    @pytest.mark.parametrize("blank", ["", " \n", None])
    def test_a_blank_one_is_refused(self, nlp, blank):
        with pytest.raises(ValueError, match="index 1"):
            from_sentences(nlp, ["Fine.", blank])

    def test_a_string_is_refused(self, nlp):
        with pytest.raises(ValueError, match="list of sentences"):
            from_sentences(nlp, TEXT)

    def test_the_length_limit_is_on_the_whole(self, nlp):
        with pytest.raises(ValueError, match="max_length"):
            from_sentences(nlp, ["word " * 100_001] * 2)


class TestLoad:
    def test_components(self, nlp):
        assert nlp.pipe_names == ["senter", "tagger", "topic_comment", "coherence"]

    @pytest.mark.parametrize("how", ["exclude", "disable"])
    def test_the_default_needs_no_tagger(self, nlp, how):
        lean = spacy_coherence.load(**{how: ["tagger", "topic_comment"]})
        assert lean.pipe_names == ["senter", "coherence"]
        assert scores(lean(TEXT)) == scores(nlp(TEXT))

    def test_another_senter_can_stand_in(self, nlp):
        other = spacy_coherence.load(exclude="senter")
        other.add_pipe("sentencizer", first=True)
        assert values(other(TEXT)) == values(nlp(TEXT))

    def test_a_method_by_name(self):
        config = {"components.coherence.model.w_tt": 1.0}
        nlp = spacy_coherence.load(method="cosine-nouns", config=config)
        expected = load_with({**COSINE, "terms": "nouns", "w_tt": 1.0})
        assert scores(nlp(TEXT)) == scores(expected(TEXT))

    @pytest.mark.parametrize(
        ("method", "fix"), [("window", "needs training"), ("best", "'contextual'")]
    )
    def test_a_method_that_cannot_be_loaded(self, method, fix):
        with pytest.raises(ValueError, match=fix):
            spacy_coherence.load(method=method)

    def test_dotted_overrides(self):
        nlp = spacy_coherence.load(config={"components.coherence.model": COSINE})
        assert nlp.get_pipe("coherence").model_name.startswith("weighted_cosine/")
