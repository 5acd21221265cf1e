"""How contextual weights of formats 2 and 3 are scored. None of it needs an encoder."""

import numpy
import pytest

from spacy_coherence import from_sentences
from spacy_coherence.arrays.texts import sentence_texts
from spacy_coherence.documents.formats.markdown import parse_markdown
from spacy_coherence.faults import Fault
from spacy_coherence.layout import find_layout, store_blocks
from spacy_coherence.models.contextual.reading import Outputs
from spacy_coherence.models.contextual.weighing import Mix
from spacy_coherence.models.earlier.contextual import pairs
from spacy_coherence.models.earlier.contextual.endings import Ending, find_endings
from spacy_coherence.models.earlier.contextual.pairs import Meaning
from spacy_coherence.models.earlier.contextual.weighing import (
    EarlierWeigher,
    SentenceMix,
)
from spacy_coherence.models.interface import Orders
from spacy_coherence.models.repetition import Repeats
from spacy_coherence.splitting.prose import read_prose

MIX = {"faults": {}, "names": {}, "excuse": 1, "blame": 1, "sentences": 0}
MIX |= dict.fromkeys(["sound", "opening", "repetition", "looping", "meaning"], 0)
NEVER = 1e-9
SOUND = [numpy.e**2, 1] + [NEVER] * 6


def squashed(x):
    x = numpy.asarray(x)
    return 0.5 + x / (2 * (1 + x**2) ** 0.5)


def weighed(shares, mix, **given):
    n = len(shares)
    nothing = dict.fromkeys(["sound", "opening", "rated", "marked"], numpy.zeros(n))
    nothing |= {"endings": numpy.zeros(n, int), "meaning": Meaning(n)}
    nothing |= {"repeats": Repeats(numpy.zeros(n), numpy.zeros(1), numpy.zeros(1))}
    given = {k: numpy.array(v) if isinstance(v, list) else v for k, v in given.items()}
    inputs, mix = nothing | given, MIX | mix
    outputs, unlearned = Outputs(n, 0), numpy.full((n, 2), -numpy.inf)
    outputs.planted = numpy.column_stack([numpy.log(shares), unlearned])
    outputs.readers = numpy.column_stack([inputs["rated"], inputs["marked"]])
    outputs.sound, outputs.opening = inputs["sound"], inputs["opening"]
    of_sentences = {k: mix.pop(k) for k in SentenceMix.__annotations__ if k in mix}
    weigh = EarlierWeigher(
        Mix(**mix),
        Orders.from_lists([numpy.arange(n)]),
        inputs["repeats"],
        SentenceMix(**of_sentences),
        inputs["endings"],
        inputs["meaning"],
    )
    return weigh(outputs)


def test_the_evidence_is_weighed_as_worked_by_hand():
    mix = {"faults": {"stray": numpy.log(2)}, "sound": 1, "sentences": 0.5}
    mix |= {
        "names": {"stray": -numpy.log(2)},
        "opening": 1,
        "looping": 10,
        "repetition": 2,
    }
    # The first is sound at odds of 4 to 1. The second is a stray, or else a gap.
    found = weighed(
        [[4, 1] + [NEVER] * 6, [1, 2, NEVER, 3] + [NEVER] * 4],
        mix,
        sound=[1, 1],
        opening=[3, 9],
        repeats=Repeats(numpy.zeros(2), numpy.array([0.5]), numpy.array([0.1])),
    )
    # Beside a stray at odds of 6 to 1, the first is seven times less to blame.
    assert found.places == pytest.approx(squashed(numpy.log([4 * 7, 1 / 8])))
    assert found.faults.tolist() == [Fault.GAP, Fault.STRAY]
    assert found.orders == pytest.approx(squashed([(2 - numpy.log(2) / 2 + 3) / 2 - 2]))


def test_the_heads_that_learned_from_people_add_to_both_scores():
    found = weighed([SOUND] * 2, {"blame": 0.5}, rated=[1.0, 2.0], marked=[1.0, -3.0])
    assert found.orders == pytest.approx(squashed([1.5]))
    assert found.places == pytest.approx(squashed([2, -2]))


def test_no_head_makes_up_for_a_sure_stray():
    stray = [1, NEVER, NEVER, numpy.e**3] + [NEVER] * 4
    found = weighed([SOUND, stray], {"leeway": {"stray": 1}}, marked=[0.0, 9.0])
    assert found.places[1] == pytest.approx(squashed(-2))


@pytest.mark.parametrize(("n", "raw"), [(3, 0), (5, 0), (10, 0.4)])
def test_length_is_made_up_for(n, raw):
    assert weighed([SOUND] * n, {"length": 4}).orders == pytest.approx(squashed([raw]))


def test_a_sentence_with_no_clear_fault_is_called_a_gap():
    unclear, clear = ([1, NEVER, share] + [NEVER] * 5 for share in (0.3, 0.4))
    found = weighed([unclear, clear], {"named_above": -1})
    assert found.faults.tolist() == [Fault.GAP, Fault.MISPLACED]


def test_the_same_words_are_no_repeat_if_they_say_something_new():
    meaning = Meaning(3)
    meaning.odds[:, 1] = [-9, -2, -9]
    repeats = Repeats(numpy.array([0.5, 0.5, 0.9]), numpy.zeros(1), numpy.zeros(1))
    found = weighed([SOUND] * 3, {"new_below": -6}, meaning=meaning, repeats=repeats)
    assert (found.places < 0.5).tolist() == [False, True, True]


def test_a_fault_of_meaning_falls_on_the_later_sentence_and_costs_the_text():
    meaning = Meaning(4)
    meaning.odds[1:] = [[-1, -2], [3, -5], [-4, 1]]
    meaning.related[1:] = [[0, 0], [0, 1], [2, 1]]
    found = weighed([SOUND] * 4, {"meaning": 8}, meaning=meaning)
    assert found.places == pytest.approx(squashed([2, 2, -3, -1]))
    assert found.faults[2:].tolist() == [Fault.CONTRADICTION, Fault.REPEAT]
    assert found.related.tolist() == [-1, -1, 0, 1]
    assert found.orders == pytest.approx(squashed([-8 * (1 + 0.5) / 5]))


@pytest.mark.parametrize(
    ("ending", "is_cut"),
    [(Ending.OPEN, True), (Ending.CLOSED, False)],
)
def test_only_an_open_last_sentence_is_cut_off(ending, is_cut):
    unfinished = [1, 1] + [NEVER] * 5 + [20]
    found = weighed([unfinished] * 2, {}, endings=[Ending.OPEN, ending])
    last = -numpy.log(10) if is_cut else numpy.log(21)
    assert found.places == pytest.approx(squashed([numpy.log(21), last]))
    assert (found.faults[1] == Fault.CUT_OFF) == is_cut


def endings(doc):
    sentences = read_prose([doc])
    return find_endings(
        sentences, sentence_texts(sentences), find_layout(sentences)
    ).tolist()


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (" It was closed.", Ending.CLOSED),
        (" “It was closed!”", Ending.CLOSED),
        (" The steps are these:", Ending.LEAD_IN),
        (" The plan is at https://example.com/plan", Ending.CLOSED),
        ("\n\n- Bring a warm coat", Ending.CLOSED),
        (" It was closed for nearly", Ending.OPEN),
        (" When it opened again,", Ending.OPEN),
        ("\n\nIn conclusion, the main", Ending.OPEN),
        (" It was closed because", Ending.DANGLING),
        ("\n\n- Bring a coat and", Ending.DANGLING),
        ("\n\nFurther reading and resources", Ending.CLOSED),
        ("\nHow it works", Ending.CLOSED),
        ("\n\nThe courier will bring a large", Ending.OPEN),
        ("\n\nThanks again for", Ending.OPEN),
        (" It is in France", Ending.OPEN),
        (" It will cost about $", Ending.DANGLING),
        ("\n\nThank you for your patience and the", Ending.DANGLING),
        pytest.param(
            " Thanks " + "A. B. Smith, " * 99 + "for their help",
            Ending.OPEN,
            id="initials",
        ),
        (" Best wishes, Ana", Ending.CLOSED),
        (" Thank you for reading", Ending.CLOSED),
        (" Ana Silva", Ending.CLOSED),
    ],
)
def test_what_needs_a_stop(nlp, last, expected):
    assert endings(nlp(f"The bridge was damaged in the storm.{last}"))[-1] == expected


@pytest.mark.parametrize("space", [" ", "\n", "\n\n"])
def test_line_breaks_change_no_ending(nlp, space):
    text = space.join(["The bridge fell.", "The mayor then said that the main"])
    assert endings(nlp(text)) == [Ending.CLOSED, Ending.OPEN]


@pytest.mark.parametrize(
    "end", ["Then run the\n\n```\nmake\n```", "- Then run the tests"]
)
def test_markup_shows_that_no_stop_is_needed(nlp, end):
    prose = parse_markdown(f"The build is simple.\n\n{end}")
    doc = nlp(prose.text)
    store_blocks(doc, prose.blocks)
    assert endings(doc) == [Ending.CLOSED] * 2


def test_english_words_are_not_looked_for_in_other_languages():
    import spacy

    doc = from_sentences(spacy.blank("de"), ["Es regnet.", "Der Zug kommt gleich an"])
    assert endings(doc) == [Ending.CLOSED, Ending.OPEN]


@pytest.mark.parametrize(("n", "seed"), [(2, 0), (6, 1), (40, 2), (90, 3)])
def test_close_pairs_against_a_plain_reference(monkeypatch, n, seed):
    monkeypatch.setattr(pairs, "_ROWS_AT_ONCE", 7)
    vectors = numpy.random.default_rng(seed).normal(0.2, size=(n, 16))
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    ranked = [
        sorted(((vectors[a] @ vectors[b], a, b) for a in range(b)), reverse=True)[:2]
        for b in range(1, n)
    ]
    read = sorted((pair for top in ranked for pair in top), reverse=True)
    read = read[: max(5, n // 7)] + [top[0] for top in ranked if top[0][0] > 0.6]
    found = map(tuple, pairs.close_pairs(vectors))
    assert sorted(found) == sorted({(a, b) for cosine, a, b in read if cosine > 0.25})
