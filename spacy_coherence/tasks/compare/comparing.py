"""Find which of several systems writes the most coherent texts, and how surely."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import tee
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.scored import ScoredDoc
from ...documents.document import Document
from ...documents.tables.cells import fold_label, read_group, read_label
from ...documents.tables.columns import require_columns
from ...errors import InputError
from ...faults import NOTES, WEAK
from ...records import INTERNAL, DocumentRecord, Fields, Record
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer, or_default
from ...splitting.prose import count_words
from ...stats import number_labels
from ...wording import count, interval, number, percent
from .differences import Difference, Estimate, verdict_in_words

MAX_SYSTEMS = 100


@dataclass(kw_only=True)
class ComparedText(DocumentRecord):
    """The score and the counts of one text that a system wrote."""

    coherence: float | None = None
    warning: str | None = None
    model: str | None = None
    counts: Counter[Any] = field(default_factory=Counter)
    """Counts of words, sentences, each fault and note flag, "read" and "scored"."""


@dataclass(kw_only=True)
class SystemResult(Record):
    system: str
    n: int
    unscored: int
    mean: float
    """The mean score over all groups, adjusted for any that the system has no text in.

    A text without a score counts as 0 here, so that it can't raise its system's mean.
    """
    low: float | None
    high: float | None
    unscored_share: float
    plain_mean: float
    """The unadjusted mean of the system's own texts."""
    scored_mean: float | None
    """The mean of the texts that have a score."""
    mean_words: float | None
    faults: dict[str, float]
    """For each kind of finding, its share of the scored texts' sentences."""
    notes: dict[str, float]
    """For each kind of note, the share of the texts checked for it that have it."""
    differences: list[Difference]
    """The difference from each other system, best first."""
    lead: Difference | None
    """The difference from the next best system."""
    models: list[str] = field(default_factory=list, metadata=INTERNAL)
    """The names of the models that scored the texts, shown in the HTML report."""

    def to_rows(self) -> Iterator[Fields]:
        row = self.to_json()
        del row["differences"]
        lead = row.pop("lead") or dict.fromkeys(Difference.__annotations__)
        shares = {f"share_{kind}": share for kind, share in row.pop("faults").items()}
        shares |= {f"note_{kind}": share for kind, share in row.pop("notes").items()}
        yield row | {f"lead_{name}": value for name, value in lead.items()} | shares

    def to_cells(self) -> Mapping[str, str]:
        margin = "-"
        if lead := self.lead:
            shared = f" on {lead['n_shared']:,} shared" * bool(lead["n_shared"])
            margin = f"{lead['difference']:+.3f}{shared} ({verdict_in_words(lead)})"
        return {
            "system": self.system,
            "n": str(self.n),
            "mean": number(self.mean, 3),
            "95% interval": interval(self.low, self.high),
            "lead over next": margin,
            "unscored": percent(self.unscored_share),
            "words": number(self.mean_words, 0),
            "faults": _commonest(self.faults),
            "notes": _commonest(self.notes),
        }


def _commonest(shares: dict[str, float]) -> str:
    common = Counter(shares).most_common(2)
    return ", ".join(f"{kind} {percent(s)}" for kind, s in common if s) or "-"


def compare(
    documents: Iterable[Document],
    scorer: Scorer | None = None,
    *,
    system: str = "system",
    group: str | None = None,
    seed: int = 0,
    n_process: int = 1,
    watch: Callable[[Iterator[ComparedText]], Iterable[ComparedText]] = iter,
) -> list[SystemResult]:
    """Rank the systems that wrote a table's texts.

    Args:
        documents: The table's rows, as `read` yields them.
        scorer: The model to use. By default, the default English one.
        system: The column that says what wrote each text.
        group: The column that holds each text's prompt. By default "group", if present.
        seed: The bootstrap's random seed.
        n_process: How many processes to use.
        watch: A function that wraps the iterator of results, such as `tqdm`.

    Returns:
        A record for each system, the best first.
    """
    scorer = or_default(scorer)
    documents = require_columns(scorer.documents(documents), system=system, group=group)
    describe = partial(_describe, system)
    rows, done = tee(scorer.run(documents, describe, ComparedText(), n_process))
    totals: dict[str, Counter[Any]] = defaultdict(Counter)
    models: set[str | None] = set()
    spellings: dict[str, str] = {}
    texts: list[tuple[str, str | None, float]] = []
    for output, (row, _) in zip(watch(o for _, o in done), rows, strict=True):
        if (name := read_label(row, system)) is None:
            continue
        # Treat "GPT" and "gpt" as one system, under the first spelling seen.
        name = spellings.setdefault(fold_label(name), name)
        totals[name].update(output.counts)
        models.add(output.model)
        texts.append((name, read_group(row, group or "group"), output.coherence or 0.0))
        if len(totals) > MAX_SYSTEMS:
            raise InputError(
                f"The column {system!r} has over {MAX_SYSTEMS} values. Give "
                "`system` the one that names what wrote each text."
            )
    if not texts:
        raise InputError(f"There is nothing to compare: no row has a {system!r}.")
    ranked = _rank(texts, totals, [*scorer.faults, WEAK], seed)
    return [replace(result, models=sorted(filter(None, models))) for result in ranked]


def _describe(system: str, nlp: Language, doc: Doc, document: Document) -> ComparedText:
    if read_label(document, system) is None:
        raise InputError(f"Its {system!r} is empty. Name the system that wrote it.")
    text = ScoredDoc(doc, scoring_pipe(nlp).extension)
    counts: Counter[Any] = Counter(read=1, words=count_words(doc))
    if text.score is not None:
        counts.update(text.weak.values())
        counts.update(text.note_flags().items())
        counts.update(scored=1, sentences=len(text.sentences))
    score, warning, model = text.score, text.values.warning, text.values.model
    return ComparedText(coherence=score, warning=warning, model=model, counts=counts)


def _rank(
    texts: list[tuple[str, str | None, float]],
    totals: dict[str, Counter[Any]],
    kinds: list[str],
    seed: int,
) -> Iterator[SystemResult]:
    """Yield the systems, best first, given each text's system, group and score."""
    names = list(totals)
    # The bootstrap resamples units. A unit is a group, or a text without a group.
    units = number_labels(i if g is None else g for i, (_, g, _) in enumerate(texts))
    cells = units, number_labels(name for name, _, _ in texts)
    sums, counts = numpy.zeros((2, units.max() + 1, len(names)))
    numpy.add.at(sums, cells, [score for _, _, score in texts])
    numpy.add.at(counts, cells, 1)
    estimate = Estimate(sums, counts, seed)
    for place, i in enumerate(estimate.order):
        total, n = totals[names[i]], int(counts[:, i].sum())
        n_scored, score_sum = total["scored"], float(sums[:, i].sum())
        mean, low, high = estimate.with_interval(i, i)
        leads = [estimate.difference(i, j, names[j]) for j in estimate.order if j != i]
        yield SystemResult(
            system=names[i],
            n=n,
            unscored=n - n_scored,
            mean=mean,
            low=low,
            high=high,
            unscored_share=1 - n_scored / n,
            plain_mean=score_sum / n,
            scored_mean=score_sum / n_scored if n_scored else None,
            mean_words=total["words"] / total["read"] if total["read"] else None,
            faults={k: total[k] / total["sentences"] for k in kinds if n_scored},
            notes=share_notes(total),
            differences=leads,
            lead=leads[place] if place < len(leads) else None,
        )


def share_notes(flags: Counter[tuple[str, bool]]) -> dict[str, float]:
    """Return, for each kind of note, the share of the checked texts that have it."""
    n_texts = {kind: flags[kind, True] + flags[kind, False] for kind in NOTES}
    return {kind: flags[kind, True] / n for kind, n in n_texts.items() if n}


def conclusion(systems: Sequence[SystemResult]) -> str:
    """Say in a sentence which system is best, and how sure that is."""
    if len(systems) < 2:
        return "It takes two systems or more to find the best."
    best, leads = systems[0].system, systems[0].differences
    rival = next((other for other in leads if other["verdict"] != "sure"), leads[0])
    lead = f"{abs(rival['difference']):.2f} above {rival['system']}"
    if rival["n_shared"]:
        lead += f", with which it shares {count(rival['n_shared'], 'prompt')}"
    if rival["verdict"] == "sure":
        return f"{best} is surely the most coherent: it scores {lead}."
    doubt = verdict_in_words(rival)
    doubt = f"there are {doubt} to be sure" if "few" in doubt else f"that is {doubt}"
    return f"{best} comes first, {lead}, but {doubt}."
