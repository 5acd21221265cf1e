import math
from collections import Counter

import pytest
from hypothesis import given
from spacy.tokens import Doc

from .helpers import cosine_pipeline, scores, tagged_doc, tagged_sentences

WEIGHTS = {"w_tt": 0.11, "w_ct": 0.37, "w_tc": 0.59, "w_cc": 0.97}
PIPELINES = {t: cosine_pipeline(terms=t, **WEIGHTS) for t in ("content", "nouns")}


def reference_scores(sentences, terms):
    """Eq. 1 and 2, token by token."""

    def bag(tokens):
        return Counter(
            (t.lemma_ or t.text).lower()
            for t in tokens
            if not (t.is_stop or t.is_punct or t.is_space)
            and (terms == "content" or t.tag_.startswith("NN"))
        )

    def parts(sentence):
        finite = [t.tag_ in ("VBD", "VBP", "VBZ", "MD") for t in sentence]
        verb = finite.index(True) if any(finite) else 0
        return {"t": bag(sentence[:verb]), "c": bag(sentence[verb:])}

    def dot(a, b):
        return sum(a[term] * b[term] for term in a)

    links = []
    for earlier, later in zip(sentences, sentences[1:], strict=False):
        total = sum(
            WEIGHTS[f"w_{x}{y}"] * dot(parts(earlier)[x], parts(later)[y])
            for x in "tc"
            for y in "tc"
        )
        norm = math.sqrt(dot(bag(earlier), bag(earlier)) * dot(bag(later), bag(later)))
        links.append(total / norm if norm else 0.0)
    return sum(links) / len(links) if links else None, links


@pytest.mark.parametrize("terms", PIPELINES)
@given(sentences=tagged_sentences)
def test_agrees_with_the_plain_equations(terms, sentences):
    nlp = PIPELINES[terms]
    doc = nlp(tagged_doc(nlp.vocab, *sentences))
    worded = [s for s in doc.sents if any(t.is_alpha for t in s)]
    score, links = reference_scores(worded, terms)
    assert doc._.coherence == pytest.approx(score, abs=1e-9)
    assert [s._.coherence for s in worded[1:]] == pytest.approx(links, abs=1e-9)


def test_agrees_with_the_equations_on_a_real_pipeline(english_sm):
    text = (
        "Two dogs chased the cats. A cat hid from the dog. Its hiding place was dark."
    )
    doc = PIPELINES["content"](english_sm(text))
    assert doc._.coherence > 0
    assert doc._.coherence == pytest.approx(
        reference_scores(list(doc.sents), "content")[0]
    )


@pytest.mark.parametrize(
    ("first", "second", "weight"),
    [
        ("cats ate/VBD fish", "cats like/VBP milk", 0.25),
        ("dogs ate/VBD cats", "cats like/VBP milk", 0.5),
        ("cats ate/VBD fish", "dogs like/VBP cats", 0.75),
        ("dogs ate/VBD cats", "owls like/VBP cats", 1.0),
    ],
    ids=["TT", "CT", "TC", "CC"],
)
def test_each_link_has_the_papers_weight(first, second, weight):
    nlp = cosine_pipeline()
    doc = nlp(tagged_doc(nlp.vocab, first, second))
    assert scores(doc) == pytest.approx([weight / 3, None, weight / 3])


def test_counts_are_raw_and_the_norm_is_the_whole_sentences():
    nlp = cosine_pipeline()
    doc = nlp(tagged_doc(nlp.vocab, "cat ate/VBD cat cat", "cat slept/VBD"))
    # TT = 1, CT = 2; the norms are sqrt(3² + 1) and sqrt(2).
    assert doc._.coherence == pytest.approx((0.25 + 2 * 0.5) / math.sqrt(20))


def test_the_papers_two_examples_tie(english_sm):
    sentences = [
        "The Nibelung is the dwarf Alberich, and the ring in question is the one he "
        "fashions from the Rhine Gold.",
        "Wagner's opera title Der Ring des Nibelungen is most literally rendered in "
        "English as The Ring of the Nibelung.",
    ]
    nlp = cosine_pipeline()
    doc = nlp(Doc.from_docs([english_sm(sentence) for sentence in sentences]))
    both = nlp.get_pipe("coherence").score_orders(doc, [[0, 1], [1, 0]])
    assert both == pytest.approx([0.2126, 0.2126], abs=1e-4)


def test_a_repeated_sentence_scores_one_and_no_more():
    nlp = cosine_pipeline(w_tt=1, w_ct=1, w_tc=1, w_cc=1)
    assert nlp(tagged_doc(nlp.vocab, *["cat dog bone"] * 3))._.coherence == 1


def test_only_stop_words_link_with_zero():
    nlp = cosine_pipeline()
    assert scores(nlp(tagged_doc(nlp.vocab, "it is/VBZ", "it is/VBZ"))) == [0, None, 0]


def test_nouns_follow_pos_before_tags():
    nlp = cosine_pipeline(terms="nouns")
    doc = tagged_doc(nlp.vocab, "cats swim", "cats swim dogs")
    for token, pos in zip(doc, ["PROPN", "VERB", "NOUN", "VERB", "NOUN"], strict=True):
        token.pos_ = pos
    assert nlp(doc)._.coherence == pytest.approx(1 / math.sqrt(2))


def test_nouns_need_a_part_of_speech():
    nlp = cosine_pipeline("de", terms="nouns")
    doc = Doc(nlp.vocab, ["Ja", "Nein"], morphs=["_", "_"], sent_starts=[True, True])
    with pytest.raises(ValueError, match="terms='content'"):
        nlp(doc)


@pytest.mark.parametrize("weight", [-0.1, 1.5, float("nan"), "0.5"])
def test_a_weight_is_a_number_from_zero_to_one(weight):
    with pytest.raises(ValueError, match="w_ct"):
        cosine_pipeline(w_ct=weight)


def test_unknown_terms_are_refused():
    with pytest.raises(ValueError, match="'content', 'nouns', not 'verbs'"):
        cosine_pipeline(terms="verbs")


def test_it_needs_topic_comment():
    nlp = cosine_pipeline()
    nlp.remove_pipe("topic_comment")
    with pytest.raises(ValueError, match=r"add_pipe\('topic_comment'\)"):
        nlp(tagged_doc(nlp.vocab, "cats", "cats"))
