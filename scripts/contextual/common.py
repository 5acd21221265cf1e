"""What the steps that fit the heads share."""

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
    """Its texts are drawn as in training."""
    return reader.read_library(corpus, WEIGHTS, spacy.blank("en"))


def kept(path: Path, work: Callable[[], Result]) -> Result:
    """Reading texts takes minutes, so a step that is run again reuses what it read."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(work()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())
