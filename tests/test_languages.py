"""Text in other languages than English. None of it needs an encoder."""

import pickle

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.util import registry
from thinc.api import Model

import spacy_coherence
from spacy_coherence import InputError, Scorer
from spacy_coherence.lang.identifying import identify
from spacy_coherence.lang.scripts import join_words, split_words
from spacy_coherence.models.interface import Scores, build_method, settings_of
from spacy_coherence.models.repetition import Phrases
from spacy_coherence.splitting.prose import read_prose

from .cli_helpers import records, run, write_lines
from .helpers import GERMAN, TEXT

pytest.importorskip("icu4py")
pytest.importorskip("py3langid")
pytest.importorskip("sentencex")

SPANISH = "La tormenta llegó a la isla el martes. Arrancó el techo de la escuela."
CHINESE = "星期二晚上，暴风雨袭击了小岛。暴风雨掀掉了学校的屋顶。"
ARABIC = "وصلت العاصفة إلى الجزيرة مساء الثلاثاء. اقتلعت العاصفة سقف المدرسة."
METHOD = "tests.ByLength.v1"


@registry.architectures(METHOD)
def build_by_length():
    """A link scores by the number of tokens in its later sentence."""

    def score(model, inputs, is_train):
        lengths, orders = inputs
        links = 1 / lengths[orders.pairs()[2]]
        return Scores.from_links(orders, links), None

    encoder = Model("lengths", lambda model, batch, is_train: (batch.lengths, None))
    model = build_method("by_length", encoder, Model("score", score))
    settings_of(model).calibration = settings_of(model).calibration._replace(
        weak_below=0.5
    )
    return model


def splitter(lang):
    return spacy_coherence.load(lang=lang, exclude="coherence")


def test_a_space_ends_a_long_enough_thai_sentence():
    clause = "พายุพัดหลังคาโรงเรียนเมื่อคืนวันอังคาร"
    doc = splitter("th")(" ".join([clause] * 12))
    assert {sentence.text.count(clause) for sentence in doc.sents} <= {3, 4}


@pytest.fixture(scope="module")
def chinese():
    return splitter("zh")


@given(st.text("雨风。 \n\u3000a😀“”", max_size=20))
def test_the_text_is_never_altered(chinese, text):
    assert chinese(text).text == text


def test_words_are_counted_in_a_script_without_spaces(chinese):
    sentences = read_prose([chinese(f"{CHINESE}暴风雨掀掉了学校的屋顶。")])
    phrases = Phrases.collect(sentences)
    first, second, n_shared = phrases.overlaps(numpy.arange(3), sentences.counts)
    best = n_shared.argmax()
    assert {first[best], second[best]} == {1, 2}
    assert 4 <= n_shared[best] == phrases.n_words[2] - 1
    assert join_words(split_words(CHINESE)) == CHINESE


@pytest.mark.parametrize(
    ("lang", "junk", "prose"),
    [
        ("zh", "手机、电脑、相机、耳机、电视、冰箱。" * 4, CHINESE * 3),
        ("es", "Inicio\n\nTienda\n\nBlog\n\nAyuda\n\n" * 2, f"{SPANISH} " * 3),
        ("ar", "12 40 55 81 17 الجدول 90. " * 4, f"{ARABIC} " * 3),
    ],
)
def test_junk_is_turned_down(lang, junk, prose):
    nlp = spacy_coherence.load(method=METHOD, lang=lang)
    settings_of(nlp.get_pipe("coherence").model).lang = lang
    assert [nlp(text)._.coherence_warning for text in (junk, prose)] == [
        "not_prose",
        None,
    ]


def test_each_text_goes_to_its_own_language():
    texts = [SPANISH, CHINESE, TEXT, None, "12 34", ARABIC, SPANISH]
    scorer = pickle.loads(pickle.dumps(Scorer(method=METHOD, lang="auto")))
    found = scorer(texts)
    assert [r["lang"] for r in found] == ["es", "zh", "en", None, None, "ar", "es"]
    assert [r["id"] for r in found] == list(range(7))
    assert found[0] == Scorer(method=METHOD, lang="ES-mx")([SPANISH])[0]
    assert found[0]["coherence"] == pytest.approx(1 / 7)
    assert scorer.columns([CHINESE])["coherence_lang"] == ["zh"]
    assert "lang" not in Scorer()([TEXT])[0]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("zh", "我哋今日去咗飲茶，啲點心好好食。佢話聽日唔得閒。"),
        ("id", "Saya suka makan nasi. Dia suka minum teh."),
        ("nb", "Jeg liker å gå på tur i skogen. Det er veldig fint."),
        ("sw", "Watoto wanacheza mpira uwanjani kila siku."),
    ],
)
def test_a_near_relative_is_read_as_a_known_language_and_no_other_is(lang, text):
    assert identify(text) == lang


@pytest.mark.parametrize("command", ["score", "explain", "reorder", "indices"])
def test_the_commands_take_a_language(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines({"text": SPANISH, "lang": "typed"}, {"text": CHINESE}, {"text": 3})
    found = records(f"{command} in.jsonl --method {METHOD} --lang auto")
    assert [(r["lang"], bool(r["error"])) for r in found] == [
        ("es", False),
        ("zh", False),
        (None, True),
    ]
    assert found[0]["input_lang"] == "typed"


def test_the_default_model_names_the_command_that_works():
    assert "--method contextual --lang auto" in run("score", GERMAN).stderr


def test_indices_that_need_no_english_are_given_in_any_language():
    with pytest.warns(UserWarning, match="can't judge 'es'"):
        (found,) = spacy_coherence.index_documents([SPANISH], Scorer("blank:es"))
    assert (found.values["n_words"], found.values["n_sentences"]) == (14, 2)
    names = ("pronouns", "cause_connectives", "tt_links", "topic_length")
    assert [found.values[name] for name in names] == [None] * 4


def test_a_page_marks_the_right_characters_without_a_tagger():
    doc = spacy_coherence.load(method=METHOD, lang="zh")(CHINESE)
    (record,) = spacy_coherence.explain(doc)
    assert record.progression is None
    assert "暴风雨" in "".join(link.later.text for link in record.links)
    (finding,) = spacy_coherence.findings(doc)
    assert doc.text[finding.start : finding.end] == "暴风雨掀掉了学校的屋顶。"
    page = spacy_coherence.render(doc)
    assert 'lang="zh"' in page
    assert "。</span><span" in page
    assert "<bdi>暴风雨掀掉了学校的屋顶。</bdi>" in page


def test_a_saved_pipeline_needs_no_other_tokenizer(chinese, tmp_path):
    chinese.to_disk(tmp_path)
    assert len(list(spacy.load(tmp_path)(CHINESE).sents)) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: spacy_coherence.load(lang="auto"), "Scorer"),
        (lambda: Scorer(lang="Spanish"), "such as 'es'"),
        (lambda: Scorer(method="pretrained", lang="es"), "reads only English"),
        (lambda: Scorer("blank:es", lang="de")([GERMAN]), "is for 'es'"),
        (lambda: spacy_coherence.Cascade(lang="auto"), "reads only English"),
    ],
)
def test_what_cannot_work_names_the_fix(make, message):
    with pytest.raises(InputError, match=message):
        make()
