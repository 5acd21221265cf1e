"""The weighted cosine's weights and links, as Ermakova et al. study them."""

from itertools import product
from pathlib import Path

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Floats, Ints
from ..arrays.sentences import Sentences
from ..arrays.topics import LINKS, count_terms
from ..models.interface import Orders
from ..models.weighted_cosine import build_weighted_cosine_v1
from ..pipeline.coherence import Coherence
from .metrics import Contest

WEIGHT_NAMES = tuple(f"w_{link.lower()}" for link in LINKS)
WEIGHT_VALUES = (0.25, 0.5, 0.75, 1.0)
GRID = numpy.array(list(product(WEIGHT_VALUES, repeat=len(LINKS))))


def grid_outcomes(contest: Contest, terms: str) -> Ints:
    """Wins, losses and ties in a contest, a column for each row of GRID.

    The score is linear in the weights, so four passes do for all 256 settings.
    """
    parts = []
    for weights in numpy.eye(len(LINKS)).tolist():
        model = build_weighted_cosine_v1(*weights, terms=terms)
        parts.append(contest.scores(Coherence(contest.doc.vocab, model).score_orders))
    return contest.count(numpy.column_stack(parts) @ GRID.T)


def count_links(doc: Doc, terms: str) -> Ints:
    """How many terms neighbouring sentences share, in the order of LINKS."""
    sentences = Sentences.with_words([doc])
    _, earlier, later = Orders.as_written(sentences).pairs()
    _, products = count_terms(sentences, terms).shared_terms(earlier, later)
    return (products > 0).sum(axis=0)


def plot_grid(accuracies: Floats, path: Path) -> None:
    """The paper's Fig. 1: accuracy against each weight, the others held fixed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3), layout="constrained")
    panels = figure.subplots(1, len(LINKS), sharey=True)
    cube = 100 * accuracies.reshape([len(WEIGHT_VALUES)] * len(LINKS))
    for axis, (panel, name) in enumerate(zip(panels, WEIGHT_NAMES, strict=True)):
        lines = numpy.moveaxis(cube, axis, 0).reshape(len(WEIGHT_VALUES), -1)
        each = panel.plot(WEIGHT_VALUES, lines, color="0.75", linewidth=0.6)
        mean = panel.plot(WEIGHT_VALUES, lines.mean(axis=1), marker="o")
        panel.set(xlabel=name, xticks=WEIGHT_VALUES)
    panels[0].set_ylabel("Original scores higher, %")
    labels = ["One setting of the other three weights", "Mean"]
    figure.legend([each[0], *mean], labels, loc="outside upper center", ncols=2)
    figure.savefig(path, dpi=100)
