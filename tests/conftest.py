import pytest
import spacy
from hypothesis import settings

import spacy_coherence

from .helpers import COSINE, load_with

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_coherence.load()


@pytest.fixture(scope="session")
def english_sm():
    pytest.importorskip("en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session", params=["pretrained", "cosine"])
def each_nlp(request, nlp):
    return nlp if request.param == "pretrained" else load_with(COSINE)
