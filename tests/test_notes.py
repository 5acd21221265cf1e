"""Notes on paragraphs and whole texts, key sentences and the main point."""

import json

import numpy
import pytest
import spacy
from spacy.tokens import Doc, DocBin

import spacy_coherence as sc
from scripts.notes.packing import pack_judges
from spacy_coherence.extensions import DocValues
from spacy_coherence.faults import NOTES
from spacy_coherence.inputs import from_sentences
from spacy_coherence.layout import find_layout
from spacy_coherence.models.interface import settings_of
from spacy_coherence.models.judge import Judge
from spacy_coherence.models.notes import judging
from spacy_coherence.models.notes.outline import Outline, Verdict
from spacy_coherence.splitting.prose import read_prose

from .helpers import COSINE, load_with

TEXT = (
    "Our town needs a pool. Children swim in the river. The river is cold.\n\n"
    "My aunt bakes bread. She sells it on Fridays.\n\n"
    "A pool would be safe. It would bring jobs too."
)
OUTLINE = Outline(
    [
        Verdict("unparagraphed", 0, 3, 0.6, False, [1, 2]),
        Verdict("stray_paragraph", 3, 5, 0.9, True),
    ],
    key_sentences=[0, 4],
    main_point=5,
)


def with_outline(nlp, outline):
    doc = nlp(TEXT)
    doc._.coherence_notes = outline.to_stored()
    return doc


def through_docbin(doc):
    packed = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(packed).get_docs(spacy.vocab.Vocab()))


def through_json(doc):
    names = ["coherence", *(f"coherence_{field}" for field in DocValues._fields)]
    data = doc.to_json([*names, "coherence_blocks", "coherence_context"])
    return Doc(spacy.blank("en").vocab).from_json(json.loads(json.dumps(data)))


@pytest.mark.parametrize("store", [lambda doc: doc, through_docbin, through_json])
def test_stored_verdicts_are_worded(nlp, store):
    doc = store(with_outline(nlp, OUTLINE))
    stray, block = sc.notes(doc)
    assert (stray.kind, stray.confidence) == ("stray_paragraph", 0.9)
    assert (stray.is_sure, block.is_sure, stray.breaks) == (True, False, [])
    assert TEXT[stray.start : stray.end] == TEXT.split("\n\n")[1]
    assert "“My aunt bakes bread”" in stray.message
    assert [span.text.split()[0] for span in block.breaks] == ["Children", "The"]
    assert "“Children swim in the river” and “The river is cold”." in block.advice
    assert sc.main_point(doc).text == "A pool would be safe."
    keys = [paragraph.key_sentence.text.split()[0] for paragraph in sc.paragraphs(doc)]
    assert keys == ["Our", "She", "A"]


@pytest.mark.parametrize("kind", NOTES)
def test_a_long_list_of_sentences_is_cut_short(nlp, kind):
    doc = with_outline(nlp, Outline([Verdict(kind, 0, 7, 0.7, False, range(1, 7))]))
    (note,) = sc.notes(doc)
    said = note.message + note.advice
    assert ("and 2 more" in said) == (kind in ("circles", "unparagraphed"))
    assert "{" not in said


def test_the_same_words_are_quoted_once(nlp):
    doc = sc.from_sentences(nlp, ["We need a pool.", "It is hot.", "We need a pool."])
    outline = Outline([Verdict("circles", 0, 3, 0.7, False, [0, 2])])
    doc._.coherence_notes = outline.to_stored()
    assert sc.notes(doc)[0].message.endswith(": “We need a pool” and 1 more.")


@pytest.mark.parametrize("text", [TEXT, ""])
def test_a_method_without_a_model_of_notes_gives_none(text):
    doc = load_with(COSINE)(text)
    assert (sc.notes(doc), sc.main_point(doc)) == ([], None)


@pytest.mark.parametrize("function", [sc.notes, sc.main_point])
def test_an_unscored_doc_is_refused(nlp, function):
    with pytest.raises(sc.InputError, match="has no scores"):
        function(nlp.make_doc(TEXT))


def judge_by(feature, slope, bias):
    """A judge whose log-odds are a straight line in one feature."""
    output = numpy.array([[0, slope], [0, bias]], dtype=float)
    ones, hidden = numpy.ones(1), numpy.zeros((2, 0))
    return Judge([feature], ["fault"], 0 * ones, ones, hidden, output, 0.5, 0.2)


JUDGES = {
    "stray_paragraph": judge_by("seen", -40, 2),
    "unparagraphed": judge_by("size", 10, -17),
    "off_prompt": judge_by("prompt seen", -20, 1),
    judging.KEY: judge_by("length", 1, 0),
    judging.MAIN: judge_by("opens first", 2, -1),
    judging.BREAK: judge_by("length", -10, 13),
}


@pytest.fixture(scope="module")
def noting():
    nlp = sc.load(exclude=["tagger", "topic_comment"])
    settings_of(nlp.get_pipe("coherence").model).notes = pack_judges(JUDGES)
    return nlp


def kinds(doc):
    return [note.kind for note in sc.notes(doc)]


@pytest.mark.parametrize("store", [lambda doc: doc, through_docbin, through_json])
def test_a_quick_model_is_run_from_the_doc(noting, store):
    doc = store(noting(f"# A pool\n\n{TEXT}"))
    (note,) = sc.notes(doc)
    assert (note.kind, note.span.text.strip()) == (
        "stray_paragraph",
        TEXT.split("\n\n")[1],
    )
    # It shares only "it", so its log-odds are a little below the bias of 2.
    assert 0.8 < note.confidence < 1 / (1 + numpy.exp(-2))
    assert note.is_sure
    assert sc.main_point(doc).text.strip() == "Our town needs a pool."
    keys = [paragraph.key_sentence.text.split()[0] for paragraph in sc.paragraphs(doc)]
    assert keys == ["Our", "She", "A"]


def test_notes_that_a_later_release_stored_are_passed_over(nlp):
    doc, stored = nlp(TEXT), OUTLINE.to_stored()
    stored["notes"][0]["kind"] = "too_long"
    stored["notes"][1]["tone"] = stored["genre"] = "dry"
    doc._.coherence_notes = stored
    assert kinds(doc) == ["stray_paragraph"]


@pytest.mark.parametrize("stored", ["no", "abcd", pack_judges(JUDGES)[:-40]])
def test_damaged_notes_are_refused(nlp, stored):
    doc = nlp(TEXT)
    doc._.coherence_notes = stored
    with pytest.raises(sc.InputError, match="Score the text again"):
        sc.notes(doc)


def test_of_two_paragraphs_neither_is_a_stray(noting):
    assert kinds(noting(TEXT.rpartition("\n\n")[0])) == []


def test_a_text_without_a_score_has_no_notes(noting):
    assert noting("Alone.")._.coherence_notes is None


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (None, []),
        ("?!", []),
        ("POOLS for children?", []),
        ("Why dogs?", ["off_prompt"]),
    ],
)
def test_a_prompt_moves_the_notes_and_not_the_score(noting, prompt, expected):
    sentences = ["Our town needs a pool.", "Children swim in the river."]
    doc = from_sentences(noting, sentences, context=prompt)
    assert kinds(doc) == kinds(through_json(doc)) == expected
    assert doc._.coherence == sc.from_sentences(noting, sentences)._.coherence


def test_breaks_are_the_likeliest_that_leave_no_lone_sentence(noting):
    # The judge of breaks likes sentences of under four words, and the shortest best.
    long = "The children swim in the river."
    block = [long, "Go.", long, "It rains.", "We swim too.", long, "We go home.", long]
    (note,) = sc.notes(noting(" ".join(block)))
    assert [span.text for span in note.breaks] == ["It rains.", "We go home."]


def test_a_long_text_is_read_in_stretches(noting, monkeypatch):
    monkeypatch.setattr(judging, "_STRETCH", 7)
    doc = noting("\n\n".join([TEXT] * 3))
    starts = [note.start for note in sc.notes(doc)]
    assert starts == [TEXT.index("My") + i * (len(TEXT) + 2) for i in range(3)]


def test_features_by_hand(nlp):
    sentences = read_prose([nlp("Zorb quix. Zorb.\n\nZorb vrak.\n\nFlum.")])
    evidence = {"odds": numpy.array([1.0, 3.0, 5.0, 8.0])}
    ((_, shape),) = judging.find_shapes(sentences, find_layout(sentences), evidence)
    found = shape.of_paragraphs()
    # All four words are unknown, and so weigh the same. Stops weigh nothing.
    assert found["seen"] == pytest.approx([0.5, 0.5, 0], abs=0.01)
    assert found["words in text"] == pytest.approx([2 / 15**0.5, 2 / 12**0.5, 0])
    assert found["words bridged"][1] == 0
    assert found["odds"].tolist() == [2, 5, 8]
    assert found["odds of others"] == pytest.approx([6, 14 / 4, 16 / 5])
    assert shape.of_sentences()["odds above paragraph"].tolist() == [-1, 1, 0, 0]


@pytest.mark.parametrize(("repeat", "pair"), [(2, [0, 2]), (3, [1, 3])])
def test_a_text_that_circles_is_shown_its_likeliest_repeat(nlp, repeat, pair):
    texts = ["Zorb quix.", "Vrak flum.", "Quix zorb.", "Flum vrak."]
    sentences = read_prose([sc.from_sentences(nlp, texts)])
    evidence = {"marked repeat": numpy.eye(4)[repeat]}
    ((_, shape),) = judging.find_shapes(sentences, find_layout(sentences), evidence)
    assert shape.repeated_point() == pair


def test_training_drops_the_model_of_notes():
    nlp = sc.load(exclude=["tagger", "topic_comment"])
    model = nlp.get_pipe("coherence").model
    settings_of(model).notes = pack_judges(JUDGES)
    assert kinds(nlp.from_bytes(nlp.to_bytes())(TEXT)) == ["stray_paragraph"]
    settings_of(model).mark_tuned(model.name)
    assert kinds(nlp(TEXT)) == []


@pytest.mark.parametrize(("n_chars", "word"), [(12, "we"), (13, None), (0, None)])
def test_a_split_is_shown_only_between_two_tokens(nlp, n_chars, word):
    text = "It was late. The bus  didn’t we walked home in the dark."
    doc = nlp(text)
    splits = judging.place_splits(read_prose([doc]), numpy.array([0, n_chars]))
    doc._.coherence_notes = Outline(splits=splits).to_stored()
    first, second = doc.sents
    first._.coherence, second._.coherence, second._.coherence_fault = (
        1.0,
        0.0,
        "garbled",
    )
    (finding,) = sc.findings(doc)
    assert finding.split_at == (word and text.index(word))
    assert ("between “The bus didn’t” and “we walked home”" in finding.advice) == bool(
        word
    )
