import textwrap
import unicodedata

import pytest
from hypothesis import given, strategies
from spacy.tokens import Doc

import spacy_coherence

from .helpers import STORY, TEXT, sentence_texts

TYPED = [
    "Dr. Smith met Mr. J. K. Jones on Jan. 5.|They talked for an hour.",
    "The U.S. Army left in May.|It took a week, i.e. longer than planned.",
    '"Why?" he asked.|"Because," said Mary.|"It\'s late."|She left.',
    'He shouted, "Stop!"|But nobody stopped.',
    "It cost $3.50 (see Fig. 2).|Sgt. Day paid at No. 10 Hill Road.",
    "They are shown in Figure 3.|Twenty of them died.",
    "We waited and waited...|Then it ended.",
    "She left at 5 p.m. and came back later.|Was that wise?|No!",
    "Smith et al. (2019) found no effect.|(Others did.)|We tried again.",
    "the club wants to sell him .|he is on course to win the title .",
    "Zoë ran the café.|Her well-known cakes sold out--every day.",
]


@pytest.mark.parametrize("sample", TYPED)
def test_abbreviations_and_quotes(nlp, sample):
    sentences = sample.split("|")
    assert sentence_texts(nlp(" ".join(sentences))) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["A heading\n\n", "the text goes on"],
        ["A heading\r\n \r\n", "the text goes on"],
        ["\n\n  The text starts late.\n", "It goes\non and on.\n\n"],
        ["To buy\n", "- eggs\n", "- brown bread\n", "• milk"],
        ["Steps\n", "1. Boil the water. ", "Wait.\n", "2. Add tea\n", "3) Drink it"],
        ["Pick one:\n", "(a) this\n", "(b) that"],
        ["He was barely\n21. ", "Then he left\n- or so they say."],
    ],
)
def test_layout(nlp, sentences):
    assert [s.text_with_ws for s in nlp("".join(sentences)).sents] == sentences


def test_a_sentence_a_line():
    nlp = spacy_coherence.load(config={"components.senter.line_per_sentence": True})
    lines = ["no stop here", "One line. One sentence.", "and the last"]
    assert sentence_texts(nlp("\n".join(lines) + "\n")) == lines


def test_unpunctuated_text_is_not_one_huge_sentence(nlp):
    doc = nlp(TEXT.lower().replace(".", "") * 20)
    assert max(len(sentence) for sentence in doc.sents) <= 120
    assert doc._.coherence is not None


def test_boundaries_that_are_set_are_kept(nlp):
    words = ["It", "rained", ".", "We", "left", "and", "slept"]
    starts = [True, False, False, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=starts))
    assert sentence_texts(doc) == ["It rained . We left", "and slept"]


def test_a_parse_is_kept(nlp):
    doc = Doc(
        nlp.vocab, ["Go", "home", ".", "Now"], heads=[0, 0, 0, 0], deps=["dep"] * 4
    )
    assert [token.head.i for token in nlp(doc)] == [0, 0, 0, 0]
    assert len(list(doc.sents)) == 1


def curl(text):
    opened = (" " + text).replace(' "', " “")[1:]
    return opened.replace('"', "”").replace("'", "’")


TYPESETTINGS = {
    "nfd": lambda text: unicodedata.normalize("NFD", text),
    "curly": curl,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "double spaces": lambda text: text.replace(" ", "  "),
    "padded": lambda text: f"\n\t{text} \n\n",
    **{
        f"wrapped at {n}": lambda text, n=n: textwrap.fill(text, n)
        for n in (17, 23, 40)
    },
    "crlf": lambda text: textwrap.fill(text, 31).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("typeset", TYPESETTINGS.values(), ids=TYPESETTINGS)
def test_typesetting_changes_no_tag_or_score(nlp, typeset):
    text = " ".join([*STORY, *TYPED]).replace("|", " ")
    clean, doc = nlp(text), nlp(typeset(text))
    assert doc.text == typeset(text) != text
    assert [t.tag_ for t in doc if not t.is_space] == [t.tag_ for t in clean]
    assert {t.tag_ for t in doc if t.is_space} <= {"_SP"}
    found = [s._.coherence for s in doc.sents]
    assert found == pytest.approx([s._.coherence for s in clean.sents], abs=1e-5)
    assert doc._.coherence == pytest.approx(clean._.coherence, abs=1e-5)


@given(strategies.text('aeA1.!-’“"( \n\xa0\u0301\u0323é😀', max_size=120))
def test_any_text_is_kept_as_it_is(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert doc._.coherence is None or 0 <= doc._.coherence <= 1


def test_a_long_unbroken_stretch_is_one_token(nlp):
    # spaCy would peel it a character at a time, searching the rest each time.
    assert len(nlp.make_doc("!?" * 2000)) <= 6


@pytest.mark.parametrize("setting", [{"max_tokens": 3}, {"line_per_sentence": "no"}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        spacy_coherence.load(config={"components": {"senter": setting}})


def test_a_curly_quote_keeps_the_tokenizers_norms(nlp):
    assert [token.norm_ for token in nlp.make_doc("I can’t")] == ["i", "can", "not"]
