"""Load the pipeline that the scripts and benchmarks find sentences with."""

from functools import cache

from spacy.language import Language

import spacy_coherence


@cache
def load_splitter(lang: str = "en") -> Language:
    """Return the embedded pipeline with only its tokenizer and senter."""
    return spacy_coherence.load(
        lang=lang, exclude=["tagger", "topic_comment", "coherence"]
    )
