import pytest
import spacy
from hypothesis import settings

import spacy_coherence
from spacy_coherence.batch.methods import METHODS

from .contextual_helpers import save_encoder, tiny_contextual
from .helpers import TEXT, load_with, with_vectors
from .window_helpers import as_examples

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_coherence.load()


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


@pytest.fixture(
    scope="session",
    params=[
        "pretrained",
        "cosine",
        "vector-cosine",
        "entity-graph-weighted",
        "word-transitions",
        "contextual",
    ],
)
def each_nlp(request, nlp):
    """Each method that needs no parser."""
    if request.param == "contextual":
        return tiny_contextual(request.getfixturevalue("tiny_encoder"))
    own = load_with(METHODS[request.param])
    if request.param == "vector-cosine":
        with_vectors(own)
    examples = as_examples([nlp(TEXT)] * 2)
    own.get_pipe("coherence").initialize(lambda: examples)
    return own
