"""The user's rating scale, and how to find it from the numbers or grades they typed."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

import numpy

from ...arrays.ragged import Floats
from ...documents.tables.cells import parse_number
from ...errors import InputError
from ...lang.en.labels import GRADE_SCALES

_WORD_SCALES = [
    [set(place.strip().split("/")) for place in scale.split("<")]
    for scale in GRADE_SCALES
]
_CEFR = ["a1", "a2", "b1", "b2", "c1", "c2"]
_LETTER = re.compile(r"[a-f][+-]?|a\*")
_DASHES = str.maketrans("−–—‑", "----")
_MISSING = ("", "-", "na", "n/a", "#n/a", "<na>", "nan", "null")
# Digits and their separators, and perhaps a "%" or an "/10" after them.
_NUMBER = re.compile(r"([+-]?\.?\d[\d.,' ]*(?:e[+-]?\d+)?)(%|/ ?\d+)?")
# Scales with more steps are binned, or ratings would almost never agree exactly.
_MAX_STEPS, _N_BANDS = 24, 10
# The rounding error allowed, as a share of a step: thirds are written as 3.33 and 3.67.
_STEP_TOLERANCE = 0.035
_GIVE_THE_ORDER = (
    "List every grade from the lowest to the highest, as in "
    "`order=['poor', 'fair', 'good']`."
)


class Rating(NamedTuple):
    """A rating and the ends of its interval, or else a warning that says why not."""

    value: float | str | None = None
    low: float | str | None = None
    high: float | str | None = None
    warning: str | None = None


@dataclass(frozen=True)
class RatingScale:
    """A rating scale. A grade's value is its index in `grades`."""

    low: float
    high: float
    step: float | None
    """The gap between ratings, or None if they are too fine to have steps."""
    grades: list[str] | None = None

    def steps(self, values: Floats) -> Floats:
        """Return the index of each value's nearest step, or of its band."""
        above = values.clip(self.low, self.high) - self.low
        if self.step is not None:
            return numpy.floor(above / self.step + 0.5)
        return numpy.minimum(above * _N_BANDS // (self.high - self.low), _N_BANDS - 1)

    def rating(self, value: float, margin: float) -> Rating:
        """Make a rating with an interval of ± `margin`, clipped to the scale."""
        value = min(max(value, self.low), self.high)
        low, high = max(value - margin, self.low), min(value + margin, self.high)
        if self.grades is None:
            return Rating(value, low, high)
        nearest = math.floor(value + 0.5)
        ends = min(math.ceil(low), nearest), max(math.floor(high), nearest)
        return Rating(self.grades[nearest], *(self.grades[end] for end in ends))

    def __str__(self) -> str:
        if self.grades is not None:
            return " < ".join(self.grades)
        span = f"{self.low:g} to {self.high:g}"
        if self.step is None:
            return f"{span}, cut into {_N_BANDS} bands to measure agreement"
        return f"{span}, in steps of {self.step:.3g}"


def read_ratings(
    ratings: Sequence[object], order: Sequence[object] | None = None
) -> tuple[RatingScale, Floats]:
    """Infer the scale, and convert each rating to a number on it (NaN if missing)."""
    cells = list(map(spell, ratings))
    if order is not None:
        return _read_grades(cells, order)
    # Sort the commonest spelling of each grade last, so that it wins in the dict.
    spellings = [cell for cell, _ in reversed(Counter(cells).most_common())]
    keys = {_key(cell): cell for cell in spellings if not is_missing(cell)}
    if len(keys) < 2:
        found = f"Every rating is {next(iter(keys.values()))!r}" if keys else ""
        raise InputError(
            f"{found or 'No text has a rating'}, so there is nothing to fit. Check "
            "that this is the column of ratings, and add texts that are rated higher "
            "or lower."
        )
    numbers = [k for k in keys if _NUMBER.fullmatch(k)]
    if len(numbers) == len(keys):
        return _read_numbers(cells)
    if numbers:
        other = next(cell for key, cell in keys.items() if key not in numbers)
        raise InputError(
            f"The ratings mix numbers such as {keys[numbers[0]]!r} with {other!r}. "
            f"Correct that or leave it empty. If they are grades: {_GIVE_THE_ORDER}"
        )
    if (known := _known_order(keys)) is None:
        shown = ", ".join(f"{cell!r:.30}" for cell in sorted(keys.values())[:12])
        raise InputError(
            f"The order of these ratings is not known: {shown}"
            f"{', ...' * (len(keys) > 12)}. {_GIVE_THE_ORDER}"
        )
    return _read_grades(cells, [keys.get(key, key.upper()) for key in known])


def spell(cell: object) -> str:
    """Format a cell as a sheet shows it, so that 3, 3.0 and "3" are one value."""
    # Whole numbers keep every digit, as they may be ids.
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


def _key(grade: str) -> str:
    """Normalise a grade, so that "B −" matches "b-" and "Very_Good" "very good"."""
    key = " ".join(grade.translate(_DASHES).replace("_", " ").casefold().split())
    return re.sub(r" (?=[+*-]$)", "", key)


def is_missing(cell: str) -> bool:
    return _key(cell) in _MISSING


def _known_order(keys: Collection[str]) -> list[str] | None:
    """Return a known scale from the lowest of these grades to the highest, or None.

    Letter and CEFR scales include unused grades in between. Scales of words such as
    "good" vary too much for that, so they include only the grades that were used.
    """
    is_letters = all(map(_LETTER.fullmatch, keys))
    if is_letters or set(keys) <= set(_CEFR):
        steps = _letters(keys) if is_letters else _CEFR
        places = [steps.index(key) for key in keys]
        return steps[min(places) : max(places) + 1]
    for scale in _WORD_SCALES:
        used = [found for place in scale if (found := place & set(keys))]
        if len(used) == len(keys):
            return [key for (key,) in used]
    return None


def _letters(keys: Collection[str]) -> list[str]:
    """List letter grades, lowest first. Rare ones (E, F, A+) count only if used."""
    every = [letter + sign for letter in "fedcba" for sign in ("-", "", "+")] + ["a*"]
    has_signs = any(key[-1] in "+-" for key in keys)
    usual = every[every.index("d-") : every.index("a+")] if has_signs else list("dcba")
    return [key for key in every if key in usual or key in keys]


def _read_grades(cells: list[str], order: Sequence) -> tuple[RatingScale, Floats]:
    grades = [] if isinstance(order, str) else list(map(spell, order))
    places = {_key(grade): place for place, grade in enumerate(grades)}
    if len(places) < max(len(grades), 2) or "" in grades:
        raise InputError(
            f"The order needs two or more grades, each once, not {order!r}. "
            + _GIVE_THE_ORDER
        )
    for cell in cells:
        if _key(cell) not in places and not is_missing(cell):
            raise InputError(
                f"The rating {cell!r:.60} is not in the order {', '.join(grades)}. "
                "Add it to the order, correct it, or leave it empty."
            )
    values = numpy.array([places.get(_key(cell), numpy.nan) for cell in cells], float)
    return RatingScale(0.0, len(grades) - 1.0, 1.0, grades), values


def _read_numbers(cells: list[str]) -> tuple[RatingScale, Floats]:
    values = numpy.full(len(cells), numpy.nan)
    by_unit: dict[str, str] = {}
    for index, cell in enumerate(cells):
        if match := _NUMBER.fullmatch(_key(cell)):
            values[index] = parse_number(match[1])
            by_unit.setdefault((match[2] or "").replace(" ", ""), cell)
    if len(by_unit) > 1:
        first, second, *_ = by_unit.values()
        raise InputError(
            f"The ratings {first!r} and {second!r} may be on different scales. Write "
            "them all as plain numbers on one scale."
        )
    return numeric_scale(values[~numpy.isnan(values)]), values


def numeric_scale(values: Floats) -> RatingScale:
    """Make a scale with the largest step that fits. A very fine one gets no step."""
    levels = numpy.unique(values)
    low, high = float(levels[0]), float(levels[-1])
    if span := high - low:
        # Integer ratings get a step of 1, even if only 1, 3 and 5 were used.
        if span <= _MAX_STEPS and (levels == levels.round()).all():
            return RatingScale(low, high, 1.0)
        for n_steps in range(1, _MAX_STEPS + 1):
            places = (levels - low) * n_steps / span
            if abs(places - places.round()).max() <= _STEP_TOLERANCE:
                return RatingScale(low, high, span / n_steps)
    return RatingScale(low, high, None)


def warn_of_an_outlier(values: Floats) -> None:
    levels = numpy.unique(values)
    # One outlier stretches the scale, and makes all the other ratings seem to agree.
    for end, rest in ((levels[-1], levels[:-1]), (levels[0], levels[1:])):
        is_far = len(rest) > 1 and abs(rest - end).min() > 2 * (rest[-1] - rest[0])
        if is_far and (values == end).mean() <= 0.2:
            warnings.warn(
                f"The rating {end:g} lies far from the others, which run from "
                f"{rest[0]:g} to {rest[-1]:g}, and it distorts the fit and its "
                "figures. If it is a slip or means 'missing', mend it or empty it.",
                stacklevel=1,
            )
