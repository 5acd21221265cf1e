"""Pipelines and Docs on disk, in pickles, in other processes and in memory zones."""

import json
import os
import pickle
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.util import registry

import spacy_coherence
from spacy_coherence.models.migrations import FORMAT

from .helpers import COSINE, OTHER_TEXT, TEXT, load_with, scores, values


def run_python(folder, code, *args):
    """What a new process prints, as JSON."""
    script = folder / "script.py"
    script.write_text(f"import tests.flat_parser\n{code}")
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    done = subprocess.run(
        [sys.executable, script, *args], capture_output=True, text=True, env=env
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_a_saved_pipeline_loads_without_an_import(each_nlp, tmp_path):
    each_nlp.to_disk(tmp_path / "saved")
    code = "import spacy, sys\nprint(spacy.load(sys.argv[1])(sys.argv[2])._.coherence)"
    text = TEXT + " Zoë’s café won’t open."
    found = run_python(tmp_path, code, tmp_path / "saved", text)
    assert found == pytest.approx(each_nlp(text)._.coherence)


def test_a_pipeline_survives_bytes(each_nlp):
    copy = spacy.util.load_model_from_config(each_nlp.config).from_bytes(
        each_nlp.to_bytes()
    )
    assert values(copy(TEXT)) == values(each_nlp(TEXT))


def test_a_saved_cosine_takes_new_weights(tmp_path):
    load_with(COSINE).to_disk(tmp_path)
    changed = spacy.load(tmp_path, config={"components.coherence.model.w_tt": 1.0})
    assert scores(changed(TEXT)) == scores(load_with({**COSINE, "w_tt": 1.0})(TEXT))


@pytest.mark.slow
def test_an_unpickled_pipeline_registers_its_extensions(each_nlp, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(each_nlp))
    code = (
        "import json, pickle, sys\n"
        "doc = pickle.load(open(sys.argv[1], 'rb'))(sys.argv[2])\n"
        "print(json.dumps([doc._.coherence, next(doc.sents)._.topic.text]))"
    )
    found = run_python(tmp_path, code, tmp_path / "nlp", TEXT)
    assert found == pytest.approx([each_nlp(TEXT)._.coherence, "A storm"])


def through_docbin(doc):
    packed = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(packed).get_docs(spacy.blank("en").vocab))


def through_json(doc):
    names = ["coherence", "coherence_warning", "coherence_fault", "finite_verb_offset"]
    data = doc.to_json(underscore=names)
    return Doc(spacy.blank("en").vocab).from_json(
        json.loads(json.dumps(data, allow_nan=False))
    )


@pytest.mark.parametrize(
    "store",
    [
        through_docbin,
        through_json,
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    ],
    ids=["docbin", "json", "pickle", "bytes"],
)
@pytest.mark.parametrize("text", [TEXT + "\n\n***\n\nNo verb here.", "Alone."])
def test_a_stored_doc_keeps_its_values(each_nlp, store, text):
    doc = each_nlp(text)
    assert values(store(doc)) == values(doc)


@pytest.mark.parametrize("vocab", ["spacy.blank('en').vocab", "spacy.vocab.Vocab()"])
def test_stored_docs_are_explained_without_a_pipeline(nlp, tmp_path, vocab):
    doc = nlp(f"{TEXT} {OTHER_TEXT}")
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "docs.spacy")
    code = """
import json, sys, spacy, spacy_coherence
assert not spacy.tokens.Doc.has_extension("coherence")
spacy_coherence.register_extensions()
(doc,) = spacy.tokens.DocBin().from_disk(sys.argv[1]).get_docs(VOCAB)
print(json.dumps([doc._.coherence, spacy_coherence.render(doc)]))
"""
    found = run_python(tmp_path, code.replace("VOCAB", vocab), tmp_path / "docs.spacy")
    assert found == [doc._.coherence, spacy_coherence.render(doc)]


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_two_processes(nlp, tmp_path, start_method):
    code = """
import json, multiprocessing, sys, spacy_coherence
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    docs = spacy_coherence.load().pipe(sys.argv[2:], n_process=2, batch_size=1)
    print(json.dumps([
        [doc._.coherence, [[s._.coherence, s._.topic.text] for s in doc.sents]]
        for doc in docs
    ]))
"""
    texts = [TEXT, "", OTHER_TEXT, "It’s alone."]
    found = run_python(tmp_path, code, start_method, *texts)
    for (score, sentences), doc in zip(found, map(nlp, texts), strict=True):
        assert score == pytest.approx(doc._.coherence)
        assert sentences == [
            pytest.approx([s._.coherence, s._.topic.text]) for s in doc.sents
        ]


@pytest.mark.parametrize("model", [{}, COSINE], ids=["pretrained", "cosine"])
def test_memory_zones_change_nothing(model):
    text = f"{TEXT} Zorblax’s quibbles were unheard of. The quibbles grew."
    expected = values(load_with(model)(text))
    nlp = load_with(model)
    n_strings = len(nlp.vocab.strings)
    for _ in range(2):
        with nlp.memory_zone():
            assert values(nlp(text)) == expected
        assert len(nlp.vocab.strings) == n_strings
    assert values(nlp(text)) == expected


def test_the_pipeline_works_after_an_error_in_a_memory_zone():
    nlp = spacy_coherence.load()
    with pytest.raises(ValueError, match="Bad order"), nlp.memory_zone():
        nlp.get_pipe("coherence").score_orders(nlp(TEXT), [[9]])
    assert values(nlp(TEXT)) == values(spacy_coherence.load()(TEXT))


def test_every_registered_name_is_an_entry_point():
    every = distribution("spacy-coherence").entry_points
    points = [point for point in every if point.group.startswith(("spacy_", "thinc_"))]
    for point in points:
        point.load()
    registered = {
        name
        for kind in registry.get_registry_names()
        for name, function in getattr(registry, kind).get_all().items()
        if getattr(function, "__module__", "").startswith("spacy_coherence")
    }
    assert len(registered) > 10
    assert registered == {point.name for point in points}


def test_the_components_import_only_spacy_thinc_numpy_and_srsly(tmp_path):
    code = """
import builtins, json, sys
imported, real_import = set(), builtins.__import__
def note(name, globals=None, locals=None, fromlist=(), level=0):
    if not level and (globals or {}).get("__name__", "").startswith("spacy_coherence"):
        imported.add(name.partition(".")[0])
    return real_import(name, globals, locals, fromlist, level)
builtins.__import__ = note
import spacy_coherence
spacy_coherence.findings(spacy_coherence.load()("One ran. Two ran."))
print(json.dumps(list(imported - sys.stdlib_module_names)))
"""
    assert set(run_python(tmp_path, code)) == {"spacy", "thinc", "numpy", "srsly"}


def test_initializing_a_new_component_keeps_every_shipped_weight(nlp):
    extended = spacy_coherence.load()
    extended.add_pipe("textcat_multilabel").add_label("news")
    extended.initialize()
    assert values(extended(TEXT)) == values(nlp(TEXT))


class TestDamage:
    @pytest.fixture
    def saved(self, nlp, tmp_path):
        nlp.to_disk(tmp_path)
        return tmp_path

    @pytest.mark.parametrize("name", ["senter", "tagger", "coherence"])
    @pytest.mark.parametrize(
        "damage",
        [lambda b: b[:1000], lambda b: b"", lambda b: b[:-900] + bytes(8) + b[-892:]],
        ids=["cut short", "empty", "overwritten"],
    )
    def test_damaged_weights(self, saved, name, damage):
        path = saved / name / "model"
        path.write_bytes(damage(path.read_bytes()))
        with pytest.raises(ValueError, match=f"'{name}' are damaged"):
            spacy.load(saved)

    def test_a_later_format(self, saved):
        srsly.write_json(saved / "coherence" / "cfg", {"format": FORMAT + 1})
        (saved / "coherence" / "model").write_bytes(b"something new")
        with pytest.raises(ValueError, match="later format.*Upgrade"):
            spacy.load(saved)

    def test_weights_of_another_model(self, saved):
        with pytest.raises(ValueError, match="another model"):
            spacy.load(saved, config={"components.coherence.model": COSINE})
