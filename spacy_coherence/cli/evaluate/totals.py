"""What `evaluate` reports of all the documents."""

from collections import defaultdict
from collections.abc import Iterator

import numpy

from ...arrays.ragged import Ints
from ...arrays.topics import LINKS
from ...batch.processing import Record
from ...evaluation.contests import INTRUDER
from ...evaluation.grid import GRID, WEIGHT_NAMES
from ...evaluation.metrics import Tally
from ...evaluation.ratings import Rated, measure_agreement
from ...report.wording import number
from ..terminal import tell
from ..writing import View

_MIN_RATED = 3


class Totals:
    def __init__(self) -> None:
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.baselines: dict[str, Tally] = defaultdict(Tally)
        self.rated: list[Rated] = []
        self.n_documents = 0
        self.links: Ints = numpy.zeros(len(LINKS), dtype=int)
        self.grid: Ints = numpy.zeros((3, len(GRID)), dtype=int)

    def add(self, record: Record) -> None:
        if record["error"] is None:
            self.n_documents += 1
            for test, (outcome, baseline) in record["outcomes"].items():
                self.tallies[test].record(outcome)
                self.baselines[test].record(outcome and baseline)
            self.rated += [record["rated"]] if record["rated"] else []
            self.links += record["links"]
            self.grid += record["grid"]

    def test_records(self, seed: int) -> Iterator[Record]:
        if not any(tally.outcomes for tally in self.tallies.values()):
            needs = {_needs(test) for test in self.tallies} or {_needs("R")}
            raise ValueError(
                f"There is nothing to compare: no document has {' or '.join(needs)}. "
                "If each line is a sentence, pass --line-per-sentence. `score` shows "
                "whether the model turns a text down, as it does another language."
            )
        for test, tally in self.tallies.items():
            if n_skipped := tally.n_skipped:
                lacking = f"a score or {_needs(test)}"
                tell(f"Warning: {test} skipped {n_skipped} without {lacking}.")
            if interval := tally.interval(seed=seed):
                yield {
                    "test": test,
                    **_outcome_fields(tally.totals),
                    "low": interval[0],
                    "high": interval[1],
                    "baseline": self.baselines[test].accuracy,
                    "documents": len(tally.outcomes),
                }

    def rating_records(self, seed: int) -> list[Record]:
        if len(self.rated) < _MIN_RATED:
            raise ValueError(
                f"A correlation needs {_MIN_RATED} documents with a rating and a "
                f"score, and there are {len(self.rated)}. Check --ratings."
            )
        if n_skipped := self.n_documents - len(self.rated):
            tell(f"Warning: skipped {n_skipped} without a rating or a score.")
        return [row._asdict() for row in measure_agreement(self.rated, seed=seed)]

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


def _needs(test: str) -> str:
    if test == INTRUDER:
        return "two sentences and another document to take one from"
    return "two blocks of sentences" if test.startswith("block") else "a second order"


def _outcome_fields(outcomes: list[int]) -> Record:
    wins, losses, ties = outcomes
    accuracy = wins / max(1, sum(outcomes))
    return {"accuracy": accuracy, "wins": wins, "losses": losses, "ties": ties}


_OUTCOMES = f"{'accuracy':>9}{'wins':>8}{'losses':>8}{'ties':>8}"
_INTERVAL = f"{'95% interval':>19}{'length only':>13}{'documents':>11}"
_HEADERS = {
    "test": f"{'test':<19}{_OUTCOMES}{_INTERVAL}",
    "measure": f"{'ratings':<19}{'rho':>9}{_INTERVAL}",
    "link": f"{'links':<19}{'share':>9}{'count':>8}",
    WEIGHT_NAMES[0]: f"{'TT   CT   TC   CC':<19}{_OUTCOMES}",
}


def _lines(record: Record) -> Iterator[str]:
    if "link" in record:
        yield "{link:<19}{share:>9.1%}{count:>8}".format(**record)
    elif "measure" in record:
        names = ("rho", "low", "high", "baseline")
        shown = record | {name: number(record[name], 3) for name in names}
        line = "{measure:<19}{rho:>9}{low:>9} to {high:>6}{baseline:>13}{documents:>11}"
        yield line.format(**shown)
    else:
        name = record.get("test") or " ".join(f"{record[w]:.2f}" for w in WEIGHT_NAMES)
        line = "{:<19}{accuracy:>9.1%}{wins:>8}{losses:>8}{ties:>8}"
        if "test" in record:
            line += "{low:>9.1%} to {high:>6.1%}{baseline:>13.1%}{documents:>11}"
        yield line.format(name, **record)


VIEW = View(
    _lines, lambda record: [record], lambda record: _HEADERS[next(iter(record))]
)
