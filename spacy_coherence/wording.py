"""Format numbers, lists and warnings as text, for terminal and HTML output."""

from .faults import WARNINGS

WHAT_IT_MEASURES = (
    "The score measures how well each sentence connects to those around it. It does "
    "not measure truth or argument, and it is not a grade."
)


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def interval(low: float | None, high: float | None) -> str:
    return "-" if low is None else f"{number(low, 3)} to {number(high, 3)}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + "s" * (n != 1)


def listed(items: list[str], conjunction: str) -> str:
    """Join items as in "a, b and c"."""
    *rest, last = items or [""]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def no_score(warning: str) -> str:
    return f"no score, as {WARNINGS[warning]} ({warning})"


def excerpt(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
