"""The report that `fit` returns, and its formatting as rows and as text."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from textwrap import fill

from ...analysis.rating.scale import RatingScale
from ...arrays.ragged import Floats
from ...output.results import table_lines
from ...records import Fields, Record
from ...stats import spearman
from ...wording import number

# With fewer ratings, the 95% interval of a Spearman's ρ near 0.5 is over 0.3 wide.
ENOUGH_RATINGS = 100
# A smaller subgroup's results are shown, but it is never reported as biased.
ENOUGH_IN_SUBGROUP = 10

_N_SHOWN = 10
_WIDTH = 88


@dataclass(frozen=True)
class RatingAccuracy:
    """How closely predicted ratings agree with people's."""

    rho: float | None
    """Spearman's ρ."""
    qwk: float | None
    """Quadratic weighted kappa. Like `exact` and `adjacent`, it uses rounded steps."""
    exact: float
    adjacent: float
    """The share of predictions that are at most one step of the scale off."""
    mean_error: float
    """The mean absolute error: in points or, for grades, in steps."""

    @classmethod
    def between(
        cls, predicted: Floats, rated: Floats, scale: RatingScale
    ) -> "RatingAccuracy":
        guess, truth = scale.steps(predicted), scale.steps(rated)
        gaps = abs(guess - truth)
        # The mean squared error expected if the ratings were paired at random.
        chance = guess.var() + truth.var() + (guess.mean() - truth.mean()) ** 2
        return cls(
            rho=spearman(predicted, rated),
            qwk=float(1 - (gaps**2).mean() / chance) if chance else None,
            exact=float((gaps == 0).mean()),
            adjacent=float((gaps <= 1).mean()),
            mean_error=float(abs(predicted - rated).mean()),
        )


@dataclass(frozen=True)
class Influence:
    """The effect on the rating of one cohesion index, or of a block of features."""

    name: str
    weight: float
    """The change in rating per standard deviation. For a block, it is unsigned."""
    rho: float | None = None
    """The index's Spearman correlation with the ratings. None for a block."""
    rho_length_fixed: float | None = None


@dataclass(frozen=True)
class Subgroup:
    column: str
    value: str | None
    n: int
    bias: float
    """The mean of the predicted rating minus the true rating."""
    bias_low: float | None
    bias_high: float | None
    mean_error: float
    rho: float | None
    coverage: float
    """The share of true ratings that fall inside their prediction interval."""

    @property
    def is_biased(self) -> bool:
        may_be_zero = (self.bias_low or 0) <= 0 <= (self.bias_high or 0)
        return self.n >= ENOUGH_IN_SUBGROUP and not may_be_zero


@dataclass(kw_only=True)
class FitReport(Record):
    """A fit's agreement and errors, measured by cross-validation."""

    n: int
    left_out: dict[str, int]
    """The number of texts left out, by reason: "no_rating", "error", or a warning."""
    model: str
    scale: str
    unit: str
    """The unit of errors: "points" on a scale of numbers, or "grades"."""
    n_folds: int
    n_groups: int | None
    fitted: RatingAccuracy
    length_alone: RatingAccuracy
    gain: tuple[float, float]
    """A 95% interval for the fit's ρ minus the ρ of a fit to text length alone."""
    coverage: float
    """The target share of true ratings inside their prediction intervals."""
    margin: float
    indices: list[Influence]
    """The cohesion indices, sorted like `blocks`: largest absolute weight first."""
    blocks: list[Influence]
    subgroups: list[Subgroup]

    @property
    def beats_length(self) -> bool:
        return self.gain[0] > 0

    @property
    def warnings(self) -> list[str]:
        """Warnings of too few ratings, no gain over length, or biased subgroups."""
        messages = []
        if self.n < ENOUGH_RATINGS:
            messages.append(
                f"There are too few ratings to trust these figures: {self.n}. Rate "
                f"{ENOUGH_RATINGS} texts or more."
            )
        if not self.beats_length:
            messages.append(
                "The fit does no better than length alone, as far as these ratings "
                "can show. Don't take its ratings as a measure of anything else."
            )
        messages += [
            f"Texts whose {group.column} is {group.value or 'empty'} are rated too "
            f"{'high' if group.bias > 0 else 'low'}, by {abs(group.bias):.2f} "
            f"{self.unit} on average."
            for group in self.subgroups
            if group.is_biased
        ]
        return messages

    def to_json(self) -> Fields:
        verdict = {"beats_length": self.beats_length, "warnings": self.warnings}
        return asdict(self) | verdict

    def to_rows(self) -> Iterator[Fields]:
        """Yield one row per figure, as the report's tables have different columns."""
        whole = self.to_json()
        low, high = whole.pop("gain")
        parts: list[tuple[str, str | None, Fields]] = [
            ("agreement", n, whole.pop(n)) for n in ("fitted", "length_alone")
        ]
        parts.append(("agreement", "gain", {"low": low, "high": high}))
        parts.append(("left_out", None, whole.pop("left_out")))
        for part in ("indices", "blocks"):
            parts += [(part, entry.pop("name"), entry) for entry in whole.pop(part)]
        for entry in whole.pop("subgroups"):
            parts.append((f"by {entry.pop('column')}", entry.pop("value"), entry))
        parts += [("warnings", None, {"text": w}) for w in whole.pop("warnings")]
        for part, name, figures in [("fit", None, whole), *parts]:
            for figure, value in figures.items():
                yield {"part": part, "name": name, "figure": figure, "value": value}

    def to_lines(self) -> list[str]:
        return str(self).split("\n")

    def __str__(self) -> str:
        return "\n\n".join(_parts(self))


def _parts(report: FitReport) -> Iterator[str]:
    left_out = ", ".join(f"{n} {reason}" for reason, n in report.left_out.items())
    yield fill(
        f"Fitted to {report.n} texts, on the scale {report.scale}."
        + (f" Left out: {left_out}." if left_out else ""),
        _WIDTH,
    )
    grouping = " by group" if report.n_groups else ""
    title = f"Cross-validated, {report.n_folds} folds" + grouping
    fits = {"fitted": report.fitted, "length alone": report.length_alone}
    yield _table(
        [title, "rho", "QWK", "exact", "adjacent", "mean error"],
        [
            [name, a.rho, a.qwk, f"{a.exact:.0%}", f"{a.adjacent:.0%}", a.mean_error]
            for name, a in fits.items()
        ],
    )
    low, high = report.gain
    yield (
        f"The gain in rho over length is {low:+.2f} to {high:+.2f} (95% interval).\n"
        f"A rating's {100 * report.coverage:g}% interval reaches {report.margin:.2f} "
        f"{report.unit} to either side."
    )
    yield _table(
        ["Indices that matter most", "weight", "own rho", "with length fixed"],
        [
            [index.name, f"{index.weight:+.3f}", index.rho, index.rho_length_fixed]
            for index in report.indices[:_N_SHOWN]
        ],
    )
    yield _table(
        ["All that it reads", "weight"],
        [[block.name, f"{block.weight:.3f}"] for block in report.blocks],
    )
    for column in dict.fromkeys(group.column for group in report.subgroups):
        yield _table(
            [f"By {column}", "n", "bias", "95% interval", "mean error", "rho", "held"],
            [_subgroup_row(g) for g in report.subgroups if g.column == column],
        )
    if report.warnings:
        yield "\n".join(fill(warning, _WIDTH) for warning in report.warnings)


def _subgroup_row(group: Subgroup) -> list[str | float | None]:
    low, high = group.bias_low, group.bias_high
    name, bias = group.value or "(empty)", f"{group.bias:+.2f}"
    interval = None if low is None else f"{low:+.2f} to {high:+.2f}"
    held = f"{group.coverage:.0%}"
    return [name, str(group.n), bias, interval, group.mean_error, group.rho, held]


def _table(header: list[str], rows: Sequence[Sequence[str | float | None]]) -> str:
    cells = ([x if isinstance(x, str) else number(x) for x in row] for row in rows)
    return "\n".join(table_lines(header, cells, header[:1]))
