import os
import shutil
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from thinc.api import Adam, fix_random_seed

import spacy_coherence
from spacy_coherence.models.interface import settings_of, traits_of
from spacy_coherence.models.needs import Needs
from spacy_coherence.runner.methods import METHODS

from . import flat_parser  # noqa: F401
from .contextual_helpers import save_encoder, tiny_contextual
from .helpers import OTHER_TEXT, TEXT, load_with, with_vectors
from .window_helpers import as_examples

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_coherence.load()


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Saves a file, and gives its documents."""
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        Path(name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return list(spacy_coherence.read(name, **options))

    return read


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if path is None:
        pytest.skip("Chromium is neither on PATH nor named by CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="session")
def english_sm():
    pytest.importorskip("en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a random encoder. What is converted from it goes beside it."""
    for name in ("torch", "transformers", "onnx", "onnxruntime"):
        pytest.importorskip(name)
    with pytest.MonkeyPatch.context() as patch:
        assets = str(tmp_path_factory.mktemp("assets"))
        patch.setenv("HF_ASSETS_CACHE", assets)
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", assets)
        yield save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_lm(tmp_path_factory):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([TEXT] * 2, vocab_size=330, special_tokens=["<end>"])
    path = tmp_path_factory.mktemp("lm")
    pieces.save(str(path / "tokenizer.json"))
    transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(path / "tokenizer.json"), eos_token="<end>"
    ).save_pretrained(path)
    torch.manual_seed(0)
    sizes = {"n_positions": 200, "n_embd": 16, "n_layer": 1, "n_head": 2}
    config = transformers.GPT2Config(vocab_size=330, initializer_range=0.5, **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(path)
    return str(path)


def _one_method_for_each_architecture():
    names = {model["@architectures"]: name for name, model in reversed(METHODS.items())}
    return sorted(names.values())


@pytest.fixture(scope="session", params=_one_method_for_each_architecture())
def each_nlp(request, nlp):
    """Every architecture, with small or random weights where none are shipped."""
    model = METHODS[request.param]
    if request.param == "contextual":
        return tiny_contextual(request.getfixturevalue("tiny_encoder"))
    if request.param == "lm":
        model = {**model, "name": request.getfixturevalue("tiny_lm")}
    pipeline = load_with(model)
    pipe = pipeline.get_pipe("coherence")
    if Needs.VECTORS in traits_of(pipe.model).needs:
        with_vectors(pipeline)
    if Needs.PARSE in traits_of(pipe.model).needs:
        pipeline.add_pipe("flat_parser", before="topic_comment")
    with pipeline.select_pipes(disable="coherence"):
        examples = as_examples([pipeline(TEXT), pipeline(f"{TEXT} {OTHER_TEXT}")])
    fix_random_seed(0)
    pipe.initialize(lambda: examples)
    if not settings_of(pipe.model).is_trained:
        pipe.update(examples, sgd=Adam(0.01))
    return pipeline


@pytest.fixture
def few_resamples(monkeypatch):
    """For tests of fitting, in which the bootstrap would take most of the time."""
    monkeypatch.setattr("spacy_coherence.stats._N_RESAMPLES", 200)
