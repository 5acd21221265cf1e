import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.window.encoders import binarize

from .window_helpers import bracket, parsed, window_pipeline


def nested(trees, leaves):
    def expand(node):
        if node < trees.n_leaves:
            return leaves[node]
        return tuple(map(expand, trees.children[node - trees.n_leaves]))

    return [expand(root) for root in trees.roots]


def trees_of(*docs):
    sentences = Sentences.with_words(docs)
    trees = binarize(sentences.heads, sentences.lengths)
    return nested(trees, [t.text for doc in docs for t in doc if not t.is_space])


@st.composite
def dependency_trees(draw):
    """The heads of any tree, projective or not."""
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = [order[0]] * len(order)
    for n_placed, token in enumerate(order[1:], 1):
        heads[token] = draw(st.sampled_from(order[:n_placed]))
    return heads


def test_a_verb_joins_its_object_before_its_subject():
    words = ["The", "old", "cat", "ate", "a", "fish", "."]
    doc = parsed(Vocab(), [(words, [2, 2, 3, 3, 5, 3, 3]), (["Yes"], [0])])
    subject, predicate = ("The", ("old", "cat")), (("ate", ("a", "fish")), ".")
    assert trees_of(doc) == [(subject, predicate), "Yes"]


@given(st.lists(dependency_trees(), min_size=1, max_size=4))
def test_binarize_agrees_with_plain_recursion(sentences):
    heads, expected = [], []
    for tree in sentences:
        expected.append(bracket(range(len(heads), len(heads) + len(tree)), tree))
        heads += [len(heads) + head for head in tree]
    lengths = numpy.array([len(tree) for tree in sentences])
    trees = binarize(numpy.array(heads), lengths)
    assert nested(trees, range(len(heads))) == expected
    assert numpy.bincount(trees.sentence_ids).tolist() == (2 * lengths - 1).tolist()


def test_a_first_token_that_heads_all_makes_a_chain():
    trees = binarize(numpy.array([0, 0, 0, 3, 3]), numpy.array([3, 2]))
    leaves = ["h0", "a", "b", "h0'", "c"]
    assert nested(trees, leaves) == [(("h0", "a"), "b"), ("h0'", "c")]
    assert trees.sentence_ids.tolist() == [0, 0, 0, 1, 1, 0, 0, 1]


def test_sentences_share_their_steps():
    lengths = numpy.array([4, 2, 3])
    levels = binarize(numpy.repeat([0, 4, 6], lengths), lengths).levels()
    assert [len(parents) for parents, _ in levels] == [3, 2, 1]


def test_whitespace_is_no_part_of_a_tree(nlp):
    plain = parsed(nlp.vocab, [(["Cats", "eat", "fish"], [1, 1, 1])])
    wrapped = parsed(nlp.vocab, [(["Cats", "\n", "eat", "fish"], [2, 0, 2, 2])])
    assert trees_of(plain, wrapped) == [("Cats", ("eat", "fish"))] * 2


@pytest.mark.parametrize(
    ("heads", "expected"),
    [([1, 2, 2, 2], ("a", ("b", "c"))), ([1, 1, 1, 2], ("a", ("b", "c")))],
    ids=["inner", "root"],
)
def test_a_word_under_whitespace_joins_the_root(nlp, heads, expected):
    doc = parsed(nlp.vocab, [(["a", "\n", "b", "c"], heads)])
    assert trees_of(doc) == [expected]


def test_a_boundary_set_after_parsing_cuts_the_tree(nlp):
    doc = parsed(nlp.vocab, [(["a", "b", "c", "d"], [1, 1, 1, 1])])
    doc.from_array(["SENT_START"], numpy.array([1, -1, 1, -1]).astype("uint64"))
    assert trees_of(doc) == [("a", "b"), ("c", "d")]


def test_a_missing_parse_is_named(nlp):
    doc = Doc(nlp.vocab, ["a", "b"], sent_starts=[True, True])
    with pytest.raises(ValueError, match="needs a dependency parse.*'parser'"):
        window_pipeline("Recursive")(doc)
