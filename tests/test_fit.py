import csv
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy
import pytest
import spacy
import srsly
from spacy.strings import hash_string
from spacy.tokens import DocBin

import spacy_coherence
from spacy_coherence import Plan, Scorer, evaluate, fit
from spacy_coherence.analysis.cohesion import INDICES
from spacy_coherence.analysis.rating.scale import read_ratings
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.interface import Orders, encode
from spacy_coherence.tasks.fit.sheet import Sheet

from .contextual_helpers import tiny_contextual
from .helpers import GERMAN, OTHER_TEXT, STORY, TEXT, scores
from .window_helpers import as_examples

pytestmark = pytest.mark.usefixtures("few_resamples")

SHEET = Path(__file__).parents[1] / "docs" / "rated.csv"
ROWS = list(csv.DictReader(SHEET.read_text("utf-8").splitlines()))
TEXTS, GRADES = [row["text"] for row in ROWS], [row["grade"] for row in ROWS]
NUMBERS = [{"poor": 10, "fair": 20, "good": 30}[grade] for grade in GRADES]
SECRET = "Zorblatt"


def rating(doc):
    return doc._.rating_low, doc._.rating, doc._.rating_high


@pytest.fixture(scope="module")
def fitted():
    texts = [f"{SECRET} says so. {TEXTS[0]}", *TEXTS[1:], "Too short.", None, TEXT]
    groups = [f"{SECRET}-{row['prompt']}" for row in ROWS] + [None] * 3
    return fit(texts, [*GRADES, "good", "poor", ""], group=groups, by={SECRET: groups})


@pytest.fixture(scope="module")
def folder(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "new" / "rater"
    fitted.load()(f"{SECRET} came by. He left.")
    fitted.to_disk(path)
    return path


@pytest.fixture(scope="module")
def rater(folder):
    return spacy.load(folder)


def test_the_report_counts_and_warns(fitted):
    report = fitted.report
    assert (report.n, report.n_folds, report.n_groups) == (30, 5, 5)
    assert report.left_out == {"no_rating": 1, "too_short": 1, "error": 1}
    assert report.fitted.rho > 0.7
    assert [group.n for group in report.subgroups] == [6] * 5
    assert {index.name for index in report.indices} <= set(INDICES)
    for part in ("poor < fair < good", "QWK", "length alone", "too few ratings"):
        assert part in str(report)


def test_each_text_has_its_held_out_prediction(fitted):
    ratings = [record.rating for record in fitted.predictions]
    assert ratings[30:] == [None] * 3
    reasons = [record.reason_left_out for record in fitted.predictions[29:]]
    assert reasons == [None, "too_short", "error", "no_rating"]
    agreed = sum(map(str.__eq__, ratings[:30], GRADES))
    assert agreed / 30 == fitted.report.fitted.exact


def test_it_says_when_length_does_as_well():
    report = fit(TEXTS, [len(text.split()) for text in TEXTS]).report
    assert report.indices[0].name == "n_words"
    assert report.length_alone.rho > 0.95
    assert "no better than length" in str(report)
    better = replace(report, n=100, gain=(0.01, 0.2))
    assert better.warnings == []


def test_it_finds_the_index_that_the_ratings_follow_and_the_group_that_it_wrongs(nlp):
    rates = [spacy_coherence.indices(doc)["pronouns"] for doc in nlp.pipe(TEXTS)]
    assert fit(TEXTS, rates).report.indices[0].name == "pronouns"
    # The raters favour two texts in five, for no reason that is in them.
    schools = ["north" if i % 5 < 2 else "south" for i in range(30)]
    marks = [n + 40 * (s == "north") for n, s in zip(NUMBERS, schools, strict=True)]
    warnings = fit(TEXTS, marks, by={"school": schools}).report.warnings
    assert any("school is north are rated too low" in line for line in warnings)


def test_copies_of_a_text_share_a_fold():
    noise = numpy.random.default_rng(0).normal(size=30).tolist()
    copies = [text.replace(" ", "  ") for text in TEXTS]
    assert fit(TEXTS + copies, noise * 2).report.fitted.rho < 0.4


def test_the_saved_pipeline_rates_on_the_users_scale(fitted, rater):
    assert [rater(TEXTS[i])._.rating for i in (1, 4)] == ["good", "poor"]
    assert rater.get_pipe("rating").grades == ["poor", "fair", "good"]
    for text in ("", "Too short.", GERMAN * 3):
        assert rating(rater(text)) == (None, None, None)


def test_the_folder_holds_no_pickle_and_nothing_of_the_texts(folder):
    needles = [SECRET, SECRET.lower(), "lockers", "essay-1"]
    hashes = [
        hash_string(word).to_bytes(8, e)
        for word in needles[:2]
        for e in ("big", "little")
    ]
    for file in filter(Path.is_file, folder.rglob("*")):
        data = file.read_bytes()
        assert not any(word.encode() in data for word in needles), file
        assert not any(key in data for key in hashes), file
        # From protocol 2 on, a pickle opens with these bytes.
        assert data[:2] not in [bytes([0x80, n]) for n in range(2, 6)], file
    saved = srsly.msgpack_loads((folder / "rating" / "model").read_bytes())
    assert srsly.msgpack_loads(saved["attrs"][0]["rater"])["model"].startswith("linked")


def test_numbers_survive_every_way_of_passing_them(tmp_path, monkeypatch):
    # A wide scale, so that no rating is cut off at an end of it.
    found = fit([*TEXTS, OTHER_TEXT], [*NUMBERS, 40], coverage=0.5)
    nlp = found.load()
    doc = nlp(TEXT)
    low, value, high = expected = rating(doc)
    assert 10 <= low < value < high < 40
    assert value - low == pytest.approx(found.report.margin)
    assert doc.to_json(underscore=["rating"])["_"] == {"rating": value}
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert rating(next(DocBin().from_bytes(data).get_docs(nlp.vocab))) == expected
    *_, last = nlp.pipe([OTHER_TEXT, "", TEXT])
    assert rating(last) == pytest.approx(expected, abs=1e-3)
    assert (
        pickle.loads(pickle.dumps(nlp.get_pipe("rating"))).predict([doc])[0].value
        == value
    )
    found.to_disk(tmp_path)
    # As if an upgrade had replaced the shipped word vectors.
    monkeypatch.delattr("spacy_coherence.analysis.text.english_lexicon")
    assert rating(spacy.load(tmp_path)(TEXT)) == expected


def test_a_fitted_pipeline_can_be_fitted_again(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "rater")
    again = fit(TEXTS, NUMBERS, Scorer(tmp_path / "rater"))
    again.to_disk(tmp_path / "rater")
    assert 10 <= spacy.load(tmp_path / "rater")(TEXT)._.rating <= 30


def test_a_fitted_pipeline_can_be_tested_against_intruders(folder):
    plan = Plan("intruder", rounds=2)
    (found,) = evaluate(TEXTS[:3], Scorer(folder), plan).tests
    assert [found] == evaluate(TEXTS[:3], plan=plan).tests


def test_other_files_are_not_written_over(fitted, tmp_path):
    (tmp_path / "meta.json").write_text("mine")
    for path in (tmp_path, tmp_path / "meta.json"):
        with pytest.raises(ValueError, match="new or empty folder"):
            fitted.to_disk(path)
    with pytest.raises(ValueError, match="Can't write in"):
        fitted.to_disk(tmp_path / "meta.json" / "rater")


def test_a_refit_keeps_what_the_user_added_or_changed(fitted, folder, tmp_path):
    shutil.copytree(folder, rater := tmp_path / "rater")
    (rater / "notes.txt").write_text("mine")
    (rater / "meta.json").write_text("mine")
    with pytest.raises(ValueError, match="meta.json.*`overwrite=True`"):
        fitted.to_disk(rater)
    fitted.to_disk(rater, overwrite=True)
    assert (rater / "notes.txt").read_text() == "mine"
    assert srsly.read_json(rater / "meta.json")["lang"] == "en"


def test_labels_that_differ_in_case_or_spacing_are_one():
    labels = [["Year 4", "year  4 ", "5"][n % 3] for n in range(len(TEXTS))]
    documents = list(Scorer().documents(TEXTS))
    sheet = Sheet(documents, NUMBERS, None, labels, {"a": labels})
    assert set(sheet.groups) == set(sheet.subgroups["a"]) == {"Year 4", "5"}


def test_a_method_without_features_can_be_fitted():
    found = fit(TEXTS, NUMBERS, Scorer(method="cosine"))
    assert not any("model" in block.name for block in found.report.blocks)
    assert 10 <= found.load()(TEXT)._.rating <= 30


def test_the_contextual_model_reads_each_text_once(tiny_encoder, tmp_path, monkeypatch):
    from spacy_coherence.models.contextual.adapter import Adapter

    tiny_contextual(tiny_encoder).to_disk(tmp_path)
    found = fit(TEXTS, NUMBERS, Scorer(tmp_path))
    assert {"model heads", "model vector"} <= {b.name for b in found.report.blocks}
    nlp, windows, logits = found.load(), [], Adapter.planted_logits
    monkeypatch.setattr(
        Adapter,
        "planted_logits",
        lambda adapter, rows: windows.append(rows) or logits(adapter, rows),
    )
    doc = nlp(TEXT)
    (rows,) = windows
    adapter = Adapter(nlp.get_pipe("coherence").model.get_ref("scorer"))
    blocks = doc._.coherence_features["blocks"]
    assert blocks["heads"][0] == pytest.approx(adapter.planted_logits(rows).sound)
    assert blocks["vector"] == pytest.approx(rows[:, 32:64].mean(0), abs=1e-5)
    assert 10 <= doc._.rating <= 30


def test_features_change_no_score_and_belong_to_their_own_text(each_nlp):
    texts = [TEXT, " ".join(STORY[::-1] * 3), OTHER_TEXT, TEXT]
    docs = list(each_nlp.pipe(texts))
    sentences = Sentences.with_words(docs)
    model = each_nlp.get_pipe("coherence").model
    reading, orders = encode(model, sentences), Orders.as_written(sentences)
    found = reading.inspect(orders)
    assert found.orders.tolist() == pytest.approx(
        [scores(d)[0] for d in docs], abs=1e-5
    )
    for row, doc in enumerate(docs):
        alone = Sentences.with_words([doc])
        expected = encode(model, alone).inspect(Orders.as_written(alone)).features
        for name, rows in found.features.items():
            assert rows[row] == pytest.approx(expected[name][0], abs=1e-4)


def test_training_leaves_the_ratings_alone(rater, nlp):
    pipe, before = rater.get_pipe("rating"), rating(rater(TEXT))
    examples = as_examples([nlp(TEXT)])
    pipe.initialize(lambda: examples)
    assert pipe.update(examples) == {}
    assert rating(rater(TEXT)) == before


def test_the_component_says_what_it_lacks(rater, nlp):
    with pytest.raises(ValueError, match="has not been fitted"):
        spacy.blank("en").add_pipe("coherence_rating")(nlp(TEXT))
    with pytest.raises(ValueError, match="keep_features=true"):
        rater.get_pipe("rating")(nlp(TEXT))
    doc = rater(TEXT)
    doc._.coherence_features["blocks"]["heads"].pop()
    with pytest.raises(ValueError, match="other model heads"):
        rater.get_pipe("rating")(doc)
    doc._.coherence_features["model"] += "+tuned"
    with pytest.raises(ValueError, match=r"not '.*\+tuned'.*fit them again"):
        rater.get_pipe("rating")(doc)


def test_damage_and_later_formats_are_told_apart(folder, tmp_path):
    shutil.copytree(folder / "rating", tmp_path / "rating")
    pipe = spacy.blank("en").add_pipe("coherence_rating")
    data = bytearray((tmp_path / "rating" / "model").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "rating" / "model").write_bytes(data)
    with pytest.raises(ValueError, match="damaged"):
        pipe.from_disk(tmp_path / "rating", exclude=["vocab"])
    srsly.write_json(tmp_path / "rating" / "cfg", {"format": 99})
    with pytest.raises(ValueError, match="later format"):
        pipe.from_disk(tmp_path / "rating", exclude=["vocab"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": TEXTS[:19], "ratings": GRADES[:19]}, "too few ratings to fit: 19"),
        ({"texts": ["One sentence."] * 30}, r"0 \(left out: 30 too_short\)"),
        ({"texts": [TEXT] * 30}, "Copies of a text tie"),
        ({"texts": TEXT}, "Pass a list"),
        ({"ratings": GRADES[1:]}, "30 texts, and `ratings` has 29"),
        ({"ratings": ["3", "3.0"] * 15}, "the same rating"),
        ({"group": ["a"] * 30}, "all of one group"),
        ({"by": ["age"]}, "no column is named 'age'"),
        ({"ratings": {"a": 1}}, "`ratings` must be a column's name, or a list"),
        ({"texts": [], "ratings": []}, "no texts to fit"),
        ({"coverage": 1}, "above 0 and below 1"),
        ({"scorer": "contextual"}, "must be a Scorer"),
    ],
)
def test_bad_input_names_the_fix(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"texts": TEXTS, "ratings": GRADES} | arguments)


def test_a_row_of_totals_is_no_part_of_the_scale():
    report = fit([*TEXTS, "Total"], [*NUMBERS, sum(NUMBERS)]).report
    assert report.scale == "10 to 30, in steps of 1"
    assert report.fitted.exact == fit(TEXTS, NUMBERS).report.fitted.exact


def test_a_rating_far_from_the_rest_is_named_and_a_grade_keeps_its_usual_spelling():
    with pytest.warns(UserWarning, match="rating 999 lies far"):
        fit(TEXTS, [999, *NUMBERS[1:]])
    assert read_ratings(["c", "C", "C", "B"])[0].grades[0] == "C"
