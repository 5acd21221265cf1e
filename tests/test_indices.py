import json
import math
import re
import statistics
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import numpy
import pytest
import spacy
from hypothesis import given, strategies
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

import spacy_coherence
from spacy_coherence import explain, indices
from spacy_coherence.analysis.cohesion import INDICES
from spacy_coherence.extensions import store_sentence_values

from .helpers import (
    OTHER_TEXT,
    STORY,
    TEXT,
    cosine_pipeline,
    tagged_doc,
    tagged_sentences,
)

COSINE = cosine_pipeline()
PLAIN = spacy.blank("en")
PLAIN.add_pipe("sentencizer")

# Content lemmas, with a bar before the finite verb:
#   storm | hit school;  storm | hit roof;  a new paragraph:
#   roof | leak storm hit school;  worker | repair leak left;  | good news
WORKED = [
    "The/DT storm hit/VBD the/DT school ./.",
    "However/RB ,/, the/DT storm hit/VBD its/PRP$ roofs/NNS ./. ¶/_SP",
    "The/DT roof leaked/VBD because/IN that/DT storm hits/VBZ schools/NNS ./.",
    "Workers/NNS repaired/VBD the/DT leak and/CC they/PRP left/VBD ./.",
    "Good/JJ news ./.",
]
BY_HAND = {
    "n_words": 28,
    "n_sentences": 5,
    "n_paragraphs": 2,
    "sentence_length": 28 / 5,
    "sentence_content_overlap": (2 + 3 + 1 + 0) / (3 + 5 + 4 + 2),
    "sentence_noun_overlap": (1 + 2 + 0 + 0) / (2 + 3 + 2 + 1),
    "sentence_verb_overlap": (1 + 1 + 0) / (1 + 2 + 2),
    "sentence_function_overlap": (1 + 1 + 1) / (3 + 3 + 3),
    "paragraph_content_overlap": 4 / 10,
    "paragraph_noun_overlap": 3 / 6,
    "paragraph_verb_overlap": 1 / 4,
    "paragraph_function_overlap": 1 / 5,
    # By VECTORS the sentences are (1, 0), (1, 0), (1, 1), (0, 2) and nothing.
    "sentence_similarity": (1 + 0.5**0.5 + 0.5**0.5) / 3,
    "paragraph_similarity": 1 / 10**0.5,
    "context_similarity": (1 + 0.5**0.5 + 1 / 10**0.5) / 3,
    "addition_connectives": 1000 / 28,
    "contrast_connectives": 1000 / 28,
    "cause_connectives": 1000 / 28,
    "condition_connectives": 0,
    "time_connectives": 0,
    "elaboration_connectives": 0,
    "opening_connectives": 1 / 4,
    "pronouns": 2000 / 28,
    "pronoun_noun_ratio": 2 / 10,
    "demonstratives": 1000 / 28,
    "given_words": (2 + 4 + 1 + 0) / 14,
    "mattr": None,
    "content_mattr": None,
    "mtld": None,
    "tt_links": 1 / 6,
    "ct_links": 1 / 6,
    "tc_links": 1 / 6,
    "cc_links": 3 / 6,
    "constant_progression": 1 / 4,
    "linear_progression": 1 / 4,
    "other_progression": 1 / 4,
    "no_progression": 1 / 4,
    "topic_length": (2 + 3 + 2 + 1) / 4,
    # From SCORES and FAULTS.
    "coherence": 0.5,
    "coherence_spread": ((0.09 + 0.09 + 0.04 + 0.04 + 0.16) / 4) ** 0.5,
    "weak_sentences": 3 / 5,
    "gap_faults": None,
    "misplaced_faults": None,
    "stray_faults": 2 / 5,
    "repeat_faults": 1 / 5,
    "connective_faults": None,
    "garbled_faults": 0,
    "cut_off_faults": 0,
    "contradiction_faults": None,
    "reference_faults": None,
}
VECTORS = {"storm": [1, 0], "leaked": [0, 1], "leak": [0, 2], "the": [5, 5]}
SCORES = [0.7, 0.1, 0.2, 0.2, 0.8]
FAULTS = [None, "stray", "repeat", "stray", None]


def plant(doc, name, values):
    chars = [(s.start_char, s.end_char) for s in doc.sents]
    store_sentence_values(doc, name, chars, values)


@pytest.fixture(scope="module")
def worked(nlp):
    blank = spacy.blank("en")
    for word, vector in VECTORS.items():
        blank.vocab.set_vector(word, numpy.array(vector, "float32"))
    draft = tagged_doc(blank.vocab, *WORKED)
    doc = Doc(
        blank.vocab,
        words=[token.text.replace("¶", "\n\n") for token in draft],
        tags=[token.tag_ for token in draft],
        sent_starts=[token.is_sent_start for token in draft],
    )
    doc = nlp.get_pipe("coherence")(nlp.get_pipe("topic_comment")(doc))
    doc._.coherence = 0.5
    plant(doc, "coherence", SCORES)
    plant(doc, "coherence_fault", FAULTS)
    return doc


@pytest.mark.parametrize("name", INDICES)
def test_each_index_on_a_text_that_was_worked_by_hand(worked, name):
    assert indices(worked)[name] == pytest.approx(BY_HAND[name])


@pytest.mark.parametrize("fault", ["gap", "misplaced", "connective", "garbled"])
def test_a_fault_has_a_share_if_the_model_can_name_it(worked, fault):
    doc = worked.copy()
    doc._.coherence_named_faults = f"stray {fault}"
    plant(doc, "coherence_fault", [fault, None, fault, fault, None])
    shares = {k: v for k, v in indices(doc).items() if k.endswith("_faults")}
    assert shares == dict.fromkeys(shares) | {"stray_faults": 0, f"{fault}_faults": 0.6}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If it rains, stay unless told.", {"condition": 2}),
        ("First, wait until noon, then go.", {"time": 3}),
        ("For example, fruits such as figs.", {"elaboration": 2}),
        ("It was so cold on the first day.", {}),
        ("It was cold, so we left and so did he.", {"cause": 2, "addition": 1}),
        ("We go even if it rains, even though it is late.", {"contrast": 2}),
        ("They let him in. Addition was his hobby.", {}),
        ("As a result, HOWEVER, it fell.", {"cause": 1, "contrast": 1}),
    ],
)
def test_connectives_go_by_their_longest_match_and_their_place(text, expected):
    found = indices(PLAIN(text))
    counts = {
        name.removesuffix("_connectives"): round(rate * found["n_words"] / 1000)
        for name, rate in found.items()
        if name.endswith("_connectives") and name != "opening_connectives" and rate
    }
    assert counts == expected


def test_that_is_a_demonstrative_only_by_its_tag():
    doc = tagged_doc(PLAIN.vocab, "Say/VB that/IN that/DT fits/VBZ these/DT")
    assert indices(doc)["demonstratives"] == 400


def words_doc(words):
    return Doc(PLAIN.vocab, words, sent_starts=[i == 0 for i in range(len(words))])


def test_variety_by_hand():
    # Every window has 10 words. A stretch ends at 10 / 14, and 4 words are left over.
    found = indices(words_doc([f"w{i % 10}" for i in range(60)]))
    assert found["mattr"] == pytest.approx(10 / 50)
    assert found["content_mattr"] == pytest.approx(10 / 25)
    assert found["mtld"] == pytest.approx(60 / 4)
    # No stretch ends: 45 / 50 has fallen by 0.1, of the 0.28 that would end one.
    words = [f"w{i % 45}" for i in range(50)]
    assert indices(words_doc(words))["mtld"] == pytest.approx(50 / (0.1 / 0.28))
    assert indices(words_doc([f"w{i}" for i in range(50)]))["mtld"] is None


@given(strategies.lists(strategies.integers(0, 40), min_size=50, max_size=90))
def test_mattr_is_the_mean_over_every_window(numbers):
    windows = [numbers[i : i + 50] for i in range(len(numbers) - 49)]
    expected = statistics.fmean(len(set(window)) / 50 for window in windows)
    found = indices(words_doc([f"w{n}" for n in numbers]))
    assert found["mattr"] == pytest.approx(expected)


def test_variety_does_not_fall_with_length():
    words = [f"w{n}" for n in numpy.random.default_rng(0).integers(60, size=6000)]
    short, long = indices(words_doc(words[:600])), indices(words_doc(words))
    for name in ("mattr", "content_mattr", "mtld"):
        assert long[name] == pytest.approx(short[name], rel=0.1)


@given(tagged_sentences)
def test_overlap_and_links_match_plain_counts(sentences):
    doc = COSINE(tagged_doc(COSINE.vocab, *sentences))
    found = indices(doc)
    kept = [s for s in doc.sents if any(token.is_alpha for token in s)]
    bags = [{t.lower_ for t in s if t.is_alpha and not t.is_stop} for s in kept]
    pairs = list(zip(bags, bags[1:], strict=False))
    total = sum(len(later) for _, later in pairs)
    shared = sum(len(earlier & later) for earlier, later in pairs)
    assert found["sentence_content_overlap"] == (shared / total if total else None)
    records = [r for r in explain(doc) if r.sentence in kept[1:]]
    links = Counter(link.kind for record in records for link in record.links)
    for kind in ("TT", "CT", "TC", "CC"):
        expected = links[kind] / links.total() if links else None
        assert found[f"{kind.lower()}_links"] == expected
    for kind in ("constant", "linear", "other", "none"):
        count = sum(record.progression == kind for record in records)
        name = f"{kind.replace('none', 'no')}_progression"
        assert found[name] == (count / len(records) if records else None)


@pytest.mark.parametrize("text", ["", " \n\n ", "... !"])
def test_a_text_without_a_word_has_no_indices(nlp, text):
    assert indices(nlp(text)) == dict.fromkeys(INDICES)


def test_one_sentence_has_only_what_needs_no_other(nlp):
    found = indices(nlp(STORY[0]))
    assert list(found) == list(INDICES)
    rates = {name for name in INDICES if name.endswith("_connectives")}
    assert {name for name, value in found.items() if value is not None} == {
        *("n_words", "n_sentences", "n_paragraphs", "sentence_length", "topic_length"),
        *("pronouns", "pronoun_noun_ratio", "demonstratives"),
        *(rates - {"opening_connectives"}),
    }


@given(strategies.text("aB .,\n\u00e9\u200b1-", max_size=40))
def test_any_text_gives_plain_floats_or_none(nlp, text):
    for value in indices(nlp(text)).values():
        assert value is None or (type(value) is float and math.isfinite(value))


def test_layout_and_unicode_form_change_nothing(nlp):
    text = f"{TEXT} It wasn't the café's fault.\n\n{OTHER_TEXT}"
    other = unicodedata.normalize(
        "NFD", text.replace("'", "’").replace(" the ", "\nthe  ")
    )
    other = other.replace("fl", "\ufb02").replace("classrooms", "class\xadrooms")
    assert indices(nlp(other)) == pytest.approx(indices(nlp(text)), abs=1e-5)


def test_the_shipped_vectors_know_related_words(nlp):
    near, far = (
        indices(nlp(f"The doctor saw the patient. The {rest}."))["sentence_similarity"]
        for rest in ("nurse ran the hospital", "volcano buried the wheat")
    )
    assert near > far + 0.2


def test_a_pipeline_that_lacks_a_part_lacks_only_its_indices(nlp):
    bare, whole = indices(PLAIN(TEXT)), indices(nlp(TEXT))
    lost = {name for name in INDICES if bare[name] != whole[name]}
    assert all(bare[name] is None for name in lost)
    assert {"sentence_noun_overlap", "topic_length", "coherence"} <= lost
    assert not {"sentence_content_overlap", "sentence_similarity", "pronouns"} & lost


def test_a_parsed_pipeline_gives_them_too(english_sm):
    found = indices(english_sm("The storm hit two schools. The school had no roof."))
    assert found["sentence_noun_overlap"] == 1 / 2
    assert found["coherence"] is None


def test_other_languages_have_lemmas_but_no_word_lists():
    nlp = spacy.blank("da")
    nlp.add_pipe("sentencizer")
    found = indices(nlp("Hunden sover. Hunde spiser."))
    assert found["sentence_content_overlap"] == 1 / 2
    for name in ("cause_connectives", "pronouns", "sentence_similarity"):
        assert found[name] is None


def test_a_language_without_a_dictionary_keeps_its_forms():
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    found = indices(nlp("Cats ate fish. Fish bit cat."))
    assert found["sentence_content_overlap"] == 1 / 3


def test_a_stored_doc_has_the_same_indices(nlp):
    doc = nlp(TEXT)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (stored,) = DocBin().from_bytes(data).get_docs(Vocab())
    assert indices(stored) == indices(doc)
    assert json.loads(json.dumps(indices(doc))) == indices(doc)


def test_scores_are_read_under_their_own_name():
    nlp = spacy_coherence.load(
        method="cosine", config={"components.coherence.extension": "flow"}
    )
    doc = nlp(TEXT)
    assert indices(doc, extension="flow")["coherence"] == doc._.flow > 0
    assert indices(doc)["coherence"] is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TEXT, "nlp\\(text\\)"),
        (lambda: PLAIN.make_doc(TEXT), "sentence boundaries"),
        (lambda: Doc(Vocab(), ["a"], sent_starts=[True]), "no language"),
    ],
)
def test_bad_input_names_the_fix(make, message):
    with pytest.raises(ValueError, match=message):
        indices(make())


def test_lemmas_link_words_but_leave_the_cosine_as_it_was():
    doc = COSINE(tagged_doc(COSINE.vocab, "repair is/VBZ", "Repairs cost/VBP", "cost"))
    first, _ = explain(doc)
    assert [(a.text, b.text, kind) for a, b, kind in first.links] == [
        ("repair", "Repairs", "TT")
    ]
    assert first.score == 0


def test_a_noun_that_is_also_a_verb_form_meets_its_plural():
    doc = tagged_doc(PLAIN.vocab, "meeting", "meetings")
    assert indices(doc)["sentence_content_overlap"] == 1


def test_the_pipelines_own_lemmas_come_first():
    doc = tagged_doc(PLAIN.vocab, "saw cats", "seeing cat")
    assert indices(doc)["sentence_content_overlap"] == 1
    doc[0].lemma_ = "saw"
    assert indices(doc)["sentence_content_overlap"] == 1 / 2


def test_scoring_does_not_import_the_dictionary():
    code = (
        "import sys, spacy_coherence; spacy_coherence.load()('It rains. We stay.');"
        "sys.exit('simplemma' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_docs_define_each_index():
    page = (Path(__file__).parents[1] / "docs" / "indices.md").read_text("utf-8")
    _, _, tables = page.partition("## The indices")
    names = "".join(re.findall(r"^\| (`[^|]*)", tables, re.M))
    assert sorted(re.findall(r"\w+", names)) == sorted(INDICES)


def test_part_of_a_compound_is_no_connective(nlp):
    doc = nlp("First-year pupils like the after-school club. It is their twenty-first.")
    assert indices(doc)["time_connectives"] == 0
