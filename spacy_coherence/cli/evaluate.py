"""`spacy-coherence evaluate`"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from zlib import crc32

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from typer import Option

from ..arrays.ragged import Ints
from ..batch.pipelines import METHODS, PipelineSpec, coherence_pipe
from ..batch.processing import Record
from ..evaluation.grid import GRID, WEIGHT_NAMES, count_links, grid_outcomes, plot_grid
from ..evaluation.metrics import Tally, compare, with_original
from ..evaluation.permutations import KINDS, draw_permutations
from ..models.weighted_cosine import LINKS
from ..settings import check_choice
from . import options
from .reading import Document, ReadOptions
from .running import Run, open_inputs
from .terminal import tell
from .writing import View, choose_format, open_output, replacing, write_records

OWN = "own"

Permutations = Annotated[
    str | None,
    Option(
        metavar="KINDS",
        help="R1 and R2 move one or two sentences, R shuffles them all, and 'own' "
        "reads the field `permutations`. By default a document's own, or else the "
        "other three. Example: --permutations R1,R",
    ),
]
Count = Annotated[
    int,
    Option(
        min=1,
        metavar="N",
        help="Permutations of each kind per document. Example: --n-permutations 5",
    ),
]
Seed = Annotated[
    int,
    Option(
        min=0,
        metavar="N",
        help="Seeds the permutations and intervals. Example: --seed 1",
    ),
]
Links = Annotated[
    bool,
    Option("--links", help="Count TT, CT, TC and CC links too. Example: --links"),
]
Grid = Annotated[
    bool,
    Option(
        "--grid",
        help="Also try the cosine with each weight at 0.25, 0.5, 0.75 and 1, on the "
        "last kind of permutation. Example: --grid --format csv",
    ),
]
Plot = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Draw that grid as PNG, SVG or PDF. Needs matplotlib. "
        "Example: --plot grid.png",
    ),
]


def evaluate(
    paths: options.Paths = None,
    permutations: Permutations = None,
    n_permutations: Count = 20,
    seed: Seed = 0,
    links: Links = False,
    grid: Grid = False,
    plot: Plot = None,
    format: options.Format = None,
    output: options.Output = None,
    text_column: options.TextColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
    method: options.Method = None,
    n_process: options.NProcess = 1,
) -> None:
    """Measure how often texts outscore their own sentences in another order.

    Example: spacy-coherence evaluate corpus.jsonl --method cosine --links
    """
    format = choose_format(format, output)
    if plot is not None:
        _check_plot(plot)
    terms = str(METHODS.get(method or "", {}).get("terms", "content"))
    has_grid = grid or plot is not None
    test = _Test(
        _parse_kinds(permutations), n_permutations, seed, terms, links, has_grid
    )
    documents = open_inputs(
        paths, ReadOptions(text_column, input_format, encoding), output
    )
    spec = PipelineSpec(pipeline, method, line_per_sentence, links or has_grid)
    run = Run(spec, n_process)
    with open_output(output, format) as file:
        totals = _Totals()
        for record in run.records(documents, test, {}):
            totals.add(record)
        run.require_a_result()
        totals.require_a_pair()
        if plot is not None:
            with replacing(plot) as draft:
                plot_grid(totals.grid[0] / totals.grid.sum(axis=0), draft)
        records = list(totals.test_records(seed))
        records += totals.link_records() if links else []
        records += totals.grid_records() if grid else []
        write_records(records, file, format, _VIEW)
    run.exit()


def _check_plot(path: Path) -> None:
    check_choice("The suffix of --plot", path.suffix.lower(), (".png", ".svg", ".pdf"))
    if find_spec("matplotlib") is None:
        raise ValueError("--plot needs matplotlib. Run: pip install matplotlib")


def _parse_kinds(given: str | None) -> list[str] | None:
    if given is None:
        return None
    spellings = {kind.lower(): kind for kind in (*KINDS, OWN)}
    kinds = [spellings.get(kind.strip().lower(), kind) for kind in given.split(",")]
    return [check_choice("--permutations", kind, spellings.values()) for kind in kinds]


@dataclass(frozen=True)
class _Test:
    """What is measured on each document."""

    kinds: list[str] | None
    count: int
    seed: int
    terms: str
    links: bool
    grid: bool

    def __call__(self, nlp: Language, doc: Doc, document: Document) -> Record:
        pipe = coherence_pipe(nlp)
        assert pipe is not None
        own = document.fields.get("permutations")
        outcomes = {}
        for kind in self.kinds or (KINDS if own is None else [OWN]):
            orders = self._orders(doc, kind, own)
            outcomes[kind] = compare(pipe.score_orders, doc, orders)
        has_grid = self.grid and outcomes[kind] is not None
        return {
            "outcomes": outcomes,
            "links": count_links(doc, self.terms) if self.links else 0,
            "grid": grid_outcomes(doc, with_original(doc, orders), self.terms)
            if has_grid
            else 0,
        }

    def _orders(self, doc: Doc, kind: str, own: Any) -> list[list[int]]:
        if kind != OWN:
            # Seeded by its opening words, a document draws the same wherever it stands.
            words = " ".join(doc.text.split()[:20])
            seed = (self.seed, crc32(words.encode()))
            return draw_permutations(doc, kind, count=self.count, seed=seed)
        if not isinstance(own, list):
            raise ValueError("`permutations` must be a list of orders, as in [[1, 0]].")
        return own


class _Totals:
    def __init__(self) -> None:
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.links: Ints = numpy.zeros(len(LINKS), dtype=int)
        self.grid: Ints = numpy.zeros((3, len(GRID)), dtype=int)

    def add(self, record: Record) -> None:
        if record["error"] is None:
            for kind, outcome in record["outcomes"].items():
                self.tallies[kind].record(outcome)
            self.links += record["links"]
            self.grid += record["grid"]

    def require_a_pair(self) -> None:
        if not any(tally.outcomes for tally in self.tallies.values()):
            raise ValueError(
                "There is nothing to compare: no document has two sentences. If each "
                "line is a sentence, pass --line-per-sentence."
            )
        if n_skipped := max(tally.n_skipped for tally in self.tallies.values()):
            tell(f"Warning: skipped {n_skipped} documents that have no other order.")

    def test_records(self, seed: int) -> Iterator[Record]:
        for kind, tally in self.tallies.items():
            if interval := tally.interval(seed=seed):
                yield {
                    "permutations": kind,
                    **_outcome_fields(tally.totals),
                    "low": interval[0],
                    "high": interval[1],
                    "documents": len(tally.outcomes),
                }

    def link_records(self) -> list[Record]:
        total = max(1, int(self.links.sum()))
        counts = zip(LINKS, self.links.tolist(), strict=True)
        return [{"link": link, "count": n, "share": n / total} for link, n in counts]

    def grid_records(self) -> list[Record]:
        """The best setting first."""
        return [
            dict(zip(WEIGHT_NAMES, GRID[row].tolist(), strict=True))
            | _outcome_fields(self.grid[:, row].tolist())
            for row in numpy.argsort(-self.grid[0], kind="stable")
        ]


def _outcome_fields(outcomes: list[int]) -> Record:
    wins, losses, ties = outcomes
    accuracy = wins / max(1, sum(outcomes))
    return {"accuracy": accuracy, "wins": wins, "losses": losses, "ties": ties}


def _lines(record: Record) -> Iterator[str]:
    if "link" in record:
        yield "{link} links           {share:>8.1%}{count:>8}".format(**record)
        return
    name = record.get("permutations") or " ".join(
        f"{record[w]:.2f}" for w in WEIGHT_NAMES
    )
    line = "{:<19}{accuracy:>8.1%}{wins:>8}{losses:>8}{ties:>8}"
    if "low" in record:
        line += "{low:>8.1%} to {high:>6.1%}{documents:>11}"
    yield line.format(name, **record)


_VIEW = View(
    _lines,
    lambda record: [record],
    header="permutations       accuracy    wins  losses    ties"
    "      95% interval  documents",
)
