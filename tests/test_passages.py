"""The damaged passages that the contextual model learns from, and their labels."""

from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from random import Random

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_coherence.faults import Fault
from spacy_coherence.models.contextual.heads import PLANTED
from spacy_coherence.training.passages import damage, grammar
from spacy_coherence.training.passages.drawing import draw_passages
from spacy_coherence.training.passages.library import Excerpt, Library, SourceText
from spacy_coherence.training.passages.passage import Line, Passage
from spacy_coherence.training.passages.reader import create_passages_v1, read_text
from spacy_coherence.training.scorers import score_faults

from .helpers import OTHER_TEXT, STORY, TEXT, sentence_texts

SAMPLES = sorted((Path(__file__).parents[1] / "corpus" / "texts").glob("*.txt"))
TIED = [
    "The mayor opened the new bridge on Monday.",
    "However, the road to it was still closed.",
    "He promised to open the road as well.",
    "For example, buses could use it from May.",
]


@pytest.fixture(scope="module")
def library(nlp):
    docs = nlp.pipe([" ".join(TIED), *(path.read_text("utf-8") for path in SAMPLES)])
    return Library(list(map(read_text, docs)), "en")


@pytest.fixture(scope="module")
def passages(library):
    return list(islice(draw_passages(library, seed=0), 900))


def test_every_fault_is_planted_and_each_original_comes_first(passages):
    counts = Counter(line.fault for passage in passages for line in passage.lines)
    assert min(counts[fault] for fault in PLANTED) > 10
    for before, passage in pairwise(passages):
        assert 2 <= len(passage.lines) <= 8
        if passage.origin != before.origin:
            # A sign-off has no place, and teaches nothing.
            kept = [line for line in passage.lines if line.place is not None]
            assert {line.fault for line in kept} == {Fault.NONE}
            assert [line.place - kept[0].place for line in kept] == list(
                range(len(kept))
            )


def test_length_does_not_give_the_damage_away(passages):
    sound, damaged = (
        [len(p.lines) for p in passages if p.is_sound == kind] for kind in (True, False)
    )
    assert sum(sound) / len(sound) == pytest.approx(
        sum(damaged) / len(damaged), abs=0.3
    )


def test_a_seed_draws_the_same_again(library, passages):
    assert list(islice(draw_passages(library, seed=0), 50)) == passages[:50]
    assert list(islice(draw_passages(library, seed=1), 50)) != passages[:50]


def test_another_language_gets_no_english_damage(library):
    drawn = islice(draw_passages(Library(library.texts, "de"), seed=0), 300)
    faults = {line.fault for passage in drawn for line in passage.lines}
    assert faults == {None, Fault.NONE, *PLANTED} - {Fault.CONNECTIVE}


def test_the_smallest_library_still_gives_damage():
    library = Library([SourceText(["Cats purr.", "Dogs bark."], [0])], "en")
    sound, *copies = islice(draw_passages(library, seed=0), 3)
    assert [copy.texts for copy in copies] == [sound.texts[::-1]] * 2


@pytest.mark.parametrize("seed", range(10))
def test_a_connective_is_swapped_for_one_of_another_class(library, seed):
    excerpt = Excerpt(library, 0, 0, 2, Random(seed), focus=1)
    first, second = damage.swap_connective(excerpt)
    relation, _, rest = library.split_connective(second.text)
    assert (first.fault, second.fault) == (Fault.NONE, Fault.CONNECTIVE)
    assert (relation != "contrast", rest) == (True, "the road to it was still closed.")


@pytest.mark.parametrize("text", ["So many came.", "Instead of this.", "Butter melts."])
def test_words_that_only_look_like_connectives(library, text):
    assert library.split_connective(text) is None


def test_a_pronoun_is_swapped_for_one_with_no_referent(library):
    lines = damage.swap_pronoun(Excerpt(library, 0, 0, 3, Random(0), focus=2))
    assert lines[2] == Line("She promised to open the road as well.", 2, Fault.GAP)


def damaged(kind, sentences, others=()):
    """What a damage makes of a text's first three sentences, under many seeds."""
    library = Library([SourceText(text, [0]) for text in (sentences, *others)], "en")
    found = (kind(Excerpt(library, 0, 0, 3, Random(seed))) for seed in range(60))
    return {
        (line.text, line.fault) for lines in found for line in lines or () if line.fault
    }


def test_a_run_on_loses_its_stop_and_a_name_keeps_its_capital():
    text = [
        "We fed the cat.",
        "The cat purred.",
        "Ana slept.",
        "So did we.",
        "Day came.",
    ]
    found = damaged(grammar.run_on, text)
    assert ("We fed the cat the cat purred.", Fault.GARBLED) in found
    assert ("The cat purred Ana slept.", Fault.GARBLED) in found


def test_a_fragment_is_a_clause_that_cannot_stand_alone():
    text = [
        STORY[0],
        "The school was shut all week because its roof was gone.",
        STORY[2],
    ]
    expected = {("Because its roof was gone.", Fault.GARBLED)}
    assert damaged(grammar.split_off_fragment, text) == expected


def test_only_the_last_sentence_is_cut_off():
    found = damaged(grammar.cut_off, STORY)
    assert {fault for _, fault in found} == {Fault.CUT_OFF}
    assert all(STORY[2][:-1].startswith(text) for text, _ in found)


def test_a_name_and_an_event_that_were_never_introduced():
    text = ["Then Okafor opened the shop.", "It was busy.", "At noon Okafor closed it."]
    other = ["A shop was opened.", "After the fire, Brandt closed the shop."]
    assert damaged(damage.swap_name, text, [other]) == {
        ("At noon Brandt closed it.", Fault.GAP)
    }
    found = damaged(damage.add_unknown_event, [*text, "So it is."], [other])
    assert ("After the fire, it was busy.", Fault.GAP) in found


def test_a_close_stray_comes_from_the_text_with_the_same_rare_words():
    subjects = ["volcano lava", "violin sonata", "tennis racket"]
    texts = [
        SourceText(
            [f"The {subject} was seen by visitor {copy}{i}." for i in range(4)], [0]
        )
        for copy in "abcde"
        for subject in subjects
    ]
    for seed in range(10):
        excerpt = Excerpt(Library(texts, "en"), 1, 0, 4, Random(seed))
        lines = damage.add_close_stray(excerpt)
        (stray,) = [line for line in lines if line.fault == Fault.STRAY]
        assert "violin" in stray.text
        assert stray.text not in texts[1].sentences


def test_a_doc_carries_a_passage_through_a_docbin(passages):
    nlp = spacy.blank("en")
    docs = DocBin(store_user_data=True, docs=[p.to_doc(nlp) for p in passages[:40]])
    for doc, passage in zip(docs.get_docs(nlp.vocab), passages, strict=False):
        assert Passage.from_doc(doc) == passage
        assert sentence_texts(doc) == passage.texts


def test_the_reader_weights_its_files(nlp, tmp_path):
    for name, text in {"storm": TEXT, "bees": OTHER_TEXT}.items():
        DocBin(docs=[nlp(text)]).to_disk(tmp_path / f"{name}.spacy")
    examples = list(
        create_passages_v1(tmp_path, 30, weights={"storm": 0, "bees": 1})(nlp)
    )
    assert len(examples) == 30
    assert all("nectar" in example.reference.text for example in examples)
    with pytest.raises(ValueError, match="Give each a weight"):
        next(create_passages_v1(tmp_path, weights={"storm": 1})(nlp))


def test_the_fault_scorer_by_hand(nlp):
    def example(planted, score, found):
        lines = [Line(t, None, fault) for t, fault in zip(STORY, planted, strict=False)]
        doc = Passage(lines).to_doc(nlp)
        doc._.coherence = score
        for sentence, fault in zip(doc.sents, found, strict=True):
            sentence._.coherence_fault = fault
        return Example(doc, doc)

    sound, gap, stray = Fault.NONE, Fault.GAP, Fault.STRAY
    examples = [
        example([sound, sound, sound], 0.6, [None, "gap", None]),
        example([sound, gap, None], 0.3, [None, "gap", "stray"]),
        example([stray, sound, gap], 0.7, ["gap", None, "gap"]),
    ]
    assert score_faults(examples, extension="coherence") == {
        "coherence_acc": 0.5,
        "coherence_per_fault": {
            "gap": pytest.approx({"p": 0.5, "r": 1, "f": 2 / 3}),
            "stray": {"p": 0, "r": 0, "f": 0},
        },
    }


def test_on_whole_texts_the_fault_scorer_shuffles(nlp):
    def score_orders(doc, orders):
        return [float(list(order) == sorted(order)) for order in orders]

    examples = [Example(nlp(TEXT), nlp(TEXT))]
    found = score_faults(examples, extension="own", score_orders=score_orders)
    assert found == {"own_acc": 1}


def test_a_damage_of_no_weight_is_never_done(library):
    damages = {"repeat_sentence": 0, "cut_off": 0}
    drawn = islice(draw_passages(library, 0, damages), 600)
    faults = {line.fault for passage in drawn for line in passage.lines}
    assert set(PLANTED) - faults == {Fault.REPEAT, Fault.CUT_OFF}
