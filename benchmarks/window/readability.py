"""Readability on OneStopEnglish (section 5.2 of the paper, on other texts)."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.window.model import LABEL

from .. import runs
from ..common import print_table, read_rows
from ..runs import ENCODERS, MODEL, PAPER_POOLING, PAPER_TRAINING

LEVELS = ("elementary", "advanced")
RECIPES = {"as written": PAPER_POOLING | PAPER_TRAINING, "configs/": {}}


def main(
    data: Path,
    folds: int = 5,
    epochs: int = 5,
    parser: str = "en_core_web_sm",
    vectors: str = "en_core_web_md",
) -> None:
    """Count how often an easy version outscores its hard one. Nothing is tuned."""
    pairs = read_pairs(runs.load_parser(parser, vectors), data)
    splits = list(runs.folds_of(pairs, [easy.text for easy, _ in pairs], folds))
    tested = [doc for _, held_out in splits for pair in held_out for doc in pair]
    n_windows = Sentences.with_words(tested).counts
    rows = [
        ["fewer sentences win", share_won(-n_windows), ""],
        ["fewer tokens win", share_won(-numpy.array([len(d) for d in tested])), ""],
    ]
    for encoder, (name, recipe) in product(ENCODERS, RECIPES.items()):
        architecture = f"spacy_coherence.{encoder.title()}.v1"
        settings = recipe | {f"{MODEL}.encoder.@architectures": architecture}
        scores = []
        for kept, held_out in splits:
            docs = [doc for pair in kept for doc in pair]
            pipe = runs.train("readability", settings, docs, n_epochs=epochs, seed=0)
            predictions = pipe.predict(doc for pair in held_out for doc in pair)
            scores += [prediction.score for prediction in predictions]
        logs = numpy.log(numpy.array(scores))
        log_products = n_windows * logs
        rows.append([f"{encoder}, {name}", share_won(log_products), share_won(logs)])
    print_table(["Method", "Product", "Geometric mean"], rows)


def read_pairs(nlp: Language, data: Path) -> list[list[Doc]]:
    """Read each article's easy and hard version as a pair of labelled Docs."""
    articles: dict[str, dict[str, str]] = defaultdict(dict)
    for record in read_rows(data, "readability/onestop"):
        articles[record["group"]][record["level"]] = record["text"]
    pairs = [[nlp(texts[level]) for level in LEVELS] for texts in articles.values()]
    for easy, hard in pairs:
        easy.cats[LABEL], hard.cats[LABEL] = 1.0, 0.0
    return pairs


def share_won(scores: numpy.ndarray) -> float:
    """Return how often the easy text wins, in percent. Scores alternate easy, hard."""
    return 100 * float((scores[::2] > scores[1::2]).mean())


if __name__ == "__main__":
    typer.run(main)
