"""The methods that the leaderboard compares, each in the lightest pipeline for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import isnan
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_coherence import Scorer, from_sentences
from spacy_coherence.runner.methods import METHODS
from spacy_coherence.tasks.evaluate.contests import ScoreOrders, score_by_length

from ..common import score_orders_of, textdescriptives_pipeline, vectors_pipeline
from ..wikipedia import parser, trained

DEFAULT, PEER, BASELINE = "Default", "TextDescriptives", "Length only"


@dataclass(frozen=True)
class Entrant:
    load: Callable[[], Language]
    """Returns a pipeline whose last component does the scoring."""
    get_scorer: Callable[[Language], ScoreOrders] = score_orders_of
    is_sampled: bool = False

    def annotate(self, sentences: list[str]) -> Doc:
        nlp = self.load()
        with nlp.select_pipes(disable=nlp.pipe_names[-1]):
            return from_sentences(nlp, sentences)


def entrants(data: Path, work: Path, language_model: str) -> dict[str, Entrant]:
    def learned(config: str) -> Entrant:
        # Only the word transitions read the embedded tagger's tags.
        unused = ["topic_comment", *["tagger"] * (config == "recurrent")]
        return Entrant(
            cache(lambda: spacy.load(trained(config, data, work), exclude=unused))
        )

    default = Scorer().load
    return {
        DEFAULT: Entrant(default),
        "Weighted cosine": Entrant(Scorer(method="cosine").load),
        "Vector cosine": Entrant(cache(_vector_cosine)),
        PEER: Entrant(cache(textdescriptives_pipeline), _textdescriptives_scorer),
        "Word transitions": learned("word_transitions"),
        "Entity grid": learned("entity_grid"),
        "Entity graph": Entrant(Scorer(parser(work), method="entity-graph").load),
        "Window, recurrent": learned("recurrent"),
        "Window, recursive": learned("recursive"),
        BASELINE: Entrant(default, _length_scorer),
        "Contextual, sample": Entrant(
            Scorer(method="contextual").load, is_sampled=True
        ),
        "Language model, sample": Entrant(
            Scorer(method=f"lm:{language_model}").load, is_sampled=True
        ),
        f"{DEFAULT}, same sample": Entrant(default, is_sampled=True),
    }


def _vector_cosine() -> Language:
    nlp = vectors_pipeline()
    nlp.add_pipe("coherence", config={"model": METHODS["vector-cosine"]})
    return nlp


def _length_scorer(nlp: Language) -> ScoreOrders:
    return score_by_length


def _textdescriptives_scorer(nlp: Language) -> ScoreOrders:
    return partial(_first_order_coherence, nlp.pipeline[-1][1])


def _first_order_coherence(
    component: Callable[[Doc], Doc], doc: Doc, orders: Sequence[Sequence[int]]
) -> list[float | None]:
    """Score each order as a new Doc, since TextDescriptives reads only Docs."""
    sentences = [[token.text for token in sentence] for sentence in doc.sents]
    scores = []
    for order in orders:
        words = [word for i in order for word in sentences[i]]
        starts = [place == 0 for i in order for place in range(len(sentences[i]))]
        scored = component(Doc(doc.vocab, words, sent_starts=list(starts)))
        scores.append(float(scored._.coherence["first_order_coherence"]))
    return [None if isnan(score) else score for score in scores]
