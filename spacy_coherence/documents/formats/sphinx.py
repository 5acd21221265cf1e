"""Find the visible text of Sphinx directives and roles, in reStructuredText or MyST."""

import re
from typing import NamedTuple

from ..prose import FILLER, STAND_IN
from .formulas import formula_text

# Directives, grouped by their argument: body text, a version, a title or settings.
_NOTES = """attention caution danger error hint important note seealso tip todo warning
    epigraph highlights pull-quote compound""".split()
_VERSIONS = "versionadded versionchanged versionremoved deprecated".split()
_TITLED = """admonition card dropdown grid-item-card group-tab margin rubric sidebar tab
    tab-item topic""".split()
_WRAPPERS = """container div glossary grid grid-item hlist ifconfig only tab-set tabs
    toggle attribute class classmethod confval data decorator describe envvar exception
    function method module object option property staticmethod""".split()
_NOT_PROSE = re.compile(
    r".*(code|table|figure|image|include|ipython|jupyter|plot|graph|uml).*|auto.*|test.*"
    r"|bibliography|contents|csv.*|doctest|highlight|index|math|mermaid|meta|output"
    r"|parsed-literal|productionlist|raw|toctree|python|r|julia|bash|sql"
)

_UNSHOWN_ROLE = re.compile(r"(foot)?cite(:(?!c?t).*)?|raw.*")
_CODE_ROLES = ("code", "file", "kbd", "literal", "regexp", "samp")
_TARGET = re.compile(r"(?<=\S)\s*<[^<>]*>$")
_LEFT_OFF = re.compile(r"~(\S*\.)?|[!<]")


class Directive(NamedTuple):
    title: str = ""
    lead: str = ""
    """The part of the body text that is on the directive's first line."""
    takes_text: bool = False
    """Whether the body text may start on the directive's first line."""
    is_doubtful: bool = False
    """Whether the directive is unknown, so that its body could be prose or code."""


def describe(name: str, argument: str) -> Directive | None:
    """Describe how to read a directive, or return None if it holds no running text."""
    name = name.lower().rpartition(":")[2].replace("version-", "version")
    argument = argument.strip()
    if name in _NOTES:
        return Directive(lead=argument, takes_text=True)
    if name in _VERSIONS:
        return Directive(lead=argument.partition(" ")[2].lstrip(), takes_text=True)
    if name in _TITLED:
        return Directive(title=argument)
    if name in _WRAPPERS:
        return Directive()
    return None if _NOT_PROSE.fullmatch(name) else Directive(is_doubtful=True)


def role_text(name: str, content: str) -> str:
    """Return the text that a role shows, with each character at its original offset."""
    if _UNSHOWN_ROLE.fullmatch(name):
        return FILLER
    if name in _CODE_ROLES:
        return content
    if name == "math":
        return formula_text(content)
    if name.startswith(("cite", "footcite", "eval", "glue")):
        return STAND_IN
    if name == "abbr":
        return content.partition(" (")[0]
    if target := _TARGET.search(content):
        return content[: target.start()]
    if prefix := _LEFT_OFF.match(content):
        return FILLER * prefix.end() + content[prefix.end() :].rstrip(">")
    return content
