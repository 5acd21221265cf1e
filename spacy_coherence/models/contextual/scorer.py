"""Score sentence orders with the contextual model, and give its judge evidence."""

from collections.abc import Sequence
from functools import partial

import numpy
from thinc.api import Model

from ...arrays.ragged import Floats, Ints, run_ids
from ...faults import FAULTS, Fault
from ..interface import Hints, Orders, Scores
from ..judge import Evidence
from ..word_evidence import in_context, word_evidence
from .adapter import Adapter, AdapterSettings
from .reading import CutSentences, Outputs, read_orders
from .weighing import Weigher, count_repeats, soundness
from .windows import CONTEXT_LIMIT, N_VIEWS, WindowText

# The marks head already sees a sentence's neighbours. The judge does worse on dev if it
# also gets these features, or all of the planted head's logits.
_KNOWN_TO_MARKS = ("is first", "marked fault before", "marked fault after")


def score_orders(model: Model, encoded: CutSentences, orders: Orders) -> Scores:
    adapter, owners = Adapter(model), run_ids(orders.lengths)
    learned, sizes = adapter.learned, orders.lengths[:, None]
    vectors = numpy.zeros((len(sizes), len(learned.centre) // N_VIEWS))

    # Sum the vectors window by window, since a long text's would fill the memory.
    def add_vectors(places: slice, rows: Floats) -> None:
        _, means, _ = numpy.hsplit(rows, N_VIEWS)
        vectors[owners[places.start]] += means.sum(axis=0, dtype=float)

    outputs = read_orders(adapter, encoded, orders, add_vectors)
    if learned.earlier:
        # `load_model` sets this function when it loads weights of format 2 or 3.
        scores = model.attrs["weigh_as_saved"](adapter, encoded, orders, outputs)
    else:
        repeats = count_repeats(encoded.phrases, orders, model.attrs["mix"])
        scores = Weigher(model.attrs["mix"], orders, repeats)(outputs)
    by_place = [outputs.sound, *_odds(outputs.planted, learned.labels).values()]
    by_place += _odds(outputs.marks, learned.mark_labels).values()
    heads = numpy.add.reduceat(numpy.column_stack(by_place), orders.firsts)
    evidence = partial(find_evidence, learned, encoded, orders, outputs)
    features = {"heads": heads / sizes, "vector": vectors / sizes}
    return scores._replace(features=features, evidence=evidence)


def find_evidence(
    learned: AdapterSettings, encoded: CutSentences, orders: Orders, outputs: Outputs
) -> Evidence:
    columns, closest = word_evidence(encoded.sentences, encoded.phrases, orders)
    if not learned.mark_labels:
        columns |= {"sound": outputs.sound, "opening": outputs.opening}
        columns |= _head_columns("planted", outputs.planted, learned.labels, orders)
        return Evidence.from_columns(columns, closest)
    columns |= _head_columns("marked", outputs.marks, learned.mark_labels, orders)
    # Strays on the text's own topic are rare in labels, but common in planted damage.
    stray = outputs.planted[:, Fault.STRAY] - outputs.planted[:, Fault.NONE]
    columns |= {"planted stray": stray, "likely stray": numpy.logaddexp(0, stray)}
    kept = {name: columns[name] for name in columns if name not in _KNOWN_TO_MARKS}
    kept |= zip(learned.probes, outputs.probes.T, strict=True)
    return Evidence.from_columns(kept, outputs.related)._replace(splits=outputs.splits)


def _head_columns(
    head: str, logits: Floats, labels: Sequence[str], orders: Orders
) -> dict[str, Floats]:
    odds = _odds(logits, labels)
    any_fault = -soundness(numpy.column_stack(list(odds.values())))
    columns = {f"{head} {label}": values for label, values in odds.items()}
    return columns | in_context(f"{head} fault", any_fault, orders)


def _odds(logits: Floats, labels: Sequence[str]) -> dict[str, Floats]:
    return {label: logits[:, FAULTS[label]] - logits[:, 0] for label in labels}


def hint(model: Model, encoded: CutSentences, order: Ints) -> Hints:
    """Guess at the best order of up to eight sentences, from one window."""
    adapter = Adapter(model)
    pieces = encoded.pieces(adapter)
    window = WindowText(tuple(CONTEXT_LIMIT.shorten(pieces[i]) for i in order))
    ((rows, _),) = adapter.read([window])
    logits = adapter.planted_logits(rows)
    return Hints(logits.opens, logits.next, logits.before)
