import pytest
import spacy
from hypothesis import settings

import spacy_coherence

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_coherence.load()


@pytest.fixture(scope="session")
def english_sm():
    pytest.importorskip("en_core_web_sm")
    return spacy.load("en_core_web_sm")
