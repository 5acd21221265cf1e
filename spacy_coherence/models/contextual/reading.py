"""Read any order of some sentences window by window, and collect the heads' outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy

from ...arrays.ragged import Floats, run_ids
from ...arrays.sentences import Sentences
from ...arrays.texts import sentence_texts
from ...extensions import CONTEXT
from ...faults import Fault, columns_of
from ..interface import Orders
from ..repetition import Phrases
from .adapter import Adapter
from .windows import Pieces, WindowPlan, WindowText


@dataclass(frozen=True)
class CutSentences:
    """The sentences as wordpieces, not vectors, which would reveal the true order."""

    sentences: Sentences
    cache: dict[str, Any] = field(default_factory=dict)
    """Results computed for one order that hold for the others too."""

    @cached_property
    def texts(self) -> list[str]:
        return sentence_texts(self.sentences)

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases.collect(self.sentences)

    def pieces(self, adapter: Adapter) -> list[Pieces]:
        if "pieces" not in self.cache:
            self.cache["pieces"] = adapter.tokenize(self.texts)
        return self.cache["pieces"]

    def prompts(self, orders: Orders) -> list[list[str]]:
        """Return the sentences of the prompt of each order's Doc."""
        owners = run_ids(self.sentences.counts)[orders.sentences[orders.firsts]]
        return [self.sentences.docs[i].user_data.get(CONTEXT, []) for i in owners]


class Outputs:
    """The heads' outputs, with a row per place. A missing head leaves zeros."""

    def __init__(self, n_places: int, n_probes: int) -> None:
        # A logit for each `Fault`, by the heads that learned from damage and marks.
        self.planted, self.marks = numpy.zeros((2, n_places, len(Fault)))
        # The logit that the place's whole window is as it was written.
        self.sound = numpy.zeros(n_places)
        # By how much it is fitter than the rest of its window to open a text.
        self.opening = numpy.zeros(n_places)
        self.rating = numpy.zeros(n_places)
        # Its part in its text's score. Format 3 had a column for its own score too.
        self.readers = numpy.zeros((n_places, 2))
        # The earlier place that it is likeliest to repeat or contradict, or else -1.
        self.related = numpy.full(n_places, -1)
        self.probes = numpy.zeros((n_places, n_probes))
        self.splits = numpy.zeros(n_places, dtype=int)

    def add_window(
        self, adapter: Adapter, plan: WindowPlan, first: int, rows: Floats
    ) -> None:
        """Apply the heads to one window of the order that begins at `first`."""
        learned, last = adapter.learned, plan.judged
        places = first + numpy.array(plan.places)
        judged = places[last]
        logits = adapter.planted_logits(rows[len(plan.recalled) :])
        self.planted[judged] = _by_fault(logits.faults[last], learned.labels)
        self.sound[judged] = logits.sound
        self.opening[judged] = logits.opens[last] - logits.opens.mean()
        for column, probe in enumerate(learned.probes.values()):
            self.probes[judged, column] = rows[last] @ probe[:-1] + probe[-1]
        if head := learned.readers:
            self.readers[judged, : len(head.b)] = rows[last] @ head.W + head.b
        if learned.mark_labels:
            marked = adapter.mark_logits(rows)
            self.marks[judged] = _by_fault(marked.faults[last], learned.mark_labels)
            self.rating[judged] = marked.rating[last]
            is_earlier = places < judged[:, None]
            best = numpy.where(is_earlier, marked.related[last], -numpy.inf).argmax(1)
            self.related[judged] = numpy.where(is_earlier.any(1), places[best], -1)


def _by_fault(logits: Floats, labels: Sequence[str]) -> Floats:
    """Give every Fault a column. One that the head did not learn gets -inf."""
    found = numpy.full((len(logits), len(Fault)), -numpy.inf)
    found[:, columns_of(labels)] = logits
    return found


def read_orders(
    adapter: Adapter,
    encoded: CutSentences,
    orders: Orders,
    watch: Callable[[slice, Floats], None],
) -> Outputs:
    """Encode windows that together judge each place exactly once.

    watch: Receives the places that each window judges, and the heads' input for them.
    """
    pieces, prompts = encoded.pieces(adapter), encoded.prompts(orders)
    # Orders that differ in one place have many of their windows in common.
    uses: dict[WindowText, list[tuple[int, WindowPlan]]] = {}
    for first, size, prompt in zip(orders.firsts, orders.lengths, prompts, strict=True):
        ordered = [pieces[i] for i in orders.sentences[first : first + size]]
        for plan, text in adapter.plan(ordered, prompt):
            uses.setdefault(text, []).append((first, plan))
    outputs = Outputs(len(orders.sentences), len(adapter.learned.probes))
    for plans, (rows, splits) in zip(uses.values(), adapter.read(uses), strict=True):
        for first, plan in plans:
            places = slice(first + plan.start, first + plan.stop)
            outputs.add_window(adapter, plan, first, rows)
            outputs.splits[places] = splits[plan.judged]
            watch(places, rows[plan.judged])
    return outputs
