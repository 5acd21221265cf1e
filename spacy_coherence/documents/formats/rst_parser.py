"""Run docutils' parser without its directives and roles, which could open files."""

import re
from itertools import takewhile
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from ...errors import InputError
from ..prose import FILLER, STAND_IN
from .sphinx import describe

# docutils takes quadratic time in each of these.
MAX_LINES = 30_000
MAX_PARAGRAPH_CHARS = 20_000
# A bound on how far substitutions can multiply the text.
_LONGEST_SUBSTITUTE = 200

_DIRECTIVE = re.compile(
    r"(?:\|(?P<substituted>[^|]+)\| +)?(?P<name>[\w:.+-]+?) ?::(?: +|$)"
)
_NOTE_OR_TARGET = re.compile(r"\[\S+\]( |$)|_\S")
_OPTION = re.compile(r":[\w -]+:( |$)")


def parse(source: str) -> Any:
    """Parse a page into a docutils tree. Its `substitutes` maps |names| to text."""
    lines = [line.expandtabs().rstrip() for line in re.split(r"\r\n?|\n", source)]
    if len(lines) > MAX_LINES:
        raise InputError(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    document = utils.new_document("", _SETTINGS)
    document.substitutes = {}
    inliner = states.Inliner()
    # Patch the instance. A subclass fails, as Inliner builds its patterns from `vars`.
    inliner.interpreted = _keep_role
    states.RSTStateMachine(_STATES, "Body").run(lines, document, inliner=inliner)
    return document


def _keep_role(rawsource: str, text: str, role: str, lineno: int) -> tuple[list, list]:
    return [nodes.inline(rawsource, utils.unescape(text, True), role=role or "")], []


class _Inert(states.RSTState):
    """A mixin for each of the parser's states that keeps it from running directives."""

    # Use a separate cache, as the state machines in docutils' cache run directives.
    nested_sm_cache: list[Any] = []

    def __init__(self, state_machine: Any, debug: bool = False) -> None:
        super().__init__(state_machine, debug)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def inline_text(self, text: str, lineno: int) -> Any:
        if len(text) > MAX_PARAGRAPH_CHARS:
            raise InputError(
                f"The paragraph at line {lineno} is over the limit of "
                f"{MAX_PARAGRAPH_CHARS:,} characters. Split it."
            )
        return super().inline_text(text, lineno)

    def explicit_construct(self, match: re.Match[str]) -> tuple[list, bool]:
        """Parse a construct that opens with "..", such as a directive or a comment."""
        first = match.string[match.end() :]
        if not first and self.state_machine.is_next_line_blank():
            return [], True
        directive = _DIRECTIVE.match(first)
        block, _, offset, blank_finish = self.state_machine.get_first_known_indented(
            match.end() + (directive.end() if directive else 0), strip_top=False
        )
        text = "\n".join(block).strip()
        if directive is None:
            is_comment = not _NOTE_OR_TARGET.match(first)
            return [nodes.comment(text, text)] * is_comment, blank_finish
        if name := directive["substituted"]:
            substitute = self._substitute(directive["name"], text, offset + 1)
            self.document.substitutes[name.lower()] = substitute
            return [], blank_finish
        return [self._content(directive["name"], block, offset)], blank_finish

    def _substitute(self, directive: str, text: str, lineno: int) -> str:
        if directive != "replace":
            return FILLER if directive == "image" else STAND_IN
        shown = "".join(part.astext() for part in self.inline_text(text, lineno)[0])
        return STAND_IN if len(shown) > _LONGEST_SUBSTITUTE else shown or FILLER

    def _content(self, name: str, block: Any, offset: int) -> Any:
        if not (directive := describe(name, block[0])):
            return nodes.literal_block()
        node = nodes.container(is_doubtful=directive.is_doubtful)
        node += nodes.title("", directive.title)
        # Before the first blank line, blank out arguments and options but keep text.
        block.disconnect()
        block[0], is_text = directive.lead, directive.takes_text
        for index, line in enumerate(takewhile(bool, block.data[1:]), 1):
            is_text = is_text and not _OPTION.match(line)
            block[index] = line if is_text else ""
        self.nested_parse(block, offset, node)
        return node


_STATES = [type(state.__name__, (_Inert, state), {}) for state in states.state_classes]
_SETTINGS = frontend.get_default_settings(Parser)
# Faults in the markup are for the site's own build to report.
_SETTINGS.report_level = _SETTINGS.halt_level = 5
