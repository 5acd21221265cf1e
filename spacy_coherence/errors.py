"""Define InputError, shared error messages, and the check for optional packages."""

from importlib.util import find_spec

OTHER_LANGUAGES = (
    "For other languages, use spacy_coherence.Contextual.v1: `method='contextual'` "
    "`lang='auto'`."
)
NOTHING_TO_LEARN = (
    "There is nothing to learn from: no training document has two sentences. Give it "
    "whole texts with their sentence boundaries, and `gold_preproc` and `max_length` "
    "off, as spacy_coherence.Corpus.v1 does."
)
NOT_INITIALIZED = (
    "The model has no weights to update yet. Call nlp.initialize(get_examples) first, "
    "with the training examples."
)


class InputError(ValueError):
    """An error in the user's file, text or setting. Its message says how to fix it."""


def require_extra(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"{purpose} needs {module}. In a clone of spacy-coherence, run: "
            f"pip install '.[{extra}]'"
        )
