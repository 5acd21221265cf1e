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
    """Results that don't depend on the order, such as the wordpieces."""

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
    """The heads' outputs, with a row per place (a sentence's position in an order)."""

    def __init__(self, n_places: int, n_probes: int) -> None:
        # Each head's logit for each `Fault`. Any head that is missing leaves zeros.
        self.planted, self.marks = numpy.zeros((2, n_places, len(Fault)))
        # The logit that the whole window around the place is undamaged.
        self.sound = numpy.zeros(n_places)
        # The logit that the sentence opens a text, minus the mean for its window.
        self.opening = numpy.zeros(n_places)
        self.rating = numpy.zeros(n_places)
        # Column 0 adds to the text's score. In format 3, column 1 adds to the place's.
        self.readers = numpy.zeros((n_places, 2))
        # The earlier place that the sentence most likely repeats or contradicts, or -1.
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
    table = numpy.full((len(logits), len(Fault)), -numpy.inf)
    table[:, columns_of(labels)] = logits
    return table


def read_orders(
    adapter: Adapter,
    encoded: CutSentences,
    orders: Orders,
    watch: Callable[[slice, Floats], None],
) -> Outputs:
    """Run the encoder and heads over the orders, judging each place exactly once.

    watch: A callback for each window's judged places, and their input to the heads.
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
