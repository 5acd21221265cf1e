import statistics

import pytest
import spacy

import spacy_coherence
from spacy_coherence import explain, from_sentences, paragraphs

from .helpers import (
    COSINE,
    OTHER_TEXT,
    STORY,
    TEXT,
    cosine_pipeline,
    load_with,
    tagged_doc,
)


@pytest.mark.parametrize(
    ("second", "links", "progression"),
    [
        ("fish cat ran/VBD", [(2, 3, "CT"), (0, 4, "TT")], "constant"),
        ("fish fled/VBD cat", [(2, 3, "CT"), (0, 5, "TC")], "linear"),
        ("owl saw/VBD fish fish", [(2, 5, "CC")], "other"),
        ("the/DT owl saw/VBD", [], "none"),
    ],
)
def test_links_and_progression(second, links, progression):
    nlp = cosine_pipeline()
    (record,) = explain(nlp(tagged_doc(nlp.vocab, "Cat ate/VBD fish", second)))
    assert [
        (earlier.i, token.i, kind) for earlier, token, kind in record.links
    ] == links
    assert record.progression == progression


def test_a_record_for_each_sentence_after_the_first(each_nlp):
    doc = each_nlp(TEXT)
    records, later = explain(doc), list(doc.sents)[1:]
    assert [r.sentence for r in records] == later
    assert [r.score for r in records] == [s._.coherence for s in later]
    assert explain(each_nlp("")) == explain(each_nlp("One.")) == []


def test_links_pass_over_a_sentence_without_a_word(nlp):
    gap, second = explain(from_sentences(nlp, [STORY[0], "* * *", STORY[1]]))
    assert (gap.score, gap.weak, gap.links, gap.cues) == (None, False, [], [])
    assert [(link.earlier.text, link.kind) for link in second.links] == [
        ("storm", "TT")
    ]
    assert [r.score for r in explain(from_sentences(nlp, ["!", "?"]))] == [None]


def test_an_intruder_is_weak_and_the_rest_is_not(nlp):
    intruder = "Whisk the egg whites with a pinch of salt until the meringue is stiff."
    records = explain(from_sentences(nlp, [*STORY[:3], intruder, *STORY[3:]]))
    assert min(records, key=lambda record: record.score).index == 3
    assert records[2].weak is True
    assert not any(record.weak for record in explain(nlp(TEXT)))


def test_a_method_without_reference_prose_flags_nothing():
    records = explain(load_with(COSINE)(f"{TEXT} {OTHER_TEXT}"))
    assert 0 in [record.score for record in records]
    assert not any(record.weak for record in records)


@pytest.mark.parametrize(
    ("second", "cues"),
    [
        ('"They left," he said.', [("pronoun", "They")]),
        ("It’s over.", [("pronoun", "It")]),
        ("On the other hand, nobody was hurt.", [("connective", "On the other hand")]),
        ("On the island, nobody was hurt.", []),
        ("IT systems failed.", []),
        ("A storm reached the small island on Monday.", [("repeat", STORY[0])]),
    ],
)
def test_cues(nlp, second, cues):
    (record,) = explain(from_sentences(nlp, [STORY[0], second]))
    assert [(cue.kind, cue.span.text) for cue in record.cues] == cues


def test_english_cues_are_not_claimed_of_german():
    nlp = cosine_pipeline("de")
    words = ["Es", "regnet", "Also", "bleiben", "wir"]
    doc = spacy.tokens.Doc(
        nlp.vocab, words, morphs=["_"] * 5, sent_starts=[1, -1, 1, -1, -1]
    )
    assert explain(nlp(doc))[0].cues == []


def test_paragraph_scores(nlp):
    doc = nlp(f"\n\n{STORY[0]}\n{STORY[1]}\n\n***\n\n{OTHER_TEXT}")
    first, second = paragraphs(doc)
    assert [len(first.sentences), second.span.text] == [2, OTHER_TEXT]
    assert second.score == statistics.fmean(s._.coherence for s in list(doc.sents)[3:])
    assert paragraphs(nlp("")) == []
    assert paragraphs(nlp("?!")) == []


def test_another_extension():
    doc = load_with(COSINE, extension="cos")(TEXT)
    assert explain(doc, extension="cos")[0].score == list(doc.sents)[1]._.cos
    with pytest.raises(ValueError, match="`extension`"):
        explain(doc)


def test_what_is_missing_is_named(nlp):
    with pytest.raises(ValueError, match="store_user_data"):
        explain(nlp.make_doc(TEXT))


def test_without_topics_a_link_has_no_kind():
    first, *_ = explain(spacy_coherence.load(exclude="topic_comment")(TEXT))
    assert [(link.later.text, link.kind) for link in first.links] == [("storm", None)]


def test_a_text_in_place_of_a_doc_names_the_fix(nlp):
    for function in (explain, paragraphs, nlp.get_pipe("coherence").best_order):
        with pytest.raises(ValueError, match=r"not str.*nlp\(text\)"):
            function(TEXT)


def test_the_sentence_under_a_title_has_no_sentence_before_it():
    (record,) = spacy_coherence.explain_documents([f"Name: Ann Lee\n\n{TEXT}"])
    title, first, second, *_ = record.to_json()["sentences"]
    assert (title["coherence"], first["progression"]) == (None, None)
    assert first["findings"] == ""
    assert second["progression"]


@pytest.mark.parametrize("task", "score explain index reorder check".split())
def test_a_pipeline_in_place_of_a_scorer_names_the_fix(nlp, task):
    with pytest.raises(spacy_coherence.InputError, match="must be a Scorer"):
        list(getattr(spacy_coherence, f"{task}_documents")([TEXT], nlp))


def test_a_text_without_a_paragraph_has_a_row():
    (record,) = spacy_coherence.explain_documents(["?!"])
    (row,) = record.to_rows()
    assert (row["paragraph_index"], row["warning"]) == (None, "no_text")
