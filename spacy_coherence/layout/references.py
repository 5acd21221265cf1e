"""Find lists of references, with or without a heading."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..lang.description import Description
from .lines import Line, Role

# A year after one of these is part of a phrase, as in "the 2019 census".
_BEFORE_YEAR = "in by the of to and from since after before until".split()
_CITES = re.compile(
    "".join(rf"(?<!\b(?i:{word}) )" for word in _BEFORE_YEAR)
    + r"\b(?:1[5-9]|20)\d\d[a-z]?\b|://|\bwww\.|\bdoi\b|\bn\.d\."
)
_NAME = r"[^\W\d_a-z][\w'-]+"
_NAMES = rf"{_NAME}(?:[ ,.]+(?:{_NAME}|[A-Z]|&|and|of|for|et al))*"
_DATE = r"\.? \((?:\d{4}[a-z]?|n\.d\.)[^()]{0,16}\)"
# "Lee, A. (2019)." or "Met Office (n.d.).", which open no sentence.
_DATED = re.compile(rf"{_NAMES}{_DATE}\.")
# Harvard's style has no stop there, so only a heading tells it from a sentence.
_HARVARD = re.compile(rf"{_NAMES}{_DATE} ['\"]?[A-Z]")
# Or else "Lee, A.", "Lee, Ann." or "[1] A. Lee".
_AUTHOR = re.compile(
    rf"{_NAME}(?: {_NAME})?, (?:(?:[A-Z]\.)+(?![A-Z]\.| (?!and |et )[a-z])"
    rf"|{_NAME}(?: [A-Z]\w*)?(?:, and(?: [A-Z][\w'-]*){{1,3}}|, et al)?\.)"
    rf"|{_DATED.pattern}|\[\d+\]:? "
)
_WORD = re.compile(r"[^\W\d_]+")
_QUOTED = re.compile(r'"[^"]*"|\S*://\S*')
_ONE_SENTENCE = re.compile(r"[^.:]* [a-z]+[.!?]")
_ENTRY_WORDS, _HEADING_TOKENS = 50, 8
# Limits for an entry: its greatest share of clause words, and least of capitalised.
_OF_A_CLAUSE, _CAPITALISED = 0.06, 0.4


def mark_references(lines: list[Line], known: Description) -> None:
    """Mark a references heading, and the lines below it that read as entries."""
    for index, line in enumerate(lines):
        rest = _after_heading(line, known) if line.role <= Role.HEADING else None
        if rest is None or (rest and not _is_entry(rest, known)):
            continue
        below = _entries(lines[i] for i in range(index + 1, len(lines)))
        entries = takewhile(lambda entry: _is_entry(_text(entry), known), below)
        if rest:
            # "Source: ONS 2020" may be a caption, and then prose goes on below it.
            entries = takewhile(_names_a_source, entries)
        found = [member for entry in entries for member in entry]
        for member in found + [line] * bool(found or rest):
            member.role = Role.OUTSIDE


def mark_closing_references(lines: list[Line], known: Description) -> None:
    """Mark final references with no heading, by an author and a year or an address."""
    for entry in reversed(list(_entries(line for line in lines if not line.role))[1:]):
        first = entry[0]
        head = first.tokens.spell(first.body, min(first.stop, first.body + 20))
        if not (_AUTHOR.match(head) and _CITES.search(text := _text(entry))):
            return
        is_terse = _DATED.match(text) or _is_terse(text, known)
        if not (is_terse and _is_entry(text, known)):
            return
        for line in entry:
            line.role = Role.OUTSIDE


def _after_heading(line: Line, known: Description) -> str | None:
    """Return the rest of a line that opens with "References" or the like, or None."""
    word, body = line.tokens.words.text, line.body
    if line.size > _HEADING_TOKENS and word(body + 1) != ":" != word(body + 2):
        return None
    heading, _, rest = line.text.partition(":")
    is_heading = known.frame.references.fullmatch(heading.strip("#*_. "))
    return rest.strip("*_ ") if is_heading and not heading.islower() else None


def _entries(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Group the lines up to the next heading into entries, split at sure breaks."""
    entry: list[Line] = []
    for line in takewhile(lambda line: line.role != Role.HEADING, lines):
        opens = line.opens_block or (line.is_typed and line.size > _HEADING_TOKENS)
        if entry and opens:
            yield entry
            entry = []
        entry += [line] * (not line.role)
    if entry:
        yield entry


def _text(entry: list[Line]) -> str:
    return " ".join(line.text for line in entry)


def _names_a_source(entry: list[Line]) -> bool:
    text = _text(entry)
    return bool(_AUTHOR.match(text) or _HARVARD.match(text) or "://" in text)


def _is_entry(text: str, known: Description) -> bool:
    words, n_cites = _WORD.findall(_QUOTED.sub("", text)), len(_CITES.findall(text))
    if len(words) > _ENTRY_WORDS * max(1, n_cites):
        return False
    if n_cites and (_AUTHOR.match(text) or _HARVARD.match(text)):
        return True
    if not n_cites and _ONE_SENTENCE.fullmatch(text):
        return False
    is_capitalised = sum(not w.islower() for w in words) >= _CAPITALISED * len(words)
    return (n_cites > 0 or is_capitalised) and _is_terse(text, known)


def _is_terse(text: str, known: Description) -> bool:
    words = _WORD.findall(_QUOTED.sub("", text))
    n_of_a_clause = sum(word in known.endings.of_a_clause for word in words)
    return n_of_a_clause / max(1, len(words)) <= _OF_A_CLAUSE
