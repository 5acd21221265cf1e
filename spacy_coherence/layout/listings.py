"""Find code, tables, Markdown headings and lists of references in plain text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from ..documents.prose import is_a_label
from ..lang.description import Frame
from .lines import Role, TokenLine

_SIGNS = tuple("#*_|`~=-─━")
_HEADING = re.compile(r"#{1,6} (?=\W*\w)")
_BOLD = re.compile(r"(\*\*\*?|__)(?P<text>[^*_]+)\1:?")
_UNDERLINE = re.compile(r"[-=_*─━]{3,}")
_FENCE = re.compile(r"(?:`{3,}|~{3,})(?!.*```)")
_CODE_SIGNS = re.compile(r"[_{}=<>|\\─━]|\w[(\[]|;$|(?<=\));")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}[,.:]?(?!\S)")
# Prose with equations and no full stop, as in "If x = 3 and y = 4 then z = 5".
_WORKING = re.compile(r"[A-Z][a-z]+,? (?!=)[^_{};\[\]]*")
# A line with more words than this, and few code symbols, is prose even among code.
_MOST_WORDS = 5

# A year after one of these is part of a phrase, as in "the 2019 census".
_BEFORE_YEAR = "in by the of to and from since after before until".split()
_CITES = re.compile(
    "".join(rf"(?<!\b(?i:{word}) )" for word in _BEFORE_YEAR)
    + r"\b(?:1[5-9]|20)\d\d[a-z]?\b|://|\bwww\.|\bdoi\b|\bn\.d\."
)
_NAME = r"[^\W\d_a-z][\w'-]+"
_NAMES = rf"{_NAME}(?:[ ,.]+(?:{_NAME}|[A-Z]|&|and|of|for|et al))*"
_DATE = r"\.? \((?:\d{4}[a-z]?|n\.d\.)[^()]{0,16}\)"
# The start of a reference, like "Lee, A. (2019)." or "Met Office (n.d.).".
_DATED = re.compile(rf"{_NAMES}{_DATE}\.")
# Harvard style has no period after the date, so it is trusted only below a heading.
_HARVARD = re.compile(rf"{_NAMES}{_DATE} ['\"]?[A-Z]")
# The start of a reference: a _DATED match, "Lee, A.", "Lee, Ann." or "[1] A. Lee".
_AUTHOR = re.compile(
    rf"{_NAME}(?: {_NAME})?, (?:(?:[A-Z]\.)+(?![A-Z]\.| (?!and |et )[a-z])"
    rf"|{_NAME}(?: [A-Z]\w*)?(?:, and(?: [A-Z][\w'-]*){{1,3}}|, et al)?\.)"
    rf"|{_DATED.pattern}|\[\d+\]:? "
)
_WORD = re.compile(r"[^\W\d_]+")
_QUOTED = re.compile(r'"[^"]*"|\S*://\S*')
_ONE_SENTENCE = re.compile(r"[^.:]* [a-z]+[.!?]")
_ENTRY_WORDS, _HEADING_TOKENS = 50, 8
# A reference's maximum share of `of_a_clause` words, and minimum share of capitalised.
_OF_A_CLAUSE, _CAPITALISED = 0.06, 0.4


def mark_markdown(lines: list[TokenLine]) -> None:
    fence: int | None = None
    for index, line in enumerate(lines):
        if not (line.opening.startswith(_SIGNS) and line.size):
            continue
        if _FENCE.match(line.text):
            # Mark only on the closing fence, or an unclosed one would swallow the rest.
            for fenced in lines[index if fence is None else fence : index + 1]:
                fenced.role = Role.LISTING
            fence = index if fence is None else None
        elif line.text[0] == line.text[-1] == "|":
            line.role = Role.LISTING
        elif _UNDERLINE.fullmatch(line.text):
            line.role, above = Role.OUTSIDE, lines[index - 1]
            is_under = not (line.opens_block or above.role or above.is_item)
            if is_under and is_a_label(above.text):
                above.role = Role.HEADING
        elif _is_heading(line):
            line.role = Role.HEADING


def _is_heading(line: TokenLine) -> bool:
    if _HEADING.match(line.text):
        return line.is_brief and (line.is_typed or line.ends_typed)
    bold = _BOLD.fullmatch(line.text)
    is_alone = line.is_typed and line.ends_typed and not line.is_item
    return bool(bold and is_alone and is_a_label(bold["text"]))


def mark_code(lines: list[TokenLine]) -> None:
    """Mark paragraphs full of code symbols, starting at the first code-like line."""
    starts = [i for i, line in enumerate(lines) if line.opens_block or line.role]
    for start, stop in pairwise([*starts, len(lines)]):
        paragraph = [line for line in lines[start:stop] if not line.role]
        if not paragraph or paragraph[-1].is_closed or paragraph[0].is_item:
            continue
        while paragraph and not _may_open_code(paragraph[0]):
            del paragraph[0]
        code = [line for line in paragraph if not _is_wordy(line.text)]
        if code and _is_code(" ".join(line.text for line in code)):
            for line in code:
                line.role = Role.LISTING


def _may_open_code(line: TokenLine) -> bool:
    is_keyword = line.opening.islower() and line.tail.endswith(":")
    return (is_keyword and line.is_brief) or bool(_CODE_SIGNS.search(line.text))


def _is_wordy(text: str) -> bool:
    n_words = len(_PLAIN_WORD.findall(text))
    opens_sentence = text[:1].isupper() and text.endswith(tuple(".!?:"))
    opens_sentence |= n_words > _MOST_WORDS / 2 and bool(_WORKING.fullmatch(text))
    return opens_sentence or (n_words > _MOST_WORDS and not _is_code(text))


def _is_code(text: str) -> bool:
    n_signs = len(_CODE_SIGNS.findall(text)) + 2 * text.count(" = ")
    return n_signs >= max(2, len(_PLAIN_WORD.findall(text)) / 1.5)


def mark_references(lines: list[TokenLine], known: Frame) -> None:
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
        entry_lines = [member for entry in entries for member in entry]
        for member in entry_lines + [line] * bool(entry_lines or rest):
            member.role = Role.OUTSIDE


def mark_closing_references(lines: list[TokenLine], known: Frame) -> None:
    """Mark an unheaded final list of references: an author plus a year or a URL."""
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


def _after_heading(line: TokenLine, known: Frame) -> str | None:
    """Return the rest of a line that opens with "References" or the like, or None."""
    word, body = line.tokens.words.text, line.body
    if line.size > _HEADING_TOKENS and word(body + 1) != ":" != word(body + 2):
        return None
    heading, _, rest = line.text.partition(":")
    is_heading = known.references.fullmatch(heading.strip("#*_. "))
    return rest.strip("*_ ") if is_heading and not heading.islower() else None


def _entries(lines: Iterable[TokenLine]) -> Iterator[list[TokenLine]]:
    """Group the lines up to the next heading into one list per reference entry."""
    entry: list[TokenLine] = []
    for line in takewhile(lambda line: line.role != Role.HEADING, lines):
        opens = line.opens_block or (line.is_typed and line.size > _HEADING_TOKENS)
        if entry and opens:
            yield entry
            entry = []
        entry += [line] * (not line.role)
    if entry:
        yield entry


def _text(entry: list[TokenLine]) -> str:
    return " ".join(line.text for line in entry)


def _names_a_source(entry: list[TokenLine]) -> bool:
    text = _text(entry)
    return bool(_AUTHOR.match(text) or _HARVARD.match(text) or "://" in text)


def _is_entry(text: str, known: Frame) -> bool:
    words, n_cites = _WORD.findall(_QUOTED.sub("", text)), len(_CITES.findall(text))
    if len(words) > _ENTRY_WORDS * max(1, n_cites):
        return False
    if n_cites and (_AUTHOR.match(text) or _HARVARD.match(text)):
        return True
    if not n_cites and _ONE_SENTENCE.fullmatch(text):
        return False
    is_capitalised = sum(not w.islower() for w in words) >= _CAPITALISED * len(words)
    return (n_cites > 0 or is_capitalised) and _is_terse(text, known)


def _is_terse(text: str, known: Frame) -> bool:
    words = _WORD.findall(_QUOTED.sub("", text))
    n_of_a_clause = sum(word in known.of_a_clause for word in words)
    return n_of_a_clause / max(1, len(words)) <= _OF_A_CLAUSE
