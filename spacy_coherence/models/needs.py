"""Declare and check what a model needs from the pipeline before it."""

from collections.abc import Sequence
from enum import Flag, auto
from pathlib import Path

from spacy.tokens import Doc

from ..errors import InputError


class Needs(Flag):
    """The annotations that a model may need besides sentence boundaries."""

    NOTHING = 0
    TAGS = auto()
    TOPICS = auto()
    """Each sentence's topic and comment, from the `topic_comment` component."""
    PARSE = auto()
    VECTORS = auto()


def require(needs: Needs, docs: Sequence[Doc], model: str) -> None:
    """Check for a parse and vectors. Tags and topics are checked as they are read."""
    docs = [doc for doc in docs if len(doc)]
    if lack := _find_lack(needs & (Needs.PARSE | Needs.VECTORS), docs):
        what, name = lack
        raise InputError(
            f"The model '{model}' needs {what}, and this pipeline has none. Run "
            f"`python -m spacy download {name}` and use that (`pipeline={name!r}`), or "
            "another such pipeline for your texts' language from https://spacy.io/models."
        )


def require_in_corpus(needs: Needs, doc: Doc, model: str, path: Path) -> None:
    """Raise an error if a training Doc lacks an annotation that the model needs."""
    if lack := _find_lack(needs, [doc]):
        what, name = lack
        vectors = f" --initialize.vectors {name}" * (Needs.VECTORS in needs)
        raise InputError(
            f"The model '{model}' needs {what}, and the corpus {path} has none. Run "
            f"`python -m spacy download {name}`, then `spacy-coherence prepare "
            f"YOUR_TEXTS --output {path.parent} --pipeline {name}`, and train again "
            f"with `--paths.annotator {name}{vectors}`. For `spacy project run`, add "
            f"`--vars.pipeline {name}` instead."
        )


def require_of_annotator(needs: Needs, doc: Doc, model: str) -> None:
    """Raise an error if a trained model would be saved without what it needs."""
    if lack := _find_lack(needs, [doc]):
        what, name = lack
        raise InputError(
            f"The model '{model}' needs {what}, and the pipeline that it would be "
            f"saved in has none. Train again with `--paths.annotator {name}`, or with "
            "the pipeline that prepared the corpus."
        )


def _find_lack(needs: Needs, docs: Sequence[Doc]) -> tuple[str, str] | None:
    """Return the missing annotation and a pipeline that provides it, or else None."""
    has_tags = (doc.has_annotation("TAG") or doc.has_annotation("POS") for doc in docs)
    if Needs.PARSE in needs and not all(doc.has_annotation("DEP") for doc in docs):
        what = "a dependency parse from a 'parser'"
    elif Needs.TAGS in needs and not all(has_tags):
        what = "parts of speech from a 'tagger' or a 'morphologizer'"
    elif Needs.VECTORS in needs and docs and not docs[0].vocab.vectors.size:
        what = "word vectors"
    else:
        return None
    lang, size = docs[0].lang_, "md" if Needs.VECTORS in needs else "sm"
    genre = "web" if lang in ("en", "zh") else "news"
    return what, f"{lang or 'en'}_core_{genre}_{size}"
