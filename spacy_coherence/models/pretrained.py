"""The shipped coherence model, as an architecture that comes ready trained."""

from functools import cache

import srsly
from spacy.util import registry

from ..errors import OTHER_LANGUAGES, InputError
from ..pretrained import ENGLISH
from .interface import CoherenceModel, settings_of
from .lexicon import Lexicon
from .linked import build_linked_window_v1
from .migrations import load_model, read_shipped

FOLDERS = {"en": ENGLISH / "coherence"}


@registry.architectures("spacy_coherence.Pretrained.v1")
def build_pretrained_v1(lang: str = "en") -> CoherenceModel:
    """Load the linked window model with the shipped weights. It can be fine-tuned."""
    if lang not in FOLDERS:
        raise InputError(
            f"There are no pretrained weights for `lang` {lang!r}, only for 'en'. "
            + OTHER_LANGUAGES
        )
    model = build_linked_window_v1()
    load_model(model, *read_shipped(FOLDERS[lang]), lang)
    settings_of(model).lang = lang
    return model


@cache
def english_lexicon() -> Lexicon:
    """Load only the default model's lexicon, which is the same in every release."""
    nodes = srsly.msgpack_loads(read_shipped(FOLDERS["en"])[0])["attrs"]
    (packed,) = (attrs["lexicon"] for attrs in nodes if "lexicon" in attrs)
    return Lexicon(*srsly.msgpack_loads(packed))
