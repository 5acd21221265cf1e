"""Escape user text so that it is safe to show in a terminal, page or spreadsheet."""

import re

# Control codes other than tabs and line ends, direction overrides, and surrogates.
_UNSAFE = re.compile(
    "[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    "|\r(?!\n)"
)
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def printable(text: str) -> str:
    """Escape the control characters that a terminal would act on."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(value: object) -> str:
    return printable(" ".join(str(value).split()))


def no_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would run as a formula."""
    is_formula = _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
