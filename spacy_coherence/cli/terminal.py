"""Messages and exit statuses."""

import re
import sys

from tqdm import tqdm

EXIT_LOW_SCORE = 1
EXIT_ERROR = 2
# As if by SIGPIPE.
EXIT_CLOSED_PIPE = 141

# Control codes other than tabs and line ends, direction overrides, and surrogates.
_UNSAFE = re.compile(
    "[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(value: object) -> str:
    return printable(" ".join(str(value).split()))


def tell(message: str) -> None:
    """Write a line to standard error, clear of any progress bar."""
    tqdm.write(one_line(message), file=sys.stderr)
