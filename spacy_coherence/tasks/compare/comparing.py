"""Which of several systems writes the most coherent texts, and how surely."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.notes import note_flags
from ...analysis.scored import ScoredDoc
from ...documents.document import Document
from ...documents.tables.cells import fold_label, read_group, read_label
from ...documents.tables.columns import require_columns
from ...errors import InputError
from ...extensions import warning_name
from ...faults import NOTES, WEAK
from ...records import DocumentRecord
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer
from ...runner.workers import run
from ..evaluate.ratings import count_words
from .differences import estimate
from .results import Difference, SystemResult, verdict_on

MAX_SYSTEMS = 100


@dataclass(kw_only=True)
class Output(DocumentRecord):
    """One text of a system."""

    coherence: float | None = None
    warning: str | None = None
    model: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    """Its words, sentences, findings and notes by kind, and 1 if read or scored."""


def compare(
    documents: Iterable[Document],
    scorer: Scorer | None = None,
    *,
    system: str = "system",
    group: str | None = None,
    seed: int = 0,
    n_process: int = 1,
    watch: Callable[[Iterator[Output]], Iterable[Output]] = iter,
) -> list[SystemResult]:
    """Rank the systems that wrote a table's texts.

    Args:
        documents: The table's rows, as `read` yields them.
        scorer: The model to use. By default, the default English one.
        system: The column that says what wrote each text.
        group: That of the prompt which the systems share. By default `group`, if there
            is such a column.
        seed: Of the bootstrap.
        n_process: How many processes to use.
        watch: Wraps the stream of results, as `tqdm` would.

    Returns:
        A record for each system, the best first.
    """
    scorer = scorer or Scorer()
    documents = require_columns(scorer.documents(documents), system=system, group=group)
    done = run(documents, scorer, _describe, Output(), n_process)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    models: set[str | None] = set()
    spellings: dict[str, str] = {}
    texts: list[tuple[str, str | None, float]] = []

    def tally() -> Iterator[Output]:
        for document, output in done:
            if (name := read_label(document, system)) is not None:
                # "GPT" is "gpt", and is shown as it was first typed.
                name = spellings.setdefault(fold_label(name), name)
                totals[name].update(output.counts)
                models.add(output.model)
                unit = read_group(document, group or "group")
                texts.append((name, unit, output.coherence or 0.0))
            elif output.error is None:
                output.error = (
                    f"Its {system!r} is empty. Name the system that wrote it."
                )
            if len(totals) > MAX_SYSTEMS:
                raise InputError(
                    f"The column {system!r} has over {MAX_SYSTEMS} values. Give "
                    "`system` the one that names what wrote each text."
                )
            yield output

    deque(watch(tally()), maxlen=0)
    if not texts:
        raise InputError(f"There is nothing to compare: no row has a {system!r}.")
    ranked = _rank(texts, totals, [*scorer.faults, WEAK], seed)
    return [replace(result, models=sorted(filter(None, models))) for result in ranked]


def _describe(nlp: Language, doc: Doc, document: Document) -> Output:
    pipe, counts = scoring_pipe(nlp), Counter(read=1, words=count_words(doc))
    name = pipe.extension
    score, warning = doc._.get(name), doc._.get(warning_name(name))
    if score is not None:
        counts.update(ScoredDoc(doc, name).weak.values())
        counts.update(note_flags(doc, name), scored=1, sentences=len(list(doc.sents)))
    return Output(
        coherence=score, warning=warning, model=pipe.model_name, counts=counts
    )


def _rank(
    texts: list[tuple[str, str | None, float]],
    totals: dict[str, Counter[str]],
    kinds: list[str],
    seed: int,
) -> list[SystemResult]:
    names = list(totals)
    # A unit is what is resampled: a group, or a text that is in none.
    units: dict[object, int] = {}
    rows = [
        units.setdefault(i if g is None else g, len(units))
        for i, (_, g, _) in enumerate(texts)
    ]
    cells = rows, [names.index(name) for name, _, _ in texts]
    sums, counts = numpy.zeros((2, len(units), len(names)))
    numpy.add.at(sums, cells, [score for _, _, score in texts])
    numpy.add.at(counts, cells, 1)
    values, lows, highs, order, n_shared = estimate(sums, counts, seed)

    def difference(a: int, b: int) -> Difference:
        low, high = _defined(lows[a, b]), _defined(highs[a, b])
        return {
            "system": names[b],
            "difference": float(values[a, b]),
            "low": low,
            "high": high,
            "n_shared": int(n_shared[a, b]),
            "verdict": verdict_on(low, high),
        }

    noted = [k for k in NOTES if any(k in total for total in totals.values())]
    results = []
    for system, following in zip(order, [*order[1:], None], strict=True):
        total, n = totals[names[system]], int(counts[:, system].sum())
        results.append(
            SystemResult(
                system=names[system],
                n=n,
                unscored=n - total["scored"],
                mean=float(values[system, system]),
                low=_defined(lows[system, system]),
                high=_defined(highs[system, system]),
                unscored_share=1 - total["scored"] / n,
                plain_mean=float(sums[:, system].sum() / n),
                scored_mean=_ratio(sums[:, system].sum(), total["scored"]),
                mean_words=_ratio(total["words"], total["read"]),
                faults=_shares(total, kinds, total["sentences"]),
                notes=_shares(total, noted, total["scored"]),
                differences=[
                    difference(system, other) for other in order if other != system
                ],
                lead=None if following is None else difference(system, following),
            )
        )
    return results


def _defined(value: float) -> float | None:
    return None if numpy.isnan(value) else float(value)


def _shares(counts: Counter[str], kinds: list[str], n: int) -> dict[str, float]:
    return {kind: counts[kind] / n for kind in kinds if n}


def _ratio(total: float, n: int) -> float | None:
    return float(total / n) if n else None
