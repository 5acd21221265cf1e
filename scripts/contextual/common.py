"""Shared code for the steps that fit the contextual model's heads."""

import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import spacy

from spacy_coherence.training.passages import reader
from spacy_coherence.training.passages.library import Library

from .train import WEIGHTS

Result = TypeVar("Result")


@cache
def read_library(corpus: Path) -> Library:
    """Read the prose corpus, with the same sampling weights as in training."""
    return reader.read_library(corpus, WEIGHTS, spacy.blank("en"))


def kept(path: Path, work: Callable[[], Result]) -> Result:
    """Return the result of `work`, cached at `path` because encoding takes minutes."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(work()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())
