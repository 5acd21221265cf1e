"""The shipped coherence model, as an architecture that comes ready trained."""

from spacy.util import registry

from ..errors import InputError
from ..pretrained import ENGLISH
from .interface import OTHER_LANGUAGES, CoherenceModel, settings_of
from .linked import build_linked_window_v1
from .migrations import load_shipped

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
    load_shipped(model, FOLDERS[lang], lang)
    settings_of(model).lang = lang
    return model
