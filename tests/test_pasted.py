"""Text pasted from a PDF or a mail reads as it does when typed cleanly."""

import pytest
import spacy
import srsly
from hypothesis import given, strategies

from spacy_coherence import indices
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.arrays.texts import sentence_texts
from spacy_coherence.lang.spelling import mend

from .helpers import STORY, TEXT, scores

CLEAN = (
    "A fire broke out in the first floor office of a well-known firm. "
    "The staff couldn't find the fire because the office was full of smoke. "
    "They cannot use the floor, and the owners' files are lost. "
    "The firm's staff now work in the garden."
)
# Those that any tokenizer lets us undo, and those that take the embedded one.
IN_ANY_PIPELINE = {
    "hyphens": {
        "garden": "gar-\nden",
        "because": "be-\r\ncause",
        "owners": "own- \ners",
    },
    "a compound": {"well-known": "well-\nknown"},
    "a soft hyphen": {"office": "of\xad\nfice"},
    "a page break": {"office": "of-\n\n\ffice", "of smoke": "of\n\n\fsmoke"},
    "ligatures": {"ffi": "ﬃ", "fi": "ﬁ", "fl": "ﬂ", "ff": "ﬀ"},
    "doubled returns": {" the ": " the\r\r\n"},
    "reversed returns": {" the ": " the\n\r"},
    "controls beside spaces": {
        " the ": " the \x00 ",
        "fire": "fire\x07",
        "in ": "in \x1a",
    },
    **{repr(c): {" the ": f" the{c}", " of ": f" of\n{c}"} for c in "\f\v\x1c\x85"},
}
IN_OURS = {
    "two tokens in one word": {"cannot": "can-\nnot"},
    "controls for spaces": {"the fire": "the\x00fire", ". The": ".\x01The"},
    "an acute accent": {"'": "´"},
    "a grave accent": {"'": "`"},
    "marks": {"A fire": "\ufeffA \u200efire", "smoke.": "smoke\u200b.\u200b"},
}
PLAIN_TOKENIZER = {"@tokenizers": "spacy_coherence.PlainTokenizer.v1"}


def paste(changes):
    text = CLEAN
    for typed, pasted in changes.items():
        assert typed in text
        text = text.replace(typed, pasted)
    return text


def as_models_read(doc):
    return sentence_texts(Sentences.with_words([doc]))


@pytest.mark.parametrize("name", IN_ANY_PIPELINE | IN_OURS)
def test_every_method_scores_pasted_text_as_clean(each_nlp, name):
    text = paste((IN_ANY_PIPELINE | IN_OURS)[name])
    doc, clean = each_nlp(text), each_nlp(CLEAN)
    assert doc.text == text
    assert as_models_read(doc) == as_models_read(clean)
    assert clean._.coherence is not None
    assert scores(doc) == pytest.approx(scores(clean), abs=1e-5)


@pytest.fixture(scope="module")
def other_nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("coherence")
    return nlp


@pytest.mark.parametrize("name", IN_ANY_PIPELINE)
def test_so_does_the_component_in_another_pipeline(other_nlp, name):
    doc, clean = other_nlp(paste(IN_ANY_PIPELINE[name])), other_nlp(CLEAN)
    assert as_models_read(doc) == as_models_read(clean)
    assert scores(doc) == pytest.approx(scores(clean), abs=1e-5)


def test_no_word_is_joined_across_two_docs(other_nlp):
    docs = [other_nlp(text) for text in ("It is a gar-\n", "den of foxes.")]
    assert sentence_texts(Sentences.with_words(docs)) == [
        "It is a gar-",
        "den of foxes.",
    ]


PIECES = [*"aT1.?-´`[] \n\r\f\0\x85\xad\u200b\u0301ﬁﬆ¹", "can", "not", "The", "-\n"]


@given(strategies.lists(strategies.sampled_from(PIECES), max_size=40).map("".join))
def test_any_pasted_text_is_kept_as_it_is(nlp, other_nlp, text):
    for doc in (nlp(text), other_nlp(text)):
        assert doc.text == text
        assert doc._.coherence is None or 0 <= doc._.coherence <= 1


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("the gar-\nden gate", "the garden gate"),
        ("the gar- \r\n  den gate", "the garden gate"),
        ("the gar-\n\n\fden gate", "the garden gate"),
        ("the gar\xad\nden gate", "the garden gate"),
        ("the gar\x02den gate", "the garden gate"),
        ("THE GAR-\nDEN", "THE GARDEN"),
        ("Mr Mc-\nDonald", "Mr McDonald"),
        ("a thou-\nsand", "a thousand"),
        ("the of-\nﬁce", "the office"),
        ("die Versiche-\nrung", "die Versicherung"),
        ("a well-\nknown fact", "a well-known fact"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("anti-\nZorbian, DNA-\nlike, 5-\nyear", "anti-Zorbian, DNA-like, 5-year"),
        ("a Ph.D.-\nlevel course", "a Ph.D.-level course"),
        ("a ﬂat, stiﬀ waﬄe", "a flat, stiff waffle"),
        ("the\fgate\vis\x85shut", "the gate is shut"),
        ("the \x00gate\x07 is\x00shut\x7f.", "the gate is shut."),
        ("the gar\x00den", "the garden"),
        ("\ufeffthe ga\u200bte\u200e", "the gate"),
    ],
)
def test_mend(pasted, typed):
    assert mend(pasted) == typed


@pytest.mark.parametrize(
    "text",
    [
        "“It´s  a\tgate,”\r\nshe said.\xa0",
        "pre-\nand post-war",
        "a list:\n-\nitem",
        "a dash -\nthen more",
        "cut off-\n\nnew paragraph",
        "👩\u200d🔬 m² ½",
    ],
)
def test_mend_leaves_the_rest(text):
    assert mend(text) == text


@pytest.mark.parametrize(
    ("lang", "pasted", "typed"),
    [
        ("es", "El pun-\nto es claro.", "El punto es claro."),
        ("fr", "Il met son man-\nteau, de-\nmain.", "Il met son manteau, demain."),
        ("de", "Der Ein-\nund Ausgang.", "Der Ein- und Ausgang."),
        ("it", "Va al Mc-\nDonald.", "Va al McDonald."),
    ],
)
@pytest.mark.parametrize(
    "tokenizer", [{"@tokenizers": "spacy.Tokenizer.v1"}, PLAIN_TOKENIZER]
)
def test_english_words_mend_no_other_language(tokenizer, lang, pasted, typed):
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
    assert as_models_read(nlp(pasted)) == [typed]


@pytest.mark.parametrize("ending", [".[{}]", " [{}].", ".{}", ".[{}][9]"])
def test_citation_marks_change_no_score_and_no_index(nlp, ending):
    cited = nlp(" ".join(s[:-1] + ending.format(n) for n, s in enumerate(STORY, 1)))
    assert scores(cited) == pytest.approx(scores(nlp(TEXT)), abs=1e-5)
    overlaps = [indices(doc)["sentence_content_overlap"] for doc in (cited, nlp(TEXT))]
    assert overlaps[0] == overlaps[1]


def test_a_pipeline_that_was_saved_reading_them_as_words_still_does(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    cited = TEXT.replace(". ", ".[1] ")
    assert spacy.load(tmp_path)(cited)._.coherence == nlp(cited)._.coherence
    settings = srsly.read_json(tmp_path / "coherence" / "cfg")
    del settings["skips_citations"]
    srsly.write_json(tmp_path / "coherence" / "cfg", settings)
    assert abs(spacy.load(tmp_path)(cited)._.coherence - nlp(cited)._.coherence) > 0.001
