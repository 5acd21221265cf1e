"""Train the models of configs/ on Docs in memory, an epoch at a time."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import load_vectors_into_model
from spacy.util import load_config, load_model_from_config, registry
from thinc.api import fix_random_seed

from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.training.splits import deal, group_near_duplicates

Item = TypeVar("Item")

CONFIGS = Path(__file__).parents[1] / "configs"
MODEL = "components.coherence.model"
ENCODERS = ("recurrent", "recursive")

# The paper's values of the settings that configs/ changes.
PAPER_NEGATIVES = {f"{MODEL}.negatives": "replaced"}
PAPER_POOLING = {f"{MODEL}.encoder.pooling": "root"}
PAPER_TRAINING = {"training.optimizer.learn_rate": 0.01, "training.dropout": 0.0}


def load_parser(name: str, vectors: str) -> Language:
    """Load a parser, with the word vectors of the pipeline `vectors` unless "none"."""
    nlp = spacy.load(name, exclude=["ner", "lemmatizer"])
    if vectors != "none":
        load_vectors_into_model(nlp, vectors)
    return nlp


def as_examples(docs: Sequence[Doc]) -> list[Example]:
    return [Example(doc, doc) for doc in docs]


def folds_of(
    items: Sequence[Item], texts: Sequence[str], n_folds: int
) -> Iterator[tuple[list[Item], list[Item]]]:
    """Yield each fold's training and held-out items. Near-duplicates stay together."""
    dealt = list(deal(group_near_duplicates(texts), [1] * n_folds))
    for fold in range(n_folds):
        yield (
            [items[i] for side, group in dealt if side != fold for i in group],
            [items[i] for side, group in dealt if side == fold for i in group],
        )


def train_epochs(
    config_name: str, settings: Mapping[str, Any], docs: Sequence[Doc], seed: int
) -> Iterator[Coherence]:
    """Yield the component after each epoch, without end."""
    config = load_config(CONFIGS / f"{config_name}.cfg", dict(settings), True)
    training = config["training"]
    made = registry.resolve({key: training[key] for key in ("optimizer", "batcher")})
    fix_random_seed(seed)
    nlp = load_model_from_config(config, vocab=docs[0].vocab, auto_fill=True)
    pipe = cast(Coherence, nlp.get_pipe("coherence"))
    examples = as_examples(docs)
    pipe.initialize(lambda: examples)
    while True:
        random.shuffle(examples)
        for batch in made["batcher"](examples):
            pipe.update(batch, sgd=made["optimizer"], drop=training["dropout"])
        yield pipe


def train(
    config_name: str,
    settings: Mapping[str, Any],
    docs: Sequence[Doc],
    *,
    n_epochs: int,
    seed: int,
) -> Coherence:
    epochs = train_epochs(config_name, settings, docs, seed)
    return next(islice(epochs, n_epochs - 1, None))
