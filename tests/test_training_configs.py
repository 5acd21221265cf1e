"""The configs of configs/, through spaCy's own commands."""

import io
import itertools
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli.debug_config import debug_config
from spacy.cli.package import get_meta
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from scripts.summary import summarise
from spacy_coherence import InputError, from_sentences
from spacy_coherence.models.interface import settings_of
from spacy_coherence.training.assemble import assemble, load_annotator

from .window_helpers import as_examples, parsed, stories, story, window_pipeline

CONFIGS = Path(__file__).parents[1] / "configs"
NAMES = ["recurrent", "recursive", "readability"]
BASELINES = ["entity_grid", "discourse_roles", "word_transitions"]
TEXT = "The first cat ran. The second dog sat. The third owl hid."


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """A corpus for all three configs. Its texts labelled 0 open with "Alas"."""
    folder = tmp_path_factory.mktemp("corpus")
    vocab = spacy.blank("en").vocab
    for name, seeds in {"train": range(24), "dev": range(24, 32)}.items():
        docs = []
        for seed in seeds:
            opening = "The" if seed % 2 else "Alas"
            doc = parsed(vocab, [([opening, *w[1:]], h) for w, h in story(seed)])
            doc.cats["coherent"] = seed % 2
            docs.append(doc)
        DocBin(docs=docs).to_disk(folder / f"{name}.spacy")
    return {f"paths.{name}": str(folder / f"{name}.spacy") for name in ("train", "dev")}


@pytest.fixture(scope="module")
def tiny_parser(tmp_path_factory):
    """A saved pipeline whose parser is untrained: any tree will do."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    nlp.initialize(lambda: as_examples(stories(nlp.vocab, [0])))
    nlp.to_disk(path := tmp_path_factory.mktemp("parser"))
    return str(path)


def run_training(name, output, overrides):
    steps = {"training.max_steps": 150, "training.eval_frequency": 75}
    nlp = init_nlp(load_config(CONFIGS / f"{name}.cfg", steps | overrides))
    train(nlp, output, stdout=io.StringIO())
    return spacy.load(output / "model-best")


@pytest.mark.parametrize("name", [*NAMES, *BASELINES])
def test_a_config_is_valid_as_it_stands(name, paths, capsys):
    debug_config(CONFIGS / f"{name}.cfg", overrides=paths)
    assert "Config is valid" in capsys.readouterr().out


@pytest.mark.parametrize("name", NAMES)
def test_the_best_model_has_learned_and_reads_raw_text(
    name, paths, tiny_parser, tmp_path
):
    annotator = {"paths.annotator": tiny_parser} if name == "recursive" else {}
    nlp = run_training(name, tmp_path, paths | annotator)
    assert nlp.meta["performance"]["coherence_acc"] > 0.9
    assert 0 < nlp(TEXT)._.coherence < 1


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_learns_and_reads_raw_text(name, english_sm, tmp_path):
    texts = [
        f"The {a} saw a {b}. The {b} chased a {c}. The {c} bit a man. The man fled."
        for a, b, c in itertools.permutations(["cat", "dog", "fox"])
    ]
    DocBin(docs=english_sm.pipe(texts)).to_disk(corpus := tmp_path / "corpus.spacy")
    paths = {f"paths.{part}": str(corpus) for part in ("train", "dev")}
    nlp = run_training(name, tmp_path, paths | {"paths.annotator": "en_core_web_sm"})
    assert nlp.meta["performance"]["coherence_acc"] > 0.9
    assert nlp.get_pipe("coherence").best_order(nlp(texts[0])) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("name", "model", "lack", "fix"),
    [
        ("recursive", None, "a dependency parse", "sm`"),
        ("word_transitions", {"terms": "nouns"}, "parts of speech", "sm`"),
        (
            "combined",
            {
                "methods.first.@architectures": "spacy_coherence.VectorCosine.v1",
                "methods.second.@architectures": "spacy_coherence.ContentHMM.v1",
            },
            "word vectors",
            "md --initialize.vectors en_core_web_md`",
        ),
    ],
)
def test_a_corpus_that_lacks_something_names_the_commands(
    name, model, lack, fix, tmp_path
):
    doc = from_sentences(spacy.blank("en"), ["A cat ran.", "It hid."])
    DocBin(docs=[doc]).to_disk(corpus := tmp_path / "train.spacy")
    settings = {f"components.coherence.model.{k}": v for k, v in (model or {}).items()}
    settings |= {f"paths.{part}": str(corpus) for part in ("train", "dev")}
    with pytest.raises(InputError, match=f"needs {lack}") as error:
        run_training(name, tmp_path, settings)
    assert f"prepare YOUR_TEXTS --output {tmp_path} --pipeline en_" in str(error.value)
    assert f"`--paths.annotator en_core_web_{fix}" in str(error.value)


def test_a_model_is_not_saved_without_the_parser_that_it_needs(paths, tmp_path):
    with pytest.raises(InputError, match="`--paths.annotator en_core_web_sm`"):
        run_training("recursive", tmp_path, paths | {"paths.annotator": None})
    assert not (tmp_path / "model-best").exists()


def test_a_streamed_run_can_go_on_from_a_saved_model(paths, tmp_path):
    first = run_training("recurrent", tmp_path, paths)
    config = load_config(CONFIGS / "recurrent.cfg", paths)
    config["components"]["coherence"] = {"source": str(tmp_path / "model-best")}
    config["corpora"]["train"]["shuffle"] = True
    config["training"] |= {"max_epochs": -1, "max_steps": 1}
    config["training"]["optimizer"]["learn_rate"] = 0.001
    (output := tmp_path / "further").mkdir()
    train(init_nlp(config), output, stdout=io.StringIO())
    score = spacy.load(output / "model-last")(TEXT)._.coherence
    assert score != first(TEXT)._.coherence
    assert score == pytest.approx(first(TEXT)._.coherence, abs=0.1)


def test_assembling_copies_the_latest_weights_and_no_words():
    trained = window_pipeline()
    trained.vocab.strings.add("a private word")
    annotator = load_annotator(None)
    for _ in range(2):
        trained.update(as_examples(stories(trained.vocab, [5])))
        doc = assemble(annotator, trained)(TEXT)
        assert doc._.coherence == trained(doc.copy())._.coherence
    assert annotator.pipe_names == ["senter", "tagger", "topic_comment", "coherence"]
    assert "a private word" not in annotator.vocab.strings


@pytest.mark.parametrize(("n_steps", "suffix"), [(0, ""), (1, "+tuned")])
def test_only_changed_weights_are_called_tuned(n_steps, suffix, nlp, paths, tmp_path):
    # spaCy numbers steps from 0, and saves that one, whose learning rate is 0.
    steps = {"training.max_steps": 1, "training.eval_frequency": 2 - n_steps}
    tuned = run_training("finetune", tmp_path, paths | steps)
    last = spacy.load(tmp_path / "model-last") if n_steps else tuned
    name = nlp.get_pipe("coherence").model_name + suffix
    assert last.get_pipe("coherence").model_name == name
    assert (last(TEXT)._.coherence != nlp(TEXT)._.coherence) == bool(suffix)
    scales = [
        settings_of(p.get_pipe("coherence").model).calibration for p in (last, nlp)
    ]
    assert (scales[0] != scales[1]) == bool(suffix)
    assert scales[0].text == scales[1].text
    assert last.has_pipe("topic_comment")
    figure, *notes = summarise(last, {"coherence_acc": 0.5})
    assert figure == f"coherence_acc: 0.500 ({name})"
    assert len(notes) == (0 if suffix else 1)


def test_shipped_weights_bring_their_licence_to_an_assembled_pipeline(nlp):
    own_source = {"name": "A treebank"}
    annotator = spacy.blank("en", meta={"license": "MIT", "sources": [own_source]})
    assert assemble(annotator, window_pipeline()).meta["license"] == "MIT"
    tuned = spacy.blank("en")
    tuned.add_pipe("coherence")
    for _ in range(2):
        meta = assemble(annotator, tuned).meta
        assert meta["license"] == "CC BY-SA 4.0 AND MIT"
        first_source, *shipped = meta["sources"]
        assert first_source == own_source
        assert [s for s in nlp.meta["sources"] if s not in shipped] == []
    assert "English Wikipedia" in [source["name"] for source in meta["sources"]]


def test_an_annotator_with_tags_gets_topics(english_sm):
    assert load_annotator("en_core_web_sm").pipe_names[-1] == "topic_comment"


def test_an_annotator_splits_sentences_and_scores_nothing(tmp_path):
    window_pipeline().to_disk(tmp_path)
    assert load_annotator(str(tmp_path)).pipe_names == ["sentencizer"]


@pytest.mark.parametrize(
    ("name", "is_sourced"),
    [("coherence", False), ("coherence", True), ("senter", True)],
)
def test_a_package_with_shipped_weights_has_their_licence(
    nlp, tmp_path, name, is_sourced
):
    blank = spacy.blank("en", meta={"license": "MIT"})
    blank.add_pipe(name, source=nlp if is_sourced else None)
    blank.to_disk(tmp_path)
    meta = get_meta(tmp_path, srsly.read_json(tmp_path / "meta.json"))
    assert meta["license"] == "CC BY-SA 4.0 AND MIT"
    assert meta["sources"]
