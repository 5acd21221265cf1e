"""Find titles, headings, names, greetings and sign-offs typed as plain lines."""

import re

from ..lang.description import Frame
from ..lang.scripts import ends_without_stops, split_words
from .lines import Role, TokenLine

# The maximum number of words in each kind of line.
_TITLE, _TITLE_CLAUSE, _NAME, _PHRASE = 18, 10, 7, 5
# The most headings in a row, above the text and within it. More are a list or a poem.
_MOST_ABOVE, _MOST_WITHIN = 12, 2
# A word of up to this many letters needs no capital in a title.
_SMALL = 3
# How many lines to check to see whether a writer uses stops.
_SAMPLE = 100
_UNFINISHED = re.compile(r"[,;:\-–—(/&，、،：]['\"]*$")
_WORD = re.compile(r"[^\W_][\w'.@/-]*")
_INNER_STOP = re.compile(r"\b[a-z]{3,}[.!?] |[。！？]")
# "Step 2: " or "2.1 ".
_NUMBERED = re.compile(r"\w+ (?:\d+|[A-Z]|[IVX]+)[:.] |\d+(?:\.\d+)+\.? (?=[A-Z])")


def mark_courtesies(lines: list[TokenLine], known: Frame) -> None:
    """Mark greetings, word counts, and sign-offs with the name and address below."""
    is_signed = False
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        if line.role or line.is_item or not line.is_brief:
            is_signed = False
        elif is_signed and _is_name(line, known):
            line.role = Role.OUTSIDE
        elif line.ends_typed:
            text = line.text
            is_signed = bool(known.sign_off.fullmatch(text)) and (
                line.is_typed if below is None else _is_name(below, known)
            )
            is_greeting = below and line.is_typed and known.greeting.fullmatch(text)
            if is_signed or is_greeting or known.word_count.fullmatch(text):
                line.role = Role.OUTSIDE


def mark_titles(lines: list[TokenLine], known: Frame) -> None:
    """Mark short runs of non-sentence lines above running text as headings."""
    above: TokenLine | None = None
    run: list[TokenLine] = []
    for line in lines:
        if line.role in (Role.HEADING, Role.OUTSIDE):
            continue
        if not line.role and _is_title(line, lines, known, at_top=above is None):
            run.append(line)
            continue
        # At the top, look at all lines, as the next may be a fragment like a greeting.
        is_above_text = run and any(map(_is_text, [line] if above else lines))
        if is_above_text and _can_be_headings(run, above, line, known):
            for member in run:
                member.role = Role.HEADING
        above, run = line, []
    # Trailing lines may be cut-off prose, so exclude only those like a name or a date.
    is_signed = all(
        member.is_typed and " " in member.text and _is_name(member, known)
        for member in run
    )
    if above and above.is_closed and is_signed and len(run) <= _MOST_WITHIN + 1:
        for member in run:
            member.role = Role.OUTSIDE


def _is_name(line: TokenLine, known: Frame) -> bool:
    if not line.is_brief or line.is_item or _UNFINISHED.search(line.text):
        return False
    words = _WORD.findall(line.text)
    is_short = 0 < len(words) <= (_SMALL if line.is_closed else _NAME)
    if not is_short or line.text.endswith(("!", "?")):
        return False
    return bool(known.field.match(line.text)) or (
        _is_title_case(words, known)
        and not any(_is_function_word(words[i], known) for i in (0, -1))
    )


def _is_text(line: TokenLine) -> bool:
    if line.role:
        return line.role == Role.LISTING
    return line.is_finished or not line.is_brief


def _can_be_headings(
    run: list[TokenLine], above: TokenLine | None, below: TokenLine, known: Frame
) -> bool:
    # Above code, a line that is not in title case is an introduction, not a heading.
    if below.role and not _is_title_case(_WORD.findall(run[-1].text), known):
        return False
    if above is None:
        return len(run) <= _MOST_ABOVE
    if above.tail.endswith(":") and not above.role:
        return len(run) == 1 and run[0].opens_block
    # Wrapping may leave a paragraph's last words on a line of their own.
    is_apart = run[0].is_typed or not below.opens_block
    is_apart &= run[0].opens_block or above.is_closed
    return is_apart and len(run) <= _MOST_WITHIN


def _is_title(
    line: TokenLine, lines: list[TokenLine], known: Frame, at_top: bool
) -> bool:
    if line.is_item or not (line.is_brief and line.ends_typed):
        return False
    if line.tail == "." and not at_top:
        return False
    text = line.text
    words = _WORD.findall(" ".join(split_words(text)))
    if not 0 < len(words) <= _TITLE or ends_without_stops(text):
        return False
    if at_top and known.field.match(text):
        is_clause = not known.of_a_clause.isdisjoint(words)
        return not line.is_closed or (len(words) <= _PHRASE and not is_clause)
    if _UNFINISHED.search(text) or _is_minor(words[-1], known):
        return False
    if not any(map(str.isalpha, text)):
        return at_top and not line.is_closed
    if line.is_closed:
        return _is_title_with_a_stop(text, words, known)
    if _is_title_case(words, known):
        return len(words) > 1 or not _is_function_word(text, known)
    return _is_phrase(text, words, known, at_top) and _uses_stops(lines, line)


def _uses_stops(lines: list[TokenLine], title: TokenLine) -> bool:
    """Check that most lines end in a stop, so that a missing one suggests a title."""
    n_closed = n_open = 0
    for line in lines[:_SAMPLE]:
        if not line.role and line is not title and line.ends_typed:
            n_closed += line.is_closed
            n_open += line.size > _TITLE_CLAUSE and not line.is_finished
    return n_closed > 2 * n_open


def _is_phrase(text: str, words: list[str], known: Frame, at_top: bool) -> bool:
    """Check for a title in sentence case. Only the top one may be a clause."""
    lower = [word.lower() for word in words]
    if _INNER_STOP.search(text) or lower[0] in known.subjects:
        return False
    if _NUMBERED.match(text):
        return len(words) <= _TITLE_CLAUSE
    if not text[0].isalpha() or text[0].islower() or text[-1] in "'\"":
        return False
    if lower[0] in known.asking:
        return len(words) <= _TITLE_CLAUSE + 4 * at_top and "," not in text
    if not known.of_a_clause or not known.of_a_clause.isdisjoint(lower):
        return at_top and len(words) <= _TITLE_CLAUSE
    return len(words) <= (_TITLE_CLAUSE + 4 if at_top else _PHRASE)


def _is_title_case(words: list[str], known: Frame) -> bool:
    text, of_a_clause = " ".join(words), known.of_a_clause
    if text == text.upper() and not any(map(str.isdigit, text)):
        # All caps, or a caseless script, is weak evidence, so require a short line.
        limit = _NAME if text.isupper() else _SMALL
        return len(words) <= limit and of_a_clause.isdisjoint(text.lower().split())
    lower = [word for word in words if word.islower() and word.isalpha()]
    if lower and (words[0] in lower or words[-1] in lower):
        return False
    unknown = [word for word in lower if not _is_minor(word, known)]
    if unknown and words[0].lower() in known.subjects:
        return False
    return 3 * len(unknown) <= len(words) and all(
        len(word) <= _SMALL and word not in of_a_clause for word in unknown
    )


def _is_title_with_a_stop(text: str, words: list[str], known: Frame) -> bool:
    """Check for a title with a final stop, like "Why Do Storms Matter?" or "Ann B."."""
    telling = [word for word in words if not _is_minor(word, known)]
    if not text[0].isalpha() or text.isupper() or _INNER_STOP.search(text):
        return False
    if words[0].lower() in known.subjects or (text[-1] != "?" and "," in text):
        return False
    is_initial = len(words) == len(words[-1]) == 2 and text.endswith(".")
    is_long = _SMALL <= len(telling) <= _TITLE_CLAUSE
    return (is_initial or is_long) and all(word[0].isupper() for word in telling)


def _is_minor(word: str, known: Frame) -> bool:
    return word in known.leading_on or word in known.dangling


def _is_function_word(word: str, known: Frame) -> bool:
    lower = word.lower()
    is_of_a_clause = lower in known.subjects or lower in known.of_a_clause
    return is_of_a_clause or _is_minor(lower, known)
