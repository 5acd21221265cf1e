"""Convert strings that may hold Markdown or HTML to prose."""

import re
import warnings
from collections.abc import Callable

from ..settings import check_choice
from .formats.html import parse_html
from .formats.markdown import parse_markdown
from .prose import Prose

MARKUPS: dict[str, Callable[[str], Prose]] = {
    "plain": Prose,
    "markdown": parse_markdown,
    "html": parse_html,
}

# For each markup: substrings for a quick first test, and a regex to confirm the guess.
_SIGNS = {
    "Markdown": (
        ("# ", "**", "```", "]("),
        re.compile(r"^#{1,6} \w|^```|\*\*\w[^*\n]{0,200}\*\*|\w\]\([\w/.#]", re.M),
    ),
    "HTML": (("</",), re.compile(r"</(?:p|div|li|h[1-6]|a|b|em|strong|span)>")),
}


class MarkupReader:
    """A callable that converts a string in the given markup to Prose.

    With `markup=None` it reads plain text, and warns once if a string looks marked up.
    """

    def __init__(self, markup: str | None) -> None:
        self._parse = MARKUPS[check_choice("markup", markup or "plain", MARKUPS)]
        self.name, self._suspected = markup, _SIGNS if markup is None else {}

    def __call__(self, text: str) -> Prose:
        for markup, (marks, signs) in self._suspected.items():
            if any(mark in text for mark in marks) and len(signs.findall(text)) > 1:
                self._suspected = {}
                warnings.warn(
                    f"Some input looks like {markup}, but is read as plain text, so "
                    f"its marks lower its score. Pass `markup={markup.lower()!r}`, or "
                    "'plain' to keep it as it is.",
                    stacklevel=1,
                )
                break
        return self._parse(text)
