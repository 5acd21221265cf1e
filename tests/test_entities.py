"""The entity grid and the entity graph."""

import itertools
import math
from collections import Counter

import numpy
import pytest
import spacy
from hypothesis import given, strategies
from spacy.tokens import Doc

from spacy_coherence import from_sentences
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.entities import Entities, Mentions
from spacy_coherence.models.entity_grid import Grid
from spacy_coherence.models.hmm.relaxed_grid import Slots
from spacy_coherence.models.interface import Orders, settings_of

from .gradients import assert_gradients_match
from .helpers import STORY, load_with, pipeline_with, scores
from .window_helpers import as_examples

LABELS = {"S": "nsubj", "O": "dobj", "X": "npadvmod"}
WEIGHTS = {"S": 3, "O": 2, "X": 1, "-": 0}
VOCAB = spacy.blank("en").vocab

mentions = strategies.tuples(
    strategies.sampled_from(["cat", "dog", "owl", "hen"]),
    strategies.sampled_from("SOX"),
).map("/".join)
grids = strategies.lists(
    strategies.lists(mentions, max_size=4).map(" ".join), min_size=2, max_size=7
)


def grid_doc(*sentences):
    """From sentences such as "cat/S dog/O", each of which gets a verb."""
    rows = []
    for sentence in sentences:
        verb = len(rows)
        rows.append(("saw", "VERB", "ROOT", verb))
        for word, role in (item.split("/") for item in sentence.split()):
            rows.append((word, "NOUN", LABELS[role], verb))
    words, pos, deps, heads = map(list, zip(*rows, strict=True))
    return Doc(VOCAB, words, pos=pos, deps=deps, heads=heads)


def columns(sentences):
    """Each entity's column of the grid, and how often it is mentioned."""
    items = [[item.split("/") for item in sentence.split()] for sentence in sentences]
    counts = Counter(word for row in items for word, _ in row)
    return {
        entity: (
            [
                max((r for w, r in row if w == entity), key=WEIGHTS.get, default="-")
                for row in items
            ],
            count,
        )
        for entity, count in counts.items()
    }


def roles_by_word(doc):
    entities = Entities.collect(Sentences.with_words([doc]), with_roles=True)
    nouns = sorted((t.lower, t.lower_) for t in doc if t.pos_ == "NOUN")
    return {w: "-XOS"[r] for (_, w), r in zip(nouns, entities.roles, strict=True)}


@pytest.mark.parametrize(
    ("parse", "expected"),
    [
        (
            "farm/1/compound cats/2/nsubj ate/2/ROOT mice/2/dobj rats/3/conj "
            "voles/4/conj in/2/prep barns/6/pobj",
            "farm/S cats/S mice/O rats/O voles/O barns/X",
        ),
        ("mice/1/nsubjpass ate/1/ROOT by/1/agent cats/2/pobj", "mice/O cats/S"),
        ("mice/1/nsubj:pass ate/1/ROOT cats/1/obl:agent", "mice/O cats/S"),
        ("cats/1/sb ate/1/ROOT mice/1/oa in/1/mo barns/3/nk", "cats/S mice/O barns/X"),
    ],
)
def test_roles(parse, expected):
    words, heads, deps = zip(*(item.split("/") for item in parse.split()), strict=True)
    pos = ["X" if word in ("ate", "in", "by") else "NOUN" for word in words]
    doc = Doc(VOCAB, list(words), heads=list(map(int, heads)), deps=deps, pos=pos)
    assert roles_by_word(doc) == dict(item.split("/") for item in expected.split())


@pytest.mark.parametrize("name", ["EntityGraph", "EntityGrid"])
def test_a_missing_parse_names_the_fix(nlp, name):
    pipe = pipeline_with(name).get_pipe("coherence")
    doc = nlp(" ".join(STORY))
    with pytest.raises(ValueError, match="spacy download en_core_web_sm"):  # noqa: PT012
        pipe.initialize(lambda: as_examples([doc]))
        pipe(doc)


class TestGraph:
    TEXT = ("cat/S dog/O", "cat/O owl/X", "cat/S cat/X dog/X")

    @pytest.mark.parametrize(
        ("settings", "total"),
        [
            ({}, 3 * 2 + 2 * 3 + (3 * 3 + 2 * 1) / 2),
            ({"divide_by_distance": False}, 6 + 6 + 11),
            ({"max_distance": 1}, 6 + 6),
            ({"projection": "weighted"}, 1 + 1 + 2 / 2),
            ({"projection": "unweighted"}, 1 + 1 + 1 / 2),
        ],
    )
    def test_hand_worked_values(self, settings, total):
        doc = pipeline_with("EntityGraph", **settings)(grid_doc(*self.TEXT))
        assert doc._.coherence == pytest.approx(total / (total + 3))

    def test_many_orders_score_as_each_does_alone(self):
        pipe, doc = pipeline_with("EntityGraph").pipeline[0][1], grid_doc(*self.TEXT)
        orders = list(itertools.permutations(range(3)))
        alone = [pipe.score_orders(doc, [order])[0] for order in orders]
        assert pipe.score_orders(doc, orders * 10) == pytest.approx(alone * 10)

    def test_a_sentence_scores_by_its_edges_in(self):
        doc = pipeline_with("EntityGraph")(grid_doc(*self.TEXT))
        assert scores(doc)[1:] == pytest.approx([None, 6 / 7, 11.5 / 12.5])

    @pytest.mark.parametrize("text", [("cat/S", "dog/S"), ("", "")])
    def test_no_shared_entity_scores_exactly_zero(self, text):
        assert scores(pipeline_with("EntityGraph")(grid_doc(*text))) == [0, None, 0]

    def test_it_agrees_with_a_plain_reference(self):
        nlp = pipeline_with("EntityGraph")

        @given(grids)
        def check(sentences):
            total = sum(
                WEIGHTS[column[i]] * WEIGHTS[column[k]] / (k - i)
                for column, _ in columns(sentences).values()
                for i, k in itertools.combinations(range(len(sentences)), 2)
            )
            expected = total / (total + len(sentences))
            assert nlp(grid_doc(*sentences))._.coherence == pytest.approx(expected)

        check()

    def test_the_plain_projections_need_only_tags(self):
        model = {"@architectures": "spacy_coherence.EntityGraph.v1"}
        nlp = load_with(model | {"projection": "weighted"})
        # "storm" is all that they share.
        assert from_sentences(nlp, STORY[:2])._.coherence == pytest.approx(1 / 3)


class TestGrid:
    # An entity comes in as an object, and is the next sentence's subject.
    CHAIN = ("cat/S dog/O", "dog/S owl/O", "owl/S hen/O", "hen/S bee/O")

    def initialized(self, **settings):
        nlp = pipeline_with("EntityGrid", **settings)
        nlp.initialize(lambda: as_examples([grid_doc(*self.CHAIN)]))
        return nlp

    @pytest.mark.parametrize("length", [2, 3, 4])
    def test_it_agrees_with_a_plain_reference(self, length):
        nlp = self.initialized(length=length)
        model = nlp.get_pipe("coherence").model
        weights = numpy.random.default_rng(0).normal(size=(length - 1, 2, 4**length))
        model.get_ref("scorer").set_param("W", weights.ravel())
        settings_of(model).is_trained = True

        @given(grids)
        def check(sentences):
            n, total, n_filled = len(sentences), 0, 0
            for column, count in columns(sentences).values():
                n_filled += n - column.count("-")
                for span in range(2, length + 1):
                    for start in range(n - span + 1):
                        digits = "".join(str(WEIGHTS[c]) for c in column[start:][:span])
                        if code := int(digits, 4):
                            total += weights[span - 2, int(count >= 2), code]
            raw = total / max(1, n_filled) * n / (n - 1)
            doc = grid_doc(*sentences)
            # Twice in one batch, since orders must not run into each other.
            found = nlp.get_pipe("coherence").score_orders(doc, [range(n)] * 2)
            assert found == pytest.approx([1 / (1 + math.exp(-raw))] * 2)

        check()

    def test_gradients(self):
        pipe = self.initialized().get_pipe("coherence")
        docs = [grid_doc(*self.CHAIN), grid_doc("cat/S"), grid_doc(*TestGraph.TEXT)]
        sentences, trainer = Sentences.with_words(docs), pipe.model.attrs["trainer"]
        assert_gradients_match(
            pipe.model, lambda: trainer.backprop(pipe.model, sentences)
        )

    def test_it_learns_the_direction_and_keeps_it_when_saved(self, tmp_path):
        nlp = self.initialized()
        for _ in range(20):
            nlp.update(as_examples([grid_doc(*self.CHAIN)]))
        nlp.to_disk(tmp_path)
        unseen = grid_doc("elk/S fox/O", "ant/S elk/O", "fox/S yak/O")
        assert spacy.load(tmp_path).get_pipe("coherence").best_order(unseen) == [
            1,
            0,
            2,
        ]

    def test_untrained_it_names_the_fix(self):
        with pytest.raises(
            ValueError, match="needs training.*--vars.config entity_grid"
        ):
            self.initialized()(grid_doc(*self.CHAIN))


def column_texts(grid, n_places):
    """The columns of one order's grid, such as "S-O"."""
    cells = [["-"] * n_places for _ in grid.mentions]
    for place, column, role in zip(*grid[:3], strict=True):
        cells[column][place] = "-XOS"[role]
    return sorted(map("".join, cells))


class TestCoreference:
    MORPHS = {  # noqa: RUF012
        "it": "Gender=Neut|Number=Sing|Person=3|PronType=Prs",
        "she": "Gender=Fem|Number=Sing|Person=3|PronType=Prs",
        "they": "Number=Plur|Person=3|PronType=Prs",
        "we": "Number=Plur|Person=1|PronType=Prs",
    }

    def doc(self, *sentences):
        doc = grid_doc(*sentences)
        for token in doc:
            if token.text in self.MORPHS:
                token.pos_ = "PRON"
                token.set_morph(self.MORPHS[token.text])
            elif token.text.endswith("s"):
                token.set_morph("Number=Plur")
        return doc

    def grids(self, docs, orders):
        found = Mentions.collect(Sentences.with_words(docs))
        return Grid.from_mentions(found, Orders.from_lists(orders))

    def columns(self, doc, order=None):
        order = order or list(range(len(list(doc.sents))))
        return column_texts(self.grids([doc], [order]), len(order))

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("cat/S dog/O. it/O", "SO O-"),
            ("cat/S dogs/O. they/S", "S- OS"),
            ("cats/S dog/O. it/S", "S- OS"),
            ("cats/S dog/O. she/S", "S- O- -S"),
            ("nurse/S dog/O. she/S. she/O", "SSO O--"),
            ("cat/O. dog/S it/O", "O- -S"),
            ("cat/S. . it/O", "S-- --O"),
            ("it/S. cat/O", "S- -O"),
            ("cats/S. we/O", "S-"),
        ],
    )
    def test_hand_worked_pronouns(self, text, expected):
        assert self.columns(self.doc(*text.split("."))) == sorted(expected.split())

    def test_a_name_is_one_entity(self):
        doc = Doc(
            VOCAB,
            "Ada Webb saw Webb".split(),
            pos=["PROPN", "PROPN", "VERB", "PROPN"],
            deps=["compound", "nsubj", "ROOT", "ROOT"],
            heads=[1, 2, 2, 3],
        )
        assert self.columns(doc) == ["SX"]

    def test_each_order_is_resolved_as_a_text_of_its_own(self):
        text = ["cat/S dogs/O", "it/O they/S", "she/S owl/O", "it/S"]
        nlp = pipeline_with("EntityGrid", coreference=True)
        nlp.initialize(lambda: as_examples([self.doc(*text)]))
        nlp.update(as_examples([self.doc(*text)]))
        orders = [
            *itertools.permutations(range(4)),
            *itertools.permutations(range(4), 2),
        ]
        expected = [nlp(self.doc(*(text[i] for i in o)))._.coherence for o in orders]
        found = nlp.get_pipe("coherence").score_orders(self.doc(*text), orders)
        assert found == pytest.approx(expected)
        assert len(set(found)) > 12

    @pytest.mark.parametrize("name", ["coref_clusters_1", "coref_head_clusters_1"])
    def test_given_clusters_replace_the_rules_and_hold_in_every_order(self, name):
        doc = self.doc("cat/S dog/O", "it/S they/O", "beast/X")
        doc.spans[name] = [doc[2:3], doc[4:5], doc[7:8]]
        doc.spans["sc"] = [doc[1:2], doc[5:6]]
        assert self.columns(doc) == ["OSX", "S--"]
        assert self.columns(doc, [1, 2, 0]) == ["--S", "SXO"]
        # Another Doc of the batch is still resolved by the rules.
        for docs, order in [
            ([doc, self.doc("cat/S", "it/O")], [3, 4]),
            ([self.doc("cat/S", "it/O"), doc], [0, 1]),
        ]:
            assert column_texts(self.grids(docs, [order]), 2) == ["SO"]

    def test_it_reads_a_real_pipelines_pronouns(self, english_sm):
        doc = english_sm("Ada Webb kept goats. She fed them.")
        assert self.columns(doc) == ["OO", "SS"]


@given(grids)
def test_the_relaxed_grids_slots_agree_with_a_plain_reference(sentences):
    grid = [column for column, _ in columns(sentences).values()]

    def history(column, place):
        before, last = (WEIGHTS[c] for c in ["-", *column][place - 1 : place + 1])
        return (min(4, len(column) - column.count("-")) - 1) * 16 + last * 4 + before

    expected = []
    for place in range(len(sentences)):
        known = [column for column in grid if set(column[:place]) - {"-"}]
        rivals = sorted(history(column, place) for column in known)
        expected += [
            (place, WEIGHTS[column[place]], history(column, place), rivals)
            for column in known
            if column[place] != "-"
        ]
    # Twice in one batch, since orders must not run into each other.
    n, doc = len(sentences), grid_doc(*sentences)
    orders = Orders.from_lists([range(n)] * 2)
    entities = Entities.collect(Sentences.with_words([doc]), with_roles=True)
    slots = Slots.from_grid(Grid.from_entities(entities, orders), orders)
    found = [
        (place % n, role, past, numpy.arange(64).repeat(rivals.astype(int)).tolist())
        for place, role, past, rivals in zip(*slots, strict=True)
    ]
    assert sorted(found) == sorted(expected * 2)


def test_the_relaxed_grid_hand_worked():
    nlp = pipeline_with("RelaxedGrid", n_states=2, smoothing=1e12)
    nlp.initialize(lambda: as_examples([grid_doc("cat/S dog/O", "dog/S")] * 3))
    scorer = nlp.get_pipe("coherence").model.get_ref("scorer")
    # Make the topics tell nothing.
    scorer.set_param("move_counts", numpy.ones((3, 3), "float32"))
    # Last seen as an object, a recurring entity was the next subject 3 times in 3, and
    # one that never recurs 0 times in 3. Add-one smoothing makes those 4/5 and 1/5.
    # Both that recur below have the first history, and each fills half of the slots.
    chance = (4 / 5) / (4 / 5 + 4 / 5 + 1 / 5)
    odds = (chance / (1 / 2)) ** 2
    found = scores(nlp(grid_doc("elk/S fox/O yak/O", "fox/S yak/S")))
    expected = [odds**0.5 / (1 + odds**0.5), 0.5, odds / (1 + odds)]
    assert found == pytest.approx(expected)
