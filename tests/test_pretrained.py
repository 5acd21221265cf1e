"""The shipped weights, on the model-written sample texts, which they never saw."""

import shutil
import statistics
from pathlib import Path

import numpy
import pytest
import spacy
import srsly
from spacy.training import Example
from thinc.api import Adam

import spacy_coherence
from spacy_coherence import from_sentences
from spacy_coherence.models import pretrained as weights
from spacy_coherence.models.interface import settings_of
from spacy_coherence.models.linked import encoder
from spacy_coherence.models.migrations import FORMAT
from spacy_coherence.pretrained import ENGLISH
from spacy_coherence.runner.cascade import JUNK_BELOW
from spacy_coherence.tasks.evaluate.contests import draw_permutations
from spacy_coherence.training.calibrate import calibrate

from .helpers import (
    COSINE,
    OTHER_TEXT,
    PRETRAINED,
    SHORT_SALAD,
    STORY,
    TEXT,
    load_with,
    scores,
    sentence_texts,
)

SAMPLES = sorted((Path(__file__).parents[1] / "corpus" / "texts").glob("*.txt"))


@pytest.fixture(scope="module")
def docs(nlp):
    return list(nlp.pipe(path.read_text("utf-8") for path in SAMPLES))


def test_prose_beats_its_shuffles(nlp, docs):
    pipe = nlp.get_pipe("coherence")
    own = numpy.array([[doc._.coherence] for doc in docs])
    shuffled = numpy.array(
        [pipe.score_orders(d, draw_permutations(d, "R")) for d in docs]
    )
    assert (own > shuffled).mean() > 0.7
    assert own.mean() - shuffled.mean() > 0.04


def test_repetition_is_punished(nlp, docs):
    n_doubled_lower = 0
    for doc in docs:
        sentences = sentence_texts(doc)
        echo = from_sentences(nlp, sentences[:1] * len(sentences))
        assert echo._.coherence < min(JUNK_BELOW, doc._.coherence)
        doubled = from_sentences(nlp, sentences[:3] + sentences[2:])
        n_doubled_lower += doubled._.coherence < doc._.coherence
    assert n_doubled_lower >= 0.9 * len(docs)


def test_one_repeat_costs_a_long_text_about_what_one_stray_does(nlp, docs):
    article = sentence_texts(nlp((Path(__file__).parent / "article.txt").read_text()))

    def cost(sentences):
        places = numpy.random.default_rng(0).integers(10, 18, len(sentences))
        pairs = zip(places, sentences, strict=True)
        found = (from_sentences(nlp, [*article[:p], s, *article[p:]]) for p, s in pairs)
        own = from_sentences(nlp, article)._.coherence
        return own - statistics.mean(doc._.coherence for doc in found)

    strays = [sentence_texts(doc)[2] for doc in docs[::5]]
    assert 0.5 < cost(article[:10]) / cost(strays) < 3


def test_a_filled_template_scores_low(nlp):
    towns = ["Austin", "Dallas", "Denver", "Boston"]
    template = "Do you need a plumber in {0}? Our team in {0} is fast and cheap. "
    assert nlp("".join(map(template.format, towns)))._.coherence < 0.2


@pytest.mark.parametrize("change", [str.upper, str.lower, str.title])
def test_letter_case_hardly_matters(nlp, docs, change):
    moves = [abs(nlp(change(doc.text))._.coherence - doc._.coherence) for doc in docs]
    assert statistics.mean(moves) < 0.1


def test_two_sentences_may_share_a_phrase(nlp):
    first = "The committee approved the budget on Monday."
    assert nlp(f"{first} The budget takes effect in July.")._.coherence > 0.5
    assert nlp(f"{first} {first}")._.coherence < JUNK_BELOW


@pytest.mark.parametrize(
    ("place", "sentence", "fault"),
    [
        (0, "Whisk two eggs with the sugar until the mixture is pale.", "stray"),
        (3, "Whisk two eggs with the sugar until the mixture is pale.", "stray"),
        (5, STORY[1], "repeat"),
    ],
)
def test_the_fault_is_named_on_the_sentence_to_blame(nlp, place, sentence, fault):
    doc = from_sentences(nlp, [*STORY[:place], sentence, *STORY[place:]])
    expected = [fault if index == place else None for index in range(6)]
    assert [s._.coherence_fault for s in doc.sents] == expected
    assert [record.fault for record in spacy_coherence.explain(doc)] == expected[1:]
    assert f'data-fault="{fault}"' in spacy_coherence.render(doc)


def test_unrelated_sentences_score_low(nlp, docs):
    texts = [sentence_texts(doc) for doc in docs]
    salads = [from_sentences(nlp, [text[2] for text in texts[i::8]]) for i in range(8)]
    median = statistics.median(doc._.coherence for doc in docs)
    assert max(salad._.coherence for salad in salads) < 0.5 < median


def test_a_few_short_sentences_are_judged_by_their_subject(nlp):
    assert nlp(SHORT_SALAD)._.coherence < 0.4 < 0.75 < nlp(TEXT)._.coherence


def test_plain_prose_beats_unrelated_sentences(nlp):
    plain = nlp("John went to the store. He bought some milk. He drank it at home.")
    salad = nlp("John went to the store. Inflation rose in March. Whisk two eggs well.")
    assert plain._.coherence > 0.75 > salad._.coherence


@pytest.mark.parametrize(
    "text",
    [
        TEXT.upper(),
        TEXT.lower(),
        TEXT.replace("e", "ee").replace("th", "ht"),
        "So fun 🎉🎉. We all 💃 danced! 😀 Then bed.",
        "of words " * 1500 + "\n\n" + "of words " * 1500,
    ],
    ids=["capitals", "no capitals", "typos", "emoji", "two words"],
)
def test_odd_text_gets_a_score(nlp, text):
    found = [score for score in scores(nlp(text)) if score is not None]
    assert len(found) >= 3
    assert all(0 <= score <= 1 for score in found)


def test_another_language_warns_and_names_what_works():
    with pytest.warns(UserWarning, match="Contextual.v1"):
        spacy.blank("de").add_pipe("coherence")
    with pytest.raises(ValueError, match="only for 'en'"):
        load_with({**PRETRAINED, "lang": "de"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model").write_bytes(b"\x80"), "damaged"),
        (lambda folder: (folder / "model").unlink(), "missing"),
        (lambda folder: (folder / "cfg").write_text("{"), "damaged"),
        (
            lambda folder: srsly.write_json(folder / "cfg", {"format": FORMAT + 1}),
            "later format",
        ),
    ],
)
def test_damaged_shipped_weights(tmp_path, monkeypatch, damage, message):
    folder = shutil.copytree(weights.FOLDERS["en"], tmp_path / "copy")
    monkeypatch.setitem(weights.FOLDERS, "en", folder)
    damage(folder)
    with pytest.raises(ValueError, match=message):
        spacy_coherence.load()


def test_the_shipped_weights_leave_the_wheel_under_25_megabytes():
    assert sum(path.stat().st_size for path in ENGLISH.parent.rglob("*")) < 24e6


def test_the_notice_credits_every_source_in_the_meta(nlp):
    notice = (ENGLISH.parent / "NOTICE").read_text("utf-8")
    urls = [source["url"] for source in nlp.meta["sources"]]
    assert len(urls) == 18
    assert [url for url in urls if url not in notice] == []


def test_the_taggers_label_smoothing_is_the_configs():
    nlp = spacy_coherence.load(config={"components.tagger.label_smoothing": 0.2})
    assert nlp.get_pipe("tagger").cfg["label_smoothing"] == 0.2


def test_a_huge_text_scores_the_same_in_pieces(nlp, docs, monkeypatch):
    text = " ".join(doc.text for doc in docs[:6])
    pipe, whole = nlp.get_pipe("coherence"), nlp(text)
    orders = [[7, 2, 20, 3, 11], [1, 0]]
    expected = pipe.score_orders(whole, orders)
    monkeypatch.setattr(encoder, "_TOKENS_AT_ONCE", 50)
    assert scores(nlp(text)) == pytest.approx(scores(whole), abs=1e-5)
    assert pipe.score_orders(whole, orders) == pytest.approx(expected, abs=1e-5)


def test_fine_tuning_learns_a_new_order_and_says_so(nlp):
    tuned = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    forwards = nlp(TEXT)._.coherence
    backwards = from_sentences(tuned, STORY[::-1])
    assert backwards._.coherence < forwards
    pipe, optimizer = tuned.get_pipe("coherence"), Adam(0.001)
    for _ in range(20):
        pipe.update([Example(backwards, backwards)], sgd=optimizer)
    assert tuned(backwards)._.coherence > tuned(TEXT)._.coherence
    assert pipe.model_name == nlp.get_pipe("coherence").model_name + "+tuned"
    assert spacy_coherence.load()(TEXT)._.coherence == forwards


def test_calibration_moves_the_scale_but_no_rank(docs):
    nlp = spacy_coherence.load()
    settings_of(nlp.get_pipe("coherence").model).judge = None
    calibrate(nlp.get_pipe("coherence"), docs[:41])
    again = list(nlp.pipe(doc.text for doc in docs[:41]))
    old, new = ([doc._.coherence for doc in found] for found in (docs[:41], again))
    assert statistics.median(new) == pytest.approx(0.78, abs=1e-4)
    assert numpy.argsort(old).tolist() == numpy.argsort(new).tolist()
    weak = [
        s._.coherence < doc._.coherence_weak_below for doc in again for s in doc.sents
    ]
    assert statistics.mean(weak) == pytest.approx(0.08, abs=0.005)


def test_any_method_can_be_calibrated(tmp_path):
    nlp = load_with(COSINE)
    random = numpy.random.default_rng(0)
    nouns = "cat dog bird horse farmer doctor child king sailor judge".split()
    texts = [
        " ".join(
            f"The {nouns[i]} saw the {nouns[i + 1]}{f' n{i}' * random.integers(1, 30)}."
            for i in range(9)
        )
        for _ in range(21)
    ]
    before = [doc._.coherence for doc in nlp.pipe(texts)]
    calibrate(nlp.get_pipe("coherence"), nlp.pipe(texts), weak_share=0.2)
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(texts))
    after = [doc._.coherence for doc in docs]
    assert statistics.median(after) == pytest.approx(0.78)
    assert numpy.argsort(before).tolist() == numpy.argsort(after).tolist()
    records = [record for doc in docs for record in spacy_coherence.explain(doc)]
    assert statistics.mean(r.weak for r in records) == pytest.approx(0.2, abs=0.02)
    assert {record.fault for record in records} == {None}


def test_texts_that_cannot_set_a_scale_are_refused():
    nlp = load_with(COSINE)
    pipe = nlp.get_pipe("coherence")
    with pytest.raises(ValueError, match="doesn't prefer"):
        calibrate(pipe, [nlp("Cats purr. Dogs bark. Owls hoot.")])
    with pytest.raises(ValueError, match="exactly 0"):
        calibrate(
            pipe, [nlp(f"{OTHER_TEXT} Honey is sweet. Sweet tea is hot. I ran.")] * 9
        )
    with pytest.raises(ValueError, match="between 0 and 0.5"):
        calibrate(pipe, [nlp(TEXT)], weak_share=0.6)


def test_the_gpu_gives_the_same_scores(nlp):
    pytest.importorskip("cupy")
    spacy.require_gpu()
    try:
        found = scores(spacy_coherence.load()(TEXT))
    finally:
        spacy.require_cpu()
    assert found == pytest.approx(scores(nlp(TEXT)), abs=1e-4)
