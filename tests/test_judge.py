"""The judge: its arithmetic, its fitting, and what it leaves on a Doc."""

from dataclasses import fields

import numpy
import pytest
import spacy
from scipy.optimize import approx_fprime
from thinc.api import Adam

import spacy_coherence
from spacy_coherence import findings
from spacy_coherence.faults import Fault
from spacy_coherence.layout import SentenceLayout
from spacy_coherence.models.interface import Orders, settings_of
from spacy_coherence.models.judge import Evidence, Judge, feature_columns
from spacy_coherence.models.repetition import Phrases
from spacy_coherence.models.word_evidence import in_context, word_evidence
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.training import fit_judge as fitting
from spacy_coherence.training.fit_judge import Cases, fit_judge

from .helpers import OTHER_TEXT, STORY, STRAY, TEXT, WITH_STRAY, scores
from .window_helpers import as_examples


def layout_of(n, **given):
    blank = {field.name: numpy.zeros(n, bool) for field in fields(SentenceLayout)}
    return SentenceLayout(**blank | {k: numpy.array(v) for k, v in given.items()})


def evidence_of(related=None, **columns):
    n = len(next(iter(columns.values())))
    return Evidence.from_columns(columns, numpy.array(related or [-1] * n))


def test_a_judgement_as_worked_by_hand():
    """The odds are x to 1 for a stray and 1 to 1 for a gap. A heading excuses."""
    output = numpy.zeros((4, 3))
    output[1, 1], output[2, 0] = 1, numpy.log(6)
    names, labels = ["log x", "follows heading"], ["stray", "gap"]
    sizes = numpy.zeros(2), numpy.ones(2), numpy.zeros((3, 1)), output
    judge = Judge(names, labels, *sizes, 0.5, 0.2)
    evidence = evidence_of(unread=[7, 7, 7], **{"log x": numpy.log([3, 0.5, 3])})
    found = judge(evidence, layout_of(3, follows_heading=[False, False, True]))
    assert found.scores == pytest.approx([1 / 5, 2 / 5, 6 / 10])
    assert found.probabilities[:, Fault.STRAY] == pytest.approx([3 / 5, 1 / 5, 3 / 10])
    assert found.faults.tolist() == [Fault.STRAY, Fault.GAP, Fault.STRAY]


def test_the_judge_sees_where_the_related_sentence_stands():
    layout = layout_of(3, is_item=[True, False, False], blocks=[0, 1, 1])
    found = feature_columns(evidence_of([-1, 0, 1], x=[0, 0, 0]), layout)
    assert found["related is item"].tolist() == [False, True, False]
    assert found["related in block"].tolist() == [False, False, True]


def test_counts_on_sentences(nlp):
    doc = spacy_coherence.from_sentences(
        nlp, ["The red boat sank.", "it rained, then hailed.", "The red boat was"]
    )
    sentences = read_prose([doc])
    orders = Orders.as_written(sentences)
    found, closest = word_evidence(sentences, Phrases.collect(sentences), orders)
    assert closest.tolist() == [-1, -1, 0]
    assert found["shared phrases"].tolist() == [0, 0, 2 / 4]
    assert found["opens small"].tolist() == [False, True, False]
    assert found["ends open"].tolist() == [False, False, True]
    assert found["commas"] == pytest.approx(numpy.log([1, 2, 1]))


def test_neighbours_are_never_taken_from_another_text():
    orders = Orders(numpy.arange(4), numpy.array([2, 2]))
    found = in_context("x", numpy.array([1.0, 3, 10, 20]), orders)
    assert found["x before"].tolist() == [2, 1, 15, 10]
    assert found["x after"].tolist() == [3, 2, 20, 15]


def test_the_gradient_is_that_of_the_loss():
    random = numpy.random.default_rng(0)
    rows, weights = random.normal(size=(9, 2)), random.random((9, 1))
    allowed = numpy.array([[1, 0, 0], [0, 1, 0], [0, 1, 1]] * 3, dtype=bool)

    def loss(params):
        layers = params[:6].reshape(3, 2), params[6:].reshape(5, 3)
        judge = Judge([], [], numpy.zeros(2), numpy.ones(2), *layers, 0.5, 0.2)
        return fitting._cross_entropy(judge, rows, allowed, weights)

    params = random.normal(size=21)
    expected = approx_fprime(params, lambda point: loss(point)[0])
    assert loss(params)[1] == pytest.approx(expected, abs=1e-5)


def test_a_fitted_judge_gives_the_true_probabilities():
    """A fault that it does not name still counts as one."""
    random, n = numpy.random.default_rng(0), 6000
    x = random.normal(size=n)
    is_faulty = random.random(n) < 1 / (1 + numpy.exp(1 - 2 * x))
    faults = is_faulty * random.choice([Fault.STRAY, Fault.GAP], n)
    severities = numpy.where(numpy.arange(n) < 1000, 0, 2)
    faults[:1000] = Fault.STRAY
    judge = fit_judge(Cases({"x": x}, faults, severities, numpy.ones(n)), ["stray"])
    found = judge(evidence_of(x=[-1, 0.5, 2]), layout_of(3))
    assert found.scores == pytest.approx([0.953, 0.5, 0.047], abs=0.03)


def test_a_sentence_is_a_finding_exactly_if_it_scores_below_the_threshold(nlp):
    text = f"{WITH_STRAY}\n\n- {STORY[1]}\n- {STRAY}\n\n{OTHER_TEXT} It rained on the"
    doc = nlp(text)
    below = [s for s in doc.sents if s._.coherence < doc._.coherence_weak_below]
    assert 0 < len(below) < len(list(doc.sents))
    assert [found.sentence for found in findings(doc)] == below
    assert [s for s in doc.sents if s._.coherence_fault] == below
    for found in findings(doc):
        assert found.confidence == 1 - found.sentence._.coherence
        assert found.is_sure == (found.score < doc._.coherence_sure_below)


def test_layout_moves_a_sentences_score_and_never_the_texts(nlp):
    plain, divided = (scores(nlp(gap.join(STORY))) for gap in (" ", "\n\n"))
    assert plain[0] == divided[0]
    assert plain[1:] != divided[1:]


def test_it_is_saved_with_its_model(nlp, tmp_path):
    changed = spacy_coherence.load()
    settings = settings_of(changed.get_pipe("coherence").model)
    settings.judge = settings.judge._replace(scale=settings.judge.scale / 2)
    changed.to_disk(tmp_path)
    found = scores(spacy.load(tmp_path)(WITH_STRAY))
    assert found == scores(changed(WITH_STRAY)) != scores(nlp(WITH_STRAY))


def test_calibrating_moves_texts_scores_and_no_finding(nlp):
    calibrated = spacy_coherence.load()
    spacy_coherence.calibrate(
        calibrated.get_pipe("coherence"), calibrated.pipe([TEXT, OTHER_TEXT])
    )
    before, after = nlp(WITH_STRAY), calibrated(WITH_STRAY)
    assert scores(after)[0] != scores(before)[0]
    assert scores(after)[1:] == scores(before)[1:]
    assert after._.coherence_weak_below == before._.coherence_weak_below


def test_training_drops_it():
    nlp = spacy_coherence.load()
    pipe = nlp.get_pipe("coherence")
    pipe.update(as_examples([nlp(TEXT), nlp(OTHER_TEXT)]), sgd=Adam(1e-5))
    assert (pipe.faults, nlp(TEXT)._.coherence_weak_below) == (
        ["stray", "repeat"],
        0.25,
    )
